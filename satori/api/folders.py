"""Where a client works: the folder that it was started in, until its MCP roots say otherwise."""

import os

from satori.core.errors import Invalid
from satori.core.one_look import asked_once
from satori.core.paths import is_inside
from satori.index.roots import holds_home, root_of, work_tree_of
from satori.source import git

is_folder = asked_once(os.path.isdir)
_real_folder = asked_once(os.path.realpath)


class OpenFolders:
    def __init__(self, start: str, is_shell: bool = False) -> None:
        self._start = start
        self._offered: list[str] = []
        self.is_shell = is_shell  # A relative file is looked for in the main folder before the root.
        self.main = start  # A call with no `path` is about this one.
        self.all = [start]
        self.root = ""  # The root of the main folder, once a call has found it.

    def follow(self, roots: list[str]) -> None:
        """Take the client's MCP roots as the folders that it has open."""
        if roots == self._offered:
            return
        folders = [os.path.realpath(root) for root in roots if os.path.isdir(root)]
        main = self._choose(folders)
        if main != self.main:
            self.main = main
            self.root = ""
        self.all = [main, *folders]
        self._offered = roots

    def here(self) -> str:
        """Return the main folder; or its root, while a move or a checkout has taken the subfolder away."""
        return self.root if self.root and not is_folder(self.main) else self.main

    def find_root(self) -> str:
        here = self.here()
        self.root = root_of(here) if here else ""
        return self.root

    def resolve(self, path: str) -> str:
        """Return the absolute path, with no links in it."""
        if not self.main and not os.path.isabs(path):
            raise Invalid("The working directory no longer exists. Give `path` as an absolute path.")
        if path == ".":
            return self.here()
        if path[:2] in ("~", "~/"):
            path = os.path.expanduser(path)
        return _real_path(os.path.join(self.here(), path))

    def _choose(self, folders: list[str]) -> str:
        """The start stays while the client has it open, unless the client has moved to another of its worktrees."""
        if not folders:
            return self._start
        first = folders[0]
        if not os.path.isdir(self._start) or holds_home(self._start):
            return first
        top = work_tree_of(self._start)
        if top and work_tree_of(first) in git.sibling_worktrees(top):
            return first
        is_open = any(is_inside(self._start, folder) for folder in folders)
        return self._start if is_open else first


def _real_path(path: str) -> str:
    """Follow a path's links. Repositories mostly lie side by side, so the folder above is followed only once."""
    folder, name = os.path.split(path)
    if name in ("", ".", "..") or os.path.islink(path):
        return os.path.realpath(path)
    return os.path.join(_real_folder(folder), name)
