"""A manifest lists a generation's segments, with the digests that prove them whole. See docs/format.md."""

import errno
import os
from enum import Enum
from pathlib import Path

import msgspec
from msgspec import Struct
from xxhash import xxh3_64, xxh3_64_hexdigest

from satori.core.errors import SatoriError

FORMAT = 1
RECORDS = "outside/"  # In a base whose table is elsewhere: one file, of that table's name.
SKETCHES = "sketches.arrow"  # In a base whose references are still to be read: what that needs of each file.


class Damaged(Exception):
    """A stored file is missing or is not what was sealed. The message names it."""


class NewerFormat(SatoriError):
    """A later Satori wrote the index, so this one must leave it alone."""


class Part(Enum):
    """Groups a segment's files by what they can be made from again. Each value holds the starts of their names."""

    FACTS = ("files.arrow", "chunks.arrow", "symbols.arrow", "uses.arrow", "text.bin", SKETCHES)  # From the source.
    TERMS = ("names.arrow", "grams.bin", "postings.arrow", "text/")  # From the facts.
    CODES = ("vectors.arrow", "codes.bin")  # From the store, or from the facts and the model.
    STORE = ("lance/", RECORDS)  # From the codes.


class Sealed(Struct, frozen=True, array_like=True):
    size: int
    digest: str


class SegmentInfo(Struct, frozen=True):
    id: str
    model: str = ""  # The fingerprint of its vectors' model; empty if it has no vectors.
    dimension: int = 0
    approximate: bool = False  # Its table in the vector store has an index.
    files: dict[str, Sealed] = {}

    def names(self, *parts: Part) -> list[str]:
        return [name for name in self.files if any(name.startswith(part.value) for part in parts)]

    @property
    def lacks_references(self) -> bool:
        return SKETCHES in self.files

    @property
    def bytes(self) -> int:
        return sum(sealed.size for sealed in self.files.values())


class Manifest(Struct, frozen=True):
    extraction: int
    generation: int
    file_count: int
    segments: list[SegmentInfo]  # The base, then deltas from old to new.


class _Envelope(Struct):
    format: int
    digest: str = ""  # Of the manifest's bytes, seeded with the format.
    manifest: msgspec.Raw = msgspec.Raw()


def encode(manifest: Manifest) -> bytes:
    body = msgspec.json.encode(manifest)
    return msgspec.json.encode(_Envelope(FORMAT, xxh3_64_hexdigest(body, FORMAT), msgspec.Raw(body)))


def decode(data: bytes, path: Path) -> Manifest:
    try:
        envelope = msgspec.json.decode(data, type=_Envelope)
        ours = envelope.digest == xxh3_64_hexdigest(envelope.manifest, FORMAT)
        # One flipped bit can make the number higher, and must not lock the index for ever.
        if envelope.format > FORMAT and not (ours and (envelope.format ^ FORMAT).bit_count() == 1):
            raise NewerFormat(
                f"{path} has format {envelope.format}, from a newer Satori; this one reads format {FORMAT} and has "
                "left it untouched. Upgrade Satori, or run `satori clear` to drop that index."
            )
        if ours and envelope.format == FORMAT:
            return msgspec.json.decode(envelope.manifest, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        pass
    raise Damaged(path.name)


def measure(path: str | Path) -> Sealed:
    """Return a file's size and digest."""
    digest = xxh3_64()
    size = 0
    descriptor = os.open(path, os.O_RDONLY)
    try:
        while block := os.read(descriptor, 1 << 16 if size < 1 << 16 else 1 << 20):
            digest.update(block)
            size += len(block)
    finally:
        os.close(descriptor)
    return Sealed(size, digest.hexdigest())


def damaged_files(folder: Path, info: SegmentInfo, *parts: Part) -> list[str]:
    """Name the files of these parts, or of all parts, that are missing or do not match their digests."""
    damaged = []
    for name in info.names(*parts or Part):
        try:
            if measure(folder / name) != info.files[name]:
                damaged.append(name)
        except OSError as error:
            if not is_loss(error):
                raise
            damaged.append(name)
    return damaged


def is_loss(error: OSError) -> bool:
    """Say whether the error is about the file itself. Running out of descriptors is no reason to rebuild."""
    return error.errno in (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EIO, errno.EBADMSG)
