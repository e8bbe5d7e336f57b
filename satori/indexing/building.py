"""Writes changed files into a draft: one new segment, and the text index."""

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from satori.indexing.embedding import add_vectors
from satori.indexing.ledger import Changes
from satori.indexing.progress import Progress
from satori.indexing.workers import Batch, Workers
from satori.models.static import Embedder
from satori.source.filetypes import FAVOURED_ROLES
from satori.source.stamps import UNSETTLED
from satori.store import text_index
from satori.store.generations import new_id
from satori.store.manifest import FORMAT, Manifest, SegmentInfo
from satori.store.segment import SegmentWriter, prefix_of
from satori.store.snapshot import Snapshot
from satori.store.tables import CHUNKS, DELETED, FILES, SYMBOLS, from_rows, key_of, name_key
from satori.syntax.facts import EXTRACTION_VERSION, KINDS

_KIND_CODES = {kind: code for code, kind in enumerate(KINDS)}


def build(
    draft: Path,
    root: str,
    changes: Changes,
    parent: Snapshot | None,
    workers: Workers,
    model: Callable[[], Embedder | None],
    progress: Progress,
    donor: Snapshot | None = None,
) -> Manifest:
    """A delta over `parent`, or a base without one. A base takes what vectors it can from `donor`."""
    info = SegmentInfo(new_id())
    segments, next_id, file_count = [], 0, 0
    replaced: list[int] = []
    if parent:
        manifest = parent.generation.manifest
        segments, next_id = manifest.segments, manifest.next_chunk_id
        parent.generation.link("", draft)
        paths = (*changes.removed, *(file.path for file in changes.files))
        replaced = [parent.file_rows[path] for path in paths if path in parent.file_rows]
        file_count = manifest.file_count - len(replaced)
    folder = draft / prefix_of(info)
    segment, text = SegmentWriter(folder), text_index.TextWriter(draft)
    expected = 0
    if parent:
        for row in replaced:
            text.remove_file(int(parent.files["key"][row]))
        expected = parent.text.size - int(parent.files["chunks"][replaced].sum())
    masks = [(path, key_of(path), "", 0, 0, 0, DELETED, "", 0, 0) for path in changes.removed]
    segment.append((from_rows(FILES, masks), from_rows(CHUNKS, []), from_rows(SYMBOLS, [])), ())

    progress.begin("indexing", len(changes.files))
    stamps = iter(changes.stamps)
    with closing(workers.extract(root, changes.files)) as batches:
        for batch in batches:
            tables = _add(batch, stamps, next_id, text)
            segment.append(tables, (extracted.text for _, extracted in batch))
            next_id, expected = next_id + len(tables[1]), expected + len(tables[1])
            file_count += sum(not extracted.skip for _, extracted in batch)
            progress.advance(len(batch))
    segment.finish()
    with text.finishing(expected):
        if embedder := model():
            info = add_vectors(folder, info, embedder, progress, parent or donor, replaced if parent else None)
    return Manifest(FORMAT, EXTRACTION_VERSION, 0, [*segments, info], next_id, file_count)


def _add(batch: Batch, stamps: Iterable[int], next_id: int, text: text_index.TextWriter) -> list[pa.RecordBatch]:
    files: list[tuple[object, ...]] = []
    chunks: list[tuple[object, ...]] = []
    symbols: list[tuple[object, ...]] = []
    for (file, found), stamp in zip(batch, stamps, strict=False):
        key, facts, favoured = key_of(file.path), found.facts, found.role in FAVOURED_ROLES
        seen = (found.digest, stamp if found.digest else UNSETTLED, found.skip, facts.problem)
        files.append((file.path, key, file.language, found.role, *seen, len(facts.chunks), len(facts.symbols)))
        for chunk, (name, body) in zip(facts.chunks, found.terms, strict=True):
            chunk_id = next_id + len(chunks)
            text.add(chunk_id, key, favoured, name, body)
            chunks.append((chunk_id, chunk.start_line, chunk.end_line, chunk.size, chunk.owner))
        for s in facts.symbols:
            lines = (s.lead_line, s.start_line, s.name_line, s.end_line)
            rest = (s.signature, s.doc, s.parent, int(s.prototype), name_key(s.name))
            symbols.append((s.name, s.qualified, _KIND_CODES[s.kind], *lines, *rest))
    return [from_rows(FILES, files), from_rows(CHUNKS, chunks), from_rows(SYMBOLS, symbols)]
