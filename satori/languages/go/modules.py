"""Reads `go.mod` and `go.work`: which folder holds the packages of which import path."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join

_WORD = re.compile(r'"([^"]*+)"|`([^`]*+)`|(//.*+)|([()]|[^\s()]++)')


class Module(NamedTuple):
    path: str
    folder: str
    declared_in: str  # The folder of the `go.mod` or `go.work` that says so.
    is_in_workspace: bool  # A `go.work` says so, which overrules a `go.mod`.


def modules_of(manifests: list[ParsedFile], workspaces: list[ParsedFile]) -> list[Module]:
    """Return each module of the repository, once for every file that names it."""
    found = []
    paths = {}  # Of the module in each folder.
    for source in (*manifests, *workspaces):
        home = source.folder
        is_workspace = source in workspaces
        for directive in directives(source.text.decode(errors="replace")):
            match directive:
                case ["module", path]:
                    paths[home] = path
                    found.append(Module(path, home, home, is_workspace))
                case ["replace", path, *_, "=>", local] if local.startswith("."):
                    found.append(Module(path, _folder(home, local), home, is_workspace))
                case ["use", local] if _folder(home, local) in paths:
                    found.append(Module(paths[_folder(home, local)], _folder(home, local), home, is_workspace))
    return found


def _folder(home: str, written: str) -> str:
    return join(home, written.replace("\\", "/"))


def directives(text: str) -> Iterator[list[str]]:
    """Yield the words of each directive. A line in a block gets the block's keyword."""
    block: list[str] = []
    for line in text.splitlines():
        words = [quoted or raw or bare for quoted, raw, comment, bare in _WORD.findall(line) if not comment]
        if words[-1:] == ["("]:
            block = words[:1]
        elif words == [")"]:
            block = []
        elif words:
            yield block + words
