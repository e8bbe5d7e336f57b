"""One index's use of its vector store. One that is outside may fail at any time, which holds up nothing else."""

import time
from pathlib import Path
from typing import Literal

from satori.index.compactor import Task
from satori.index.compactors import CompactorFailed, Compactors
from satori.index.progress import Progress
from satori.index.services import NO_STORE, Services
from satori.models.vector_config import Credentials
from satori.store import approximate, claims, lance_folder, milvus_link, records
from satori.store.claims import Place
from satori.store.draft import Draft
from satori.store.manifest import Damaged, Part, SegmentInfo
from satori.store.milvus_link import Request
from satori.store.records import StoreFailed, StoreLost, record_name
from satori.store.segment import Segment


class Pause:
    """After a failure: longer each time, and over when a session brings another token."""

    FIRST_SECONDS, LAST_SECONDS = 15.0, 900.0

    def __init__(self) -> None:
        self.end()

    def end(self) -> None:
        self._until, self._seconds, self._credentials = 0.0, self.FIRST_SECONDS, Credentials()

    def begin(self, credentials: Credentials) -> None:
        self._until, self._credentials = time.monotonic() + self._seconds, credentials
        self._seconds = min(2 * self._seconds, self.LAST_SECONDS)

    def holds(self, credentials: Credentials) -> bool:
        return time.monotonic() < self._until and credentials == self._credentials


class Store:
    def __init__(self, services: Services, compactors: Compactors) -> None:
        self._services, self._compactors = services, compactors
        self._place = Place(services.vector_config.store, services.vector_config.address)
        self.is_milvus = self._place.store == "milvus"
        if self._place == Place("lancedb", "") and not lance_folder.has_lancedb():
            self._place = Place(NO_STORE, "")  # The index's own vectors serve every search.
        self.is_lancedb = self._place.store == "lancedb"
        self.pause = Pause()
        self._problem = ""
        self._lost: set[str] = set()  # The names of tables.

    @property
    def is_open(self) -> bool:
        """To a job, now."""
        return not self.pause.holds(self._services.credentials) and (not self.is_milvus or self._services.may_send)

    @property
    def is_behind(self) -> bool:
        return bool(self._problem)

    def problem(self, base: Segment) -> str:
        """What no job will clear is told once."""
        problem = self._problem
        if not (self.lacks(base) or self.can_restore(base)):
            self._problem = ""
        return problem or (str(failure) if (failure := base.approximate and base.approximate.failure) else "")

    def attend(self, base: Segment) -> None:
        """Let searches of it reach Milvus, and learn what they have found there."""
        if self.is_milvus and (searches := base.approximate):
            searches.allow(self._services.credentials if self._services.may_send else None)
            if isinstance(searches.failure, StoreLost):
                self._lost.add(record_name(base.info))

    def lacks(self, base: Segment) -> bool:
        """A copy of a state root writes its own, since the original may drop what they share."""
        if not base.info.model or not len(base.chunks) or self._place.store == NO_STORE:
            return False
        if name := record_name(base.info):
            return name in self._lost or not name.startswith(claims.prefix())
        return not base.info.names(Part.STORE)

    def can_restore(self, base: Segment) -> bool:
        """Only Milvus has its vectors."""
        return not base.info.model and (name := record_name(base.info)) != "" and name not in self._lost

    def write(self, draft: Draft, base: Segment, progress: Progress) -> Segment:
        """The draft has the base's codes."""
        folder, model, dimension = str(draft.folder), base.info.model, base.info.dimension
        is_large = len(base.chunks) >= approximate.MIN_ROWS
        if self.is_milvus:
            is_large &= not milvus_link.is_lite(self._place.address)  # A searcher would lock every writer out.
            request = Request(
                "write", self._place.address, self._services.credentials, folder, model, dimension, is_large
            )
            milvus_link.run(request, progress.advance)
        elif self._place.address:
            self._write_in_folder(draft.folder, base.info, is_large, progress)
        else:
            self._write_lance(draft.folder, dimension, is_large, progress)
        self._note_success()
        return draft.seal(model, dimension, is_large)

    def restore(self, draft: Draft, base: Segment, progress: Progress) -> Segment:
        """The draft has the base's record."""
        record = records.read_record(draft.folder)
        assert record
        try:
            milvus_link.run(self._request("restore", draft.folder), progress.advance)
        except StoreLost:
            self._lost.add(record.name)  # So the base is embedded again.
            raise Damaged(record.name) from None
        self._note_success()
        return draft.seal(record.model, record.dimension, base.info.approximate)

    def verify(self, folder: Path, info: SegmentInfo) -> list[str]:
        """The base's table in Milvus, if missing or short; upkeep then writes another. Its record must be sound."""
        if self.is_milvus and (name := record_name(info)) and self._services.may_send:
            try:
                milvus_link.run(self._request("count", folder))
                self._note_success()
            except StoreLost:
                self._lost.add(name)
                return [f"the table {name} in Milvus"]
            except StoreFailed as error:
                self.note_failure(error)
        return []

    def note_failure(self, error: StoreFailed) -> None:
        self._problem = str(error)
        self.pause.begin(self._services.credentials)

    def _write_in_folder(self, folder: Path, info: SegmentInfo, is_large: bool, progress: Progress) -> None:
        lance_folder.try_folder(self._place, create=True)
        record = records.describe(folder, self._place, claims.claim(self._place, folder), info.model, info.dimension)
        records.write_record(folder, record)  # It tells the compactor where the table goes.
        lance_folder.prepare_table(record)
        try:
            self._write_lance(folder, info.dimension, is_large, progress)
        except CompactorFailed as error:
            raise lance_folder.unwritable(self._place, str(error)) from None
        lance_folder.seal_table(record)
        records.write_record(folder, record)

    def _write_lance(self, folder: Path, dimension: int, is_large: bool, progress: Progress) -> None:
        self._compactors.run(Task("store", str(folder), dimension=dimension), progress)
        if is_large:
            progress.begin("clustering", 1)
            self._compactors.run(Task("cluster", str(folder), dimension=dimension), progress)

    def _request(self, action: Literal["count", "restore"], folder: Path) -> Request:
        return Request(action, self._place.address, self._services.credentials, str(folder))

    def _note_success(self) -> None:
        self._problem = ""
        self.pause.end()
