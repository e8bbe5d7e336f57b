"""Measures find_references against Pyright and TypeScript (`accuracy`), or beside ripgrep (`django`)."""

import argparse
import shutil
import subprocess
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

from benchmarks.graph.cache import cached
from benchmarks.graph.download import download
from benchmarks.graph.source import Source
from benchmarks.graph.truth import Subject
from benchmarks.references import accuracy, pyright, ripgrep, typescript
from benchmarks.references.answers import answer, indexed
from benchmarks.references.truth import Truth
from benchmarks.report import verdicts

SUBJECTS = [
    Subject("flask", "python", "pypi", "Flask", "3.1.3"),
    Subject("httpx", "python", "pypi", "httpx", "0.28.1"),
    Subject("werkzeug", "python", "pypi", "Werkzeug", "3.1.3", held_out=True),
    Subject("query-core", "typescript", "npm", "@tanstack/query-core", "5.62.0", "src"),
    Subject("mobx", "typescript", "npm", "mobx", "6.13.5", "src"),
    Subject("trpc", "typescript", "npm", "@trpc/server", "10.45.2", "src", held_out=True),
]
_ORACLES = {"python": pyright.truth, "typescript": typescript.truth}
_DJANGO = Path(__file__).parents[2] / "scripts/django"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.references", description=__doc__)
    add = parser.add_argument
    add("work", type=Path, help="for subjects/, tools/ and truth/, which are caches")
    add("part", choices=("accuracy", "django"))
    add("subjects", nargs="*", metavar="subject", help="or a language, for `accuracy`. Without any, all run")
    add("--held-out", action="store_true", help="score the held-out subjects too. Their misses are never shown")
    add("--misses", action="store_true", help="list wrong and missed places")
    add("--django", type=Path, metavar="FOLDER", help="Django's source release. Without it, that is downloaded")
    add("--symbols", type=int, default=200, metavar="N", help="how many to ask about in Django")
    add("--satori", default=str(Path(sys.executable).with_name("satori")), metavar="PROGRAM")
    return parser


def prepare(subject: Subject, work: Path) -> tuple[Path, Truth]:
    """Return a subject's root and its truth. Both are kept for the next run."""
    root = download(subject, work / "subjects")
    tools = work / "tools"
    tools.mkdir(exist_ok=True)
    compute = partial(_ORACLES[subject.language], root, tools)
    return root, cached(work / "truth" / f"{subject.name}.json", Truth, compute)


def _score(subjects: list[Subject], options: argparse.Namespace) -> None:
    by_subject = {}
    by_kind = defaultdict(list)
    for subject in subjects:
        root, truth = prepare(subject, options.work.resolve())
        with indexed(options.satori, root) as (client, _):
            scores = [accuracy.score(case, truth.files, answer(client, case.symbol)) for case in truth.cases]
        if subject.held_out:
            by_subject[f"{subject.name} (held out)"] = scores
            continue
        by_subject[subject.name] = scores
        for score in scores:
            by_kind[f"{subject.language} {score.symbol.kind}"].append(score)
        if options.misses:
            print(f"## {subject.name}, by {truth.oracle}", *accuracy.misses(scores, Source(root)), "", sep="\n")
    targets = [target for title, scores in by_subject.items() for target in accuracy.targets(title, scores)]
    print(accuracy.table(by_subject | dict(sorted(by_kind.items()))), verdicts(targets), sep="\n\n")


def main() -> None:
    parser = _parser()
    options = parser.parse_intermixed_args()
    if (program := shutil.which(options.satori)) is None:
        parser.error(f"{options.satori} is not installed")
    options.satori = str(Path(program).absolute())
    if options.part == "django":
        django = options.django or Path(subprocess.check_output([_DJANGO], text=True).strip())
        ripgrep.compare(options.satori, django.resolve(), options.symbols, options.misses)
        return
    offered = [subject for subject in SUBJECTS if options.held_out or not subject.held_out]
    names = {name for subject in offered for name in (subject.name, subject.language)}
    asked = set(options.subjects) or names
    if unknown := asked - names:
        parser.error(f"{min(unknown)!r} is unknown or needs --held-out; choose from {' '.join(sorted(names))}")
    _score([subject for subject in offered if asked & {subject.name, subject.language}], options)


if __name__ == "__main__":
    main()
