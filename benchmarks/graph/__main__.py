"""Scores the call graph and the outlines against compilers, on real repositories that it downloads."""

import argparse
import importlib
import pkgutil
import shutil
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.graph import oracles, tables
from benchmarks.graph.answers import Answers, ask_codegraph
from benchmarks.graph.cache import cached, save
from benchmarks.graph.download import download
from benchmarks.graph.score import score
from benchmarks.graph.source import Source
from benchmarks.graph.survey import ask_satori
from benchmarks.graph.truth import Subject, Truth

Oracle = Callable[[Path, Path], Truth]
_FAULTS_SHOWN = 20


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.graph", description=__doc__)
    add = parser.add_argument
    add("work", type=Path, help="for subjects/, tools/ and scores/, and for truth/ and peer/, which are caches")
    add("subjects", nargs="*", metavar="subject", help="or a language. Without any, all run")
    add("--misses", action="store_true", help="list wrong edges, missed sites and missed definitions")
    add("--nominal", action="store_true", help="count an edge to a type that only fits an interface as wrong")
    add("--peer", action="store_true", help="score codegraph too")
    add("--satori", default=str(Path(sys.executable).with_name("satori")), metavar="PROGRAM")
    return parser


def _discover() -> Iterator[tuple[Subject, Oracle]]:
    for module in pkgutil.iter_modules(oracles.__path__):
        try:
            oracle = importlib.import_module(f"{oracles.__name__}.{module.name}")
            yield from [(subject, oracle.truth) for subject in getattr(oracle, "SUBJECTS", ())]
        except Exception as error:
            print(f"The oracle {module.name} does not load: {error!r}", file=sys.stderr)


def _measure(subject: Subject, oracle: Oracle, options: argparse.Namespace) -> tuple[list[tables.Result], list[str]]:
    """Score one subject. Return the results, and the faults that Satori showed."""
    work = options.work.resolve()
    saved = f"{subject.name}.json"
    root = download(subject, work / "subjects")
    tools = work / "tools"
    tools.mkdir(exist_ok=True)
    truth = cached(work / "truth" / saved, Truth, lambda: oracle(root, tools))
    if not options.nominal:
        truth.overrides += truth.fits
    answers = {"Satori": ask_satori(options.satori, root, truth.files)}
    if options.peer:
        answers["codegraph"] = cached(work / "peer" / saved, Answers, lambda: ask_codegraph(root, tools))
    source = Source(root)
    scores = {tool: score(truth, own, source) for tool, own in answers.items()}
    if options.misses and subject.held_out:
        print(f"{subject.name} is held out: its misses are not shown", file=sys.stderr)
    elif options.misses:
        print(f"## {subject.name}", *tables.misses(scores["Satori"], source), sep="\n", end="\n\n")
    save(work / "scores" / saved, {tool: own.counts for tool, own in scores.items()})
    results = [tables.Result(subject, truth.oracle, tool, own.counts) for tool, own in scores.items()]
    return results, answers["Satori"].faults


def main() -> int:
    parser = _parser()
    options = parser.parse_intermixed_args()
    if (program := shutil.which(options.satori)) is None:
        parser.error(f"{options.satori} is not installed")
    options.satori = str(Path(program).absolute())
    known = dict(_discover())
    asked = set(options.subjects)
    names = {name for subject in known for name in (subject.name, subject.language)}
    if unknown := asked - names:
        parser.error(f"no subject is called {min(unknown)!r}; choose from {' '.join(sorted(names))}")
    results = []
    status = 0
    for subject in (subject for subject in known if not asked or asked & {subject.name, subject.language}):
        print(f"{subject.name}:", file=sys.stderr)
        try:
            own, faults = _measure(subject, known[subject], options)
        except Exception:  # A compiler that is missing must not cost the other languages their scores.
            own = []
            faults = [traceback.format_exc()]
        results += own
        if faults:
            status = 1
            print(f"  faults: {len(faults)}", *faults[:_FAULTS_SHOWN], sep="\n  ", file=sys.stderr)
    print(tables.by_subject(results), tables.by_language(results), sep="\n\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
