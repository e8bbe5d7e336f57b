"""Keeps the text of the files that the index leaves out, so that a search need only look at each one's metadata."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from msgspec import Struct

from satori.search.text.syntax import Clause
from satori.source.filetypes import OTHER
from satori.source.reading import SourceFile, content_of, read_bytes
from satori.source.reasons import Skip
from satori.source.stamps import UNSETTLED, ReadSet
from satori.store.grams import signature_of, signatures_may_hold
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask

MAX_KEPT_BYTES = 20_000_000

_PIECE_BYTES = 8192


class Piece(Struct, gc=False):
    """Some whole lines of a file."""

    path: str
    first_line: int
    text: bytes
    signature: bytes = b""


class Batch(Struct):
    """Some of the text outside the index. All that a file contributes is in one batch."""

    pieces: list[Piece] = []
    reasons: dict[str, str] = {}  # Why each file is not indexed.
    is_of_folder: bool = False  # A left-out folder may hold what git ignores, so its text is not to be shown.


class Account(Struct):
    """What a search with no filters read and left unread. It holds while `left_out` and `read_set` are as they were."""

    left_out: Mapping[str, Skip]
    read_set: ReadSet
    files: Batch
    unread: dict[str, str]
    withheld: dict[str, str]
    files_read: int
    unwatched: ReadSet  # The part of `read_set` that can change with no event.
    watch_epoch: object | None  # As it was before all of `read_set` was last looked at.


class _Kept(Struct, gc=False):
    stamp: int
    size: int
    pieces: list[Piece]


class LeftOutTexts:
    """The texts of one root. Threads may share it: at worst two of them read the same file."""

    def __init__(self) -> None:
        self.last_account: Account | None = None
        self._kept: dict[str, _Kept] = {}
        self._bytes = 0

    def pieces(self, root: str, path: str, size: int, stamp: int) -> list[Piece]:
        """Return a file's text as it is now. `stamp` was taken just before."""
        kept = self._kept.get(path)
        if kept and kept.stamp == stamp:
            return kept.pieces
        pieces = read_pieces(root, path)
        for piece in pieces:
            piece.signature = signature_of(piece.text)
        if replaced := self._kept.pop(path, None):
            self._bytes -= replaced.size
        if stamp != UNSETTLED and self._bytes + size <= MAX_KEPT_BYTES:
            self._kept[path] = _Kept(stamp, size, pieces)
            self._bytes += size
        return pieces

    def keep_only(self, paths: Collection[str]) -> None:
        for path in [path for path in list(self._kept) if path not in paths]:
            if dropped := self._kept.pop(path, None):
                self._bytes -= dropped.size


def texts_beside(snapshot: Snapshot) -> LeftOutTexts:
    """Return the texts that are kept with a snapshot's base, which outlasts edits and goes when the index is closed."""
    return snapshot.segments[0].derived(_no_texts)


def read_pieces(root: str, path: str) -> list[Piece]:
    """Read a file as it would be indexed: a search for a secret must not tell whether it was right.

    A binary file has no pieces. Raise OSError if the file cannot be read.
    """
    return pieces_of(path, read_bytes(f"{root}/{path}"))


def pieces_of(path: str, raw: bytes) -> list[Piece]:
    content = content_of(SourceFile(path, OTHER, included=True), raw)
    pieces = []
    start = 0
    line = 1
    while start < len(content.text):
        end = content.text.find(b"\n", start + _PIECE_BYTES) + 1 or len(content.text)
        pieces.append(Piece(path, line, content.text[start:end]))
        line += content.text.count(b"\n", start, end)
        start = end
    return pieces


def may_hold(pieces: Sequence[Piece], clauses: Sequence[Clause]) -> Mask:
    """Mark the pieces that may hold a text of each clause. Either all of them have a signature, or none has."""
    found = np.ones(len(pieces), bool)
    if clauses and pieces and pieces[0].signature:
        signatures = b"".join([piece.signature for piece in pieces])
        for clause in clauses:
            found &= signatures_may_hold(signatures, clause)
    return found


def _no_texts(_base: Segment) -> LeftOutTexts:
    return LeftOutTexts()
