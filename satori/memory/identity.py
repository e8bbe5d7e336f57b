"""Which repository a root is, for what its worktrees share."""

import os

from xxhash import xxh3_64_hexdigest

from satori.memory.kernel import born_ns
from satori.source import git


def repository_key(root: str) -> str:
    """It goes by the git folder's inode and birth: a move keeps it, and another clone at the same path has its own."""
    top = root if git.git_dir(root) else git.top_level_above(root) or root
    shared = git.common_dir(top) or root
    identity = f"{os.stat(shared).st_ino}:{born}" if (born := born_ns(shared)) else shared
    return xxh3_64_hexdigest(os.fsencode(f"{identity}:{root[len(top) :]}"))
