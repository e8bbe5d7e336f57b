"""What git knows that ignore files do not say. Without git there are no tracked files, and all else works."""

import functools
import os
import subprocess
import time

from satori.launcher.state import home_folder
from satori.source.reading import read_bytes
from satori.source.stamps import UNSETTLED, Witness

_TIMEOUT_SECONDS = 30


def git_dir(folder: str) -> str | None:
    """The git directory of the work tree whose top level is `folder`."""
    path = os.path.join(folder, ".git")
    if not os.path.isdir(path):
        if not (pointer := _pointer(folder)):
            return None
        path = os.path.join(folder, pointer)
    return path if os.path.lexists(os.path.join(path, "HEAD")) else None


def is_linked_worktree(folder: str) -> bool:
    if directory := git_dir(folder):
        return os.path.exists(os.path.join(directory, "commondir"))
    # Its pointer is absolute, so it dangles once the checkout is moved, or mounted in a container.
    return os.path.basename(os.path.dirname(_pointer(folder))) == "worktrees"


def _pointer(folder: str) -> str:
    line = _first_line(os.path.join(folder, ".git"))
    return line.removeprefix("gitdir: ") if line.startswith("gitdir: ") else ""


def top_level_above(folder: str) -> str | None:
    """The nearest top level strictly above. A home folder under git holds dotfiles, and is no project."""
    home = home_folder()
    while (folder := os.path.dirname(folder)) not in ("/", home):
        if git_dir(folder):
            return folder
    return None


def is_submodule(folder: str) -> bool:
    parent = top_level_above(folder)
    if parent is None or is_linked_worktree(folder):
        return False
    lines = _read(os.path.join(parent, ".gitmodules")).splitlines()
    paths = (value.strip().strip('"') for key, _, value in (x.partition("=") for x in lines) if key.strip() == "path")
    return os.path.relpath(folder, parent) in paths


class WorkTree:
    """`directory` is None for a folder that git does not manage."""

    def __init__(self, top: str, witness: Witness) -> None:
        self.top = top
        self.directory = git_dir(top)
        self._witness = witness

    def exclude_files(self) -> list[str]:
        """Ignore files outside the tree, the strongest first."""
        config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        configs, local = [os.path.expanduser("~/.gitconfig"), f"{config_home}/git/config"], []
        if self.directory:
            common = os.path.join(self.directory, _first_line(f"{self.directory}/commondir"))
            configs.append(os.path.join(common, "config"))
            local.append(os.path.join(common, "info/exclude"))
        return [*local, _excludes_file(self.top, self._version(configs)) or f"{config_home}/git/ignore"]

    @functools.cached_property
    def tracked(self) -> frozenset[str]:
        """Tracked files and their folders, from the top level."""
        return _tracked(self.top, self._version([f"{self.directory}/index"])) if self.directory else frozenset()

    def _version(self, paths: list[str]) -> tuple[int, ...]:
        """A cache key that changes with these files."""
        return tuple(time.time_ns() if (s := self._witness.note(path)) == UNSETTLED else s for path in paths)


@functools.lru_cache(maxsize=64)
def _excludes_file(top: str, _version: tuple[int, ...]) -> str:
    path = _git(top, "config", "--path", "core.excludesFile").strip()
    return os.path.join(top, path) if path else ""


@functools.lru_cache(maxsize=16)
def _tracked(top: str, _version: tuple[int, ...]) -> frozenset[str]:
    paths: set[str] = set()
    for path in _git(top, "ls-files", "-z").split("\0"):
        while path and path not in paths:
            paths.add(path)
            path = path.rpartition("/")[0]
    return frozenset(paths)


def _git(top: str, *arguments: str) -> str:
    # A repository's own config can name a program as its file system monitor; and a host started from a git hook
    # inherits variables that point at one repository.
    command = ["git", "-C", top, "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments]
    env = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name[:11] == "GIT_CONFIG_"}
    try:
        run = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(run.stdout)


def _read(path: str) -> str:
    try:
        return os.fsdecode(read_bytes(path, 1_000_000, follow_links=True)).replace("\0", "")
    except OSError:
        return ""


def _first_line(path: str) -> str:
    return _read(path).partition("\n")[0].strip()
