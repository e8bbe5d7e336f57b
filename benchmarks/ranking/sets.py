"""Gathers the repositories and the tasks that ranking is fitted to and judged on."""

import json
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.bench import read_table
from benchmarks.graph.download import download
from benchmarks.graph.truth import Subject
from benchmarks.quality import Span, grades, located, span_of
from benchmarks.ranking.patches.tasks import make_tasks
from benchmarks.ranking.undocumented import Question, undocument

PUBLISHED, MODEL_LABELLED, OWNERS = "published", "model-labelled", "owners"
ISSUES, COMMITS, SUBJECTS, REPORTS = CHANGES = "issues", "commits", "patch subjects", "patch reports"
ABSENT, TESTS = "absent", "tests"  # Categories of questions.
OWNER_QUESTIONS = 50  # From each repository.
_FEWEST_OWNER_QUESTIONS = 25
_MAX_QUERY_CHARS = 20_000
_SHARES_CODE_WITH = {"incus": "lxd", "gosa-plugins-systems": "gosa"}
_HERE = Path(__file__).parent


class Case(NamedTuple):
    category: str
    query: str
    targets: list[Span]  # Empty if the repository has no answer.


class Repository(NamedTuple):
    set: str
    project: str  # Its releases and copies are left out of a fit together.
    root: Path
    held_out: bool  # No weight was fitted to it, and none of its failures was read.
    cases: list[Case]
    language: str = ""

    def grade(self, case: Case, symbols: list[Span]) -> dict[str, float]:
        """Grade an answer.

        If the target is a symbol, only that counts: not the class around it, nor a member within it.
        """
        if self.set in CHANGES:
            return located(symbols, case.targets)
        if self.set == OWNERS:
            symbols = [symbol if symbol in case.targets else ("", 0, 0) for symbol in symbols]
        return dict(zip(("NDCG@10", "top-1", "top-5"), grades(symbols, case.targets), strict=True))

    def rows(self, case: Case) -> list[str]:
        """Return the rows of a table of grades in which a case counts."""
        group = f"{self.set}, held out" if self.held_out else self.set
        if case.category in (ABSENT, TESTS):
            return [f"{group}: {case.category}"]
        return [group, *(f"{group}: {part}" for part in (case.category, self.language) if part)]


def repositories(work: Path, corpus: Path, labels: Path) -> list[Repository]:
    """List the repositories of every set.

    The folder `labels` has the published tasks for `corpus`: queries.tsv, issues.jsonl and commits.jsonl.
    """
    published = _cases(labels / "queries.tsv")
    found = [Repository(PUBLISHED, name, corpus / name, False, cases) for name, cases in published.items()]
    cases = _cases(_HERE / "queries.tsv")
    for row in read_table(_HERE / "sources.tsv"):
        release: list[Any] = [row[column] for column in ("repo", "language", "kind", "package", "version", "subfolder")]
        subject = Subject(*release)
        root = download(subject, work / "sources")
        held_out = row["use"] == "held out"
        found.append(Repository(MODEL_LABELLED, subject.name, root, held_out, cases[subject.name], row["language"]))
    patches = make_tasks(work / "patches")
    return [
        *found,
        *_undocumented(work / OWNERS, found),
        *_changes(ISSUES, labels / "issues.jsonl", corpus),
        *_changes(COMMITS, labels / "commits.jsonl", corpus),
        *_changes(SUBJECTS, patches.subjects, patches.trees),
        *_changes(REPORTS, patches.reports, patches.trees),
    ]


def _cases(labels: Path) -> dict[str, list[Case]]:
    cases: dict[str, list[Case]] = {}
    for row in read_table(labels):
        targets = [span_of(target) for target in (row["targets"] or "").split(";") if target]
        cases.setdefault(row["repo"], []).append(Case(row["category"], row["query"], targets))
    return cases


def _undocumented(folder: Path, originals: list[Repository]) -> Iterator[Repository]:
    """Yield a copy of each repository without its doc comments, whose first sentences are the questions."""
    for original in originals:
        copy = folder / original.project
        saved = folder / f"{original.project}.json"
        if not saved.exists():
            saved.write_text(json.dumps(undocument(original.root, copy, OWNER_QUESTIONS, seed=0)))
        questions = [Question(*values) for values in json.loads(saved.read_text())]
        if len(questions) >= _FEWEST_OWNER_QUESTIONS:
            cases = [Case("", each.text, [(each.file, each.first, each.last)]) for each in questions]
            yield Repository(OWNERS, original.project, copy, original.held_out, cases)


def _changes(name: str, tasks: Path, trees: Path) -> Iterator[Repository]:
    """Read descriptions of changes, each with the functions that were then changed."""
    cases: dict[tuple[str, bool], list[Case]] = defaultdict(list)
    for task in map(json.loads, tasks.read_text().splitlines()):
        targets: list[Span] = [(file, first, last) for file, first, last in task["functions"]]
        cases[task["tree"], task.get("heldOut", False)].append(Case("", task["text"][:_MAX_QUERY_CHARS], targets))
    for (tree, held_out), of_tree in cases.items():
        project = tree.partition("==")[0]
        yield Repository(name, _SHARES_CODE_WITH.get(project, project), _tree(trees, tree), held_out, of_tree)


def _tree(trees: Path, name: str) -> Path:
    """Return a task's tree. One that is written PACKAGE==VERSION is a wheel, which is downloaded."""
    root = trees / name.replace("==", "-")
    if "==" in name and not root.exists():
        with tempfile.TemporaryDirectory() as scratch:
            options = ["--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--dest", scratch]
            subprocess.run([sys.executable, "-m", "pip", "download", *options, name], check=True)
            zipfile.ZipFile(next(Path(scratch).glob("*.whl"))).extractall(root)
    return root
