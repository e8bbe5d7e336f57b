"""Work that no answer waits for: late vectors, merging deltas, and writing a base to the vector store.

Each job writes a replacement for a run of segments, without the writer's lock. Edits only add segments after the
run, so the replacement is still right when it is published.
"""

import json
import subprocess
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from satori.errors import SatoriError
from satori.indexing.embedding import add_vectors, carry_exact
from satori.indexing.progress import Progress
from satori.launcher.children import module_command
from satori.models.static import Embedder
from satori.store.generations import new_id
from satori.store.manifest import SegmentInfo
from satori.store.segment import FACT_FILES, Segment, SegmentWriter, prefix_of
from satori.store.snapshot import Snapshot, latest_rows
from satori.store.tables import DELETED
from satori.store.vectors import COMPACT_FILES, VectorWriter

MAX_DELTAS = 8
# A new base is written when this share of the old one has been replaced or added, and at least this many chunks.
CHURN = 0.1
MIN_CHURN_CHUNKS = 1000


class Job(Struct):
    action: str  # embedding, merging or storing
    segments: list[Segment]


def next_job(snapshot: Snapshot, embedder: Embedder | None) -> Job | None:
    base, *deltas = snapshot.segments
    for segment in snapshot.segments:
        if embedder and segment.info.model != embedder.fingerprint:
            return Job("embedding", [segment])
    if deltas:
        dead = len(base.chunks) - int(snapshot.live_chunks[: len(base.chunks)].sum())
        churned = max(dead, len(snapshot.chunks) - len(base.chunks)) > max(CHURN * len(base.chunks), MIN_CHURN_CHUNKS)
        # While the model is away, deltas have no vectors, and merging them with the base would cost it its own.
        if churned and (not base.info.model or all(delta.info.model == base.info.model for delta in deltas)):
            return Job("merging", snapshot.segments)
        if len(deltas) > MAX_DELTAS:
            return Job("merging", deltas)
    if base.info.model and not base.info.stored and len(base.chunks):
        return Job("storing", [base])
    return None


def embed(snapshot: Snapshot, job: Job, draft: Path, embedder: Embedder, progress: Progress) -> SegmentInfo:
    info = SegmentInfo(new_id())
    _link(snapshot, job.segments[0].info, draft / prefix_of(info), FACT_FILES)
    return add_vectors(draft / prefix_of(info), info, embedder, progress)


def merge(snapshot: Snapshot, job: Job, draft: Path, progress: Progress) -> SegmentInfo:
    first = job.segments[0]
    one_model = all(segment.info.model == first.info.model for segment in job.segments)
    info = replace(first.info, id=new_id(), stored=False) if one_model else SegmentInfo(new_id())
    folder = draft / prefix_of(info)
    facts = SegmentWriter(folder)
    vectors = VectorWriter(folder) if info.model else None
    latest = latest_rows(job.segments)
    progress.begin(job.action, len(job.segments))
    for segment in job.segments:
        keep, latest = latest[: len(segment.files)], latest[len(segment.files) :]
        if first is snapshot.segments[0]:  # Nothing is left below for a deletion to mask.
            keep = keep & np.array([skip != DELETED for skip in segment.files["skip"].to_pylist()], bool)
        chunks = facts.copy(segment, keep)
        if vectors and (old := segment.vectors):
            vectors.append(old.keys[chunks], old.codes[chunks], old.scales[chunks])
        progress.advance(1)
    facts.finish()
    if vectors:
        carry_exact(snapshot.generation, [segment.info for segment in job.segments], folder, vectors)
        vectors.finish()
    return info


class StoreWriter:
    """The child that writes one base to LanceDB. Start it early: it needs seconds to load."""

    def __init__(self) -> None:
        pipe = subprocess.PIPE
        command = module_command("satori.store.lance")
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)

    def write(self, snapshot: Snapshot, job: Job, draft: Path, progress: Progress) -> SegmentInfo:
        old = job.segments[0].info
        info = replace(old, id=new_id(), stored=True)
        progress.begin(job.action, 1)
        snapshot.generation.verify(prefix_of(old), but=FACT_FILES + COMPACT_FILES)
        _link(snapshot, old, draft / prefix_of(info), FACT_FILES + COMPACT_FILES)
        folders = str(snapshot.generation.folder / prefix_of(old)), str(draft / prefix_of(info))
        request: str | None = json.dumps([*folders, old.dimension]) + "\n"
        while True:
            try:
                said, _ = self._child.communicate(request, timeout=0.2)
                break
            except subprocess.TimeoutExpired:
                request = None
                progress.advance(0)
        if self._child.returncode:
            raise SatoriError(f"LanceDB could not be written ({said.strip() or f'status {self._child.returncode}'})")
        return info

    def close(self) -> None:
        with self._child:
            self._child.kill()


def _link(snapshot: Snapshot, info: SegmentInfo, folder: Path, names: tuple[str, ...]) -> None:
    for name in names:
        snapshot.generation.link(prefix_of(info) + name, folder / name)
