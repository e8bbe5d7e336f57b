"""Writes changed files as one new segment."""

from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import chain

from satori.index.changes import Changes
from satori.index.embedding import VectorCache, Vectorizer, add_vectors, texts_of_file
from satori.index.progress import Progress
from satori.index.workers import Batch, Give, Workers
from satori.models.static import Embedder
from satori.source.reading import UNREADABLE
from satori.source.stamps import ABSENT, UNSETTLED
from satori.store.arrow.columns import RecordBatch
from satori.store.draft import Draft
from satori.store.manifest import SKETCHES
from satori.store.segment import Segment
from satori.store.segment_writer import FactWriter, TermWriter, write_lookups
from satori.store.table_writer import TableWriter
from satori.store.tables import (
    CHUNKS,
    DELETED,
    FILES,
    SKETCH,
    SYMBOLS,
    from_buffers,
    from_rows,
    from_uses,
    key_of,
)

# A larger segment is published without vectors, so that it can be searched sooner. They follow in the background.
MAX_CHUNKS_EMBEDDED_AT_ONCE = 200_000
_SMALL_CHUNK_BYTES = 250  # With it, the size of the source gives an upper estimate of the chunks.

_FILE_WORK = 2000  # For the estimate: a file costs as much as this many bytes, besides its own.


def build(
    draft: Draft,
    root: str,
    changes: Changes,
    is_base: bool,
    caches: list[VectorCache],
    workers: Workers,
    model: Callable[[], Embedder | None],
    progress: Progress,
    defers_uses: bool = False,
    give: Give | None = None,
) -> Segment:
    """Parse the changed files, and seal the draft with their facts, their terms and, if there is a model, vectors.

    With `defers_uses`, which only a base may have, most references are left for `add_references`.
    """
    sketches = TableWriter(draft.folder / SKETCHES, SKETCH) if defers_uses else None
    facts = FactWriter(draft.folder)
    terms = TermWriter(draft.folder, is_base)
    chunks = 0
    masks = [(path, key_of(path), "", 0, ABSENT, ABSENT, DELETED, "", "", 0, 0, 0, 0, 0) for path in changes.removed]
    if masks:
        facts.append((from_rows(FILES, masks), from_rows(CHUNKS, []), from_rows(SYMBOLS, []), from_uses([])), ())
    progress.begin("indexing", len(changes.files), sum(changes.sizes) + _FILE_WORK * len(changes.files))
    stamps = iter(changes.stamps)
    # Embedding while the workers parse keeps every core busy to the end.
    is_small = sum(changes.sizes) // _SMALL_CHUNK_BYTES + len(changes.files) <= MAX_CHUNKS_EMBEDDED_AT_ONCE
    vectorizer = None
    with closing(workers.extract(root, changes.files, changes.sizes, defers_uses, give)) as batches:
        for batch in batches:
            tables = _tables(batch, stamps)
            facts.append(tables, (found.text for _, found in batch))
            if sketches:
                sketches.append(from_rows(SKETCH, [(found.facts.sketch,) for _, found in batch]))
            for _, found in batch:
                terms.add(found.role, found.terms)
            if is_small and not chunks and not vectorizer and (embedder := model()):
                vectorizer = Vectorizer(draft.folder, embedder, caches)
            if vectorizer:
                texts = (texts_of_file(file.path, found.columns.chunk_texts(found.text)) for file, found in batch)
                vectorizer.add(chain.from_iterable(texts))
            chunks += len(tables[1])
            progress.advance(len(batch), sum(len(found.text) + _FILE_WORK for _, found in batch))
    with terms.finishing():
        facts.finish()
        if sketches:
            sketches.finish()
        write_lookups(draft.folder)
        if vectorizer:
            vectorizer.finish()
            embedder = vectorizer.embedder
        else:
            embedder = model() if caches or chunks <= MAX_CHUNKS_EMBEDDED_AT_ONCE else None
            if embedder:
                add_vectors(draft.folder, embedder, caches, progress)
    return draft.seal(embedder.fingerprint, embedder.dimension) if embedder else draft.seal()


def _tables(batch: Batch, stamps: Iterable[int]) -> list[RecordBatch]:
    """Return a batch's rows for the tables of files, chunks, symbols and uses."""
    files: list[tuple[object, ...]] = []
    for (file, found), stamp in zip(batch, stamps, strict=False):
        facts, columns = found.facts, found.columns
        proven = found.stamp == stamp and found.digest != UNREADABLE
        seen = (found.digest, stamp if proven else UNSETTLED, found.skip, facts.problem, found.encoding)
        sizes = (len(columns.owners), columns.symbol_count, len(facts.uses.kinds), *found.term_counts)
        files.append((file.path, key_of(file.path), file.language, found.role, *seen, *sizes))
    chunks = from_buffers(CHUNKS, [found.columns.chunks for _, found in batch])
    symbols = from_buffers(SYMBOLS, [found.columns.symbols for _, found in batch])
    return [from_rows(FILES, files), chunks, symbols, from_uses([found.facts.uses for _, found in batch])]
