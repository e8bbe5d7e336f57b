"""Caches digests of code on disk, by the exact text that they were made from, so that a new host parses nothing.

A digest is made only when an anchor needs it. Walking every token at indexing would also slow users who keep no notes.
"""

import struct
from collections import OrderedDict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from xxhash import xxh3_64_intdigest

from satori.index.wire import DigestRequest
from satori.index.workers import Workers
from satori.source.filetypes import suffix_of
from satori.store.snapshot import Snapshot

FORMAT = 1  # In the file's name. It is only a cache, so another format's is passed by.
_RECORD = struct.Struct("<QQQ")  # The key, the digest, and a checksum of both.
_MAX_RECORDS = 100_000  # Then it starts anew.
_REMEMBERED_FILES = 1000


class Digests:
    def __init__(self, index: Path, workers: Workers) -> None:
        self._path = index / f"digests-{FORMAT}.bin"
        self._workers = workers
        self._parsed: OrderedDict[int, dict[str, str]] = OrderedDict()  # By a file's own digest.

    def of(self, snapshot: Snapshot, wanted: dict[int, tuple[int, str]]) -> dict[int, str]:
        """Return a digest for each key of `wanted`, or nothing where a grammar failed.

        `wanted` gives a file's row and a qualified name for the key of each text.
        """
        known = self._known
        if new := {key: place for key, place in wanted.items() if key not in known}:
            parsed = self._parse(snapshot, {file for file, _ in new.values()})
            digests = {key: int(parsed[file][name], 16) for key, (file, name) in new.items() if name in parsed[file]}
            self._remember(digests)
        return {key: f"{known[key]:016x}" if key in known else "" for key in wanted}

    def of_text(self, text: bytes, language: str, path: str) -> dict[str, str]:
        """Return the digests of a text that no file has, by qualified name and in source order."""
        (digests,) = self._workers.digests([DigestRequest(text, language, suffix_of(path))])
        return digests

    def _parse(self, snapshot: Snapshot, files: set[int]) -> dict[int, dict[str, str]]:
        keys = {file: snapshot.files.item("digest", file) for file in files}
        new = {key: file for file, key in keys.items() if key not in self._parsed}
        requests = [
            DigestRequest(snapshot.file_text(f), snapshot.files.string("language", f), suffix_of(snapshot.path(f)))
            for f in new.values()
        ]
        if requests:
            self._parsed.update(zip(new, self._workers.digests(requests), strict=True))
        found = {file: self._parsed[key] for file, key in keys.items()}
        while len(self._parsed) > _REMEMBERED_FILES:
            self._parsed.popitem(last=False)
        return found

    def _remember(self, digests: dict[int, int]) -> None:
        self._known.update(digests)
        with suppress(OSError), self._path.open("ab") as file:
            file.write(b"".join(_RECORD.pack(key, digest, _checksum(key, digest)) for key, digest in digests.items()))

    @cached_property
    def _known(self) -> dict[int, int]:
        with suppress(OSError, struct.error):
            records = list(_RECORD.iter_unpack(self._path.read_bytes()))
            if len(records) <= _MAX_RECORDS and all(
                _checksum(key, digest) == checksum for key, digest, checksum in records
            ):
                return {key: digest for key, digest, _ in records}
        with suppress(OSError):
            self._path.unlink()
        return {}


def _checksum(key: int, digest: int) -> int:
    return xxh3_64_intdigest(digest.to_bytes(8), key)
