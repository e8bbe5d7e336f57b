"""Takes in Markdown files or the rows of a table. It can be repeated, and changes no note that is there."""

import os
import re
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from satori.errors import Invalid, NotFound
from satori.indexing.roots import is_inside
from satori.memory import table
from satori.memory.anchors import parse_anchor
from satori.memory.exporting import MARK
from satori.memory.folder import NotesFolder, notes_folder
from satori.memory.notebook import Notebook
from satori.memory.writing import clean_text, derived_id, file_name, parse_file, with_values
from satori.source.admission import NOTES_FOLDER
from satori.source.encoding import decode
from satori.source.notes import is_note_name
from satori.source.reading import MAX_FILE_BYTES, read_bytes
from satori.syntax.notes.front_matter import Bare, Broken, FrontMatter, Value, has_front_matter
from satori.syntax.notes.note import FORMAT, ID, KINDS, MAX_BYTES, STATUSES, Note, as_choice, spell_time
from satori.syntax.notes.secrets import secrets_in, without_private

_OUR_KEYS = {  # What each must look like, and its default.
    "format": (r"\d+", Bare(FORMAT)),
    "id": (ID.pattern, ""),
    "kind": ("|".join(KINDS), "claim"),
    "status": ("|".join(STATUSES), "candidate"),
}


class Outcome(Struct):
    added: list[str] = []  # Ids.
    active: list[str] = []  # Those of them that stay active.
    unchanged: int = 0
    refused: list[str] = []  # Each with its place, the cause and the remedy.


class _Incoming(Struct):
    place: str  # For a message.
    origin: str  # The name of its file, or of the table.
    raw: bytes | Broken
    name: str = ""  # Where it was in the notes folder that it was exported from.
    is_row: bool = False


def import_notes(root: str, notebook: Notebook, source: str, author: str, keep_status: bool) -> Outcome:
    if is_inside(source, f"{root}/{NOTES_FOLDER}") and os.path.isdir(source):
        raise Invalid(f"{source} is in the notes folder itself. Move what is to be imported out of it.")
    incoming, outcome = list(_read(source)), Outcome()
    if not incoming:
        raise NotFound(
            f"{source} holds no notes. Give a folder of .md files, or a CSV file with rows below its header."
        )
    held = {id: note.file for id, note in notebook.notes.items()}
    for inner, items in groupby(incoming, lambda item: os.path.dirname(item.name)):
        with notes_folder(root, inner) as folder:
            for item in items:
                try:
                    raw = _prepared(root, held, item, author, keep_status)
                    if raw and (note := _saved(folder, item, raw)):
                        held[note.id] = os.path.join(inner, note.file)
                        outcome.added.append(note.id)
                        outcome.active += [note.id] * (note.status == "active")
                    else:
                        outcome.unchanged += 1
                except Broken as flaw:
                    outcome.refused.append(f"{item.place} {flaw}.")
    return outcome


def _read(source: str) -> Iterator[_Incoming]:
    if os.path.isdir(source):
        is_export = os.path.exists(f"{source}/{MARK}") or source.endswith(f"/{NOTES_FOLDER}")
        for folder, folders, names in os.walk(source):
            folders[:] = sorted(name for name in folders if name[0] != ".")
            for path in (f"{folder}/{name}" for name in sorted(names) if is_note_name(name)):
                yield _Incoming(path, name := path[len(source) + 1 :], _file(path), _sound(name) * is_export)
    elif not os.path.exists(source):
        raise NotFound(f"{source} does not exist. Give a folder of Markdown files, or a CSV file.")
    elif source.lower().endswith((".md", ".markdown")):
        yield _Incoming(source, os.path.basename(source), _file(source))
    else:
        yield from _rows(source)


def _file(path: str) -> bytes | Broken:
    try:
        return read_bytes(path, MAX_BYTES + 1)
    except OSError as error:
        cause = "it is a link" if os.path.islink(path) else error.strerror or error
        return Broken(f"cannot be read: {cause}. Put a readable copy in its place")


def _rows(path: str) -> Iterator[_Incoming]:
    if not os.path.isfile(path) or len(raw := read_bytes(path, MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
        raise Invalid(f"{path} is no regular file of at most {MAX_FILE_BYTES:,} bytes. Save it as one, or split it.")
    if (text := decode(raw)) is None:
        raise Invalid(f"{path} is not a text file. Save the sheet as CSV, and give that.")
    for line, row in table.read_table(text.decode(), path):
        item = _Incoming(f"The row at line {line} of {path}", os.path.basename(path), b"", is_row=True)
        try:
            if isinstance(row, Broken):
                raise row
            item.raw, item.name = table.note_of(row).encode(), _sound(row.get("file", "")) * (table.FRONT_MATTER in row)
        except Broken as flaw:
            item.raw = flaw
        yield item


def _sound(name: str) -> str:
    """Empty unless it names a note within a folder."""
    parts = name.split("/")
    is_plain = name.isprintable() and all(0 < len(part.encode()) < 256 and part[0] != "." for part in parts)
    return name if is_plain and is_note_name(parts[-1]) else ""


def _prepared(root: str, held: dict[str, str], item: _Incoming, author: str, keep_status: bool) -> bytes:
    """The content of its file. Empty if the note is there already."""
    if isinstance(item.raw, Broken):
        raise item.raw
    if len(item.raw) > MAX_BYTES:
        raise Broken(f"is larger than {MAX_BYTES:,} bytes. Split it")
    text = clean_text(item.raw)
    front = FrontMatter(text if has_front_matter(text) or item.name else f"---\n---\n\n{text}")
    raw = item.raw if item.name else _adopted(front, item, author)
    note, body = parse_file(raw, item.name)
    if note.secrets:
        line, kind = next(iter(secrets_in(text)), note.secrets[0])
        raise Broken(f"seems to hold {kind}{f' at line {line}' * (not item.is_row)}. Remove that")
    if note.id not in held:
        return with_values(raw, {"status": "candidate"}) if note.status == "active" and not keep_status else raw
    if not (item.name or front.one("id")) or _is_held(f"{root}/{NOTES_FOLDER}/{held[note.id]}", note, body):
        return b""
    # Another version of a note that is here: it replaces that one only on approval.
    if (id := derived_id(note.id, *_essence(note, body), note.sources)) in held:
        return b""
    return with_values(raw, {"id": id, "title": note.title, "status": "candidate", "supersedes": [note.id]})


def _saved(folder: NotesFolder, item: _Incoming, raw: bytes) -> Note | None:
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


def _adopted(front: FrontMatter, item: _Incoming, author: str) -> bytes:
    """A note from elsewhere, given our keys. Its own values for them stay, under other keys, if they do not fit."""
    values: dict[str, Value] = {}
    for key, (pattern, default) in _OUR_KEYS.items():
        if (value := front.one(key)) and not re.fullmatch(pattern, value if key == "id" else as_choice(value)):
            values[f"imported_{key}"], value = value, ""
        values[key] = value or default
    raw = without_private(front.with_values(values)).encode()
    note, body = parse_file(raw, item.origin)
    if not body and not front.one("title"):
        raise Broken("has no title and no text. Remove it")
    if item.is_row and not front.one("title"):
        note.title = body.strip().partition("\n")[0].lstrip("# ")[:80]
    defaults: dict[str, Value] = {"id": derived_id(*_essence(note, body)), "title": note.title, "author": author}
    defaults |= {"created": spell_time()} | ({} if note.sources else {"sources": [f"imported from {item.origin}"]})
    known = FrontMatter(raw.decode())
    return known.with_values({key: value for key, value in defaults.items() if not known.many(key)}).encode()


def _essence(note: Note, body: str) -> tuple[object, ...]:
    """Without what a review adds."""
    return note.title, note.kind, body, [parse_anchor(anchor).target for anchor in note.anchors]


def _is_held(path: str, note: Note, body: str) -> bool:
    held, held_body = parse_file(read_bytes(path), path)
    new_sources = [s for s in note.sources if s not in held.sources and not s.startswith("imported from ")]
    return _essence(held, held_body) == _essence(note, body) and not new_sources
