"""Reads a repository's whole graph through the tools."""


def edges_of(client, symbol, direction, relation="calls", **more):
    arguments = {"direction": direction, "relation": relation, "minConfidence": "possible", "limit": 5000} | more
    reply = client.call("call_graph", symbol=symbol, **arguments)
    assert reply["status"] == "ok" and not reply["omittedEdgeCount"], reply
    return reply["edges"]


def spell(edge):
    kind = f" {edge['kind']}" if edge["kind"] in ("callback", "override") else ""
    tail = edge["from"].removeprefix(edge["file"]).removeprefix("::") or "-"
    return f"{edge['file']}:{edge['line']} {tail} -> {edge['to']} {edge['confidence']}{kind}"


def vertices(client, files):
    outlines = {file: client.call("file_outline", file=file) for file in files}
    outlines = {file: reply["symbols"] for file, reply in outlines.items() if reply["status"] == "ok"}
    return list(outlines), {symbol["symbolId"]: symbol["kind"] for symbols in outlines.values() for symbol in symbols}


def whole_graph(client, files, direction):
    """Ask about each vertex in this direction, and return all the edges by relation."""
    files, symbols = vertices(client, files)
    components = [file for file in files if file.endswith((".vue", ".svelte", ".astro"))]
    callers = [*components, *symbols] if direction == "callers" else [*files, *symbols]
    types = [symbol for symbol, kind in symbols.items() if kind != "method"]
    graph = {}
    for relation, asked in (("calls", callers), ("inherits", types), ("imports", files)):
        edges = [edge for vertex in asked for edge in edges_of(client, vertex, direction, relation)]
        graph[relation] = list({spell(e): e for e in sorted(edges, key=lambda e: (e["file"], e["line"], spell(e)))})
    return graph
