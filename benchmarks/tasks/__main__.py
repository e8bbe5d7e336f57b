"""Counts the calls and characters until a task's needed lines have been seen, with Satori and with ripgrep.

The tasks are in django.tsv. A `fix` is a bug that Django mended between 5.2.6 and 5.2.12, and needs the lines that were
then changed. Its text and patterns are model-written from the release notes, before the change was read. A `rename`
needs every line that has the name, and `callers` needs the calls outside tests. One rule judges both recipes: a line
has been seen if the call or its reply names the file, and a line of the reply has its number and its start.
"""

import argparse
import re
import statistics
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from benchmarks.bench import read_table
from benchmarks.contenders import Satori
from benchmarks.tasks.recipes import Step, Task, with_ripgrep, with_satori

_START_CHARS = 30


class Cost(NamedTuple):
    is_done: bool
    calls: int
    chars: int

    def __str__(self) -> str:
        return f"{self.calls} calls, {self.chars:,}" + ("" if self.is_done else " (not seen)")


def read_tasks(path: Path) -> list[Task]:
    return [
        Task(row["kind"], row["text"], row["patterns"].split(";"), _lines(row["needed"])) for row in read_table(path)
    ]


def _lines(places: str) -> set[tuple[str, int]]:
    lines = set()
    for place in places.split(";"):
        file, _, numbers = place.partition(":")
        first, _, last = numbers.partition("-")
        lines |= {(file, line) for line in range(int(first), int(last or first) + 1)}
    return lines


def cost_of(root: Path, task: Task, steps: Iterable[Step]) -> Cost:
    starts = {(file, line): _start_of(root / file, line) for file, line in task.needed}
    calls = chars = 0
    for step in steps:
        calls += 1
        chars += len(step.reply)
        starts = {place: start for place, start in starts.items() if start and not _shows(step, *place, start)}
        if not starts:
            break
    return Cost(not starts, calls, chars)


def _start_of(path: Path, line: int) -> str:
    return path.read_text().split("\n")[line - 1].strip()[:_START_CHARS]


def _shows(step: Step, file: str, line: int, start: str) -> bool:
    if file not in step.call and file not in step.reply:
        return False
    return bool(re.search(rf"\b{line}\b.*{re.escape(start)}", step.reply))


def summary(costs: dict[str, list[Cost]]) -> str:
    both = [at for at, pair in enumerate(zip(*costs.values(), strict=True)) if all(cost.is_done for cost in pair)]
    rows: dict[str, list[float]] = {
        "tasks whose lines were seen": [sum(cost.is_done for cost in own) for own in costs.values()],
        f"calls, on the {len(both)} that both did": [sum(own[at].calls for at in both) for own in costs.values()],
        "characters, on those": [sum(own[at].chars for at in both) for own in costs.values()],
        "median characters, on those": [statistics.median(own[at].chars for at in both) for own in costs.values()],
    }
    lines = [f"| | {' | '.join(costs)} |", "|---|--:|--:|"]
    lines += [f"| {title} | {' | '.join(f'{value:,.0f}' for value in values)} |" for title, values in rows.items()]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.tasks", description=__doc__)
    parser.add_argument("django", type=Path, help="the folder of Django 5.2.6")
    parser.add_argument("--model", type=Path, required=True, help="a Model2Vec folder")
    parser.add_argument("--satori", default=str(Path(sys.executable).with_name("satori")))
    options = parser.parse_args()
    costs: dict[str, list[Cost]] = {"Satori": [], "ripgrep and read": []}
    with tempfile.TemporaryDirectory() as scratch:
        satori = Satori(options.satori, Path(scratch), options.django, options.model.resolve())
        try:
            satori.index()
            with satori.connect() as client:
                for task in read_tasks(Path(__file__).with_name("django.tsv")):
                    ours = cost_of(satori.root, task, with_satori(client, task))
                    theirs = cost_of(satori.root, task, with_ripgrep(satori.root, task))
                    costs["Satori"].append(ours)
                    costs["ripgrep and read"].append(theirs)
                    print(f"  {task.kind} {task.text[:40]}: {ours}; ripgrep {theirs}", file=sys.stderr)
        finally:
            satori.sandbox.stop()
    print(summary(costs))


if __name__ == "__main__":
    main()
