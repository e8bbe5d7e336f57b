"""Notes what a project's evaluation asks about the repository, so that its result can outlast the snapshot."""

from collections.abc import Callable
from typing import TypeVar
from xml.etree.ElementTree import Element

from satori.languages.csharp.builds.files import BuildFiles

T = TypeVar("T")

Answers = dict[tuple[Callable[[BuildFiles, str], object], str], object]  # By question and argument.


class Inputs:
    """An evaluation's only view of the repository. It speaks in paths, which tie nothing to one snapshot."""

    def __init__(self, files: BuildFiles) -> None:
        self._files = files
        self.answers: Answers = {}
        self.has_broken_file = False

    def exists(self, path: str) -> bool:
        return self._ask(BuildFiles.exists, path)

    def matching(self, written: str) -> list[str]:
        return self._ask(BuildFiles.matching, written)

    def projects_called(self, name: str) -> list[str]:
        return self._ask(BuildFiles.projects_called, name)

    def root_of(self, path: str) -> Element | None:
        self._ask(_digest, path)
        source = self._files.files.at(path)
        root = self._files.root_of(source) if source else None
        self.has_broken_file |= root is None
        return root

    def _ask(self, question: Callable[[BuildFiles, str], T], argument: str) -> T:
        answer = self._files.kept(question, self._files, argument)
        self.answers[question, argument] = answer
        return answer


def still_hold(answers: Answers, files: BuildFiles) -> bool:
    """Tell whether a snapshot gives the same answers as an earlier one did."""
    return all(files.kept(question, files, argument) == answer for (question, argument), answer in answers.items())


def _digest(files: BuildFiles, path: str) -> int | None:
    source = files.files.at(path)
    return source.digest if source else None
