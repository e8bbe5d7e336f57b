"""Tells which blocks of a segment's text can hold a literal, so that looking for one need not read all of it.

Each block has a bitmap of the hashes of its runs of four bytes. The bitmaps of 64 blocks lie side by side, as one word
for each hash, so a look-up reads a few words for every 4 MB of text.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from satori.store.tables import Mask, Rows, map_file, starts

GRAMS = "grams.bin"
BLOCK_BYTES = 1 << 16

_MIN_TEXT_BYTES = 1 << 20  # Less is read in about a millisecond.
_HASH_BITS = 15  # About a quarter of them are set for a block of code.
_REACH = 64  # A block's bitmap covers this much of the next, and a look-up uses this much of a literal.
_SIGNATURE_BITS = 1 << 13  # For a few kilobytes of text that is not stored.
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
        blocks = np.flatnonzero(self._blocks_for([literal]))
        return (block * BLOCK_BYTES for block in blocks.tolist())

    def may_hold(self, literals: Iterable[bytes], offsets: Rows) -> Mask:
        """Mark the parts of the text, between these offsets, in which any of the literals may start."""
        before = starts(self._blocks_for(literals))
        found: Mask = before[(offsets[1:] - 1) // BLOCK_BYTES + 1] > before[offsets[:-1] // BLOCK_BYTES]
        return found

    def _blocks_for(self, literals: Iterable[bytes]) -> NDArray[np.uint8]:
        words = np.zeros(len(self._words), _WORD)
        for literal in literals:
            words |= np.bitwise_and.reduce(self._words[:, _hashes(literal[:_REACH])], axis=1)
        return np.unpackbits(words.view(np.uint8), bitorder="little")


def signature_of(text: bytes) -> bytes:
    """Return the bitmap of one short text."""
    seen = np.zeros(_SIGNATURE_BITS, bool)
    seen[_hashes(text) & _SIGNATURE_BITS - 1] = True
    return np.packbits(seen, bitorder="little").tobytes()


def signatures_may_hold(signatures: bytes, literals: Iterable[bytes]) -> Mask:
    """Mark which of the texts, whose signatures are joined here, may hold any of the literals."""
    rows = np.frombuffer(signatures, np.uint8).reshape(-1, _SIGNATURE_BITS // 8)
    found = np.zeros(len(rows), bool)
    for literal in literals:
        columns, bits = np.divmod(_hashes(literal[:_REACH]) & _SIGNATURE_BITS - 1, 8)
        found |= (rows[:, columns] >> bits.astype(np.uint8) & 1).all(axis=1)
    return found


def _hashes(text: bytes) -> NDArray[np.intp]:
    runs = np.ndarray(max(0, len(text) - 3), "<u4", text, strides=(1,))
    hashes: NDArray[np.intp] = (runs * np.uint32(2654435761) >> np.uint32(32 - _HASH_BITS)).astype(np.intp)
    return hashes
