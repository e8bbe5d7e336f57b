"""Gathers the repositories and the questions that ranking is tuned and judged on."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.bench import read_table
from benchmarks.graph.download import download
from benchmarks.graph.truth import Subject
from benchmarks.quality import Span, grades, span_of
from benchmarks.ranking.undocumented import Question, undocument

PUBLISHED, MODEL_LABELLED, OWNERS = "published", "model-labelled", "owners"
OWNER_QUESTIONS = 50  # From each repository.
_FEWEST_OWNER_QUESTIONS = 25
_HERE = Path(__file__).parent


class Case(NamedTuple):
    category: str
    query: str
    targets: list[Span]  # Empty if the repository has no answer.


class Repository(NamedTuple):
    set: str
    name: str
    root: Path
    held_out: bool  # No weight was fitted to it, and none of its failures was read.
    cases: list[Case]

    def grade(self, case: Case, symbols: list[Span]) -> tuple[float, float, float]:
        """Grade an answer.

        If the target is a symbol, only that counts: not the class around it, nor a member within it.
        """
        if self.set == OWNERS:
            symbols = [symbol if symbol in case.targets else ("", 0, 0) for symbol in symbols]
        return grades(symbols, case.targets)


def repositories(work: Path, corpus: Path, labels: Path) -> list[Repository]:
    """List the repositories of `corpus` and of `sources.tsv`, and a copy of each without its doc comments.

    `labels` has the published queries for `corpus`.
    """
    found = [Repository(PUBLISHED, name, corpus / name, False, cases) for name, cases in _cases(labels).items()]
    cases = _cases(_HERE / "queries.tsv")
    for row in read_table(_HERE / "sources.tsv"):
        release: list[Any] = [row[column] for column in ("repo", "language", "kind", "package", "version", "subfolder")]
        subject = Subject(*release)
        root = download(subject, work / "sources")
        found.append(Repository(MODEL_LABELLED, subject.name, root, row["use"] == "held out", cases[subject.name]))
    return found + list(_undocumented(work / OWNERS, found))


def _cases(labels: Path) -> dict[str, list[Case]]:
    cases: dict[str, list[Case]] = {}
    for row in read_table(labels):
        targets = [span_of(target) for target in (row["targets"] or "").split(";") if target]
        cases.setdefault(row["repo"], []).append(Case(row["category"], row["query"], targets))
    return cases


def _undocumented(folder: Path, originals: list[Repository]) -> Iterator[Repository]:
    """Yield the copies without doc comments. A question's category is its language."""
    for original in originals:
        copy = folder / original.name
        saved = folder / f"{original.name}.json"
        if not saved.exists():
            saved.write_text(json.dumps(undocument(original.root, copy, OWNER_QUESTIONS, seed=0)))
        questions = [Question(*values) for values in json.loads(saved.read_text())]
        if len(questions) >= _FEWEST_OWNER_QUESTIONS:
            cases = [Case(each.language, each.text, [(each.file, each.first, each.last)]) for each in questions]
            yield Repository(OWNERS, original.name, copy, original.held_out, cases)
