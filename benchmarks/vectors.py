"""Compares approximate search with an exact scan of a stored index's vectors: its recall, and where it starts to pay.

It uses Satori's internals, so it runs in Satori's environment: `python -m benchmarks.vectors INDEX MODEL < QUESTIONS`.
It prints its samples as JSON.
"""

import json
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.samples import CROSSOVER_ROWS, Samples
from satori.index.embedding import texts_of
from satori.models.static import Embedder
from satori.search.query.parsing import parse_query
from satori.search.retrieval.dense import DenseRetriever, Region, query_vector_of
from satori.store.generations import Generations
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows, spans
from satori.store.vector_stores.approximate import Approximate
from satori.store.vector_stores.lance import table
from satori.store.vectors import QueryVector, Vectors, VectorWriter

TOP = 10
_TIE = 1e-6  # Kernel code repeats itself, so many chunks have the very same vector.
_BLOCK = 1000
_LOAD_SECONDS = 60


def recall(base: Segment, embedder: Embedder, questions: list[str], samples: Samples) -> None:
    """Measure the recall of a search, against the stored 8-bit vectors and against the model's own, embedded again."""
    assert base.approximate and base.vectors
    snapshot = Snapshot([base], 1)
    searches = [
        DenseRetriever(snapshot, query_vector)
        for text in questions
        if (query_vector := query_vector_of(embedder, parse_query(text)))
    ]
    query_vectors = np.array([search.query_vector.vector for search in searches])
    _await(base.approximate, query_vectors[0])
    texts = texts_of(base)
    parts = []
    while batch := list(islice(texts, 4096)):
        parts.append(embedder.embed(batch) @ query_vectors.T)
    unrounded = np.concatenate(parts)
    for at, search in enumerate(searches):
        rows = np.sort(search.nearest(Region(snapshot, snapshot.live_files), floor=-1))
        if search.method != "approximate":
            raise RuntimeError("the approximate index was not used")
        stored = base.vectors.cosines(search.query_vector, slice(None))
        best = rows[np.argsort(-stored[rows])[:TOP]]
        for name, exact in (("recall", stored), ("unrounded recall", unrounded[:, at])):
            samples.note(name, float(np.mean(exact[best] >= np.partition(exact, -TOP)[-TOP] - _TIE)))


def crossover(base: Segment, embedder: Embedder, questions: list[str], samples: Samples) -> None:
    """Time both ways to the best hundred rows, in turns, on evenly spaced blocks of the base."""
    assert base.vectors
    query_vectors = [QueryVector("", vector) for vector in embedder.embed(questions)]
    for count in (count for count in CROSSOVER_ROWS if count <= len(base.chunks)):
        firsts = np.linspace(0, len(base.chunks) - _BLOCK, count // _BLOCK).astype(np.int64)
        rows = spans(firsts, firsts + _BLOCK)
        with tempfile.TemporaryDirectory() as scratch:
            writer = VectorWriter(folder := Path(scratch))
            writer.append(base.vectors.keys[rows], base.vectors.codes[rows], base.vectors.scales[rows])
            writer.finish()
            table.write(folder, embedder.dimension, lambda _: None)
            table.cluster(folder)
            vectors = Vectors(folder, embedder.dimension)
            approximate = Approximate(folder, count, embedder.dimension)
            _await(approximate, query_vectors[0].vector)
            for query_vector in query_vectors * 3:
                start = time.perf_counter()
                np.argpartition(vectors.cosines(query_vector, slice(None)), -100)
                middle = time.perf_counter()
                np.argpartition(vectors.cosines(query_vector, np.sort(_await(approximate, query_vector.vector))), -100)
                samples.note(f"exact {count}", middle - start)
                samples.note(f"approximate {count}", time.perf_counter() - middle)


def _await(approximate: Approximate, vector: NDArray[np.float32]) -> Rows:
    deadline = time.monotonic() + _LOAD_SECONDS
    while (rows := approximate.near(vector, 1)) is None:
        if time.monotonic() > deadline:
            raise RuntimeError("the approximate searcher did not start")
        time.sleep(0.1)
    return rows


def main(index: Path, model: Path) -> None:
    generations = Generations(index)
    samples = Samples()
    questions = sys.stdin.read().splitlines()
    manifest, _ = generations.read()
    assert manifest
    base = Segment(generations.folder_of(manifest.segments[0]), manifest.segments[0])
    for measure in (recall, crossover):
        measure(base, Embedder(model, 0), questions, samples)
    print(json.dumps(samples))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
