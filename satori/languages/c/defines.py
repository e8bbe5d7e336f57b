"""Outlines a header that holds nothing but directives. Generated ones define millions of registers in a kernel.

The grammar would find the same symbols, at twice the cost.
"""

import re

from satori.extract.comments import comment_above
from satori.extract.facts import Layout, Symbol
from satori.extract.outline import MAX_NAME, layout_of, signature_of
from satori.extract.rules import Rules
from satori.languages.c.directives import read_directives
from satori.languages.c.prepare import without_prose

_ONE_LINE = re.compile(rb"[ \t]*+(#)[ \t]*+define[ \t]++([A-Za-z_]\w*+)(?:..++)?")


def outline_defines(source: bytes, lines: list[bytes], rules: Rules) -> tuple[list[Symbol], Layout] | None:
    """Return the macros and their layout. Return None if the file has code, or a `#define` that is no plain line."""
    text = without_prose(source)
    directives = read_directives(text)
    if directives.has_code or b"\r" in source:
        return None
    symbols: list[Symbol] = []
    named: dict[int, int] = {}
    extents: list[tuple[int, int]] = []
    line, counted = 1, 0
    for start, end in directives.defines:
        define = _ONE_LINE.fullmatch(text, start, end)
        if define is None:
            return None
        line += text.count(b"\n", counted, start)
        counted = end
        name = define[2][:MAX_NAME].decode()
        first = define.start(1)
        lead, doc = comment_above(lines, line, rules)
        named[define.start(2)] = len(symbols)
        extents.append((first, end + 1))
        symbols.append(Symbol(name, name, "macro", lead, line, line, line, signature_of(source, first, end), doc))
    return symbols, layout_of(named, extents)
