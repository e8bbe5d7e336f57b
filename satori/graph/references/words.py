"""Finds a name as a whole word, where a word is what ripgrep takes for one."""

import functools
import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from satori.source.secrets import MASK
from satori.store.grams import BLOCK_BYTES
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows

_WORD_CATEGORIES = frozenset(("Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "Pc"))
_JOINERS = "\u200c\u200d"
_MAX_CHARACTER_BYTES = 4
_FIRST_NON_ASCII = 0x80


def word_offsets(text: bytes, word: bytes, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Yield each offset at which the word has no letter, digit or underscore next to it."""
    size = len(word)
    for match in _pattern(word).finditer(text, start, len(text) if end is None else end):
        at = match.start()
        if at and text[at - 1] >= _FIRST_NON_ASCII:
            before = text[max(0, at - _MAX_CHARACTER_BYTES) : at].decode(errors="replace")
            if _is_letter(before[-1]):
                continue
        after = text[at + size : at + size + _MAX_CHARACTER_BYTES]
        if after.isascii() or not _is_letter(after.decode(errors="replace")[0]):
            yield at


def files_with_word(snapshot: Snapshot, word: bytes) -> dict[int, list[int]]:
    """Return the offsets of a word in each live file that has it, by the file's row."""
    found: dict[int, list[int]] = {}
    for segment, first_file in zip(snapshot.segments, snapshot.files.starts, strict=False):
        positions = np.array(_in_segment(segment, word), np.int64)
        if not len(positions):
            continue
        starts = segment.derived(_file_starts)
        rows = starts.searchsorted(positions, "right") - 1
        live = snapshot.live_files[rows + first_file]
        offsets = (positions - starts[rows])[live]
        for file, offset in zip((rows[live] + first_file).tolist(), offsets.tolist(), strict=True):
            found.setdefault(file, []).append(offset)
    return found


def masked_file_count(snapshot: Snapshot) -> int:
    """Count the files in which a secret is masked. No search can tell whether a word is part of that."""
    segments = zip(snapshot.segments, snapshot.files.starts, strict=False)
    return sum(int(snapshot.live_files[segment.derived(_masked_files) + first].sum()) for segment, first in segments)


def _masked_files(segment: Segment) -> Rows:
    chunks = np.array([chunk for chunk, _ in segment.places_of(MASK.encode())], np.int64)
    return np.unique(segment.first_chunk.searchsorted(chunks, "right") - 1)


def _in_segment(segment: Segment, word: bytes) -> list[int]:
    """Every file's text ends in a line feed, so no word spans two files."""
    positions = []
    for start in segment.grams.starts_for(word) if segment.grams else range(0, len(segment.text), BLOCK_BYTES):
        first, end = max(0, start - _MAX_CHARACTER_BYTES), start + BLOCK_BYTES
        text = segment.text_between(first, end + len(word) + _MAX_CHARACTER_BYTES)
        positions += [first + at for at in word_offsets(text, word, start - first) if first + at < end]
    return positions


def _file_starts(segment: Segment) -> Rows:
    starts: Rows = segment.offsets[segment.first_chunk]
    return starts


@functools.lru_cache(64)
def _pattern(word: bytes) -> re.Pattern[bytes]:
    """The word comes first, since a pattern that starts with a literal is found much faster."""
    literal = re.escape(word)
    return re.compile(rb"%b(?!\w)(?<!\w%b)" % (literal, literal))


def _is_letter(character: str) -> bool:
    return unicodedata.category(character) in _WORD_CATEGORIES or character in _JOINERS
