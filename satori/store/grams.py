"""Tells which blocks of a segment's text can hold a literal, so that looking for one need not read all of it.

Each block has a bitmap of the hashes of its runs of four bytes. The bitmaps of 64 blocks lie side by side, as one word
for each hash, so a look-up reads a few words for every 4 MB of text.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from satori.store.tables import map_file

GRAMS = "grams.bin"
BLOCK_BYTES = 1 << 16

_MIN_TEXT_BYTES = 1 << 20  # Less is read in about a millisecond.
_HASH_BITS = 15  # About a quarter of them are set for a block of code.
_REACH = 64  # A block's bitmap covers this much of the next, and a look-up uses this much of a literal.
_WORD = np.dtype("<u8")


def write_grams(folder: Path) -> None:
    size = (folder / "text.bin").stat().st_size
    if size < _MIN_TEXT_BYTES:
        return
    with (folder / "text.bin").open("rb", buffering=0) as text, (folder / GRAMS).open("wb") as grams:
        for first in range(0, size, 64 * BLOCK_BYTES):
            seen = np.zeros((64, 1 << _HASH_BITS), bool)
            for bitmap, start in zip(seen, range(first, size, BLOCK_BYTES), strict=False):
                text.seek(start)
                bitmap[_hashes(text.read(BLOCK_BYTES + _REACH))] = True
            grams.write(np.packbits(np.ascontiguousarray(seen.T), bitorder="little").data)


class Grams:
    def __init__(self, folder: Path) -> None:
        self._words = np.frombuffer(map_file(folder / GRAMS), _WORD).reshape(-1, 1 << _HASH_BITS)

    def starts_for(self, literal: bytes) -> Iterable[int]:
        """Return the offsets of the blocks in which the literal may start.

        One under four bytes may start in any, even past the end of the text.
        """
        words = np.bitwise_and.reduce(self._words[:, _hashes(literal[:_REACH])], axis=1)
        blocks = np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little"))
        return (block * BLOCK_BYTES for block in blocks.tolist())


def _hashes(text: bytes) -> NDArray[np.intp]:
    runs = np.ndarray(max(0, len(text) - 3), "<u4", text, strides=(1,))
    hashes: NDArray[np.intp] = (runs * np.uint32(2654435761) >> np.uint32(32 - _HASH_BITS)).astype(np.intp)
    return hashes
