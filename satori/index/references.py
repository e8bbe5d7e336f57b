"""Reads the references that a first build has left for later, from the stored text and sketches."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from satori.extract.uses import Uses
from satori.index.progress import Progress
from satori.index.wire import SketchedFile
from satori.index.workers import Workers, batches_of
from satori.store.arrow.columns import RecordBatch
from satori.store.arrow.files import write_table
from satori.store.draft import Draft
from satori.store.manifest import SKETCHES
from satori.store.segment import Segment
from satori.store.table_writer import TableWriter
from satori.store.tables import USES, Strings, from_arrays, from_uses, read_table

READING = "reading references"


def add_references(draft: Draft, base: Segment, workers: Workers, progress: Progress) -> Segment:
    """Seal the draft as the base with all its references. It then has the facts of a build in one pass."""
    draft.link_all_but(base.folder, base.info, "files.arrow", "uses.arrow", SKETCHES)
    sketches = Strings(read_table(base.folder / SKETCHES)["sketch"])
    rows: list[int] = np.flatnonzero(~sketches.empty(len(base.files))).tolist()
    offsets: list[int] = base.offsets[base.first_chunk].tolist()  # Of each file's text.
    sizes = [offsets[row + 1] - offsets[row] for row in rows]
    languages = base.strings("files", "language")

    def sketched(row: int) -> SketchedFile:
        text = base.read("text.bin", offsets[row], offsets[row + 1])
        return SketchedFile(base.paths[row], languages[row], text, bytes(sketches.raw(row)))

    progress.begin(READING, len(rows), sum(sizes))
    parts = batches_of(rows, sizes)
    table = _UsesTable(draft, base)
    with closing(workers.uses(list(map(sketched, part)) for part in parts)) as batches:
        for part, found in zip(parts, batches, strict=True):
            table.add(part, found)
            progress.advance(len(part), sum(offsets[row + 1] - offsets[row] for row in part))
    table.finish()
    return draft.seal(base.info.model, base.info.dimension)


class _UsesTable:
    """Writes the uses that are read now among those that the base has already, in the order of the files."""

    def __init__(self, draft: Draft, base: Segment) -> None:
        self._folder = draft.folder
        self._base = base
        self._writer = TableWriter(draft.folder / "uses.arrow", USES)
        self._counts = np.diff(base.first_use).astype(np.int32)
        self._copied = 0  # How many of the base's own uses are written.

    def add(self, rows: list[int], found: list[Uses]) -> None:
        self._counts[rows] = [len(uses.kinds) for uses in found]
        for batch in self._batches(rows, found):
            self._writer.append(batch)

    def finish(self) -> None:
        self._writer.append(self._base.uses[self._copied :])
        self._writer.finish()
        files = self._base.files
        counts = from_arrays({"uses": self._counts})["uses"]
        write_table(self._folder / "files.arrow", files.with_column("uses", counts))

    def _batches(self, rows: list[int], found: list[Uses]) -> Iterator[RecordBatch]:
        start = 0
        for at, before in enumerate(self._base.first_use[rows].tolist()):
            if before > self._copied:
                yield from_uses(found[start:at])
                yield self._base.uses[self._copied : before]
                start, self._copied = at, before
        yield from_uses(found[start:])
