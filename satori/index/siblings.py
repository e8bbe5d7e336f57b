"""Starts a git worktree's index from that of another worktree of the same repository, by hard links."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from satori.extract.facts import EXTRACTION_VERSION
from satori.index.catalog import index_folder
from satori.index.recovery import PinnedGeneration
from satori.models.vector_config import VectorConfig
from satori.source import git
from satori.source.reading import SourceFile, digest_of
from satori.store.generations import CURRENT, Generations
from satori.store.manifest import NewerFormat, Part, measure
from satori.store.segment import Segment
from satori.store.tables import key_of, numbers, read_table

_MAX_CANDIDATES = 16  # Only the most recently indexed siblings are looked at.
_SAMPLE_FILES = 300


def borrow(root: str, files: list[SourceFile], vector_config: VectorConfig, ours: Generations) -> list[Segment]:
    """Link the segments of the sound sibling that has most of these files as they are. Return none if there is none."""
    candidates = list(_candidates(root, vector_config))
    if len(candidates) > 1:
        sample = {key_of(file.path): digest_of(root, file) for file in files[:: len(files) // _SAMPLE_FILES + 1]}
        candidates.sort(key=lambda pair: -_matches(pair[0], pair[1], sample))
    for theirs, stored in candidates:
        with suppress(FileNotFoundError):  # It may be cleared meanwhile.
            if not stored.verify():
                return list(_linked(theirs, stored, ours))
    return []


def _candidates(root: str, vector_config: VectorConfig) -> Iterator[tuple[Generations, PinnedGeneration]]:
    by_age = []
    for sibling in git.sibling_worktrees(root):
        with suppress(OSError):
            folder = index_folder(sibling, vector_config)
            by_age.append(((folder / CURRENT).stat().st_mtime_ns, folder))
    for _, folder in sorted(by_age, reverse=True)[:_MAX_CANDIDATES]:
        theirs = Generations(folder)
        stored = None
        with suppress(NewerFormat, FileNotFoundError), theirs.locked():
            manifest, _ = theirs.read()
            if manifest and manifest.extraction == EXTRACTION_VERSION:
                stored = PinnedGeneration(theirs, manifest)
        if stored:
            yield theirs, stored


def _matches(theirs: Generations, stored: PinnedGeneration, sample: dict[int, int]) -> int:
    """Count the files of the sample, which has digests by key, that a sibling holds unchanged."""
    held: dict[int, int] = {}
    with suppress(OSError):
        for info in stored.manifest.segments:
            path = theirs.folder_of(info) / "files.arrow"
            if measure(path) != info.files["files.arrow"]:
                return 0
            keys, digests = (numbers(read_table(path)[column]) for column in ("key", "digest"))
            rows = np.isin(keys, list(sample))
            held.update(zip(keys[rows].tolist(), digests[rows].tolist(), strict=True))
    return len(held.items() & sample.items())


def _linked(theirs: Generations, stored: PinnedGeneration, ours: Generations) -> Iterator[Segment]:
    for info in stored.manifest.segments:
        with ours.draft() as draft:
            draft.link(theirs.folder_of(info), info, *Part)
            segment = draft.seal(info.model, info.dimension, info.approximate)
        yield segment
