import os
import re
import time
import unicodedata
from datetime import UTC, datetime
from typing import Annotated, Literal

from msgspec import Meta

from satori.core.errors import Invalid, NotFound
from satori.extract.notes.note import one_line, spell_time
from satori.notes.leases import Lease, Leases
from satori.source.filetypes import OTHER, language_of
from satori.source.identity import repository_key
from satori.source.ids import split_id, symbol_id
from satori.tools.call import Call
from satori.tools.files import path_from_root, similar_files
from satori.tools.memory.quoting import quote, some
from satori.tools.symbols import files_of, find_span, find_symbol, trimmed_id
from satori.tools.text import LAST_LINE_CHARS, fitting
from satori.tools.tool import MAX_PATH_CHARS, Fields, PathArgument, Reply, Request, Tool

MAX_SECONDS, MAX_SCOPE = 86_400, 500

_Scope = Annotated[list[Annotated[str, Meta(max_length=MAX_PATH_CHARS)]], Meta(max_length=MAX_SCOPE)]
_CONTROLS = ("Cc", "Cs", "Zl", "Zp")  # Categories of Unicode. A name can hold its other spaces, and its joiners.
_ALL_BELOW = re.compile(r"(?:^|/)\*\*?(?:/\*)?$")


class Work(Request):
    action: Annotated[Literal["acquire", "renew", "release", "list"], Meta(description="What to do.")]
    scope: Annotated[_Scope, Meta(description="To acquire: files, folders or symbols, from the root.")] | None = None
    holder: Annotated[str, Meta(max_length=200, description="To acquire: who you are, and your task.")] = ""
    lease_id: Annotated[str, Meta(max_length=100, description="To renew or release.")] = ""
    seconds: Annotated[int, Meta(ge=1, le=MAX_SECONDS, description="From now. Default 900.")] = 900
    path: PathArgument = "."


def handle(call: Call, request: Work) -> Reply:
    if request.action in ("renew", "release") and not request.lease_id:
        raise Invalid(f"`{request.action}` needs the `leaseId` that `acquire` gave. `list` shows it too.")
    call.locate(request.path)
    leases = Leases(repository_key(call.root))
    if request.action == "list":
        return _reply(call, None, live := leases.live(), "Leases:" if live else "No leases are held.")
    if request.action == "release":
        leases.release(request.lease_id)
        return _reply(call, None, [], f"Released {request.lease_id}.")
    if request.action == "renew":
        return _reply(call, lease := leases.renew(request.lease_id, request.seconds), [lease], "Renewed:")
    if not (written := [trimmed_id(call, part) for part in request.scope or () if part.strip()]):
        raise Invalid("`acquire` needs `scope`: the files, folders or symbols that you will edit, or `.` for all.")
    if not (holder := one_line(request.holder)):
        raise Invalid("`acquire` needs `holder`: a name by which others can tell who you are.")
    call.within = ""
    scope = list(dict.fromkeys(_resolve(call, part) for part in written))
    granted, held = leases.acquire(holder, scope, call.root, request.seconds)
    if granted:
        return _reply(call, granted, [granted], "Granted. Renew it before it ends, and release it when you are done:")
    return _reply(call, None, held, "Not granted. Wait for these to end, or work on something else:")


def _resolve(call: Call, written: str) -> str:
    """A path or an id need not exist yet, or in this worktree."""
    if any(unicodedata.category(letter) in _CONTROLS for letter in written):
        raise Invalid("`scope` holds a control character, which no path or symbol can. Remove it.")
    if span := find_span(call, written):  # Lines shift, so their file is held.
        written = span[0]
    path, qualified = _split(call, written)
    inside = path_from_root(call, path or ".")
    if exists := os.path.lexists(f"{call.root}/{inside}"):
        if not qualified:
            return inside or "."
    elif re.search(r"[*?]", path):
        raise Invalid(f"`scope` takes no pattern such as {path[:100]}. Name its folder, or each file.")
    is_path = exists or "/" in path or language_of(path) != OTHER or path[:1] == "."
    try:
        file, symbol = find_symbol(call, written)
        return symbol_id(file.path, symbol.qualified if symbol else "")
    except NotFound as error:
        if not is_path:
            raise NotFound(f"{error} For a file that you will create, write ./{path[:100]}", **error.fields) from None
        why = error if qualified else f"{inside} does not exist. {similar_files(call, inside)}"
        call.warn("NEW_PATH", f"Taken as a name that is still to come: {why}")
    call.next_action = None
    return symbol_id(inside, qualified)


def _split(call: Call, written: str) -> tuple[str, str]:
    """Split it as an id, unless it is a folder or all that is below one."""
    is_file = files_of(call)
    folder = _ALL_BELOW.sub("/.", written).removeprefix("/." * (written[0] == "*"))
    path, qualified = split_id(written, is_file)
    if os.path.isdir(os.path.join(call.root, folder)) or (folder != written and not is_file(path)):
        return folder, ""
    return path, qualified


def _reply(call: Call, own: Lease | None, leases: list[Lease], head: str) -> Reply:
    def text(budget: int) -> list[str]:
        lines = fitting((lease_line(lease, call.root) for lease in leases), budget - LAST_LINE_CHARS)
        return [head, *lines, *[f"{len(leases) - len(lines)} more: ask for JSON."] * (len(lines) < len(leases))]

    return Reply({"granted": bool(own), "leaseId": own and own.id, "leases": list(map(lease_fields, leases))}, text)


def lease_fields(lease: Lease) -> Fields:
    expires = spell_time(datetime.fromtimestamp(lease.expires, UTC))
    return {
        "leaseId": lease.id,
        "holder": lease.holder,
        "scope": lease.scope,
        "expires": expires,
        "worktree": lease.worktree,
    }


def lease_line(lease: Lease, root: str) -> str:
    seconds = max(0, round(lease.expires - time.time()))
    left = f"{seconds} s" if seconds < 120 else f"{round(seconds / 60)} min"
    where = f", in {lease.worktree}" * (lease.worktree != root)
    return f"{lease.id}: {quote(lease.holder)} holds {some(lease.scope, 5)} for {left} more{where}"


TOOL = Tool(
    "work_lease",
    "Claim some work",
    "Tell other agents, in any worktree of this repository, what you are editing. A lease is advisory and expires. "
    "One that overlaps another is not granted, and the reply names the holder.",
    Work,
    handle,
    read_only=False,
    idempotent=False,
)
