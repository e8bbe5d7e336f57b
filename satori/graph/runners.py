"""The protocol by which a language says how its tests are run. It only spells commands, and never runs one."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join, upwards

Argv = tuple[str, ...]


class Holds(Enum):
    """Says what a file among the tests is to its runner."""

    TESTS = auto()
    SHARED_TESTS = auto()  # They run through the files that import or inherit them, if there are any.
    NO_TESTS = auto()  # Helpers, fixtures or data.


class Command(NamedTuple):
    """A command without its targets. Targets that have an equal one are run together."""

    cwd: str  # From the top of the repository, which is the empty string.
    argv: Argv
    spell: Callable[[Sequence[str]], Sequence[str]] = list  # Turns targets into the arguments that follow.
    may_run_all: bool = False  # Without targets it runs one package, which is better than several commands for that.


class Run(NamedTuple):
    command: Command
    targets: Sequence[str] = ()  # With none, the command is run as it is.


class ProjectFiles:
    """Reads a project's own files. Text comes from the index alone, so what that withholds is not read.

    Paths are from the `top` of one repository, so a runner sees nothing above or beside that.
    """

    def __init__(self, files: FileIndex, is_on_disk: Callable[[str], bool], top: str) -> None:
        self._files = files
        self._top = top
        self._is_on_disk = is_on_disk
        self._present: dict[str, bool] = {}
        self._texts: dict[str, str] = {}

    def has(self, folder: str, *names: str) -> bool:
        """Tell whether a folder has one of these files. Lock files and launchers count, though they are not indexed."""
        return any(self._exists(join(folder, name)) for name in names)

    def text(self, folder: str, *names: str) -> str:
        """Return the text of these files together. One that is not in the index has none."""
        return "".join(self._text(join(folder, name)) for name in names)

    def names_in(self, folder: str) -> list[str]:
        return [posixpath.basename(path) for path in self._files.paths_in((self._top + folder).rstrip("/"))]

    def nearest(self, folder: str, *names: str) -> str | None:
        """Return the nearest folder, from this one upwards, that has one of these files."""
        return next((each for each in upwards(folder) if self.has(each, *names)), None)

    def _exists(self, path: str) -> bool:
        if path not in self._present:
            self._present[path] = self._is_on_disk(self._top + path)
        return self._present[path]

    def _text(self, path: str) -> str:
        if path not in self._texts:
            source = self._files.at(self._top + path)
            self._texts[path] = text_of(source) if source else ""
        return self._texts[path]


class Runner(Protocol):
    """Knows the test runners of one language. One is made for each reply and repository."""

    def __init__(self, project: ProjectFiles) -> None: ...

    def holds(self, file: ParsedFile) -> Holds: ...

    def run_of(self, file: ParsedFile) -> Run | None:
        """Return what runs at least every test of a file, or None if the project shows no runner that is known."""


def text_of(file: ParsedFile) -> str:
    return bytes(file.text).decode(errors="replace")


def relative(path: str, cwd: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{cwd}")


def as_argument(path: str, cwd: str) -> str:
    """Spell a path so that no program takes it for an option, or for a file of options as in `@FILE`."""
    spelled = relative(path, cwd)
    return spelled if spelled[0].isalnum() or spelled[0] in "._" else f"./{spelled}"


def as_program(path: str, cwd: str) -> str:
    """Spell the path of a program so that it is not looked for on PATH."""
    spelled = as_argument(path, cwd)
    return spelled if "/" in spelled else f"./{spelled}"
