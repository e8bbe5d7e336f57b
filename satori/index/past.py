"""Shows a root as it was at a git revision: which files differ, and a snapshot that has their old versions."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile
from satori.graph.impact.hunks import Hunks, hunks_of_text
from satori.index.building import build
from satori.index.changes import Changes
from satori.index.progress import Progress
from satori.index.repository import Repository
from satori.index.workers import Workers
from satori.languages import load_language
from satori.source import revisions
from satori.source.admission import NOTES_FOLDER
from satori.source.config import load_config
from satori.source.deleted import DeletedFileAdmission
from satori.source.encoding import decode
from satori.source.reading import SourceFile
from satori.source.secrets import mask_secrets
from satori.source.stamps import UNSETTLED
from satori.store.snapshot import Snapshot

# The limits on changed code, whose old versions are parsed while the call waits.
MAX_FILES = 500
MAX_BYTES = 10_000_000


class Diff(Struct):
    """The files that differ from a revision. Only code, which is what has a graph, is compared symbol by symbol."""

    old_code: dict[SourceFile, bytes] = {}  # The old text of modified and deleted files.
    new_code: list[str] = []
    others: dict[str, str] = {}  # By path: `added`, `modified` or `deleted`.
    other_hunks: dict[str, Hunks] = {}  # Of those that were added or modified.
    unexamined: list[str] = []  # Code past the limits.
    left_out: int = 0  # Files that may have changed, and that the rules do not admit.

    @property
    def code(self) -> list[str]:
        return sorted([*(file.path for file in self.old_code), *self.new_code])


def diff_since(root: str, snapshot: Snapshot, revision: str, within: str) -> Diff:
    """Find the files, at or under the path `within`, in which the snapshot differs from the revision."""
    blobs = revisions.possibly_changed(root, revisions.tree_of(root, revision))
    diff = Diff()
    sources = FileIndex(snapshot, "", load_language)
    paths = sorted(path for path in blobs if not within or f"{path}/".startswith(f"{within}/"))
    paths = [path for path in paths if not path.startswith(f"{NOTES_FOLDER}/")]
    admission = DeletedFileAdmission(root)
    doubtful: list[tuple[SourceFile, ParsedFile | None]] = []
    for path in paths:
        blob = blobs[path]
        if now := _live(sources, path):
            if not blob:
                _note(diff, SourceFile(path, now.language), "added", now)
            elif revisions.blob_of(now.text, blob) != blob:
                doubtful.append((SourceFile(path, now.language, included=True), now))
            continue
        has_vanished = bool(blob) and not os.path.isfile(f"{root}/{path}")
        file = admission.admitted(path) if has_vanished else None
        if not file:
            diff.left_out += 1
        elif load_language(file.language).has_references:
            doubtful.append((file, None))
        else:
            _note(diff, file, "deleted")
    room = MAX_BYTES
    olds = revisions.contents(root, [blobs[file.path] for file, _ in doubtful], load_config(root).max_file_bytes)
    for (file, now), raw in zip(doubtful, olds, strict=True):
        if (old := as_indexed(raw)) is None:
            _note(diff, file, "added" if now else "deleted", now)
        elif now and old == now.text:
            continue
        elif not load_language(file.language).has_references:
            _note(diff, file, "modified", now, old)
        elif len(diff.old_code) < MAX_FILES and len(old) <= room:
            diff.old_code[file] = old
            room -= len(old)
        else:
            diff.unexamined.append(file.path)
    places = MAX_FILES - len(diff.old_code)  # What is new can break the least, so it is the first to be cut.
    diff.unexamined = sorted(diff.unexamined + diff.new_code[places:])
    diff.new_code = diff.new_code[:places]
    return diff


def as_indexed(raw: bytes | None) -> bytes | None:
    """Return the text as the index would have had it, or None if it would have skipped the file."""
    text = None if raw is None else decode(raw)
    return None if text is None else mask_secrets(text)


def _live(sources: FileIndex, path: str) -> ParsedFile | None:
    """Find an indexed file. A name that is not UTF-8 is never admitted, and cannot be looked up."""
    return sources.at(path) if path.encode(errors="replace").decode() == path else None


def _note(diff: Diff, file: SourceFile, change: str, now: ParsedFile | None = None, old: bytes = b"") -> None:
    if change == "added" and load_language(file.language).has_references:
        diff.new_code.append(file.path)
    else:
        diff.others[file.path] = change
        if now:
            diff.other_hunks[file.path] = hunks_of_text(old, now.text)


@contextmanager
def snapshot_before(diff: Diff, snapshot: Snapshot, repository: Repository, workers: Workers) -> Iterator[Snapshot]:
    """Yield the snapshot with the changed code as it was before. That one is never published."""
    if not diff.code:
        yield snapshot
        return
    files = list(diff.old_code)
    sizes = [len(text) for text in diff.old_code.values()]
    changes = Changes(files, [UNSETTLED] * len(files), sizes, sorted(diff.new_code))
    with repository.draft() as checkout, repository.draft() as draft:
        for file, text in diff.old_code.items():
            path = checkout.folder / file.path
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
        old = build(draft, str(checkout.folder), changes, False, [], workers, lambda: None, Progress(threading.Event()))
        try:
            yield Snapshot([*snapshot.segments, old], snapshot.number)
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)
