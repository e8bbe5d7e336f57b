"""Matches gitignore patterns as git does: one folder entry at a time, with the last match winning.

No library is used, because matching must go entry by entry and take linear time. A property test compares it with git.
"""

import functools
import re
import string
from collections.abc import Iterable

from msgspec import Struct

_TOKEN = re.compile(r"\\.|\*+|\[[!^]?+\]?+(?:\[:[a-z]+:\]|\\.|[^\]\\])*+\]|.", re.DOTALL)
_MEMBER = re.compile(r"\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_WILDCARD = re.compile(r"[*?\[\\]")
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class BadPattern(ValueError):
    """A pattern that git would never match."""


class Pattern(Struct, frozen=True):
    text: str  # As written.
    line: int
    negated: bool
    folders_only: bool
    anchored: bool  # Matched against the path; otherwise against the name alone.
    glob: str  # It and `regex` have one character for each byte.
    regex: str


class Patterns:
    def __init__(self, lines: Iterable[str], ignore_case: bool = False) -> None:
        """Parse the lines. With `ignore_case`, ASCII letters match in either case, as under `core.ignoreCase`."""
        self._ignore_case = ignore_case
        self._flags = re.DOTALL | (re.IGNORECASE | re.ASCII if ignore_case else 0)
        self.patterns: list[Pattern] = []
        self.bad_lines: list[int] = []
        for number, line in enumerate(lines, 1):
            try:
                if pattern := _parse(line, number):
                    self.patterns.append(pattern)
            except BadPattern:
                self.bad_lines.append(number)
        # Most patterns are a name or a suffix, and most entries match none: those cost two look-ups.
        self._names: dict[str, tuple[Pattern, ...]] = {}
        self._by_suffix: dict[str, tuple[Pattern, ...]] = {}
        self._others: list[Pattern] = []
        for pattern in self.patterns:
            glob = pattern.glob.translate(_LOWER) if ignore_case else pattern.glob
            if not pattern.anchored and not _WILDCARD.search(glob):
                self._names[glob] = (*self._names.get(glob, ()), pattern)
            elif not pattern.anchored and re.fullmatch(r"\*\.\w+", glob):
                self._by_suffix[glob[1:]] = (*self._by_suffix.get(glob[1:], ()), pattern)
            else:
                self._others.append(pattern)
        self._any_name = re.compile("|".join(p.regex for p in self._others if not p.anchored) or "(?!)", self._flags)
        self._any_path = re.compile("|".join(p.regex for p in self._others if p.anchored) or "(?!)", self._flags)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Patterns) and (self.patterns, self._flags) == (other.patterns, other._flags)

    @functools.cached_property
    def _compiled(self) -> list[tuple[Pattern, re.Pattern[str]]]:
        """Compile the patterns once, since a long ignore file has more than the cache of `re` holds."""
        return [(pattern, re.compile(pattern.regex, self._flags)) for pattern in self._others]

    def match(self, path: str, name: str, is_folder: bool) -> Pattern | None:
        """Find the pattern that decides an entry, which may be negated. `path` is from the patterns' own folder."""
        if not path.isascii():
            path, name = _bytewise(path), _bytewise(name)
        if self._ignore_case:
            name = name.translate(_LOWER)
        found = self._names.get(name, ()) + self._by_suffix.get(name[name.rfind(".") :], ())
        if self._any_name.fullmatch(name) or self._any_path.fullmatch(path):
            found += tuple(p for p, regex in self._compiled if regex.fullmatch(path if p.anchored else name))
        if not found:
            return None
        return max((p for p in found if is_folder or not p.folders_only), key=lambda p: p.line, default=None)

    def reaches_into(self, folder: str) -> bool:
        """Say whether a pattern spells out a path that goes through this folder."""
        names = _bytewise(folder).split("/")
        for pattern in self.patterns:
            if pattern.anchored and not pattern.negated:
                steps = _steps(pattern.glob)
                for depth, (step, name) in enumerate(zip(steps, names, strict=False), 1):
                    if step == "**":
                        return True
                    if not re.fullmatch(translate(step), name, re.DOTALL):
                        break
                    if depth == len(names) < len(steps):
                        return True
        return False


def _parse(line: str, number: int) -> Pattern | None:
    text = line.removesuffix("\r").partition("\0")[0]
    trimmed = text.rstrip(" ")
    escaped = (len(trimmed) - len(trimmed.rstrip("\\"))) % 2
    text = text[: len(trimmed) + escaped]
    glob = text.removeprefix("!").removesuffix("/")
    if not glob or text.startswith("#"):
        return None
    anchored = "/" in glob
    glob = _bytewise(glob.removeprefix("/"))
    shown = text.encode(errors="surrogateescape").decode(errors="replace")
    return Pattern(shown, number, text.startswith("!"), text.endswith("/"), anchored, glob, translate(glob))


def _bytewise(text: str) -> str:
    """Spell a text with one character for each byte. Git matches bytes, so `?` does not match `é`."""
    return text.encode(errors="surrogateescape").decode("latin-1")


def _steps(glob: str) -> list[str]:
    """Split a glob at its slashes. One inside brackets, as in `[^/]`, does not count."""
    steps = [""]
    for token in _TOKEN.findall(glob):
        if token in ("/", "\\/"):
            steps.append("")
        else:
            steps[-1] += token
    return steps


def translate(glob: str) -> str:
    """Turn a glob into a regular expression. Each wildcard but the last keeps its first fit, so none blows up."""
    runs = [""]  # The parts between `**` steps; each step ends in a slash.
    steps = _steps(glob)
    for step in steps[:-1]:
        if _is_double_star(step):
            runs.append("")
        else:
            runs[-1] += _step(step) + "/"
    runs[-1] += ".+" if _is_double_star(steps[-1]) else _step(steps[-1])
    return _join(runs, "(?:[^/]++/)*")


def _is_double_star(step: str) -> bool:
    return len(step) > 1 and not step.strip("*")


def _step(step: str) -> str:
    runs = [""]
    for token in _TOKEN.findall(step):
        if token in ("[", "\\"):
            raise BadPattern(step)
        if token[0] == "*":
            runs.append("")
        elif token[0] == "[":
            runs[-1] += _bracket(token[1:-1])
        else:
            runs[-1] += "[^/]" if token == "?" else re.escape(token[-1])
    return _join(runs, "[^/]*")


def _join(runs: list[str], wildcard: str) -> str:
    if len(runs) == 1:
        return runs[0]
    first, *middle, last = runs
    return first + "".join(f"(?>{wildcard}?{run})" for run in middle) + wildcard + last


def _bracket(body: str) -> str:
    negated = body[0] in "!^"
    members = "^" if negated else ""
    for name, low, high in _MEMBER.findall(body[1:] if negated else body):
        if name in _CLASSES:
            members += _CLASSES[name]
        elif name:
            raise BadPattern(body)
        elif high > low:
            members += f"{re.escape(low)}-{re.escape(high)}"
        else:
            members += re.escape(low)
    return f"(?!/)[{members}]"
