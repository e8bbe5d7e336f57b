"""Which repository a root is, for what its worktrees share."""

import os

from xxhash import xxh3_64_hexdigest

from satori.memory.kernel import born_ns
from satori.source import git


def repository_key(root: str) -> str:
    """It goes by the git folder's inode and birth: a move keeps it, and another clone at the same path has its own."""
    top = _top_level(root)
    shared = git.common_dir(top) or root
    identity = f"{os.stat(shared).st_ino}:{born}" if (born := born_ns(shared)) else shared
    return xxh3_64_hexdigest(os.fsencode(f"{identity}:{root[len(top) :]}"))


def worktree_roots(root: str) -> list[str]:
    """List the root, and then the same folder in each of the repository's other worktrees."""
    top = _top_level(root)
    return [root, *(other + root[len(top) :] for other in git.sibling_worktrees(top))]


def _top_level(root: str) -> str:
    return root if git.git_dir(root) else git.top_level_above(root) or root
