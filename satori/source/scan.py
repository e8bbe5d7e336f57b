"""Lists a root's admitted files, and lists them again as cheaply as it safely can."""

import os
import time
from collections import Counter

from msgspec import Struct

from satori.errors import Denied, NotFound
from satori.source.admission import Admission, Folder
from satori.source.reading import SourceFile
from satori.source.reasons import Skip
from satori.source.stamps import ABSENT, UNSETTLED, stamp

MAX_FILES = 500_000


class Listing(Struct):
    files: list[SourceFile]
    stamps: list[int]  # One for each file. They cover its treatment as well as its metadata.
    skipped: Counter[str]  # By reason. A folder that is not entered counts once.
    flaws: list[str]
    profile: str


class Scanner:
    """The one place that finds out what changed. It uses only `stat`, so it works on any POSIX system."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._last: tuple[Admission, Listing, list[tuple[bytes, int]]] | None = None

    def scan(self) -> Listing:
        """While no folder and no rule has changed, the same files are admitted and only their stamps are taken."""
        if self._last is not None:
            admission, listing, targets = self._last
            if admission.witness.still_holds():
                stamps = self._restamp(targets, admission.config.max_file_bytes)
                if ABSENT not in stamps:
                    return Listing(listing.files, stamps, listing.skipped, listing.flaws, listing.profile)
        self._last = None
        admission = Admission(self._root)
        listing = self._walk(admission)
        self._last = admission, listing, [(os.fsencode(f"{self._root}/{f.path}"), f.seed) for f in listing.files]
        return listing

    def _restamp(self, targets: list[tuple[bytes, int]], max_bytes: int) -> list[int]:
        now, stamps = time.time_ns(), []
        try:
            for path, seed in targets:
                status = os.lstat(path)
                stamps.append(ABSENT if status.st_size > max_bytes else _seeded(stamp(status, now), seed))
        except OSError:
            return [ABSENT]
        return stamps

    def _walk(self, admission: Admission) -> Listing:
        now = time.time_ns()
        listing = Listing([], [], Counter(), admission.flaws, admission.config.profile)
        try:
            pending = [admission.top()]
        except OSError as error:
            failure = Denied if isinstance(error, PermissionError) else NotFound
            raise failure(
                f"{self._root} cannot be listed: {error.strerror}. Check the path and its permissions."
            ) from None
        while pending:
            folder = pending.pop()
            inner: list[Folder] = []
            for _, entry in sorted(folder.entries.items()):
                verdict = admission.judge(folder, entry)
                if isinstance(verdict, SourceFile):
                    listing.files.append(verdict)
                    listing.stamps.append(_seeded(stamp(entry.stat(follow_symlinks=False), now), verdict.seed))
                elif not isinstance(verdict, Skip):
                    inner.append(verdict)
                elif verdict.reason != "version_control":
                    listing.skipped[verdict.reason] += 1
            pending += reversed(inner)
            if len(listing.files) > MAX_FILES:
                raise Denied(
                    f"{self._root} has more than {MAX_FILES:,} files to index, which is the limit. "
                    "Index a folder inside it, or list some under `exclude` in satori.toml."
                )
        return listing


def _seeded(value: int, seed: int) -> int:
    return value if value == UNSETTLED else value ^ seed | 2
