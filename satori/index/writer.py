"""Brings a repository's index in step with its source: from the last snapshot, the disk, a sibling, or nothing."""

import logging
from pathlib import Path

from msgspec import Struct

from satori.core.errors import RequiresReindex
from satori.extract.facts import EXTRACTION_VERSION
from satori.index import siblings, upkeep
from satori.index.building import build
from satori.index.changes import Changes, ChangeTracker
from satori.index.embedding import VectorCache, caches_for
from satori.index.progress import SCANNING, Progress
from satori.index.publisher import UNPUBLISHED, Publisher
from satori.index.recovery import PinnedGeneration
from satori.index.served_vectors import set_aside
from satori.index.services import Services
from satori.index.spool import clear_spools
from satori.index.storing import Store
from satori.index.workers import BATCH_FILES, Workers
from satori.models.files import ModelError
from satori.models.loader import Model
from satori.models.provider import Replaced
from satori.source.scan import Listing
from satori.store.generations import Generations
from satori.store.manifest import Damaged, SegmentInfo
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.vector_stores.protocol import StoreFailed

log = logging.getLogger(__name__)

_MAX_EARLY_STORE_BYTES = 200_000_000  # In a longer build the waiting child's memory matters more than its start.


class View(Struct, frozen=True):
    snapshot: Snapshot
    listing: Listing


class Writer:
    """`sync` runs on one thread. Other threads only hand it things to do, or lay out the same content anew."""

    def __init__(self, root: str, folder: Path, workers: Workers, services: Services) -> None:
        self.generations = Generations(folder)
        self.publisher = Publisher(self.generations)
        self.tracker = ChangeTracker(root)
        self.store = Store(services)
        self.damage: list[str] = []  # The stored files that were found damaged, until the index is whole again.
        self.unreported_damage: list[str] = []  # The same, until a user has been told.
        self._root, self._workers, self.services = root, workers, services
        self._listing: Listing | None = None
        self._in_step = False
        self._suspect = False  # The next sync is to verify everything, and is due even if no call comes.
        self.is_condemned = False  # The same, but only for a call: it will have to rebuild.
        self._rebuilt: Segment | None = None
        self._salvaged: list[VectorCache] = []  # The sound vectors of a damaged index.

    @property
    def snapshot(self) -> Snapshot | None:
        return self.publisher.snapshot

    @property
    def wants_sync(self) -> bool:
        """Whatever the source does."""
        return self._suspect or self._rebuilt is not None

    def view(self) -> View | None:
        """As of the last sync that ended well, or later."""
        return View(snapshot, self._listing) if (snapshot := self.snapshot) and self._listing else None

    def model(self) -> Model | None:
        """For upkeep. A provider is sent only what the rules admitted at the last sync, and nothing while one runs."""
        return self.services.model() if self._in_step or not self.services.is_served else None

    def is_in_step(self) -> bool:
        """A sync would change nothing. Not while one runs."""
        settled = self._in_step and not (self.wants_sync or self.is_condemned or self.generations.has_moved())
        return settled and self.tracker.scanner.is_quiet()

    def sync(self, progress: Progress) -> None:
        """Afterwards the snapshot holds every edit finished before this was called."""
        self._in_step = False
        progress.begin(SCANNING, 0)
        if self.snapshot is None and self.generations.is_empty():
            self._workers.warm()  # It loads while the source is scanned.
        listing = self.tracker.scan()
        parent = self._parent(progress)
        delta = None
        if changes := self.tracker.changes(parent):
            caches = caches_for(parent, (*changes.removed, *(file.path for file in changes.files)))
            delta = self._build(changes, False, caches + self._salvaged, progress)
        self.tracker.agree(self.publisher.publish(parent, delta), delta)
        self._listing, self._in_step, self.damage, self._salvaged = listing, True, [], []
        if parent.number == UNPUBLISHED:  # Unlike an edit, this would be costly to do again.
            self.commit()

    def rebuild(self, progress: Progress) -> None:
        """From the source alone. The old index serves meanwhile; the next sync catches up, and publishes."""
        progress.begin(SCANNING, 0)
        self.generations.read()  # Refuses a newer format.
        tracker = ChangeTracker(self._root, watch=False)
        tracker.scan()
        stored = self._stored(load=False)[0] if self.services.is_served else None  # Its vectors were paid for.
        if stored:
            stored.verify()
        self._rebuilt = self._build_base(tracker.everything(), stored.vector_caches() if stored else [], progress)

    def check(self) -> bool:
        """Verify every stored byte. Returns whether a sync or upkeep has something to mend, short of a rebuild."""
        stored, damage = self._stored(load=False)
        if not (damage := damage + (stored.verify() if stored else [])):
            return stored is not None and self._check_store(stored.manifest.segments[0])
        if stored and not stored.has_lost_its_base:
            self._suspect = True
            return True
        self.is_condemned = True
        self._note(damage)
        raise RequiresReindex(
            f"The stored file {damage[0]} is damaged, and the rest of the index cannot make up for it."
        )

    def _check_store(self, base: SegmentInfo) -> bool:
        if lost := self.store.verify(self.generations.folder_of(base), base):
            self.unreported_damage = lost
        return bool(lost) or self.store.is_behind

    def do(self, job: upkeep.Job, progress: Progress) -> None:
        try:
            with self.generations.draft() as draft:
                self.publisher.replace(job, upkeep.perform(job, draft, self.store, progress))
        except Damaged:
            self._suspect = True
        except StoreFailed as error:
            self.store.note_failure(error)
        except Replaced:
            pass  # The next job is for the new model.
        except ModelError as error:
            self.services.breaker.trip(error)
        else:
            if job.embedder and self.services.is_served:
                self._finish_embedding(job.embedder.fingerprint)

    def _finish_embedding(self, model: str) -> None:
        self.services.breaker.reset()
        snapshot = self.snapshot
        self.commit()
        if snapshot and not self.wants_sync and all(segment.info.model == model for segment in snapshot.segments):
            clear_spools(self.generations.folder)

    def commit(self) -> None:
        try:
            self.publisher.commit()
        except Damaged:
            self._suspect = True

    def _parent(self, progress: Progress) -> Snapshot:
        """What the source is to be compared with."""
        if rebuilt := self._rebuilt:
            self._rebuilt, self._suspect, self.is_condemned = None, False, False
            return Snapshot([rebuilt], UNPUBLISHED)
        own, suspect = self.snapshot, self._suspect or self.is_condemned or bool(self.damage)
        if own and not suspect and not self.generations.has_moved():
            return own
        stored, damage = self._stored(load=True)
        loaded = {segment.info.id: segment for segment in own.segments} if own else {}
        if stored:  # If CURRENT is damaged or gone, so may anything else be.
            damage += stored.verify(but={} if suspect or damage or self.generations.is_empty() else loaded)
        self._suspect = self.is_condemned = False
        if damage:
            self._note(damage)
        if stored and not stored.has_lost_its_base and stored.manifest.extraction == EXTRACTION_VERSION:
            return self._open(stored, loaded, progress)
        changes = self.tracker.everything()
        if segments := siblings.borrow(self._root, changes.files, self.services.vector_config, self.generations):
            return Snapshot(segments, UNPUBLISHED)
        base = self._build_base(changes, stored.vector_caches() if stored else [], progress)
        self.tracker.agree(built := Snapshot([base], UNPUBLISHED), base)
        return built

    def _stored(self, load: bool) -> tuple[PinnedGeneration | None, list[str]]:
        """The latest generation known, and the damaged manifests. Another host's is followed if we can extend it."""
        with self.generations.locked():
            manifest, damage = self.generations.load() if load else self.generations.read()
            own = self.snapshot
            later = own and manifest and manifest.generation > own.number and manifest.extraction == EXTRACTION_VERSION
            if own and not later:
                manifest = own.manifest
            return PinnedGeneration(self.generations, manifest) if manifest else None, damage

    def _open(self, stored: PinnedGeneration, loaded: dict[str, Segment], progress: Progress) -> Snapshot:
        own, number = self.snapshot, stored.manifest.generation
        segments = stored.segments(loaded, progress)
        if len(segments) < len(stored.manifest.segments):
            self._salvaged = stored.vector_caches()
            if self.services.is_served:
                set_aside(self.generations.folder, self._salvaged, progress)
        if self.damage or self.generations.is_empty():
            return Snapshot(segments, UNPUBLISHED)
        if own:
            return own if number <= own.number else Snapshot(segments, number)
        own = self.publisher.publish(Snapshot(segments, number))  # It can answer meanwhile.
        # A killed host may have served later numbers, which must not be followed by this one.
        return own if number >= self.generations.last_number() else Snapshot(segments, UNPUBLISHED)

    def _note(self, damage: list[str]) -> None:
        log.warning("an index is damaged: %s", ", ".join(damage[:5]))
        self.damage = self.unreported_damage = damage
        if any(name.startswith("segments/") for name in damage):
            self._listing = None
            self.publisher.withdraw()

    def _build_base(self, changes: Changes, caches: list[VectorCache], progress: Progress) -> Segment:
        is_middling = len(changes.files) > BATCH_FILES and sum(changes.sizes) < _MAX_EARLY_STORE_BYTES
        if is_middling and self.services.has_static_model():
            self.store.prepare()
        self.generations.sweep()  # A build that was killed may have left the disk full.
        if self.services.is_served:
            set_aside(self.generations.folder, caches, progress)
        with self.generations.building():
            return self._build(changes, True, caches, progress)

    def _build(self, changes: Changes, is_base: bool, caches: list[VectorCache], progress: Progress) -> Segment:
        model = self.services.static_model
        with self.generations.draft() as draft:
            return build(draft, self._root, changes, is_base, caches, self._workers, model, progress)
