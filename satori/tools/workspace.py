"""Where a session works: the folder that it was started in, until its client's roots say otherwise."""

import os

from satori.core.errors import Invalid
from satori.index.roots import holds_home, is_inside, work_tree_of
from satori.launcher.variables import is_unexpanded
from satori.source import git

WORKSPACE = "SATORI_WORKSPACE"


class Workspace:
    def __init__(self, cwd: str, named: str = "") -> None:
        """`named` takes the place of `cwd`, for the clients that start their servers in the home folder."""
        named = named.strip()
        is_named = bool(named) and not is_unexpanded(named)
        self._start = os.path.realpath(os.path.join(cwd, os.path.expanduser(named))) if is_named else cwd
        self._offered: list[str] = []
        self.folder = self._start  # What a call with no `path` is about.
        self.open_folders = [self._start]  # That one, and the others that the client has open.
        self.root = ""  # The root of `folder`, once a call has found it.

    def offer(self, roots: list[str]) -> None:
        """Follows the client's roots."""
        if roots == self._offered:
            return
        folders = [os.path.realpath(root) for root in roots if os.path.isdir(root)]
        folder = self._choose(folders)
        if folder != self.folder:
            self.folder, self.root = folder, ""
        self.open_folders = [folder, *folders]
        self._offered = roots

    def here(self) -> str:
        """Returns its folder; or the root of that, while a move or a checkout has taken the subfolder away."""
        return self.root if self.root and not os.path.isdir(self.folder) else self.folder

    def resolve(self, path: str) -> str:
        if not self.folder and not os.path.isabs(path):
            raise Invalid("The working directory no longer exists. Give `path` as an absolute path.")
        if path == ".":
            return self.here()  # It has no links.
        if path[:2] in ("~", "~/"):
            path = os.path.expanduser(path)
        return os.path.realpath(os.path.join(self.here(), path))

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
