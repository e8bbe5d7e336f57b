"""Scores NDCG@10 and top-1 on labelled queries.

Relevance is binary, and a target counts once, at the first result inside it.

The query file is tab-separated, with the columns `repo`, `query` and `targets` (`FILE` or `FILE:A-B`, joined by `;`).
"""

import json
import math
import subprocess
from pathlib import Path

from benchmarks.bench import read_table
from benchmarks.client import Client
from benchmarks.contenders import Contender, Semble
from benchmarks.samples import Samples
from benchmarks.sandbox import Sandbox

DEPTH = 10
LOCATE_DEPTH = 50
_SHORT_LINES, _SLACK = 60, 1.5
Span = tuple[str, int, float]

# Semble runs in its own environment, through its library, so that it can be asked for ten results with their lines.
_ASK_SEMBLE = f"""
import json, sys
from semble import ContentType, SembleIndex
index = SembleIndex.from_path(sys.argv[1], [ContentType(name) for name in sys.argv[2:]])
found = [index.search(query, top_k={DEPTH}) for query in json.load(sys.stdin)]
print(json.dumps([[(r.chunk.file_path, r.chunk.start_line, r.chunk.end_line) for r in each] for each in found]))
"""


def ask_satori(program: str, sandbox: Sandbox, root: Path, queries: list[str]) -> list[list[Span]]:
    with Client([program, "mcp"], root, sandbox.env) as client:
        client.satori("manage_index", action="create")
        replies = [client.satori("search_codebase", query=q, limit=DEPTH, disclosureLimit=DEPTH) for q in queries]
    return [[(r["file"], r["startLine"], r["endLine"]) for r in reply["results"]] for reply in replies]


def ask_semble(
    program: str, sandbox: Sandbox, root: Path, queries: list[str], content: tuple[str, ...] = ("code",)
) -> list[list[Span]]:
    command = [str(Path(program).with_name("python")), "-c", _ASK_SEMBLE, str(root), *content]
    run = subprocess.run(
        command, env=sandbox.env, input=json.dumps(queries), capture_output=True, text=True, check=True
    )
    return list(json.loads(run.stdout.splitlines()[-1]))


def score(contender: Contender, corpus: Path, labels: Path) -> Samples:
    by_repository: dict[str, list[dict[str, str]]] = {}
    for row in read_table(labels):
        by_repository.setdefault(row["repo"], []).append(row)
    samples = Samples()
    ask = ask_semble if isinstance(contender, Semble) else ask_satori
    for repository, rows in by_repository.items():
        answers = ask(contender.program, contender.sandbox, corpus / repository, [row["query"] for row in rows])
        for row, hits in zip(rows, answers, strict=True):
            judge(hits, row["targets"], samples)
    return samples


def judge(hits: list[Span], labels: str, samples: Samples) -> None:
    ndcg, first, _ = grades(hits, [span_of(target) for target in labels.split(";")])
    samples.note("ndcg", ndcg)
    samples.note("top-1", first)


def grades(hits: list[Span], targets: list[Span]) -> tuple[float, float, float]:
    """Return the NDCG, whether a target is first, and whether one is among the first five."""
    ranks = {rank for target in targets if (rank := _first_inside(hits, target)) is not None}
    ndcg = sum(map(_gain, ranks)) / sum(map(_gain, range(min(len(targets), DEPTH))))
    return ndcg, float(0 in ranks), float(any(rank < 5 for rank in ranks))


def located(hits: list[Span], functions: list[Span]) -> dict[str, float]:
    """Tell whether all the files, or all the functions, that a change touched are among the first few."""
    files = list(dict.fromkeys(file for file, _, _ in hits))
    by_file = {f"file@{k}": all(file in files[:k] for file, _, _ in functions) for k in (1, 5)}
    places = [next((at for at, hit in enumerate(hits) if shows(hit, each)), LOCATE_DEPTH) for each in functions]
    return {**by_file, **{f"function@{k}": max(places) < k for k in (1, 5, 10)}}


def shows(hit: Span, function: Span) -> bool:
    """Tell whether a result overlaps a function, and is short or not much longer than it. A whole class is not."""
    overlaps = hit[0] == function[0] and hit[1] <= function[2] and hit[2] >= function[1]
    return overlaps and hit[2] - hit[1] < max(_SHORT_LINES, _SLACK * (function[2] - function[1] + 1))


def span_of(target: str) -> Span:
    file, _, lines = target.partition(":")
    first, _, last = lines.partition("-")
    return (file, int(first), int(last)) if lines else (file, 1, math.inf)


def _first_inside(hits: list[Span], target: Span) -> int | None:
    file, first, last = target
    return next((at for at, hit in enumerate(hits) if hit[0] == file and hit[1] <= last and hit[2] >= first), None)


def _gain(rank: int) -> float:
    return 1 / math.log2(rank + 2)
