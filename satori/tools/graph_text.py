"""Words a `call_graph` reply: the edges by file, and what was left out, with the call that lists it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from satori.graph.edges import Edge
from satori.graph.files import Vertex
from satori.graph.resolving.resolver import Confidence
from satori.graph.walk import Walk
from satori.source.ids import files_in, split_id
from satori.tools.call import Call
from satori.tools.drawing import draw
from satori.tools.text import count, fitting, spell_call
from satori.tools.tool import Fields

MAX_EDGES = 5000
MAX_TEXT_CHARS = 160
_CLOSING_CHARS = 900  # Kept free, for each direction, for the lines that say what is missing.
_EXPORTS_CHARS = 2000
_READ_KINDS = ("constant", "field", "type", "interface")

# By relation: what an edge into the symbol is called, and one out of it.
_NOUNS = {"calls": ("caller", "callee"), "imports": ("importer", "import"), "inherits": ("heir", "base")}
_UNSEEN = {
    "calls": "calls by reflection, from a framework, a template or configuration",
    "imports": "imports by a computed name, or from configuration",
    "inherits": "types made at run time",
}


class Side(Struct):
    """One direction of a reply."""

    walk: Walk
    offset: int
    shown: dict[Edge, Fields]

    @staticmethod
    def of(walk: Walk, offset: int, limit: int) -> Side:
        edges = ((edge, depth) for depth, level in enumerate(walk.levels, 1) for edge in level)
        return Side(
            walk, offset, {edge: _describe(edge, depth) for edge, depth in islice(edges, offset, offset + limit)}
        )

    @property
    def direction(self) -> str:
        return "callers" if self.walk.inward else "callees"


def _describe(edge: Edge, depth: int) -> Fields:
    line, raw, column = edge.source.line_at(edge.at)
    return {
        "from": edge.tail.id,
        "to": edge.head.id,
        "file": edge.source.path,
        "line": line,
        "text": _around(raw, column),
        "confidence": edge.confidence.name.lower(),
        "kind": edge.kind,
        "name": edge.name,
        "toLine": edge.head.line,
        "depth": depth,
    }


def _around(line: bytes, column: int) -> str:
    if len(text := line.decode(errors="replace").strip()) <= MAX_TEXT_CHARS:
        return text
    before = len(line[:column].decode(errors="replace").lstrip())
    start = max(0, min(before - MAX_TEXT_CHARS // 2, len(text) - MAX_TEXT_CHARS))
    end = start + MAX_TEXT_CHARS
    return f"{'…' * (start > 0)}{text[start:end]}{'…' * (end < len(text))}"


class GraphText:
    def __init__(
        self, call: Call, start: Vertex, sides: list[Side], exports: list[Fields] | None, asked: Fields
    ) -> None:
        self._call, self._start, self._sides, self._exports = call, start, sides, exports
        self._relation: str = asked["relation"]
        defaults = {"relation": "calls", "depth": 1, "minConfidence": "likely"}
        self._asked = {name: value for name, value in asked.items() if defaults.get(name) != value}

    def recommend(self) -> None:
        """The next step is the first that the text would name."""
        for side in reversed(self._sides):
            self._weaker(side)
            self._omitted(side, len(side.shown))

    def lines(self, budget: int) -> list[str]:
        start = self._start
        head = start.id if start.kind == "file" else f"{start.id}  ({start.line}: {start.facts.signature})"
        lines = [head, *self._export_lines()]
        budget -= sum(len(line) + 1 for line in lines) + (_CLOSING_CHARS + 3 * len(start.id)) * len(self._sides)
        blocks = [list(self._blocks(side)) for side in self._sides]
        needs = [sum(len(block) + 1 for block in own) for own in blocks]
        for at, side in enumerate(self._sides):
            kept = fitting(blocks[at], max(budget // (len(needs) - at), budget - sum(needs[at + 1 :])))
            budget -= sum(len(block) + 1 for block in kept)
            lines += [self._title(side), *kept, *self._weaker(side), *self._omitted(side, len(kept))]
        return lines

    def drawing(self, language: str, fields: Fields, budget: int) -> list[str]:
        """Whole on the command line. For an agent it has as many edges as fit."""
        edges, total = fields["edges"], len(fields["edges"]) + fields["omittedEdgeCount"]
        while True:
            lines = draw(language, self._start.id, edges, total - len(edges), files_in(self._call.root))
            if self._call.session.command_line or not edges or len(fitting(lines, budget)) == len(lines):
                return lines
            edges = edges[: len(edges) * 4 // 5]

    def _title(self, side: Side) -> str:
        noun, edges = _NOUNS[self._relation][not side.walk.inward], side.walk.edges
        if not edges and side.walk.inward and self._relation == "calls" and self._start.kind in _READ_KINDS:
            step = spell_call("change_impact", {"symbol": self._start.id}, self._call.session.command_line)
            return f"No callers found, which is no proof that it is unused. For the places that name it: {step}"
        if not edges and side.walk.inward:
            unseen = f"{_UNSEEN[self._relation]}, and code outside this repository, cannot be seen"
            return f"No {noun}s found. That is no proof that there are none: {unseen}."
        if not edges:
            return f"No {noun}s found in this repository."
        ends = {edge.tail if side.walk.inward else edge.head for edge in edges}
        places = len({(edge.source, edge.at) for edge in edges})
        tests = sum(end.is_test for end in ends)
        title = count(len(ends), noun) + (f" ({tests:,} in tests)" if tests else "")
        title += f", at {count(places, 'place')}" if places > len(ends) else ""
        if side.offset:
            return f"{title}; {'after the first' if side.shown else 'there are no edges past'} {side.offset:,}:"
        return f"{title}:"

    def _blocks(self, side: Side) -> Iterator[str]:
        """One for each edge. It starts with the headings that differ from those of the edge before."""
        depth, heading, place = 1, "", None
        for edge, fields in side.shown.items():
            lines = []
            if fields["depth"] != depth:
                depth = fields["depth"]
                lines.append(f"{depth} steps away:")
            own = fields["file"] if side.walk.inward or self._relation != "calls" else fields["from"]
            if (own != heading or lines) and (side.walk.inward or own != self._start.id):
                lines.append(own)
            heading = own
            lines.append(self._edge_line(side, edge, fields, place == (place := (edge.source, fields["line"]))))
            yield "\n".join(lines)

    def _edge_line(self, side: Side, edge: Edge, fields: Fields, same_line: bool) -> str:
        why = {"callback": ": callback", "override": ": override" if not side.walk.inward else ": through a base"}
        doubt = "" if edge.confidence == Confidence.EXACT else f" ({fields['confidence']}{why.get(edge.kind, '')})"
        if not side.walk.inward:
            return f"  {fields['line']} -> {fields['to']}{doubt}" + ("" if same_line else f"  | {fields['text']}")
        _, owner = split_id(fields["from"], lambda path: path == fields["file"])
        head_file, head_name = split_id(fields["to"], lambda path: path == edge.head.source.path)
        head = "" if edge.head == self._start else f" -> {head_name or head_file}"
        return f"  {fields['line']} {owner}".rstrip() + f"{head}{doubt}  | {fields['text']}"

    def _weaker(self, side: Side) -> list[str]:
        if not (weaker := side.walk.weaker):
            return []
        least = min(edge.confidence for edge in weaker)
        places = len({(edge.source, edge.at) for edge in weaker})
        names = list(dict.fromkeys(edge.name for edge in weaker))
        if least == max(edge.confidence for edge in weaker) == Confidence.POSSIBLE and self._relation == "calls":
            spelled = ", ".join(f"`{name[:40]}(`" for name in names[:4]) + ", …" * (len(names) > 4)
            what = f"{count(places, 'more call')} of {spelled} on unknown receivers, matched by name alone"
        else:
            what = f"{count(places, 'more place')} with less sure edges"
        return [f"{what}: {self._step(side, len(side.walk.edges) + len(weaker), minConfidence=least.name.lower())}"]

    def _omitted(self, side: Side, kept: int) -> list[str]:
        walk, lines = side.walk, []
        if walk.unfollowed:
            lines.append(
                f"{count(walk.unfollowed, 'symbol')} not followed further. Raise `limit`, or ask about one of them."
            )
        if (left := len(walk.edges) - side.offset - kept) > 0:
            lines.append(f"{count(left, 'more edge')}: {self._step(side, left, offset=side.offset + kept)}")
        return lines

    def _step(self, side: Side, edges: int, **more: object) -> str:
        limit = {"limit": min(edges, MAX_EDGES)} if edges > 50 else {}
        return self._call.recommend("call_graph", **self._asked | {"direction": side.direction} | more | limit)

    def _export_lines(self) -> list[str]:
        if not self._exports:
            return []
        names = fitting((export["name"] + "," for export in self._exports), _EXPORTS_CHARS)
        more = (
            f", and {len(self._exports) - len(names):,} more (all are in JSON)"
            if len(names) < len(self._exports)
            else ""
        )
        return [f"{count(len(self._exports), 'export')}: {' '.join(names).rstrip(',')}{more}"]
