"""Tells code from comments and strings, by their delimiters alone.

The result is a copy of the text in which every byte that is not code has been overwritten with one of three marks.
"""

import functools
import re
from bisect import bisect_left
from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

# A comment and markup count as white space. What a string interpolates stays, between round brackets.
COMMENT, MARKUP, STRING = b'\f\v"'

# A pattern matches whether or not its closing delimiter comes, so no text is scanned twice. Each starts with a literal,
# which lets the search skip all other bytes quickly, and none has a group that captures.
DOUBLE_QUOTED = rb'"(?:[^"\\\n]++|\\.)*+"?'
SINGLE_QUOTED = rb"'(?:[^'\\\n]++|\\.)*+'?"
MULTILINE = rb'"(?:[^"\\]++|\\.)*+"?'
TRIPLE_QUOTED = rb'"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
TRIPLE_SINGLE_QUOTED = rb"'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?"
RAW_TRIPLE_QUOTED = rb'""".*?(?:"{3,}|\Z)'
CHARACTER = rb"'(?:\\.[\w{}]{0,8}|[^'\\\n][\x80-\xbf]{0,3})'"  # A lone quote may start a lifetime.
SLASH_COMMENTS = (rb"//[^\n]*+", rb"/\*.*?(?:\*/|\Z)")
HASH_COMMENT = rb"#[^\n]*+"

_MAX_NESTING = 20
_OPENING = b"([{"
_NEVER = rb"(?!)"
_LABEL = re.compile(rb"\w++")
_FIRST_WORD = re.compile(rb"\n[ \t]*+(\w++)")


class Template(Struct, frozen=True):
    """A kind of string that interpolates code. The fields are patterns."""

    opening: bytes
    closing: bytes
    hole: bytes  # It ends in the bracket that opens the code.
    escape: bytes = rb"\\."
    variable: bytes = _NEVER  # Code with no brackets around it, as in `$name`.
    is_one_line: bool = False


class HereDocument(Struct, frozen=True):
    """A kind of string that starts on the next line, and ends at a line that starts with its label.

    The fields are patterns, as a `Template`'s are. The label is the word in the opening.
    """

    opening: bytes
    hole: bytes = _NEVER
    variable: bytes = _NEVER
    after_label: bytes = rb"\n"  # What must follow the label that closes it.


def with_dollars(*quotes: bytes, after: bytes = b"") -> tuple[Template, ...]:
    """Describe strings that interpolate `$name` and `${code}`, if their quote comes `after` what that matches."""
    return tuple(
        Template(rb"%b(?<=%b%b)" % (quote, after, quote), quote, rb"\$\{", rb"\\.", rb"(?<=\$)\w++", len(quote) == 1)
        for quote in quotes
    )


class Delimiters(Struct, frozen=True):
    comments: tuple[bytes, ...] = SLASH_COMMENTS
    strings: tuple[bytes, ...] = (TRIPLE_QUOTED, DOUBLE_QUOTED, CHARACTER)
    templates: tuple[Template, ...] = ()  # They are tried before the strings.
    here_documents: tuple[HereDocument, ...] = ()
    markup: tuple[bytes, ...] = ()  # What surrounds the code, as HTML does in a component.
    leading_markup: bytes = b""  # The same at the start of a file.


_Kind = bytes | Template | HereDocument  # A mark, or a kind of string that takes more than one pattern.


class Masker:
    """Overwrites the comments and strings of one text, from its start or from any later place that is in code."""

    def __init__(self, text: bytes, delimiters: Delimiters) -> None:
        self.code = bytearray(text)
        self.position = 0  # Up to here it is done.
        self._text = text
        self._delimiters = delimiters
        self._closings: dict[bytes, dict[bytes, list[int]]] = {}
        self._kinds = _kinds(delimiters)
        self._outside, self._inside = _patterns(delimiters)
        if delimiters.leading_markup and (markup := re.match(delimiters.leading_markup, text, re.DOTALL)):
            self.position = self._fill(0, markup.end(), MARKUP)

    def mask_until(self, end: int) -> None:
        """Mask all that starts before an offset."""
        text, code, search = self._text, self.code, self._outside.search
        position = self.position
        while position < end:
            match = search(text, position)
            if match is None or match.start() >= end:
                position = match.start() if match else len(text)
                break
            kind = self._kinds[match.lastindex or 0]
            if type(kind) is bytes:
                start, position = match.span()
                code[start:position] = kind * (position - start)
            else:
                position = self._mask(match, 0)
        self.position = position

    def uncover(self, spans: list[tuple[int, int]]) -> None:
        """Make code of some parts of the markup, which has been masked. Each then stands between round brackets."""
        plain = replace(self._delimiters, markup=(), leading_markup=b"")
        for start, end in spans:
            inner = Masker(self._text[start:end], plain)
            inner.mask_until(end - start)
            self.code[start - 1 : end + 1] = b"(" + inner.code + b")"

    def _mask(self, match: re.Match[bytes], depth: int) -> int:
        """Mask what a match opens, and return its end."""
        kind = self._kinds[match.lastindex or 0]
        if isinstance(kind, Template):
            return self._template(match, kind, depth)
        if isinstance(kind, HereDocument):
            return self._here_documents(match, depth)
        return self._fill(match.start(), match.end(), kind[0])

    def _here_documents(self, first: re.Match[bytes], depth: int) -> int:
        """Mask the rest of a line and the documents that it opens, which follow one another. Return their end."""
        line_end = end = self._text.find(b"\n", first.end())
        match: re.Match[bytes] | None = first
        position = first.end()
        while match and position <= line_end:
            kind = self._kinds[match.lastindex or 0]
            if isinstance(kind, HereDocument):
                position = match.end()
                end = self._here_document(match, kind, end, depth)
                if end == line_end:  # Nothing closes it, so it may be a shift.
                    return position
            else:
                position = self._mask(match, depth)
            match = self._outside.search(self._text, position, line_end)
        return max(position, end)

    def _here_document(self, opening: re.Match[bytes], kind: HereDocument, start: int, depth: int) -> int:
        """Mask a document that starts at a line feed, and return the end of its label. With none, return the start."""
        if kind.after_label not in self._closings:
            self._closings[kind.after_label] = _closings(self._text, kind.after_label)
        label = _LABEL.findall(opening[0])[-1]
        ends = self._closings[kind.after_label].get(label, [])
        following = bisect_left(ends, start + 1)
        if following == len(ends):
            return start
        self._fill(opening.start(), opening.end(), STRING)
        body = Template(_NEVER, _NEVER, kind.hole, variable=kind.variable)
        return self._around_holes(start + 1, start + 1, ends[following], body, depth)

    def _template(self, opening: re.Match[bytes], template: Template, depth: int) -> int:
        """Mask a string around its holes, and return its end."""
        text = self._text
        start, position = opening.span()
        limit = text.find(b"\n", position) if template.is_one_line else -1
        limit = len(text) if limit < 0 else limit
        return self._around_holes(start, position, limit, template, depth)

    def _around_holes(self, start: int, position: int, limit: int, template: Template, depth: int) -> int:
        text = self._text
        search = _template_pattern(template).search
        while match := search(text, position, limit):
            position = match.end()
            if match.lastgroup == "closing":
                return self._fill(start, position, STRING)
            if match.lastgroup == "variable":
                self._fill(start, match.start(), STRING)
                start = position
            elif match.lastgroup == "hole" and depth < _MAX_NESTING:
                self._fill(start, position - 1, STRING)
                self.code[position - 1] = ord("(")
                start = position = self._hole(position, limit, depth + 1)
        return self._fill(start, max(start, limit), STRING)

    def _hole(self, position: int, limit: int, depth: int) -> int:
        """Mask the strings in interpolated code, and return the end of that code."""
        brackets = 0
        while match := self._inside.search(self._text, position, limit):
            position = match.end()
            if match.lastindex:
                position = self._mask(match, depth)
            elif match[0] in _OPENING:
                brackets += 1
            elif brackets:
                brackets -= 1
            else:
                self.code[position - 1] = ord(")")
                return position
        return max(position, limit)

    def _fill(self, start: int, end: int, mark: int) -> int:
        self.code[start:end] = bytes((mark,)) * (end - start)
        return end


def _closings(text: bytes, after_label: bytes) -> dict[bytes, list[int]]:
    """Return the end of each word that could close a here-document, by the word."""
    ends = defaultdict(list)
    follows = re.compile(after_label).match
    for found in _FIRST_WORD.finditer(text):
        if follows(text, found.end()):
            ends[found[1]].append(found.end())
    return ends


def _marked_patterns(delimiters: Delimiters) -> list[tuple[bytes, _Kind]]:
    return [
        *((document.opening, document) for document in delimiters.here_documents),
        *((pattern, bytes((MARKUP,))) for pattern in delimiters.markup),
        *((pattern, bytes((COMMENT,))) for pattern in delimiters.comments),
        *((template.opening, template) for template in delimiters.templates),
        *((pattern, bytes((STRING,))) for pattern in delimiters.strings),
    ]


@functools.cache
def _kinds(delimiters: Delimiters) -> list[_Kind]:
    """Return the mark or the template of each pattern, by the number of the empty group that ends it."""
    return [b"", *(kind for _, kind in _marked_patterns(delimiters))]


@functools.cache
def _patterns(delimiters: Delimiters) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    """Return the pattern for code, and that for the code in a string, which also finds brackets."""
    joined = b"|".join(pattern + b"()" for pattern, _ in _marked_patterns(delimiters))
    return re.compile(joined, re.DOTALL), re.compile(joined + rb"|[][(){}]", re.DOTALL)


@functools.cache
def _template_pattern(template: Template) -> re.Pattern[bytes]:
    parts = template.escape, template.closing, template.hole, template.variable
    return re.compile(rb"%b|(?P<closing>%b)|(?P<hole>%b)|(?P<variable>%b)" % parts, re.DOTALL)
