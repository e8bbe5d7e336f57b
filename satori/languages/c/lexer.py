"""Reads C and C++ as the tokens that a digest counts."""

import re
from collections.abc import Iterator

from satori.extract.digests.lexers import BLOCK_COMMENT, WORD
from satori.extract.digests.tokens import LINE_END, STRING, Token

_TOKEN = re.compile(
    rb"""(?P<skip>//(?:[^\n\\]++|\\.?)*+|%b|\\[ \t]*+\n)
    |(?P<line>\n)
    |(?P<raw>(?:u8|[uUL])?R"(?P<fence>[^\s()\\"]{0,16})\(.*?(?:\)(?P=fence)"|\Z))
    |(?P<prefix>u8|[uUL])?"(?P<string>(?:[^"\\\n]++|\\.)*+)"?
    |'(?:[^'\\\n]|\\.){1,10}'
    |(?P<number>\.?\d(?:[eEpP][-+]|'?[\w.])*+)
    |%b|\+\+|--|->|::|<<|\#\#|&&|\|\||[-+*/%%&|^!=<]=|\S"""
    % (BLOCK_COMMENT, WORD),
    re.S | re.X,
)


def lex(text: bytes, start: int, end: int) -> Iterator[Token]:
    """Yield the tokens. A directive ends with its line, adjacent strings are one, and a comma before `}` is none."""
    held: list[Token] = []  # A comma, or strings: what follows decides how they count.
    in_directive = False
    recent = (b"", b"")  # The last two words.
    for found in _TOKEN.finditer(text, start, end):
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
            spelled = word + b"(" if takes_arguments else word
            yield found.start(), found.end(), word.lower() if kind == "number" else spelled
        recent = recent[1], word
    if held:
        yield held[0][0], held[-1][1], b"".join(each[2] for each in held)
