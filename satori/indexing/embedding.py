"""Gives a segment its vectors. A text that was embedded before is not embedded again."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from satori.indexing.progress import Progress
from satori.models.static import Embedder
from satori.store.generations import Generation
from satori.store.manifest import SegmentInfo
from satori.store.segment import Segment, prefix_of, starts
from satori.store.snapshot import Snapshot
from satori.store.tables import key_of
from satori.store.terms import spaced
from satori.store.vectors import PENDING, STORE, VectorWriter, quantize
from satori.syntax.facts import NO_SYMBOL

_BATCH_CHUNKS = 2048
_MAX_EMBEDDED_BYTES = 8000  # Only a single long line makes a chunk this large.

_Known = dict[int, tuple[NDArray[np.int8], np.float32]]


def add_vectors(
    folder: Path,
    info: SegmentInfo,
    embedder: Embedder,
    progress: Progress,
    donor: Snapshot | None = None,
    donor_files: list[int] | None = None,
) -> SegmentInfo:
    """Vectors are reused from these files of `donor`; from all of them if the segment is to replace its base."""
    segment, writer = Segment(folder, SegmentInfo(info.id)), VectorWriter(folder)
    known: _Known = {}
    if donor:
        known = _known(donor, embedder.fingerprint, donor.file_rows.values() if donor_files is None else donor_files)
    progress.begin("embedding", len(segment.chunks))
    all_texts = _texts(segment)
    while texts := list(islice(all_texts, _BATCH_CHUNKS)):
        keys = np.array([key_of(text) for text in texts], np.int64)
        codes, scales = np.empty((len(keys), embedder.dimension), np.int8), np.empty(len(keys), np.float32)
        new = []
        for at, key in enumerate(keys.tolist()):
            if key in known:
                codes[at], scales[at] = known[key]
            else:
                new.append(at)
        if new:
            vectors = embedder.embed([texts[at] for at in new])
            codes[new], scales[new] = quantize(vectors)
            writer.append_exact(keys[new], vectors)
        writer.append(keys, codes, scales)
        progress.advance(len(texts))
    if donor and known and donor_files is None:
        usable = [old.info for old in donor.segments if old.info.model == embedder.fingerprint]
        carry_exact(donor.generation, usable, folder, writer)
    writer.finish()
    return SegmentInfo(info.id, embedder.fingerprint, embedder.dimension)


def carry_exact(generation: Generation, segments: list[SegmentInfo], folder: Path, writer: VectorWriter) -> None:
    """Give a new segment the exact vectors of those it replaces. Only a base can have a table in the store."""
    for info in segments:
        generation.link(prefix_of(info) + STORE, folder / STORE)
        if not info.stored:
            generation.verify(prefix_of(info) + PENDING)
            writer.copy_exact(generation.folder / prefix_of(info) / PENDING, info.dimension)
        generation.verify(prefix_of(info) + STORE)


def _texts(segment: Segment) -> Iterator[str]:
    """Each chunk under its file's and its owner's names, which say what a body often does not."""
    owners, offsets = segment.chunks["owner"].to_pylist(), segment.offsets.tolist()
    first_chunk, first_symbol = (starts(segment.files[name].to_numpy()).tolist() for name in ("chunks", "symbols"))
    for file, path in enumerate(segment.paths):
        names = segment.symbols["qualified"][first_symbol[file] : first_symbol[file + 1]].to_pylist()
        place = spaced(" ".join(path.rpartition(".")[0].split("/")[-2:]))
        for row in range(first_chunk[file], first_chunk[file + 1]):
            owner = "" if owners[row] == NO_SYMBOL else spaced(names[owners[row]])
            body = segment.text[offsets[row] : min(offsets[row + 1], offsets[row] + _MAX_EMBEDDED_BYTES)]
            yield f"{place} {owner}\n{body.decode(errors='ignore')}"


def _known(snapshot: Snapshot, model: str, files: Iterable[int]) -> _Known:
    known: _Known = {}
    for file in files:
        at, _ = snapshot.files.locate(file)
        segment = snapshot.segments[at]
        if segment.vectors and segment.info.model == model:
            rows = slice(*(snapshot.first_chunk[file : file + 2] - snapshot.chunks.starts[at]))
            vectors = zip(segment.vectors.codes[rows], segment.vectors.scales[rows], strict=True)
            known.update(zip(segment.vectors.keys[rows].tolist(), vectors, strict=True))
    return known
