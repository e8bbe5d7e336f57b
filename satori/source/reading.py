"""Reads an admitted file, and decides what only its content can show."""

import os
import stat

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from satori.source.encoding import decode_and_name
from satori.source.secrets import mask_secrets

MAX_FILE_BYTES = 50_000_000  # The most that `max_file_bytes` can allow.
UNREADABLE = 0  # The digest of a file that could not be read.

NOTE = "note"  # The language of a note, whose own reader masks more than `read` would.

_MINIFIED_LINE_BYTES = 1000  # On average. Code that people write is under a tenth of this.


class SourceFile(Struct, frozen=True, array_like=True, gc=False):
    """A file that the rules admit."""

    path: str  # From the root, with forward slashes.
    language: str
    included: bool = False  # By `include`, which lifts the rule on bundles.
    top: str = ""  # What its path begins with, if it is in a clone within the root.

    @property
    def own_path(self) -> str:
        """Return the path within its clone. What a file is for does not depend on where a clone is kept."""
        return self.path[len(self.top) :]

    @property
    def seed(self) -> int:
        """Return the seed of the file's digest, so that a file whose treatment changes counts as changed."""
        return xxh3_64_intdigest(f"{self.top}{self.language}".encode(), self.included)


class Content(Struct):
    """What reading a file gave: its text, or in `skip` the reason why it is left out after all."""

    digest: int
    text: bytes = b""
    skip: str = ""
    encoding: str = ""  # If it was guessed.


def read_bytes(path: str, limit: int = MAX_FILE_BYTES, follow_links: bool = False) -> bytes:
    """Read at most `limit` bytes of a regular file. A pipe or link in its place cannot block or mislead this."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | (0 if follow_links else os.O_NOFOLLOW))
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError("not a regular file")
        data = b""
        while len(data) < limit:
            more = os.read(descriptor, min(limit - len(data), status.st_size + 4096))
            if not more:
                break
            data += more
        return data
    finally:
        os.close(descriptor)


def digest_of(root: str, file: SourceFile) -> int:
    try:
        return xxh3_64_intdigest(read_bytes(f"{root}/{file.path}"), file.seed)
    except OSError:
        return UNREADABLE


def is_unchanged(root: str, path: str, language: str, digest: int) -> bool:
    """Compare a file with its digest, under each treatment that it may have had."""
    try:
        raw = read_bytes(f"{root}/{path}")
    except OSError:
        return digest == UNREADABLE
    tops = ["", *(path[: at + 1] for at, letter in enumerate(path) if letter == "/")]
    files = (SourceFile(path, language, included, top) for top in tops for included in (False, True))
    return any(xxh3_64_intdigest(raw, file.seed) == digest for file in files)


def read(root: str, file: SourceFile) -> Content:
    try:
        return content_of(file, read_bytes(f"{root}/{file.path}"))
    except OSError:
        return content_of(file, None)


def content_of(file: SourceFile, raw: bytes | None) -> Content:
    """Decode a file's bytes and mask its secrets. All text that is stored, shown or sent comes through here."""
    if raw is None:
        return Content(UNREADABLE, skip="unreadable")
    digest = xxh3_64_intdigest(raw, file.seed)
    decoded = decode_and_name(raw)
    if decoded is None:
        return Content(digest, skip="binary")
    text = decoded.text
    if file.language in ("javascript", "css") and not file.included and _is_minified(text):
        return Content(digest, skip="bundle")
    return Content(digest, text if file.language == NOTE else mask_secrets(text), encoding=decoded.guessed)


def _is_minified(text: bytes) -> bool:
    return len(text) > _MINIFIED_LINE_BYTES * max(5, text.count(b"\n"))
