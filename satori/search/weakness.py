"""Tells a question that the repository answers from one about something it lacks. Either has a best result."""

from satori.search.candidates import Candidates
from satori.search.signals import Signals
from satori.search.weights import WEIGHTS
from satori.search.wording import Wording

_FEW_WORDS = 2  # If the repository has each of them, that is a match.
_MAX_NAMED = 4


def weakness_of(found: Candidates, wording: Wording, signals: Signals) -> str:
    """Cosines are left out of it: what counts as a high one differs from model to model."""
    if not found.lexical.any() and not found.exact.matches:
        return "None of the query's words is in the files searched. These are only similar in meaning."
    missing = [word for term, word in wording.words.items() if term in found.missing]
    if not missing and len(wording.words) <= _FEW_WORDS:
        return ""
    if signals.spelled() >= WEIGHTS.enough + WEIGHTS.missing_words * len(missing) / len(wording.words):
        return ""
    named = " or ".join(f"`{word}`" for word in missing[:_MAX_NAMED])
    why = f"no file has {named}" if missing else "no file has the query's words together"
    return f"Nothing matches well: {why}. These are only the nearest."
