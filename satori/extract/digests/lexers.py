"""Tokens with no grammar: of whole files, and of the text that a grammar was not shown."""

import functools
import re
from collections.abc import Iterator

from satori.extract.digests.layouts import indented, prose, yaml
from satori.extract.digests.literals import without_quote_escapes
from satori.extract.digests.tokens import LINE_END, STRING, Lexer, Token

# What is never closed takes the rest of its line or file, so nothing is scanned twice.
_BLOCK = rb"/\*.*?(?:\*/|\Z)"
_SLASHES = rb"(?<!:)//[^\n]*+|" + _BLOCK
_HASH = rb"(?<!\S)\#[^\n]*+"
_MARKUP = rb"<!--.*?(?:-->|\Z)"
_COMMENTS = {
    _SLASHES: """json csharp swift dart zig objc groovy gradle solidity verilog shader protobuf thrift bicep prisma
        cypher""",
    rb"(?<![:(])//[^\n]*+|" + _BLOCK: "css",
    rb"//[^\n]*+": "fsharp",
    _HASH: """toml dotenv manifest perl r julia nim cython fish powershell awk dockerfile make cmake meson bazel kconfig
        nix service graphql sparql python ruby elixir bash""",
    _HASH + b"|" + _SLASHES: "terraform",
    rb"^[ \t]*+[#;][^\n]*+": "ini",
    rb"--[^\n]*+|" + _BLOCK: "sql elm vhdl",
    rb"(?<!\\);[^\n]*+": "clojure lisp",
    rb"(?<!\$)%[^\n]*+": "erlang",
    rb"\(\*.*?(?:\*\)|\Z)": "ocaml",
    _MARKUP: "xml",
}
_WORD = rb"[\w\x80-\xff]++"
_QUOTED = rb'''"""(?:[^\\]|\\.)*?(?:"""|\Z)|"(?:[^"\\\n]++|\\.)*+"?|(?<!\w)'(?:[^'\\\n]++|\\.)*+'?'''
_OPTIONAL = rb"\\\n|,(?=\s*+[\]}])"
_OPTIONAL_IN_CSS = rb";(?=\s*+\})|(?<![\w.])0(?=\.\d)"
_EITHER_QUOTE = frozenset(("css", "json", "xml", "bazel", "cython", "r"))
_INDENTED = frozenset(("nim", "fsharp", "elm", "cython", "make", "bazel"))
_PROSE = frozenset(("markdown", "rst", "asciidoc", "org", "latex", "text"))
_TEMPLATES = frozenset(("vue", "svelte", "astro", "html"))

# In a template most quotes hold code or are apostrophes. Only the value of a plain attribute is a string.
_TEMPLATE = re.compile(
    rb"""(?P<skip>%b|(?<!\S)%b|,(?=\s*+[\]})])|;(?=\s*+")|%b|/(?=>))
    |(?<=\s)(?!v-|class=|style=|srcset=)(?P<name>[\w-]++)=(?:"(?P<double>[^"{\n]*+)"|'(?P<single>[^'{\n]*+)')
    |%b|\S"""
    % (_MARKUP, _BLOCK, _OPTIONAL_IN_CSS, _WORD),
    re.S | re.X,
)
_C = re.compile(
    rb"""(?P<skip>//(?:[^\n\\]++|\\.?)*+|%b|\\[ \t]*+\n)
    |(?P<line>\n)
    |(?P<raw>(?:u8|[uUL])?R"(?P<fence>[^\s()\\"]{0,16})\(.*?(?:\)(?P=fence)"|\Z))
    |(?P<prefix>u8|[uUL])?"(?P<string>(?:[^"\\\n]++|\\.)*+)"?
    |'(?:[^'\\\n]|\\.){1,10}'
    |(?P<number>\.?\d(?:[eEpP][-+]|'?[\w.])*+)
    |%b|\+\+|--|->|::|<<|\#\#|&&|\|\||[-+*/%%&|^!=<]=|\S"""
    % (_BLOCK, _WORD),
    re.S | re.X,
)


@functools.cache
def lexer_for(language: str) -> Lexer:
    if language in ("c", "cpp"):
        return _c
    if language == "yaml":
        return yaml
    if language in _PROSE:
        return prose
    if language in _TEMPLATES:
        return _template
    skipped = [comment for comment, languages in _COMMENTS.items() if language in languages.split()]
    skipped += [_OPTIONAL, _OPTIONAL_IN_CSS] if language == "css" else [_OPTIONAL]
    pattern = re.compile(rb"(?P<skip>%b)|(?P<string>%b)|%b|\S" % (b"|".join(skipped), _QUOTED, _WORD), re.S | re.M)
    lexer = functools.partial(_plain, pattern, language in _EITHER_QUOTE)
    return functools.partial(indented, lexer) if language in _INDENTED else lexer


def _plain(pattern: re.Pattern[bytes], either_quote: bool, text: bytes, start: int, end: int) -> Iterator[Token]:
    for found in pattern.finditer(text, start, end):
        word, kind = found[0], found.lastgroup
        if kind == "string" and either_quote and len(word) > 1 and word[0] == word[-1]:
            word = STRING + without_quote_escapes(word[1:-1])
        if kind != "skip":
            yield found.start(), found.end(), word


def _template(text: bytes, start: int, end: int) -> Iterator[Token]:
    for found in _TEMPLATE.finditer(text, start, end):
        if name := found["name"]:
            yield found.start(), found.end(), name + STRING + (found["double"] or found["single"] or b"")
        elif not found["skip"]:
            yield found.start(), found.end(), b'"' if found[0] == b"'" else found[0]


def _c(text: bytes, start: int, end: int) -> Iterator[Token]:
    """A directive ends with its line, adjacent strings are one, and a comma before `}` is none."""
    held: list[Token] = []  # A comma, or strings: what follows decides how they count.
    in_directive, recent = False, (b"", b"")
    for found in _C.finditer(text, start, end):
        kind, word = found.lastgroup, found[0]
        if kind == "skip" or (kind == "line" and not in_directive):
            continue
        if held and not (kind == "string" and held[0][2] != b","):
            if word != b"}" or held[0][2] != b",":
                yield held[0][0], held[-1][1], b"".join(each[2] for each in held)
            held = []
        if kind == "string":
            held.append((*found.span(), (b"" if held else (found["prefix"] or b"") + STRING) + found["string"]))
        elif word == b",":
            held.append((*found.span(), word))
        elif kind == "line":
            in_directive = False
            yield found.start(), found.end(), LINE_END
        else:
            in_directive = in_directive or word == b"#"
            # `#define F(x)` takes an argument, and `#define F (x)` does not.
            takes_arguments = recent == (b"#", b"define") and text.startswith(b"(", found.end())
            yield found.start(), found.end(), word.lower() if kind == "number" else word + b"(" * takes_arguments
        recent = recent[1], word
    if held:
        yield held[0][0], held[-1][1], b"".join(each[2] for each in held)
