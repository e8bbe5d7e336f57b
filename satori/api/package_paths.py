"""Finds the package that has a file which the project does not serve."""

import os
import posixpath
import re
from contextlib import suppress

from satori.api.actor import Actor
from satori.api.package_names import Lead
from satori.api.packages import project_of
from satori.api.replies import Header
from satori.api.workspace import Workspace
from satori.core.errors import Ambiguous, Invalid, NotFound
from satori.packages import finding
from satori.packages.listing import listing_of
from satori.packages.records import Found, Installed, Project
from satori.search.exact.exported import is_package
from satori.source.admission import Admission
from satori.source.filetypes import OTHER, language_of
from satori.source.reasons import Skip

_FILE_AND_REST = re.compile(r"(?P<file>.+?\.\w+)(?P<rest>::.+|:\d.*)?", re.DOTALL)
_OWN_RULES = ("satoriignore", "excluded")


def lead_by_path(workspace: Workspace, actor: Actor, header: Header, written: str) -> Lead | None:
    """Take a path on a disk, or a file's name as its package gives it. A symbol or lines may follow either."""
    place = header.place
    parts = _FILE_AND_REST.fullmatch(written)
    if place is None or parts is None or language_of(posixpath.basename(parts["file"])) == OTHER:
        return None
    file, rest = parts["file"], parts["rest"] or ""
    project = project_of(actor, place)
    in_shell = [os.path.join(actor.folders.main, file)] if actor.folders.is_shell else []
    if path := next(filter(os.path.lexists, [*in_shell, os.path.join(place.root, file)]), None):
        return _on_disk(project, os.path.normpath(path), rest)
    if held := finding.holding(project, file):  # It is from another machine.
        return Lead(finding.spelling(project, held[0].dependency), held[1] + rest)
    if "/" not in file and not rest:  # A bare `types.py` is more likely a slip than the standard library's.
        return None
    found = _listing_it(project, file)
    if found is None:
        return None
    snapshot = workspace.view_one(actor, place, header).snapshot
    top = f"/{file.partition('/')[0]}/"
    holders = {f"/{path}/".partition(top)[0][1:] for path in snapshot.paths(snapshot.live_files) if top in f"/{path}/"}
    if not all(is_package(snapshot, holder) for holder in holders):
        return None  # The project may be that package, and then a copy of it may be another version.
    return Lead(finding.spelling(project, found.dependency), written)


def _on_disk(project: Project, path: str, rest: str) -> Lead | None:
    """Only that very file will do, and not its like in this project's copy."""
    real = os.path.realpath(path)
    held = finding.holding(project, real)
    if held is None:
        return None
    installed, name = held
    member = listing_of(installed).members.get(name)
    if member is None or member.path != real or _is_withheld(path) or _is_withheld(real):
        return None
    return Lead(finding.spelling(project, installed.dependency), name + rest)


def _is_withheld(path: str) -> bool:
    """Tell whether a `.satoriignore` or an `exclude` covers a file, even within a folder that is left out anyway."""
    folder, name = os.path.split(path)
    admission = Admission(folder)
    verdict = admission.hidden_from_above() or admission.explain(name)
    return isinstance(verdict, Skip) and verdict.reason in _OWN_RULES


def _listing_it(project: Project, file: str) -> Found | None:
    """Try each way in which ecosystems name files: by module, by folder, or after the package."""
    folders = file.split("/")[:-1]
    module = file.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
    for name in dict.fromkeys((module, "/".join(folders), "/".join(folders[:2]), "/".join(folders[:1]))):
        with suppress(NotFound, Ambiguous, Invalid):
            found = finding.imported(project, name, language_of(posixpath.basename(file))) if name else None
            found = found or finding.named(project, name)
            if isinstance(found, Installed) and file in listing_of(found).members:
                return found
    return None
