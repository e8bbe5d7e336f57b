"""What changes a program although it is no token: the comments that tools act on, and the spaces in CSS selectors.

Users commit digests of these with their notes, so a change to what is found marks such notes as changed. Nothing is
parsed, which lets the host do this itself. Text in a string that looks like a directive counts as one.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import accumulate, islice

from msgspec import Struct
from xxhash import xxh3_64_hexdigest


class Reach(Enum):
    """Which anchors a directive counts for. Every one counts for an anchor on its file."""

    FILE = auto()  # No others. It is like an import.
    EVERY_SYMBOL = auto()  # It changes what the same code means, or whether it is built.
    NEXT_CODE = auto()  # The symbol that it is in or above. What follows it counts too, so that a move is noticed.
    ITS_SYMBOL = auto()  # The symbol that it is in or above.
    NAMED_SYMBOL = auto()  # The symbol that it names, wherever it stands.


class Directive(Struct, frozen=True):
    start: int
    text: bytes
    reach: Reach


_REST_OF_BLOCK = rb"(?s:.*?)(?:\*/|\Z)"
_SCRIPTS = "javascript typescript vue svelte astro"

# Languages, reach and pattern. What a pattern's group matches is what counts; without a group, all of it does.
_PATTERNS: tuple[tuple[str, Reach, bytes], ...] = (
    ("go", Reach.EVERY_SYMBOL, rb"^//(?:go:build| ?\+build) .*"),
    ("go", Reach.FILE, rb"^//(?:go:generate|go:debug|sys|sysnb)[ \t].*"),
    ("go", Reach.NEXT_CODE, rb"^[ \t]*+//(?:go:(?!build |generate |debug )[a-z]|export |extern |line \S+:\d).*"),
    ("go", Reach.ITS_SYMBOL, rb"^[ \t]++// ?(?i:(?:unordered )?output):.*(?:\n[ \t]*+//.*)*+"),
    (_SCRIPTS, Reach.FILE, rb"^[ \t]*+///[ \t]*+<(?:reference|amd-module|amd-dependency)\b.*"),
    (_SCRIPTS, Reach.FILE, rb"(?://|\*)[ \t]*+(@(?:ts-nocheck|ts-check|flow|noflow|refresh reset)\b)"),
    (_SCRIPTS, Reach.FILE, rb"^//[#@] source(?:Mapping)?URL=.*"),
    (_SCRIPTS, Reach.EVERY_SYMBOL, rb"(?<=[/*\s])@(?:jsx(?:Frag|ImportSource|Runtime)?)[ \t]++[^\s*]++"),
    (_SCRIPTS, Reach.EVERY_SYMBOL, rb"(?<=[/*\s])@(?:jest|vitest)-environment[ \t]++[^\s*]++"),
    (_SCRIPTS, Reach.NEXT_CODE, rb"/[/*]/?[\s*]*+(@(?:ts-ignore|ts-expect-error|vite-ignore)\b|[@#]__[A-Z_]+__)"),
    (_SCRIPTS, Reach.NEXT_CODE, rb"//[ \t]*+((?:@(?:deno|ts|ts-self)-types=|(?:webpack|turbopack)[A-Z]\w*+:).*)"),
    (_SCRIPTS, Reach.NEXT_CODE, rb"/\*\s*+((?:webpack|turbopack)[A-Z]\w*+\s*+:(?s:.*?))(?:\*/|\Z)"),
    ("python cython ruby", Reach.FILE, rb"\A(?:#.*\n)?#.*?(coding[:=][ \t]*+[\w.-]++)"),
    ("python cython", Reach.EVERY_SYMBOL, rb"^#[ \t]*+((?:cython|distutils):.*)"),
    ("python", Reach.FILE, rb"^# /// [\w-]++$(?:\n#(?! ///$).*)*+"),
    ("ruby", Reach.EVERY_SYMBOL, rb"^#.*?((?i:frozen[_-]string[_-]literal|shareable[_-]constant[_-]value): *+\w++)"),
    ("ruby", Reach.FILE, rb"^#[ \t]*+((?:warn_indent|typed): *+\w++)"),
    ("haskell", Reach.EVERY_SYMBOL, rb"\{-#\s*+((?:LANGUAGE|OPTIONS\w*+)\s[^#]*+)"),
    ("haskell", Reach.NAMED_SYMBOL, rb"^\{-#\s*+((?!LANGUAGE|OPTIONS)(?s:.*?))(?:#-\}|\Z)"),
    ("php", Reach.ITS_SYMBOL, rb"\*[ \t]*+(@[A-Z][\w\\]*+(?:\((?:[^()]|\([^()]{0,2000}+\)){0,2000}+\))?)"),
    ("php", Reach.ITS_SYMBOL, rb"\*[ \t]*+(@(?:test|before|after)\b|@(?:dataProvider|depends)[ \t]++[\w:\\]++)"),
    ("java kotlin groovy", Reach.FILE, rb"^//(?:/usr/bin/env|DEPS|JAVA\w*+|KOTLIN|SOURCES|FILES|REPOS) .*"),
    ("scala java", Reach.FILE, rb"^//> using .*"),
    ("swift", Reach.EVERY_SYMBOL, rb"^//[ \t]*+(swift-tools-version.*)"),
    ("dart", Reach.EVERY_SYMBOL, rb"^//[ \t]*+(@dart[ \t]*+=.*)"),
    ("lua", Reach.FILE, rb"^--![a-z].*"),
    ("sql", Reach.NEXT_CODE, rb"/\*(?:\+|M?!)" + _REST_OF_BLOCK + rb"|--\+.*"),
    ("sql", Reach.NEXT_CODE, rb"^--[ \t]*+(?:\+goose |\+migrate |migrate:|changeset |rollback |name: \w++ :).*"),
    ("bash", Reach.FILE, rb"^#(?:SBATCH|PBS|BSUB|\$(?= -)|compdef|! ?nix(?:-shell)?) .*"),
    ("powershell", Reach.FILE, rb"^(?i:#requires) +-.*"),
    ("dockerfile", Reach.FILE, rb"^#[ \t]*+((?i:syntax|escape|check)[ \t]*+=.*)"),
    ("yaml", Reach.FILE, rb"\A#cloud-config|#@.*"),
    ("erlang", Reach.FILE, rb"^%%!.*"),
    ("lisp", Reach.FILE, rb"\A;.*?(lexical-binding: *+\w++)"),
    ("lisp", Reach.FILE, rb"^;;;###autoload.*"),
    ("r", Reach.FILE, rb"^#['*][ \t]*+(@(?:export|import\w*+|useDynLib|get|post|put|delete|filter)\b.*)"),
    ("verilog vhdl", Reach.NEXT_CODE, rb"(?://|/\*|--)[ \t]*+(?:synthesis|synopsys|pragma|verilator) [^*\n]*+"),
    ("html", Reach.FILE, rb"<!--(?:\[if |#[a-z]| ?/?ko\b)(?s:.*?)(?:-->|\Z)"),
    ("css", Reach.NEXT_CODE, rb"/\*!?[ \t]*+(?:rtl:|autoprefixer[: ]|purgecss )" + _REST_OF_BLOCK),
)
_SHEBANG = rb"\A#!(?!\[).*"

_GO_COMMENTS = re.compile(rb"(?:^[ \t]*+(?://.*+|/\*%b)[ \t]*+\n?)++" % _REST_OF_BLOCK, re.M)
_IMPORT_C = re.compile(rb'[ \t]*+(?:import[ \t]*+(?:\(\s*+)?)?"C"')

_STYLE_ELEMENT = re.compile(rb"<style\b[^<>]*+>(.*?)(?:</style|\Z)", re.S)
_CSS_COMMENT_OR_STRING = re.compile(
    rb"""/\*%b|(?<![:(])//.*|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""" % _REST_OF_BLOCK
)
_CSS_STATEMENT = re.compile(rb"((?:#\{[^{}]*+\}|[^;{}])*+)([;{}]|\Z)")
_DESCENDANT = re.compile(rb"(?<=[\w\])}*&\x80-\xff-])\s++(?=[.#:\[*&])|(?<=[\])}*&])\s++(?=[\w-])")

_PRECEDES_A_SYMBOL = re.compile(rb"\s*+(?:$|//|/\*|\*|#|--|@)")
_WORD_OR_COMMENT = re.compile(rb"//.*|--[ +a-z].*|/\*%b|\b([A-Za-z_]\w*+)" % _REST_OF_BLOCK)
_FOLLOWING_WORDS = 2


class Directives:
    """Holds those of one file, and gives the digests that anchors keep."""

    def __init__(self, text: bytes, language: str) -> None:
        self._text = text
        self._found = sorted(_find(text, language), key=lambda directive: directive.start)
        self._lines = text.split(b"\n") if self._found else []
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def of_file(self) -> str:
        """Give a digest of them all, which is empty if there are none."""
        return self._digest(self._found, len(self._text))

    def of_symbol(self, name: str, first_line: int, last_line: int, previous_line: int) -> str:
        """Give a digest of those that count for a symbol. At `previous_line` another symbol starts or ends."""
        if not self._found:
            return ""
        while first_line - 1 > previous_line and _PRECEDES_A_SYMBOL.match(self._lines[first_line - 2]):
            first_line -= 1
        start, end = self._line_starts[first_line - 1], self._line_starts[last_line]

        def counts(directive: Directive) -> bool:
            if directive.reach is Reach.NAMED_SYMBOL:
                return name.strip("()").encode() in re.split(rb'[\s,()"]+', directive.text)
            if directive.reach in (Reach.NEXT_CODE, Reach.ITS_SYMBOL):
                return start <= directive.start < end
            return directive.reach is Reach.EVERY_SYMBOL

        return self._digest(list(filter(counts, self._found)), end)

    def _digest(self, directives: list[Directive], end: int) -> str:
        unordered = {directive.text for directive in directives if directive.reach is Reach.EVERY_SYMBOL}
        parts = sorted(unordered)
        following, following_start = b"", -1
        for directive in directives:
            if directive.reach is Reach.NEXT_CODE:
                if directive.start > following_start:  # A run of directives is scanned once.
                    following, following_start = self._following_words(directive.start, end)
                parts.append(directive.text + b" " + following)
            elif directive.reach is not Reach.EVERY_SYMBOL:
                parts.append(directive.text)
        return xxh3_64_hexdigest(b"\n".join(parts))[:8] if parts else ""

    def _following_words(self, start: int, end: int) -> tuple[bytes, int]:
        """Give the first words that are not in a comment, and where they start."""
        words = (found for found in _WORD_OR_COMMENT.finditer(self._text, start, end) if found[1])
        first = list(islice(words, _FOLLOWING_WORDS))
        return b" ".join(found[1] for found in first), first[0].start() if first else end


def _find(text: bytes, language: str) -> Iterator[Directive]:
    patterns = [(reach, pattern) for languages, reach, pattern in _PATTERNS if language in languages.split()]
    for reach, pattern in [(Reach.FILE, _SHEBANG), *patterns]:
        for found in re.finditer(pattern, text, re.M):
            spelled = b" ".join(found[found.lastindex or 0].split())
            if spelled.startswith(b"LANGUAGE "):  # Haskell's formatters split and sort these.
                yield from (Directive(found.start(), name, reach) for name in re.findall(rb"\w+", spelled)[1:])
            else:
                yield Directive(found.start(), spelled, reach)
    if language == "go" and b'"C"' in text:
        yield from _cgo_preambles(text)
    if language == "css":
        yield from _descendant_selectors(text, 0)
    if language in ("vue", "svelte", "astro", "html"):
        for style in _STYLE_ELEMENT.finditer(text):
            yield from _descendant_selectors(style[1], style.start())


def _cgo_preambles(text: bytes) -> Iterator[Directive]:
    for comments in _GO_COMMENTS.finditer(text):
        if _IMPORT_C.match(text, comments.end()):
            yield Directive(comments.start(), b" ".join(comments[0].split()), Reach.FILE)


def _descendant_selectors(css: bytes, start: int) -> Iterator[Directive]:
    """Find the selectors with a space that tokens do not show, as `a .b` has. Each is told by its rule's number."""
    bare = _CSS_COMMENT_OR_STRING.sub(b"", css)
    selectors = (statement[1].strip() for statement in _CSS_STATEMENT.finditer(bare) if statement[2] == b"{")
    for number, selector in enumerate(selectors):
        parts = _DESCENDANT.split(selector)
        if len(parts) > 1 and not selector.startswith(b"@"):
            spelled = b" ".join(b"".join(part.split()) for part in parts)
            yield Directive(start, b"%d %b" % (number, spelled), Reach.FILE)
