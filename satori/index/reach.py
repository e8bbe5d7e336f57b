"""Which roots an agent may read. A person at the command line may read any."""

import os
from collections.abc import Iterable, Iterator

from satori.core.errors import Invalid
from satori.index import catalog
from satori.index.roots import holds_home, home, is_inside, work_tree_of
from satori.source import git
from satori.source.admission import Admission


def may_reach(root: str, workspace: Iterable[str], workspace_root: str) -> bool:
    """`workspace` is the folders that the agent's client has open, and `workspace_root` the root of the main one."""
    if root != workspace_root and _is_hidden_by_a_rule(root):
        return catalog.marked_by(root) in ("person", "unknown") and _is_in_a_persons_root(root)
    return (
        is_in_workspace(root, workspace)
        or is_in_open_work_tree(root)
        or _is_in_a_persons_root(root)
        or (root == workspace_root and not _may_hold_tokens(root))
    )


def _is_hidden_by_a_rule(root: str) -> bool:
    """An agent cannot get around `.satoriignore` or `exclude` by taking what they leave out for a root."""
    if git.git_dir(root):
        return False
    try:
        return Admission(root).hidden_from_above() is not None
    except Invalid:  # With a broken satori.toml nothing is read, and the call says why.
        return False


def is_in_workspace(root: str, workspace: Iterable[str]) -> bool:
    """The home folder and those above it are no workspace: a client that starts there has not said where it works."""
    for folder in workspace:
        if not folder or holds_home(folder):
            continue
        if any(is_inside(root, each) and not holds_home(each) for each in _with_its_worktrees(folder)):
            return True
    return False


def _with_its_worktrees(folder: str) -> Iterator[str]:
    yield folder
    if top := work_tree_of(folder):
        yield top
        for other in git.sibling_worktrees(top):
            if top in git.sibling_worktrees(other):  # An unpacked `.git` could name any folder.
                yield other


def is_in_open_work_tree(root: str) -> bool:
    """Any agent may read a git work tree, unless it lies where programs keep their settings and tokens."""
    top = work_tree_of(root)
    return top is not None and not holds_home(top) and not _may_hold_tokens(root)


def _is_in_a_persons_root(folder: str) -> bool:
    """A mark that does not say who made it counts as a person's, except where an agent would have found tokens."""
    while folder != "/":
        by = catalog.marked_by(folder)
        if by == "person" or (by == "unknown" and not _may_hold_tokens(folder)):
            return True
        folder = os.path.dirname(folder)
    return False


def _may_hold_tokens(folder: str) -> bool:
    """It is within a hidden folder of home, or holds them all."""
    if holds_home(folder) or folder.startswith(os.path.join(home(), ".")):
        return True
    return any(is_inside(folder, target) for target in _hidden_links())


def _hidden_links() -> list[str]:
    """Returns where the hidden folders of home are, for those that are links, as to another disk."""
    try:
        with os.scandir(home()) as entries:
            links = [entry.path for entry in entries if entry.name.startswith(".") and entry.is_symlink()]
    except OSError:
        return []
    return [target for target in map(os.path.realpath, links) if not holds_home(target)]
