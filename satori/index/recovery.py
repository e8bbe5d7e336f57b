"""Opens a stored generation, and keeps of a damaged one whatever its digests still prove."""

from collections.abc import Mapping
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
    """A manifest whose segments cannot be swept away. Make it under the writer's lock."""

    def __init__(self, generations: Generations, manifest: Manifest) -> None:
        self.manifest = manifest
        self._generations = generations
        self._damaged: dict[str, list[str]] = {}  # By segment.
        self._pins = []
        for info in manifest.segments:
            with suppress(FileNotFoundError, NotADirectoryError):
                self._pins.append(Pin(generations.folder_of(info)))

    def verify(self, but: Mapping[str, Segment] = {}) -> list[str]:
        """The damaged files. `but` are segments that have been loaded, by id."""
        for info in self.manifest.segments:
            if info.id not in but and (names := _damaged(self._generations.folder_of(info), info)):
                self._damaged[info.id] = names
        return [f"segments/{segment}/{name}" for segment, names in self._damaged.items() for name in names]

    @property
    def has_lost_its_base(self) -> bool:
        """Only the source can give it back."""
        return Part.FACTS in self._lost(self.manifest.segments[0])

    def vector_caches(self) -> list[VectorCache]:
        folder_of = self._generations.folder_of
        sound = (info for info in self.manifest.segments if info.model and Part.CODES not in self._lost(info))
        return [VectorCache.of(info.model, Vectors(folder_of(info), info.dimension)) for info in sound]

    def segments(self, loaded: Mapping[str, Segment], progress: Progress) -> list[Segment]:
        """A delta that has lost its facts is left out: comparing with the source brings its files back."""
        segments: list[Segment] = []
        for info in self.manifest.segments:
            if not (lost := self._lost(info)):
                segments.append(loaded.get(info.id) or Segment(self._generations.folder_of(info), info))
            elif Part.FACTS not in lost:
                segments.append(self._mend(info, lost, not segments, progress))
        return segments

    def _lost(self, info: SegmentInfo) -> set[Part]:
        return {part for part in Part for name in self._damaged.get(info.id, ()) if name.startswith(part.value)}

    def _mend(self, info: SegmentInfo, lost: set[Part], is_base: bool, progress: Progress) -> Segment:
        """Upkeep does the rest: storing again, or embedding again if both copies of the vectors are lost."""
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
    """A record stands for the files of its table too."""
    names = damaged_files(folder, info)
    if (name := record_name(info)) and RECORDS + name not in names:
        record = read_record(folder)
        names += [] if record and store_at(record.place).has_sound_files(record) else [RECORDS + name]
    return names
