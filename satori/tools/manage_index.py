import math
import os
from typing import Annotated, Literal

from msgspec import Meta

from satori.errors import Invalid, NotFound, NotReady, SatoriError
from satori.indexing import catalog
from satori.indexing.repository import Repository, View, WriteFailed
from satori.source.config import load_config
from satori.store.snapshot import Snapshot
from satori.syntax.facts import PROBLEMS
from satori.tools.call import Call
from satori.tools.search_codebase import usable_model
from satori.tools.status import describe, explain_file, status_lines, stored_state
from satori.tools.tool import Fields, FileArgument, PathArgument, Reply, Request, Tool

DEFAULT_WAIT_MS = 20_000
_STATUS_SECONDS = 1

_ACTION = (
    "status: what is indexed and skipped. create: index this folder. sync: wait until it is complete. "
    "repair: verify it, and rebuild it if damaged. reindex: rebuild it. clear: delete it."
)
_WAIT = "Then not_ready while the work goes on. Default 20000."


class Manage(Request):
    action: Annotated[Literal["status", "create", "sync", "repair", "reindex", "clear"], Meta(description=_ACTION)]
    path: PathArgument = "."
    file: Annotated[FileArgument, Meta(description="With status: is this file indexed, and by which rule.")] = ""
    wait_ms: Annotated[int, Meta(ge=0, le=86_400_000, description=_WAIT)] | None = None
    confirm: Annotated[bool, Meta(description="Consent to a remote provider. Local indexes need none.")] = False


def handle(call: Call, request: Manage) -> Reply:
    if request.file and request.action != "status":
        raise Invalid("`file` goes only with the action `status`. Drop it: the other actions work on a whole index.")
    call.locate(request.path, nearest=True, exactly=request.action == "create")
    if request.action == "clear":
        return _clear(call)
    fields = _status(call, request) if request.action == "status" else _update(call, request)

    def text(_: int) -> list[str]:
        lines = status_lines(call, fields)
        if fields["state"] == "missing":
            lines.append(f"Index it with {call.recommend('manage_index', action='create', path=call.root)}")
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
        elif failure := repository.collect():
            call.warn("UPKEEP_FAILED", f"The last reindex or repair failed: {failure}")
        snapshot = repository.writer.snapshot
    else:
        load_config(call.root)
        call.recommend("manage_index", action="create", path=call.root)
        fields, snapshot = describe("missing", call.session.runtime, None, None, ""), None
    path = os.path.join(call.root, call.within)
    file = request.file or (path if os.path.isfile(path) else "")
    return fields | explain_file(call, file, snapshot) if file else fields


def _update(call: Call, request: Manage) -> Fields:
    load_config(call.root)  # Nothing is created for a repository that cannot be read.
    if request.action == "create":
        if call.within:
            raise Invalid(f"`create` needs a folder, and {call.within} is a file. Pass its repository as `path`.")
        catalog.set_explicit(call.root, True)
    existed = call.is_indexed()
    repository = call.repository()
    if request.action == "reindex" and existed and not (repository.building and repository.writer.snapshot is None):
        repository.order("rebuild")
    elif request.action == "repair":
        repository.order("check")
    default = math.inf if call.session.command_line else DEFAULT_WAIT_MS
    try:
        view = repository.settled((default if request.wait_ms is None else request.wait_ms) / 1000, call.report)
    except NotReady as error:
        step = call.recommend("manage_index", action="sync", path=call.root)
        raise NotReady(f"{error} To wait for it: {step}", **error.fields) from None
    if failure := repository.collect():
        raise SatoriError(str(failure))
    return _describe(call, repository, view, "ready")


def _describe(call: Call, repository: Repository, view: View | None, state: str) -> Fields:
    snapshot = view.snapshot if view else repository.writer.snapshot
    model = ""
    if snapshot:
        call.generation = snapshot.number
        embedder = usable_model(call, repository.supply, snapshot)
        model = embedder.fingerprint if embedder else ""
        _warn_of_lost_outlines(call, snapshot)
    if view:
        call.warn_of_flaws(view.listing.flaws)
    if damage := repository.writer.unreported_damage:
        repository.writer.unreported_damage = repository.writer.damage
        call.warn("INDEX_DAMAGED", f"The stored file {damage} was damaged. The index is rebuilt from the source.")
    if repository.upkeep_error:
        call.warn("UPKEEP_FAILED", f"Background work failed and will be tried again: {repository.upkeep_error}")
    return describe(state, call.session.runtime, snapshot, view.listing if view else None, model)


def _warn_of_lost_outlines(call: Call, snapshot: Snapshot) -> None:
    problems = snapshot.files.strings("problem")
    for problem, cause in PROBLEMS.items():
        paths = [path for path, row in snapshot.file_rows.items() if problems[row] == problem]
        if paths and problem != "syntax_errors":
            others = f" and {len(paths) - 3} more" if len(paths) > 3 else ""
            call.warn("PARSE_INCOMPLETE", f"Searchable only as text, since {cause}: {', '.join(paths[:3])}{others}.")


def _clear(call: Call) -> Reply:
    session = call.session
    freed = stored_state(call.root, catalog.index_folder(call.root, session.runtime), None)["bytes"]
    session.library.clear(call.root, session.runtime)
    line = f"Cleared the index of {call.root} ({freed / 1e6:.1f} MB)." if freed else f"{call.root} has no index."
    return Reply(describe("missing", session.runtime, None, None, ""), lambda _: [line])


TOOL = Tool(
    "manage_index",
    "Manage an index",
    "See what is indexed or why a file is not, or index another folder. Not needed before searching: the working "
    "repository is indexed on first use and kept current. It never changes the repository.",
    Manage,
    handle,
    read_only=False,
)
