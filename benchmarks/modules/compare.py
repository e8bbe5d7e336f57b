"""Judges a tool's edges between files by the compiler's answers."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import Enum
from typing import Any, NamedTuple

from msgspec import Struct

CallGraph = Callable[..., dict[str, Any]]


class Import(NamedTuple):
    file: str
    line: int
    specifier: str
    target: str  # Empty if the compiler finds nothing in the repository.


class Answers(Struct):
    compiler: str
    imports: list[Import]


class Verdict(Enum):
    SAME = "same file"
    OTHER = "other file"
    MISSED = "missed"
    ONE_WAY = "not among its importers"
    NEITHER = "no file for either"
    BEYOND = "a file where the compiler has none"


FAULTS = (Verdict.OTHER, Verdict.MISSED, Verdict.ONE_WAY)


def judge(imports: list[Import], call_graph: CallGraph) -> Iterator[tuple[Verdict, Import, list[str]]]:
    """Yield each import's verdict, with the files that the tool has on its line."""
    asked: dict[tuple[str, str], list[dict[str, Any]]] = {}

    def edges(file: str, direction: str) -> list[dict[str, Any]]:
        if (file, direction) not in asked:
            reply = call_graph(symbol=file, relation="imports", direction=direction, limit=5000)
            asked[file, direction] = reply["edges"]
        return asked[file, direction]

    expected = defaultdict(set)
    for each in imports:
        expected[each.file].add(each.target)
    for each in imports:
        own = edges(each.file, "callees")
        on_line = [edge["to"] for edge in own if edge["line"] == each.line]
        if not each.target or each.target.endswith(".json") or each.target == each.file:  # Data is no module.
            is_beyond = not expected[each.file].issuperset(on_line)
            verdict = Verdict.NEITHER if not is_beyond else Verdict.OTHER if each.target else Verdict.BEYOND
        elif all(edge["to"] != each.target for edge in own):  # A file has one edge to another, however many imports.
            verdict = Verdict.OTHER if on_line else Verdict.MISSED
        else:
            verdict = Verdict.SAME
        if any(all(edge["file"] != each.file for edge in edges(head, "callers")) for head in on_line):
            verdict = Verdict.ONE_WAY
        yield verdict, each, on_line
