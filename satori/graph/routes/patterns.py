"""Reads a path in any framework's spelling, and says how well a request fits it."""

import functools
import re
from typing import Any, NamedTuple

from satori.extract.routes.facts import ANY_METHOD, WEBSOCKET

# How much a part of a path says, the least first.
_REST, _PARAMETER, _TYPED, _LITERAL = range(4)

_GROUP = r"\((?:[^()\\]|\\.|\((?:[^()\\]|\\.|\((?:[^()\\]|\\.)*+\))*+\))*+\)"
_TOKEN = re.compile(
    rf"""(?P<word>[\w-]+(?!\?))
    |(?P<unknown>/?\{{\?[\w.]*+\}}/?)
    |(?P<end>\{{\$\}})
    |(?P<optional>\((?=[/.]:?[:*]?\w|:\w)(?:[^()]|{_GROUP})*+\)(?![?*+])|\{{[/.](?:[^{{}}]|\{{[^{{}}]*+\}})*+\}})
    |(?P<parameter>/?(?:
        \$?\{{(?!\d)(?:[^{{}}]|\{{[^{{}}]*+\}})*+\}} | <[^<>/]++> | :[A-Za-z_]\w*+(?:{_GROUP})?[?*+]? | \*++\w*+
        | (?<=/)\[\[?(?:\.\.\.)?[A-Za-z_]\w*+\]\]?(?=/|$)))
    |(?P<regex>(?:{_GROUP}|\[(?:[^\]\\]|\\.)++\]|\\[dwsDWS]|\.(?=[*+]))(?:[?*+]|\{{[\d,]++\}})?\??)
    |(?P<text>\\?.)(?P<maybe>\?)?""",
    re.VERBOSE | re.DOTALL,
)
_TAKES_REST = re.compile(r"\*|\.\.\.|<path:|:path\}|\+$|:\.\+")
_MAY_BE_ABSENT = re.compile(r"[?*]$|\?\}$|^\[\[|^\{\*|\.\.\.\}$|^\*|^\{\w+=")
_NUMBER = re.compile(r"<int[:(]|:(?:int|long)\b|(?:\\d|\[0-9\])\+[)}]")
_UUID = re.compile(r"<uuid:|:(?:uuid|guid)\b")
_GROUP_NAME = re.compile(r"\(\?P?<\w++>")
_LOOK_AROUND = re.compile(r"\(\?<?[!=][^()]*+\)")  # RE2 has none, and without one a little more fits.
_LITERAL_SEGMENTS = re.compile(r"(?:(?<=[ /^])[\w.-]++(?:/|$))++", re.ASCII)
_ANY_VALUE = "\0"  # Stands for a parameter in a path that is asked for.


class Fit(NamedTuple):
    """How well a request fits a route. A greater one is better."""

    is_whole: bool  # Else one of the two lacks a prefix that the other has.
    allows_method: bool
    has_same_shape: bool  # They differ at most in how they spell parameters.
    specificity: tuple[int, ...]  # Of each segment of the route.
    has_same_ending: bool  # Both end in a slash, or neither does.
    has_same_method: bool
    has_same_spelling: bool

    @property
    def has_literal(self) -> bool:
        return _LITERAL in self.specificity

    @property
    def literal_count(self) -> int:
        return self.specificity.count(_LITERAL)

    @property
    def is_catch_all(self) -> bool:
        return not self.has_same_shape and not self.has_literal and _REST in self.specificity


class Pattern:
    def __init__(self, path: str, takes_format: bool = False) -> None:
        self.path = path
        self._expression = ""
        self.shape = ""  # The path with one mark for each parameter.
        self._ranks = [_LITERAL]
        for token in _TOKEN.finditer(path):
            self._add(token)
        if takes_format:
            self._expression += r"(?:\.\w+)?"
        self.shape = self.shape.rstrip("/")
        self.specificity = tuple(self._ranks[1 : self.shape.count("/") + 1])

    def _add(self, token: re.Match[str]) -> None:
        written = token[0]
        if token["word"]:
            self._append(re.escape(written), written, _LITERAL)
        elif token["text"]:
            character = token["text"][-1]
            self._append(re.escape(character) + (token["maybe"] or ""), character, _LITERAL)
        elif token["unknown"]:
            before, after = ("/" if has else "" for has in (written.startswith("/"), written.endswith("/")))
            self._append(f"(?:{before}.*)?{after}", before + _ANY_VALUE, _REST)
            self._append("", after, _LITERAL)
        elif token["optional"]:
            self._expression += f"(?:{Pattern(written[1:-1])._expression})?"
        elif token["parameter"]:
            self._add_parameter(written)
        elif token["regex"]:
            body = _GROUP_NAME.sub("(?:", _LOOK_AROUND.sub("", written))
            takes_rest = ".*" in body or ".+" in body
            self._append(f"(?:{body}|{_ANY_VALUE})", _ANY_VALUE, _REST if takes_rest else _TYPED)

    def _add_parameter(self, written: str) -> None:
        slash = "/" if written.startswith("/") else ""
        parameter = written.removeprefix("/")
        if _NUMBER.search(parameter):
            value, rank = rf"(?:-?\d+|{_ANY_VALUE})", _TYPED
        elif _UUID.search(parameter):
            value, rank = f"(?:[0-9a-f-]{{32,36}}|{_ANY_VALUE})", _TYPED
        elif _TAKES_REST.search(parameter):
            value, rank = ".+", _REST
        else:
            value, rank = "[^/]+", _PARAMETER
        expression = f"(?:{slash}{value})?" if _MAY_BE_ABSENT.search(parameter) else slash + value
        self._append(expression, slash + _ANY_VALUE, rank)

    def _append(self, expression: str, shape: str, rank: int) -> None:
        self._expression += expression
        if shape == _ANY_VALUE and self.shape.endswith(_ANY_VALUE):
            shape = ""
        self.shape += shape
        if shape.startswith("/"):
            self._ranks.append(_LITERAL)
        self._ranks[-1] = min(self._ranks[-1], rank)

    @property
    def takes_rest(self) -> bool:
        """Tell whether its last segment stands for any number of them."""
        return self.specificity[-1:] == (_REST,)

    @functools.cached_property
    def literals(self) -> list[str]:
        """Return the segments that have no parameter."""
        segments = zip(self.shape.split("/")[1:], self.specificity, strict=False)
        return [segment for segment, rank in segments if rank == _LITERAL]

    @functools.cached_property
    def _words(self) -> list[str]:
        """Return the segments that every path that fits must have."""
        return [] if "?" in self.path else [segment.lower() for segment in self.literals]

    def accepts(self, shape: str, anywhere: bool = False) -> bool:
        """Tell whether a path fits, with or without a last slash. With `anywhere` it may have more at its start."""
        lower = shape.lower()
        if not all(word in lower for word in self._words):
            return False
        compiled = _compiled(f"{'.*' if anywhere else ''}{self._expression}/?")
        return compiled is not None and bool(compiled.fullmatch(shape) or compiled.fullmatch(f"{shape}/"))


@functools.lru_cache(maxsize=4096)
def served_pattern(path: str, takes_format: bool) -> Pattern:
    """Each edit makes a new table of routes, in which nearly all paths are as they were."""
    return Pattern(path, takes_format)


@functools.lru_cache(maxsize=2048)
def _compiled(expression: str) -> Any:
    """Compile with RE2, since a repository's own expression must not be able to stall a search."""
    import re2  # Only a query with a URL needs it.

    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = False  # Several frameworks ignore case, and a path in the wrong case means no other route.
    try:
        return re2.compile(expression, options)
    except re2.error:
        return None


def longest_literal(route_name: str) -> str:
    """Return the longest part of a route's path that has no parameter, with its first slash. It may have none."""
    part = max(_LITERAL_SEGMENTS.findall(route_name), key=len, default="").rstrip("/")
    return f"/{part}" if part else ""


def fit_of(method: str, asked: Pattern, served_method: str, served: Pattern, is_mounted: bool) -> Fit | None:
    """Say how well a request fits a route, or return None if their paths differ."""
    has_same_shape = asked.shape == served.shape
    is_whole = has_same_shape or served.accepts(asked.shape)
    if not is_whole and (is_mounted or _LITERAL not in served.specificity or not served.accepts(asked.shape, True)):
        return None
    is_implied = (method, served_method) in (("HEAD", "GET"), ("GET", WEBSOCKET))
    allows_method = is_implied or method in ("", ANY_METHOD) or served_method in (method, ANY_METHOD)
    specificity = served.specificity if is_whole else (len(served.specificity), *served.specificity)
    has_same_ending = asked.path.endswith("/") == served.path.endswith("/")
    has_same_method = served_method == (method or "GET")
    is_same = asked.path == served.path
    return Fit(is_whole, allows_method, has_same_shape, specificity, has_same_ending, has_same_method, is_same)
