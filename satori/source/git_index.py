"""Reads the paths in git's index file, for a repository that git itself will not or cannot list.

Git refuses another user's repository because its config and hooks can name programs. Neither is read here, and nothing
is run. The layout is that of gitformat-index(5), versions 2 to 4.
"""

import hashlib
import struct

from satori.source.reading import read_bytes

MAX_INDEX_BYTES = 200_000_000  # Two million files or so.
_MAX_PATH_BYTES = 4096
_HEADER_BYTES, _STAT_BYTES = 12, 40
_HAS_MORE_FLAGS = 0x4000


class BadIndex(Exception):
    """The index cannot be read. The message says why."""


def tracked_paths(git_directory: str) -> list[bytes]:
    """Return the paths in the index, sorted as `git ls-files` sorts them."""
    try:
        data = read_bytes(f"{git_directory}/index", MAX_INDEX_BYTES + 1)
    except FileNotFoundError:  # Nothing has been added yet.
        return []
    except OSError as error:
        raise BadIndex(f"cannot be read ({error.strerror or error})") from None
    if len(data) > MAX_INDEX_BYTES:
        raise BadIndex(f"is over {MAX_INDEX_BYTES:,} bytes")
    try:
        return _parse(data)
    except (ValueError, IndexError, struct.error):
        raise BadIndex("is damaged") from None


def _parse(data: bytes) -> list[bytes]:
    signature, version, count = struct.unpack_from(">4sII", data)
    if signature != b"DIRC" or version not in (2, 3, 4):
        raise BadIndex("is in an unknown format")
    hash_bytes = _hash_bytes(data)
    paths = []
    path = b""
    at = _HEADER_BYTES
    for _ in range(count):
        start = at
        at += _STAT_BYTES + hash_bytes
        (flags,) = struct.unpack_from(">H", data, at)
        at += 4 if flags & _HAS_MORE_FLAGS else 2
        shared = b""
        if version == 4:  # A path is told by how much of the one before it to drop, and what to add.
            dropped, at = _varint(data, at)
            shared = path[: len(path) - dropped]
        end = data.index(b"\0", at)
        path = shared + data[at:end]
        if len(path) > _MAX_PATH_BYTES:
            raise ValueError
        paths.append(path)
        at = end + 1 if version == 4 else start + (end - start) // 8 * 8 + 8
    if data.startswith(b"link", at):
        raise BadIndex("is a split index")
    return sorted(paths)


def _hash_bytes(data: bytes) -> int:
    """Tell the size of an object's name from the checksum at the end, which is zeros under `index.skipHash`."""
    if data.endswith(bytes(32)) or data[-32:] == hashlib.sha256(data[:-32]).digest():
        return 32
    if data.endswith(bytes(20)) or data[-20:] == hashlib.sha1(data[:-20], usedforsecurity=False).digest():
        return 20
    raise ValueError


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Read one of git's numbers of variable width, and return it with the place after it."""
    value = data[at] & 0x7F
    while data[at] & 0x80 and value <= _MAX_PATH_BYTES:
        at += 1
        value = (value + 1) << 7 | data[at] & 0x7F
    return value, at + 1
