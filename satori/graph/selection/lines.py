"""Reads a file by its lines: which symbol owns a place, and how many conditions stand around it."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from satori.extract.facts import NO_SYMBOL, line_owners
from satori.graph.files import ParsedFile, Vertex

_MAX_LINE_BYTES = 200
_MAX_HEAD_LINES = 20
_NAME = re.compile(rb"[A-Za-z_$][\w$]*+")
_CONTAINER = re.compile(rb"(?<![\w$])[A-Za-z_$][\w$]*+(?=\[|\.\w++\()")
_DECORATOR = re.compile(rb"^[ \t]*+@([A-Za-z_$][\w$]*+)", re.MULTILINE)


class Lines:
    def __init__(self, source: ParsedFile) -> None:
        self._source = source
        self._lines = [b"", *source.text.split(b"\n")]  # Indexed by their numbers.
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines[1:])]
        self._branch = re.compile(source.spec.reach.branch.encode())
        self._loop = re.compile(source.spec.reach.loop.encode())

    def owner_at(self, at: int) -> Vertex:
        return Vertex(self._source, self._owners[bisect_right(self._starts, at)])

    def before(self, at: int) -> bytes:
        """Return the end of the text between the start of a line and a place on it."""
        number = bisect_right(self._starts, at)
        column = at - self._starts[number - 1]
        return self._lines[number][max(0, column - _MAX_LINE_BYTES) : column]

    def is_quoted(self, at: int, word: str) -> bool:
        """Tell whether the word at a place is all that its string holds."""
        number = bisect_right(self._starts, at)
        start = at - self._starts[number - 1]
        end = start + len(word.encode())
        line = self._lines[number]
        return start > 0 and line[start - 1] in b"\"'`" and line[start - 1 : start] == line[end : end + 1]

    def head_of(self, symbol: Vertex) -> bytes:
        """Return a symbol's decorators and the line of its name."""
        first = max(symbol.facts.start_line, symbol.line - _MAX_HEAD_LINES)
        return b"\n".join(self._lines[first : symbol.line + 1])

    def decorator_names(self, symbol: Vertex) -> list[str]:
        """Return the first name of each of a symbol's decorators."""
        return [name.decode() for name in _DECORATOR.findall(self.head_of(symbol))]

    def containers_within(self, symbol: Vertex) -> set[str]:
        """Return the names that a symbol subscripts or calls a method of."""
        text = b"\n".join(self._lines[symbol.line : symbol.facts.end_line + 1])
        return {name.decode() for name in _CONTAINER.findall(text)}

    def first_name_of_statement(self, at: int, owner: Vertex) -> str:
        """Return the name that starts the statement around a place, which may go on over indented lines."""
        number = bisect_right(self._starts, at)
        while self._outer[number] >= owner.line + (owner.symbol != NO_SYMBOL):
            if self._branch.search(self._lines[self._outer[number]][:_MAX_LINE_BYTES]):
                break
            number = self._outer[number]
        first = _NAME.search(self._lines[number])
        return first[0].decode() if first else ""

    def conditions_around(self, at: int, owner: Vertex) -> tuple[int, int]:
        """Count the branches and the loops between a place and its owner's first line. Indentation tells."""
        branches = loops = 0
        first = owner.line
        number = self._outer[bisect_right(self._starts, at)]
        while number > first:
            line = self._lines[number][:_MAX_LINE_BYTES]
            if self._loop.search(line):
                loops += 1
            elif self._branch.search(line):
                branches += 1
            number = self._outer[number]
        return branches, loops

    @cached_property
    def _owners(self) -> list[int]:
        return line_owners(self._source.symbols, len(self._lines))

    @cached_property
    def _outer(self) -> list[int]:
        """Return, for each line, the number of the nearest one above it that is indented less."""
        outer = []
        enclosing = [(-1, 0)]
        for number, line in enumerate(self._lines):
            if code := line.lstrip():
                indent = len(line) - len(code)
                while enclosing[-1][0] >= indent:
                    enclosing.pop()
                outer.append(enclosing[-1][1])
                enclosing.append((indent, number))
            else:
                outer.append(0)
        return outer
