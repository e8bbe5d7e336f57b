"""What the operations on the graph share: the vertex that a symbol means, and warnings of what cannot be seen."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from satori.api.replies import Header
from satori.api.view import RepoView
from satori.core.errors import NotReady
from satori.core.ids import SymbolId
from satori.core.wording import first_few
from satori.graph.files import Vertex
from satori.graph.graph import Graph, graph_of
from satori.graph.losses import Cause, Loss
from satori.languages import load_language

_RETRY_MS = 500
_MISSING = "Edges may be missing"
_LOSSES = {
    Cause.RESOLVER_FAILED: f"{_MISSING}: Satori failed to resolve a name at {{}}. Read the code there.",
    Cause.UNREAD: f"{_MISSING}: the code at {{}} could not be parsed. Read it, or search with must:.",
    Cause.UNEXPANDED: f"{_MISSING}: what the macro at {{}} defines could not be parsed. Read the code there.",
    Cause.UNPARSED: f"{_MISSING}: {{}} could not be parsed at all. `file_outline` says why; search with must:.",
    Cause.BROKEN_PROJECT_FILE: f"{_MISSING}: {{}} could not be parsed, so imports may lead nowhere. Mend its syntax.",
    Cause.OUT_OF_TIME: "Resolving ran out of time, so callers, callees and tests may be missing. Repeat the call.",
}


@contextmanager
def open_graph(repo: RepoView, header: Header) -> Iterator[Graph]:
    """Lend the graph, and then warn of the edges that the answer may lack."""
    with graph_of(repo.snapshot, repo.name, load_language) as graph:
        yield graph
        warn_of_losses(graph.losses.found, header)


def vertex_of(graph: Graph, symbol_id: SymbolId) -> Vertex:
    """The id is from the file as it is now, which a stale index may not have."""
    if file := graph.files.at(symbol_id.file):
        if not symbol_id.qualified:
            return Vertex(file)
        symbol = file.find_symbol(symbol_id.qualified)
        if symbol is not None:
            return Vertex(file, symbol)
    message = f"The index does not have the latest edits of {symbol_id.file} yet. Repeat the call."
    raise NotReady(message, retryAfterMs=_RETRY_MS)


def warn_of_language(language: str, header: Header) -> None:
    """Warn if the language has no graph, or only part of one."""
    if not load_language(language).has_references:
        header.warn("GRAPH_UNSUPPORTED", f"There is no graph for {language}. Search for the name with must: instead.")
    elif not load_language(language).is_resolved:
        how = "only calls within one file are resolved. Others are matched by name, as `possible`"
        header.warn("GRAPH_UNSUPPORTED", f"In {language}, {how}.")


def warn_of_losses(losses: Collection[Loss], header: Header) -> None:
    """Give one warning for each cause."""
    for cause, message in _LOSSES.items():
        if places := sorted((loss.path, loss.line) for loss in losses if loss.cause is cause):
            listed = first_few([f"{path}:{line}" if line else path for path, line in places])
            header.warn("GRAPH_PARTIAL", message.format(listed))
