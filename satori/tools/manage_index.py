import math
import os
import time
from contextlib import suppress
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from satori.core.errors import Denied, Invalid, NotFound, NotReady, RequiresReindex, SatoriError
from satori.extract.facts import PROBLEMS
from satori.index import catalog
from satori.index.failures import WriteFailed
from satori.index.repository import Repository
from satori.index.writer import View
from satori.source.config import load_config
from satori.store.snapshot import Snapshot
from satori.tools import consent
from satori.tools.asking import usable_model
from satori.tools.call import Call
from satori.tools.status import describe, explain_file, status_lines, stored_state
from satori.tools.tool import Fields, FileArgument, PathArgument, Reply, Request, Tool

DEFAULT_WAIT_MS = 20_000
_STATUS_SECONDS = 1

_ACTION = (
    "status: what is indexed and skipped. create: index this folder. sync: wait until it is complete. "
    "repair: verify it, and mend what is damaged. reindex: rebuild it. clear: delete it."
)
_WAIT = "Then not_ready while the work goes on. Default 20000."
_CONFIRM = "Agree to a remote provider or store. It counts only on the command line."


class Manage(Request):
    action: Annotated[Literal["status", "create", "sync", "repair", "reindex", "clear"], Meta(description=_ACTION)]
    path: PathArgument = "."
    file: Annotated[FileArgument, Meta(description="With status: is this file indexed, and by which rule.")] = ""
    wait_ms: Annotated[int, Meta(ge=0, le=86_400_000, description=_WAIT)] | None = None
    confirm: Annotated[bool, Meta(description=_CONFIRM)] = False


def handle(call: Call, request: Manage) -> Reply:
    if request.file and request.action != "status":
        raise Invalid("`file` goes only with the action `status`. Drop it: the other actions work on a whole index.")
    call.locate(request.path, nearest=True, exactly=request.action == "create")
    if request.action == "clear":
        return _clear(call)
    if not os.path.isdir(call.root):
        step = call.recommend("manage_index", action="clear", path=call.root)
        raise NotFound(f"{call.root} no longer exists, though its index does. Move the folder back, or free it: {step}")
    if call.is_indexed():
        catalog.create_index_folder(call.root, call.session.vector_config)  # It mends the label.
    fields = _status(call, request) if request.action == "status" else _update(call, request)

    def text(_: int) -> list[str]:
        lines = status_lines(call, fields)
        if fields["state"] == "missing":
            lines.append(f"Index it with {call.recommend_indexing()}")
        return lines

    return Reply(fields, text)


def _status(call: Call, request: Manage) -> Fields:
    if call.is_indexed():
        repository = call.repository()
        try:
            view = repository.fresh(0 if repository.building else _STATUS_SECONDS, call.report)
            fields = _describe(call, repository, view, "indexing" if repository.building else "ready")
        except NotReady:
            fields = _describe(call, repository, None, "damaged" if repository.writer.damage else "indexing")
        except (WriteFailed, NotFound) as error:
            call.warn("STALE", str(error))
            fields = _describe(call, repository, None, "damaged" if repository.writer.damage else "stale")
        if repository.building:
            fields["progress"] = repository.progress()
        elif failure := repository.keeper.collect():
            call.warn("UPKEEP_FAILED", f"The last reindex failed: {failure}")
        snapshot = repository.writer.snapshot
    else:
        load_config(call.root)
        call.recommend_indexing()
        fields, snapshot = describe("missing", call.session.vector_config, None, None, ""), None
    path = os.path.join(call.root, call.within)
    file = request.file or (path if os.path.isfile(path) else "")
    return fields | explain_file(call, file, snapshot) if file else fields


def _update(call: Call, request: Manage) -> Fields:
    load_config(call.root)  # Nothing is created for a repository that cannot be read.
    if request.action == "create":
        if call.within:
            raise Invalid(f"`create` needs a folder, and {call.within} is a file. Pass its repository as `path`.")
        catalog.mark(call.root, "person" if call.session.command_line else "agent")
    existed = call.is_indexed()
    repository = call.repository(asked=True)
    default = math.inf if call.session.command_line else DEFAULT_WAIT_MS
    seconds = (default if request.wait_ms is None else request.wait_ms) / 1000
    insists = request.action in ("create", "reindex") or (request.action == "sync" and call.session.command_line)
    consent.obtain(call, repository, request.confirm, insists, seconds)
    if request.action in ("repair", "reindex"):
        call.session.library.close_notes(call.root, call.session.vector_config)
    under_way = repository.building and repository.writer.snapshot is None  # A repeat joins that work.
    wait, deadline = repository.settled, time.monotonic() + seconds
    if request.action == "reindex" and existed and not under_way and not repository.writer.is_condemned:
        repository.keeper.order_rebuild()
    elif request.action == "repair" and not under_way and not _needs_mending(call, repository):
        wait = repository.fresh if repository.writer.generations.stored_number() else wait  # It starts no upkeep.
    try:
        view = wait(seconds, call.report)
    except NotReady as error:
        if request.action == "create" and not call.session.command_line:
            step = call.recommend_indexing()
        else:
            step = call.recommend("manage_index", action="sync", path=call.root)
        raise NotReady(f"{error} To wait for it: {step}", **error.fields) from None
    if failure := repository.keeper.collect():
        raise SatoriError(str(failure))
    if request.action in ("repair", "reindex") and call.session.has_memory:
        _mend_notes(call, deadline - time.monotonic())
    upkeep = request.action == "repair" and repository.building  # Which only that does not wait for.
    fields = _describe(call, repository, view, "indexing" if upkeep else "ready")
    repository.writer.generations.was_interrupted(forget=True)
    return fields


def _mend_notes(call: Call, seconds: float) -> None:
    """Loading their index mends it, also after `seconds`. A link in the folder's place is for their tools to name."""
    from satori.tools.memory.access import open_notes

    with suppress(NotReady, Denied):
        if notes := open_notes(call):
            notes.fresh(seconds, call.report)


def _needs_mending(call: Call, repository: Repository) -> bool:
    try:
        return repository.writer.check()
    except RequiresReindex as error:
        step = call.recommend("manage_index", action="reindex", path=call.root)
        raise RequiresReindex(f"{error} The next call that needs it rebuilds it; or do that now: {step}") from None


def _describe(call: Call, repository: Repository, view: View | None, state: str) -> Fields:
    last = view or repository.writer.view()
    snapshot = view.snapshot if view else repository.writer.snapshot
    model = ""
    if snapshot:
        call.generation = snapshot.number if last else call.last_generation()
        embedder = usable_model(call, snapshot)
        model = embedder.fingerprint if embedder else ""
        _warn_of_lost_outlines(call, snapshot)
    if view:
        call.warn_of_flaws(view.listing.flaws)
    if damage := repository.writer.unreported_damage:
        repository.writer.unreported_damage = repository.writer.damage
        outcome = "has been" if not repository.writer.damage else "is being" if repository.building else "has to be"
        call.warn("INDEX_DAMAGED", f"Damaged on disk: {_some(damage)}. What was lost {outcome} rebuilt.")
    if snapshot and repository.writer.generations.was_interrupted():
        step = call.recommend("manage_index", action="reindex", path=call.root)
        said = "A rebuild was interrupted. The index from before it is whole, and is kept current."
        call.warn("BUILD_INTERRUPTED", f"{said} To rebuild it after all: {step}")
    if failure := repository.keeper.error:
        call.warn("UPKEEP_FAILED", f"Background work failed and will be tried again: {failure}")
    if snapshot and (problem := repository.writer.store.problem(snapshot.segments[0])):
        call.warn("STORE_UNAVAILABLE", f"{problem} Edits and searches go on meanwhile.")
    return describe(state, call.session.vector_config, snapshot, last.listing if last else None, model)


def _warn_of_lost_outlines(call: Call, snapshot: Snapshot) -> None:
    problems = np.array(snapshot.files.strings("problem"), object)
    for problem, cause in PROBLEMS.items():
        if problem != "syntax_errors" and (chosen := snapshot.live_files & (problems == problem)).any():
            call.warn("PARSE_INCOMPLETE", f"Searchable only as text, since {cause}: {_some(snapshot.paths(chosen))}.")


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _clear(call: Call) -> Reply:
    session = call.session
    freed = stored_state(call.root, catalog.index_folder(call.root, session.vector_config), None)["bytes"]
    session.library.clear(call.root, session.vector_config)
    if problem := session.library.orphans.drop_now(session.vector_config, session.credentials):
        call.warn("STORE_UNAVAILABLE", f"Vectors stay in the store until a later session can drop them. {problem}")
    line = f"Cleared the index of {call.root} ({freed / 1e6:.1f} MB)." if freed else f"{call.root} has no index."
    return Reply(describe("missing", session.vector_config, None, None, ""), lambda _: [line])


TOOL = Tool(
    "manage_index",
    "Manage an index",
    "See what is indexed or why a file is not; or repair, rebuild or delete an index. Not needed before searching. "
    "It never changes the repository.",
    Manage,
    handle,
    read_only=False,
    destructive=True,
)
