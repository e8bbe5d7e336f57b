"""Finds the git work tree that a path belongs to, and the state of its history at one moment."""

import os
from contextlib import suppress

from msgspec import Struct

from satori.source.git import GitFailed, git_dir, run_git, top_level_above
from satori.source.reading import read_bytes


class Checkout(Struct, frozen=True):
    """A work tree as a root sees it. The root is its top level, lies below that, or holds it as a submodule."""

    root: str
    top: str
    head: str  # Empty before the first commit.
    boundary: frozenset[str]  # The commits of a shallow clone whose parents it lacks.
    grafts: bytes  # With `boundary`, all that can change the parents or the text of a known commit.

    def git(self, *arguments: str, given: str = "") -> bytes:
        return run_git(self.top, "--literal-pathspecs", *arguments, given=given.encode())

    def from_top(self, path: str) -> str:
        """Turn a path from the root into one from the top level. The top level itself is empty."""
        return f"{self.root}/{path}".rstrip("/")[len(self.top) + 1 :]

    def from_root(self, path: str) -> str | None:
        """Turn a path from the top level into one from the root, unless it lies outside that."""
        whole = f"{self.top}/{path}"
        return whole[len(self.root) + 1 :] if whole.startswith(f"{self.root}/") else None


def find_checkout(root: str, path: str) -> Checkout | None:
    """Return the nearest work tree around a path from the root, or None if there is none. Raises GitFailed."""
    start = f"{root}/{path}".rstrip("/")
    top = start if git_dir(start) else top_level_above(start)
    if top is None or (len(top) < len(root) and _is_ignored(root)):
        return None
    wanted = ("--git-path", "shallow", "--git-path", "info/grafts", "--glob=refs/replace/*")
    shallow, grafts, *replacements = os.fsdecode(run_git(top, "rev-parse", *wanted)).splitlines()
    boundary = frozenset(_content(top, shallow).decode(errors="replace").split())
    return Checkout(root, top, _head(top), boundary, _content(top, grafts) + " ".join(replacements).encode())


def _head(top: str) -> str:
    try:
        return run_git(top, "rev-parse", "--verify", "--quiet", "HEAD").decode().strip()
    except GitFailed as error:
        if error.status != 1:
            raise
    run_git(top, "symbolic-ref", "HEAD")  # It fails if the branch is damaged, and not merely without a commit.
    return ""


def _is_ignored(folder: str) -> bool:
    try:
        run_git(folder, "check-ignore", "--quiet", ".")
    except GitFailed as error:
        if error.status != 1:
            raise
        return False
    return True


def _content(top: str, path: str) -> bytes:
    with suppress(OSError):
        return read_bytes(os.path.join(top, path), follow_links=True)
    return b""
