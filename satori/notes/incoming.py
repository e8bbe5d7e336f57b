"""Reads what is to be imported: a folder of Markdown, one such file, or a table."""

import os
from collections.abc import Iterator

from msgspec import Struct

from satori.core.errors import Invalid, NotFound
from satori.extract.notes.front_matter import Broken
from satori.extract.notes.note import MAX_BYTES
from satori.index.roots import is_inside
from satori.notes import table
from satori.notes.exporting import MARK
from satori.source.admission import NOTES_FOLDER
from satori.source.encoding import decode_and_name
from satori.source.notes import is_note_name
from satori.source.reading import MAX_FILE_BYTES, read_bytes


class Incoming(Struct):
    place: str  # For a message.
    origin: str  # Its file or table: from the root, or else from the folder that was given. It is saved, so no more.
    raw: bytes | Broken
    name: str = ""  # Where it was in the notes folder that it was exported from.
    is_row: bool = False
    encoding: str = ""  # Of its file or table, if that was guessed.


def read_incoming(root: str, source: str) -> Iterator[Incoming]:
    start = len(root if is_inside(source, root) else os.path.dirname(source).rstrip("/")) + 1
    if os.path.isdir(source):
        is_export = os.path.exists(f"{source}/{MARK}") or source.endswith(f"/{NOTES_FOLDER}")
        for folder, folders, names in os.walk(source):
            folders[:] = sorted(name for name in folders if name[0] != ".")
            for path in (f"{folder}/{name}" for name in sorted(names) if is_note_name(name)):
                yield _file(path, _as_text(path[start:]), _sound(path[len(source) + 1 :]) * is_export)
    elif not os.path.exists(source):
        raise NotFound(f"{source} does not exist. Give a folder of Markdown files, or a CSV file.")
    elif source.lower().endswith((".md", ".markdown")):
        yield _file(source, source[start:])
    else:
        yield from _rows(source, source[start:])


def _as_text(path: str) -> str:
    return path.encode(errors="replace").decode()


def _file(path: str, origin: str, name: str = "") -> Incoming:
    try:
        raw = read_bytes(path, MAX_BYTES + 1)
    except OSError as error:
        cause = "it is a link" if os.path.islink(path) else error.strerror or error
        return Incoming(path, origin, Broken(f"cannot be read: {cause}. Put a readable copy in its place"), name)
    decoded = decode_and_name(raw)
    return Incoming(path, origin, raw, name, encoding=decoded.guessed if decoded else "")


def _rows(path: str, origin: str) -> Iterator[Incoming]:
    if not os.path.isfile(path) or len(raw := read_bytes(path, MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
        raise Invalid(f"{path} is no regular file of at most {MAX_FILE_BYTES:,} bytes. Save it as one, or split it.")
    if (decoded := decode_and_name(raw)) is None:
        raise Invalid(f"{path} is not a text file. Save the sheet as CSV, and give that.")
    for line, row in table.read_table(decoded.text.decode(), path):
        item = Incoming(f"The row at line {line} of {path}", origin, b"", is_row=True, encoding=decoded.guessed)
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
