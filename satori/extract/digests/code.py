"""Computes the digests of a file and its symbols. It parses, so only workers import this."""

from itertools import accumulate

from xxhash import xxh3_64_hexdigest

from satori.extract.code import CodeExtractor, parse_expanded
from satori.extract.digests.extents import token_ranges
from satori.extract.digests.rewrites import rewrites_for
from satori.extract.digests.rules import DigestRules
from satori.extract.digests.tokens import Tokens
from satori.extract.digests.walk import walk
from satori.extract.extractor import Extractor, has_cr_line_ends, split_lines
from satori.extract.facts import Symbol, number_repeats
from satori.extract.outline import outline


def code_digests(text: bytes, path: str, extractor: Extractor, style: DigestRules) -> dict[str, str]:
    """Return the digest of each symbol that the extractor finds, by qualified name, and the file's under ""."""
    tokens, symbols, ranges = _read(text, path, extractor, style)
    *parts, whole = tokens.digests([*ranges, (0, len(tokens.words))])
    # The name tells apart the symbols that one statement declares.
    digests = {
        symbol.qualified: xxh3_64_hexdigest(f"{part}{symbol.name}".encode())
        for symbol, part in zip(symbols, parts, strict=True)
    }
    return {**digests, "": whole}


def _read(
    text: bytes, path: str, extractor: Extractor, style: DigestRules
) -> tuple[Tokens, list[Symbol], list[tuple[int, int]]]:
    """Return a file's tokens, its symbols, and the range of tokens that each symbol has."""
    lines = split_lines(text)
    rules = extractor.rules_of(path) if isinstance(extractor, CodeExtractor) and not has_cr_line_ends(lines) else None
    parsed, whole, insertions = parse_expanded(text, rules) if rules else (None, text, [])
    tokens = Tokens()
    if parsed and style.walks_tree:
        walk(parsed.first_root, text, style, rewrites_for(style), tokens)
    else:
        tokens.extend(style.lexer(text, 0, len(text)))
    if rules and parsed:
        symbols, _, spans = outline(parsed, whole, lines, path, rules)
        number_repeats(symbols)
        return tokens, symbols, token_ranges(spans, parsed, rules, whole, insertions, tokens, style.declaring)
    symbols = extractor.extract(text, path).facts.symbols
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    return tokens, symbols, [tokens.between(starts[each.start_line - 1], starts[each.end_line]) for each in symbols]
