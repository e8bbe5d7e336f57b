"""Turns a list of test files into the commands that run them, the likeliest first."""

import copy
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from msgspec import Struct

from satori.graph.edges import Confidence
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph, OutOfTime
from satori.graph.impact.scope import own_path
from satori.graph.relations import TYPE_KINDS, heirs, importers
from satori.graph.runners import Command, Holds, ProjectFiles, Run, Runner
from satori.source.filetypes import categories

MAX_COMMAND_CHARS = 2000  # A longer list of targets is split, so that a text reply can show a whole command.
_SECONDS = 2  # To find the users of shared tests.


class TestCommand(Struct, frozen=True):
    cwd: str  # From the root, which is ".".
    argv: list[str]


class TestPlan(Struct):
    commands: list[TestCommand] = []
    without_runner: list[str] = []  # The files that may hold tests, and that no command runs.
    helpers: list[str] = []  # The files that hold none.


def plan_tests(graph: Graph, paths: Iterable[str], is_on_disk: Callable[[str], bool]) -> TestPlan:
    """Plan to run every test in these files. `is_on_disk` takes a path from the root."""
    graph.deadline = time.monotonic() + _SECONDS
    runners = _Runners(graph.files, is_on_disk)
    plan = TestPlan()
    chosen: dict[ParsedFile, None] = {}
    for file in filter(None, map(graph.files.at, dict.fromkeys(paths))):
        holds = runners.holds(file)
        if holds == Holds.NO_TESTS:
            plan.helpers.append(file.path)
        else:
            users = _running_users(graph, runners, file) if holds == Holds.SHARED_TESTS else []
            chosen |= dict.fromkeys(users or [file])
    runs = {file.path: runners.run_of(file) for file in chosen}
    plan.without_runner = [path for path, run in runs.items() if run is None]
    plan.commands = list(_commands([run for run in runs.values() if run]))
    return plan


class _Runners:
    """Hands each file to the runner of its language and its repository."""

    def __init__(self, files: FileIndex, is_on_disk: Callable[[str], bool]) -> None:
        self._files = files
        self._is_on_disk = is_on_disk
        self._made: dict[tuple[type[Runner], str], Runner] = {}

    def holds(self, file: ParsedFile) -> Holds:
        if runner := self._of(file):
            return runner.holds(_from_its_top(file))
        return Holds.TESTS if categories()[file.language] in ("source", "script") else Holds.NO_TESTS

    def run_of(self, file: ParsedFile) -> Run | None:
        runner = self._of(file)
        run = runner.run_of(_from_its_top(file)) if runner else None
        return run and run._replace(command=run.command._replace(cwd=(file.top + run.command.cwd).rstrip("/")))

    def _of(self, file: ParsedFile) -> Runner | None:
        if not file.spec.runner:
            return None
        runner_type = file.spec.runner()
        if (runner_type, file.top) not in self._made:
            self._made[runner_type, file.top] = runner_type(ProjectFiles(self._files, self._is_on_disk, file.top))
        return self._made[runner_type, file.top]


def _from_its_top(file: ParsedFile) -> ParsedFile:
    """Return a file with the path that it has when its repository is indexed alone."""
    if not file.top:
        return file
    own = copy.copy(file)
    own.path = own_path(file)
    own.folder = own.path.rpartition("/")[0]
    return own


def _running_users(graph: Graph, runners: _Runners, shared: ParsedFile) -> list[ParsedFile]:
    """Return the files that run a file's shared tests, through any others that only pass them on."""
    found: list[ParsedFile] = []
    passing = [shared]
    seen = {shared}
    with suppress(OutOfTime):  # With none, the file is given to the runner itself.
        for file in passing:
            for user in _users(graph, file):
                if user not in seen:
                    seen.add(user)
                    (found if runners.holds(user) == Holds.TESTS else passing).append(user)
        return found
    return []


def _users(graph: Graph, file: ParsedFile) -> list[ParsedFile]:
    """Return the files of tests that import a file or inherit from its types."""
    types = (Vertex(file, at) for at in range(file.symbol_count) if file.kind_of(at) in TYPE_KINDS)
    edges = [*importers(graph, Vertex(file)), *(edge for base in types for edge in heirs(graph, base))]
    return [edge.source for edge in edges if edge.confidence >= Confidence.LIKELY and edge.tail.is_test]


def _commands(runs: list[Run]) -> Iterator[TestCommand]:
    targets: dict[Command, dict[str, None]] = {}
    for run in runs:
        targets.setdefault(run.command, {}).update(dict.fromkeys(run.targets))
    whole = {run.command for run in runs if not run.targets}
    for command, wanted in targets.items():
        batches = list(_batches(command, list(wanted)))
        if command in whole or (command.may_run_all and len(batches) > 1):
            yield TestCommand(command.cwd or ".", list(command.argv))
        else:
            yield from (TestCommand(command.cwd or ".", [*command.argv, *command.spell(each)]) for each in batches)


def _batches(command: Command, targets: list[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for target in targets:
        if batch and len(" ".join((*command.argv, *command.spell([*batch, target])))) > MAX_COMMAND_CHARS:
            yield batch
            batch = []
        batch.append(target)
    if batch:
        yield batch
