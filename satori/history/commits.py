"""Reads commits, and the files that they changed.

Only git's plumbing is used, and never for a patch. So no setting changes the output, or makes git run a program.
"""

import functools
import os
import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from satori.history.checkout import Checkout
from satori.source.git import GitFailed
from satori.source.secrets import mask_secrets

MAX_SUBJECT_CHARS = 300
_MAX_AUTHOR_CHARS = 100
_MAX_RENAME_CANDIDATES = 1000  # Git compares each with each. Files that were only moved are not counted.
_MAX_REMEMBERED_COMMITS, _MAX_REMEMBERED_WALKS = 256, 64
_MAX_REMEMBERED_AUTHORS = 4096
_FIELDS = ("%H", "%P", "%ct", "%as", "%an", "%B")
_REGULAR_FILE = b"100"
_REVISION = re.compile(r"(?![0-9a-fA-F]+$)\w[\w./+~^-]{0,200}")  # It is no id, and cannot be taken for an option.


class Commit(Struct, array_like=True, gc=False):
    id: str
    parents: tuple[str, ...]
    time: int  # When it was committed, which is what git orders by.
    date: str  # When it was written, as `git log` shows it.
    author: str
    message: bytes  # UTF-8, with its secrets masked.

    @property
    def subject(self) -> str:
        """Return the first paragraph as one line, as git does."""
        subject = " ".join(self.message.partition(b"\n\n")[0].decode(errors="replace").split())
        return subject if len(subject) <= MAX_SUBJECT_CHARS else f"{subject[: MAX_SUBJECT_CHARS - 1]}…"


class Edit(Struct, frozen=True):
    """What a commit did to one file. Paths are from the top level. A blob is empty where no regular file was."""

    path: str
    blob: str
    old_path: str
    old_blobs: tuple[str, ...]  # One for each parent.


def read_commits(checkout: Checkout, ids: Iterable[str], most: int | None = None) -> list[Commit]:
    """Read exactly these commits, or with `most` that many of them and their ancestors, the newest first."""
    walk = "--no-walk=unsorted" if most is None else f"--max-count={most}"
    layout = "--format=" + "".join(f"%x00{field}" for field in _FIELDS) + "%x00"
    output = checkout.git("rev-list", walk, "--encoding=UTF-8", layout, "--stdin", given=_lines(ids))
    fields = output.split(b"\0")
    step = len(_FIELDS) + 1  # Git puts a line of its own before each commit.
    return [_commit(*fields[at : at + step - 1]) for at in range(1, len(fields), step)]


def commit_named(checkout: Checkout, text: str) -> str:
    """Return the id of the commit that a text such as `HEAD~2`, a tag or a branch names, or else nothing."""
    if not _REVISION.fullmatch(text) or ".." in text:
        return ""
    try:
        return checkout.git("rev-parse", "--verify", "--quiet", f"{text}^{{commit}}").decode().strip()
    except GitFailed:
        return ""


def _commit(id: bytes, parents: bytes, time: bytes, date: bytes, author: bytes, message: bytes) -> Commit:
    name = _author(author)
    text = message.decode(errors="replace").replace("\r\n", "\n").strip().encode()
    return Commit(id.decode(), tuple(parents.decode().split()), int(time or 0), date.decode(), name, mask_secrets(text))


@functools.lru_cache(_MAX_REMEMBERED_AUTHORS)
def _author(name: bytes) -> str:
    return mask_secrets(name).decode(errors="replace")[:_MAX_AUTHOR_CHARS]


def changes_of(checkout: Checkout, start: str, path: str, most: int) -> dict[str, list[str]]:
    """List the latest commits up to `start` that changed a path, each with the nearest such commits before it."""
    output = checkout.git("rev-list", "--parents", f"--max-count={most}", start, "--", path)
    return {id: earlier for id, *earlier in map(str.split, output.decode().splitlines())}


def edits_of(checkout: Checkout, ids: Iterable[str], within: Sequence[str] = ()) -> dict[str, list[Edit]]:
    """List what each commit changed at or under these paths. A merge changed what differs from all its parents."""
    return _edits(checkout, _lines(ids), "--no-renames", "-c", "--", *filter(None, within))


def edits_with_renames(checkout: Checkout, commit: str, parent: str) -> list[Edit]:
    """List how a commit differs from one parent, with a renamed file as one edit."""
    pair = f"{commit} {parent}\n"
    try:
        return _edits(checkout, pair, "-M", f"-l{_MAX_RENAME_CANDIDATES}").get(commit, [])
    except GitFailed:  # A partial clone lacks the content to compare. Files that were only moved are still found.
        return _edits(checkout, pair, "-M100%").get(commit, [])


def renames_in(checkout: Checkout, commit: str, parent: str) -> list[Edit]:
    """List the files that a commit has under another name than one parent."""
    try:
        return list(_renames_by_content(checkout, commit, parent))
    except GitFailed:
        return [edit for edit in edits_with_renames(checkout, commit, parent) if edit.old_path != edit.path]


@functools.lru_cache(_MAX_REMEMBERED_COMMITS)
def _renames_by_content(checkout: Checkout, commit: str, parent: str) -> list[Edit]:
    options = "-M", f"-l{_MAX_RENAME_CANDIDATES}", "--diff-filter=R"
    return _edits(checkout, f"{commit} {parent}\n", *options).get(commit, [])


def _edits(checkout: Checkout, commits: str, *options: str) -> dict[str, list[Edit]]:
    output = checkout.git("diff-tree", "--stdin", "-r", "-z", "--raw", "--no-abbrev", "--root", *options, given=commits)
    found: dict[str, list[Edit]] = {}
    edits: list[Edit] = []
    records = iter(output.split(b"\0")[:-1])
    for record in records:
        if not record.startswith(b":"):
            edits = found.setdefault(record.decode(), [])
            continue
        *words, status = record.lstrip(b":").split()
        modes, objects = words[: len(words) // 2], words[len(words) // 2 :]
        blobs = [id.decode() if mode[:3] == _REGULAR_FILE else "" for mode, id in zip(modes, objects, strict=True)]
        old_path = os.fsdecode(next(records))
        path = os.fsdecode(next(records)) if status.startswith(b"R") else old_path
        edits.append(Edit(path, blobs[-1], old_path, tuple(blobs[:-1])))
    return found


@functools.lru_cache(_MAX_REMEMBERED_WALKS)
def deletions_of(checkout: Checkout, paths: frozenset[str], since: int) -> list[tuple[Commit, list[str]]]:
    """List the commits from that time on that removed any of these files, the oldest first, each with its files."""
    within = sorted(paths)
    ids = checkout.git("rev-list", "--no-merges", f"--max-age={since}", checkout.head, "--", *within).decode().split()
    edits = _edits(checkout, _lines(ids), "--no-renames", "--diff-filter=D", "--", *within)
    commits = read_commits(checkout, edits) if edits else []
    return [(commit, [edit.path for edit in edits[commit.id]]) for commit in reversed(commits)]


def blob_at(checkout: Checkout, commit: str, path: str) -> str:
    """Return the blob of a regular file in a commit, or nothing if it has none there."""
    entry = checkout.git("ls-tree", "-z", commit, "--", path)
    return entry.split()[2].decode() if entry.startswith(_REGULAR_FILE) else ""


def _lines(ids: Iterable[str]) -> str:
    return "".join(f"{id}\n" for id in ids)
