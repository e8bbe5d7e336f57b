"""Cuts a file into chunks along its definitions."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby

from satori.syntax.facts import NO_SYMBOL, Chunk, Symbol

# A longer run is cut into parts of about equal size: a static embedding of much more text is a blur.
MAX_CHUNK_BYTES = 2000

_FILLER = re.compile(rb"(?:[\s)\]};,]|\bend\b)*+")


def chunk(lines: list[bytes], symbols: list[Symbol]) -> list[Chunk]:
    """`lines` come without their LF; sizes count one for each."""
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    chunks: list[Chunk] = []
    start = 0
    for owner, run in groupby(_owners(len(lines), symbols)):
        end = start + len(list(run))
        if chunks and end - start < 8 and _FILLER.fullmatch(b"\n".join(lines[start:end])):
            # Blank lines and closing brackets are not worth a chunk.
            chunks[-1].end_line = end
            chunks[-1].size += offsets[end] - offsets[start]
        else:
            chunks += (Chunk(a + 1, b, offsets[b] - offsets[a], owner) for a, b in _parts(lines, offsets, start, end))
        start = end
    return chunks


def _owners(count: int, symbols: list[Symbol]) -> list[int]:
    """Each line's innermost definition. Symbols are in source order, so inner ones overwrite outer ones."""
    owners = [NO_SYMBOL] * count
    named_line = 0
    for at, symbol in enumerate(symbols):
        if _stands_alone(symbol):
            first = max(symbol.lead_line - 1, named_line)  # The line of a name stays with the first who has it.
            owners[first : symbol.end_line] = [at] * (symbol.end_line - first)
            named_line = max(named_line, symbol.name_line)
    return owners


def _stands_alone(symbol: Symbol) -> bool:
    """Fields, and short values and prototypes with no comment, stay with the text around them."""
    if symbol.kind == "field":
        return False
    if symbol.kind in ("constant", "macro") or symbol.prototype:
        return bool(symbol.doc) or symbol.end_line - symbol.start_line >= 2
    return True


def _parts(lines: list[bytes], offsets: list[int], start: int, end: int) -> Iterator[tuple[int, int]]:
    while (size := offsets[end] - offsets[start]) > MAX_CHUNK_BYTES:
        goal = offsets[start] + size // -(-size // MAX_CHUNK_BYTES)
        cut = start + 1
        while offsets[cut] < goal:
            cut += 1
        # Prefer the end of a paragraph, if one is in the second half.
        cut = next((at for at in range(cut, (start + cut) // 2, -1) if not lines[at - 1].strip()), cut)
        if cut >= end:
            break
        yield start, cut
        start = cut
    yield start, end
