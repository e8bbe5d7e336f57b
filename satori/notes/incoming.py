"""Reads what is to be imported (a folder of Markdown, one such file, or a table), and makes notes of it."""

import os
import re
from collections.abc import Iterator

from msgspec import Struct

from satori.core.errors import Invalid, NotFound
from satori.core.paths import is_inside
from satori.extract.notes.front_matter import Bare, Broken, FrontMatter, Value
from satori.extract.notes.note import FIRST_FORMAT, ID, KINDS, MAX_BYTES, STATUSES, as_choice, spell_time
from satori.extract.notes.private import without_private
from satori.notes import table
from satori.notes.exporting import MARK
from satori.notes.writing import parse_file
from satori.source.admission import NOTES_FOLDER
from satori.source.encoding import decode_and_name
from satori.source.notes import is_note_name
from satori.source.reading import MAX_FILE_BYTES, read_bytes

IMPORTED = "imported from "  # Starts the source of an imported note that names none.
ORIGIN = "imported_from"

# A text that starts with `---` and does not match this opens with a horizontal rule, not with front matter.
_HAS_KEYS = re.compile(r"\s*---[ \t]*\n(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:---|[\w\"' -]{1,100}:)")
_OUR_KEYS = {  # What each must look like, and its default.
    "format": (r"\d+", Bare(FIRST_FORMAT)),
    "id": (ID.pattern, ""),
    "kind": ("|".join(KINDS), "claim"),
    "status": ("|".join(STATUSES), "candidate"),
}


class Incoming(Struct):
    """One file or row that is to be imported."""

    place: str  # Where it is, as a message says it.
    origin: str  # Its file or table, from the root or the folder given. It is committed, so it is never absolute.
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
                exported_as = _if_note_path(path[len(source) + 1 :]) if is_export else ""
                yield _file(path, _as_text(path[start:]), exported_as)
    elif not os.path.exists(source):
        raise NotFound(f"{source} does not exist. Give a folder of Markdown files, or a CSV file.")
    elif source.lower().endswith((".md", ".markdown")):
        yield _file(source, source[start:])
    else:
        yield from _rows(source, source[start:])


def as_note(text: str, item: Incoming, author: str) -> FrontMatter:
    """Give foreign Markdown the keys of a note, except perhaps an id. Raise Broken if it is empty.

    Where it uses one of those keys for something else, its value moves to `imported_KEY`.
    """
    if not _HAS_KEYS.match(text):
        text = f"---\n---\n\n{text}"
    front = FrontMatter(without_private(text))
    values: dict[str, Value] = {ORIGIN: item.origin}
    for key, (pattern, default) in _OUR_KEYS.items():
        value = front.one(key)
        if value and not re.fullmatch(pattern, value if key == "id" else as_choice(value)):
            values[f"imported_{key}"] = value
            value = ""
        values[key] = value or default
    note, body = parse_file(front.with_values(values).encode(), item.origin)
    if not front.one("title"):
        if not body:
            raise Broken("has no title and no text. Remove it")
        first_line = body.strip().partition("\n")[0]
        values["title"] = first_line.lstrip("# ")[:80] if item.is_row else note.title
    if "author" not in front:
        values["author"] = author
    if "created" not in front:
        values["created"] = spell_time()
    if not note.sources:
        values["sources"] = [IMPORTED + item.origin]
    return FrontMatter(front.with_values(values))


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
    raw = read_bytes(path, MAX_FILE_BYTES + 1) if os.path.isfile(path) else None
    if raw is None or len(raw) > MAX_FILE_BYTES:
        raise Invalid(f"{path} is no regular file of at most {MAX_FILE_BYTES:,} bytes. Save it as one, or split it.")
    decoded = decode_and_name(raw)
    if decoded is None:
        raise Invalid(f"{path} is not a text file. Save the sheet as CSV, and give that.")
    for line, row in table.read_table(decoded.text.decode(), path):
        item = Incoming(f"The row at line {line} of {path}", origin, b"", is_row=True, encoding=decoded.guessed)
        try:
            if isinstance(row, Broken):
                raise row
            item.raw = table.note_of(row).encode()
            if table.FRONT_MATTER in row:  # Only an export has that column.
                item.name = _if_note_path(row.get("file", ""))
        except Broken as flaw:
            item.raw = flaw
        yield item


def _if_note_path(name: str) -> str:
    """Return `name` if it names a note within a folder, and otherwise nothing."""
    parts = name.split("/")
    is_plain = name.isprintable() and all(0 < len(part.encode()) < 256 and part[0] != "." for part in parts)
    return name if is_plain and is_note_name(parts[-1]) else ""
