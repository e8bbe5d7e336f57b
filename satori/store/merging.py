"""Writes the live files of some segments as one, in the order of their paths, as a fresh build has them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from satori.core.child import Advance
from satori.store.postings import Postings
from satori.store.segment import Segment
from satori.store.segment_writer import FactWriter, write_lookups, write_terms
from satori.store.snapshot import latest_rows
from satori.store.tables import DELETED
from satori.store.vectors import VectorWriter

_RUN_FILES = 200  # Bounds what is in memory.


def common_model(segments: list[Segment]) -> tuple[str, int]:
    """Return the model and dimension that all the segments have. If they differ, their merger has no vectors."""
    models = {(segment.info.model, segment.info.dimension) for segment in segments}
    return models.pop() if len(models) == 1 else ("", 0)


def merge(segments: list[Segment], folder: Path, as_base: bool, advance: Advance) -> None:
    assert not any(segment.info.lacks_references for segment in segments)
    facts = FactWriter(folder)
    vectors = VectorWriter(folder) if common_model(segments)[0] else None
    new_rows = [np.full(len(segment.chunks), -1, np.int32) for segment in segments]
    written = 0
    for at, first, end in _runs(segments, as_base):
        segment = segments[at]
        chunks = slice(segment.first_chunk[first], segment.first_chunk[end])
        symbols = slice(segment.first_symbol[first], segment.first_symbol[end])
        uses = slice(segment.first_use[first], segment.first_use[end])
        text = segment.read("text.bin", segment.offsets[chunks.start], segment.offsets[chunks.stop])
        tables = (segment.files[first:end], segment.chunks[chunks], segment.symbols[symbols], segment.uses[uses])
        facts.append(tables, [text])
        if vectors and (old := segment.vectors):
            width = segment.info.dimension
            codes = np.frombuffer(segment.read("codes.bin", chunks.start * width, chunks.stop * width), np.int8)
            vectors.append(old.keys[chunks], codes, old.scales[chunks])
        count = chunks.stop - chunks.start
        new_rows[at][chunks] = np.arange(written, written + count)
        written += count
    facts.finish()
    if vectors:
        vectors.finish()
    postings = [segment.terms for segment in segments if isinstance(segment.terms, Postings)]
    if as_base or len(postings) < len(segments):
        write_terms(folder, as_base, advance)
    else:
        write_lookups(folder)
        Postings.joined([old.renumbered(rows) for old, rows in zip(postings, new_rows, strict=True)]).write(folder)


def _runs(segments: list[Segment], as_base: bool) -> Iterator[tuple[int, int, int]]:
    """Yield the files to keep in the order of their paths, as a segment's position and a half-open range of rows."""
    kept = []
    for at, (segment, latest) in enumerate(zip(segments, latest_rows(segments), strict=True)):
        skips = segment.strings("files", "skip")
        rows = (row for row in np.flatnonzero(latest).tolist() if not (as_base and skips[row] == DELETED))
        kept += [(segment.paths[row], at, row) for row in rows]  # Nothing is left below a base for a deletion to mask.
    run = None
    for _, at, row in sorted(kept):
        if run and (run[0], run[2]) == (at, row) and row - run[1] < _RUN_FILES:
            run = at, run[1], row + 1
            continue
        if run:
            yield run
        run = at, row, row + 1
    if run:
        yield run
