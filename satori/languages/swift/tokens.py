"""Splits Swift into tokens, and pairs its brackets.

Each character of an operator is a token of its own, since `>>` and `?>` may also close type arguments. A string is the
token `"`, followed by the tokens of its interpolations, each between `\\(` and `)`.
"""

import re

TOUCHING, SPACED, ON_NEW_LINE = range(3)  # What stands before a token.

STRING = '"'
REGEX = "#/"
INTERPOLATION = "\\("
FINISH = "\0"  # It follows the last token.
NO_BREAK_SPACE = b"\xc2\xa0"  # The compiler takes it for a space.

_CLOSING = {"(": ")", "[": "]", "{": "}", INTERPOLATION: ")"}
_PADDING = 4  # How far a reader may look past the last token.
_TOKEN = re.compile(
    r"""((?:[ \t\r\n\f\v]++|//[^\n]*+|\A\#![^\n]*+)*+)
    (?: ([A-Za-z_$][\w$]*+(?![\x80-\xff]) | [,:;@=?<>!] | \.(?:\.[.<])? | ->)
      | ([][(){}])
      | (/\*)
      | (\#*+"(?:"{2}(?=[ \t]*+\r?\n))?)
      | (\#(?:if|elseif|else|endif)\b(?:&&\s++|\|\|\s++|\n\s*+(?:&&|\|\|)|[^\n])*+)
      | (`[^`\n]++` | [A-Za-z_$\x80-\xff][\w$\x80-\xff]*+)
      | (\#++/)
      | ((?<=\.)(?<!\.\.)\d++ | \d\w*+(?:\.\d\w*+)?(?:(?<=[eEpP])[-+]\d++)? | \#\w++ | [^\0] | \0)
    )""",
    re.VERBOSE | re.ASCII,
)
_PLAIN, _BRACKET, _COMMENT, _QUOTE, _CONDITION, _ODD_NAME, _EXTENDED_REGEX = range(2, 9)
_COMMENT_MARK = re.compile(r"/\*|\*/")
_BARE_REGEX = re.compile(r"(?![ )/,])(?:\\.|[^/\n\\]){1,1000}+/(?![/*\w])")
_BEFORE_REGEX = frozenset(("(", "[", "{", ",", ":", "=", "return", "try", "case", "in"))
_NOT_IN_NAME = re.compile(r"[^\w\x80-\xff]", re.ASCII)


class Tokens:
    """Holds a file's tokens in parallel lists. A name in backticks keeps the first, so that it is no keyword."""

    def __init__(self, source: bytes) -> None:
        self.words: list[str] = []
        self.starts: list[int] = []
        self.gaps: list[int] = []
        self.partners: dict[int, int] = {}  # The closing bracket of each opening one that has it.
        self.conditions: list[tuple[int, str]] = []  # Each `#if`, `#else` and `#endif`, with its offset.
        spaced = source.replace(NO_BREAK_SPACE, b"  ")
        self._text = spaced.decode("latin-1")  # So offsets are those of the bytes.
        self._open: list[int] = []
        self._quotes: dict[int, str] = {}  # Those of the string that each open interpolation is in.
        self._split()
        for _ in range(_PADDING):
            self._add(FINISH, len(source), ON_NEW_LINE)

    def _add(self, word: str, start: int, gap: int) -> None:
        self.words.append(word)
        self.starts.append(start)
        self.gaps.append(gap)

    def _split(self) -> None:
        text, words, starts, gaps = self._text, self.words, self.starts, self.gaps
        at = 0
        least_gap = ON_NEW_LINE
        while found := _TOKEN.match(text, at):
            kind = found.lastindex or 0
            space = found[1]
            gap = ON_NEW_LINE if "\n" in space else least_gap or (SPACED if space else TOUCHING)
            least_gap = TOUCHING
            start, at = found.span(kind)
            word = found[kind]
            if kind == _PLAIN:
                words.append(word)
                starts.append(start)
                gaps.append(gap)
            elif kind == _COMMENT:
                at = self._comment_end(at)
                least_gap = max(gap, SPACED)
            elif kind == _CONDITION:
                self.conditions.append((start, word[:3]))
            else:
                at = self._take(kind, word, start, gap)

    def _take(self, kind: int, word: str, start: int, gap: int) -> int:
        """Add a token that needs more than being listed, and return where the next may start."""
        end = start + len(word)
        if kind == _BRACKET:
            self._add(word, start, gap)
            return self._pair(word, end)
        if kind == _QUOTE:
            self._add(STRING, start, gap)
            return self._string_end(word, end)
        if kind == _ODD_NAME:
            word = _name(word)
        elif kind == _EXTENDED_REGEX:
            closing = self._text.find(word[::-1], end)
            end = len(self._text) if closing < 0 else closing + len(word)
            word = REGEX
        elif word == "/" and self._may_start_regex() and (rest := _BARE_REGEX.match(self._text, end)):
            word, end = REGEX, rest.end()
        self._add("\\" if word == FINISH else word, start, gap)
        return end

    def _may_start_regex(self) -> bool:
        return bool(self.words) and self.words[-1] in _BEFORE_REGEX

    def _pair(self, bracket: str, end: int) -> int:
        """Pair a bracket. A brace closes whatever is still open inside it, so that a slip spoils only its block."""
        position = len(self.words) - 1
        if bracket in _CLOSING:
            self._open.append(position)
            return end
        while bracket == "}" and self._open and self.words[self._open[-1]] != "{":
            self._open.pop()
        if self._open and _CLOSING[self.words[self._open[-1]]] == bracket:
            opening = self._open.pop()
            self.partners[opening] = position
            if opening in self._quotes:
                return self._string_end(self._quotes.pop(opening), end)
        return end

    def _string_end(self, quotes: str, at: int) -> int:
        """Return where a string ends, or where the code of its next interpolation starts."""
        hashes = "#" * quotes.count("#")
        closing = quotes[::-1] if quotes.endswith('"""') else f"{quotes[::-1]}|\n"
        for mark in re.compile(rf"\\{hashes}(.)|{closing}", re.DOTALL).finditer(self._text, at):
            if mark[1] is None:
                return mark.start() if mark[0] == "\n" else mark.end()
            if mark[1] == "(":
                self._quotes[len(self.words)] = quotes
                self._open.append(len(self.words))
                self._add(INTERPOLATION, mark.start(), TOUCHING)
                return mark.end()
        return len(self._text)

    def _comment_end(self, at: int) -> int:
        depth = 1
        for mark in _COMMENT_MARK.finditer(self._text, at):
            depth += 1 if mark[0] == "/*" else -1
            if not depth:
                return mark.end()
        return len(self._text)


def is_name(word: str) -> bool:
    """Tell whether a token is a name or a keyword."""
    first = word[0]
    return first.isalpha() or first in "_$`" or first > "\x7f"


def _name(written: str) -> str:
    """Decode a name. One of several words in backticks is joined by underscores, as the outline has it."""
    if written[0] == "`":
        written = "`" + _NOT_IN_NAME.sub("_", written[1:-1])
    return written.encode("latin-1").decode(errors="replace")
