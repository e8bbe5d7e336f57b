"""Edges as a Mermaid or a Graphviz diagram. Names from the repository appear only inside escaped labels."""

import re

from satori.source.ids import IsFile, split_id
from satori.tools.tool import Fields

_ARROWS = {"exact": "-->", "likely": "-.->", "possible": "-. ? .->"}
_STYLES = {"exact": "", "likely": " [style=dashed]", "possible": ' [style=dotted, label="?"]'}


def draw(language: str, start: str, edges: list[Fields], omitted: int, is_file: IsFile | None = None) -> list[str]:
    """Several edges between two symbols become the surest of them."""
    arrows: dict[tuple[str, str], str] = {}
    for edge in edges:
        pair = edge["from"], edge["to"]
        arrows[pair] = min(arrows.get(pair, "possible"), edge["confidence"], key=list(_ARROWS).index)
    nodes = {
        name: f"n{at}" for at, name in enumerate(dict.fromkeys((start, *(end for pair in arrows for end in pair))))
    }
    lines = {name: _label(name, is_file) for name in nodes}
    note = [f"{omitted:,} more edges are left out"] if omitted else []
    if language == "mermaid":
        return [
            "flowchart LR",
            *(f'  {node}["{"<br>".join(map(_entities, lines[name]))}"]' for name, node in nodes.items()),
            *(f"  {nodes[tail]} {_ARROWS[sure]} {nodes[head]}" for (tail, head), sure in arrows.items()),
            "  style n0 stroke-width:3px",
            *(f"  %% {line}" for line in note),
        ]
    labels = {node: r"\n".join(map(_quoted, lines[name])) for name, node in nodes.items()}
    return [
        "digraph satori {",
        "  rankdir=LR; node [shape=box]; n0 [penwidth=3];",
        *(f'  {node} [label="{label}"];' for node, label in labels.items()),
        *(f"  {nodes[tail]} -> {nodes[head]}{_STYLES[sure]};" for (tail, head), sure in arrows.items()),
        *(f"  // {line}" for line in note),
        "}",
    ]


def _label(symbol_id: str, is_file: IsFile | None) -> list[str]:
    path, qualified = split_id(symbol_id, is_file)
    return [qualified, path] if qualified else [path]


def _entities(text: str) -> str:
    return re.sub(r"[^\w ./-]", lambda found: f"#{ord(found[0])};", text)


def _quoted(text: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", " ".join(text.replace("&", "&amp;").split()))
