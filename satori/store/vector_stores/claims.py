"""Records which tables outside the state root are its own, and finds those that nothing needs any more.

In Milvus, a table is the rows that bear its name in a shared collection. At format 1 it was a collection of that name.

A claim is written before the thing is made, and goes after it is dropped. Nothing is dropped without one, so a store is
never listed, and a name that only looks like ours is safe.
"""

import fcntl
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_hexdigest, xxh32_hexdigest

from satori.launcher.state import state_folder, state_root
from satori.store.disk import locked, write_atomically
from satori.store.manifest import FORMAT, RECORDS

SHARED_FORMAT = 2  # Of a claim or a record that names a shared collection.
_FOLDER = "claims"
_NAME = re.compile(r"satori_[0-9a-f]{16}_[0-9a-f]{16}")  # Which Milvus and LanceDB both accept.


class StoreAddress(Struct, frozen=True):
    """Says which kind of vector store has a table, and where that store is."""

    store: str
    address: str

    def __str__(self) -> str:
        return f"Milvus at {self.address}" if self.store == "milvus" else f"the LanceDB folder {self.address}"


class _Claim(Struct, omit_defaults=True):
    format: int
    place: StoreAddress
    collection: str = ""  # The shared one that has its rows.


def prefix() -> str:
    """Return the start of the names of this state root's tables. It is derived, so that a copy has another."""
    root = state_root()
    machine = b""
    inode = 0
    with suppress(OSError):
        machine = Path("/etc/machine-id").read_bytes()
    with suppress(FileNotFoundError):  # It may be deleted under a running host.
        inode = os.stat(root).st_ino
    return f"satori_{xxh3_64_hexdigest(b'%b %b %d' % (machine, os.fsencode(root), inode))}_"


def steady(mode: int = fcntl.LOCK_SH) -> AbstractContextManager[int]:
    """Keep a search for orphans from running while a folder gains a record: it could pass on both sides of it."""
    return locked(Path(state_folder(_FOLDER), "LOCK"), mode)


def collection_for(place: StoreAddress, dimension: int) -> str:
    """Name the collection that this state root's tables of that dimension share.

    Two addresses may lead to one server. Their claims are kept apart, so their collections must be too.
    """
    return f"{prefix()}{xxh32_hexdigest(os.fsencode(place.address))}_{dimension}"


@contextmanager
def changing_collections() -> Iterator[None]:
    """Keep one process from dropping a shared collection that another has just found, and is about to write to."""
    descriptor = os.open(state_folder(_FOLDER), os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def claim(place: StoreAddress, draft: Path, collection: str = "") -> str:
    """Claim a name for a new table, and return it. The draft holds it by a record that is still empty."""
    with steady():
        name = prefix() + secrets.token_hex(8)
        (draft / RECORDS).mkdir()
        (draft / RECORDS / name).touch()
        made = _Claim(SHARED_FORMAT if collection else FORMAT, place, collection)
        write_atomically(Path(state_root(), _FOLDER, name), msgspec.json.encode(made))
    return name


def release(name: str) -> None:
    Path(state_root(), _FOLDER, name).unlink(missing_ok=True)


def claimed() -> dict[str, StoreAddress]:
    """Return the place of each claimed table by its name, with those that came with a copy of another state root."""
    return {name: each.place for name, each in _read_all().items()}


def collections() -> dict[str, str]:
    """Return, by a claim's name, what the store itself calls the collection or table that has its rows."""
    return {name: each.collection or name for name, each in _read_all().items()}


def _read_all() -> dict[str, _Claim]:
    """Read the claims. One that cannot be read, or is of a newer format, is left alone."""
    found: dict[str, _Claim] = {}
    for path in sorted(_within(Path(state_root(), _FOLDER))):
        with suppress(OSError, ValueError):
            if _NAME.fullmatch(path.name):
                read = msgspec.json.decode(path.read_bytes(), type=_Claim)
                if read.format in (FORMAT, SHARED_FORMAT):
                    found[path.name] = read
    return found


def own(place: StoreAddress) -> list[str]:
    return [name for name, there in claimed().items() if there == place and name.startswith(prefix())]


def orphans(place: StoreAddress) -> list[str]:
    """Name this state root's tables at that place of which no segment has a record.

    A segment's folder lasts while any manifest, reader or writer needs it, so it is enough to look in those.
    """
    if not own(place):
        return []
    with steady(fcntl.LOCK_EX):
        indexes = (index for index in _within(Path(state_root(), "repos")) if not index.name.startswith("."))
        segments = (segment for index in indexes for segment in _within(index / "segments"))
        needed = {record.name for segment in segments for record in _within(segment / RECORDS)}
        return [name for name in own(place) if name not in needed]


def _within(folder: Path) -> list[Path]:
    """List a folder. Unlike a glob, this does not take one that cannot be read for an empty one."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return list(folder.iterdir())
    return []
