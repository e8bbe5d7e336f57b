"""What file paths say about a query."""

import functools
from bisect import bisect_left

import numpy as np

from satori.search.weights import WEIGHTS
from satori.source.filetypes import stem_of
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows
from satori.store.terms import parts_of, terms_of


def path_places(snapshot: Snapshot, files: Rows) -> Rows:
    """Numbers that sort as these files' paths do. Rows depend on the order of past edits, so ties go by path."""
    if len(snapshot.segments) == 1:  # A base is sorted by path.
        return files
    rows = files.tolist()
    places = {row: place for place, row in enumerate(sorted(set(rows), key=snapshot.path))}
    return np.array([places[row] for row in rows], np.int64)


@functools.lru_cache(maxsize=20_000)
def _terms(path: str) -> tuple[list[str], str, frozenset[str]]:
    """The parts of a file's name, that name as one term, and the terms of its folders."""
    stem = stem_of(path)
    whole = terms_of(stem.replace("-", "_").replace(".", "_").encode()).split()[-1:]
    return parts_of(stem), "".join(whole), frozenset(terms_of(path.rpartition("/")[0].encode()).split())


def path_scores(query_terms: list[str], paths: list[str]) -> list[float]:
    """For how much of each file's name the query covers, and for its folders."""
    terms = frozenset(query_terms)
    covers = {term[:length]: WEIGHTS.abbreviation for term in terms for length in range(3, len(term))}
    covers |= dict.fromkeys(terms, 1.0)
    scores = []
    for parts, whole, folders in map(_terms, paths):
        score = 0.0 if terms.isdisjoint(folders) else WEIGHTS.folder_name * min(1.0, len(folders & terms) / 2)
        if whole in terms:
            score += WEIGHTS.file_name
        elif not covers.keys().isdisjoint(parts):
            score += WEIGHTS.file_name * sum([covers.get(part, 0) for part in parts]) / len(parts)
        scores.append(score)
    return scores


class PathOrder:
    """A segment's files, sorted by path."""

    def __init__(self, segment: Segment) -> None:
        self._paths = sorted(segment.paths)
        self._places: Rows = np.argsort(sorted(range(len(self._paths)), key=segment.paths.__getitem__))

    def starting_with(self, prefix: str) -> Mask:
        return self._between(prefix, prefix + "\U0010ffff")

    def at_or_under(self, path: str) -> Mask:
        return self._between(path, path + "\0") | self.starting_with(path + "/")

    def _between(self, low: str, high: str) -> Mask:
        return (self._places >= bisect_left(self._paths, low)) & (self._places < bisect_left(self._paths, high))
