"""What all callers of one host share: the open repositories, the rerankers, and the results of recent searches."""

import functools
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from satori.api.access import admit_index
from satori.api.actor import Actor
from satori.api.joins import Joins
from satori.api.replies import Header, Notice, Place
from satori.api.result_sets import ResultSets
from satori.api.view import RepoView
from satori.core.errors import NotReady, SatoriError
from satori.history.histories import Histories
from satori.index import catalog
from satori.index.failures import WriteFailed
from satori.index.indexer import Indexer
from satori.index.repository import Repository, latest_number
from satori.index.writer import SyncResult
from satori.models.loader import LocalModelLoader, ModelLoader
from satori.search.rerank.reranker import LocalReranker
from satori.search.rerank.voyage import VoyageReranker
from satori.store.snapshot import Snapshot

if TYPE_CHECKING:
    from satori.index.package_indexes import PackageIndexes
    from satori.packages.listing import Listing

FIRST_SWEEP_SECONDS = 60  # Then unused packages' indexes are deleted. A host's start has better things to do.
_SWEEP_SECONDS = 24 * 3600
_MAX_FLAWS = 5


class Workspace:
    def __init__(self) -> None:
        self.indexer = Indexer()
        self.histories = Histories()
        self.joins = Joins()
        self.result_sets = ResultSets()
        self.reranker = LocalReranker()
        self.voyage_reranker = functools.lru_cache(32)(VoyageReranker)  # One for each key and address.
        self._packages: PackageIndexes | None = None
        self._packages_lock = threading.Lock()
        self._sweep_at = time.monotonic() + FIRST_SWEEP_SECONDS

    @property
    def busy(self) -> bool:
        return self.indexer.busy or self.reranker.fetching or bool(self._packages and self._packages.busy)

    @property
    def packages(self) -> "PackageIndexes":
        from satori.index.package_indexes import PackageIndexes  # Most hosts are never asked for a package.

        with self._packages_lock:
            self._packages = self._packages or PackageIndexes(self.indexer.workers)
            return self._packages

    def tick(self) -> None:
        self.result_sets.expire()
        self.joins.expire()
        self.reranker.tick()
        self.histories.tick()
        if self._packages:
            self._packages.tick()
        self.indexer.tick(has_other_work=self.busy)
        if time.monotonic() > self._sweep_at:
            from satori.index import package_shelf

            self._sweep_at = time.monotonic() + _SWEEP_SECONDS
            threading.Thread(target=package_shelf.sweep, daemon=True).start()

    def loader(self, actor: Actor) -> ModelLoader:
        return self.indexer.loader(actor.settings.vector_config, actor.settings.credentials)

    def repository(self, actor: Actor, place: Place, is_asked_for: bool = False) -> Repository:
        """Open the index of a place's code. Unless it `is_asked_for`, a new one is made only where that is expected."""
        assert place.installed is None
        admit_index(actor, place, is_asked_for)
        return self._open(actor, place, of_notes=False)

    def notes_repository(self, actor: Actor, place: Place) -> Repository:
        return self._open(actor, place, of_notes=True)

    def view(self, actor: Actor, header: Header, with_vectors: bool = False, for_search: bool = False) -> RepoView:
        """Take a view of all the header's repositories, and note it there.

        With `repos` they are joined. One that cannot answer is then named in a warning, unless none can.
        """
        assert header.place
        if not header.place.repos:
            return self.view_one(actor, header.place, header, with_vectors, for_search)
        parts = self._views(actor, header, [header.place, *header.others], with_vectors, for_search)
        for part in parts:
            header.generations[part.place.root] = part.snapshot.number
            header.warnings += (replace(each, message=f"{part.place.root}: {each.message}") for each in part.warnings)
        header.generation = header.generations.get(header.place.root, 0)
        return self.joins.view_of(parts, header.place)

    def view_one(
        self, actor: Actor, place: Place, header: Header, with_vectors: bool = False, for_search: bool = False
    ) -> RepoView:
        """Wait until the place's snapshot has every edit finished before this call, or else mark it as stale.

        A first build that is `for_search` leaves the references for later.
        """
        if place.installed:
            snapshot = self.package_snapshot(actor, place.installed, actor.role.first_build_seconds, for_search)
            repo = RepoView(place, snapshot, place.installed.left_out, is_stale=False, warnings=())
        else:
            repository = self.repository(actor, place)
            if for_search:
                repository.expect_search()
            repo = view_of(actor, place, repository, with_vectors, time.monotonic())
        header.generation = repo.snapshot.number
        header.warnings += repo.warnings
        return repo

    def package_snapshot(self, actor: Actor, listing: "Listing", seconds: float, for_search: bool = False) -> Snapshot:
        """Only a model in this process makes its vectors, so that no package is ever sent to a provider."""
        loader = self.loader(actor)
        model = loader.get() if isinstance(loader, LocalModelLoader) else None
        return self.packages.snapshot(listing, model, seconds, actor.report, for_search)

    def await_references(self, actor: Actor, place: Place, seconds: float) -> None:
        if place.installed:
            self.package_snapshot(actor, place.installed, seconds)
        else:
            self.repository(actor, place).await_references(seconds, actor.report)

    def _views(
        self, actor: Actor, header: Header, places: list[Place], with_vectors: bool, for_search: bool
    ) -> list[RepoView]:
        """All catch up at the same time, and share one wait. If one can answer, no long build is waited for."""
        failures: dict[Place, SatoriError] = {}
        repositories, current = {}, {}
        for place in places:
            with _noting_failure(failures, place):
                repositories[place] = repository = self.repository(actor, place)
                if for_search:
                    repository.expect_search()
                current[place] = repository.current_or_start_sync()
        start = time.monotonic()
        has_answer = any(repository.snapshot for repository in repositories.values())
        views: list[RepoView] = []
        for place, repository in repositories.items():
            with _noting_failure(failures, place):
                repo = view_of(actor, place, repository, with_vectors, start, current.get(place), has_answer)
                if repo.snapshot.lacks_references and not for_search:
                    seconds = actor.role.first_build_seconds
                    if views:
                        seconds = min(seconds, actor.role.sync_seconds)
                    repository.await_references(start + seconds - time.monotonic(), actor.report, impatient=bool(views))
                    repo = view_of(actor, place, repository, with_vectors, start)
                views.append(repo)
        failure = None if views else failures.pop(places[0])
        for place, error in failures.items():
            header.warn_of_repository(place.root, error)
        if failure:
            raise failure
        return views

    def last_generation(self, actor: Actor, place: Place) -> int:
        """Return the latest number that was served. It is 0 only if there has never been one."""
        if place.installed:
            return self.packages.GENERATION
        with suppress(SatoriError, OSError):
            vector_config = actor.settings.vector_config
            folder = catalog.index_folder(place.root, vector_config)
            return latest_number(folder, self.indexer.loaded(place.root, vector_config))
        return 0

    def _open(self, actor: Actor, place: Place, of_notes: bool) -> Repository:
        settings = actor.settings
        return self.indexer.open(place.root, self.loader(actor), settings.credentials, settings.still_choose, of_notes)


@contextmanager
def _noting_failure(failures: dict[Place, SatoriError], place: Place) -> Iterator[None]:
    try:
        yield
    except SatoriError as error:
        failures[place] = error
    except OSError as error:
        failures[place] = SatoriError(f"{error.filename or place.root}: {error.strerror}. Check that path.")


def view_of(
    actor: Actor,
    place: Place,
    repository: Repository,
    with_vectors: bool,
    start: float,
    current: SyncResult | None = None,
    has_other_answer: bool = False,
) -> RepoView:
    """Wait for one repository, for as long after `start` as the actor does, unless this call has found it `current`."""
    can_answer_stale = repository.snapshot is not None
    is_first_build = not (can_answer_stale or repository.building)
    patience = actor.role.first_build_seconds if is_first_build else actor.role.sync_seconds
    impatient = can_answer_stale or has_other_answer
    waited = time.monotonic() - start
    try:
        fresh = current or repository.fresh(
            patience - waited, actor.report, impatient, actor.role.catch_up_seconds - waited
        )
    except (NotReady, WriteFailed) as error:
        snapshot = repository.snapshot
        if snapshot is None:
            raise
        last = repository.last_sync()
        stale = Notice("STALE", f"This answer is from before the latest edits. {error}")
        return RepoView(place, snapshot, last.listing.left_out if last else None, True, (stale,))
    snapshot = repository.with_vectors(fresh.snapshot) if with_vectors else fresh.snapshot
    warnings = flaw_warnings(fresh.listing.flaws)
    return RepoView(place, snapshot, fresh.listing.left_out, False, warnings, repository.watch_epoch)


def flaw_warnings(flaws: Sequence[str]) -> tuple[Notice, ...]:
    return tuple(Notice("IGNORE_FILE_INVALID", flaw) for flaw in flaws[:_MAX_FLAWS])
