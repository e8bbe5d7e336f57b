"""Keeps the indexes of packages on disk, each in a folder that is named by what it was made from.

A folder holds one sealed segment and its manifest. Hosts need no lock: each builds a draft of its own, either
manifest is right, and a segment is pinned while it is written or read.
"""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from satori.extract.facts import EXTRACTION_VERSION
from satori.launcher.state import state_folder, state_root
from satori.store import manifest
from satori.store.disk import Pin, is_pinned, remove_unless_pinned, write_atomically
from satori.store.draft import Draft
from satori.store.generations import CURRENT
from satori.store.manifest import FORMAT, Damaged, Manifest, NewerFormat, damaged_files
from satori.store.segment import Segment

FOLDER = "packages"
UNUSED_DAYS = 30


def folder_for(digest: str, model: str) -> Path:
    """`digest` is of a package's files, and `model` is the fingerprint of the one that makes its vectors."""
    key = hashlib.sha256(f"{FORMAT} {EXTRACTION_VERSION} {model} {digest}".encode()).hexdigest()[:32]
    return Path(state_root(), FOLDER, key)


def folders() -> list[Path]:
    return sorted(Path(state_root(), FOLDER).glob("[0-9a-f]" * 32))


def load(folder: Path) -> Segment | None:
    """Verify and open an index. Return None if it is absent or damaged."""
    with suppress(FileNotFoundError, NotADirectoryError, Damaged):
        info = _manifest(folder).segments[0]
        pin = Pin(folder / info.id)
        try:
            return None if damaged_files(folder / info.id, info) else Segment(folder / info.id, info)
        finally:
            pin.release()
    return None


def new_draft(folder: Path) -> Draft:
    state_folder(FOLDER)
    note_use(folder)
    return Draft(folder)


def commit(folder: Path, sealed: Manifest) -> None:
    write_atomically(folder / CURRENT, manifest.encode(sealed))


def note_use(folder: Path) -> None:
    with suppress(OSError):
        os.utime(folder)


def sweep() -> None:
    """Delete the indexes that have long been unused, and what killed or outrun builds have left."""
    for folder in folders():
        with suppress(OSError, NewerFormat):
            _sweep(folder)


def _sweep(folder: Path) -> None:
    last_use = folder.stat().st_mtime
    # One that is not pinned by now is either named by the manifest, or will never be.
    unpinned = [segment for segment in folder.glob("*/") if segment.is_dir() and not is_pinned(segment)]
    current = ""
    with suppress(FileNotFoundError, Damaged):
        current = _manifest(folder).segments[0].id
    is_unused = time.time() - last_use > UNUSED_DAYS * 86_400
    for segment in unpinned:
        if is_unused or segment.name != current:
            remove_unless_pinned(segment)
    if is_unused and not any(each.is_dir() for each in folder.iterdir()):
        for file in folder.iterdir():
            file.unlink()
        folder.rmdir()


def _manifest(folder: Path) -> Manifest:
    return manifest.decode((folder / CURRENT).read_bytes(), folder / CURRENT)
