"""Holds what the parts of a run share: its settings, the questions, and a way to set a contender up."""

import csv
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from benchmarks.contenders import Contender

C = TypeVar("C", bound=Contender)


class Question(NamedTuple):
    question: str
    pattern: str  # What an agent would give ripgrep instead.


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def read_questions(path: Path) -> list[Question]:
    return [Question(**row) for row in read_table(path)]


@dataclass(frozen=True)
class Bench:
    """Holds the options of `benchmarks.compare`, whose help describes them."""

    repository: Path
    model: Path
    programs: dict[str, str]
    questions: list[Question]
    rounds: int
    labelled: list[Path] | None
    seed: int
    edits: int
    peer_edits: int
    peer_cap: float
    sessions: int
    soak_seconds: float
    session_pause: float
    edit_pause: float
    linux: Path | None

    @contextmanager
    def contender(self, kind: type[C], source: Path | None = None) -> Iterator[C]:
        """Set a contender up on a copy of `source`, or of the repository. Its processes and files go afterwards."""
        source = source or self.repository
        print(f"  {kind.name} on {source.name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            contender = kind(self.programs[kind.name.lower()], Path(scratch), source, self.model)
            try:
                yield contender
            finally:
                contender.sandbox.stop()
