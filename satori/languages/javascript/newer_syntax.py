"""Spells the syntax that is newer than the grammars as they know it, at the same offsets."""

import re

from tree_sitter import Node

from satori.languages.javascript.components import BLANK

_TEXT = frozenset(("comment", "string", "string_fragment", "template_string", "jsx_text", "regex_pattern"))
# The grammar of TypeScript takes this for an assignment, without an error.
_USING = re.compile(rb"using(?<![\w$.]using)[ \t]++(?!of\b)[\w$]++\s*+(?:=(?!=)|:|of\b)")
_AWAIT = re.compile(rb"await[ \t]++\Z")
_MAX_AWAIT_BYTES = 16
# The last group that matches says nothing about names or calls, and is blanked out.
_IDLE = re.compile(
    rb"""\b(?:export\s++(type)\s*+\*
    |import\s++(defer)\s*+\*
    |import\s++(source)\s++[\w$]++\s++from\b
    |import(\.(?:defer|source))\s*+\(
    |(accessor)[ \t]++(?!(?:as|in|instanceof|of|satisfies|extends|from)\b)[\w$#\["']
    |(static)\s++(?:readonly\s++)?\[\w++:)
    |["'][ \t]*+((?:with|assert)\s*+\{[^{}()]*+\})
    |(?:[<,]|\*/|\n)[ \t]*+(?:const\s++)?((?:in|out)[ ]++(?:out[ ]++)?)[A-Z_$][\w$]*+\s*+(?=extends\b|[=,>])""",
    re.X,
)
# The grammar knows an imported type, but not with type arguments, as an array's item, or as a call's type argument.
_IMPORTED_TYPE = re.compile(
    rb"""(import\(["'][^"'\n]++["']\))(?:\.[\w$]++)++(?:<|\[\])|typeof\s++(import\(["'][^"'\n]++["']\))"""
)
# The grammar of JavaScript lets no keyword be an export's name, and gives the next name to `a` in `a as void, b`.
_EXPORTS = re.compile(rb"\bexport\s*+\{[^{}]*+\}")
_KEYWORD_AS_NAME = re.compile(
    rb"\sas\s++(catch|class|delete|false|function|import|in|instanceof|new|null|super|this|true|typeof|void)\s*+[,}]"
)


def respell(text: bytes, root: Node) -> bytes:
    changes = [_as_constant(text, found.start()) for found in _USING.finditer(text)]
    if root.has_error:
        changes += [(at, written.translate(BLANK)) for at, written in _last_groups(_IDLE, text)]
        changes += [(at, b"_" * len(written)) for at, written in _last_groups(_IMPORTED_TYPE, text)]
        for clause in _EXPORTS.finditer(text):
            names = _KEYWORD_AS_NAME.finditer(text, *clause.span())
            changes += [(name.start(1), b"_" * len(name[1])) for name in names]
    if not changes:
        return text
    respelled = bytearray(text)
    for at, spelling in changes:
        node = root.descendant_for_byte_range(at, at + 1)
        if node is not None and node.type not in _TEXT:
            respelled[at : at + len(spelling)] = spelling
    return bytes(respelled)


def _as_constant(text: bytes, at: int) -> tuple[int, bytes]:
    awaited = _AWAIT.search(text, max(0, at - _MAX_AWAIT_BYTES), at)
    start = awaited.start() if awaited else at
    return start, b"const".ljust(at + len(b"using") - start)


def _last_groups(pattern: re.Pattern[bytes], text: bytes) -> list[tuple[int, bytes]]:
    return [(found.start(found.lastindex or 0), found[found.lastindex or 0]) for found in pattern.finditer(text)]
