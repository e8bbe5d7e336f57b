"""Cuts many texts into words and identifiers at once, as arrays, which is far quicker than as strings.

A word is a part of an identifier, as `Server` is in `HTTPServer`. Its *key* is its first eight bytes in lower case, as
one big-endian number, so that the keys of all words with one beginning lie in a range.
"""

import functools
import string
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from satori.store.tables import Mask, Rows
from satori.store.terms import unaccented

Keys = NDArray[np.uint64]
Integer = TypeVar("Integer", np.int64, np.uint64)

KEY_BYTES = 8
_OTHER, _DIGIT, _LOWER, _UPPER = range(4)
_PADDING = b"\n" * KEY_BYTES
_TO_LOWER = np.uint64(0x2020202020202020)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES: Keys = np.array([(1 << 64) - (1 << 8 * (KEY_BYTES - n)) for n in range(KEY_BYTES + 1)], np.uint64)
_UNDERSCORE, _SPACE, _PLURAL = b"_ s"
_FILTER_BITS = 14


def _class_of(byte: int) -> int:
    letter = bytes([byte])
    if letter.isupper():
        return _UPPER
    return _LOWER if letter.islower() or byte > 127 else _DIGIT if letter.isdigit() else _OTHER


_CLASSES = bytes(map(_class_of, range(256)))
_FOLDED = bytes(byte | 0x20 for byte in range(256))  # As `_TO_LOWER` folds them.


def key_range(beginning: bytes) -> tuple[int, int]:
    """Return the lowest and the highest key of the words that begin so."""
    lower = beginning[:KEY_BYTES].translate(_FOLDED)
    return int.from_bytes(lower.ljust(KEY_BYTES, b"\0")), int.from_bytes(lower.ljust(KEY_BYTES, b"\xff"))


class Words:
    """Has, for each word of some `texts`, its `text` by position among them, its `length` and its `key`."""

    def __init__(self, texts: Sequence[bytes]) -> None:
        self.count = len(texts)
        self._joined = _PADDING + b"\n".join(texts) + _PADDING
        if not self._joined.isascii():
            texts = list(map(unaccented, texts))
            self._joined = _PADDING + b"\n".join(texts) + _PADDING
        self.texts = texts
        classes = np.frombuffer(self._joined.translate(_CLASSES), np.uint8)
        before, here, after = classes[:-3], classes[1:-2], classes[2:-1]
        is_plural_after = (np.frombuffer(self._joined, np.uint8)[2:-1] == _PLURAL) & (classes[3:] != _LOWER)
        is_lower_after = (after == _LOWER) & ~is_plural_after  # `URLs` is one word.
        was_upper = before == _UPPER
        # A word starts where the class changes, except after a capital, and at the `S` of `HTTPServer`.
        is_edge = (here != before) & ~(was_upper & (here == _LOWER)) | was_upper & (here == _UPPER) & is_lower_after
        edges = is_edge.nonzero()[0] + 1
        in_word = (classes.take(edges) != _OTHER).nonzero()[0]
        self._starts, self._ends = edges.take(in_word), edges.take(in_word + 1)
        self.length: Rows = self._ends - self._starts
        self._kept = _FIRST_BYTES.take(self.length, mode="clip")
        self.key: Keys = self._eight_bytes(">u8", self._starts)
        text_ends = (np.array([KEY_BYTES - 1, *map(len, texts)]) + 1).cumsum()
        self.in_each_text: Rows = _steps(self._starts.searchsorted(text_ends))
        self.text: Rows = np.arange(len(texts)).repeat(self.in_each_text)

    def reversed_keys(self) -> Keys:
        """Return the key of each word spelled backwards."""
        return self._eight_bytes("<u8", self._ends - KEY_BYTES)

    @functools.cached_property
    def are_spaced(self) -> Mask:
        """Mark the words with a space on both sides, as most are in a sentence and few in code."""
        bytes_ = np.frombuffer(self._joined, np.uint8)
        spaced: Mask = (bytes_.take(self._starts - 1) == _SPACE) & (bytes_.take(self._ends) == _SPACE)
        return spaced

    def runs(self) -> Keys:
        """Hash every three words in a row. The hash is at the position of the first."""
        keys = self._mixed
        hashes: Keys = (keys[:-2] * _MIX + keys[1:-1]) * _MIX + keys[2:]
        return hashes

    def identifiers(self) -> "Identifiers":
        bytes_ = np.frombuffer(self._joined, np.uint8)
        gaps = self._starts[1:] - self._ends[:-1]
        is_first = np.ones(len(self.key) + 1, bool)  # The last stands for the end.
        is_first[1:-1] = (gaps > 1) | (gaps == 1) & (bytes_.take(self._ends[:-1]) != _UNDERSCORE)
        bounds = is_first.nonzero()[0]
        firsts = bounds[:-1]
        sums = np.concatenate((np.zeros(1, np.uint64), self._mixed.cumsum()))
        # The first word counts once more, so that `to_list` is not `list_to`.
        hashes = _steps(sums.take(bounds)) + self._mixed.take(firsts) * _MIX
        extents = self._starts.take(firsts), self._ends.take(bounds[1:] - 1)
        return Identifiers(hashes, self.text.take(firsts), _steps(bounds) > 1, bytes_, extents)

    @functools.cached_property
    def _mixed(self) -> Keys:
        mixed: Keys = (self.key ^ self.key >> np.uint64(29)) * _MIX
        mixed ^= mixed >> np.uint64(32)
        return mixed

    def _eight_bytes(self, order: str, offsets: Rows) -> Keys:
        at_every_byte: Keys = np.ndarray(len(self._joined) - KEY_BYTES + 1, order, self._joined, strides=(1,))
        keys: Keys = (at_every_byte[offsets] | _TO_LOWER) & self._kept
        return keys


class Identifiers:
    """Has, for each identifier of some texts, a `hash` that ignores case and underscores, and its `text`."""

    def __init__(
        self, hashes: Keys, text: Rows, is_compound: Mask, joined: NDArray[np.uint8], extents: tuple[Rows, Rows]
    ) -> None:
        self.hash = hashes
        self.text = text
        self.is_compound = is_compound
        self._joined = joined
        self._starts, self._ends = extents

    def are_capitalised(self) -> Mask:
        return _is_one_of(string.ascii_uppercase.encode()).take(self._joined.take(self._starts))

    def follows(self, marks: bytes) -> Mask:
        """Mark those that come right after one of these bytes."""
        return _is_one_of(marks).take(self._joined.take(self._starts - 1))

    def precedes(self, marks: bytes) -> Mask:
        return _is_one_of(marks).take(self._joined.take(self._ends))


@functools.cache
def _is_one_of(marks: bytes) -> Mask:
    return np.isin(np.arange(256), list(marks))


def paired(outer: Keys, inner: Keys) -> Keys:
    """Hash each pair of identifiers, as in `outer.inner`."""
    pairs: Keys = outer * _MIX + inner
    return pairs


def find(hashes: Keys, known: Keys) -> tuple[Rows, Rows]:
    """Find which of many hashes are among a few sorted ones. Return their positions in both."""
    shift = np.uint64(64 - _FILTER_BITS)
    may_be_known = np.zeros(1 << _FILTER_BITS, bool)  # This spares nearly all of them the search.
    may_be_known[(known >> shift).view(np.int64)] = True
    tried = may_be_known.take((hashes >> shift).view(np.int64)).nonzero()[0]
    places = known.searchsorted(hashes[tried])
    is_found = known.take(places, mode="clip") == hashes[tried]
    return tried[is_found], places[is_found]


def distinct(numbers: NDArray[Integer]) -> NDArray[Integer]:
    """Return the distinct numbers, sorted. For a few hundred `np.unique` takes several times as long."""
    numbers = np.sort(numbers)
    return np.concatenate((numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]]))


def _steps(numbers: NDArray[Integer]) -> NDArray[Integer]:
    """Return the differences between neighbours. `np.diff` takes longer to check its arguments than this to run."""
    return numbers[1:] - numbers[:-1]
