"""What a generation is made of, and the digests that prove it whole. docs/format.md describes the files."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from xxhash import xxh3_64

from satori.errors import SatoriError

FORMAT = 1
MANIFEST = "manifest.json"

T = TypeVar("T")


class Damaged(Exception):
    """A stored file is missing or is not what was sealed. The message names it."""


class NewerFormat(SatoriError):
    pass


class SegmentInfo(Struct, frozen=True):
    id: str
    model: str = ""  # The fingerprint of its vectors' model; empty if it has no vectors.
    dimension: int = 0
    stored: bool = False  # Its exact vectors are all in the vector store.


class Sealed(Struct, frozen=True, array_like=True):
    size: int
    digest: str


class Manifest(Struct, frozen=True):
    format: int
    extraction: int
    generation: int
    segments: list[SegmentInfo]  # The base, then deltas from old to new.
    next_chunk_id: int
    file_count: int
    files: dict[str, Sealed] = {}


class _Versioned(Struct):
    format: int


def decode(data: bytes, record: type[T], path: Path) -> T:
    try:
        version = msgspec.json.decode(data, type=_Versioned).format
        if version > FORMAT:
            raise NewerFormat(
                f"{path} has format {version}, from a newer Satori; this one reads format {FORMAT} and has left it "
                "untouched. Upgrade Satori, or run `satori clear` to drop that index."
            )
        return msgspec.json.decode(data, type=record)
    except (msgspec.DecodeError, UnicodeError):
        raise Damaged(path.name) from None


def measure(path: Path, sync: bool = False) -> Sealed:
    digest, size, block = xxh3_64(), 0, memoryview(bytearray(1 << 18))
    with path.open("rb", buffering=0) as file:
        while count := file.readinto(block):
            digest.update(block[:count])
            size += count
        if sync:
            os.fsync(file.fileno())
    return Sealed(size, digest.hexdigest())


def check(folder: Path, name: str, sealed: Sealed) -> None:
    try:
        if measure(folder / name) != sealed:
            raise Damaged(name)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        raise Damaged(name) from None
