"""The only code that changes a repository's index on disk. Every change is one new generation."""

import logging
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace

from satori.errors import SatoriError
from satori.indexing import upkeep
from satori.indexing.building import build
from satori.indexing.ledger import Changes, Ledger
from satori.indexing.progress import SCANNING, Progress, Stopped
from satori.indexing.workers import BATCH_FILES, Workers
from satori.launcher.system import release_memory
from satori.models.supply import ModelSupply
from satori.source.scan import Listing, Scanner
from satori.store import text_index
from satori.store.generations import Generations
from satori.store.manifest import Damaged, Manifest, SegmentInfo
from satori.store.segment import prefix_of
from satori.store.snapshot import Snapshot
from satori.syntax.facts import EXTRACTION_VERSION

log = logging.getLogger(__name__)


class Writer:
    """`sync` runs on one thread; `rebuild`, `check` and `do` on another. They meet only under the writer's lock."""

    def __init__(self, root: str, folder: Path, workers: Workers, supply: ModelSupply) -> None:
        self.generations = Generations(folder)
        self.snapshot: Snapshot | None = None
        self.damage = ""  # The stored file that was found damaged, until the index is rebuilt.
        self.unreported_damage = ""  # The same, until a user has been told.
        self._root, self._workers, self._supply = root, workers, supply
        self._scanner = Scanner(root)
        self._ledger: Ledger | None = None
        self._early_stores: list[upkeep.StoreWriter] = []

    def sync(self, progress: Progress) -> tuple[Snapshot, Listing]:
        """A snapshot that holds every edit finished before this was called."""
        progress.begin(SCANNING, 0)
        listing = self._scanner.scan()
        with self.generations.writing():
            try:
                return self._catch_up(self._load(), listing, progress), listing
            except (SatoriError, Stopped):
                raise
            except BaseException as error:  # Damage since it was loaded shows as any error at all, even a panic.
                damage = str(error) if isinstance(error, Damaged) else self._find_damage()
                if not damage:
                    raise
            self._distrust(damage)
            return self._catch_up(None, listing, progress), listing

    def rebuild(self, progress: Progress) -> None:
        """From the source alone. The old index serves meanwhile, and the next sync catches up with any edit."""
        progress.begin(SCANNING, 0)
        listing = Scanner(self._root).scan()
        with self.generations.writing():
            self._load()  # Refuses a newer format.
            scratch = self.generations.draft()
        with scratch as draft:
            manifest = self._build_base(draft, listing, progress)
            with self.generations.writing():
                self._load()
                self._publish(draft, manifest)

    def do(self, snapshot: Snapshot, job: upkeep.Job, progress: Progress) -> None:
        with self.generations.writing():
            scratch = self.generations.draft()
        with scratch as draft:
            if job.action == "merging":
                new = upkeep.merge(snapshot, job, draft, progress)
            elif job.action == "storing":
                with closing(self._early_stores.pop() if self._early_stores else upkeep.StoreWriter()) as store:
                    new = store.write(snapshot, job, draft, progress)
            elif embedder := self._supply.get():
                new = upkeep.embed(snapshot, job, draft, embedder, progress)
            else:
                return
            self._swap(draft, [segment.info for segment in job.segments], new)

    def check(self) -> None:
        """Verify every stored file now. If one is damaged, the next sync rebuilds the index."""
        if damage := self._find_damage():
            with self.generations.writing():
                self._distrust(damage)

    def rest(self) -> None:
        with suppress(IndexError):
            while True:
                self._early_stores.pop().close()
        release_memory()

    def _catch_up(self, parent: Snapshot | None, listing: Listing, progress: Progress) -> Snapshot:
        if parent is None or parent.generation.manifest.extraction != EXTRACTION_VERSION:
            with self.generations.draft() as draft:
                return self._publish(draft, self._build_base(draft, listing, progress, parent))
        if self._ledger is None or self._ledger.snapshot is not parent:
            self._ledger = Ledger(self._root, parent, self._ledger)
        if not (changes := self._ledger.changes(listing)):
            return parent
        with self.generations.draft() as draft:
            manifest = build(draft, self._root, changes, parent, self._workers, self._supply.get, progress)
            return self._publish(draft, manifest)

    def _find_damage(self) -> str:
        try:
            if generation := self.generations.current():
                generation.verify()
        except Damaged as error:
            return str(error)
        return ""

    def _load(self) -> Snapshot | None:
        """What CURRENT names now; None if it has to be built."""
        try:
            known = self.snapshot.generation if self.snapshot else None
            generation = self.generations.current(known)
            if generation is not known and not self.damage:
                self.snapshot = Snapshot(generation, self.snapshot) if generation else None
        except Damaged as error:
            self._distrust(str(error))
        return self.snapshot

    def _distrust(self, name: str) -> None:
        """Only under the writer's lock: a delta under way would else be published over the damage."""
        log.warning("an index is damaged and will be rebuilt: %s", name)
        self.snapshot = None
        self.damage = self.unreported_damage = name

    def _build_base(self, draft: Path, listing: Listing, progress: Progress, donor: Snapshot | None = None) -> Manifest:
        if len(listing.files) > BATCH_FILES and not self._early_stores and self._supply.on_disk():
            self._early_stores.append(upkeep.StoreWriter())
        changes = Changes(listing.files, listing.stamps)
        return build(draft, self._root, changes, None, self._workers, self._supply.get, progress, donor)

    def _swap(self, draft: Path, old: list[SegmentInfo], new: SegmentInfo) -> None:
        with self.generations.writing():
            current = self._load()
            if current is None:
                return
            generation, segments = current.generation, current.generation.manifest.segments
            at = segments.index(old[0]) if old[0] in segments else -1
            if at < 0 or segments[at : at + len(old)] != old:
                return  # A rebuild or another host got there first.
            kept = segments[:at] + segments[at + len(old) :]
            for prefix in (f"{text_index.FOLDER}/", *map(prefix_of, kept)):
                generation.link(prefix, draft / prefix)
            self._publish(draft, replace(generation.manifest, segments=[*kept[:at], new, *kept[at:]]))

    def _publish(self, draft: Path, manifest: Manifest) -> Snapshot:
        generation = self.generations.publish(draft, manifest, self.snapshot.generation if self.snapshot else None)
        self.snapshot, self.damage = Snapshot(generation, self.snapshot, verify=False), ""
        self.generations.sweep()
        return self.snapshot
