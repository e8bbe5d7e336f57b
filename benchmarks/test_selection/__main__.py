"""Asks `change_impact` about functions of real suites, and prints how its `testFiles` compare with coverage."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.client import Client, Json
from benchmarks.sandbox import Sandbox
from benchmarks.test_selection.score import HEADER, Answer, draw, needs_by_symbol, row
from benchmarks.test_selection.suites import SUITES, Coverage
from benchmarks.test_selection.truth import coverage_of, fetch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder for the suites and their coverage")
    parser.add_argument("suites", nargs="*", help="by default, all that are not held out")
    parser.add_argument("--held-out", action="store_true", help="add the suites whose misses are never shown")
    parser.add_argument("--functions", type=int, default=120, help="how many to draw from each suite")
    parser.add_argument("--misses", action="store_true", help="list the files that were needed and not named")
    parser.add_argument("--satori", default=str(Path(sys.executable).with_name("satori")))
    options = parser.parse_args()
    usual = [suite.subject.name for suite in SUITES if options.held_out or not suite.subject.held_out]
    work = options.work.resolve()
    print(HEADER, "|---" * (HEADER.count("|") - 1) + "|", sep="\n")
    for suite in SUITES:
        if suite.subject.name in (options.suites or usual):
            root = fetch(suite, work)
            coverage = coverage_of(suite, root, work)
            answers = _ask(options.satori, root, coverage, options.functions)
            print(row(suite.subject.name, answers, len(coverage)), flush=True)
            if options.misses and not suite.subject.held_out:
                _print_misses(answers)


def _ask(satori: str, root: Path, coverage: Coverage, size: int) -> list[Answer]:
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch, "home"), SATORI_EMBEDDING_PROVIDER="none", SATORI_WAIT_SECONDS="60")
        try:
            with Client([satori, "mcp"], root, sandbox.env) as client:
                client.satori("manage_index", action="create", path=str(root))

                def outline_of(path: str) -> list[Json]:
                    return list(client.satori("file_outline", file=path)["symbols"])

                needs = needs_by_symbol(coverage, outline_of)
                return [
                    Answer(symbol, needs[symbol], client.satori("change_impact", symbol=symbol)["testFiles"])
                    for symbol in draw(needs, size)
                ]
        finally:
            sandbox.stop()


def _print_misses(answers: list[Answer]) -> None:
    for answer in answers:
        if missed := sorted(answer.needed.difference(answer.named)):
            print(f"  {answer.symbol}: {len(missed)} of {len(answer.needed)} missed:", *missed[:3])


if __name__ == "__main__":
    main()
