"""Tells a question that the repository answers from one about something it lacks. Either has a best result."""

import numpy as np

from satori.search.ranking.candidates import Candidates
from satori.search.ranking.judging import Judgement
from satori.search.ranking.question import Question
from satori.search.weights import WEIGHTS

_MAX_NAMED = 4
_ALL = 0.999


def why_weak(found: Candidates, question: Question, judgement: Judgement) -> str:
    """Say why even the best results match poorly, or return "" if they match well.

    Cosines play no part, since what counts as a high one differs from model to model.
    """
    if not found.lexical.any() and not found.exact.matches:
        return "None of the query's words is in the files searched. These are only similar in meaning."
    missing, count = question.missing_words, len(question.words.words)
    signals = judgement.signals
    if not count or (count < len(WEIGHTS.enough) and signals["present"].max() >= _ALL):
        return ""
    spelled = np.array(list(WEIGHTS.spelling.values())) @ np.array([signals[name] for name in WEIGHTS.spelling])
    enough = WEIGHTS.enough[min(count, len(WEIGHTS.enough)) - 1]
    if spelled.max() >= enough + WEIGHTS.missing_words * len(missing) / count:
        return ""
    named = " or ".join(f"`{word}`" for word in missing[:_MAX_NAMED])
    why = f"no indexed file has {named}" if missing else "no result has the query's words together"
    return f"Nothing matches well: {why}. These are only the nearest."
