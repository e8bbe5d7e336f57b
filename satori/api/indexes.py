"""Creates, inspects, repairs, clears and lists indexes."""

import os
import time
from contextlib import suppress
from typing import Annotated, Literal

from msgspec import Meta

from satori.api.access import has_index, locate, locate_index, mark_as_root, may_reach
from satori.api.actor import Actor, Permission
from satori.api.consent import obtain_consent
from satori.api.files import Files
from satori.api.ranker import Ranker
from satori.api.replies import Header, Place, Reply
from satori.api.requests import FileArgument, PathArgument, Request
from satori.api.status import (
    Codebase,
    FileStatus,
    Status,
    codebase_of,
    empty_status,
    file_status,
    status_of,
    warn_of_lost_outlines,
)
from satori.api.workspace import Workspace, flaw_warnings
from satori.core.errors import Denied, Invalid, NextCall, NotFound, NotReady, RequiresReindex, SatoriError
from satori.core.wording import first_few
from satori.index import catalog
from satori.index.failures import WriteFailed
from satori.index.repository import Health, Repository
from satori.index.writer import SyncResult
from satori.models.vector_config import VectorConfig
from satori.packages.records import Dependency
from satori.source.admission import Admission
from satori.source.config import load_config
from satori.source.reading import SourceFile
from satori.source.reasons import Skip
from satori.store.disk import bytes_under
from satori.store.snapshot import Snapshot

STATUS_SECONDS = 1
_SAVED_FILE_SECONDS = 20

_ACTION = (
    "status: what is indexed and skipped. create: index this folder. sync: wait until it is complete. "
    "repair: verify it, and mend what is damaged. reindex: rebuild it. clear: delete it."
)
_WAIT = "Then not_ready while the work goes on. Default 20000."
_CONFIRM = "Agree to a remote provider or store. It counts only on the command line."


class ManageRequest(Request):
    action: Annotated[Literal["status", "create", "sync", "repair", "reindex", "clear"], Meta(description=_ACTION)]
    path: PathArgument = "."
    file: Annotated[FileArgument, Meta(description="With status: is this file indexed, and by which rule.")] = ""
    wait_ms: Annotated[int, Meta(ge=0, le=86_400_000, description=_WAIT)] | None = None
    confirm: Annotated[bool, Meta(description=_CONFIRM)] = False


class IndexRequest(Request):
    path: PathArgument = "."


class IndexReply(Reply):
    status: Status
    file: FileStatus | None = None
    freed_bytes: int | None = None  # By `clear`.


class ListRequest(Request):
    packages: Annotated[bool, Meta(description="Also list the project's direct dependencies.")] = False
    path: PathArgument = "."


class ListReply(Reply):
    codebases: list[Codebase]
    own_config: VectorConfig
    packages: list[Dependency] | None = None


def manage_index(workspace: Workspace, actor: Actor, request: ManageRequest) -> IndexReply:
    actor.require(Permission.READ if request.action == "status" else Permission.MANAGE_INDEXES)
    if request.file and request.action != "status":
        raise Invalid("`file` goes only with the action `status`. Drop it: the other actions work on a whole index.")
    place = locate_index(actor, request.path, exactly=request.action == "create")
    with Header(place) as header:
        index = _Index(workspace, actor, place, header)
        if request.action == "clear":
            return index.clear()
        if not os.path.isdir(place.root):
            call = _manage(place, "clear")
            gone = f"{place.root} no longer exists, though its index does."
            raise NotFound(f"{gone} Move the folder back, or free it: {call}", call)
        if has_index(actor, place):
            catalog.create_index_folder(place.root, actor.settings.vector_config)  # It mends the label.
        return index.inspect(request.file) if request.action == "status" else index.update(request)


def index_codebase(workspace: Workspace, actor: Actor, request: IndexRequest) -> IndexReply:
    """Create an index. A client with nobody to ask refuses `manage_index`, since that can also delete one."""
    return manage_index(workspace, actor, ManageRequest(action="create", path=request.path))


def list_codebases(workspace: Workspace, actor: Actor, request: ListRequest) -> ListReply:
    actor.require(Permission.READ)
    stored = sorted(catalog.indexes(), key=lambda entry: (entry[1].root, entry[0]))
    codebases = [
        codebase_of(label.root, label.vector_config, folder, workspace.indexer.loaded(label.root, label.vector_config))
        for folder, label in stored
        if may_reach(actor, label.root)
    ]
    if not request.packages:
        return ListReply(Header(), codebases, actor.settings.vector_config)
    from satori.api.packages import dependencies_of

    place = locate(actor, request.path)
    with Header(place) as header:
        return ListReply(header, codebases, actor.settings.vector_config, dependencies_of(actor, place, header))


def _manage(place: Place, action: str) -> NextCall:
    return NextCall("manage_index", {"action": action, "path": place.root})


class _Index:
    """Carries out the actions of `manage_index` on one root's index."""

    def __init__(self, workspace: Workspace, actor: Actor, place: Place, header: Header) -> None:
        self._workspace = workspace
        self._actor = actor
        self._place = place
        self._header = header
        self._vector_config = actor.settings.vector_config

    def inspect(self, file: str) -> IndexReply:
        place = self._place
        if has_index(self._actor, place):
            repository = self._workspace.repository(self._actor, place)
            status = self._current_status(repository)
            snapshot = repository.snapshot
        else:
            load_config(place.root)  # It raises if satori.toml is broken.
            self._header.next_call = place.indexing_call()
            status = empty_status("missing", self._vector_config)
            snapshot = None
        path = os.path.join(place.root, place.within)
        if not file and os.path.isfile(path):
            file = path
        return IndexReply(self._header, status, self._explain(file, snapshot) if file else None)

    def update(self, request: ManageRequest) -> IndexReply:
        """Create, sync, repair or rebuild the index, and wait for that."""
        actor, place, action = self._actor, self._place, request.action
        load_config(place.root)  # Nothing is created for a repository that cannot be read.
        if action == "create":
            if place.within:
                raise Invalid(f"`create` needs a folder, and {place.within} is a file. Pass its repository as `path`.")
            mark_as_root(actor, place)
        existed = has_index(actor, place)
        repository = self._workspace.repository(actor, place, is_asked_for=True)
        seconds = actor.role.indexing_seconds if request.wait_ms is None else request.wait_ms / 1000
        insists = action in ("create", "reindex") or (action == "sync" and actor.may(Permission.CONSENT))
        obtain_consent(actor, repository, place, request.confirm, insists, seconds)

        deadline = time.monotonic() + seconds
        mends = action in ("repair", "reindex")
        if mends:
            self._workspace.indexer.close_notes(place.root, self._vector_config)
        synced = self._run(repository, action, existed, seconds)
        if mends and actor.has_memory:
            self._mend_notes(deadline - time.monotonic())
        is_unfinished = action == "repair" and repository.building  # Only a repair does not wait for background work.
        status = self._describe(repository, synced, "indexing" if is_unfinished else "ready")
        repository.forget_interrupted_rebuild()
        return IndexReply(self._header, status)

    def clear(self) -> IndexReply:
        root, indexer = self._place.root, self._workspace.indexer
        freed = bytes_under(catalog.index_folder(root, self._vector_config))
        indexer.clear(root, self._vector_config)
        if problem := indexer.orphans.drop_now(self._vector_config, self._actor.settings.credentials):
            message = f"Vectors stay in the store until a later session can drop them. {problem}"
            self._header.warn("STORE_UNAVAILABLE", message)
        return IndexReply(self._header, empty_status("missing", self._vector_config), freed_bytes=freed)

    def _run(self, repository: Repository, action: str, existed: bool, seconds: float) -> SyncResult:
        wait = repository.settled
        if action == "reindex" and existed:
            repository.rebuild()
        elif action == "repair" and not self._needs_mending(repository):
            wait = repository.fresh  # That starts no background work.
        try:
            synced = wait(seconds, self._actor.report)
        except NotReady as error:
            call = self._place.indexing_call() if action == "create" else _manage(self._place, "sync")
            raise NotReady(f"{error} To wait for it: {call}", call, **error.fields) from None
        if failure := repository.take_rebuild_failure():
            raise SatoriError(str(failure))
        return synced

    def _needs_mending(self, repository: Repository) -> bool:
        try:
            return repository.verify()
        except RequiresReindex as error:
            call = _manage(self._place, "reindex")
            message = f"{error} The next call that needs it rebuilds it; or do that now: {call}"
            raise RequiresReindex(message, call) from None

    def _mend_notes(self, seconds: float) -> None:
        """Load the notes' index, which mends it. A link in their folder's place is for their own tools to name."""
        from satori.notes.folder import has_notes_folder

        with suppress(NotReady, Denied):
            if has_notes_folder(self._place.root):
                self._workspace.notes_repository(self._actor, self._place).fresh(seconds, self._actor.report)

    def _current_status(self, repository: Repository) -> Status:
        try:
            synced = repository.fresh(0 if repository.building else STATUS_SECONDS, self._actor.report)
            status = self._describe(repository, synced, "indexing" if repository.building else "ready")
        except NotReady:
            status = self._describe(repository, None, "damaged" if repository.is_damaged else "indexing")
        except (WriteFailed, NotFound) as error:
            self._header.warn("STALE", str(error))
            status = self._describe(repository, None, "damaged" if repository.is_damaged else "stale")
        if repository.building:
            status.progress = repository.progress()
        elif failure := repository.take_rebuild_failure():
            self._header.warn("UPKEEP_FAILED", f"The last reindex failed: {failure}")
        return status

    def _describe(self, repository: Repository, synced: SyncResult | None, state: str) -> Status:
        header = self._header
        last = synced or repository.last_sync()
        snapshot = synced.snapshot if synced else repository.snapshot
        model = None
        if snapshot:
            header.generation = snapshot.number if last else self._workspace.last_generation(self._actor, self._place)
            model = Ranker(self._workspace, self._actor, self._place, header, is_for_reading=False).model(snapshot)
            warn_of_lost_outlines(snapshot, header)
        if synced:
            header.warnings += flaw_warnings(synced.listing.flaws)
        self._warn_of_trouble(repository.health())
        listing = last.listing if last else None
        return status_of(state, self._vector_config, snapshot, listing, model.fingerprint if model else "")

    def _warn_of_trouble(self, health: Health) -> None:
        header = self._header
        if damage := health.damage:
            outcome = "has been"
            if health.is_damaged:
                outcome = "is being" if health.progress else "has to be"
            header.warn("INDEX_DAMAGED", f"Damaged on disk: {first_few(damage)}. What was lost {outcome} rebuilt.")
        if health.rebuild_was_interrupted:
            header.next_call = call = _manage(self._place, "reindex")
            said = "A rebuild was interrupted. The index from before it is whole, and is kept current."
            header.warn("BUILD_INTERRUPTED", f"{said} To rebuild it after all: {call}", call)
        if failure := health.job_failure:
            header.warn("UPKEEP_FAILED", f"Background work failed and will be tried again: {failure}")
        if problem := health.store_problem:
            header.warn("STORE_UNAVAILABLE", f"{problem} Edits and searches go on meanwhile.")

    def _explain(self, file: str, snapshot: Snapshot | None) -> FileStatus:
        files = Files(self._workspace, self._actor, self._place, self._header)
        path = files.path_from_root(file, follow_link=False)
        admission = Admission(self._place.root)
        verdict = admission.explain(path)
        if isinstance(verdict, SourceFile):
            if reason := files.read(verdict).skip:
                verdict = Skip(reason)
            elif snapshot and snapshot.live_row(path) is None:
                snapshot = self._caught_up(snapshot)
        self._header.warn_of_guesses(files.guessed_encodings)
        return file_status(path, verdict, admission.config, snapshot)

    def _caught_up(self, snapshot: Snapshot) -> Snapshot:
        """Wait for a file that was just saved. A status does not otherwise wait for the index."""
        repository = self._workspace.repository(self._actor, self._place)
        with suppress(NotReady, WriteFailed):
            snapshot = repository.fresh(_SAVED_FILE_SECONDS, self._actor.report, impatient=True).snapshot
            self._header.generation = snapshot.number
        return snapshot
