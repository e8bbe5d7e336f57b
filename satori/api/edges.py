"""What the operations on the graph share: a symbol's vertex, an edge's record, and warnings of what is not seen."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from msgspec import field

from satori.api.replies import Header, Record
from satori.api.view import RepoView
from satori.core.errors import NotReady
from satori.core.ids import SymbolId
from satori.core.wording import first_few
from satori.graph.edges import Edge
from satori.graph.files import Vertex
from satori.graph.graph import Graph, graph_of
from satori.graph.losses import Cause, Loss
from satori.languages import load_language

MAX_TEXT_CHARS = 160

_RETRY_MS = 500
_MISSING = "Edges may be missing"
_LOSSES = {
    Cause.RESOLVER_FAILED: f"{_MISSING}: Satori failed to resolve a name at {{}}. Read the code there.",
    Cause.UNREAD: f"{_MISSING}: the code at {{}} could not be parsed. Read it, or search with must:.",
    Cause.UNEXPANDED: f"{_MISSING}: what the macro at {{}} defines could not be parsed. Read the code there.",
    Cause.UNPARSED: f"{_MISSING}: {{}} could not be parsed at all. `file_outline` says why; search with must:.",
    Cause.BROKEN_PROJECT_FILE: f"{_MISSING}: {{}} could not be parsed, so imports may lead nowhere. Mend its syntax, "
    "or if it computes its paths, search with must:.",
    Cause.NOT_LINKED: f"{_MISSING}: the name is also used at {{}}, where a package is imported that may be this one. "
    "It is not linked, since its version differs or no dependency on it is declared. Read the code there.",
    Cause.OUT_OF_TIME: "Resolving ran out of time, so callers, callees and tests may be missing. Repeat the call.",
}


class GraphEdge(Record):
    tail: SymbolId = field(name="from")
    head: SymbolId = field(name="to")
    file: str
    line: int
    text: str
    confidence: str
    kind: str
    name: str
    to_line: int
    depth: int
    route: str = ""  # The name of its tail, if that is a route.


@contextmanager
def open_graph(repo: RepoView, header: Header) -> Iterator[Graph]:
    """Lend the graph, and then warn of the edges that the answer may lack."""
    with graph_of(repo.snapshot, repo.name, load_language) as graph:
        yield graph
        warn_of_losses([loss._replace(path=repo.address(loss.path)) for loss in graph.losses.found], header)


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


def describe_edge(edge: Edge, depth: int) -> GraphEdge:
    line, text, column = edge.source.line_at(edge.at)
    return GraphEdge(
        edge.tail.id,
        edge.head.id,
        edge.source.path,
        line,
        _around(text, column),
        edge.confidence.name.lower(),
        edge.kind,
        edge.name,
        edge.head.line,
        depth,
        edge.tail.name if edge.tail.kind == "route" else "",
    )


def address_edges(repo: RepoView, edges: Iterable[GraphEdge]) -> None:
    """Respell the paths of a joined view as addresses. Each record must come only once."""
    for edge in edges if repo.parts else ():
        edge.tail = repo.address_of(edge.tail)
        edge.head = repo.address_of(edge.head)
        edge.file = repo.address(edge.file)


def _around(line: bytes, column: int) -> str:
    """Return the line, or of a long one the part around the column."""
    text = line.decode(errors="replace").strip()
    if len(text) <= MAX_TEXT_CHARS:
        return text
    before = len(line[:column].decode(errors="replace").lstrip())
    start = max(0, min(before - MAX_TEXT_CHARS // 2, len(text) - MAX_TEXT_CHARS))
    end = start + MAX_TEXT_CHARS
    opening = "…" if start > 0 else ""
    closing = "…" if end < len(text) else ""
    return opening + text[start:end] + closing
