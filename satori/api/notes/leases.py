"""Lets agents tell each other what they are editing."""

import os
import re
import unicodedata
from typing import Annotated, Literal

from msgspec import Meta

from satori.api.actor import Actor, Permission
from satori.api.files import Files
from satori.api.notes.notes import locate_notes
from satori.api.replies import Header, Reply
from satori.api.requests import MAX_PATH_CHARS, PathArgument, Request
from satori.api.symbols import find_symbol
from satori.api.targets import parse_range, trimmed_target
from satori.api.workspace import Workspace
from satori.core.errors import Invalid, NotFound
from satori.core.ids import SymbolId
from satori.extract.notes.note import one_line
from satori.notes.leases import Lease, Leases
from satori.source.filetypes import OTHER, language_of
from satori.source.identity import repository_key
from satori.source.ids import split_id

MAX_SECONDS = 86_400
MAX_SCOPE = 500

_Scope = Annotated[list[Annotated[str, Meta(max_length=MAX_PATH_CHARS)]], Meta(max_length=MAX_SCOPE)]
_CONTROLS = ("Cc", "Cs", "Zl", "Zp")  # Categories of Unicode. A name can hold its other spaces, and its joiners.
_ALL_BELOW = re.compile(r"(?:^|/)\*\*?(?:/\*)?$")


class LeaseRequest(Request):
    action: Annotated[Literal["acquire", "renew", "release", "list"], Meta(description="What to do.")]
    scope: Annotated[_Scope, Meta(description="To acquire: files, folders or symbols, from the root.")] | None = None
    holder: Annotated[str, Meta(max_length=200, description="To acquire: who you are, and your task.")] = ""
    lease_id: Annotated[str, Meta(max_length=100, description="To renew or release.")] = ""
    seconds: Annotated[int, Meta(ge=1, le=MAX_SECONDS, description="From now. Default 900.")] = 900
    path: PathArgument = "."


class LeaseReply(Reply):
    request: LeaseRequest
    granted: Lease | None
    leases: list[Lease]  # The one that was granted, those that are in its way, or all.


def work_lease(workspace: Workspace, actor: Actor, request: LeaseRequest) -> LeaseReply:
    if request.action in ("renew", "release") and not request.lease_id:
        raise Invalid(f"`{request.action}` needs the `leaseId` that `acquire` gave. `list` shows it too.")
    place = locate_notes(actor, Permission.READ if request.action == "list" else Permission.LEASE, request.path)
    with Header(place) as header:
        leases = Leases(repository_key(place.root))
        if request.action == "list":
            return LeaseReply(header, request, None, leases.live())
        if request.action == "release":
            leases.release(request.lease_id)
            return LeaseReply(header, request, None, [])
        if request.action == "renew":
            renewed = leases.renew(request.lease_id, request.seconds)
            return LeaseReply(header, request, renewed, [renewed])
        granted, in_the_way = _acquire(leases, Files(workspace, actor, place, header), request, header)
        return LeaseReply(header, request, granted, [granted] if granted else in_the_way)


def _acquire(leases: Leases, files: Files, request: LeaseRequest, header: Header) -> tuple[Lease | None, list[Lease]]:
    written = [trimmed_target(part, files.is_file) for part in request.scope or () if part.strip()]
    if not written:
        raise Invalid("`acquire` needs `scope`: the files, folders or symbols that you will edit, or `.` for all.")
    holder = one_line(request.holder)
    if not holder:
        raise Invalid("`acquire` needs `holder`: a name by which others can tell who you are.")
    scope = list(dict.fromkeys(str(_resolve(files, part, header)) for part in written))
    return leases.acquire(holder, scope, files.place.root, request.seconds)


def _resolve(files: Files, written: str, header: Header) -> SymbolId:
    """A path or an id need not exist yet, or in this worktree."""
    if any(unicodedata.category(letter) in _CONTROLS for letter in written):
        raise Invalid("`scope` holds a control character, which no path or symbol can. Remove it.")
    if span := parse_range(written, files.is_file):  # Lines shift, so their file is held.
        written = span.file
    path, qualified = _split(files, written)
    inside = files.path_from_root(path or ".")
    exists = os.path.lexists(f"{files.place.root}/{inside}")
    if exists and not qualified:
        return SymbolId(inside or ".")
    if not exists and re.search(r"[*?]", path):
        raise Invalid(f"`scope` takes no pattern such as {path[:100]}. Name its folder, or each file.")
    try:
        return find_symbol(files, written).id
    except NotFound as error:
        is_path = exists or "/" in path or language_of(path) != OTHER or path.startswith(".")
        if not is_path:
            message = f"{error} For a file that you will create, write ./{path[:100]}"
            raise NotFound(message, error.next_call, **error.fields) from None
        why = error if qualified else f"{inside} does not exist. {files.suggest(inside)}"
        header.warn("NEW_PATH", f"Taken as a name that is still to come: {why}", error.next_call)
        return SymbolId(inside, qualified)


def _split(files: Files, written: str) -> tuple[str, str]:
    """Split it as an id, unless it is a folder or all that is below one."""
    folder = _ALL_BELOW.sub("/.", written)
    if written.startswith("*"):
        folder = folder.removeprefix("/.")
    path, qualified = split_id(written, files.is_file)
    is_all_below = folder != written and not files.is_file(path)
    if is_all_below or os.path.isdir(os.path.join(files.place.root, folder)):
        return folder, ""
    return path, qualified
