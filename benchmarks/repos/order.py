"""Scores the labelled queries over five repositories, and in the right one alone."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.client import Client
from benchmarks.quality import DEPTH, grades, span_of
from benchmarks.repos.sets import DRAWS, Case, cases

_ROUNDS = 3


def score(client: Client, corpus: Path, labels: Path) -> Iterator[str]:
    """A result from another repository counts as a miss, however well it answers."""
    yield "| repositories | cases | right repository first | NDCG@10 alone | among five | fall |"
    yield "|---|--:|--:|--:|--:|--:|"
    alone: dict[tuple[str, str], float] = {}
    for draw in DRAWS:
        rows = []
        for case in cases(labels, draw, _ROUNDS):
            key = case.right, case.query
            if key not in alone:
                alone[key] = _ask(client, corpus, case._replace(asked=[case.right]))[1]
            rows.append((*_ask(client, corpus, case), alone[key]))
        first, among, single = map(fmean, zip(*rows, strict=True))
        yield f"| {draw} | {len(rows)} | {first:.1%} | {single:.3f} | {among:.3f} | {single - among:.3f} |"


def _ask(client: Client, corpus: Path, case: Case) -> tuple[bool, float]:
    """Return whether the first result is in the right repository, and the NDCG."""
    own, *others = (str(corpus / name) for name in case.asked)
    reply = client.satori(
        "search_codebase", query=case.query, path=own, repos=others, limit=DEPTH, disclosureLimit=DEPTH
    )
    are_right = [each.get("root", own) == str(corpus / case.right) for each in reply["results"]]
    hits = [
        (each["file"] if is_right else "", each["startLine"], each["endLine"])
        for each, is_right in zip(reply["results"], are_right, strict=True)
    ]
    return any(are_right[:1]), grades(hits, list(map(span_of, case.targets.split(";"))))[0]
