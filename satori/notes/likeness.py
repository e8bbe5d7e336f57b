"""Near-duplicates: notes that share most of their words, or their title."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from satori.extract.notes.note import Note
from satori.notes.finding import find, plain_query
from satori.notes.notebook import Notebook
from satori.store.terms import terms_of
from satori.store.vectors import Probe

# The Jaccard similarity of two notes' stemmed words. A writer is warned more readily than lint complains.
_SIMILAR = 0.5
_DUPLICATE = 0.8
_CANDIDATES = 20
_MAX_NAMED = 5


def similar_to(notebook: Notebook, title: str, text: str, probe: Probe | None) -> list[Note]:
    """Find the active notes and candidates that share most of their words or their title, the closest first."""
    own = _words(title, text)
    found = []
    files = notebook.mask("active") | notebook.mask("candidate")
    for note in find(notebook, plain_query(f"{title}\n{text}"), probe, files, _CANDIDATES):
        other = _words(note.title, notebook.text(note))
        share = len(own & other) / max(1, len(own | other))
        if share >= _SIMILAR or note.title.casefold() == title.casefold():
            found.append((share, note))
    return [note for _, note in sorted(found, key=lambda pair: -pair[0])[:_MAX_NAMED]]


def duplicates(notebook: Notebook, notes: list[Note]) -> Iterator[tuple[Note, Note]]:
    """Yield each note that repeats an earlier one, with that one. A new version of a note is no duplicate."""
    words = [_words(note.title, notebook.text(note)) for note in notes]
    holders = defaultdict(list)
    for at, own in enumerate(words):
        for word in own:
            holders[word].append(at)
    postings = {word: np.array(rows, np.int32) for word, rows in holders.items()}
    sizes = np.array(list(map(len, words)))
    for at, own in enumerate(words):
        if not (at and own):
            continue
        earlier = np.concatenate([postings[word][: postings[word].searchsorted(at)] for word in own])
        shared = np.bincount(earlier, minlength=at)
        for other in np.flatnonzero(shared >= _DUPLICATE * (sizes[:at] + len(own) - shared)).tolist():
            one, two = notes[at], notes[other]
            if two not in notebook.ancestors(one) and one not in notebook.ancestors(two):
                yield one, two
                break


def _words(title: str, text: str) -> set[str]:
    return set(terms_of(f"{title}\n{text}".encode(errors="replace")).split())
