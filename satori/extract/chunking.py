"""Cuts a file into chunks along its definitions.

A chunk is a run of lines with one owner: the innermost definition, with the comment above it. Fields and short
constants stay in the chunk around them, and are still found by name.
"""

import math
from collections.abc import Iterator
from itertools import accumulate, groupby

from satori.extract.facts import NO_SYMBOL, Chunk, Symbol

# A longer run is cut into parts of about equal size: a static embedding of much more text is a blur.
MAX_CHUNK_BYTES = 2000
MAX_FILLER_BYTES = 500

_FILLER = b" \t\n\r\v\f)]};,"


def chunk(lines: list[bytes], symbols: list[Symbol], closing_word: bytes = b"") -> list[Chunk]:
    """Cut a file into chunks that cover all of it. `lines` come without their LF, and sizes count one for each."""
    offsets = [0, *accumulate([len(line) + 1 for line in lines])]
    chunks: list[Chunk] = []
    done = end = 0  # Lines up to `done` are in a chunk.
    for owner, run in groupby(_owners(len(lines), symbols)):
        name_line = 0 if owner == NO_SYMBOL else symbols[owner].name_line
        start, end = end, end + len(list(run))
        is_long = offsets[end] - offsets[start] > MAX_CHUNK_BYTES
        for first, last in _parts(lines, offsets, start, end) if is_long else ((start, end),):
            size = offsets[last] - offsets[done]
            # Blank lines and closers are not worth a chunk: they join the one before, or the first one of the file.
            if first < name_line <= last or size > MAX_FILLER_BYTES or not _is_filler(lines[first:last], closing_word):
                chunks.append(Chunk(done + 1, last, size, owner))
                done = last
            elif chunks:
                chunks[-1].end_line = done = last
                chunks[-1].size += size
    return chunks or ([Chunk(1, end, offsets[end], NO_SYMBOL)] if lines else [])


def _is_filler(lines: list[bytes], closing_word: bytes) -> bool:
    return b"\n".join(lines).replace(closing_word, b"").strip(_FILLER) == b""


def _owners(count: int, symbols: list[Symbol]) -> list[int]:
    """Return each line's innermost definition. Symbols are in source order, so inner ones overwrite outer ones."""
    owners = [NO_SYMBOL] * count
    named_line = 0
    for at, symbol in enumerate(symbols):
        if _stands_alone(symbol):
            first = symbol.lead_line - 1
            # The line of a name stays with the first who has it. A typedef's name comes after what it holds.
            if first < named_line <= symbol.name_line:
                first = named_line
            owners[first : symbol.end_line] = [at] * (symbol.end_line - first)
            named_line = symbol.name_line
    return owners


def _stands_alone(symbol: Symbol) -> bool:
    """Tell whether a symbol gets a chunk. Fields do not, nor do short values and prototypes with no comment."""
    if symbol.kind == "field":
        return False
    if symbol.kind == "route":  # Unless its handler is written in it, it is only a line of what surrounds it.
        return not symbol.prototype
    if symbol.kind in ("constant", "macro") or symbol.prototype:
        return bool(symbol.doc) or symbol.end_line - symbol.start_line >= 2
    return True


def _parts(lines: list[bytes], offsets: list[int], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut a run of lines into parts of about equal size, and yield the start and end of each."""
    while (size := offsets[end] - offsets[start]) > MAX_CHUNK_BYTES:
        goal = offsets[start] + size // math.ceil(size / MAX_CHUNK_BYTES)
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
