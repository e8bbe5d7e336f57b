"""Describes an index: what it holds, what it leaves out, and what is wrong with it."""

import os
from collections import Counter
from pathlib import Path

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from satori.api.replies import Header, Record
from satori.core.wording import first_few
from satori.extract.facts import PROBLEMS
from satori.index.repository import Repository, latest_number
from satori.index.served_vectors import count_unembeddable
from satori.languages import load_language
from satori.models.served import PROVIDERS
from satori.models.vector_config import VectorConfig
from satori.source.admission import Folder
from satori.source.config import Config
from satori.source.reading import SourceFile
from satori.source.reasons import Skip
from satori.source.scan import Listing
from satori.store.disk import bytes_under
from satori.store.generations import Generations
from satori.store.manifest import NewerFormat
from satori.store.snapshot import Snapshot
from satori.store.tables import DELETED


class Vectors(Record):
    embedded: int
    total: int
    unembeddable: int = 0  # Chunks for which the model gives no usable vector.


class LanguageSupport(Record):
    files: int
    outline: bool
    graph: bool
    edges: str


class Watching(Record, tag="watching", tag_field="method"):
    watched_folders: int
    checked_files: int  # Hard-linked ones, whose edits may cause no event.


class Scanning(Record, tag="scanning", tag_field="method"):
    reason: str


class Status(Record):
    state: str
    files: int
    chunks: int
    symbols: int
    vectors: Vectors
    skipped: dict[str, int]  # By reason.
    languages: dict[str, LanguageSupport]
    vector_config: VectorConfig = field(name="runtime")
    source_bytes: int | None = None
    profile: str | None = None
    freshness: Watching | Scanning | None = None
    progress: dict[str, object] | None = None


class FileStatus(Record):
    file: str
    indexed: bool
    reason: str
    detail: str


class Codebase(Struct):
    root: str
    state: str
    generation: int
    files: int
    size: int = field(name="bytes")
    vector_config: VectorConfig = field(name="runtime")


def empty_status(state: str, vector_config: VectorConfig) -> Status:
    return Status(state, 0, 0, 0, Vectors(0, 0), {}, {}, vector_config)


def status_of(
    state: str, vector_config: VectorConfig, snapshot: Snapshot | None, listing: Listing | None, model: str
) -> Status:
    """`model` is the fingerprint of the model whose vectors count."""
    status = empty_status(state, vector_config)
    skipped = Counter(listing.skipped if listing else ())
    if snapshot:
        live = snapshot.live_files
        reasons = snapshot.files.strings("skip")
        skipped.update(reasons[row] for row in np.flatnonzero(snapshot.latest & ~live) if reasons[row] != DELETED)
        status.files = int(live.sum())
        status.chunks = snapshot.chunk_count
        status.symbols = int(snapshot.files["symbols"][live].sum())
        status.source_bytes = int(snapshot.gathered(lambda each: np.diff(each.offsets[each.first_chunk]))[live].sum())
        status.vectors = _vectors(snapshot, vector_config, model)
        status.languages = _languages(snapshot)
        status.vector_config = replace(
            vector_config, dimension=snapshot.segments[0].info.dimension or vector_config.dimension
        )
    status.skipped = dict(skipped.most_common())
    if listing:
        status.profile = listing.profile
        watching = Watching(listing.watched, listing.unwatched)
        status.freshness = Scanning(listing.why_scanning) if listing.why_scanning else watching
    return status


def warn_of_lost_outlines(snapshot: Snapshot, header: Header) -> None:
    problems = np.array(snapshot.files.strings("problem"), object)
    for problem, cause in PROBLEMS.items():
        affected = snapshot.live_files & (problems == problem)
        if problem != "syntax_errors" and affected.any():
            files = first_few(snapshot.paths(affected))
            header.warn("PARSE_INCOMPLETE", f"Searchable only as text, since {cause}: {files}.")


def file_status(
    path: str, verdict: Folder | SourceFile | Skip | None, config: Config, snapshot: Snapshot | None
) -> FileStatus:
    """Explain the rules' verdict on a path from the root."""
    if isinstance(verdict, Skip):
        return FileStatus(path, False, verdict.reason, verdict.explain())
    if verdict is None:
        return FileStatus(path, False, "not_found", "it does not exist")
    if isinstance(verdict, Folder):
        prefix = f"{path}/" if path else ""
        has_files = (
            any(other.startswith(prefix) for other in snapshot.paths(snapshot.live_files)) if snapshot else False
        )
        return FileStatus(path, has_files, "folder", "it is a folder that the rules admit; ask about a file in it")
    if snapshot is None or snapshot.live_row(path) is None:
        return FileStatus(path, False, "pending", "the rules admit it, but the index does not have it yet")
    if verdict.included:
        return FileStatus(path, True, "included", f"`include` in satori.toml admits it, as {verdict.language}")
    return FileStatus(path, True, "admitted", f"profile `{config.profile}` admits it, as {verdict.language}")


def codebase_of(root: str, vector_config: VectorConfig, folder: Path, repository: Repository | None) -> Codebase:
    """Describe a stored index from its manifest alone. Nothing is scanned or loaded."""
    codebase = Codebase(root, "missing", 0, 0, bytes_under(folder), vector_config)
    try:
        manifest, damage = Generations(folder).read()
        if repository and repository.snapshot:
            manifest = repository.snapshot.manifest
        if manifest:
            codebase.state = "ready" if os.path.isdir(root) else "stale"
            codebase.generation = latest_number(folder, repository)
            codebase.files = manifest.file_count
        if damage:
            codebase.state = "damaged"
    except NewerFormat:
        codebase.state = "stale"
    if repository and repository.building:
        codebase.state = "indexing"
    elif repository and repository.is_damaged:
        codebase.state = "damaged"
    return codebase


def _vectors(snapshot: Snapshot, vector_config: VectorConfig, model: str) -> Vectors:
    total = 0 if vector_config.provider == "none" else snapshot.chunk_count
    unembeddable = count_unembeddable(snapshot, model) if vector_config.provider in PROVIDERS else 0
    return Vectors(snapshot.embedded(model) - unembeddable, total, unembeddable)


def _languages(snapshot: Snapshot) -> dict[str, LanguageSupport]:
    names = snapshot.files.strings("language")
    counts = Counter(names[row] for row in np.flatnonzero(snapshot.live_files))
    return {
        name: LanguageSupport(files, load_language(name).has_outlines, load_language(name).is_resolved, _edges(name))
        for name, files in counts.most_common()
    }


def _edges(language: str) -> str:
    if load_language(language).is_resolved:
        return "resolved"
    return "same_file" if load_language(language).has_references else "none"
