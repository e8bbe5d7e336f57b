"""Splits Kotlin into tokens, and pairs their brackets."""

import re

_KEYWORDS = (
    "as as? break class continue do else false for fun if in !in interface is !is null object package return super "
    "this throw true try typealias val var when while this@ super@ return@ break@ continue@"
)
KEYWORDS = frozenset(_KEYWORDS.split())
# Every literal of one type is the same word. A string's templates follow it, each in `${` and `}`.
LITERALS = {
    '"': "String",
    "'": "char",
    "0": "int",
    "0L": "long",
    "0.0": "double",
    "0f": "float",
    "0u": "UInt",
    "true": "boolean",
    "false": "boolean",
    "null": "null",
}
END_OF_FILE = ""

_SIGNS = "=== !== ..< :: -> .. ?: !! && || == != <= ++ -- += -= *= /= %= ${ ( ) [ ] { } < > . , ; : ? ! = + - * / % @ &"
_STRAY = "#"
NOT_NAMES = KEYWORDS | {*LITERALS, *_SIGNS.split(), _STRAY, END_OF_FILE}

_LETTER = r"\w\x80-\xff"
_TOKEN = re.compile(
    rf"""
    (?P<gap>(?:\s++|//[^\n]*+|\A\#![^\n]*+)*+)
    (?: (?P<word>(?:this|super|return|break|continue)@ | as\? | !i[ns](?![{_LETTER}])
            | (?!\d)[{_LETTER}][{_LETTER}$]*+(?!@) | `[^`\n]++`
            | [=!]==? | \.\.<? | :: | -> | \?: (?!:) | !! | && | \|\| | <= | \+\+ | -- | [-+*/%]=
            | /(?!\*) | \.(?!\d) | \?(?!\.|::) | [-+*%<>,;:!=@&] )
      | (?P<opening>[(\[{{]) | (?P<closing>[)\]}}])
      | (?P<number>0[xXbB]\w++ | \d[\d_]*+(?:\.\d[\d_]*+)?(?:[eE][-+]?\d++)?\w*+ | \.\d\w*+)
      | (?P<string>\$*+(?:\"\"\"|\"))
      | (?P<character>'(?:[^'\\\n]|\\.)++')
      | (?P<comment>/\*)
      | (?P<skipped>\? | [{_LETTER}]++@)  # A safe call is read as a plain one, and labels are not needed.
      | (?P<stray>.)
      | \Z )
    """,
    re.VERBOSE | re.ASCII,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")
_IN_STRING = {'"': re.compile(r'\\.|\$++\{?|"|\n'), '"""': re.compile(r'\$++\{?|"{3,}')}
_OPENED_BY = {")": ("(",), "]": ("[",), "}": ("{", "${")}


class Tokens:
    """Holds a file's tokens in parallel lists. The last two are END_OF_FILE."""

    def __init__(self, source: bytes) -> None:
        self.text = source.decode("latin-1")  # Its offsets are those of the bytes.
        self.words: list[str] = []
        self.starts: list[int] = []
        self.breaks: list[bool] = []  # Whether a line break that can end a statement comes before it.
        self.closers: dict[int, int] = {}  # From each opening bracket to the token at which it is closed.
        self.dollars: list[int] = []  # The offsets of those that open a string, or are plain text in such a string.
        self._open: list[int] = []
        self._strings: dict[int, str] = {}  # How the string around each template was opened.
        self._split()
        self.closers |= dict.fromkeys(self._open, len(self.words))
        for _ in range(2):
            self._add(END_OF_FILE, len(source), True)

    def _split(self) -> None:
        text, words, starts, breaks, still_open = self.text, self.words, self.starts, self.breaks, self._open
        at = 0
        is_new_line = False
        while (match := _TOKEN.match(text, at)) and (kind := match.lastgroup or "gap") != "gap":
            start, at = match.span(kind)
            if "\n" in match[1]:
                is_new_line = not still_open or words[still_open[-1]] == "{"
            if kind in ("comment", "skipped"):
                at = _past_comment(text, at) if kind == "comment" else at
                continue
            word = match[kind]
            words.append(word)
            starts.append(start)
            breaks.append(is_new_line)
            is_new_line = False
            if kind == "opening":
                still_open.append(len(words) - 1)
            elif kind == "closing":
                at = self._close(word, at)
            elif kind == "string":
                words[-1] = '"'
                self.dollars += range(start, start + word.count("$"))
                at = self._string(word, at)
            elif kind != "word":
                words[-1] = _number(word) if kind == "number" else "'" if kind == "character" else _STRAY

    def _add(self, word: str, start: int, is_new_line: bool = False) -> None:
        self.words.append(word)
        self.starts.append(start)
        self.breaks.append(is_new_line)

    def _close(self, word: str, at: int) -> int:
        """Pair a closing bracket, and return where to go on. A brace also closes any open parentheses."""
        while self._open:
            is_pair = self.words[self._open[-1]] in _OPENED_BY[word]
            if not is_pair and word != "}":
                break
            opening = self._open.pop()
            self.closers[opening] = len(self.words) - 1
            if is_pair:
                return self._string(self._strings[opening], at) if opening in self._strings else at
        return at

    def _string(self, opened: str, at: int) -> int:
        """Pass a string's text up to its end or its next template, which takes as many dollars as opened it."""
        quotes = opened.lstrip("$")
        dollars = max(1, len(opened) - len(quotes))
        for mark in _IN_STRING[quotes].finditer(self.text, at):
            if mark[0][0] in '"\n':
                return mark.start() if mark[0] == "\n" else mark.end()
            is_template = mark[0].endswith("${") and len(mark[0]) > dollars
            if dollars > 1 and mark[0][0] == "$":
                self.dollars += range(mark.start(), mark.start() + mark[0].count("$") - is_template)
            if is_template:
                self._strings[len(self.words)] = opened
                self._open.append(len(self.words))
                self._add("${", mark.end() - 2)
                return mark.end()
        return len(self.text)


def _past_comment(text: str, at: int) -> int:
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, at):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return len(text)


def _number(written: str) -> str:
    lower = written.lower()
    if "u" in lower:
        return "0u"
    if lower[-1] == "l":
        return "0L"
    if lower.startswith("0x"):
        return "0"
    if lower[-1] == "f":
        return "0f"
    return "0.0" if "." in lower or "e" in lower else "0"
