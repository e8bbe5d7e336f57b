"""Chooses and does the work that no search waits for: late vectors and references, merging, and storing vectors.

Each job writes a replacement for a run of segments. Edits only add segments after the run, so the replacement is
still right when it is published.
"""

from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Literal

from msgspec import Struct

from satori.index.compactor import compact
from satori.index.embedding import VectorCache, add_vectors
from satori.index.progress import Progress
from satori.index.references import add_references
from satori.index.served_vectors import add_served_vectors
from satori.index.storing import Store
from satori.index.workers import Workers
from satori.models.loader import Model
from satori.models.served import ServedModel
from satori.models.static import Embedder
from satori.store.draft import Draft
from satori.store.manifest import Damaged, Part, damaged_files
from satori.store.merging import common_model, merge
from satori.store.postings import MAX_POSTED_CHUNKS, Postings
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot

MAX_DELTAS = 6
_TIER = 4  # A delta joins a merge of later ones only if it is at most this many times their size.
_SMALL_ROWS = 250

# While edits go on, a new base is written past this share of chunks replaced or added, and at least this many.
CHURN = 0.1
MIN_CHURN_CHUNKS = 1000

# At rest, what a fresh index would not have may be this share of the bytes, or this many.
WASTE = 0.25
MIN_WASTE_BYTES = 24_000
_DELTA_OVERHEAD_BYTES = 8000


class Job(Struct):
    # Reading is of a base's references, and compacting makes a new base.
    action: Literal["reading", "embedding", "merging", "compacting", "storing", "restoring"]
    segments: list[Segment]
    embedder: Model | None = None
    snapshot: Snapshot | None = None  # The snapshot that an embedding job is for.


def next_merge(snapshot: Snapshot, claimed: Collection[str]) -> Job | None:
    """Choose the latest deltas to merge, in tiers, so that an edit's cost does not grow with earlier edits.

    `claimed` has the ids of the segments that a long job is replacing.
    """
    deltas = snapshot.segments[1:]
    if sum(delta.info.id not in claimed for delta in deltas) <= MAX_DELTAS:
        return None
    # Merging deltas that have vectors with some that wait for theirs would lose them.
    for _, latest_first in groupby(reversed(deltas), lambda delta: delta.info.model):
        run = _latest_tier(latest_first, claimed)
        if len(run) > 1:
            return Job("merging", run)
    return None


def _latest_tier(latest_first: Iterable[Segment], claimed: Collection[str]) -> list[Segment]:
    run: list[Segment] = []
    rows = 0
    for delta in latest_first:
        size = len(delta.chunks) + len(delta.files)
        is_in_tier = len(run) < 2 or size <= _TIER * max(rows, _SMALL_ROWS)
        fits = rows + size <= MAX_POSTED_CHUNKS and isinstance(delta.terms, Postings)
        if not (is_in_tier and fits) or delta.info.id in claimed:
            break
        run.insert(0, delta)
        rows += size
    return run


def first_build_job(base: Segment, embedder: Embedder | None) -> Job:
    """Choose what a base that lacks its references gets next. Only a local model's vectors are quick enough to lead."""
    if embedder and base.info.model != embedder.fingerprint:
        return Job("embedding", [base], embedder)
    return Job("reading", [base])


def next_long_job(snapshot: Snapshot, embedder: Model | None, store: Store, at_rest: bool) -> Job | None:
    """Choose the most urgent of restoring, embedding, compacting and storing, if any is due."""
    base, *deltas = snapshot.segments
    store.attend(base)
    # Vectors that only a remote store has are waited for: embedding or compacting would pay for them again.
    awaits_restoring = store.can_restore(base)
    if awaits_restoring and store.is_open:
        return Job("restoring", [base])
    for segment in deltas if awaits_restoring else snapshot.segments:
        if embedder and segment.info.model != embedder.fingerprint:
            return Job("embedding", [segment], embedder, snapshot)
    if awaits_restoring:
        return None
    must_store = store.lacks(base) and store.is_open
    must_compact = must_store and store.is_remote and _has_lost_files(snapshot)  # Their vectors are not to be sent.
    # While the model is away, deltas have no vectors, and merging them with the base would cost it its own.
    if deltas and (not base.info.model or common_model(snapshot.segments)[0]):
        live = snapshot.live_chunks_by_segment()
        churn = max(len(base.chunks) - live[0], sum(live[1:]))
        is_due = must_compact or churn > max(CHURN * len(base.chunks), MIN_CHURN_CHUNKS)
        if is_due or (at_rest and _is_wasteful(snapshot, live)):
            return Job("compacting", snapshot.segments)
    return Job("storing", [base]) if must_store and not must_compact else None


def perform(
    job: Job, draft: Draft, caches: list[VectorCache], store: Store, workers: Workers, progress: Progress
) -> Segment:
    """Write the job's replacement into the draft. `caches` has vectors that a provider need not be asked for.

    Raises Damaged rather than seal in what has happened to the segments since they were loaded.
    """
    for segment in job.segments:
        _check(segment, Part.FACTS, Part.TERMS, Part.CODES)
    progress.begin(job.action, sum(len(segment.chunks) for segment in job.segments))
    first = job.segments[0]
    match job.action:
        case "reading":
            return add_references(draft, first, workers, progress)
        case "merging":
            merge(job.segments, draft.folder, False, progress.advance)
            return draft.seal(*common_model(job.segments))
        case "compacting":
            compact(job.segments, draft.folder, progress.advance)
            return draft.seal(*common_model(job.segments))
        case "embedding":
            assert job.embedder
            draft.link(first.folder, first.info, Part.FACTS, Part.TERMS)
            if isinstance(job.embedder, ServedModel):
                assert job.snapshot
                add_served_vectors(draft.folder, first, job.snapshot, job.embedder, caches, progress)
            else:
                add_vectors(draft.folder, job.embedder, caches, progress)
            return draft.seal(job.embedder.fingerprint, job.embedder.dimension)
        case "restoring":
            _check(first, Part.STORE)
            draft.link(first.folder, first.info, Part.FACTS, Part.TERMS, Part.STORE)
            return store.restore(draft, first, progress)
        case "storing":
            draft.link(first.folder, first.info, Part.FACTS, Part.TERMS, Part.CODES)
            return store.write(draft, first, progress)


def _check(segment: Segment, *parts: Part) -> None:
    if damage := damaged_files(segment.folder, segment.info, *parts):
        raise Damaged(damage[0])


def _has_lost_files(snapshot: Snapshot) -> bool:
    """Say whether files have been deleted or left out since the base was written."""
    lost = snapshot.latest & ~snapshot.live_files
    return bool(lost[snapshot.files.starts[1] :].any())


def _is_wasteful(snapshot: Snapshot, live: list[int]) -> bool:
    waste: float = _DELTA_OVERHEAD_BYTES * (len(snapshot.segments) - 1)
    for segment, live_chunks in zip(snapshot.segments, live, strict=True):
        if len(segment.chunks):
            waste += segment.info.bytes * (1 - live_chunks / len(segment.chunks))
    return waste > max(WASTE * sum(segment.info.bytes for segment in snapshot.segments), MIN_WASTE_BYTES)
