"""What git knows that ignore files do not say. Without git there are no tracked files, and all else works."""

import functools
import math
import os
import subprocess
import time
from bisect import bisect_left
from contextlib import suppress

from satori.launcher.state import home_folder
from satori.source.reading import read_bytes
from satori.source.stamps import UNSETTLED, Witness, stamp_path

_TIMEOUT_SECONDS = 30
_RETRY_SECONDS = 10


class GitFailed(Exception):
    """Git is missing, refuses the repository, or was killed. With `status` 1, it only answered no."""

    def __init__(self, why: str, status: int | None = None) -> None:
        super().__init__(why)
        self.status = status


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


def common_dir(top: str) -> str | None:
    """The git directory that all work trees of its repository share."""
    directory = git_dir(top)
    return directory and os.path.realpath(os.path.join(directory, _first_line(f"{directory}/commondir")))


def sibling_worktrees(top: str) -> list[str]:
    """The other work trees of its repository."""
    if not (common := common_dir(top)):
        return []
    pointers = [common]
    with suppress(OSError):
        for name in os.listdir(f"{common}/worktrees"):
            pointers.append(os.path.join(common, "worktrees", name, _first_line(f"{common}/worktrees/{name}/gitdir")))
    tops = (os.path.realpath(os.path.dirname(path)) for path in pointers if os.path.basename(path) == ".git")
    return [other for other in tops if other != top]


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

    def __init__(self, top: str, directory: str | None, witness: Witness) -> None:
        self.top = top
        self.directory = directory
        self._witness = witness
        self._tracked: list[bytes] | None = None  # Sorted. Git is asked only once a verdict depends on it.
        self._index_stamp = UNSETTLED
        self._retry_at = math.inf

    def exclude_files(self) -> list[str]:
        """Ignore files outside the tree, the strongest first."""
        config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        configs, local = [os.path.expanduser("~/.gitconfig"), f"{config_home}/git/config"], []
        if self.directory:
            common = os.path.join(self.directory, _first_line(f"{self.directory}/commondir"))
            configs.append(os.path.join(common, "config"))
            local.append(os.path.join(common, "info/exclude"))
        return [*local, _excludes_file(self.top, self._version(configs)) or f"{config_home}/git/ignore"]

    def tracks(self, path: str) -> bool:
        """A file, or any file in a folder. `path` is from the top level."""
        if not self.directory:
            return False
        if self._tracked is None:
            self._tracked = self._read_index()
        tracked, name = self._tracked, os.fsencode(path)
        at, inside = bisect_left(tracked, name), bisect_left(tracked, name + b"/")
        return tracked[at : at + 1] == [name] or (inside < len(tracked) and tracked[inside].startswith(name + b"/"))

    def index_changed(self) -> bool:
        if self._tracked is None:
            return False
        return self._index_stamp == UNSETTLED or self._index_stamp != self._stamp() or time.monotonic() > self._retry_at

    def reread_index(self) -> list[str]:
        """The files that have become tracked, or no longer are."""
        if not self.index_changed():
            return []
        old, self._tracked = self._tracked or [], self._read_index()
        return [] if old == self._tracked else [os.fsdecode(path) for path in set(old) ^ set(self._tracked)]

    def _stamp(self) -> int:
        return stamp_path(f"{self.directory}/index", time.time_ns())

    def _read_index(self) -> list[bytes]:
        self._index_stamp, self._retry_at = self._stamp(), math.inf
        try:
            return _tracked(self.top, self._index_stamp or time.time_ns())
        except GitFailed:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            return self._tracked or []

    def _version(self, paths: list[str]) -> tuple[int, ...]:
        """A cache key that changes with these files."""
        return tuple(time.time_ns() if (s := self._witness.note(path)) == UNSETTLED else s for path in paths)


@functools.lru_cache(maxsize=64)
def _excludes_file(top: str, _version: tuple[int, ...]) -> str:
    try:
        path = os.fsdecode(run_git(top, "config", "--path", "core.excludesFile")).strip()
    except GitFailed:  # Which is also how git says that it is not set.
        return ""
    return os.path.join(top, path) if path else ""


@functools.lru_cache(maxsize=4)
def _tracked(top: str, _version: int) -> list[bytes]:
    return run_git(top, "ls-files", "-z").split(b"\0")[:-1]


def run_git(folder: str, *arguments: str, given: bytes = b"") -> bytes:
    """`given` is its input."""
    # A repository's own config can name a program as its file system monitor, or as the transport by which a partial
    # clone fetches what it lacks; and a host started from a git hook inherits variables that point at one repository.
    command = ["git", "-C", folder, "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments]
    env = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name[:11] == "GIT_CONFIG_"}
    env |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        run = subprocess.run(command, env=env, input=given, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except OSError as error:
        raise GitFailed(f"it cannot be run: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise GitFailed(f"it took more than {_TIMEOUT_SECONDS} s") from None
    if run.returncode:
        raise GitFailed(run.stderr.decode(errors="replace").strip().partition("\n")[0][:300], run.returncode)
    return run.stdout


def _read(path: str) -> str:
    try:
        return os.fsdecode(read_bytes(path, 1_000_000, follow_links=True)).replace("\0", "")
    except OSError:
        return ""


def _first_line(path: str) -> str:
    return _read(path).partition("\n")[0].strip()
