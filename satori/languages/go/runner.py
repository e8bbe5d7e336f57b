"""Spells the commands for `go test`."""

import re
from collections.abc import Sequence

from satori.graph.files import ParsedFile
from satori.graph.runners import Command, Holds, ProjectFiles, Run, relative, text_of
from satori.languages.go.platforms import constraint, own_tags

_MAX_NAME = 150  # A much longer one is cut short in the index, and would then match no test.
_TEST = re.compile(r"(?:Test|Example|Fuzz)(?![a-z])\w*")
_BUILD_LINE = re.compile(r"^//go:build (.*)", re.MULTILINE)


class GoRunner:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project

    def holds(self, file: ParsedFile) -> Holds:
        if not file.path.endswith("_test.go") or "testdata" in file.folder.split("/"):
            return Holds.SHARED_TESTS if file.has_blocks else Holds.NO_TESTS
        return Holds.TESTS if file.has_blocks or _tests(file, "function", "method") else Holds.NO_TESTS

    def run_of(self, file: ParsedFile) -> Run | None:
        cwd = self._project.nearest(file.folder, "go.mod")
        if cwd is None:
            return None
        build_line = _BUILD_LINE.search(text_of(file))
        tags = own_tags(constraint(build_line[1], file.path)) if build_line else []
        options = [f"-tags={','.join(tags)}"] if tags else []
        package = "." if file.folder == cwd else f"./{relative(file.folder, cwd)}"
        command = Command(cwd, ("go", "test", *options, package), _only, may_run_all=True)
        names = _tests(file, "function")
        # A suite's methods, and blocks outside a test, are run by a function that any file of the package may have.
        outer = (file.parent_of(at) for at in range(file.symbol_count) if file.kind_of(at) == "test")
        has_loose_blocks = any(at < 0 or (file.kind_of(at) != "test" and file.name_of(at) not in names) for at in outer)
        runs_others = "TestMain" in names or has_loose_blocks or _tests(file, "method")
        return Run(command, [] if runs_others or max(map(len, names), default=0) > _MAX_NAME else names)


def _tests(file: ParsedFile, *kinds: str) -> list[str]:
    return [symbol.name for symbol in file.symbols if symbol.kind in kinds and _TEST.fullmatch(symbol.name)]


def _only(names: Sequence[str]) -> list[str]:
    return ["-run", f"^({'|'.join(names)})$"]
