"""Runs parts of the benchmark. Each prints its table and its targets, and saves its samples."""

import argparse
import json
import shutil
import sys
from dataclasses import fields
from pathlib import Path
from typing import Protocol

from benchmarks import fresh, release, report, scale, search, soak, warm
from benchmarks.bench import Bench, read_questions
from benchmarks.graph import speed as graph
from benchmarks.samples import Columns


class Part(Protocol):
    PROGRAMS: list[str]
    ROWS: dict[str, report.Row]

    def measure(self, bench: Bench, columns: Columns) -> None: ...

    def targets(self, figures: report.Figures) -> list[report.Target]: ...


PARTS: dict[str, Part] = {
    "search": search,
    "warm": warm,
    "fresh": fresh,
    "graph": graph,
    "release": release,
    "soak": soak,
    "scale": scale,
}
_NEEDED_OPTIONS = {"release": "release", "scale": "linux"}  # A part runs only if its option is given.


def _existing(path: str) -> Path:
    if not Path(path).exists():
        raise argparse.ArgumentTypeError(f"{path} does not exist")
    return Path(path).resolve()


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def _parts(text: str) -> list[str]:
    if unknown := set(text.split(",")) - set(PARTS):
        raise argparse.ArgumentTypeError(f"no part is called {min(unknown)!r}; choose from {','.join(PARTS)}")
    return text.split(",")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("repository", type=_existing, help="in Python")
    add("--parts", type=_parts, help=f"of {','.join(PARTS)}. Without it, all run that have their options")
    add("--model", type=_existing, required=True, help="a Model2Vec folder, for Satori and Semble")
    for name in search.PROGRAMS:
        add(f"--{name}", default=name, metavar="PROGRAM")
    add("--questions", type=_existing, default=Path(__file__).with_name("django.tsv"), help="about the repository")
    add("--rounds", type=_count, default=3, help="how often a build, or a start, is repeated")
    add("--seed", type=int, default=0, help="chooses the files and the edits")
    add("--out", type=Path, default=Path(__file__).with_name("out"), help="for the samples and the plot")
    add("--labelled", type=_existing, nargs=2, metavar=("CORPUS", "QUERIES"), help="search: also score ranking")
    add("--edits", type=_count, default=200, help="fresh, release, scale: at least this many edits for Satori")
    add("--peer-edits", type=_count, default=16, help="fresh: at least this many for each peer")
    add("--peer-cap", type=float, default=20, metavar="SECONDS", help="fresh: how long to poll a peer for one edit")
    add("--release", metavar="PROGRAM", help="release: the `satori` of the last release")
    add("--sessions", type=_count, default=50, help="soak: sessions at once")
    add("--soak-seconds", type=_count, default=600, metavar="SECONDS", help="soak: its duration")
    add("--session-pause", type=float, default=1, metavar="SECONDS", help="soak: mean time between a session's calls")
    add("--edit-pause", type=float, default=0.1, metavar="SECONDS", help="soak: mean time between edits")
    add("--linux", type=_existing, metavar="FOLDER", help="scale: the kernel's source, which is copied to TMPDIR")
    return parser


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    lacking = {name: option for name, option in _NEEDED_OPTIONS.items() if not getattr(options, option)}
    names = options.parts or [name for name in PARTS if name not in lacking]
    for name in names:
        if name in lacking:
            parser.error(f"the part {name} needs --{lacking[name]}")
    options.programs = {}
    for program in (program for name in names for program in PARTS[name].PROGRAMS):
        if (found := shutil.which(getattr(options, program))) is None:
            parser.error(f"{getattr(options, program)} is not installed; benchmarks/run installs the peers")
        options.programs[program] = str(Path(found).absolute())
    options.questions = read_questions(options.questions)
    bench = Bench(**{field.name: getattr(options, field.name) for field in fields(Bench)})
    options.out.mkdir(parents=True, exist_ok=True)
    for name in names:
        _run(name, bench, options.out)


def _run(name: str, bench: Bench, out: Path) -> None:
    print(f"{name}:", file=sys.stderr)
    part = PARTS[name]
    columns: Columns = {}
    try:
        part.measure(bench, columns)
    finally:  # A failure late in a long part keeps what came before it.
        (out / f"{name}.json").write_text(json.dumps(columns))
    figures = report.summarize(part.ROWS, columns)
    tables = report.table(part.ROWS, figures, list(columns)), report.verdicts(part.targets(figures))
    print(f"## {name}", *tables, sep="\n\n", end="\n\n", flush=True)
    if name == "search":
        report.plot(part.ROWS, figures, out / "benchmarks.png")
        print(f"Plot: {out / 'benchmarks.png'}\n")


if __name__ == "__main__":
    main()
