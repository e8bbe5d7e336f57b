"""Answers from several repositories: which ones `repos` names, and one view of them all."""

import os
from collections.abc import Callable, Sequence
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from satori.api.access import locate, locate_from, other_root_of
from satori.api.actor import Actor
from satori.api.files import Files, files_of
from satori.api.replies import Header, Place
from satori.api.requests import MAX_PATH_CHARS
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import Ambiguous, Denied, Invalid, NotFound, SatoriError
from satori.core.ids import SymbolId
from satori.core.one_look import in_one_look
from satori.index import groups
from satori.index.groups import MAX_REPOS
from satori.index.roots import is_root

_REPOS = "Further repositories to answer from: paths, or names of groups."
_Path = Annotated[str, Meta(min_length=1, max_length=MAX_PATH_CHARS)]
ReposArgument = Annotated[tuple[_Path, ...], Meta(max_length=MAX_REPOS, description=_REPOS)]


def locate_with(actor: Actor, path: str, repos: Sequence[str], file: str = "", package: str = "") -> Header:
    """Start the header of a request that may have `repos` or `package`. Its `place` comes before the `others`.

    An absolute `file` adds its repository. One that cannot be found or read is named in a warning.
    """
    if package:
        from satori.api.packages import locate_package

        return locate_package(actor, path, repos, package)
    return _locate_several(actor, path, repos, file) if repos else Header(locate(actor, path, file))


@in_one_look
def _locate_several(actor: Actor, path: str, repos: Sequence[str], file: str) -> Header:
    header = Header()
    own_root = actor.folders.find_root()
    found = [place for written in _paths_of(repos) if (place := _located(actor, own_root, written, header))]
    if root := other_root_of(file, ""):
        found.append(locate(actor, root))
    has_own = path != "." or is_root(own_root)  # A session may be in no repository at all.
    if has_own:
        found.insert(0, locate_from(actor, own_root, path))
    elif not found:
        raise NotFound(" ".join(["None of `repos` can answer.", *(each.message for each in header.warnings)]))
    by_root: dict[str, Place] = {}
    for place in found:
        earlier = by_root.get(place.root)  # Two folders of one repository stand for the folder that holds both.
        if earlier:
            place = replace(place, within=os.path.commonpath([earlier.within, place.within]))
        by_root[place.root] = place
    if len(by_root) > MAX_REPOS:
        raise Invalid(f"`repos` names {len(by_root)} repositories, and the limit is {MAX_REPOS}. Give fewer.")
    own, *header.others = by_root.values()
    header.place = replace(own, repos=tuple(repos), is_stand_in=not has_own)
    return header


def find_across(
    workspace: Workspace, actor: Actor, header: Header, repo: RepoView, find: Callable[[Files], SymbolId]
) -> SymbolId:
    """Return a symbol's id in a view. It is in the first of its repositories, or else in just one of the others."""
    first, *others = repo.repositories
    try:
        files = files_of(workspace, actor, first.place, header, first)
        return repo.id_from(first, files.as_indexed(find(files)))
    except (NotFound, Denied) as error:
        missing = error
    found = {}  # By its absolute id, since one repository may lie within another.
    for part in others:
        try:
            symbol_id = find(files_of(workspace, actor, part.place, header, part))
            found[f"{part.place.root}/{symbol_id}"] = repo.id_from(part, symbol_id)
        except (NotFound, Denied):
            continue
        except Ambiguous as error:
            raise _in_full(error, part) from None
    if not found:
        raise missing
    if len(found) > 1:
        message = f"{len(found)} repositories have that. Repeat the call with one of these ids as `symbol`."
        raise Ambiguous(message, candidates=list(found))
    return found.popitem()[1]


def _in_full(error: Ambiguous, part: RepoView) -> Ambiguous:
    """Give the candidates of another repository their absolute paths."""
    root = part.place.root
    candidates = [SymbolId(f"{root}/{each.file}", each.qualified) for each in error.fields["candidates"]]
    return Ambiguous(str(error), candidates=candidates, choices=[f"{root}/{each}" for each in error.fields["choices"]])


def _paths_of(repos: Sequence[str]) -> list[str]:
    """Replace each group by its members. A folder that has a group's name is written `./NAME`."""
    known = groups.load() if any(map(groups.is_name, repos)) else {}
    return [path for written in repos for path in known.get(written, [written])]


def _located(actor: Actor, own_root: str, written: str, header: Header) -> Place | None:
    try:
        return locate_from(actor, own_root, written)
    except SatoriError as error:
        if isinstance(error, NotFound):
            what = "folder or group" if groups.is_name(written) else "folder"
            error = NotFound(f"There is no such {what}." + " Mend `repos`, or the group." * os.path.isabs(written))
        header.warn_of_repository(written, error)
        return None
