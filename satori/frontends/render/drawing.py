"""Draws edges as a Mermaid or a Graphviz diagram. Names from the repository appear only inside escaped labels."""

import re

from satori.api.edges import GraphEdge
from satori.core.ids import SymbolId
from satori.core.wording import size_of

# By confidence, the surest first.
_MERMAID_ARROWS = {"exact": "-->", "likely": "-.->", "possible": "-. ? .->"}
_DOT_STYLES = {"exact": "", "likely": " [style=dashed]", "possible": ' [style=dotted, label="?"]'}

_Nodes = dict[SymbolId, str]
_Arrows = dict[tuple[SymbolId, SymbolId], str]


def draw(language: str, start: SymbolId, edges: list[GraphEdge], omitted: int, unresolved: int = 0) -> list[str]:
    """Several edges between two symbols become the surest of them."""
    arrows: _Arrows = {}
    for edge in edges:
        ends = edge.tail, edge.head
        arrows[ends] = min(arrows.get(ends, "possible"), edge.confidence, key=list(_MERMAID_ARROWS).index)
    symbols = dict.fromkeys([start, *(end for ends in arrows for end in ends)])
    nodes = {symbol: f"n{number}" for number, symbol in enumerate(symbols)}
    comments = [f"{omitted:,} more edges are left out"] if omitted else []
    if unresolved:
        comments.append(f"{unresolved:,} more references are not resolved yet")
    return _mermaid(nodes, arrows, comments) if language == "mermaid" else _dot(nodes, arrows, comments)


def drawing_within(
    language: str, start: SymbolId, edges: list[GraphEdge], omitted: int, budget: int | None, unresolved: int = 0
) -> list[str]:
    """Draw as many of the first edges as fit."""
    total = len(edges) + omitted
    while True:
        lines = draw(language, start, edges, total - len(edges), unresolved)
        if budget is None or not edges or size_of(lines) <= budget:
            return lines
        edges = edges[: len(edges) * 4 // 5]


def doubt_of(edge: GraphEdge, word_for_override: str) -> str:
    """Word the mark of an edge that is less than exact."""
    if edge.confidence == "exact":
        return ""
    why = {"callback": "callback", "request": "request", "override": word_for_override}.get(edge.kind)
    return f" ({edge.confidence}: {why})" if why else f" ({edge.confidence})"


def _mermaid(nodes: _Nodes, arrows: _Arrows, comments: list[str]) -> list[str]:
    lines = ["flowchart LR"]
    for symbol, node in nodes.items():
        label = "<br>".join(map(_as_entities, _label(symbol)))
        lines.append(f'  {node}["{label}"]')
    lines += [f"  {nodes[tail]} {_MERMAID_ARROWS[sure]} {nodes[head]}" for (tail, head), sure in arrows.items()]
    return [*lines, "  style n0 stroke-width:3px", *(f"  %% {comment}" for comment in comments)]


def _dot(nodes: _Nodes, arrows: _Arrows, comments: list[str]) -> list[str]:
    lines = ["digraph satori {", "  rankdir=LR; node [shape=box]; n0 [penwidth=3];"]
    for symbol, node in nodes.items():
        label = r"\n".join(map(_escaped, _label(symbol)))
        lines.append(f'  {node} [label="{label}"];')
    lines += [f"  {nodes[tail]} -> {nodes[head]}{_DOT_STYLES[sure]};" for (tail, head), sure in arrows.items()]
    return [*lines, *(f"  // {comment}" for comment in comments), "}"]


def _label(symbol: SymbolId) -> list[str]:
    return [symbol.qualified, symbol.file] if symbol.qualified else [symbol.file]


def _as_entities(text: str) -> str:
    return re.sub(r"[^\w ./-]", lambda found: f"#{ord(found[0])};", text)


def _escaped(text: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", " ".join(text.replace("&", "&amp;").split()))
