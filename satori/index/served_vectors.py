"""Gives a segment its vectors from a provider, which is slow, can fail, and may charge for each text."""

from itertools import compress
from pathlib import Path

import numpy as np
from msgspec import Struct

from satori.index.embedding import MAX_EMBEDDED_BYTES, VectorCache, gather, texts_of
from satori.index.progress import EMBEDDING, Progress
from satori.index.spool import Spool
from satori.models.files import ModelError
from satori.models.served import ServedModel
from satori.models.service import RateLimited
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot, latest_rows
from satori.store.tables import Mask, key_of
from satori.store.vectors import VectorWriter, quantize

_NO_KEY = -1  # The key of a chunk that was left without a vector.
_BATCH_ROWS = 8192

# Rough figures for the estimate.
_HEAD_BYTES = 30  # The names that are put above a chunk.
_BYTES_PER_TOKEN = 3.5


class Estimate(Struct):
    chunks: int = 0
    tokens: int = 0


def estimate(snapshot: Snapshot) -> Estimate:
    """Estimate what embedding would send. Equal chunks count each time, though they are sent once."""
    found = Estimate()
    for segment in snapshot.segments:
        if not segment.info.model:
            sizes = segment.array("chunks", "size")[_live_chunks(snapshot, segment)].clip(max=MAX_EMBEDDED_BYTES)
            found.chunks += len(sizes)
            found.tokens += round((int(sizes.sum()) + _HEAD_BYTES * len(sizes)) / _BYTES_PER_TOKEN)
    return found


def count_unembeddable(snapshot: Snapshot, model: str) -> int:
    """Count the live chunks for which a provider's model gave no usable vector. They are stored as zeros."""
    count = 0
    for segment in snapshot.segments:
        if segment.vectors and segment.info.model == model:
            count += int((segment.vectors.scales[_live_chunks(snapshot, segment)] == 0).sum())
    return count


def add_served_vectors(
    folder: Path, segment: Segment, snapshot: Snapshot, model: ServedModel, known: list[VectorCache], progress: Progress
) -> None:
    """Write the segment's vectors into the folder, asking only for those that the snapshot, spool and `known` lack.

    Only live chunks are sent: the others may be of a file that the user has since left out.
    """

    def pause(seconds: float, why: ModelError) -> None:
        progress.operation = f"{EMBEDDING}, {'held by a rate limit' if isinstance(why, RateLimited) else 'retrying'}"
        progress.pause(seconds)

    live = _live_chunks(snapshot, segment)
    keys = np.fromiter(map(key_of, texts_of(segment)), np.int64)
    keys[~live] = _NO_KEY
    caches = [cache for cache in known if cache.model == model.fingerprint]
    caches += [other.derived(_cache) for other in snapshot.segments if other.info.model == model.fingerprint]
    with _spool(segment.folder.parent.parent, model.fingerprint, model.dimension, progress) as spool:
        wanted = np.zeros(len(keys), bool)
        wanted[np.unique(keys, return_index=True)[1]] = True
        wanted &= live
        for cache in (*caches, _spooled(spool, model.fingerprint)):
            wanted[cache.find(keys)[0]] = False
        due = keys[wanted]
        progress.begin(EMBEDDING, int(live.sum()), len(due))
        progress.advance(progress.total - len(due), 0)
        for vectors in model.embed_chunks(compress(texts_of(segment), wanted), pause):
            spool.add(due[: len(vectors)], *quantize(vectors))
            due = due[len(vectors) :]
            progress.operation = EMBEDDING
            progress.advance(len(vectors))
        caches.append(_spooled(spool, model.fingerprint))
    model.ensure_quality(pause)  # Before any search can use the vectors.
    writer = VectorWriter(folder)
    for start in range(0, len(keys), _BATCH_ROWS):
        part = keys[start : start + _BATCH_ROWS]
        codes, scales, missing = gather(caches, part, model.dimension)
        writer.append(np.where(missing, _NO_KEY, part), codes, scales)
    writer.finish()


def set_aside(index: Path, caches: list[VectorCache], progress: Progress) -> None:
    """Keep the vectors of segments that a build is about to replace with text alone.

    A text that got none is left out, so that `reindex` asks for it once more.
    """
    for cache in caches:
        with _spool(index, cache.model, cache.codes.shape[1], progress) as spool:
            for start in range(0, len(cache.keys), _BATCH_ROWS):
                rows = start + np.flatnonzero(cache.scales[start : start + _BATCH_ROWS])
                spool.add(cache.keys[rows], cache.codes[rows], cache.scales[rows])


def _spool(index: Path, model: str, dimension: int, progress: Progress) -> Spool:
    return Spool(index, model, dimension, lambda: progress.pause(0.2))


def _spooled(spool: Spool, model: str) -> VectorCache:
    records, sound = spool.read()
    return VectorCache(model, records["key"], records["code"], records["scale"], sound)


def _cache(segment: Segment) -> VectorCache:
    assert segment.vectors
    return VectorCache.of(segment.info.model, segment.vectors)


def _live_chunks(snapshot: Snapshot, segment: Segment) -> Mask:
    latest = latest_rows(snapshot.segments[snapshot.segments.index(segment) :])[0]
    return latest.repeat(np.diff(segment.first_chunk))
