"""Opens a stored generation, and keeps of a damaged one whatever its digests still prove."""

from contextlib import suppress
from pathlib import Path

from satori.index.compactor import rebuild_terms
from satori.index.embedding import VectorCache
from satori.index.progress import Progress
from satori.models.vector_config import Credentials
from satori.store.disk import Pin
from satori.store.generations import Generations
from satori.store.manifest import RECORDS, Manifest, Part, SegmentInfo, damaged_files
from satori.store.segment import Segment, Tables
from satori.store.vector_stores.records import read_record, record_name
from satori.store.vector_stores.registry import store_at, store_of
from satori.store.vectors import Vectors


class PinnedGeneration:
    """A stored generation whose segments cannot be swept away. Make it while the index is locked."""

    def __init__(self, generations: Generations, manifest: Manifest) -> None:
        self.manifest = manifest
        self._generations = generations
        self._damaged: dict[str, list[str]] = {}  # The names of files, by segment id.
        self._pins = []
        for info in manifest.segments:
            with suppress(FileNotFoundError, NotADirectoryError):
                self._pins.append(Pin(generations.folder_of(info)))

    def verify(self) -> list[str]:
        """Check every file against its digest, and return the damaged ones. The other methods go by this check."""
        for info in self.manifest.segments:
            if names := _damaged(self._generations.folder_of(info), info):
                self._damaged[info.id] = names
        return [f"segments/{segment}/{name}" for segment, names in self._damaged.items() for name in names]

    @property
    def has_lost_its_base(self) -> bool:
        """Say whether the base's facts are damaged. Only the source can give those back."""
        return Part.FACTS in self._lost(self.manifest.segments[0])

    def vector_caches(self) -> list[VectorCache]:
        folder_of = self._generations.folder_of
        sound = (info for info in self.manifest.segments if info.model and Part.CODES not in self._lost(info))
        return [VectorCache.of(info.model, Vectors(folder_of(info), info.dimension)) for info in sound]

    def segments(self, loaded: list[Segment], progress: Progress) -> list[Segment]:
        """Load the segments that are not `loaded` yet, and mend the damaged.

        A delta that has lost its facts is left out: comparing with the source brings its files back.
        """
        by_id = {segment.info.id: segment for segment in loaded}
        segments: list[Segment] = []
        for info in self.manifest.segments:
            if not (lost := self._lost(info)):
                segments.append(by_id.get(info.id) or Segment(self._generations.folder_of(info), info))
            elif Part.FACTS not in lost:
                segments.append(self._mend(info, lost, not segments, progress))
        return segments

    def _lost(self, info: SegmentInfo) -> set[Part]:
        return {part for part in Part for name in self._damaged.get(info.id, ()) if name.startswith(part.value)}

    def _mend(self, info: SegmentInfo, lost: set[Part], is_base: bool, progress: Progress) -> Segment:
        """Write a copy of a segment, with what can be made again from its sound parts.

        Upkeep does the rest: storing again, or embedding again if both copies of the vectors are lost.
        """
        stored = Part.STORE not in lost and bool(info.names(Part.STORE))
        # No sync waits for a server: a base keeps its record, by which upkeep gets the codes back from it.
        restores = Part.CODES in lost and stored and not store_of(self._generations.folder_of(info)).is_remote
        model, dimension = (info.model, info.dimension) if Part.CODES not in lost or restores else ("", 0)
        with self._generations.draft() as draft:
            draft.link(self._generations.folder_of(info), info, *(part for part in Part if part not in lost))

            if Part.TERMS in lost:
                progress.begin("repairing", len(Tables(draft.folder).chunks))
                rebuild_terms(draft.folder, is_base, progress.advance)
            if restores:
                progress.begin("repairing", len(Tables(draft.folder).chunks))
                store_of(draft.folder).restore(draft.folder, info.dimension, Credentials(), progress.advance)
            return draft.seal(model, dimension, info.approximate and stored)


def _damaged(folder: Path, info: SegmentInfo) -> list[str]:
    """Return a segment's damaged files. The record of an outside table stands for that table's files too."""
    names = damaged_files(folder, info)
    if (name := record_name(info)) and RECORDS + name not in names:
        record = read_record(folder)
        if not (record and store_at(record.place).has_sound_files(record)):
            names.append(RECORDS + name)
    return names
