"""The indexes of packages that a host has open. One is built on first use, and never changes."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from satori.core.errors import NotReady, SatoriError
from satori.core.system import release_memory
from satori.index import package_shelf
from satori.index.building import build
from satori.index.changes import Changes
from satori.index.failures import explain
from satori.index.progress import Progress, in_words
from satori.index.references import add_references
from satori.index.wire import Given
from satori.index.workers import Give, Workers
from satori.models.static import Embedder
from satori.packages.listing import Listing, forget_listings
from satori.source.stamps import UNSETTLED, ReadSet
from satori.store.manifest import damaged_files
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot

IDLE_SECONDS = 10 * 60
_MAX_OPEN = 32
_REPORT_SECONDS = 0.5
_TWO_PASSES_FROM_BYTES = 600_000  # References take half of the parsing, which then holds a search up by 0.2 s or more.

Report = Callable[[dict[str, object]], None]
_Outcome = Snapshot | SatoriError | None  # None if the package changed while it was read.


class _Index:
    def __init__(self, folder: Path, is_for_search: bool) -> None:
        self.folder = folder
        self.is_for_search = is_for_search
        self.progress = Progress(threading.Event())
        self.outcome: Future[_Outcome] = Future()
        self.searchable: Future[_Outcome] = Future()  # It may come sooner, and lack the references until then.
        self.last_used = time.monotonic()
        self._verified: ReadSet | None = None

    def finish(self, outcome: _Outcome) -> None:
        early, self.searchable = self.searchable, self.outcome
        self.outcome.set_result(outcome)
        if not early.done():
            early.set_result(outcome)

    def is_sound(self, segment: Segment) -> bool:
        """Check the stored files against their digests, unless they are as at the last check or have just been made."""
        if segment.info.lacks_references or (self._verified and self._verified.is_unchanged()):
            return True
        reads = ReadSet()
        for name in segment.info.files:
            reads.record(f"{segment.folder}/{name}")
        self._verified = None if damaged_files(segment.folder, segment.info) else reads
        return self._verified is not None


class PackageIndexes:
    GENERATION = 1  # Other content is another index, so none has a second generation.

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._lock = threading.Lock()
        self._open: dict[Path, _Index] = {}

    @property
    def busy(self) -> bool:
        return not all(index.outcome.done() for index in list(self._open.values()))

    def snapshot(
        self, listing: Listing, model: Embedder | None, seconds: float, report: Report, for_search: bool
    ) -> Snapshot:
        """Return the index of these files. Raise NotReady after `seconds`, while the work goes on.

        One that is `for_search` may lack its references while they are being read.
        """
        deadline = time.monotonic() + seconds
        folder = package_shelf.folder_for(listing.digest, model.fingerprint if model else "")
        for _ in range(2):
            index = self._index(folder, listing, model, for_search)
            awaited = index.searchable if for_search else index.outcome
            outcome = _awaited(awaited, index.progress, listing.name, deadline, report)
            if isinstance(outcome, Snapshot) and index.is_sound(outcome.segments[0]):
                package_shelf.note_use(folder)
                return outcome
            self._close(index)
            if isinstance(outcome, SatoriError):
                raise type(outcome)(str(outcome))  # Several calls share it.
            if not listing.still_has_digest():  # Else it was another project's copy that changed.
                break
        raise NotReady(f"{listing.name} changed while it was indexed. Repeat the call.", retryAfterMs=1000)

    def tick(self) -> None:
        """Close the indexes that are idle, and the least recent of too many. A call that holds one can finish."""
        oldest = time.monotonic() - IDLE_SECONDS
        with self._lock:
            before = len(self._open)
            latest_first = enumerate(sorted(self._open.values(), key=lambda index: -index.last_used))
            self._open = {
                index.folder: index
                for position, index in latest_first
                if (position < _MAX_OPEN and index.last_used > oldest) or not index.outcome.done()
            }
        if before and not self._open:
            forget_listings()
            release_memory()

    def _index(self, folder: Path, listing: Listing, model: Embedder | None, for_search: bool) -> _Index:
        with self._lock:
            index = self._open.get(folder)
            if index is None:
                index = self._open[folder] = _Index(folder, for_search)
                threading.Thread(target=self._fill, args=(index, listing, model), daemon=True).start()
            index.last_used = time.monotonic()
            return index

    def _close(self, index: _Index) -> None:
        with self._lock:
            if self._open.get(index.folder) is index:
                del self._open[index.folder]

    def _fill(self, index: _Index, listing: Listing, model: Embedder | None) -> None:
        try:
            stored = package_shelf.load(index.folder)
            snapshot = Snapshot([stored], self.GENERATION) if stored else self._build(index, listing, model)
        except BaseException as error:  # A panic in Rust is no Exception.
            index.finish(explain(error, listing.name, index.folder.parent))
        else:
            index.finish(snapshot)
            package_shelf.sweep()

    def _build(self, index: _Index, listing: Listing, model: Embedder | None) -> Snapshot | None:
        files = listing.indexed
        sizes = [listing.members[file.path].size for file in files]
        changes = Changes(files, [UNSETTLED] * len(files), sizes)
        defers = index.is_for_search and sum(sizes) >= _TWO_PASSES_FROM_BYTES
        with package_shelf.new_draft(index.folder) as draft:
            give = giving(listing)
            segment = build(draft, "", changes, True, [], self._workers, lambda: model, index.progress, defers, give)
        if not listing.still_has_digest():
            return None
        if defers:
            index.searchable.set_result(Snapshot([segment], self.GENERATION))
            with package_shelf.new_draft(index.folder) as draft:
                segment = add_references(draft, segment, self._workers, index.progress)
        snapshot = Snapshot([segment], self.GENERATION)
        package_shelf.commit(index.folder, snapshot.manifest)
        return snapshot


def giving(listing: Listing) -> Give:
    return lambda file: Given(listing.read(file.path), file.path in listing.derived)


def _awaited(outcome: Future[_Outcome], building: Progress, name: str, deadline: float, report: Report) -> _Outcome:
    while True:
        with suppress(TimeoutError):
            return outcome.result(min(_REPORT_SECONDS, max(0, deadline - time.monotonic())))
        progress = building.report()
        if time.monotonic() >= deadline:
            raise NotReady(
                f"The index of {name} is being built ({in_words(progress)}). Repeat the call in a moment; the work "
                "goes on. read_file and file_outline with a `file` need no index.",
                retryAfterMs=1000,
                progress=progress,
            )
        report(progress)
