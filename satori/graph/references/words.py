"""Finds a name as a whole word, where a word is what ripgrep takes for one."""

import functools
import re
import unicodedata

import numpy as np

from satori.source.secrets import MASK
from satori.store.grams import BLOCK_BYTES
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows

_WORD_CATEGORIES = frozenset(("Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "Pc"))
_JOINERS = "\u200c\u200d"
_MAX_CHARACTER_BYTES = 4
_MAX_STRETCH_BYTES = 4 * BLOCK_BYTES
_PROBES = 3
_MIN_PROBED_BYTES = 20_000


def word_offsets(text: bytes, word: bytes) -> list[int]:
    """Return each offset at which the word has no letter, digit or underscore next to it."""
    pattern = _pattern(word)
    if len(word) < _PROBES or len(text) < _MIN_PROBED_BYTES:
        offsets = [match.start() for match in pattern.finditer(text)]
    else:
        offsets = [at for at in _candidates(text, word) if pattern.match(text, at)]
    size = len(word)
    return [
        at for at in offsets if text[at - 1 if at else 0 : at + size + 1].isascii() or _is_alone(text, at, at + size)
    ]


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
    for start, end in _stretches(segment, word):
        first = max(0, start - _MAX_CHARACTER_BYTES)
        text = segment.text_between(first, end + len(word) + _MAX_CHARACTER_BYTES)
        positions += [first + at for at in word_offsets(text, word) if start <= first + at < end]
    return positions


def _stretches(segment: Segment, word: bytes) -> list[tuple[int, int]]:
    """Return the runs of blocks in which the word may start, each small enough for the processor's cache."""
    stretches: list[tuple[int, int]] = []
    for start in segment.grams.starts_for(word) if segment.grams else range(0, len(segment.text), BLOCK_BYTES):
        if start >= len(segment.text):
            break
        joins = bool(stretches) and stretches[-1][1] == start and start - stretches[-1][0] < _MAX_STRETCH_BYTES
        stretches.append((stretches.pop()[0] if joins else start, start + BLOCK_BYTES))
    return stretches


def _candidates(text: bytes, word: bytes) -> list[int]:
    """Find where the word's first, middle and last bytes fit. That takes half the time of a search with `re`."""
    array = np.frombuffer(text, np.uint8)
    count = max(0, len(text) - len(word) + 1)
    fits = array[:count] == word[0]
    for probe in (len(word) // 2, len(word) - 1):
        fits &= array[probe : probe + count] == word[probe]
    offsets: list[int] = fits.nonzero()[0].tolist()
    return offsets


def _is_alone(text: bytes, start: int, end: int) -> bool:
    before = text[max(0, start - _MAX_CHARACTER_BYTES) : start].decode(errors="replace")[-1:]
    after = text[end : end + _MAX_CHARACTER_BYTES].decode(errors="replace")[:1]
    return not any(map(_is_letter, before + after))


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
