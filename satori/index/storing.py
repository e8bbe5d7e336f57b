"""One index's use of its vector store. A store outside the index may fail at any time, which holds up nothing else."""

from pathlib import Path

from satori.core.backoff import Backoff
from satori.index.progress import Progress
from satori.index.services import NO_STORE, Services
from satori.models.vector_config import Credentials
from satori.store.draft import Draft
from satori.store.manifest import Damaged, Part, SegmentInfo
from satori.store.segment import Segment
from satori.store.vector_stores import approximate, claims
from satori.store.vector_stores.protocol import StoreFailed, StoreLost
from satori.store.vector_stores.records import read_record, record_name
from satori.store.vector_stores.registry import store_for

FIRST_RETRY_SECONDS = 15
LONGEST_RETRY_SECONDS = 900


class Store:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._store = store_for(services.vector_config)
        self._is_used = services.vector_config.store != NO_STORE and self._store.is_supported
        self.is_remote = self._store.is_remote
        self._backoff = Backoff(FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS)
        self._failed_credentials = Credentials()  # A session that brings another token need not wait out the back-off.
        self._problem = ""
        self._lost: set[str] = set()  # The names of the tables that the store no longer has.

    @property
    def is_open(self) -> bool:
        """Say whether a job may use the store now."""
        if self._backoff.is_waiting and self._services.credentials == self._failed_credentials:
            return False
        return not self.is_remote or self._services.may_send

    @property
    def is_behind(self) -> bool:
        return bool(self._problem)

    def problem(self, base: Segment) -> str:
        """Return the store's latest failure. One that no job will clear is told only once."""
        problem = self._problem
        if not (self.lacks(base) or self.can_restore(base)):
            self._problem = ""
        if not problem and base.approximate and (failure := base.approximate.failure):
            return str(failure)
        return problem

    def prepare(self) -> None:
        """Have the store load while a base is being built."""
        if self._is_used:
            self._store.prepare()

    def rest(self) -> None:
        self._store.rest()

    def retry(self) -> None:
        """Let the next job use the store at once, even if it has just failed."""
        self._backoff.reset()

    def attend(self, base: Segment) -> None:
        """Let searches of the base reach a remote store, and learn what they have found there."""
        if self.is_remote and (searches := base.approximate):
            searches.allow(self._services.credentials if self._services.may_send else None)
            if isinstance(searches.failure, StoreLost):
                self._lost.add(record_name(base.info))

    def lacks(self, base: Segment) -> bool:
        """Say whether the base's table is still to be written."""
        if not base.info.model or not len(base.chunks) or not self._is_used:
            return False
        if name := record_name(base.info):
            # A copy of a state root writes its own table, since the original may drop the one that they share.
            return name in self._lost or not name.startswith(claims.prefix())
        return not base.info.names(Part.STORE)

    def can_restore(self, base: Segment) -> bool:
        """Say whether the base has lost its vectors, and the store still has them."""
        name = record_name(base.info)
        return not base.info.model and name != "" and name not in self._lost

    def write(self, draft: Draft, base: Segment, progress: Progress) -> Segment:
        """Write the base's table and seal the draft, which must have the base's codes."""
        is_large = len(base.chunks) >= approximate.MIN_ROWS
        is_searchable = self._store.write(draft.folder, base.info, is_large, self._services.credentials, progress)
        self._note_success()
        return draft.seal(base.info.model, base.info.dimension, is_searchable)

    def restore(self, draft: Draft, base: Segment, progress: Progress) -> Segment:
        """Get the base's codes back and seal the draft, which must have the base's record."""
        record = read_record(draft.folder)
        assert record
        try:
            self._store.restore(draft.folder, record.dimension, self._services.credentials, progress.advance)
        except StoreLost:
            self._lost.add(record.name)  # So the base is embedded again.
            raise Damaged(record.name) from None
        self._note_success()
        return draft.seal(record.model, record.dimension, base.info.approximate)

    def verify(self, folder: Path, info: SegmentInfo) -> list[str]:
        """Name the base's remote table if it is missing or short, so that upkeep writes another.

        The base's record must be sound.
        """
        name = record_name(info)
        if self.is_remote and name and self._services.may_send:
            try:
                self._store.verify(folder, self._services.credentials)
                self._note_success()
            except StoreLost:
                self._lost.add(name)
                return [f"the table {name} in {self._store.title}"]
            except StoreFailed as error:
                self.note_failure(error)
        return []

    def note_failure(self, error: StoreFailed) -> None:
        self._problem = str(error)
        self._failed_credentials = self._services.credentials
        self._backoff.fail()

    def _note_success(self) -> None:
        self._problem = ""
        self._backoff.reset()
