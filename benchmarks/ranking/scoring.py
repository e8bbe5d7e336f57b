"""Asks Satori, over MCP, and Semble every question, and grades their answers."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.client import Client
from benchmarks.quality import DEPTH, ask_semble, grades
from benchmarks.ranking.indexes import SATORI
from benchmarks.ranking.sets import OWNERS, PUBLISHED, Case, Repository
from benchmarks.sandbox import Sandbox

_ABSENT, _TESTS = "absent", "tests"


def score(repositories: list[Repository], model: Path, semble: str | None) -> Iterator[str]:
    """Ask every question, and yield the lines of two tables."""
    graded: dict[str, dict[str, list[tuple[float, ...]]]] = defaultdict(lambda: defaultdict(list))
    weak: dict[str, list[bool]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch, "home"), SATORI_EMBEDDING_MODEL=str(model), SEMBLE_MODEL_NAME=str(model))
        try:
            for repository in repositories:
                root = repository.root.resolve()
                queries = [case.query for case in repository.cases]
                with Client([SATORI, "mcp"], root, sandbox.env) as client:
                    client.satori("manage_index", action="create")
                    page = {"limit": DEPTH, "disclosureLimit": DEPTH}
                    replies = [client.satori("search_codebase", query=query, **page) for query in queries]
                    client.satori("manage_index", action="clear")
                peer = ask_semble(semble, sandbox, root, queries) if semble else []
                for at, (case, reply) in enumerate(zip(repository.cases, replies, strict=True)):
                    rows = _rows(repository, case)
                    weak[rows[0]].append(any(warning["code"] == "WEAK_MATCH" for warning in reply["warnings"]))
                    symbols = [(each["file"], each["startLine"], each["endLine"]) for each in reply["results"]]
                    for row in rows if case.targets else ():
                        graded[row]["Satori"].append(repository.grade(case, symbols))
                        if peer:  # It returns chunks, so any that overlaps a target counts.
                            graded[row]["Semble"].append(grades(peer[at], case.targets))
        finally:
            sandbox.stop()
    yield f"{'NDCG@10, top-1, top-5':<44}{'questions':>9}  {'Satori':<19}Semble"
    for row, by_name in sorted(graded.items()):
        cells = (" ".join(f"{fmean(column):.3f}" for column in zip(*each, strict=True)) for each in by_name.values())
        yield f"{row:<44}{len(by_name['Satori']):>9}  {'  '.join(cells)}"
    yield f"\n{'WEAK_MATCH':<44}{'questions':>9}  share"
    yield from (f"{row:<44}{len(flags):>9}  {fmean(flags):.3f}" for row, flags in sorted(weak.items()))


def _rows(repository: Repository, case: Case) -> list[str]:
    """Return the rows of the table in which a question counts."""
    group = repository.set + ("" if repository.set == PUBLISHED else ", held out" if repository.held_out else ", tuned")
    if case.category in (_ABSENT, _TESTS):
        return [f"{group}: {case.category}"]
    return [group, f"{OWNERS if repository.set == OWNERS else group}: {case.category}"]
