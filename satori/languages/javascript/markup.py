"""Records the components that a component's markup shows, and the functions that it calls or hands to an event."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable

from satori.extract.expressions import Expression, Member
from satori.extract.reader import Reader
from satori.extract.uses import FUNCTION, Use
from satori.languages.javascript.components import Span
from satori.languages.javascript.members import Members

Spans = Callable[[bytes], Iterable[Span]]

# Strings are matched so that their words are passed over.
_NAMES = re.compile(
    rb"""'[^'\n]*+'|"[^"\n]*+"|"""
    rb"""(?:(?<=\.\.\.)|(?<![\w$.]))([A-Za-z_$][\w$]*+(?:[?!]?\.[\w$]++){0,6})(?:\s*+(?:\?\.)?(\()|(:))?"""
)


class Markup:
    def __init__(self, reader: Reader, members: Members, expressions: Spans | None, tags: Spans) -> None:
        """`expressions` finds the code in the markup that the grammar has not read."""
        self.reader = reader
        self.members = members
        self.expressions = expressions
        self.tags = tags
        self._functions: list[tuple[int, int]] = []  # The start and the number of each.

    def finish(self) -> None:
        reader, source = self.reader, self.reader.source
        self._functions = sorted((scope.start, at) for at, scope in enumerate(reader.scopes) if scope.kind == FUNCTION)
        for start, end in self.tags(source):
            first, *rest = source[start:end].decode().split("-")
            name = "".join(word[:1].upper() + word[1:] for word in (first, *rest)) if rest else first
            self._use(name, end, is_called=True)
        for start, end in self.expressions(source) if self.expressions else ():
            for found in _NAMES.finditer(source, start, end):
                path, bracket, colon = found.groups()
                if path and not colon and found.start() not in reader.layout.named:
                    self._use(path.decode().replace("?", "").replace("!", ""), found.end(1), is_called=bool(bracket))

    def _use(self, path: str, end: int, is_called: bool) -> None:
        first, *rest = path.split(".")
        around = self._scopes_around(end - 1)
        expression: Expression = first
        if not any(first in self.reader.scopes[number].names for number in around):
            if self.members.component is None:
                return
            expression = Member(self.members.component, first)
        for name in rest:
            expression = Member(expression, name)
        fields = around[0], end - 1, expression, () if is_called else None
        self.reader.rows.append((path.rpartition(".")[2], Use.CALL if is_called else Use.PASS, end, fields))

    def _scopes_around(self, at: int) -> list[int]:
        """Return the scopes that hold an offset, the innermost first. Markup may be in a snippet or a callback."""
        earlier = bisect_right(self._functions, (at, len(self.reader.scopes)))
        number = self._functions[earlier - 1][1] if earlier else 0
        found = []
        while number >= 0:
            found += [number] if at < self.reader.scopes[number].end else []
            number = self.reader.scopes[number].parent
        return found
