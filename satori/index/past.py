"""Shows a root as it was at a git revision: which files differ, and a snapshot that has their old versions."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from msgspec import Struct
from msgspec.structs import replace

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
from satori.store.joined import JoinedSnapshot, Mount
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

    def extend(self, other: "Diff", prefix: str) -> None:
        """Add another work tree's diff under a prefix. The limits hold for both together."""
        room = MAX_BYTES - sum(map(len, self.old_code.values()))
        for file, text in other.old_code.items():
            if len(self.old_code) < MAX_FILES and len(text) <= room:
                self.old_code[replace(file, path=prefix + file.path, top=prefix + file.top)] = text
                room -= len(text)
            else:
                self.unexamined.append(prefix + file.path)
        self.new_code += (prefix + path for path in other.new_code)
        self.others |= {prefix + path: change for path, change in other.others.items()}
        self.other_hunks |= {prefix + path: hunks for path, hunks in other.other_hunks.items()}
        self.unexamined += (prefix + path for path in other.unexamined)
        self.left_out += other.left_out
        places = MAX_FILES - len(self.old_code)  # What is new can break the least, so it is the first to be cut.
        self.unexamined = sorted(self.unexamined + self.new_code[places:])
        self.new_code = self.new_code[:places]


class WorkTree(Struct, frozen=True):
    """The part of a root that one git repository has. Its paths are from the root."""

    root: str
    top: str = ""  # The prefix of a clone within the root.
    within: str = ""  # Only what is at or under this path is compared.
    inner: tuple[str, ...] = ()  # The prefixes of the repositories inside it, which have diffs of their own.

    @property
    def folder(self) -> str:
        return f"{self.root}/{self.top}".rstrip("/")

    def has(self, path: str) -> bool:
        is_wanted = not self.within or f"{path}/".startswith(f"{self.within}/")
        return is_wanted and not path.startswith((*self.inner, f"{self.top}{NOTES_FOLDER}/"))


def diff_since(tree: WorkTree, snapshot: Snapshot, revision: str) -> Diff:
    """Find the files in which the root's snapshot differs from a work tree's revision. `extend` limits the new ones."""
    root, top = tree.root, tree.top
    changed = revisions.possibly_changed(tree.folder, revisions.tree_of(tree.folder, revision))
    blobs = {top + path: blob for path, blob in changed.items()}
    diff = Diff()
    paths = sorted(filter(tree.has, blobs))
    if not paths:
        return diff
    sources = FileIndex(snapshot, "", load_language)
    admission = DeletedFileAdmission(root)
    doubtful: list[tuple[SourceFile, ParsedFile | None]] = []
    for path in paths:
        blob = blobs[path]
        if now := _live(sources, path):
            if not blob:
                _note(diff, SourceFile(path, now.language), "added", now)
            elif revisions.blob_of(now.text, blob) != blob:
                doubtful.append((SourceFile(path, now.language, included=True, top=top), now))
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
    olds = revisions.contents(tree.folder, [blobs[file.path] for file, _ in doubtful], load_config(root).max_file_bytes)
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
    if not isinstance(snapshot, JoinedSnapshot):
        with _one_before(diff, snapshot, repository, workers) as past:
            yield past
        return
    with ExitStack() as stack:
        mounts = []
        for prefix, present in snapshot.mounts:
            own = _code_mounted_at(prefix, diff, snapshot)
            mounts.append(Mount(prefix, stack.enter_context(_one_before(own, present, repository, workers))))
        yield JoinedSnapshot(mounts) if diff.code else snapshot


def _code_mounted_at(prefix: str, diff: Diff, snapshot: JoinedSnapshot) -> Diff:
    """Return the changed code of one of the joined roots, with the paths that it has there."""
    inner = tuple(each for each, _ in snapshot.mounts if each != prefix and each.startswith(prefix))
    paths = {path: path[len(prefix) :] for path in diff.code if path.startswith(prefix) and not path.startswith(inner)}
    own = Diff(new_code=[paths[path] for path in diff.new_code if path in paths])
    for file, text in diff.old_code.items():
        if file.path in paths:
            own.old_code[replace(file, path=paths[file.path], top=file.top[len(prefix) :])] = text
    return own


@contextmanager
def _one_before(diff: Diff, snapshot: Snapshot, repository: Repository, workers: Workers) -> Iterator[Snapshot]:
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
            yield Snapshot([*snapshot.segments, old], snapshot.number, tops=snapshot.tops)
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)
