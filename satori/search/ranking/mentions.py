"""Measures where a query spells out whole identifiers and runs of words that the candidates have too."""

import numpy as np

from satori.search.query.cutting import Identifiers, Keys, Words, distinct, find, paired
from satori.search.query.passages import Passages
from satori.search.weights import Scores
from satori.store.tables import Mask, Rows

MENTIONS = (
    "named",  # Its name is written as code in the title or the prose. Namesakes share that.
    "named_in_title",
    "named_in_code",  # In the code or the output that a report quotes.
    "qualified",  # After its outer name or its file's, and a dot.
    "outer_named",
    "outer_in_title",
    "both_named",  # Its outer name is mentioned, and its own is said somewhere.
    "stem_in_title",
    "stem_often",
    "identifiers",  # Its text has the query's compound identifiers.
    "quoted",  # Its text has runs of three of the query's words, as the source of a message does.
)
_PROSE = Passages._fields.index("prose")


class Mentions:
    def __init__(self, passages: Passages) -> None:
        words = Words([text.encode() for text in passages])
        said = words.identifiers()
        self._runs = distinct(words.runs())
        self._hashes = distinct(said.hash)
        which = self._hashes.searchsorted(said.hash)
        is_member = said.follows(b".:#>/")
        as_code = said.is_compound | is_member | said.precedes(b"(`") | said.follows(b"`@")
        as_code[:-1] |= is_member[1:]
        as_code[1:] |= said.are_capitalised()[1:] & ~said.precedes(b".?!:")[:-1] & (said.text[1:] == said.text[:-1])
        # For each identifier: how often it is in each passage, is written as code, and has a capital.
        marks = (
            *(said.text == passage for passage in range(4)),
            as_code & (said.text <= _PROSE),
            said.are_capitalised(),
        )
        self._counts = np.array([np.bincount(which, mark, len(self._hashes) + 1) for mark in marks])
        self._is_compound = np.bincount(which, said.is_compound, len(self._hashes)) > 0
        members = np.flatnonzero(is_member[1:])
        self._qualified = distinct(paired(said.hash.take(members), said.hash.take(members + 1)))

    def of_names(self, hashes: Keys, capitals: Mask, namesakes: Scores) -> dict[str, Scores]:
        """Measure how each chunk's names are mentioned. The rows are for its own, its outer and its file's."""
        which = np.full(hashes.size, len(self._hashes))  # That is the place of an identifier that was never said.
        at, known = find(hashes.ravel(), self._hashes)
        which[at] = known
        counts = self._counts[:, which.reshape(hashes.shape)]
        title, prose, code, printed, as_code, capitalised = counts
        total = title + prose + code + printed
        # `field` is only half a mention of `Field`.
        case = np.where(np.where(capitals, capitalised, total - capitalised) > 0, 1.0, 0.5)
        in_title, in_words, in_code = (title > 0) * case, (as_code > 0) * case, (code + printed > 0) * case
        alone = namesakes**-0.5
        qualified = np.zeros(hashes.shape[1])
        qualified[find(paired(hashes[1:], hashes[0]).ravel(), self._qualified)[0] % len(qualified)] = 1
        return {
            "named": in_words[0] * alone,
            "named_in_title": in_title[0] * alone,
            "named_in_code": in_code[0] * alone,
            "qualified": qualified,
            "outer_named": in_words[1],
            "outer_in_title": in_title[1],
            "both_named": (total[0] > 0) * np.maximum(in_words[1], in_title[1]),
            "stem_in_title": title[2].clip(max=1),
            "stem_often": np.log1p(total[2]),
        }

    def of_texts(self, words: Words, identifiers: Identifiers) -> dict[str, Scores]:
        title, prose, *_ = self._counts[:, :-1][:, self._is_compound]
        worths = np.where(title > 0, 2.0, np.where(prose > 0, 1.0, 0.5))
        at, known = find(identifiers.hash, self._hashes[self._is_compound])
        shared = _shared_out(identifiers.text.take(at), known, worths, words.count)
        at, known = find(words.runs(), self._runs)
        quoted = _shared_out(words.text.take(at), known, np.ones(len(self._runs)), words.count)
        return {"identifiers": np.log1p(shared), "quoted": np.log1p(quoted)}


def _shared_out(texts: Rows, things: Rows, worths: Scores, count: int) -> Scores:
    """Sum the worths of the things that each text has. A thing is worth less to each, the more texts have it."""
    size = max(len(worths), 1)
    texts, things = np.divmod(distinct(texts * size + things), size)
    return np.bincount(texts, worths.take(things) / np.sqrt(np.bincount(things).take(things)), count).astype(float)
