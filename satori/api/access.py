"""Which roots an actor may read and index. An operation gets its root from `locate`, which checks that."""

import os
import shlex
from collections.abc import Iterator

from satori.api.actor import Actor, Permission
from satori.api.folders import is_folder
from satori.api.replies import Place
from satori.core.errors import Denied, Invalid, NotFound, NotIndexed, RequiresReindex
from satori.core.ids import RepoId
from satori.core.one_look import asked_once, in_one_look
from satori.core.paths import is_inside
from satori.index import catalog
from satori.index.roots import admits, check_root, holds_home, home, is_root, root_of, work_tree_of
from satori.source import git
from satori.source.admission import Admission


@in_one_look
def locate(actor: Actor, path: str, file: str = "") -> Place:
    """Find the root for `path`: the actor's own, if that indexes it. An absolute `file` can stand in for `path`."""
    return locate_from(actor, actor.folders.find_root(), path, file)


def locate_from(actor: Actor, own: str, path: str, file: str = "") -> Place:
    """Locate a path once the actor's `own` root has been found, as a request with several does for each."""
    target = _existing(actor.folders.resolve(path))
    folder = _folder_of(target)
    if path == "." and (other := other_root_of(file, own)):
        return _checked(actor, other, other)
    is_own = folder == actor.folders.here() or _indexes(own, folder)
    return _checked(actor, own if is_own else root_of(folder), target)


def locate_index(actor: Actor, path: str, exactly: bool) -> Place:
    """Find the nearest root for `path`, or take `exactly` that folder. One that is gone counts if it has an index."""
    target = actor.folders.resolve(path)
    actor.folders.find_root()
    if not os.path.exists(target) and catalog.index_folder(target, actor.settings.vector_config).exists():
        return _checked(actor, target, target)
    folder = _folder_of(_existing(target))
    return _checked(actor, folder if exactly else root_of(folder), target)


def may_reach(actor: Actor, root: str) -> bool:
    if actor.may(Permission.ANY_ROOT):
        return True
    own = actor.folders.root
    if root != own and _is_hidden_by_a_rule(root):
        return catalog.marked_by(root) in ("person", "unknown") and _is_in_a_persons_root(root)
    return (
        _is_open_in_client(actor, root)
        or _is_in_open_work_tree(root)
        or _is_in_a_persons_root(root)
        or (root == own and not _may_hold_tokens(root))
        or not os.path.exists(root)  # It has nothing to show, and its index can be cleared.
    )


def require_reach(actor: Actor, root: str) -> None:
    if not may_reach(actor, root):
        raise Denied(
            f"{root} is outside this session's workspace, or hidden by its rules. Only the user can open it to "
            f"agents. If it is needed, ask them to run this in their own terminal: {index_command(root)}"
        )


def index_command(root: str) -> str:
    """Return the command with which a person indexes a root."""
    return shlex.join(["satori", "index", root])


def has_index(actor: Actor, place: Place) -> bool:
    return catalog.index_folder(place.root, actor.settings.vector_config).exists()


def admit_index(actor: Actor, place: Place, is_asked_for: bool) -> None:
    """Raise unless the root has an index, or may be given one now. A person's call opens the root to agents."""
    root = place.root
    is_new = not has_index(actor, place)
    destinations = actor.settings.destinations
    if is_new and destinations and not is_asked_for and any(catalog.indexes(root)):
        call = place.indexing_call()
        raise RequiresReindex(
            f"{root} is indexed for another provider, model, dimension or store, and that index is kept. This "
            f"session uses {' and '.join(destinations)}, and needs its own. See what that sends: {call}",
            call,
        )
    if actor.may(Permission.ANY_ROOT):
        if (is_new or is_asked_for) and not (is_root(root) and _is_in_open_work_tree(root)):
            catalog.mark(root, "person")
    elif is_new and not catalog.is_explicit(root) and not _is_indexed_on_first_use(actor, place):
        call = place.indexing_call()
        raise NotIndexed(f"{root} is not indexed yet. Index it with {call}", call)


def mark_as_root(actor: Actor, place: Place) -> None:
    catalog.mark(place.root, "person" if actor.may(Permission.ANY_ROOT) else "agent")


def _checked(actor: Actor, root: str, target: str) -> Place:
    check_root(root)
    require_reach(actor, root)
    return Place(RepoId(root), target[len(root) + 1 :], is_default=root == actor.folders.root)


def _existing(target: str) -> str:
    if not (is_folder(target) or os.path.exists(target)):
        what = "does not exist, or has a name that is not UTF-8" if "?" in target else "does not exist"
        raise NotFound(f"{target} {what}. Give `path` as an existing folder or file.")
    return target


def _folder_of(target: str) -> str:
    return target if is_folder(target) else os.path.dirname(target)


def _indexes(root: str, folder: str) -> bool:
    return bool(root) and is_inside(folder, root) and is_root(root) and admits(root, folder)


def other_root_of(file: str, own: str) -> str:
    """Return the root of an absolute file, if that is another than the actor's own."""
    if not os.path.isabs(file):
        return ""
    folder = os.path.dirname(file)
    while not os.path.isdir(folder):  # An id's name can hold slashes, and a missing file deserves its own error.
        folder = os.path.dirname(folder)
    folder = os.path.realpath(folder)
    if _indexes(own, folder):
        return ""
    while not is_root(folder) and folder != "/":
        folder = os.path.dirname(folder)
    return folder if folder != own and is_root(folder) else ""


def _is_indexed_on_first_use(actor: Actor, place: Place) -> bool:
    """That holds for the work trees that the client has open, and for any if it has not said where it works."""
    if not is_root(place.root):
        return False
    folder = actor.folders.main
    return place.is_default or not folder or holds_home(folder) or _is_open_in_client(actor, place.root)


def _is_hidden_by_a_rule(root: str) -> bool:
    """An agent cannot get around `.satoriignore` or `exclude` by taking what they leave out for a root."""
    if git.git_dir(root) or not Admission.has_rules_above(root):
        return False
    try:
        return Admission(root).hidden_from_above() is not None
    except Invalid:  # With a broken satori.toml nothing is read, and the call says why.
        return False


def _is_open_in_client(actor: Actor, root: str) -> bool:
    """The home folder and those above it do not count: a client that starts there has not said where it works."""
    folders = [folder for folder in actor.folders.all if folder and not holds_home(folder)]
    return root in folders or any(is_inside(root, each) for folder in folders for each in _opened_by(folder))


@asked_once
def _opened_by(folder: str) -> list[str]:
    return [each for each in _with_its_worktrees(folder) if not holds_home(each)]


def _with_its_worktrees(folder: str) -> Iterator[str]:
    yield folder
    if top := work_tree_of(folder):
        yield top
        for other in git.sibling_worktrees(top):
            if top in git.sibling_worktrees(other):  # An unpacked `.git` could name any folder.
                yield other


def _is_in_open_work_tree(root: str) -> bool:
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
    """Say whether the folder is within a hidden folder of home, or holds them all."""
    if holds_home(folder) or folder.startswith(os.path.join(home(), ".")):
        return True
    return any(is_inside(folder, target) for target in _hidden_links(home()))


@asked_once
def _hidden_links(home_folder: str) -> list[str]:
    """Return where the hidden folders of home are, for those that are links, as to another disk."""
    try:
        with os.scandir(home_folder) as entries:
            links = [entry.path for entry in entries if entry.name.startswith(".") and entry.is_symlink()]
    except OSError:
        return []
    return [target for target in map(os.path.realpath, links) if not holds_home(target)]
