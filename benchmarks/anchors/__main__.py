"""Scores the anchor states `changed` and `gone` against Python's syntax trees, on releases that it downloads."""

import argparse
import shutil
import sys
from pathlib import Path

from benchmarks.anchors import tables
from benchmarks.anchors.functions import read_release
from benchmarks.anchors.oracle import fates, naive_states
from benchmarks.anchors.releases import PAIRS, Pair, download, python_sources
from benchmarks.anchors.survey import ask_satori

_ORACLES = {"promised": tables.promised, "naive": tables.naive}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.anchors", description=__doc__)
    add = parser.add_argument
    add("work", type=Path, help="keeps the wheels")
    add("pairs", nargs="*", type=_pair, metavar="package", help="or any PACKAGE:OLD:NEW. Without any, all five run")
    add("--misses", nargs="?", const="promised", choices=_ORACLES, help="list each disagreement with this oracle")
    add("--satori", default=str(Path(sys.executable).with_name("satori")), metavar="PROGRAM")
    return parser


def _pair(text: str) -> Pair:
    known = {pair.package: pair for pair in PAIRS}
    if text in known:
        return known[text]
    if len(parts := text.split(":")) != len(Pair._fields):
        raise argparse.ArgumentTypeError(f"give PACKAGE:OLD:NEW, or one of {' '.join(known)}")
    return Pair(*parts)


def _measure(pair: Pair, work: Path, program: str) -> list[tables.Case]:
    old_wheel, new_wheel = (download(pair.package, version, work) for version in (pair.old, pair.new))
    old = read_release(python_sources(old_wheel))
    new = read_release(python_sources(new_wheel))
    fate = fates(old, new)
    naive = naive_states(old, new)
    answer = ask_satori(program, old_wheel, new_wheel, old.functions)
    return [tables.Case(function, fate[function], naive[function], answer[function]) for function in old.functions]


def main() -> None:
    parser = _parser()
    options = parser.parse_intermixed_args()
    if (program := shutil.which(options.satori)) is None:
        parser.error(f"{options.satori} is not installed")
    results = {}
    for pair in options.pairs or PAIRS:
        print(pair, file=sys.stderr)
        cases = results[str(pair)] = _measure(pair, options.work, str(Path(program).absolute()))
        if options.misses:
            print(f"## {pair}\n", *tables.misses(cases, _ORACLES[options.misses]), sep="\n", end="\n\n")
    for name, oracle in _ORACLES.items():
        scores = tables.scores(results, oracle)
        causes = tables.causes(results, oracle)
        print(f"## Against the {name} oracle", scores, causes, sep="\n\n", end="\n\n")


if __name__ == "__main__":
    main()
