"""Searches the notes by words and by meaning, with the same BM25 and vectors as code, and finds near-duplicates."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from satori.extract.notes.note import Note
from satori.notes.notebook import Notebook
from satori.search.query.filters import Allowed
from satori.search.query.parsing import MAX_TERMS, Query
from satori.search.retrieval.dense import DenseRetriever, Region
from satori.search.retrieval.lexical import LexicalRetriever
from satori.search.weights import WEIGHTS
from satori.store.tables import Mask
from satori.store.terms import terms_of
from satori.store.vectors import QueryVector

_DEPTH = 200  # Chunks. Most notes are one.
_COSINE = 0.6  # Against 1 for the best BM25 score. It is set by judgement: there are no labelled notes to fit it on.
# The Jaccard similarity of two notes' stemmed words. A writer is warned more readily than lint complains.
_SIMILAR = 0.5
_DUPLICATE = 0.8
_CANDIDATES = 20
_MAX_NAMED = 5


def plain_query(text: str) -> Query:
    """Make a query of the words alone, since a question about notes has no operators."""
    return Query(text, list(dict.fromkeys(terms_of(text.encode(errors="replace")).split()))[:MAX_TERMS])


def find(notebook: Notebook, query: Query, query_vector: QueryVector | None, files: Mask, limit: int) -> list[Note]:
    """Return the notes that match best, ranking each by its best chunk."""
    snapshot = notebook.snapshot
    if snapshot is None or not query.terms or not files.any():
        return []
    retriever = LexicalRetriever(snapshot, Allowed(snapshot, files), False)
    lexical = retriever.best(retriever.look_up(query.terms), np.ones(len(query.terms)), _DEPTH)
    if query_vector:
        dense = DenseRetriever(snapshot, query_vector)
        rows = np.union1d(lexical.rows, dense.nearest(Region(snapshot, files), WEIGHTS.min_cosine))
        scores = _COSINE * dense.cosines(rows).astype(float)
    else:
        rows = np.unique(lexical.rows)
        scores = np.zeros(len(rows))
    scores[rows.searchsorted(lexical.rows)] += lexical.scores / lexical.scores.max(initial=1e-9)
    best = dict.fromkeys(snapshot.chunk_files(rows[np.argsort(-scores, kind="stable")]).tolist())
    return [note for file in list(best)[:limit] if (note := notebook.rows[file])]


def passage(text: str, query: Query, chars: int) -> str:
    """Cut the start off a text longer than `chars`, if that would hide the line with most of the query's words."""
    terms = set(query.terms)
    if len(text) <= chars or not terms:
        return text
    lines = text.split("\n")
    hits = [len(terms.intersection(terms_of(line.encode()).split())) for line in lines]
    first = hits.index(max(hits))
    if first == 0 or sum(map(len, lines[: first + 1])) <= chars:
        return text
    return "… " + "\n".join(lines[first:])


def similar_to(notebook: Notebook, title: str, text: str, query_vector: QueryVector | None) -> list[Note]:
    """Find the active notes and candidates that share most of their words or their title, the closest first."""
    own = _words(title, text)
    found = []
    files = notebook.mask("active") | notebook.mask("candidate")
    for note in find(notebook, plain_query(f"{title}\n{text}"), query_vector, files, _CANDIDATES):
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
