"""Builds a packet, the text that the model reads of a candidate.

It does not depend on the query, so its vectors serve every question.
"""

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.search.neighbours import neighbours, vertex_of_rows
from satori.search.ranking.ranking import Ranked
from satori.source.filetypes import ROLES
from satori.store.snapshot import Snapshot

# In bytes. The model's time grows with them, and a request of 32 packets must fit the child's socket.
_HEAD, _SIGNATURE, _DOC, _BODY, _NEIGHBOURS = 250, 200, 200, 700, 150


def packet_of(graph: Graph, snapshot: Snapshot, result: Ranked) -> str:
    head = f"{snapshot.path(result.file)} ({ROLES[snapshot.files.item('role', result.file)]})"
    body = _cut(snapshot.chunk_text(result.chunk).decode(errors="replace"), _BODY)
    if result.symbol == NO_SYMBOL:
        return f"{_cut(head, _HEAD)}\n{body}"
    symbol = snapshot.symbol(result.symbol)
    lines = [_cut(f"{head} {symbol.kind} {symbol.qualified}", _HEAD)]
    # The body of a long symbol may be a later chunk, which has neither.
    lines += [line for line in (_cut(symbol.signature, _SIGNATURE), _cut(symbol.doc, _DOC)) if line not in body]
    lines.append(body)
    near = neighbours(graph, snapshot, vertex_of_rows(graph, snapshot, result.file, result.symbol))
    for label, found in (("called by", near.callers), ("calls", near.callees), ("tests", near.tests)):
        if names := ", ".join(_name(each.vertex) for each in found):
            lines.append(f"{label}: {_cut(names, _NEIGHBOURS)}")
    return "\n".join(lines)


def _name(vertex: Vertex) -> str:
    return vertex.source.path if vertex.symbol == NO_SYMBOL else vertex.qualified


def _cut(text: str, size: int) -> str:
    """Return at most that many bytes on one line, since indentation costs tokens and says little."""
    return " ".join(text[: 8 * size].split()).encode()[:size].decode(errors="ignore")
