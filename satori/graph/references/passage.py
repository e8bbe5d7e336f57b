"""Shows a file's text to those who read a word's surroundings: its code alone, its brackets and its scopes."""

import re
from bisect import bisect_left, bisect_right
from itertools import compress

from satori.graph.files import Definition, ParsedFile
from satori.graph.references.delimiters import STRING, Masker

NOWHERE = -1

_LETTERS = frozenset(byte for byte in range(256) if re.match(rb"[\w$\x80-\xff]", bytes((byte,))))
_SPACES = frozenset(b" \t\r\n\f\v")
_BRACKET = re.compile(rb"[][(){}]")
_BRACKET_OR_COMMA = re.compile(rb"[(\[{,]")
_SPACE = re.compile(rb"\s*+")
_STRING = re.compile(rb'"*+')
_LOOK_AHEAD = 200
_LOOK_BACK = 500
_MAX_KEPT_BYTES = 2_000_000  # Of text. With its brackets, a passage takes up to ten times as much.


class Passages:
    """Keeps the last passages that had to be masked whole, since the next word is often in the same files."""

    def __init__(self) -> None:
        self._kept: dict[ParsedFile, Passage] = {}  # The one that was used last comes last.
        self._size = 0

    def of(self, source: ParsedFile) -> "Passage":
        if source.spec.mentions.definitions_are_statements:
            return Passage(source)
        passage = self._kept.pop(source, None)
        if passage is None:
            passage = Passage(source)
            self._size += len(passage.text)
        self._kept[source] = passage
        while self._size > _MAX_KEPT_BYTES:
            self._size -= len(self._kept.pop(next(iter(self._kept))).text)
        return passage


class Passage:
    """Offsets are the graph's. A position `before` or `after` something skips white space and comments."""

    def __init__(self, source: ParsedFile) -> None:
        self.source = source
        self.rules = source.spec.mentions
        self.text = source.text
        self.floor = 0  # What lies before this has not been masked.
        self._masker = Masker(self.text, self.rules.delimiters)
        self.code = self._masker.code
        self._in_markup: list[int] | None = None  # The starts and the ends of a template's expressions, in turn.
        self._scanned = 0
        self._brackets: list[int] = []
        self._enclosing: list[int] = []  # The bracket that is open just after each of those.
        self._partners: dict[int, int] = {}
        self._open: list[int] = []
        ends, self._symbols = source.scope_ends()
        self._ends: list[int] = ends.tolist()
        self._scope_ends: list[tuple[int, int]] | None = None
        self._ends_of_definitions: list[int] | None = None

    def reach(self, at: int) -> None:
        """Make `code` right around an offset. Call it with rising offsets.

        Where every definition is a statement, the text up to the end of the last one is skipped.
        """
        masker = self._masker
        if not self.rules.definitions_are_statements:
            masker.mask_until(len(self.text))
            if self.rules.code_in_markup and self._in_markup is None:
                spans = list(self.rules.code_in_markup(self.text))
                masker.uncover(spans)
                self._in_markup = [offset for span in spans for offset in span]
            return
        end = max(at + 1, self.text.find(b"\n", at, at + _LOOK_AHEAD))
        if end <= masker.position:
            return
        if self._ends_of_definitions is None:
            self._ends_of_definitions = sorted(compress(self._ends, (self._symbols >= 0).tolist()))
        ends = self._ends_of_definitions
        earlier = bisect_right(ends, at)
        if earlier and ends[earlier - 1] > masker.position:
            self.floor = masker.position = self._scanned = ends[earlier - 1]
            self._brackets, self._enclosing, self._open = [], [], []
        masker.mask_until(end)

    def is_in_markup(self, at: int) -> bool:
        """Tell whether an offset that has been reached is in an expression of a component's template."""
        return self._in_markup is not None and bisect_right(self._in_markup, at) % 2 == 1

    # Tokens

    def before(self, at: int) -> int:
        """Return the end of the token before an offset."""
        code = self.code
        while at > self.floor and code[at - 1] in _SPACES:
            at -= 1
        return at

    def after(self, at: int) -> int:
        """Return the start of the token at or after an offset."""
        space = _SPACE.match(self.code, at)
        return space.end() if space else at

    def follows(self, at: int, *tokens: bytes) -> bool:
        """Tell whether the code before an offset ends in one of these."""
        return self.code.endswith(tokens, self.floor, self.before(at))

    def precedes(self, at: int, *tokens: bytes) -> bool:
        """Tell whether the code after an offset starts with one of these."""
        return self.code.startswith(tokens, self.after(at))

    def word_start(self, end: int) -> int:
        """Return the start of the name that ends here, which is `end` if none does."""
        code = self.code
        start = end
        while start > self.floor and code[start - 1] in _LETTERS:
            start -= 1
        return start - 1 if 0 < start < end and code[start - 1] in self.rules.letters else start

    def word_before(self, at: int) -> str:
        """Return the token before an offset if that is a name or a keyword, and else the empty string."""
        end = self.before(at)
        return self.between(self.word_start(end), end)

    def between(self, start: int, end: int) -> str:
        return self.text[start:end].decode(errors="replace")

    def line_before(self, at: int) -> bytes:
        """Return the code from the start of the line to an offset, or the end of it if the line is long."""
        first = max(self.floor, at - _LOOK_AHEAD)
        return bytes(self.code[max(first, self.code.rfind(b"\n", first, at) + 1) : at])

    def string_around(self, at: int) -> tuple[int, int]:
        """Return the span of the string that holds an offset, with its quotes. Of a long one it is a part."""
        first = max(self.floor, at - _LOOK_AHEAD)
        start = first + len(self.code[first:at].rstrip(bytes((STRING,))))
        rest = _STRING.match(self.code, at, at + _LOOK_AHEAD)
        return start, rest.end() if rest else at

    # Brackets

    def opening(self, at: int) -> int:
        """Return the innermost bracket that is open at an offset, or NOWHERE."""
        if at > self._scanned and (near := self._opening_near(at)) is not None:
            return near
        self._scan(at)
        earlier = bisect_left(self._brackets, at)
        return self._enclosing[earlier - 1] if earlier else NOWHERE

    def is_in(self, at: int, bracket: bytes) -> bool:
        """Tell whether the innermost bracket around an offset is of this kind."""
        opening = self.opening(at)
        return opening != NOWHERE and self.code[opening] == bracket[0]

    def partner(self, bracket: int) -> int:
        """Return the bracket that closes or opens this one, or NOWHERE."""
        if self.code[bracket] in b")]}":
            return self.opening(bracket)
        self._scan(bracket + 1)
        step = _LOOK_AHEAD
        while bracket not in self._partners and bracket in self._open and self._scanned < len(self.text):
            self._scan(self._scanned + step)
            step *= 2
        return self._partners.get(bracket, NOWHERE)

    def position_within(self, opening: int, at: int) -> int:
        """Count the commas directly within a bracket, up to an offset."""
        count = 0
        position = opening + 1
        while found := _BRACKET_OR_COMMA.search(self.code, position, at):
            count += found[0] == b","
            position = max(found.start(), NOWHERE if found[0] == b"," else self.partner(found.start())) + 1
        return count

    def _opening_near(self, at: int) -> int | None:
        """Look a short way back, which mostly saves pairing all earlier brackets. Return None if that is too short."""
        self._masker.mask_until(at)
        first = max(self.floor, at - _LOOK_BACK)
        depth = 0
        for match in _BRACKET.finditer(self.code[first:at][::-1]):
            depth += -1 if match[0] in b"([{" else 1
            if depth < 0:
                return at - match.end()
        return NOWHERE if first == self.floor else None

    def _scan(self, end: int) -> None:
        if end <= self._scanned:
            return
        self._masker.mask_until(end)
        stack = self._open
        for match in _BRACKET.finditer(self.code, self._scanned, end):
            at = match.start()
            if match[0] in b"([{":
                stack.append(at)
            elif stack:
                opening = stack.pop()
                self._partners[opening], self._partners[at] = at, opening
            self._brackets.append(at)
            self._enclosing.append(stack[-1] if stack else NOWHERE)
        self._scanned = end

    # Scopes

    def scope_at(self, at: int) -> Definition:
        """Return the innermost scope whose names are in sight at an offset."""
        scope = self._first_to_end(at)
        while scope.parent and scope.scope.start > at:
            scope = scope.parent
        return scope

    def scope_after(self, at: int) -> Definition | None:
        """Return the next scope that opens directly within the one at an offset, as a function's after its name."""
        scope = self._first_to_end(at)
        found = None
        while scope.parent and scope.scope.start > at:
            found, scope = scope, scope.parent
        return found

    def _first_to_end(self, at: int) -> Definition:
        """Any scope around an offset is this one, or holds it. So no other has to be decoded."""
        if self._scope_ends is None:  # Of the scopes that end together, the one with the highest number is innermost.
            self._scope_ends = sorted(zip(self._ends, range(0, -len(self._ends), -1), strict=True))
        ends = self._scope_ends
        position = bisect_left(ends, (at + 1,))
        return self.source.definition(-ends[position][1]) if position < len(ends) else self.source.module
