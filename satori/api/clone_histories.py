"""Finds the clones within a root whose histories a search of that root covers."""

import os

from msgspec.structs import replace

from satori.api.access import has_index
from satori.api.actor import Actor
from satori.api.replies import Header, Place
from satori.api.workspace import Workspace
from satori.core.errors import SatoriError
from satori.core.wording import count, first_few
from satori.index.roots import work_tree_of
from satori.source.git import git_dir

MAX_CLONES = 20  # Each takes a process while it is searched.


def with_clones(workspace: Workspace, actor: Actor, header: Header, places: list[Place]) -> list[Place]:
    """Put the clones of each place after it, as places of their own. A plain folder has no history but theirs."""
    found: dict[str, Place] = {}  # By folder, since a root and a clone in it may both be named.
    for place in places:
        clones = _clones_in(workspace, actor, header, place)
        own = [place] if not clones or work_tree_of(folder_of(place)) else []
        for each in (*own, *clones):
            found.setdefault(folder_of(each), each)
    return list(found.values())


def _clones_in(workspace: Workspace, actor: Actor, header: Header, place: Place) -> list[Place]:
    """Only the index knows them. A repository's own history does not wait for that to be built."""
    is_under_git = work_tree_of(folder_of(place)) is not None
    try:
        if is_under_git and not _is_built(workspace, actor, place):
            return []
        tops = workspace.view_one(actor, place, Header()).snapshot.tops
    except SatoriError:
        if is_under_git or place.repos or place != header.place:  # The search then says what is wrong with it.
            return []
        raise
    prefix = f"{place.within}/" if place.within else ""
    clones = [replace(place, within=top[:-1]) for top in tops if top.startswith(prefix) and top != prefix]
    if len(clones) > MAX_CLONES:
        clones.sort(key=_last_used, reverse=True)
        rest = [each.within for each in clones[MAX_CLONES:]]
        message = f"{count(len(rest), 'clone')} in {place.root} went unsearched: {first_few(rest)}."
        header.warn(
            "REPO_UNAVAILABLE", f"{message} The limit is {MAX_CLONES}. Give one, or a folder of them, as `path`."
        )
    return clones[:MAX_CLONES]


def _is_built(workspace: Workspace, actor: Actor, place: Place) -> bool:
    return has_index(actor, place) and workspace.last_generation(actor, place) > 0


def folder_of(place: Place) -> str:
    return os.path.normpath(os.path.join(place.root, place.within))


def _last_used(clone: Place) -> float:
    """Git replaces files in its own folder at each commit, checkout and fetch."""
    try:
        return os.stat(git_dir(folder_of(clone)) or "").st_mtime
    except OSError:
        return 0
