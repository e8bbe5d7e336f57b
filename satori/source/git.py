"""Asks git about a work tree. Where git is missing or refuses, its index is read as data."""

import functools
import os
import subprocess
import time
from bisect import bisect_left
from contextlib import suppress

from satori.core.backoff import Backoff
from satori.core.one_look import asked_once
from satori.launcher.state import home_folder
from satori.source.git_index import BadIndex, tracked_paths
from satori.source.reading import read_bytes
from satori.source.stamps import UNSETTLED, ReadSet, stamp_path

_TIMEOUT_SECONDS = 30
_RETRY_SECONDS = 10


class GitFailed(Exception):
    """Git is missing, refuses the repository, or was killed. With `status` 1, it only answered no."""

    def __init__(self, why: str, status: int | None = None, timed_out: bool = False) -> None:
        super().__init__(why)
        self.timed_out = timed_out
        self.status = status


@asked_once
def git_dir(folder: str) -> str | None:
    """Return the git directory of the work tree whose top level is `folder`."""
    if not os.access(f"{folder}/.git", os.F_OK):  # Each call asks this of every folder above its root.
        return None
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
    """Return the path that a `.git` file points to, or nothing if the folder has no such file."""
    line = _first_line(os.path.join(folder, ".git"))
    return line.removeprefix("gitdir: ") if line.startswith("gitdir: ") else ""


def common_dir(top: str) -> str | None:
    """Return the git directory that all work trees of a repository share."""
    directory = git_dir(top)
    return directory and os.path.realpath(os.path.join(directory, _first_line(f"{directory}/commondir")))


@asked_once
def sibling_worktrees(top: str) -> list[str]:
    """List the other work trees of the same repository."""
    if _is_only_worktree(top) or not (common := common_dir(top)):
        return []
    pointers = [common]
    with suppress(OSError):
        for name in os.listdir(f"{common}/worktrees"):
            pointers.append(os.path.join(common, "worktrees", name, _first_line(f"{common}/worktrees/{name}/gitdir")))
    tops = (os.path.realpath(os.path.dirname(path)) for path in pointers if os.path.basename(path) == ".git")
    return [other for other in tops if other != top]


def _is_only_worktree(top: str) -> bool:
    """Tell quickly that a work tree has its own git directory, and no other shares that. Most are like this."""
    directory = f"{top}/.git"
    if os.access(f"{directory}/worktrees", os.F_OK) or os.access(f"{directory}/commondir", os.F_OK):
        return False
    return os.access(f"{directory}/HEAD", os.F_OK) and not os.path.islink(directory)


def top_level_above(folder: str) -> str | None:
    """Find the nearest top level strictly above. A home folder under git holds dotfiles, and does not count."""
    return _top_level_from(folder.rpartition("/")[0])


@asked_once
def _top_level_from(folder: str) -> str | None:
    passed = []
    while folder:
        passed.append(folder)
        if git_dir(folder):
            return None if home_folder() in passed else folder
        folder = folder.rpartition("/")[0]
    return None


def is_submodule(folder: str) -> bool:
    parent = top_level_above(folder)
    if parent is None or is_linked_worktree(folder):
        return False
    settings = (line.partition("=") for line in _read(os.path.join(parent, ".gitmodules")).splitlines())
    paths = (value.strip().strip('"') for key, _, value in settings if key.strip() == "path")
    return os.path.relpath(folder, parent) in paths


class WorkTree:
    """Knows the tracked files and exclude files of a work tree. `directory` is None if git does not manage it."""

    def __init__(self, top: str, directory: str | None, read_set: ReadSet) -> None:
        self.top = top
        self.directory = directory
        self.ignores_case = False  # Known once `exclude_files` has read git's config.
        self.revision = 0  # It changes when every entry has to be judged again.
        self.flaw = ""  # Why it is not known which files are tracked.
        self._read_set = read_set
        self._tracked: list[bytes] | None = None  # Sorted. Git is asked only once a verdict depends on it.
        self._keys: list[bytes] = []  # The same, in lower case if case is ignored.
        self._index_stamp = UNSETTLED
        self._backoff = Backoff(_RETRY_SECONDS)

    def exclude_files(self) -> list[str]:
        """List the ignore files that lie outside the tree, the strongest first."""
        config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        configs = [os.path.expanduser("~/.gitconfig"), f"{config_home}/git/config"]
        local = []
        if self.directory:
            common = os.path.join(self.directory, _first_line(f"{self.directory}/commondir"))
            configs.append(os.path.join(common, "config"))
            local.append(os.path.join(common, "info/exclude"))
        own_config = configs[-1] if self.directory else None
        excludes_file, self.ignores_case = _ignore_settings(self.top, own_config, self._version(configs))
        return [*local, excludes_file or f"{config_home}/git/ignore"]

    def tracks(self, path: str) -> bool:
        """Say whether git tracks a file, or any file in a folder. `path` is from the top level."""
        if not self.directory:
            return False
        if self._tracked is None:
            self._read_index()
        tracked = self._keys
        name = os.fsencode(path)
        if self.ignores_case:
            name = name.lower()
        at = bisect_left(tracked, name)
        if at < len(tracked) and tracked[at] == name:
            return True
        inside = bisect_left(tracked, name + b"/")
        return inside < len(tracked) and tracked[inside].startswith(name + b"/")

    def index_changed(self) -> bool:
        if self._tracked is None:
            return False
        return self._index_stamp == UNSETTLED or self._index_stamp != self._stamp() or self._backoff.is_due

    def reread_index(self) -> list[str]:
        """List the files that git has started or stopped tracking since its index was last read."""
        if not self.index_changed():
            return []
        old = self._tracked or []
        new = self._read_index()
        if old == new:
            return []
        if self.ignores_case:  # Git's spelling of a path may not be the one on disk.
            self.revision += 1
        return [os.fsdecode(path) for path in set(old) ^ set(new)]

    def _stamp(self) -> int:
        return stamp_path(f"{self.directory}/index", time.time_ns())

    def _read_index(self) -> list[bytes]:
        self._index_stamp = self._stamp()
        self._backoff.reset()
        self.flaw = ""
        try:
            version = self._index_stamp or time.time_ns()
            self._tracked, self._keys = _tracked(self.top, self.directory, self.ignores_case, version)
        except GitFailed as error:
            self._backoff.fail()
            self._tracked = self._tracked or []
            self.flaw = (
                f"Tracked files that an ignore rule matches may be missing, since {error}. "
                f"Make `git status` work in {self.top}."
            )
        return self._tracked

    def _version(self, paths: list[str]) -> tuple[int, ...]:
        """Make a cache key that changes with these files."""
        stamps = map(self._read_set.record, paths)
        return tuple(time.time_ns() if stamp == UNSETTLED else stamp for stamp in stamps)


@functools.lru_cache(maxsize=64)
def _ignore_settings(top: str, own_config: str | None, _version: tuple[int, ...]) -> tuple[str, bool]:
    """Return `core.excludesFile` and `core.ignoreCase`."""
    settings = _core_settings(top)
    ignore_case = settings.get("ignorecase")
    # Git passes over the config of a repository that it refuses. This one flag is taken from it, with no includes.
    if own_config and "repositoryformatversion" not in settings and os.path.isfile(own_config):
        ignore_case = _core_settings("/", "--no-includes", "--file", own_config).get("ignorecase", ignore_case)
    path = os.path.expanduser(settings.get("excludesfile", ""))
    is_on = (ignore_case or "").lower() not in ("", "false", "no", "off", "0")
    return os.path.join(top, path) if path else "", is_on


def _core_settings(folder: str, *options: str) -> dict[str, str]:
    wanted = r"^core\.(excludesfile|ignorecase|repositoryformatversion)$"
    try:
        records = os.fsdecode(run_git(folder, "config", *options, "-z", "--get-regexp", wanted)).split("\0")[:-1]
    except GitFailed:  # Which is also how git says that none is set.
        return {}
    settings = {}
    for record in records:
        key, has_value, value = record.partition("\n")
        settings[key.removeprefix("core.")] = value if has_value else "true"
    return settings


@functools.lru_cache(maxsize=4)
def _tracked(top: str, directory: str, ignore_case: bool, _version: int) -> tuple[list[bytes], list[bytes]]:
    """Return the tracked paths, and the keys to look them up by. Both are sorted."""
    try:
        paths = run_git(top, "ls-files", "-z").split(b"\0")[:-1]
    except GitFailed as failure:
        try:
            _check_owner(top, directory)
            paths = tracked_paths(directory)
        except BadIndex as error:
            raise GitFailed(f"git failed ({failure}) and its index {error}") from None
    return paths, sorted(map(bytes.lower, paths)) if ignore_case else paths


def _check_owner(top: str, directory: str) -> None:
    """Refuse a `.git` that a stranger put in a shared folder, which could lift the ignore rules of what lies below."""
    try:
        trusted = os.stat(top).st_uid, os.geteuid()
        owners = os.lstat(f"{top}/.git").st_uid, os.stat(directory).st_uid
    except OSError as error:
        raise BadIndex(f"cannot be read ({error.strerror})") from None
    if any(owner not in trusted for owner in owners):
        raise BadIndex("belongs neither to you nor to the folder's owner")


def run_git(folder: str, *arguments: str, given: bytes = b"") -> bytes:
    """Run git in `folder` with `given` as its input, and return its output. Raise GitFailed if it fails."""
    # A repository's own config can name a program as its file system monitor, or as the transport by which a partial
    # clone fetches what it lacks; and a host started from a git hook inherits variables that point at one repository.
    command = ["git", "-C", folder, "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments]
    env = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name[:11] == "GIT_CONFIG_"}
    env |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    env["GIT_FLUSH"] = "0"  # Into a pipe, git would write each commit by itself.
    try:
        run = subprocess.run(command, env=env, input=given, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except OSError as error:
        raise GitFailed(f"it cannot be run: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise GitFailed(f"it took more than {_TIMEOUT_SECONDS} s", timed_out=True) from None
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
