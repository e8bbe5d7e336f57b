"""From a tool's call to the graph: the vertex that its `symbol` means, and warnings of what cannot be seen."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from satori.core.errors import NotReady
from satori.extract.facts import Symbol
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph, graph_of
from satori.languages import load_language
from satori.source.ids import split_id
from satori.store.snapshot import Snapshot
from satori.tools.call import Call
from satori.tools.lost_edges import warn_of_losses
from satori.tools.symbols import find_symbol

_RETRY_MS = 500


@contextmanager
def open_graph(call: Call, snapshot: Snapshot) -> Iterator[Graph]:
    """Lends the graph, and then warns of the edges that the answer may lack."""
    with graph_of(snapshot, os.path.basename(call.root), load_language) as graph:
        yield graph
        warn_of_losses(call, graph.losses.found)


def locate_symbol(call: Call, snapshot: Snapshot, written: str) -> tuple[str, Symbol | None]:
    """With its file. An id that a fresh snapshot has as it is written needs no look at the disk."""
    path, qualified = split_id(written, lambda path: snapshot.live_row(path) is not None)
    row = None if call.stale or call.session.command_line or not qualified else snapshot.live_row(path)
    if row is not None and not snapshot.files.string("problem", row):
        for at in range(*snapshot.first_symbol[row : row + 2].tolist()):
            if snapshot.symbols.string("qualified", at) == qualified:
                return path, snapshot.symbol(at)
    file, symbol = find_symbol(call, written)
    return file.path, symbol


def vertex_at(graph: Graph, path: str, symbol: Symbol | None) -> Vertex:
    """`symbol` is of the file as it is now, which a stale index may not have."""
    if source := graph.files.at(path):
        if symbol is None:
            return Vertex(source)
        for at in range(source.symbol_count):
            if source.name_of(at) == symbol.name and source.symbol(at).qualified == symbol.qualified:
                return Vertex(source, at)
    raise NotReady(f"The index does not have the latest edits of {path} yet. Repeat the call.", retryAfterMs=_RETRY_MS)


def warn_of_limits(call: Call, source: ParsedFile) -> None:
    language = source.language
    if not load_language(language).has_references:
        call.warn("GRAPH_UNSUPPORTED", f"There is no graph for {language}. Search for the name with must: instead.")
    elif not load_language(language).is_resolved:
        how = "only calls within one file are resolved. Others are matched by name, as `possible`"
        call.warn("GRAPH_UNSUPPORTED", f"In {language}, {how}.")
