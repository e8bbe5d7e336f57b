"""Reads PHPDoc's tags and types. A declared type is written as one of those is, so this reads it too."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from satori.extract.expressions import (
    FUNCTION_TYPE,
    NOTHING,
    SELF,
    Apply,
    Builtin,
    Either,
    Expression,
    InstanceOf,
)
from satori.languages.php.terms import ARRAY, CLASS_STRING, SCALAR, SHAPE, named

A_SCALAR = Builtin(SCALAR)
AN_ARRAY = Builtin(ARRAY)

_MAX_DEPTH = 12
_TAG = re.compile(r"@(?<![\w{.]@)(phpstan-|psalm-)?([\w-]++)[ \t]++")
_MARGIN = re.compile(r"\n[ \t]*+\*(?!/)")
_TOKEN = re.compile(r"""\s*+(\$?[\w\\][\w\\-]*+(?:::[\w*]++)?|'[^']*+'|"[^"]*+"|\.\.\.|\[\]|.|\Z)""")
_VARIABLE = re.compile(r"[\s&.]*+(\$\w++)")
_BY_REFERENCE = re.compile(r"\s*+&[\s.]*+\$(?!this\b)")
_SCALARS = "string|int|integer|float|double|bool|boolean|true|false|numeric|scalar|resource|array-key"
_IS_SCALAR = re.compile(rf"""(?:{_SCALARS}|[\w-]+-(?:string|int)|int-mask.*|[\d'"].*|.*::.*)\Z""").match
_ARRAYS = frozenset(("array", "list", "iterable", "non-empty-array", "non-empty-list"))
_CALLABLES = frozenset(("callable", "pure-callable", "Closure", "\\Closure"))
_PLAIN: dict[str, Expression] = {"static": SELF, "$this": SELF, "mixed": None, "object": None}
_PLAIN |= dict.fromkeys(("null", "NULL", "void", "never"), NOTHING)


class Typed(NamedTuple):
    value: Expression  # Of the type.
    rest: str  # The text after it.

    @property
    def variable(self) -> str:
        found = _VARIABLE.match(self.rest)
        return found[1] if found else ""


def tags(comment: str) -> Iterator[tuple[str, str]]:
    """Yield each tag with its text. Those of PHPStan and Psalm come last, so that they win."""
    found = list(_TAG.finditer(comment))
    ends = [*(tag.start() for tag in found[1:]), len(comment)]
    for tag, end in sorted(zip(found, ends, strict=False), key=lambda pair: bool(pair[0][1])):
        text = comment[tag.end() : end]
        first_line = text.partition("\n")[0]
        is_open = first_line.count("{") + first_line.count("<") > first_line.count("}") + first_line.count(">")
        yield tag[2], _MARGIN.sub(" ", text) if is_open else first_line


@functools.lru_cache(maxsize=4096)
def typed(text: str) -> Typed:
    """Read the type at the start of a text. Nothing is known of one that is malformed."""
    if text.startswith(("$", "&", "...")) and not text.startswith("$this"):
        return Typed(None, text)
    parser = _Parser(text)
    try:
        return Typed(parser.union(0), text[parser.at :])
    except ValueError:
        return Typed(None, "")


def any_of(options: list[Expression]) -> Expression:
    """Return the expression for any of several, of which `null` need not be one."""
    distinct = tuple(dict.fromkeys(option for option in options if option != NOTHING))
    return distinct[0] if len(distinct) == 1 else Either(distinct)


def array_of(value: Expression) -> Builtin:
    return AN_ARRAY if value is None else Builtin(ARRAY, (value,))


def shape_of(entries: dict[str, Expression]) -> Builtin:
    return Builtin(SHAPE + ",".join(key.replace(",", "") for key in entries), tuple(entries.values()))


class _Parser:
    """Parses one type by recursive descent. Each step returns a value of what it has read."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def union(self, depth: int) -> Expression:
        """Take an intersection for a union too, since a member may be that of either side."""
        if depth > _MAX_DEPTH:
            raise ValueError
        options = [self._postfixed(depth + 1)]
        while self._peek() in ("|", "&") and not _BY_REFERENCE.match(self.text, self.at):
            self._next()
            options.append(self._postfixed(depth + 1))
        return any_of(options)

    def _postfixed(self, depth: int) -> Expression:
        self._takes("?")
        value = self._bracketed(depth) if self._takes("(") else self._named(depth)
        for _ in range(_MAX_DEPTH):
            if not self._opens("[]"):
                break
            value = array_of(value)
        return value

    def _bracketed(self, depth: int) -> Expression:
        """Read `(A|B)`, or the outcomes of `($a is A ? B : C)`."""
        value = self.union(depth)
        if self._takes("is"):
            self._takes("not")
            self.union(depth)
            self._expect("?")
            chosen = self.union(depth)
            self._expect(":")
            value = any_of([chosen, self.union(depth)])
        self._expect(")")
        return value

    def _named(self, depth: int) -> Expression:
        name = self._next()
        if name == "-":
            name = self._next()
        if not name or not (name[0].isalnum() or name[0] in "\\_$'\"*"):
            raise ValueError
        if self._opens("{"):
            shape = self._shape(depth)
            return shape if name in _ARRAYS else None
        if name in _CALLABLES:
            return self._callable(depth)
        arguments = self._list(">", depth) if self._opens("<") else []
        if name in _ARRAYS:
            return array_of(arguments[-1] if arguments else None)
        if name == CLASS_STRING:
            return Builtin(CLASS_STRING, tuple(arguments))
        if name in _PLAIN and not arguments:
            return _PLAIN[name]
        if _IS_SCALAR(name):
            return A_SCALAR
        if name[0] in "$*" or "-" in name:
            return None
        return InstanceOf(Apply(named(name), tuple(arguments)) if arguments else named(name))

    def _callable(self, depth: int) -> Expression:
        parameters = self._list(")", depth) if self._opens("(") else []
        result = self._postfixed(depth) if self._takes(":") else None
        return Builtin(FUNCTION_TYPE, (result, *parameters))

    def _list(self, closing: str, depth: int) -> list[Expression]:
        found = []
        while not self._takes(closing):
            self._takes("covariant") or self._takes("contravariant")
            found.append(self.union(depth))
            while self._peek() in ("&", "...", "=") or self._peek().startswith("$"):
                self._next()
            self._takes(",")
        return found

    def _shape(self, depth: int) -> Expression:
        entries: dict[str, Expression] = {}
        while not self._takes("}"):
            start = self.at
            key = self._next()
            if key != "...":
                self._takes("?")
                if not self._takes(":"):
                    key, self.at = str(len(entries)), start
                entries[key.strip("'\"")] = self.union(depth)
            self._takes(",")
        return shape_of(entries) if entries else AN_ARRAY

    def _token(self) -> re.Match[str]:
        found = _TOKEN.match(self.text, self.at)
        assert found
        return found

    def _peek(self) -> str:
        return self._token()[1]

    def _next(self) -> str:
        found = self._token()
        self.at = found.end()
        return found[1]

    def _takes(self, token: str) -> bool:
        return self._peek() == token and bool(self._next())

    def _opens(self, bracket: str) -> bool:
        """Take a bracket that follows at once. After a space, it starts the tag's description."""
        return self.text.startswith(bracket, self.at) and bool(self._next())

    def _expect(self, token: str) -> None:
        if not self._takes(token):
            raise ValueError
