"""Parts a file's text into calls, arguments and values, by its brackets alone."""

from __future__ import annotations

import re
from typing import NamedTuple

from satori.graph.files import ParsedFile
from satori.graph.references.delimiters import Masker
from satori.graph.requests.rules import ClientRules

_BRACKET = re.compile(r"[][(){}]")
_OPENING = re.compile(r"[\[({]")
_LETTER = re.compile(r"[\w$@]")
_AFTER_NAME = re.compile(r"[\w$]*+(?:\.new\b)?(?:(?:::)?<[^()\n=]{0,200}>)?[!?]?")
_BEFORE_MEMBER = re.compile(r"(?:[?!&]?\.|!!\.|\??->|::)\Z")
_LATER_LINK = re.compile(r"\s*+(?:\??\.|->)\w++")
_LABEL = re.compile(r"""\s*+["':]?(\w++)["']?\s*+(?:=>|=(?!=)|:(?!:))""")
_FUNCTION = re.compile(r"(?:async\s*+)?(?:(?:function|func|fn|lambda)\b|(?:\( *+\)|\w++)(?:\s*+:[^=]++)?\s*+[=-]>|\|)")
# A line goes on if it ends in an operator, or if the next one starts with one.
_VALUE_END = re.compile(r"[;,)\]}]|(?<![+.=?:|\\\s])[ \t\r\f]*+\n(?!\s*+(?:[+.?:|]|->))")
_STATEMENT_END = re.compile(r"[;)\]}]|(?<![,+\s])[ \t\r\f]*+\n| (?:do|if|unless)\b")
_MAX_VALUE = 4000
_MAX_LINKS = 30


class Span(NamedTuple):
    """An expression, without the white space around it."""

    code: Code
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.code.text[self.start : self.end]

    @property
    def flat(self) -> str:
        return self.code.flat(self.start, self.end)

    @property
    def inside(self) -> Span:
        """Return what is between its first and its last character, which are brackets."""
        return self.code.span(self.start + 1, self.end - 1)

    @property
    def is_function(self) -> bool:
        return bool(_FUNCTION.match(self.flat))

    def split(self, separator: str) -> list[Span]:
        """Part it wherever a pattern matches outside brackets and strings."""
        cuts = [self.start + at for match in re.finditer(separator, self.flat) for at in match.span()]
        bounds = [self.start, *cuts, self.end]
        parts = (self.code.span(start, end) for start, end in zip(bounds[::2], bounds[1::2], strict=True))
        return [part for part in parts if part.start < part.end]

    def arguments(self) -> Arguments:
        """Read it as a list of arguments, or as the entries of an object."""
        found = Arguments([], {})
        for part in self.split(","):
            label = _LABEL.match(self.code.text, part.start, part.end)
            if label and not part.is_function and not self.code.text.startswith("//", label.end()):
                value = self.code.span(label.end(), part.end)
                if self.code.masked[label.end() - 1] != '"':  # Else the label is a part of a string.
                    found.named[label[1].lower()] = value
                    continue
            found.positional.append(part)
        return found


class Arguments(NamedTuple):
    positional: list[Span]
    named: dict[str, Span]  # By their names in lower case.


class Call(NamedTuple):
    names: list[str]  # Of the callee's chain, as `client`, `R` and `Get` are in `client.R().Get(url)`.
    receiver: Span  # It is empty if there is none.
    inside: Span  # The arguments.
    chain: Span  # With the calls that follow it.

    @property
    def callee(self) -> str:
        return ".".join(self.names)


class Code:
    """One character stands for each byte, so offsets are the graph's."""

    def __init__(self, source: ParsedFile, rules: ClientRules) -> None:
        self.source = source
        self.rules = rules
        text = source.text
        mentions = source.spec.mentions
        masker = Masker(text, mentions.delimiters)
        masker.mask_until(len(text))
        if mentions.code_in_markup:
            masker.uncover(list(mentions.code_in_markup(text)))
        self.text = text.decode("latin-1")
        self.masked = masker.code.decode("latin-1")
        self.partners = _partners(self.masked)
        self._searches: dict[str, list[re.Match[str]]] = {}

    def span(self, start: int, end: int) -> Span:
        masked = self.masked[start:end]
        first = start + len(masked) - len(masked.lstrip())
        return Span(self, first, first + len(masked.strip()))

    def flat(self, start: int, end: int) -> str:
        """Return the masked text with spaces for all that is within brackets."""
        pieces = []
        while opening := _OPENING.search(self.masked, start, end):
            closing = min(self.partners.get(opening.start(), end), end)
            pieces += [
                self.masked[start : opening.end()],
                " " * (closing - opening.end()),
                self.masked[closing:end][:1],
            ]
            start = closing + 1
        return "".join(pieces) + self.masked[start:end]

    def matches(self, pattern: str) -> list[re.Match[str]]:
        """Return a pattern's matches in the whole text, but for those that start in a comment."""
        if pattern not in self._searches:
            found = re.finditer(pattern, self.text)
            self._searches[pattern] = [match for match in found if self.masked[match.start()] != "\f"]
        return self._searches[pattern]

    def value_at(self, start: int) -> Span:
        """Return the expression that starts at an offset."""
        return self._until(_VALUE_END, start)

    def _until(self, ending: re.Pattern[str], start: int) -> Span:
        start = self.span(start, start + _MAX_VALUE).start
        flat = self.flat(start, start + _MAX_VALUE)
        for end in ending.finditer(flat):
            if self.partners.get(start + end.start(), -1) < start:
                return self.span(start, start + end.start())
        return self.span(start, start + len(flat))

    def call_at(self, at: int) -> Call | None:
        """Read the call whose name holds an offset."""
        name = _AFTER_NAME.match(self.masked, at)
        opening = name.end() if name else at
        if self.masked.startswith("(", opening) and opening in self.partners:
            end = self.partners[opening] + 1
            inside = self.span(opening + 1, end - 1)
        elif self.masked.startswith(" ", opening) and not self.rules.needs_brackets:
            inside = self._until(_STATEMENT_END, opening)
            end = inside.end
        else:
            return None
        names, start, receiver_end = self._chain_before(self._word_end(at))
        while link := _LATER_LINK.match(self.masked, end):
            end = max(link.end(), self.partners.get(link.end(), 0) + 1)
        return Call(names, self.span(start, receiver_end), inside, self.span(start, end))

    def _word_end(self, at: int) -> int:
        while _LETTER.match(self.masked, at):
            at += 1
        return at

    def _chain_before(self, end: int) -> tuple[list[str], int, int]:
        """Return the names of the chain that ends here, its start, and the end of all but its last name."""
        names: list[str] = []
        ends = []
        start = end
        for _ in range(_MAX_LINKS):
            while end and self.masked[end - 1] in ")]" and end - 1 in self.partners:
                end = self.partners[end - 1]
            start = end
            while start and _LETTER.match(self.masked, start - 1):
                start -= 1
            names.insert(0, self.masked[start:end])
            before = self._end_before(start)
            separator = _BEFORE_MEMBER.search(self.masked, max(0, before - 3), before)
            if separator is None:
                break
            end = self._end_before(separator.start())
            ends.append(end)
        return names, start, ends[0] if ends else start

    def _end_before(self, at: int) -> int:
        while at and self.masked[at - 1].isspace():
            at -= 1
        return at


def _partners(masked: str) -> dict[int, int]:
    """Pair the brackets, both ways."""
    partners = {}
    waiting = []
    for bracket in _BRACKET.finditer(masked):
        if bracket[0] in "([{":
            waiting.append(bracket.start())
        elif waiting:
            opening = waiting.pop()
            partners[opening], partners[bracket.start()] = bracket.start(), opening
    return partners
