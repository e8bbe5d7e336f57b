"""Finds a symbol's nearest callers, callees and tests. Few references are tried."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.edges import Confidence
from satori.graph.files import Site, Vertex
from satori.graph.graph import Graph, OutOfTime
from satori.graph.losses import Cause, Loss
from satori.graph.relations import CALLS, calls_to, calls_within
from satori.search.paths import named_as_tests
from satori.source.filetypes import ROLES, stem_of
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows

MOST = 3  # Of each kind.
_TRIES = 3  # References that are resolved, for each neighbour that is wanted.
_SOURCE, _TEST = ROLES.index("source"), ROLES.index("test")


class Neighbour(NamedTuple):
    vertex: Vertex
    site: Site  # The call, which is in the caller.


class Neighbours(NamedTuple):
    """Each list has the nearest first. An empty list does not mean that there are none."""

    callers: list[Neighbour]  # Those that are not tests.
    callees: list[Neighbour]
    tests: list[Neighbour]  # The tests that call it.


def vertex_of_rows(graph: Graph, snapshot: Snapshot, file: int, symbol: int) -> Vertex:
    """Return the graph's vertex for the snapshot's rows of a file and a symbol, as a ranked result has them."""
    own = symbol if symbol == NO_SYMBOL else symbol - snapshot.first_symbol.item(file)
    return Vertex(graph.files.open(file), own)


def neighbours(graph: Graph, snapshot: Snapshot, vertex: Vertex, most: int = MOST) -> Neighbours:
    """Find up to `most` of each kind, or as many as the graph's deadline allows. Top-level text has none."""
    key = neighbours, vertex, most
    found: Neighbours | None = graph.found.get(key)
    if found is None:
        found = Neighbours([], [], [])
        try:
            if vertex.symbol != NO_SYMBOL and vertex.kind != "section":
                with graph.losses.recording(key):
                    _find(graph, snapshot, vertex, most, found)
            graph.found[key] = found
        except OutOfTime:
            graph.losses.note([Loss(Cause.OUT_OF_TIME)])
    graph.losses.replay(key)
    return found


def _find(graph: Graph, snapshot: Snapshot, vertex: Vertex, most: int, found: Neighbours) -> None:
    """Add the neighbours to `found` one by one, so that they are kept if time runs out."""
    for kept, sites in zip((found.callers, found.tests), _sites_near(graph, snapshot, vertex, most), strict=True):
        calling = (
            Neighbour(Vertex(site.source, site.owner), site)
            for site in islice(sites, most * _TRIES)
            if any(edge.confidence >= Confidence.LIKELY for edge in calls_to(graph, vertex, [site]))
        )
        kept.extend(_first(calling, vertex, most))
    called = (
        Neighbour(target.vertex, site)
        for site in islice(calls_within(graph, vertex), most * _TRIES)
        for target in graph.resolve(site).targets
        if target.confidence >= Confidence.LIKELY and not target.implied
    )
    found.callees.extend(_first(called, vertex, most))


def possible_callers(graph: Graph, snapshot: Snapshot, vertex: Vertex, most: int) -> tuple[list[Neighbour], ...]:
    """Find the callers, and then the tests, that may mean the symbol. They serve where no surer ones are known."""
    found: tuple[list[Neighbour], ...] = [], []
    if vertex.symbol == NO_SYMBOL or vertex.kind == "section":
        return found
    with suppress(OutOfTime):  # `neighbours` has said so.
        for kept, sites in zip(found, _sites_near(graph, snapshot, vertex, most), strict=True):
            calling = (site for site in sites if any(calls_to(graph, vertex, [site])))
            kept.extend(_first((Neighbour(Vertex(site.source, site.owner), site) for site in calling), vertex, most))
    return found


def _sites_near(graph: Graph, snapshot: Snapshot, vertex: Vertex, most: int) -> tuple[Iterable[Site], Iterable[Site]]:
    """Return the calls of its name outside tests, and those in tests. The likeliest to mean it come first."""
    source = vertex.source
    holder = Vertex(source, source.parent_of(vertex.symbol))
    name = holder.name if graph.resolver(source).is_constructor(vertex) else vertex.name
    graph.losses.note(graph.gaps.hiding_uses(name, source))
    files, rows = graph.files.uses_named(name, *CALLS)
    if snapshot.tops:  # Other repositories' own namesakes must not take the few tries.
        referring = [
            file for file in np.unique(files).tolist() if graph.files.can_refer(graph.files.open(file), source)
        ]
        is_referring = np.isin(files, referring)
        files, rows = files[is_referring], rows[is_referring]
    if not len(files):
        return (), ()
    roles, keys = snapshot.files["role"][files], snapshot.files["key"][files]
    own = files == snapshot.live_row(source.path)
    same_folder = snapshot.derived(_folders)[files] == hash(source.folder)
    distance = 4 * (roles != _SOURCE) - 4 * own - same_folder
    distance += (roles == _TEST) & ~snapshot.derived(named_as_tests)[files]  # The others hold fixtures.
    if len(files) > most * _TRIES:  # A file that names its class or its module is likelier to mean this one.
        naming, _ = graph.files.uses_named(holder.name or stem_of(source.path), Use.IMPORT, Use.BASE, *CALLS)
        names_it = np.zeros(len(snapshot.files), bool)
        names_it[naming] = True
        distance -= 2 * names_it[files]
    order = np.lexsort((rows, keys, distance))  # A path's key, unlike its row, does not depend on past edits.

    def sites(at: Rows, of_tests: bool) -> Iterator[Site]:
        for file, row in zip(files[at].tolist(), rows[at].tolist(), strict=True):
            other = graph.files.open(file)
            if other.family == source.family:
                site = other.site(row)
                caller = Vertex(other, site.owner)
                if caller.is_test == of_tests and not caller.is_within(vertex):
                    yield site

    in_tests = roles[order] == _TEST
    looked_at = 3 * most * _TRIES
    # Some languages keep tests at the end of the file that they test.
    beside = order[own[order] & ~in_tests] if source.spec.test_modules else order[:0]
    testing = np.concatenate((beside[-looked_at:], order[in_tests][:looked_at]))
    return sites(order[~in_tests][:looked_at], False), sites(testing, True)


def _folders(snapshot: Snapshot) -> Rows:
    return snapshot.gathered(lambda segment: segment.derived(_folder_hashes))


def _folder_hashes(segment: Segment) -> Rows:
    return np.array([hash(path.rpartition("/")[0]) for path in segment.paths], np.int64)


def _first(found: Iterable[Neighbour], own: Vertex, most: int) -> Iterator[Neighbour]:
    """Yield the first `most` distinct neighbours, leaving out any that is part of the symbol itself."""
    seen: set[Vertex] = set()
    for neighbour in found:
        if neighbour.vertex not in seen and not neighbour.vertex.is_within(own):
            seen.add(neighbour.vertex)
            yield neighbour
            if len(seen) == most:
                return
