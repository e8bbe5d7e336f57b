"""Asks Satori, through its public tools, for every outline and every call edge of a repository."""

import random
import tempfile
from pathlib import Path

from benchmarks.client import Client, Json
from benchmarks.contenders import Satori
from benchmarks.graph.answers import Answers, Definition, Edge

LIMIT = 5000  # The most that `call_graph` allows.
CALLERS_SAMPLE = 100


class WithoutVectors(Satori):
    def environment(self, model: Path) -> dict[str, str]:
        return {"SATORI_EMBEDDING_PROVIDER": "none"}


def ask_satori(program: str, root: Path, files: list[str]) -> Answers:
    with tempfile.TemporaryDirectory() as scratch:
        satori = WithoutVectors(program, Path(scratch), root, model=Path())
        try:
            with satori.connect() as client:
                client.satori("manage_index", action="create")
                return _Survey(client).of([file for file in files if satori.admits(client, Path(file))])
        finally:
            satori.sandbox.stop()


class _Survey:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._definitions: dict[str, Definition] = {}
        self._faults: list[str] = []

    def of(self, files: list[str]) -> Answers:
        for file in files:
            self._outline(file)
        symbols = [*files, *self._definitions]
        found = [edge for symbol in symbols for edge in self._edges(symbol, "callees")]
        self._compare_callers(found, set(files))
        edges = {Edge(edge["file"], edge["line"], self._target(edge), _note(edge)) for edge in found}
        return Answers(sorted(self._definitions.values()), sorted(edges), self._faults)

    def _ask(self, tool: str, **arguments: object) -> Json:
        try:
            return self._client.satori(tool, **arguments)
        except RuntimeError as error:
            self._faults.append(f"{tool} {arguments}: {error}")
            return {}

    def _outline(self, file: str) -> None:
        for symbol in self._ask("file_outline", file=file).get("symbols", []):
            if symbol["kind"] == "test":  # No compiler knows it, and what holds it has its calls too.
                continue
            definition = Definition(file, symbol["startLine"], symbol["endLine"], symbol["name"])
            self._definitions[symbol["symbolId"]] = definition

    def _edges(self, symbol: str, direction: str) -> list[Json]:
        reply = self._ask("call_graph", symbol=symbol, direction=direction, limit=LIMIT, minConfidence="likely")
        # A route's edge to its handler is no call, so no compiler has it. `benchmarks.routes` scores those.
        return [edge for edge in reply.get("edges", []) if edge["kind"] != "route"]

    def _target(self, edge: Json) -> Definition:
        file = edge["to"].partition("::")[0]
        if edge["to"] not in self._definitions:  # In a file that the oracle did not read.
            self._outline(file)
        return self._definitions.get(edge["to"]) or Definition(file, 1, 1, "")

    def _compare_callers(self, found: list[Json], files: set[str]) -> None:
        """Check that `callers` agrees with `callees`. The score reads only the latter, and so holds for both."""
        sites: dict[str, set[tuple[str, int]]] = {}
        for edge in (edge for edge in found if edge["file"] in files):  # A prototype's body may be in another.
            sites.setdefault(edge["to"], set()).add((edge["file"], edge["line"]))
        # Callers have more: those of a constructor, a prototype or an alias, for which another target stands here.
        answered = set().union(*sites.values())
        chance = random.Random(0)
        pools = (sorted(sites), sorted(self._definitions.keys() - sites.keys())) if found else ()
        for symbol in (symbol for pool in pools for symbol in chance.sample(pool, min(len(pool), CALLERS_SAMPLE))):
            if len(edges := self._edges(symbol, "callers")) == LIMIT:
                continue
            callers = {(edge["file"], edge["line"]) for edge in edges if edge["to"] == symbol and edge["file"] in files}
            for file, line in sorted((callers - answered) | (sites.get(symbol, set()) - callers)):
                side = "callers" if (file, line) in callers else "callees"
                self._faults.append(f"only `{side}` has {file}:{line} -> {symbol}")


def _note(edge: Json) -> str:
    return f"{edge['confidence']} {edge.get('kind', '')}"
