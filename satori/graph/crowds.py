"""Resolves the callers of a much-used name a file at a time, so that a page costs only the files that it shows.

Ordering edges by confidence would need all of them. So the files are ordered, by what is known without resolving.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from satori.extract.facts import NO_SYMBOL
from satori.graph.edges import Confidence, Edge, in_order
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph, OutOfTime, Spelling
from satori.graph.losses import Loss
from satori.graph.relations import CALLS, called_parts, calls_to, symbols_called
from satori.graph.resolving.project import shared_parts
from satori.source.filetypes import ROLES

# Up to here everything is resolved at once, so that the counts are exact. That takes a second or two.
MAX_WHOLE_FILES = 1000
MAX_WHOLE_REFERENCES = 30_000

_TEST = ROLES.index("test")


def is_crowd(files: int, references: int) -> bool:
    """Tell whether that is too much to resolve for a first page."""
    return files > MAX_WHOLE_FILES or references > MAX_WHOLE_REFERENCES


class Batch(NamedTuple):
    """Some of a vertex's edges. The batches of a vertex always come in the same order."""

    edges: list[Edge]
    unresolved: int = 0  # The references that are left for later batches.
    out_of_time: bool = False  # No later batch comes.


class _Candidate(NamedTuple):
    """A file that may call the head."""

    path: str
    names: dict[str, list[Vertex]]  # The names that it uses, each with the parts of the head that it may mean.
    references: int


class _KeptEdge(NamedTuple):
    """An edge that refers to no graph, so that it can outlast one."""

    tail: int
    head: int
    at: int
    confidence: Confidence
    kind: str
    name: str


_Listing = list[tuple[list[_KeptEdge], set[Loss]]]  # For each candidate that has been resolved, in order.


class Crowd:
    """The files that may call a vertex: code before tests, then the nearest first, then by path."""

    def __init__(self, head: Vertex, candidates: list[_Candidate]) -> None:
        self._head = head
        self._candidates = candidates

    def batches(self, graph: Graph) -> Iterator[Batch]:
        """Yield the edges of each file in turn."""
        listing: _Listing = graph.earlier_pages((Crowd, self._head.id), [])
        unresolved = sum(candidate.references for candidate in self._candidates)
        for position, candidate in enumerate(self._candidates):
            if position == len(listing):
                try:
                    listing.append(self._resolve(graph, candidate))
                except OutOfTime:
                    yield Batch([], unresolved, out_of_time=True)
                    return
            kept, lost = listing[position]
            graph.losses.note(lost)
            unresolved -= candidate.references
            yield Batch([self._edge(_opened(graph, candidate), each) for each in kept], unresolved)

    def _resolve(self, graph: Graph, candidate: _Candidate) -> tuple[list[_KeptEdge], set[Loss]]:
        source = _opened(graph, candidate)
        edges: list[Edge] = []
        with graph.losses.collecting() as lost:
            for name, heads in candidate.names.items():
                sites = source.sites_named(name, *CALLS)
                edges += (edge for head in heads for edge in calls_to(graph, head, sites))
        kept = [_KeptEdge(e.tail.symbol, e.head.symbol, e.at, e.confidence, e.kind, e.name) for e in in_order(edges)]
        return kept, lost

    def _edge(self, source: ParsedFile, kept: _KeptEdge) -> Edge:
        tail, head = Vertex(source, kept.tail), Vertex(self._head.source, kept.head)
        return Edge(tail, head, source, kept.at, kept.confidence, kept.kind, kept.name)


def crowd_of(graph: Graph, head: Vertex) -> Crowd | None:
    """Return the files that may call a vertex, unless they are few enough to be resolved at once. Raises OutOfTime."""
    key = crowd_of, head
    if key not in graph.found:
        with graph.losses.recording(key):
            graph.found[key] = _find_crowd(graph, head)
    graph.losses.replay(key)
    crowd: Crowd | None = graph.found[key]
    return crowd


def _find_crowd(graph: Graph, head: Vertex) -> Crowd | None:
    meant: dict[Spelling, list[Vertex]] = defaultdict(list)
    for part in called_parts(graph, head):
        if part != head:  # A file may have thousands.
            graph.check_deadline()
        for spelling in graph.spellings(symbols_called(graph, part)):
            meant[spelling].append(part)
    at_most = sum(len(graph.files_around(head.source).uses_named(name, *CALLS)[0]) for name, _ in meant)
    if not is_crowd(at_most, at_most):
        return None
    candidates = _candidates(graph, head, meant)
    if not is_crowd(len(candidates), sum(candidate.references for candidate in candidates)):
        return None
    return Crowd(head, candidates)


def _candidates(graph: Graph, head: Vertex, meant: dict[Spelling, list[Vertex]]) -> list[_Candidate]:
    """List the files that have one of these spellings, in order. None of them is opened."""
    files, home = graph.files_around(head.source), head.source
    snapshot = files.snapshot
    names: dict[int, dict[str, list[Vertex]]] = defaultdict(dict)
    counts: Counter[int] = Counter()
    for (name, within), parts in meant.items():
        rows, _ = files.uses_named(name, *CALLS)
        if within:
            rows = rows[rows == snapshot.live_row(within.path)]
        for row, count in Counter(rows.tolist()).items():
            counts[row] += 0 if name in names[row] else count
            names[row][name] = names[row].get(name, []) + parts
    if head.symbol == NO_SYMBOL:  # A file's calls of its own symbols are none of its callers.
        own = snapshot.live_row(home.path)
        names = {row: used for row, used in names.items() if row != own}

    def rank(row: int) -> tuple[object, ...]:
        path, role = snapshot.path(row), snapshot.files.item("role", row)
        return role == _TEST, role, -shared_parts(path, home.path), path

    akin = (row for row in names if files.languages(snapshot.files.string("language", row)).family == home.family)
    return [_Candidate(snapshot.path(row), names[row], counts[row]) for row in sorted(akin, key=rank)]


def _opened(graph: Graph, candidate: _Candidate) -> ParsedFile:
    source = graph.files.at(candidate.path)
    assert source
    return source
