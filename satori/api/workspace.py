"""What all callers of one host share: the open repositories, the rerankers, and the results of recent searches."""

import functools
import time
from collections.abc import Sequence
from contextlib import suppress

from satori.api.access import admit_index
from satori.api.actor import Actor
from satori.api.replies import Header, Notice, Place
from satori.api.result_sets import ResultSets
from satori.api.view import RepoView, View
from satori.core.errors import NotReady, SatoriError
from satori.history.histories import Histories
from satori.index import catalog
from satori.index.failures import WriteFailed
from satori.index.indexer import Indexer
from satori.index.repository import Repository, latest_number
from satori.models.loader import ModelLoader
from satori.search.rerank.reranker import LocalReranker
from satori.search.rerank.voyage import VoyageReranker

_MAX_FLAWS = 5


class Workspace:
    def __init__(self) -> None:
        self.indexer = Indexer()
        self.histories = Histories()
        self.result_sets = ResultSets()
        self.reranker = LocalReranker()
        self.voyage_reranker = functools.lru_cache(32)(VoyageReranker)  # One for each key and address.

    @property
    def busy(self) -> bool:
        return self.indexer.busy or self.reranker.fetching

    def tick(self) -> None:
        self.result_sets.expire()
        self.reranker.tick()
        self.histories.tick()
        self.indexer.tick()

    def loader(self, actor: Actor) -> ModelLoader:
        return self.indexer.loader(actor.settings.vector_config, actor.settings.credentials)

    def repository(self, actor: Actor, place: Place, is_asked_for: bool = False) -> Repository:
        """Open the index of a place's code. Unless it `is_asked_for`, a new one is made only where that is expected."""
        admit_index(actor, place, is_asked_for)
        return self._open(actor, place, of_notes=False)

    def notes_repository(self, actor: Actor, place: Place) -> Repository:
        return self._open(actor, place, of_notes=True)

    def view(self, actor: Actor, places: Sequence[Place], with_vectors: bool = False, for_search: bool = False) -> View:
        """Wait until each place's snapshot has every edit finished before this call, or else mark it as stale.

        A first build that is `for_search` leaves the references for later.
        """
        repositories = [self.repository(actor, place) for place in places]
        for repository in repositories if for_search else ():
            repository.expect_search()
        start = time.monotonic()
        for repository in repositories[1:]:  # They catch up while the first is waited for.
            repository.start_sync()
        repos = tuple(
            view_of(actor, place, repository, with_vectors, start)
            for place, repository in zip(places, repositories, strict=True)
        )
        return View(repos, 1000 * (time.monotonic() - start))

    def view_one(
        self, actor: Actor, place: Place, header: Header, with_vectors: bool = False, for_search: bool = False
    ) -> RepoView:
        """Take a view of one repository, and note it in the reply's header."""
        view = self.view(actor, [place], with_vectors, for_search)
        view.note_in(header)
        return view.repos[0]

    def last_generation(self, actor: Actor, place: Place) -> int:
        """Return the latest number that was served. It is 0 only if there has never been one."""
        with suppress(SatoriError, OSError):
            vector_config = actor.settings.vector_config
            folder = catalog.index_folder(place.root, vector_config)
            return latest_number(folder, self.indexer.loaded(place.root, vector_config))
        return 0

    def _open(self, actor: Actor, place: Place, of_notes: bool) -> Repository:
        settings = actor.settings
        return self.indexer.open(place.root, self.loader(actor), settings.credentials, settings.still_choose, of_notes)


def view_of(actor: Actor, place: Place, repository: Repository, with_vectors: bool, start: float) -> RepoView:
    """Wait for one repository, for as long after `start` as the actor does."""
    can_answer_stale = repository.snapshot is not None
    is_first_build = not (can_answer_stale or repository.building)
    patience = actor.role.first_build_seconds if is_first_build else actor.role.sync_seconds
    waited = time.monotonic() - start
    try:
        fresh = repository.fresh(
            patience - waited, actor.report, can_answer_stale, actor.role.catch_up_seconds - waited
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
