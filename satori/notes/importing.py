"""Imports notes. An import can be repeated, and changes no note that is already there."""

import os
from collections import defaultdict
from itertools import groupby

from msgspec import Struct

from satori.core.errors import Invalid, NotFound
from satori.core.paths import is_inside
from satori.extract.notes.front_matter import Broken, FrontMatter, Value
from satori.extract.notes.note import MAX_BYTES, Note, Wording, wording_of
from satori.extract.notes.private import without_private
from satori.extract.notes.secrets import secrets_in
from satori.notes.anchors import parse_anchor
from satori.notes.folder import NotesFolder, notes_folder
from satori.notes.incoming import IMPORTED, ORIGIN, Incoming, as_note, read_incoming
from satori.notes.notebook import Notebook, path_of
from satori.notes.writing import clean_text, derived_id, file_name, parse_file, with_values
from satori.source.admission import NOTES_FOLDER
from satori.source.reading import read_bytes


class Outcome(Struct):
    """What an import did."""

    added: list[str] = []  # The ids of the new notes.
    active: list[Wording] = []  # The wordings of the new notes that stay active.
    replacing: int = 0  # How many new notes are versions of notes that are here.
    shortened: int = 0  # How many new notes have lost private spans.
    unchanged: int = 0
    refused: list[str] = []  # Each with its place, the cause and the remedy.
    guessed_encodings: dict[str, str] = {}  # By origin.


def import_notes(root: str, notebook: Notebook, source: str, author: str, keep_status: bool) -> Outcome:
    if is_inside(source, f"{root}/{NOTES_FOLDER}") and os.path.isdir(source):
        raise Invalid(f"{source} is in the notes folder itself. Move what is to be imported out of it.")
    incoming = list(read_incoming(root, source))
    if not incoming:
        raise NotFound(
            f"{source} holds no notes. Give a folder of .md files, or a CSV file with rows below its header."
        )
    run = _Import(root, notebook, author, keep_status)
    run.outcome.guessed_encodings = {item.origin: item.encoding for item in incoming if item.encoding}
    for inner, items in groupby(incoming, lambda item: os.path.dirname(item.name)):
        with notes_folder(root, inner) as folder:
            for item in items:
                try:
                    run.take(folder, item)
                except Broken as flaw:
                    run.outcome.refused.append(f"{item.place} {flaw}.")
    return run.outcome


class _Import:
    def __init__(self, root: str, notebook: Notebook, author: str, keep_status: bool) -> None:
        self.outcome = Outcome()
        self._root = root
        self._notebook = notebook
        self._author = author
        self._keep_status = keep_status
        self._known = dict(notebook.notes)
        self._by_title: dict[str, list[Note]] = defaultdict(list)
        for note in notebook.notes.values():
            self._by_title[note.title].append(note)

    def take(self, folder: NotesFolder, item: Incoming) -> None:
        """Save one item unless it is there already. Raise Broken if it is refused."""
        if isinstance(item.raw, Broken):
            raise item.raw
        if len(item.raw) > MAX_BYTES:
            raise Broken(f"is larger than {MAX_BYTES:,} bytes. Split it")
        text = clean_text(item.raw)
        raw = item.raw if item.name else self._with_id(as_note(text, item, self._author), item)
        note, body = parse_file(raw, item.name)
        if note.secrets:
            line, kind = next(iter(secrets_in(text)), note.secrets[0])
            where = "" if item.is_row else f" at line {line}"
            raise Broken(f"seems to hold {kind}{where}. Remove that")
        values = self._changes(note, body, item)
        if values is None:
            self.outcome.unchanged += 1
            return
        saved = _save(folder, item, with_values(raw, values) if values else raw)
        if saved is None:
            self.outcome.unchanged += 1
            return
        saved.file = os.path.join(os.path.dirname(item.name), saved.file)
        self._known[saved.id] = saved
        self._by_title[saved.title].append(saved)
        self.outcome.added.append(saved.id)
        if saved.status == "active":
            self.outcome.active.append(wording_of(saved, body))
        if "supersedes" in values:
            self.outcome.replacing += 1
        if not item.name and without_private(text) != text:
            self.outcome.shortened += 1

    def _with_id(self, front: FrontMatter, item: Incoming) -> bytes:
        """Give a foreign note an id. Its own is unique only within its origin, since every sheet has a row 1."""
        own = front.one("id")
        values = {}
        if not own and item.is_row:
            values["id"] = derived_id(item.origin, front.one("title"), front.body)
        elif not own:  # A file is known by its path.
            values["id"] = derived_id(item.origin)
        elif own in self._known and self._origin_of(self._known[own]) != item.origin:
            values = {"id": derived_id(item.origin, own), "imported_id": own}
        return front.with_values(values).encode()

    def _origin_of(self, note: Note) -> str:
        return FrontMatter(clean_text(self._read(note))).one(ORIGIN)

    def _changes(self, note: Note, body: str, item: Incoming) -> dict[str, Value] | None:
        """Return the keys to change before a note is saved, or None if it is there already."""
        same_id = [self._known[note.id]] if note.id in self._known else []
        same_title = [] if item.name else self._by_title[note.title]
        if any(self._is_same(other, note, body) for other in same_id + same_title):
            return None
        if not same_id:
            return {"status": "candidate"} if note.status == "active" and not self._keep_status else {}
        # Another version of a note that is here: it replaces that one only on approval.
        id = derived_id(note.id, *_substance(note, body), note.sources)
        if id in self._known:
            return None
        replaced = [note.id, *(later.id for later in self._notebook.live_descendants(note.id))]
        return {"id": id, "title": note.title, "status": "candidate", "supersedes": replaced}

    def _is_same(self, known: Note, note: Note, body: str) -> bool:
        known, known_body = parse_file(self._read(known), known.file)
        new_sources = [
            source for source in note.sources if source not in known.sources and not source.startswith(IMPORTED)
        ]
        return _substance(known, known_body) == _substance(note, body) and not new_sources

    def _read(self, note: Note) -> bytes:
        return read_bytes(f"{self._root}/{path_of(note)}")


def _save(folder: NotesFolder, item: Incoming, raw: bytes) -> Note | None:
    """Save a note, under the name that it had if that is free. Return None if another import has just saved it."""
    note = parse_file(raw, item.name)[0]
    note.file = os.path.basename(item.name)
    if note.file and folder.create(note.file, raw):
        return note
    note.file = file_name(note.id, note.title)
    raw = with_values(raw, {"id": note.id})
    if folder.create(note.file, raw):
        return note
    if not folder.holds(note.file, lambda there: there == raw):
        raise Broken(f"would be saved as {note.file}, which is another file. Rename or mend that one")
    return None


def _substance(note: Note, body: str) -> tuple[object, ...]:
    """Return what a note says, without the status and digests that a review adds."""
    return note.title, note.kind, note.due, body, [parse_anchor(anchor).target for anchor in note.anchors]
