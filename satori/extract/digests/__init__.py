"""Digests of code that survive reformatting and moving, and no other change. It parses, so only workers import this.

Users commit these values with their notes: a change to what is hashed marks every such note as changed.
"""

from itertools import accumulate

from xxhash import xxh3_64_hexdigest

from satori.extract.code import CodeExtractor, parse_expanded
from satori.extract.digests.extents import token_ranges
from satori.extract.digests.lexers import lexer_for
from satori.extract.digests.styles import style_for
from satori.extract.digests.tokens import Tokens
from satori.extract.digests.walk import walk
from satori.extract.extractor import Extractor, has_cr_line_ends
from satori.extract.facts import Symbol, number_repeats
from satori.extract.outline import outline


def code_digests(text: bytes, path: str, extractor: Extractor, language: str) -> dict[str, str]:
    """By qualified name, for each symbol that `extract` finds with the same arguments; under "" for the whole file."""
    tokens, symbols, ranges = _read(text, path, extractor, language)
    *parts, whole = tokens.digests([*ranges, (0, len(tokens.words))])
    # The name tells apart the symbols that one statement declares.
    digests = {
        symbol.qualified: xxh3_64_hexdigest(f"{part}{symbol.name}".encode())
        for symbol, part in zip(symbols, parts, strict=True)
    }
    return {**digests, "": whole}


def _read(
    text: bytes, path: str, extractor: Extractor, language: str
) -> tuple[Tokens, list[Symbol], list[tuple[int, int]]]:
    lines = text.split(b"\n")[:-1]
    rules = extractor.rules_of(path) if isinstance(extractor, CodeExtractor) and not has_cr_line_ends(lines) else None
    lexer, tokens = lexer_for(language), Tokens()
    parsed, whole, insertions = parse_expanded(text, rules) if rules else (None, text, [])
    style = style_for(language)
    if parsed and style:
        walk(parsed.root, text, style, lexer, tokens)
    else:
        tokens.extend(lexer(text, 0, len(text)))
    if rules and parsed:
        symbols, _, spans = outline(parsed, whole, lines, rules)
        number_repeats(symbols)
        declaring = style.declaring if style else frozenset()
        return tokens, symbols, token_ranges(spans, parsed, rules, whole, insertions, tokens, declaring)
    symbols = extractor.extract(text, path).facts.symbols
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    return tokens, symbols, [tokens.between(starts[each.start_line - 1], starts[each.end_line]) for each in symbols]
