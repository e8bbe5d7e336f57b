"""Work that no answer waits for: late vectors, merging, and writing a base to the vector store.

Each job writes a replacement for a run of segments. Edits only add segments after the run, so the replacement is
still right when it is published.
"""

from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Literal

from msgspec import Struct

from satori.index.compactor import compact
from satori.index.embedding import add_vectors
from satori.index.progress import Progress
from satori.index.served_vectors import add_served_vectors
from satori.index.storing import Store
from satori.models.loader import Model
from satori.models.served import ServedModel
from satori.store.draft import Draft
from satori.store.manifest import Damaged, Part, damaged_files
from satori.store.merging import common_model, merge
from satori.store.postings import MAX_POSTED_CHUNKS, Postings
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot

MAX_DELTAS = 6
_TIER = 4  # A delta joins a merger of later ones only if it is at most this many times their size.
_SMALL_ROWS = 250

# While edits go on, a new base is written past this share of chunks replaced or added, and at least this many.
CHURN = 0.1
MIN_CHURN_CHUNKS = 1000

# At rest, what a fresh index would not have may be this share of the bytes, or this many.
WASTE = 0.25
MIN_WASTE_BYTES = 24_000
_DELTA_OVERHEAD_BYTES = 8000


class Job(Struct):
    action: Literal["embedding", "merging", "compacting", "storing", "restoring"]  # Compacting makes a new base.
    segments: list[Segment]
    embedder: Model | None = None
    snapshot: Snapshot | None = None  # The one that it embeds for.


def quick_merge(snapshot: Snapshot, busy: Collection[str]) -> Job | None:
    """Of the latest deltas, in tiers, so that an edit's cost does not grow with earlier edits."""
    deltas = [segment for segment in snapshot.segments[1:] if segment.info.id not in busy]
    # Merging deltas that have vectors with some that wait for theirs would lose them.
    alike = groupby(reversed(snapshot.segments[1:] if len(deltas) > MAX_DELTAS else ()), lambda delta: delta.info.model)
    return next((job for _, latest_first in alike if (job := _merger(latest_first, busy))), None)


def _merger(latest_first: Iterable[Segment], busy: Collection[str]) -> Job | None:
    run: list[Segment] = []
    rows = 0
    for delta in latest_first:
        own = len(delta.chunks) + len(delta.files)
        fits = rows + own <= MAX_POSTED_CHUNKS and (len(run) < 2 or own <= _TIER * max(rows, _SMALL_ROWS))
        if not fits or delta.info.id in busy or not isinstance(delta.terms, Postings):
            break
        run, rows = [delta, *run], rows + own
    return Job("merging", run) if len(run) > 1 else None


def next_job(snapshot: Snapshot, embedder: Model | None, store: Store, at_rest: bool) -> Job | None:
    base, *deltas = snapshot.segments
    store.attend(base)
    # Vectors that only a remote store has are waited for: embedding or compacting would pay for them again.
    if (waits := store.can_restore(base)) and store.is_open:
        return Job("restoring", [base])
    for segment in deltas if waits else snapshot.segments:
        if embedder and segment.info.model != embedder.fingerprint:
            return Job("embedding", [segment], embedder, snapshot)
    if waits:
        return None
    stores = store.lacks(base) and store.is_open
    must_compact = stores and store.is_remote and _has_lost_files(snapshot)  # Their vectors are not to be sent.
    # While the model is away, deltas have no vectors, and merging them with the base would cost it its own.
    if deltas and (not base.info.model or common_model(snapshot.segments)[0]):
        live = snapshot.live_chunks_by_segment()
        churn = max(len(base.chunks) - live[0], sum(live[1:]))
        is_due = must_compact or churn > max(CHURN * len(base.chunks), MIN_CHURN_CHUNKS)
        if is_due or (at_rest and _is_wasteful(snapshot, live)):
            return Job("compacting", snapshot.segments)
    return Job("storing", [base]) if stores and not must_compact else None


def perform(job: Job, draft: Draft, store: Store, progress: Progress) -> Segment:
    """Raises Damaged rather than seal in what has happened to its segments since they were loaded."""
    first = job.segments[0]
    chunks = sum(len(segment.chunks) for segment in job.segments)
    for segment in job.segments:
        if damage := damaged_files(segment.folder, segment.info, Part.FACTS, Part.TERMS, Part.CODES):
            raise Damaged(damage[0])
    progress.begin(job.action, chunks)
    if job.action == "merging":
        merge(job.segments, draft.folder, False, progress.advance)
    elif job.action == "compacting":
        compact(job.segments, draft.folder, progress.advance)
    elif job.embedder:
        draft.link(first.folder, first.info, Part.FACTS, Part.TERMS)
        if isinstance(job.embedder, ServedModel):
            assert job.snapshot
            add_served_vectors(draft.folder, first, job.snapshot, job.embedder, progress)
        else:
            add_vectors(draft.folder, job.embedder, [], progress)
        return draft.seal(job.embedder.fingerprint, job.embedder.dimension)
    elif job.action == "restoring":
        if damage := damaged_files(first.folder, first.info, Part.STORE):
            raise Damaged(damage[0])
        draft.link(first.folder, first.info, Part.FACTS, Part.TERMS, Part.STORE)
        return store.restore(draft, first, progress)
    else:
        draft.link(first.folder, first.info, Part.FACTS, Part.TERMS, Part.CODES)
        return store.write(draft, first, progress)
    return draft.seal(*common_model(job.segments))


def _has_lost_files(snapshot: Snapshot) -> bool:
    """Some have been deleted or left out since the base was written."""
    return bool((snapshot.latest & ~snapshot.live_files)[snapshot.files.starts[1] :].any())


def _is_wasteful(snapshot: Snapshot, live: list[int]) -> bool:
    pairs = zip(snapshot.segments, live, strict=True)
    dead = sum(
        segment.info.bytes * (1 - count / len(segment.chunks)) for segment, count in pairs if len(segment.chunks)
    )
    waste = dead + _DELTA_OVERHEAD_BYTES * (len(snapshot.segments) - 1)
    return waste > max(WASTE * sum(segment.info.bytes for segment in snapshot.segments), MIN_WASTE_BYTES)
