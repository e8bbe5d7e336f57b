"""Writes the notes elsewhere: to a folder, or as one CSV file. It overwrites nothing."""

import os
from collections.abc import Iterable
from pathlib import Path

from satori.core.errors import Invalid
from satori.core.paths import is_inside
from satori.extract.notes.front_matter import Broken
from satori.extract.notes.note import Note, wording_of
from satori.notes.notebook import Notebook, path_of
from satori.notes.table import write_table
from satori.notes.trust import Trust
from satori.notes.writing import clean_text, parse_file, with_values
from satori.source.admission import NOTES_FOLDER
from satori.source.reading import read_bytes

MARK = ".satori-export"


def export_notes(root: str, notebook: Notebook, target: str) -> tuple[int, list[str]]:
    """Export the notes. Return how many, and a sentence for each broken one that a table cannot hold."""
    if is_inside(target, f"{root}/{NOTES_FOLDER}"):
        raise Invalid(f"{target} is in the notes folder itself. Give a place outside it.")
    if target.lower().endswith(".csv"):
        contents = _contents(root, notebook.notes.values(), notebook.trust)
        _write_new({Path(target): write_table({name: clean_text(raw) for name, raw in contents.items()})})
        return len(contents), [f"{path_of(note)} {note.flaw}." for note in notebook.flawed]
    if os.path.lexists(target) and not os.path.isdir(target):
        raise Invalid(f"{target} is a file. Give a folder, or a name that ends in .csv.")
    contents = _contents(root, (*notebook.notes.values(), *notebook.flawed), notebook.trust)
    files = {Path(target, name): raw for name, raw in contents.items()}
    files[Path(target, MARK)] = b"`satori notes import` takes these notes as they are.\n"
    _write_new(files)
    return len(contents), []


def _contents(root: str, notes: Iterable[Note], trust: Trust) -> dict[str, bytes]:
    return {
        note.file: _with_its_real_status(read_bytes(f"{root}/{path_of(note)}"), note.file, trust)
        for note in sorted(notes, key=path_of)
    }


def _write_new(files: dict[Path, bytes]) -> None:
    """Write the files that do not exist yet, unless any exists with other content."""
    for path, data in files.items():
        if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == data):
            raise Invalid(f"Nothing was exported: {path} exists, with other content. Remove it, or give a new place.")
    for path, data in files.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(data)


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
