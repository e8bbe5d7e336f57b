"""The parse worker: reads files and returns their facts and terms."""

import gc
import resource
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

from satori.core.parent import Parent, serve
from satori.extract.extractor import Extraction, Extractor
from satori.extract.facts import Facts
from satori.index.columns import columns_of
from satori.index.wire import (
    DigestRequest,
    Digests,
    Extracted,
    Outline,
    OutlineRequest,
    ParseRequest,
    SketchedFile,
    UsesRead,
    UsesRequest,
    WorkerReply,
    WorkerRequest,
)
from satori.languages import load_language
from satori.languages.roles import role_of
from satori.source.filetypes import OTHER, ROLES
from satori.source.reading import NOTE, SourceFile, content_of, read
from satori.source.stamps import seeded, stamp_path
from satori.store.terms import chunk_terms, count_terms

if TYPE_CHECKING:
    from satori.extract.code import When

# CPU time, so that a busy machine costs no outlines. An ordinary megabyte takes under half a second.
PARSE_SECONDS = 3
PARSE_SECONDS_PER_MB = 4  # One of nothing but tiny functions takes over three.
MAX_MEMORY_BYTES = 4 << 30


def extract_file(request: ParseRequest, file: SourceFile) -> Extracted:
    given = request.given.get(file.path)
    content = content_of(file, given.raw) if given else read(request.root, file)
    text = content.text
    is_note = file.language == NOTE
    if content.skip or (is_note and request.problem):
        return Extracted(content.digest, content.skip or "unreadable", b"", 0, Facts([], []))
    extractor = _extractor_for(OTHER if request.problem else file.language)
    with nullcontext() if request.problem else _time_limit(text):
        text, facts = _extract(extractor, text, file.own_path, "later" if request.defers_uses else "now")
    facts.problem = request.problem or facts.problem
    terms = chunk_terms(file.path, facts.chunk_texts(text)) if request.for_index else []
    counts = count_terms(name for name, _ in terms), count_terms(body for _, body in terms)
    role = "docs" if is_note else role_of(file.own_path, load_language(file.language), text)
    if given and given.is_derived and role == "source":
        role = "generated"
    return Extracted(content.digest, "", text, ROLES.index(role), facts, terms, counts, encoding=content.encoding)


def _extract(extractor: Extractor, text: bytes, path: str, uses: "When") -> Extraction:
    if uses != "now":
        from satori.extract.code import CodeExtractor  # A worker that sees no code does not load the parser.

        if isinstance(extractor, CodeExtractor):
            return extractor.extract(text, path, uses)
    return extractor.extract(text, path)


def read_uses(file: SketchedFile, problem: str) -> UsesRead:
    from satori.extract.code import CodeExtractor
    from satori.extract.sketch import read_later

    if problem:
        return UsesRead(read_later(file.text, file.sketch, None))
    extractor = _extractor_for(file.language)
    assert isinstance(extractor, CodeExtractor)
    with _time_limit(file.text):
        return UsesRead(read_later(file.text, file.sketch, extractor.rules_of(file.path)))


def _extractor_for(language: str) -> Extractor:
    if language == NOTE:
        from satori.extract.notes.note import NoteExtractor  # A worker that sees no note does not load YAML.

        return NoteExtractor()
    return load_language(language).extractor()


def digest_code(request: DigestRequest) -> dict[str, str]:
    from satori.extract.digests.code import code_digests

    language = load_language(request.language)
    with _time_limit(request.text, passes=3):
        return code_digests(request.text, request.suffix, language.extractor(), language.digests)


def outline_text(request: OutlineRequest) -> Outline:
    extractor = _extractor_for(request.file.language)
    with _time_limit(request.text):
        facts = _extract(extractor, request.text, request.file.own_path, "never").facts
    return Outline(facts.symbols, facts.problem)


@contextmanager
def _time_limit(text: bytes, passes: int = 1) -> Iterator[None]:
    """End the process if the block takes too long. The signal does so even inside a grammar's own loop."""
    signal.setitimer(signal.ITIMER_PROF, PARSE_SECONDS + passes * PARSE_SECONDS_PER_MB * len(text) / 1e6)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)


def _handle(request: WorkerRequest, parent: Parent[WorkerReply]) -> None:
    if isinstance(request, UsesRequest):
        for sketched in request.files:
            parent.reply(read_uses(sketched, request.problem))
        return
    if isinstance(request, OutlineRequest):
        parent.reply(outline_text(request))
        return
    if isinstance(request, DigestRequest):
        parent.reply(Digests(digest_code(request)))
        return
    for file in request.files:
        found = extract_file(request, file)
        if request.for_index:
            found.columns = columns_of(found.facts)
            found.facts.chunks, found.facts.symbols = [], []
        if not request.given:
            found.stamp = seeded(stamp_path(f"{request.root}/{file.path}", time.time_ns()), file.seed)
        parent.reply(found)


def main() -> None:
    gc.freeze()
    gc.set_threshold(100_000)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core file would hold source.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    serve(WorkerRequest, _handle, can_hang=False)


if __name__ == "__main__":
    main()
