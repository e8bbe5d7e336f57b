"""Compares Milvus's proposals with an exact scan of a stored index: `python -m benchmarks.milvus INDEX MODEL`.

The questions are the first lines of evenly spaced doc comments of the index itself.
"""

import os
import sys
import time
from pathlib import Path
from statistics import fmean, median

import numpy as np

from satori.models.static import Embedder
from satori.models.vector_config import Credentials
from satori.store.generations import Generations
from satori.store.segment import Segment
from satori.store.vector_stores.approximate import Approximate
from satori.store.vectors import QueryVector

QUESTIONS = 200
TOPS = (10, 100)
_TIE = 1e-6


def main(index: Path, model: Path) -> None:
    manifest, _ = (generations := Generations(index)).read()
    assert manifest
    base = Segment(generations.folder_of(manifest.segments[0]), manifest.segments[0])
    assert base.vectors
    docs = sorted({doc.splitlines()[0] for doc in base.symbols["doc"].to_pylist() if len(doc) > 30})
    vectors = Embedder(model, 0).embed(docs[:: max(1, len(docs) // QUESTIONS)][:QUESTIONS])
    searches = Approximate(base.folder, len(base.chunks), base.info.dimension)
    searches.allow(Credentials(milvus_token=os.environ.get("MILVUS_TOKEN", "")))
    while searches.near(vectors[0], 1) is None:
        if searches.failure:
            sys.exit(str(searches.failure))
        time.sleep(0.1)
    recalls: dict[int, list[float]] = {top: [] for top in TOPS}
    times = []
    for vector in vectors:
        start = time.perf_counter()
        exact = base.vectors.cosines(QueryVector("", vector), slice(None))
        middle = time.perf_counter()
        if (rows := searches.near(vector, 1)) is None:
            sys.exit(str(searches.failure))
        times.append((middle - start, time.perf_counter() - middle))
        for top in TOPS:
            recalls[top].append(float(np.mean(np.sort(exact[rows])[-top:] >= np.sort(exact)[-top] - _TIE)))
    print(f"{len(base.chunks):,} vectors, {len(vectors)} questions")
    print(*(f"recall of the best {top}: {fmean(recalls[top]):.3f}" for top in TOPS), sep="\n")
    print("median ms: scan {:.1f}, Milvus {:.1f}".format(*(1000 * median(each) for each in zip(*times, strict=True))))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
