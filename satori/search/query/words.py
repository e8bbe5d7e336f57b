"""Finds a query's words in many names and texts at once."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from satori.search.query.cutting import KEY_BYTES, Keys, Words, distinct, key_range
from satori.search.weights import WEIGHTS, Scores
from satori.store.tables import Rows, spans
from satori.store.terms import beginning_of, spaced, terms_of

_SHORTEST_ABBREVIATION, _SHORTEST_IN_COMPOUND = 3, 4
_LONGEST_WORD = {2: 2, 3: 7}  # By the length of its stem, such as `log` for `logging`. A longer stem has no bound.
_TWO_BYTES = np.uint64(8 * (KEY_BYTES - 2))


class Finds(NamedTuple):
    text: Rows  # For each find, the position of its text,
    word: Rows  # that of the query's word,
    as_code: Scores  # and 1 unless it stands as in a sentence.
    pairs: Scores  # For each text, the share of the query's neighbouring words that are neighbours there too.


class QueryWords:
    """Has the query's `words` by their terms, and each one's share of the query in `shares`, in that order."""

    def __init__(self, text: str, weights: dict[str, float]) -> None:
        """`weights` has the terms that count. One that stands for a whole identifier is no word, and is left out."""
        said = [(word, term) for word in spaced(text).lower().split() for term in terms_of(word.encode()).split()]
        last_said = {term: word for word, term in said}
        self.words = {term: word if word.isalnum() else term for term, word in last_said.items() if term in weights}
        places = {term: at for at, term in enumerate(self.words)}
        self.shares: Scores = np.array([weights[term] for term in places])
        self.shares /= self.shares.sum() or 1
        # The stem of `dry` is `dri`, which no text has.
        beginnings = (word if word == f"{term[:2]}y" else beginning_of(term) for term, word in self.words.items())
        self._beginnings = [beginning.encode() for beginning in beginnings]
        self._stems = _Beginnings(self._beginnings, list(map(len, self.words.values())))
        self._said = [(word, places.get(term, -1)) for word, term in said]
        self._pairs = np.zeros((len(places), len(places)))
        for (_, first), (_, second) in pairwise(self._said):
            if first != second and min(first, second) >= 0:
                self._pairs[first, second] = self.shares[first] + self.shares[second]
        self._pairs /= self._pairs.sum() or 1

    def places_in(self, words: Words) -> Finds:
        """Find the query's words in the texts that were cut into `words`."""
        at, which = self._stems.find(words.key, words.length)
        text = words.text.take(at)
        near = np.flatnonzero((at[1:] - at[:-1] <= WEIGHTS.pair_gap) & (text[1:] == text[:-1]))
        pair = which.take(near) * len(self.shares) + which.take(near + 1)
        near, pair = (column[self._pairs.take(pair) > 0] for column in (near, pair))
        size = max(self._pairs.size, 1)
        text_of_pair, pair = np.divmod(distinct(text.take(near) * size + pair), size)
        pairs = np.bincount(text_of_pair, self._pairs.take(pair), words.count).astype(float)
        for place, beginning in enumerate(self._beginnings):
            if not beginning.isascii():  # Its script may have no spaces, so it can be anywhere.
                holding = np.arange(words.count).repeat([each.count(beginning) for each in words.texts])
                text, which = np.append(text, holding), np.append(which, np.full(len(holding), place))
        as_code = np.ones(len(text))
        as_code[: len(at)] = ~words.are_spaced.take(at)
        return Finds(text, which, as_code, pairs)

    def spelled_by(self, names: Words) -> tuple[Scores, Scores]:
        """Return how well each name spells each of the query's words, and the share of its own words that spell one.

        A name only hints at a word if it has its abbreviation or its initial, or ends with it as `websocket` does.
        """
        hints, hinted = self._hints()
        firsts, ends = hints.searchsorted(names.key), hints.searchsorted(names.key, "right")
        shortened = np.arange(len(firsts)).repeat(ends - firsts), hinted[spans(firsts, ends)]
        endings = [(word if len(word) >= _SHORTEST_IN_COMPOUND else "").encode()[::-1] for word in self.words.values()]
        ending = _Beginnings(endings).find(names.reversed_keys(), names.length)
        beginning = self._stems.find(names.key, names.length)
        spelled = np.zeros((names.count, len(self.shares)))
        spelling = np.zeros(len(names.key))
        for (at, which), worth in ((shortened, WEIGHTS.hint), (ending, WEIGHTS.hint), (beginning, 1.0)):
            spelled[names.text.take(at), which] = worth
            spelling[at] = worth
        return spelled, np.bincount(names.text, spelling, names.count) / np.maximum(names.in_each_text, 1)

    def _hints(self) -> tuple[Keys, Rows]:
        """List the keys of the words' abbreviations and initials, sorted, each with the word that it hints at."""
        hints = {
            (word[:length], place)
            for place, word in enumerate(self.words.values())
            for length in range(_SHORTEST_ABBREVIATION, min(len(word), KEY_BYTES))
        }
        said = self._said[: WEIGHTS.initialled_words]
        for three in zip(said, said[1:], said[2:], strict=False):
            hints.update(("".join([word[0] for word, _ in three]), place) for _, place in three if place >= 0)
        keyed = sorted((key_range(hint.encode())[0], place) for hint, place in hints)
        return np.array([key for key, _ in keyed], np.uint64), np.array([place for _, place in keyed], np.int64)


class _Beginnings:
    """Finds the words that begin in one of a few ways."""

    def __init__(self, beginnings: list[bytes], lengths_said: list[int] | None = None) -> None:
        """A word is never too long if the query has it at that length, as it may have `ids` for the stem `id`."""
        ranges = sorted((key_range(each), at) for at, each in enumerate(beginnings) if len(each) > 1 and each.isascii())
        self._lowest, self._highest = np.array([keys for keys, _ in ranges], np.uint64).reshape(-1, 2).T.copy()
        self._places = np.array([at for _, at in ranges], np.int64)
        self._longest = np.array([_LONGEST_WORD.get(len(beginnings[at]), 1 << 30) for _, at in ranges], np.int64)
        if lengths_said:
            self._longest = np.maximum(self._longest, np.take(lengths_said, self._places))
        # For each range, the first that holds it, as that of `file` holds that of `filename`.
        self._outermost = np.maximum.accumulate(self._highest).searchsorted(self._highest)
        self._may_begin = np.zeros(1 << 16, bool)  # By its first two bytes. This spares most words the search.
        self._may_begin[self._lowest >> _TWO_BYTES] = True

    def find(self, keys: Keys, lengths: Rows) -> tuple[Rows, Rows]:
        """Return the positions of the words that have a beginning, and of each one's beginning in the list."""
        tried = np.flatnonzero(self._may_begin.take((keys >> _TWO_BYTES).view(np.int64)))
        keys = keys.take(tried)
        nearest = self._lowest.searchsorted(keys, "right") - 1
        has_any = nearest >= 0
        nearest = np.where(keys <= self._highest[nearest], nearest, self._outermost[nearest])
        fits = has_any & (keys <= self._highest[nearest]) & (lengths.take(tried) <= self._longest[nearest])
        return tried[fits], self._places.take(nearest[fits])
