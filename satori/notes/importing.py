"""Takes notes in. It can be repeated, and changes no note that is there."""

import os
from collections import defaultdict
from itertools import groupby

from msgspec import Struct

from satori.core.errors import Invalid, NotFound
from satori.extract.notes.front_matter import Broken, FrontMatter, Value
from satori.extract.notes.note import MAX_BYTES, Note, Wording, wording_of
from satori.extract.notes.private import without_private
from satori.extract.notes.secrets import secrets_in
from satori.index.roots import is_inside
from satori.notes.adoption import IMPORTED, ORIGIN, adopted
from satori.notes.anchors import parse_anchor
from satori.notes.folder import NotesFolder, notes_folder
from satori.notes.incoming import Incoming, read_incoming
from satori.notes.notebook import Notebook, path_of
from satori.notes.writing import clean_text, derived_id, file_name, parse_file, with_values
from satori.source.admission import NOTES_FOLDER
from satori.source.reading import read_bytes


class Outcome(Struct):
    added: list[str] = []  # Ids.
    active: list[Wording] = []  # Of those of them that stay active.
    replacing: int = 0  # How many of them are new versions of notes that are here,
    shortened: int = 0  # and how many have lost private spans.
    unchanged: int = 0
    refused: list[str] = []  # Each with its place, the cause and the remedy.
    guessed_encodings: dict[str, str] = {}  # By origin.


def import_notes(root: str, notebook: Notebook, source: str, author: str, keep_status: bool) -> Outcome:
    if is_inside(source, f"{root}/{NOTES_FOLDER}") and os.path.isdir(source):
        raise Invalid(f"{source} is in the notes folder itself. Move what is to be imported out of it.")
    if not (incoming := list(read_incoming(root, source))):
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
        self._root, self._notebook, self._author, self._keep_status = root, notebook, author, keep_status
        self._held = dict(notebook.notes)
        self._by_title: dict[str, list[Note]] = defaultdict(list)
        for note in notebook.notes.values():
            self._by_title[note.title].append(note)

    def take(self, folder: NotesFolder, item: Incoming) -> None:
        if isinstance(item.raw, Broken):
            raise item.raw
        if len(item.raw) > MAX_BYTES:
            raise Broken(f"is larger than {MAX_BYTES:,} bytes. Split it")
        text = clean_text(item.raw)
        raw = item.raw if item.name else self._identified(adopted(text, item, self._author), item)
        note, body = parse_file(raw, item.name)
        if note.secrets:
            line, kind = next(iter(secrets_in(text)), note.secrets[0])
            raise Broken(f"seems to hold {kind}{f' at line {line}' * (not item.is_row)}. Remove that")
        values = self._changes(note, body, item)
        if values is None or not (saved := _saved(folder, item, with_values(raw, values) if values else raw)):
            self.outcome.unchanged += 1
            return
        saved.file = os.path.join(os.path.dirname(item.name), saved.file)
        self._held[saved.id] = saved
        self._by_title[saved.title].append(saved)
        self.outcome.added.append(saved.id)
        if saved.status == "active":
            self.outcome.active.append(wording_of(saved, body))
        self.outcome.replacing += "supersedes" in values
        self.outcome.shortened += not item.name and without_private(text) != text

    def _identified(self, front: FrontMatter, item: Incoming) -> bytes:
        """Its own id holds only within its origin, since every sheet has a row 1. A file is known by its path."""
        own, values = front.one("id"), {}
        if not own:
            values["id"] = derived_id(item.origin, *[front.one("title"), front.body] * item.is_row)
        elif own in self._held and FrontMatter(clean_text(self._read(self._held[own]))).one(ORIGIN) != item.origin:
            values = {"id": derived_id(item.origin, own), "imported_id": own}
        return front.with_values(values).encode()

    def _changes(self, note: Note, body: str, item: Incoming) -> dict[str, Value] | None:
        """None if it is there already."""
        same_id = [self._held[note.id]] if note.id in self._held else []
        if any(self._says(other, note, body) for other in same_id + ([] if item.name else self._by_title[note.title])):
            return None
        if not same_id:
            return {"status": "candidate"} if note.status == "active" and not self._keep_status else {}
        # Another version of a note that is here: it replaces that one only on approval.
        if (id := derived_id(note.id, *_essence(note, body), note.sources)) in self._held:
            return None
        replaced = [note.id, *(later.id for later in self._notebook.live_descendants(note.id))]
        return {"id": id, "title": note.title, "status": "candidate", "supersedes": replaced}

    def _says(self, held: Note, note: Note, body: str) -> bool:
        held, held_body = parse_file(self._read(held), held.file)
        new_sources = [
            source for source in note.sources if source not in held.sources and not source.startswith(IMPORTED)
        ]
        return _essence(held, held_body) == _essence(note, body) and not new_sources

    def _read(self, note: Note) -> bytes:
        return read_bytes(f"{self._root}/{path_of(note)}")


def _saved(folder: NotesFolder, item: Incoming, raw: bytes) -> Note | None:
    """Under the name that it had, if that is free. None if another import has just saved it."""
    note = parse_file(raw, item.name)[0]
    note.file = os.path.basename(item.name)
    if note.file and folder.create(note.file, raw):
        return note
    note.file, raw = file_name(note.id, note.title), with_values(raw, {"id": note.id})
    if folder.create(note.file, raw):
        return note
    if not folder.holds(note.file, lambda there: there == raw):
        raise Broken(f"would be saved as {note.file}, which is another file. Rename or mend that one")
    return None


def _essence(note: Note, body: str) -> tuple[object, ...]:
    """Without what a review adds."""
    return note.title, note.kind, note.due, body, [parse_anchor(anchor).target for anchor in note.anchors]
