"""Gives a segment its vectors. A text that was embedded before is not embedded again."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from satori.index.progress import EMBEDDING, Progress
from satori.models.static import Embedder
from satori.store.segment import Tables
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows, key_of, spans
from satori.store.terms import spaced
from satori.store.vectors import Vectors, VectorWriter, quantize

_BATCH_CHUNKS = 2048
MAX_EMBEDDED_BYTES = 8000  # Only a single long line makes a chunk this large.


class VectorCache:
    """Finds stored vectors by the hash of their text. With `rows`, it finds only those."""

    def __init__(
        self, model: str, keys: Rows, codes: NDArray[np.int8], scales: NDArray[np.float32], rows: Rows | None
    ) -> None:
        self.model = model
        self.keys = keys
        self.codes = codes
        self.scales = scales
        self._rows = keys.argsort() if rows is None else rows[keys[rows].argsort()]
        self._keys = keys[self._rows]

    @classmethod
    def of(cls, model: str, vectors: Vectors, rows: Rows | None = None) -> "VectorCache":
        return cls(model, vectors.keys, vectors.codes, vectors.scales, rows)

    def find(self, keys: Rows) -> tuple[Rows, Rows]:
        """Return the positions of the keys that it has, and the rows of their vectors."""
        at = self._keys.searchsorted(keys)
        found = np.flatnonzero(at < len(self._keys))
        found = found[self._keys[at[found]] == keys[found]]
        return found, self._rows[at[found]]


def gather(caches: list[VectorCache], keys: Rows, dimension: int) -> tuple[NDArray[np.int8], NDArray[np.float32], Mask]:
    """Return codes and scales for these keys, and a mask of those that no cache has, which get zeros."""
    codes = np.zeros((len(keys), dimension), np.int8)
    scales = np.zeros(len(keys), np.float32)
    missing = np.ones(len(keys), bool)
    for cache in caches:
        at, rows = cache.find(keys)
        codes[at] = cache.codes[rows]
        scales[at] = cache.scales[rows]
        missing[at] = False
    return codes, scales, missing


def caches_for(snapshot: Snapshot, paths: Iterable[str]) -> list[VectorCache]:
    """Offer the vectors of every stored version of these files, so that going back to a branch costs no embedding."""
    keys = np.array([key_of(path) for path in paths], np.int64)
    caches = []
    for segment in snapshot.segments:
        if segment.vectors and len(files := segment.files_keyed(keys)):
            rows = spans(segment.first_chunk[files], segment.first_chunk[files + 1])
            caches.append(VectorCache.of(segment.info.model, segment.vectors, rows))
    return caches


class Vectorizer:
    """Writes a segment's vectors. Give it the texts of the chunks, in order."""

    def __init__(self, folder: Path, embedder: Embedder, caches: list[VectorCache]) -> None:
        self.embedder = embedder
        self._writer = VectorWriter(folder)
        self._caches = [cache for cache in caches if cache.model == embedder.fingerprint]

    def add(self, texts: Iterator[str], progress: Progress | None = None) -> None:
        while batch := list(islice(texts, _BATCH_CHUNKS)):
            keys = np.array([key_of(text) for text in batch], np.int64)
            codes, scales, missing = gather(self._caches, keys, self.embedder.dimension)
            if new := np.flatnonzero(missing).tolist():
                codes[new], scales[new] = quantize(self.embedder.embed([batch[at] for at in new]))
            self._writer.append(keys, codes, scales)
            if progress:
                progress.advance(len(batch))

    def finish(self) -> None:
        self._writer.finish()


def add_vectors(folder: Path, embedder: Embedder, caches: list[VectorCache], progress: Progress) -> None:
    tables = Tables(folder)
    vectorizer = Vectorizer(folder, embedder, caches)
    progress.begin(EMBEDDING, len(tables.chunks))
    vectorizer.add(texts_of(tables), progress)
    vectorizer.finish()


def texts_of(tables: Tables) -> Iterator[str]:
    for file, chunks in tables.each_file():
        yield from texts_of_file(tables.paths[file], chunks)


def texts_of_file(path: str, chunks: Iterable[tuple[str, bytes]]) -> Iterator[str]:
    """Yield each chunk under its file's and its owner's names, which say what a body often does not."""
    place = spaced(" ".join(path.rpartition(".")[0].split("/")[-2:]))
    for owner, text in chunks:
        yield f"{place} {spaced(owner)}\n{text[:MAX_EMBEDDED_BYTES].decode(errors='ignore')}"
