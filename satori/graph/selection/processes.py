"""Finds the tests that start the project in another process: as a module, as a script, or by a command's name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.selection import steps
from satori.graph.selection.lines import Lines
from satori.graph.selection.steps import Link

_ByProgram = dict[tuple[str, str], list[Link]]  # By the end of a path without its extension, and a function or "".


def links_from_processes(graph: Graph, head: Vertex, lines: Callable[[ParsedFile], Lines]) -> Iterator[Link]:
    """Yield the tests that start a file's top level, or the function that a command stands for."""
    source = head.source
    rules = source.spec.reach
    if not rules.starts_process or not (head.symbol == NO_SYMBOL or head.kind == "function"):
        return
    key = _programs, source.language
    if key not in graph.found:
        graph.found[key] = _programs(graph, source, lines)
    parts = source.path.rpartition(".")[0].split("/")
    stands_for_folder = parts[-1] == (rules.package_front if head.qualified else rules.package_program)
    for whole in (parts, parts[:-1]) if stands_for_folder else (parts,):
        for first in range(len(whole)):
            is_in_package = first and graph.files.at("/".join([*whole[:first], rules.package_front]) + _suffix(source))
            if not is_in_package:  # `-m json` does not mean `shop/json.py`.
                yield from graph.found[key].get(("/".join(whole[first:]), head.qualified), ())


def _programs(graph: Graph, near: ParsedFile, lines: Callable[[ParsedFile], Lines]) -> _ByProgram:
    rules = near.spec.reach
    commands = dict(_commands(graph, near))
    starting = dict.fromkeys(source for word in rules.starts_process for source in graph.files.holding(word.encode()))
    found: _ByProgram = defaultdict(list)
    for source in starting:
        if source.family != near.family or not Vertex(source).is_test:
            continue
        for match in re.finditer(rules.started_program.encode(), source.text):
            path = match["script"] or (match["module"] or b"").replace(b".", b"/")
            program = (path.decode(), "") if path else commands.get(match["command"])
            if program:
                found[program].append(Link(lines(source).owner_at(match.start()), steps.PROCESS, match.start()))
    return found


def _commands(graph: Graph, near: ParsedFile) -> Iterator[tuple[bytes, tuple[str, str]]]:
    """Yield the name of each command that a manifest declares, with its module's path and its function."""
    paths = (path for manifest in near.spec.conventions.manifests for path in graph.files.paths_called(manifest.name))
    for manifest in filter(None, map(graph.files.at, paths)):
        for match in re.finditer(near.spec.reach.declared_command.encode(), manifest.text):
            yield match["command"], (match["module"].decode().replace(".", "/"), match["function"].decode())


def _suffix(source: ParsedFile) -> str:
    return "." + source.path.rpartition(".")[2]
