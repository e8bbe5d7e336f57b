"""Asks Satori, over MCP, and Semble every question, and grades their answers."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.client import Client
from benchmarks.quality import DEPTH, LOCATE_DEPTH, ask_semble
from benchmarks.ranking.indexes import SATORI
from benchmarks.ranking.sets import CHANGES, MODEL_LABELLED, PUBLISHED, Repository
from benchmarks.ranking.tables import Grades
from benchmarks.sandbox import Sandbox


def score(repositories: list[Repository], model: Path, semble: str | None) -> Iterator[str]:
    """Ask every question, and yield the lines of a table for each program. Semble gets those that name files."""
    ours, theirs = Grades(), Grades()
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch, "home"), SATORI_EMBEDDING_MODEL=str(model), SEMBLE_MODEL_NAME=str(model))
        try:
            for repository in repositories:
                root = repository.root.resolve()
                queries = [case.query for case in repository.cases]
                depth = LOCATE_DEPTH if repository.set in CHANGES else DEPTH
                with Client([SATORI, "mcp"], root, sandbox.env) as client:
                    client.satori("manage_index", action="create")
                    for case in repository.cases:
                        reply = client.satori("search_codebase", query=case.query, limit=depth, disclosureLimit=depth)
                        symbols = [(each["file"], each["startLine"], each["endLine"]) for each in reply["results"]]
                        is_weak = any(warning["code"] == "WEAK_MATCH" for warning in reply["warnings"])
                        ours.add(repository, case, symbols, is_weak)
                    client.satori("manage_index", action="clear")
                if semble and repository.set in (PUBLISHED, MODEL_LABELLED):
                    for case, chunks in zip(repository.cases, ask_semble(semble, sandbox, root, queries), strict=True):
                        theirs.add(repository, case, chunks, None)
        finally:
            sandbox.stop()
    yield from ours.lines("Satori")
    yield from theirs.lines("Semble")
