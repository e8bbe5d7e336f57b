"""Reads the notes from one snapshot of their index, and works out the status that each counts as."""

import weakref
from collections import defaultdict
from collections.abc import Iterable
from difflib import unified_diff
from functools import cached_property
from itertools import compress
from operator import attrgetter
from pathlib import PurePosixPath

import msgspec
import numpy as np
from msgspec.structs import replace

from satori.core.errors import NotFound
from satori.extract.notes.note import Note, shown_wording
from satori.notes.trust import Trust
from satori.source.admission import NOTES_FOLDER
from satori.source.reasons import Skip
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import DELETED, Mask

_decode = msgspec.json.Decoder(Note).decode


class Notebook:
    """The notes of a snapshot. With no snapshot, as when there is no notes folder, it is empty."""

    def __init__(self, snapshot: Snapshot | None, trust: Trust) -> None:
        self.trust = trust
        self._snapshot = weakref.ref(snapshot) if snapshot else None
        self.rows: list[Note | None] = []  # One for each of the snapshot's files.
        self.notes: dict[str, Note] = {}  # By id.
        self.flawed: list[Note] = []
        if snapshot:
            self._load(snapshot)
        self.status = {id: note.status for id, note in self.notes.items()}
        self.untrusted: list[str] = []  # Marked active, but never approved here.
        self.edited: set[str] = set()  # Marked active, but approved with another text.
        self.successors: dict[str, str] = {}  # The active note that replaces each superseded one.
        self._resolve_statuses()
        self._selected: dict[tuple[str | None, str | None], list[Note]] = {}
        self._masks: dict[tuple[str | None, str | None], Mask] = {}

    @property
    def snapshot(self) -> Snapshot | None:
        """Return the snapshot while a call holds it. A notebook outlasts calls, and must not pin replaced files."""
        return self._snapshot() if self._snapshot else None

    def get(self, id: str) -> Note:
        if note := self.notes.get(id):
            return note
        for flawed in self.flawed:
            if id == PurePosixPath(flawed.file).stem or (len(id) > 7 and id in flawed.file):
                raise NotFound(f"{path_of(flawed)} {flawed.flaw}.")
        raise NotFound(f"No note has the id `{id[:100]}`. Search the notes for it, in every status.")

    def text(self, note: Note) -> str:
        """Return a note's text, without private spans and secrets."""
        snapshot, row = self._row(note)
        return snapshot.file_text(row).decode().partition("\n")[2].rstrip("\n")

    def version(self, note: Note) -> str:
        """Return a digest of the note's file."""
        snapshot, row = self._row(note)
        return f"{snapshot.files.item('digest', row):016x}"

    def difference(self, note: Note) -> list[str]:
        """Give the lines of a diff from the text that was last approved. There are none unless the note is edited."""
        if note.id not in self.edited:
            return []
        approved = self.trust.approvals[note.id].text
        now = shown_wording(note, self.text(note)).text
        return list(unified_diff(approved.splitlines(), now.splitlines(), lineterm="", n=1))[2:]

    def select(self, status: str | None, kind: str | None = None) -> list[Note]:
        """List the notes of a status and kind, the latest first. None stands for any."""
        key = status, kind
        if key not in self._selected:
            if kind:
                self._selected[key] = [note for note in self.select(status) if note.kind == kind]
            else:
                self._selected[key] = sorted(self._having(status), key=attrgetter("updated"), reverse=True)
        return self._selected[key]

    def mask(self, status: str | None, kind: str | None = None) -> Mask:
        """Select the snapshot's files that hold the notes of a status and kind."""
        key = status, kind
        if key not in self._masks:
            wanted = {id(note) for note in self._having(status) if kind in (None, note.kind)}
            self._masks[key] = np.fromiter(map(wanted.__contains__, map(id, self.rows)), bool, len(self.rows))
        return self._masks[key]

    def ancestors(self, note: Note) -> list[Note]:
        """List the notes that this one replaces, directly or through others."""
        found = {note.id: note}
        pending = list(note.supersedes)
        while pending:
            older = self.notes.get(pending.pop())
            if older and older.id not in found:
                found[older.id] = older
                pending += older.supersedes
        return list(found.values())[1:]

    def live_descendants(self, id: str) -> list[Note]:
        """List the active notes and candidates that replace a note, directly or through others."""
        return self._live_descendants.get(id, [])

    @cached_property
    def _live_descendants(self) -> dict[str, list[Note]]:
        found = defaultdict(list)
        for note in self.notes.values():
            if note.supersedes and self.status[note.id] in ("active", "candidate"):
                for older in self.ancestors(note):
                    found[older.id].append(note)
        return found

    @cached_property
    def anchored(self) -> dict[str, list[Note]]:
        """Return the active notes by anchor."""
        found = defaultdict(list)
        for note in self._having("active"):
            for anchor in note.anchors:
                found[anchor].append(note)
        return dict(found)

    def _having(self, status: str | None) -> Iterable[Note]:
        if not status:
            return self.notes.values()
        return compress(self.notes.values(), map(status.__eq__, self.status.values()))

    def _row(self, note: Note) -> tuple[Snapshot, int]:
        snapshot = self.snapshot
        row = snapshot.live_row(note.file) if snapshot else None
        assert snapshot and row is not None
        return snapshot, row

    def _load(self, snapshot: Snapshot) -> None:
        self.rows = [note for segment in snapshot.segments for note in segment.derived(_notes_of)]
        for note in filter(None, compress(self.rows, snapshot.latest.tolist())):
            if note.flaw:
                self.flawed.append(note)
                continue
            first = self.notes.setdefault(note.id, note)
            if first is not note:  # As after copying a file. The one with the shorter name is the original.
                self.notes[note.id], copy = sorted((first, note), key=lambda note: (len(note.file), note.file))
                self.flawed.append(replace(copy, flaw="has the id of another note. Give it its own, or delete it"))
        self.flawed.sort(key=lambda note: note.file)

    def _resolve_statuses(self) -> None:
        """Demote the active notes that are not trusted, and supersede what the trusted ones replace."""
        replacing = []
        for note in self.notes.values():
            if note.status != "active":
                continue
            if not self.trust.counts_as_active(note, note.wording):
                self.status[note.id] = "candidate"
                if note.id in self.trust.approvals:
                    self.edited.add(note.id)
                elif note.sources:
                    self.untrusted.append(note.id)
            elif note.supersedes:
                replacing.append(note)
        # Approval writes the new note first. If it got no further, or a merge undid the rest, this comes to the same.
        for note in sorted(replacing, key=lambda note: note.updated, reverse=True):
            if self.status[note.id] != "active":
                continue
            for older in self.ancestors(note):
                self.successors.setdefault(older.id, note.id)
                if older.status != "retracted":
                    self.status[older.id] = "superseded"


def path_of(note: Note) -> str:
    return f"{NOTES_FOLDER}/{note.file}"


def _notes_of(segment: Segment) -> list[Note | None]:
    """Return the note in each of a segment's files, or None where the segment records a deletion."""
    docs = iter(segment.symbols["doc"].to_pylist())
    skips = segment.files["skip"].to_pylist()
    notes: list[Note | None] = []
    for path, skip in zip(segment.paths, skips, strict=True):
        if skip == DELETED:
            notes.append(None)
            continue
        note = Note(flaw=f"is not read: {Skip(skip).explain()}") if skip else _decode(next(docs))
        note.file = path
        notes.append(note)
    return notes
