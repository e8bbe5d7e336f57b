"""A query's words, each with its share of the question, and how much of them a name or a text spells."""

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
        """`rarities` has BM25's weight of each term. A rare word counts more."""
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
        self._covers = _spellings([(word, term, self._bits[term]) for word, term in said])
        self._pairs = [
            (places[term], places[after], {start.encode() for start in (word, word.removesuffix("s"), term)})
            for (word, term), (_, after) in pairwise(said)
        ]
        self._pairs_share = sum(self.shares[first] + self.shares[second] for first, second, _ in self._pairs)
        self._names: dict[str, tuple[WordSet, float]] = {}
        self._shares = {0: 0.0}

    def match(self, name: str) -> tuple[WordSet, float]:
        """The words that a name spells, and the share of the name that does."""
        if (known := self._names.get(name)) is None:
            cover, spelling, parts = 0, 0.0, _parts(name)
            for part in parts:
                own = self._covers.get(part, 0)
                if not own and (part.startswith(self._stems) or part.endswith(self._stems)):  # As `threadpool` does.
                    own = sum(self._bits[stem] for stem in self._stems if stem in part)
                if own:
                    cover |= own
                    spelling += 1 if own >> MAX_WORDS else WEIGHTS.hint
            known = self._names[name] = cover, spelling and spelling / len(parts)
        return known

    def share(self, cover: WordSet) -> float:
        if (known := self._shares.get(cover)) is None:
            hinted = (at for at in range(len(self.shares)) if cover >> at & 1)
            known = sum(self.shares[at] * (1 if cover >> at + MAX_WORDS & 1 else WEIGHTS.hint) for at in hinted)
            self._shares[cover] = known
        return known

    def read(self, text: bytes) -> tuple[list[int], float]:
        """How often it has each word, and the share of the query's pairs of words that it has side by side."""
        text = text.translate(_LOWER, _BETWEEN_WORDS)
        counts, pairs = list(map(text.count, self._beginnings)), 0.0
        for first, second, starts in self._pairs:
            if counts[first] and counts[second] and any(start + self._beginnings[second] in text for start in starts):
                pairs += self.shares[first] + self.shares[second]
        return counts, pairs and pairs / self._pairs_share


def _spellings(said: list[tuple[str, str, WordSet]]) -> dict[str, WordSet]:
    """What a part of a name can be: a word, two run together, a word's beginning (`auth`), or the initials of three."""
    covers: dict[str, WordSet] = {}

    def add(part: str, bits: WordSet, whole: bool) -> None:
        covers[part] = covers.get(part, 0) | bits | (bits << MAX_WORDS if whole else 0)

    for word, term, bit in said:
        add(term, bit, whole=True)
        for length in range(_SHORTEST_ABBREVIATION, len(word)):
            add(word[:length], bit, whole=False)
    for (word, _, bit), (after, _, other) in pairwise(said):
        add(terms_of((word + after).encode()), bit | other, whole=True)
    for first, second, third in zip(said, said[1:], said[2:], strict=False):
        add(first[0][0] + second[0][0] + third[0][0], first[2] | second[2] | third[2], whole=False)
    return covers
