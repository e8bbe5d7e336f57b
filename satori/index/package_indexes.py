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

Report = Callable[[dict[str, object]], None]


class _Index:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.progress = Progress(threading.Event())
        self.outcome: Future[Snapshot | SatoriError | None] = Future()  # None if the package changed meanwhile.
        self.last_used = time.monotonic()
        self._verified: ReadSet | None = None

    def is_sound(self, segment: Segment) -> bool:
        """Check the stored files against their digests, unless they are as they were at the last check."""
        if self._verified and self._verified.is_unchanged():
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

    def snapshot(self, listing: Listing, model: Embedder | None, seconds: float, report: Report) -> Snapshot:
        """Return the index of these files. Raise NotReady after `seconds`, while the work goes on."""
        deadline = time.monotonic() + seconds
        folder = package_shelf.folder_for(listing.digest, model.fingerprint if model else "")
        for _ in range(2):
            index = self._index(folder, listing, model)
            outcome = _awaited(index, listing.name, deadline, report)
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

    def _index(self, folder: Path, listing: Listing, model: Embedder | None) -> _Index:
        with self._lock:
            index = self._open.get(folder)
            if index is None:
                index = self._open[folder] = _Index(folder)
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
            index.outcome.set_result(explain(error, listing.name, index.folder.parent))
        else:
            index.outcome.set_result(snapshot)
            package_shelf.sweep()

    def _build(self, index: _Index, listing: Listing, model: Embedder | None) -> Snapshot | None:
        files = listing.indexed
        changes = Changes(files, [UNSETTLED] * len(files), [listing.members[file.path].size for file in files])
        with package_shelf.new_draft(index.folder) as draft:
            give = giving(listing)
            segment = build(draft, "", changes, True, [], self._workers, lambda: model, index.progress, give=give)
            if not listing.still_has_digest():
                return None
            snapshot = Snapshot([segment], self.GENERATION)
            package_shelf.commit(index.folder, snapshot.manifest)
            return snapshot


def giving(listing: Listing) -> Give:
    return lambda file: Given(listing.read(file.path), file.path in listing.derived)


def _awaited(index: _Index, name: str, deadline: float, report: Report) -> Snapshot | SatoriError | None:
    while True:
        with suppress(TimeoutError):
            return index.outcome.result(min(_REPORT_SECONDS, max(0, deadline - time.monotonic())))
        progress = index.progress.report()
        if time.monotonic() >= deadline:
            raise NotReady(
                f"The index of {name} is being built ({in_words(progress)}). Repeat the call in a moment; the work "
                "goes on. read_file and file_outline with a `file` need no index.",
                retryAfterMs=1000,
                progress=progress,
            )
        report(progress)
