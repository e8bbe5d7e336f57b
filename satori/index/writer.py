"""Brings an index in step with its source, from the last snapshot, the disk, a sibling worktree, or nothing."""

import logging
import threading
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from satori.core.backoff import Backoff
from satori.extract.facts import EXTRACTION_VERSION
from satori.index import siblings, upkeep
from satori.index.building import build
from satori.index.changes import Changes, ChangeTracker
from satori.index.embedding import VectorCache, caches_for
from satori.index.progress import SCANNING, Progress
from satori.index.recovery import PinnedGeneration
from satori.index.served_vectors import set_aside
from satori.index.services import Services
from satori.index.spool import clear_spools
from satori.index.storing import Store
from satori.index.workers import BATCH_FILES, Workers
from satori.models.files import ModelError
from satori.models.provider import Replaced
from satori.source.scan import Listing
from satori.store.generations import Generations
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.vector_stores.protocol import StoreFailed

log = logging.getLogger(__name__)

_UNPUBLISHED = 0  # The number of a snapshot that is only a step towards the next generation.
_SWEEP_RETRY_SECONDS = 0.5, 60
_MAX_EARLY_STORE_BYTES = 200_000_000  # In a longer build the waiting child's memory matters more than its start.
_MIN_DEFERRING_BYTES = 4_000_000  # The references of less source hold a first search up by about a tenth of a second.


class SyncResult(Struct, frozen=True):
    """A snapshot, with what the last scan had to say besides the files."""

    snapshot: Snapshot
    listing: Listing


class Writer:
    """Does an index's work and holds its snapshot. It starts no thread and decides no timing: the loop does that.

    A generation is served as soon as it is published, and is committed soon after.
    """

    def __init__(self, root: str, folder: Path, workers: Workers, services: Services) -> None:
        self.root = root
        self.generations = Generations(folder)
        self.tracker = ChangeTracker(root)
        self.store = Store(services)
        self._workers = workers
        self._services = services

        self.is_search_waiting = False  # Then a first build leaves the references for later.
        self.snapshot: Snapshot | None = None  # The last whole generation.
        self._listing: Listing | None = None
        self._tops: tuple[str, ...] = ()  # Those of the last scan. They are not stored.
        self._highest_number = 0  # SERVED has it too, but that is lost if someone deletes the index.
        self.damage: list[str] = []  # The stored files that were found damaged, until the index is whole again.
        self.unreported_damage: list[str] = []  # The same, until a user has been told.
        self._salvaged: list[VectorCache] = []  # A damaged index's sound vectors, for the deltas written again.

        self._commit_lock = threading.Lock()  # The loop commits a new base itself, while a job may be committing.
        self._committed_number = 0
        self._is_swept = False
        self._sweep_backoff = Backoff(*_SWEEP_RETRY_SECONDS)  # A call or another host may pin a segment for long.

    # Any thread may call these.

    @property
    def content(self) -> object:
        return snapshot.content if (snapshot := self.snapshot) else None

    @property
    def lacks_references(self) -> bool:
        snapshot = self.snapshot
        return snapshot is not None and snapshot.lacks_references

    @property
    def is_committed(self) -> bool:
        snapshot = self.snapshot
        return snapshot is None or snapshot.number == self._committed_number

    @property
    def is_tidy(self) -> bool:
        """Say whether the snapshot is committed, and no segment is left that nothing needs."""
        return self.is_committed and (self._is_swept or self.snapshot is None)

    @property
    def is_commit_due(self) -> bool:
        return not self.is_committed or not (self.is_tidy or self._sweep_backoff.is_waiting)

    def last_sync(self) -> SyncResult | None:
        """Return the result of the last sync that ended well, with any later layout of its content."""
        snapshot, listing = self.snapshot, self._listing
        return SyncResult(snapshot, listing) if snapshot and listing else None

    def is_in_step(self) -> bool:
        """Say whether both the source and the manifest on disk are as the last sync left them."""
        return not self.generations.changed_outside() and self.tracker.scanner.is_quiet()

    def verify(self) -> tuple[PinnedGeneration | None, list[str]]:
        """Check every stored byte, and return the generation and its damaged files."""
        with self.generations.locked():
            pinned, damage = self._pin()
        if pinned:
            damage += pinned.verify()
        return pinned, damage

    # Jobs call these. They write segments and manifests, and never change the snapshot.

    def rebuild(self, progress: Progress) -> Segment:
        """Build a base from the source alone. The old index serves meanwhile."""
        progress.begin(SCANNING, 0)
        self.generations.read()  # It refuses a newer format.
        tracker = ChangeTracker(self.root, watch=False)
        tracker.scan()
        pinned = self.verify()[0] if self._services.is_served else None  # Its vectors were paid for.
        return self._build_base(tracker.all_files(), pinned.vector_caches() if pinned else [], progress)

    def rewrite(self, job: upkeep.Job, progress: Progress) -> Segment | None:
        """Write the replacement for a job's segments. Return None if its model or its store has failed."""
        progress.advance(0)
        is_paid_for = job.embedder is not None and self._services.is_served
        try:
            if job.action == "reading":
                self._prepare_store(len(job.segments[0].files), len(job.segments[0].text))
            caches = self._committed_vectors(job.snapshot) if job.snapshot and is_paid_for else []
            with self.generations.draft() as draft:
                segment = upkeep.perform(job, draft, caches, self.store, self._workers, progress)
        except StoreFailed as error:
            self.store.note_failure(error)
        except Replaced:
            pass  # The next job is for the new model.
        except ModelError as error:
            self._services.breaker.trip(error)
        else:
            if is_paid_for:
                self._services.breaker.reset()
            return segment
        return None

    def commit(self) -> None:
        """Make the snapshot outlast a crash, and clear away what nothing needs. Raises Damaged."""
        with self._commit_lock:
            snapshot = self.snapshot
            if snapshot is None:
                return
            if snapshot.number != self._committed_number:
                self.generations.commit(snapshot.manifest)
                self._committed_number = snapshot.number
            self._is_swept = self.generations.sweep()
            if not self._is_swept:
                self._sweep_backoff.fail()

    def drop_spools(self, model: str) -> None:
        """Delete the vectors that were kept as a provider sent them, once committed segments hold them all."""
        snapshot = self.snapshot
        if snapshot is None or self.damage or not self.generations.is_writer():
            return
        if snapshot.number == self._committed_number and all(each.info.model == model for each in snapshot.segments):
            clear_spools(self.generations.folder)

    # Only the loop calls these.

    def scan(self) -> Listing:
        if self.snapshot is None and self.generations.is_empty():
            self._workers.warm()  # It loads while the source is scanned.
        return self.tracker.scan()

    def take_over(self) -> None:
        self.generations.take_over(EXTRACTION_VERSION)

    def sync(self, listing: Listing, progress: Progress, verify: bool = False, new_base: Segment | None = None) -> bool:
        """Publish a snapshot that holds the source as the last scan found it.

        With `verify`, segments that are already loaded are checked again. A `new_base` replaces all segments. Return
        whether to commit at once: unlike an edit, a build or a repair would be costly to do again. A base that
        lacks its references is for a search that waits, and so is committed beside that.
        """
        if self.snapshot is None:
            self.take_over()
        self._tops = listing.tops
        parent = Snapshot([new_base], _UNPUBLISHED) if new_base else self._parent(verify, progress)
        delta = None
        if changes := self.tracker.changes_since(parent):
            caches = caches_for(parent, changes.paths()) + self._salvaged
            delta = self._build(changes, False, caches, progress)
            published = self._publish([*parent.segments, delta])
        elif parent is self.snapshot and parent.tops == self._tops:
            published = parent
        else:
            published = self._publish(parent.segments, parent.content)
        self.tracker.mark_indexed(published, delta)
        self._listing = listing
        self.damage = []
        self._salvaged = []
        return parent.number == _UNPUBLISHED and not self.lacks_references

    def replace(self, old: list[Segment], new: Segment) -> None:
        """Publish the same content with `new` in place of a run of segments, if the snapshot still has that run."""
        self.note_garbage()
        snapshot = self.snapshot
        if snapshot is None or old[0] not in snapshot.segments:
            return
        segments = snapshot.segments
        start = segments.index(old[0])
        end = start + len(old)
        if segments[start:end] == old:
            self._publish([*segments[:start], new, *segments[end:]], snapshot.content)

    def note_garbage(self) -> None:
        self._is_swept = False
        self._sweep_backoff.reset()

    def note_damage(self, files: list[str]) -> None:
        """Record damage. A snapshot with a damaged segment answers no more calls."""
        log.warning("an index is damaged: %s", ", ".join(files[:5]))
        self.damage = self.unreported_damage = files
        if any(name.startswith("segments/") for name in files):
            self._listing = None
            self.snapshot = None

    def close(self) -> None:
        self.tracker.scanner.close()
        self.store.rest()
        self.snapshot = None
        self._salvaged = []
        self.generations.resign()

    def _publish(self, segments: list[Segment], content: object = None) -> Snapshot:
        stored_number = 0 if self.snapshot else self.generations.stored_number()
        self._highest_number = self.generations.next_number(max(stored_number, self._highest_number))
        self.snapshot = Snapshot(segments, self._highest_number, content, self._tops)
        return self.snapshot

    def _parent(self, verify: bool, progress: Progress) -> Snapshot:
        """Return what the source is to be compared with."""
        own = self.snapshot
        verify = verify or bool(self.damage)
        if own and not verify and not self.generations.changed_outside():
            return own
        with self.generations.locked():
            was_changed = self.generations.changed_outside()
            pinned, damage = self._pin()
            self.generations.note_current()
        is_gone = self.generations.is_empty()
        if pinned and (verify or damage or is_gone or not own):  # If CURRENT is damaged, so may anything else be.
            damage += pinned.verify()
        if damage:
            self.note_damage(damage)
        if own and not self.damage and not is_gone:
            return self._to_store_again(own, progress) if was_changed and self.generations.is_writer() else own
        if pinned and not pinned.has_lost_its_base and pinned.manifest.extraction == EXTRACTION_VERSION:
            return self._open(pinned, own.segments if own else [], progress)
        return self._first_snapshot(pinned.vector_caches() if pinned else [], progress)

    def _to_store_again(self, own: Snapshot, progress: Progress) -> Snapshot:
        """Return the writer's snapshot as a new generation, which is to replace what another host has committed."""
        if self._services.is_served and not all(segment.info.model for segment in own.segments):
            set_aside(self.generations.folder, self._committed_vectors(own), progress)
        return Snapshot(own.segments, _UNPUBLISHED, own.content)

    def _pin(self) -> tuple[PinnedGeneration | None, list[str]]:
        """Pin the snapshot's generation, or else the one on disk, and name the damaged manifests. Hold the lock."""
        manifest, damage = self.generations.read()
        if snapshot := self.snapshot:
            manifest = snapshot.manifest
        return PinnedGeneration(self.generations, manifest) if manifest else None, damage

    def _open(self, pinned: PinnedGeneration, loaded: list[Segment], progress: Progress) -> Snapshot:
        """Return the snapshot of a verified generation, mending what it has lost."""
        segments = pinned.segments(loaded, progress)
        if len(segments) < len(pinned.manifest.segments):
            self._salvaged = pinned.vector_caches()
            if self._services.is_served:
                set_aside(self.generations.folder, self._salvaged, progress)
        number = pinned.manifest.generation
        if self.damage or self.generations.is_empty() or number <= self._highest_number:
            return Snapshot(segments, _UNPUBLISHED)
        self._committed_number = self._highest_number = number
        self.note_garbage()
        self.snapshot = Snapshot(segments, number, tops=self._tops)  # It can answer while the sync goes on.
        # A killed host may have served later numbers, which must not be followed by this one.
        return self.snapshot if number >= self.generations.last_number() else Snapshot(segments, _UNPUBLISHED)

    def _first_snapshot(self, caches: list[VectorCache], progress: Progress) -> Snapshot:
        """Borrow the segments of a sibling worktree, or else build a base."""
        changes = self.tracker.all_files()
        if segments := siblings.borrow(self.root, changes.files, self._services.vector_config, self.generations):
            return Snapshot(segments, _UNPUBLISHED)
        defers_uses = self.is_search_waiting and sum(changes.sizes) >= _MIN_DEFERRING_BYTES
        base = self._build_base(changes, caches, progress, defers_uses)
        snapshot = Snapshot([base], _UNPUBLISHED)
        self.tracker.mark_indexed(snapshot, base)
        return snapshot

    def _committed_vectors(self, snapshot: Snapshot) -> list[VectorCache]:
        """Return the vectors of the committed segments that the snapshot lacks. Another host may have paid for them."""
        own = {segment.info.id for segment in snapshot.segments}
        with self.generations.locked():
            manifest, _ = self.generations.read()
            if manifest is None:
                return []
            others = [info for info in manifest.segments if info.model and info.id not in own]
            pinned = PinnedGeneration(self.generations, replace(manifest, segments=others))
        pinned.verify()
        return pinned.vector_caches()

    def _build_base(
        self, changes: Changes, caches: list[VectorCache], progress: Progress, defers_uses: bool = False
    ) -> Segment:
        if not defers_uses:
            self._prepare_store(len(changes.files), sum(changes.sizes))
        self.generations.sweep()  # A build that was killed may have left the disk full.
        if self._services.is_served:
            set_aside(self.generations.folder, caches, progress)
        with self.generations.building():
            return self._build(changes, True, caches, progress, defers_uses)

    def _prepare_store(self, files: int, size: int) -> None:
        """Have the vector store load while the workers are busy with this much source."""
        if files > BATCH_FILES and size < _MAX_EARLY_STORE_BYTES and self._services.has_static_model():
            self.store.prepare()

    def _build(
        self, changes: Changes, is_base: bool, caches: list[VectorCache], progress: Progress, defers_uses: bool = False
    ) -> Segment:
        model = self._services.static_model
        with self.generations.draft() as draft:
            return build(draft, self.root, changes, is_base, caches, self._workers, model, progress, defers_uses)
