"""Runs Satori, Semble, codegraph and ripgrep on one repository, in turns, and prints a table and a plot."""

import argparse
import csv
import json
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import quality, report
from benchmarks.contenders import Codegraph, Contender, Satori, Semble, time_ripgrep
from benchmarks.sandbox import Sandbox
from benchmarks.speed import Samples, measure

CONTENDERS: dict[str, type[Contender]] = {"Satori": Satori, "Semble": Semble, "codegraph": Codegraph}


def _program(name: str) -> str:
    if (found := shutil.which(name)) is None:
        raise argparse.ArgumentTypeError(f"{name} is not installed; benchmarks/run installs the peers")
    return str(Path(found).absolute())


def _existing(path: str) -> Path:
    if not Path(path).exists():
        raise argparse.ArgumentTypeError(f"{path} does not exist")
    return Path(path).resolve()


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=_existing)
    parser.add_argument("--model", type=_existing, required=True, help="a Model2Vec folder, for Satori and Semble")
    for name in ("satori", "semble", "codegraph", "rg"):
        parser.add_argument(f"--{name}", type=_program, default=name, metavar="PROGRAM")
    parser.add_argument("--questions", type=_existing, default=Path(__file__).with_name("django.tsv"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--labelled", type=_existing, nargs=2, metavar=("CORPUS", "QUERIES"), help="also score ranking")
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("out"))
    return parser.parse_args()


def main() -> None:
    options = _options()
    with options.questions.open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    samples: dict[str, Samples] = {name: {} for name in (*CONTENDERS, "ripgrep")}
    for number in range(1, options.rounds + 1):
        for name, kind in CONTENDERS.items():
            print(f"round {number}: {name}", file=sys.stderr)
            program = getattr(options, name.lower())
            with tempfile.TemporaryDirectory() as scratch:
                contender = kind(program, Path(scratch), options.repository, options.model)
                scoring = Sandbox(Path(scratch, "scoring"), **contender.environment(options.model))
                try:
                    measure(contender, [row["question"] for row in rows], samples[name])
                    if name == "Satori":
                        runs = [time_ripgrep(options.rg, contender.root, row["pattern"]) for row in rows]
                        samples["ripgrep"].setdefault("search", []).extend(runs)
                    if options.labelled and number == 1 and name != "codegraph":
                        samples[name] |= quality.score(name, program, scoring, *options.labelled)
                finally:
                    contender.sandbox.stop()
                    scoring.stop()
            if name != "Satori":  # Only Satori says how long its check took.
                del samples[name]["search, freshness aside"]

    figures = report.summarize(samples)
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "samples.json").write_text(json.dumps(samples))
    report.plot(figures, options.out / "benchmarks.png")
    print(report.table(figures, list(samples)), report.targets(figures), sep="\n\n")
    print(f"\nPlot: {options.out / 'benchmarks.png'}")


if __name__ == "__main__":
    main()
