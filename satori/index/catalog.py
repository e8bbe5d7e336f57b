"""Records in the state root which folders are explicit roots, and which indexes exist."""

import functools
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from xxhash import xxh3_64_hexdigest

from satori.launcher.state import state_folder, state_root
from satori.models.vector_config import VectorConfig
from satori.store.disk import new_id, write_atomically
from satori.store.generations import Generations
from satori.store.manifest import FORMAT

LABEL = "index.json"

MarkedBy = Literal["person", "agent", "unknown"]


class Label(msgspec.Struct):
    """Says whose index a folder is. Its fields stay readable in every format, so that any version can list it."""

    format: int
    root: str
    vector_config: VectorConfig = msgspec.field(name="runtime")


class _Mark(msgspec.Struct):
    format: int
    root: str
    by: MarkedBy = "unknown"  # The first release did not record it.


def _key(root: str) -> str:
    return xxh3_64_hexdigest(root.encode(errors="surrogateescape"))


@functools.lru_cache(maxsize=256)
def index_folder(root: str, vector_config: VectorConfig) -> Path:
    return Path(state_root(), "repos", f"{_key(root)}-{xxh3_64_hexdigest(msgspec.json.encode(vector_config))[:8]}")


@functools.lru_cache(maxsize=256)
def notes_index(folder: Path) -> Path:
    """Return the folder of the notes' index. It lies within the code's, so that it is cleared and counted with that."""
    return folder / "notes"


def create_index_folder(root: str, vector_config: VectorConfig) -> Path:
    state_folder("repos")
    folder = index_folder(root, vector_config)
    folder.mkdir(0o700, exist_ok=True)
    if _label(folder) is None:
        with Generations(folder).locked():
            for leftover in folder.glob(f".{LABEL}.*"):  # A write that was killed leaves these.
                leftover.unlink()
            write_atomically(folder / LABEL, msgspec.json.encode(Label(FORMAT, root, vector_config)))
    return folder


def remove_index_folder(folder: Path) -> None:
    """Remove an index in one step, so that a crash leaves no half of it."""
    with suppress(FileNotFoundError):
        folder.rename(folder.with_name(f".cleared-{new_id()}"))
    for cleared in folder.parent.glob(".cleared-*"):
        shutil.rmtree(cleared, ignore_errors=True)


def indexes(root: str | None = None) -> Iterator[tuple[Path, Label]]:
    for folder in Path(state_root(), "repos").glob(f"{_key(root)}-*" if root else "[!.]*"):
        if label := _label(folder):
            yield folder, label


def _label(folder: Path) -> Label | None:
    """Read a folder's label, or return None if it is damaged. The folder's name is a digest of it, which proves it."""
    try:
        label = msgspec.json.decode((folder / LABEL).read_bytes(), type=Label)
    except (OSError, ValueError):
        return None
    return label if label.format > FORMAT or index_folder(label.root, label.vector_config).name == folder.name else None


@functools.lru_cache(maxsize=1024)
def _mark(root: str) -> Path:
    return Path(state_root(), "roots", _key(root))


def is_explicit(root: str) -> bool:
    return os.access(_mark(root), os.F_OK)  # Each call asks this of every folder above its roots.


def marked_by(root: str) -> MarkedBy | None:
    """Say who made the folder an explicit root. Return None if it is none, or if its mark cannot be read."""
    try:
        return msgspec.json.decode(_mark(root).read_bytes(), type=_Mark).by
    except (OSError, ValueError):
        return None


def mark(root: str, by: MarkedBy) -> None:
    """Make the folder an explicit root. An agent's mark never replaces another."""
    if is_explicit(root) and (by == "agent" or marked_by(root) == by):
        return
    state_folder("roots")
    write_atomically(_mark(root), msgspec.json.encode(_Mark(FORMAT, root, by)))


def unmark(root: str) -> None:
    _mark(root).unlink(missing_ok=True)
