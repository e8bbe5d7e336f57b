"""Measures how much of a query's words a name or a text spells. Each word has a share of the query, by its rarity."""

import functools
from itertools import pairwise

from satori.search.weights import WEIGHTS
from satori.store.terms import beginning_of, parts_of, spaced, terms_of

MAX_WORDS = 16  # A longer query is judged by its first.
_SHORTEST_ABBREVIATION, _SHORTEST_IN_COMPOUND = 3, 4
_LOWER = bytes(range(256)).lower()
_BETWEEN_WORDS = bytes(byte for byte in range(128) if not chr(byte).isalnum())

# A set of the query's words. The low bits are those that a name at least hints at, the high ones those that it has.
WordSet = int


@functools.lru_cache(maxsize=20_000)
def _parts(name: str) -> list[str]:
    return parts_of(name)


class QueryWords:
    def __init__(self, text: str, rarities: dict[str, float]) -> None:
        """`rarities` has BM25's weight of each term, so that a rare word counts more."""
        said = [(word, terms_of(word.encode())) for word in spaced(text).lower().split()]
        said = [(word, term) for word, terms in said for term in terms.split() if term in rarities][:MAX_WORDS]
        places = {term: at for at, term in enumerate(dict.fromkeys(term for _, term in said))}
        total = sum(rarities[term] for term in places)
        self.shares = [rarities[term] / total for term in places]
        self.words = {term: word if word.isalnum() else term for word, term in said}  # By term, as they were said.
        # The stem of `dry` is `dri`, which no text has.
        beginnings = (word if word == f"{term[:2]}y" else beginning_of(term) for term, word in self.words.items())
        self._beginnings = [beginning.encode() for beginning in beginnings]
        self._bits = {term: 1 << at for term, at in places.items()}
        self._stems = tuple(term for term in places if len(term) >= _SHORTEST_IN_COMPOUND)
        self._spellings = _spellings([(word, term, self._bits[term]) for word, term in said])
        self._pairs = [
            (places[term], places[after], {start.encode() for start in (word, word.removesuffix("s"), term)})
            for (word, term), (_, after) in pairwise(said)
        ]
        self._pairs_share = sum(self.shares[first] + self.shares[second] for first, second, _ in self._pairs)
        self._names: dict[str, tuple[WordSet, float]] = {}
        self._set_shares = {0: 0.0}

    def match(self, name: str) -> tuple[WordSet, float]:
        """Return the query's words that a name spells, and the share of the name's parts that spell one."""
        known = self._names.get(name)
        if known is None:
            parts = _parts(name)
            spelled = 0
            matching_parts = 0.0
            for part in parts:
                words = self._spellings.get(part, 0)
                if not words and (part.startswith(self._stems) or part.endswith(self._stems)):  # As `threadpool` does.
                    words = sum(self._bits[stem] for stem in self._stems if stem in part)
                if words:
                    spelled |= words
                    matching_parts += 1 if words >> MAX_WORDS else WEIGHTS.hint
            known = self._names[name] = spelled, matching_parts / len(parts) if parts else 0.0
        return known

    def share(self, words: WordSet) -> float:
        """Return the share of the query that these words make up. One that is only hinted at counts for less."""
        known = self._set_shares.get(words)
        if known is None:
            whole = words >> MAX_WORDS
            hinted = (at for at in range(len(self.shares)) if words >> at & 1)
            known = sum(self.shares[at] * (1 if whole >> at & 1 else WEIGHTS.hint) for at in hinted)
            self._set_shares[words] = known
        return known

    def read(self, text: bytes) -> tuple[list[int], float]:
        """Count each word in a text, and return the share of the query's pairs of words that it has side by side."""
        text = text.translate(_LOWER, _BETWEEN_WORDS)
        counts = list(map(text.count, self._beginnings))
        pairs = 0.0
        for first, second, starts in self._pairs:
            if counts[first] and counts[second] and any(start + self._beginnings[second] in text for start in starts):
                pairs += self.shares[first] + self.shares[second]
        return counts, pairs / self._pairs_share if pairs else 0.0


def _spellings(said: list[tuple[str, str, WordSet]]) -> dict[str, WordSet]:
    """Map what a part of a name can be to the words that it spells.

    It can be a word, two words run together, a word's beginning (`auth`), or the initials of three words.
    """
    spellings: dict[str, WordSet] = {}

    def add(part: str, bits: WordSet, whole: bool) -> None:
        spellings[part] = spellings.get(part, 0) | bits | (bits << MAX_WORDS if whole else 0)

    for word, term, bit in said:
        add(term, bit, whole=True)
        for length in range(_SHORTEST_ABBREVIATION, len(word)):
            add(word[:length], bit, whole=False)
    for (word, _, bit), (after, _, other) in pairwise(said):
        add(terms_of((word + after).encode()), bit | other, whole=True)
    for first, second, third in zip(said, said[1:], said[2:], strict=False):
        add(first[0][0] + second[0][0] + third[0][0], first[2] | second[2] | third[2], whole=False)
    return spellings
