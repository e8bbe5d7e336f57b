"""Tells a question that the repository answers from one about something it lacks. Either has a best result."""

import numpy as np

from satori.search.query.words import QueryWords
from satori.search.ranking.candidates import Candidates
from satori.search.ranking.signals import Signals
from satori.search.weights import WEIGHTS
from satori.store.snapshot import Snapshot

_MAX_NAMED = 4
_BEST_READ = 3


def why_weak(snapshot: Snapshot, found: Candidates, query_words: QueryWords, signals: Signals) -> str:
    """Say why even the best results match poorly, or return "" if they match well.

    Cosines play no part, since what counts as a high one differs from model to model.
    """
    if not found.lexical.any() and not found.exact.matches:
        return "None of the query's words is in the files searched. These are only similar in meaning."
    missing = [word for term, word in query_words.words.items() if term in found.hits.missing]
    count = len(query_words.words)
    if not count:
        return ""
    if not missing and count < len(WEIGHTS.enough) and _words_meet(snapshot, found, query_words, signals):
        return ""
    enough = WEIGHTS.enough[min(count, len(WEIGHTS.enough)) - 1]
    if signals.spelled() >= enough + WEIGHTS.missing_words * len(missing) / count:
        return ""
    named = " or ".join(f"`{word}`" for word in missing[:_MAX_NAMED])
    why = f"no indexed file has {named}" if missing else "no result has the query's words together"
    return f"Nothing matches well: {why}. These are only the nearest."


def _words_meet(snapshot: Snapshot, found: Candidates, query_words: QueryWords, signals: Signals) -> bool:
    """Tell whether one of the best chunks has all the words, in its path or its text."""
    best = found.rows[np.argsort(-signals.evidence)[:_BEST_READ]].tolist()
    texts = (snapshot.path(snapshot.chunk_file(row)).encode() + snapshot.chunk_text(row) for row in best)
    return any(all(query_words.read(text)[0]) for text in texts)
