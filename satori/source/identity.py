"""Identifies a root's repository, so that its worktrees can share approvals and leases."""

import ctypes
import os
import struct

from xxhash import xxh3_64_hexdigest

from satori.source import git

_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_BYTES = 256  # The size of `struct statx`.
_BTIME_OFFSET = 80
_statx = getattr(ctypes.CDLL(None), "statx", None)


def repository_key(root: str) -> str:
    """Make a key from the git folder's inode and birth time. A move keeps it, and a new clone gets another."""
    top = _top_level(root)
    shared = git.common_dir(top) or root
    born = _born_ns(shared)
    identity = f"{os.stat(shared).st_ino}:{born}" if born else shared
    return xxh3_64_hexdigest(os.fsencode(f"{identity}:{root[len(top) :]}"))


def worktree_roots(root: str) -> list[str]:
    """List the root, and then the same folder in each of the repository's other worktrees."""
    top = _top_level(root)
    return [root, *(other + root[len(top) :] for other in git.sibling_worktrees(top))]


def _top_level(root: str) -> str:
    return root if git.git_dir(root) else git.top_level_above(root) or root


def _born_ns(path: str) -> int:
    """Return when the path was created, or 0 if the file system does not record that."""
    found = ctypes.create_string_buffer(_STATX_BYTES)
    if _statx is None or _statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, found):
        return 0
    seconds, nanoseconds = struct.unpack_from("qI", found, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds) if struct.unpack_from("I", found)[0] & _STATX_BTIME else 0
