"""Writes the notes elsewhere: to a folder, or as one CSV file. It overwrites nothing."""

import os
from pathlib import Path

from satori.core.errors import Invalid
from satori.extract.notes.front_matter import Broken
from satori.extract.notes.note import wording_of
from satori.index.roots import is_inside
from satori.notes.notebook import Notebook, path_of
from satori.notes.table import write_table
from satori.notes.trust import Trust
from satori.notes.writing import clean_text, parse_file, with_values
from satori.source.admission import NOTES_FOLDER
from satori.source.reading import read_bytes

MARK = ".satori-export"


def export_notes(root: str, notebook: Notebook, target: str) -> tuple[int, list[str]]:
    """How many, and what was left out. A folder gets the broken ones too; a table cannot hold them."""
    if is_inside(target, f"{root}/{NOTES_FOLDER}"):
        raise Invalid(f"{target} is in the notes folder itself. Give a place outside it.")
    as_table = target.lower().endswith(".csv")
    if not as_table and os.path.lexists(target) and not os.path.isdir(target):
        raise Invalid(f"{target} is a file. Give a folder, or a name that ends in .csv.")
    notes = sorted((*notebook.notes.values(), *(() if as_table else notebook.flawed)), key=path_of)
    held = {note.file: read_bytes(f"{root}/{path_of(note)}") for note in notes}
    held = {name: _with_its_real_status(raw, name, notebook.trust) for name, raw in held.items()}
    if as_table:
        files = {Path(target): write_table({name: clean_text(raw) for name, raw in held.items()})}
    else:
        files = {
            Path(target, name): raw
            for name, raw in (held | {MARK: b"`satori notes import` takes these notes as they are.\n"}).items()
        }
    for path, data in files.items():
        if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == data):
            raise Invalid(f"Nothing was exported: {path} exists, with other content. Remove it, or give a new place.")
    for path, data in files.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(data)
    return len(notes), [f"{path_of(note)} {note.flaw}." for note in notebook.flawed if as_table]


def _with_its_real_status(raw: bytes, name: str, trust: Trust) -> bytes:
    """Mark a note as a candidate if it only claims to be active, since restoring an export approves what is active."""
    try:
        note, body = parse_file(raw, name)
    except Broken:
        return raw
    if note.status != "active" or trust.counts_as_active(note, wording_of(note, body).digest):
        return raw
    try:
        return with_values(raw, {"status": "candidate"})
    except Broken as flaw:
        raise Invalid(f"Nothing was exported: {NOTES_FOLDER}/{name} {flaw}.") from None
