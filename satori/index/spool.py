"""Keeps a provider's vectors as they come, until a segment holds them, so that none is asked for twice."""

import fcntl
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from satori.store.manifest import FORMAT

_FOLDER = "spool"
_BATCH_ROWS = 8192


class Spool:
    """A file of one model's vectors, as records of one size, each with its own digest."""

    def __init__(self, index: Path, model: str, dimension: int, wait: Callable[[], None]) -> None:
        """Open and lock the file. While a sync, a job or another host has it, `wait` is called again and again."""
        fields = [("digest", "<u8"), ("key", "<i8"), ("scale", "<f4"), ("code", "i1", (dimension,))]
        self._record: np.dtype[Any] = np.dtype(fields)
        (index / _FOLDER).mkdir(0o700, exist_ok=True)
        self._file = (index / _FOLDER / f"{FORMAT}-{model}-{dimension}").open("a+b")
        try:
            while not self._lock():
                wait()
            self._file.truncate(self._count() * self._record.itemsize)  # A write may have been cut short.
        except BaseException:
            self._file.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            fcntl.flock(self._file, fcntl.LOCK_UN)  # A map of the file would keep the lock.

    def add(self, keys: NDArray[np.int64], codes: NDArray[np.int8], scales: NDArray[np.float32]) -> None:
        for start in range(0, len(keys), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            records = np.empty(len(keys[rows]), self._record)
            records["key"], records["scale"], records["code"] = keys[rows], scales[rows], codes[rows]
            records["digest"] = self._digests(records)
            self._file.write(records.tobytes())
        self._file.flush()
        os.fsync(self._file.fileno())

    def read(self) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """Return the records, and the rows of those that are sound."""
        count = self._count()
        records = np.memmap(self._file, self._record, "r", shape=count) if count else np.empty(0, self._record)
        return records, np.flatnonzero(records["digest"] == self._digests(records))

    def _digests(self, records: NDArray[Any]) -> NDArray[np.uint64]:
        data = np.asarray(records).view(np.uint8).data
        size = self._record.itemsize
        digests = (xxh3_64_intdigest(data[start + 8 : start + size]) for start in range(0, len(data), size))
        return np.fromiter(digests, np.uint64, len(records))

    def _count(self) -> int:
        return int(os.fstat(self._file.fileno()).st_size // self._record.itemsize)

    def _lock(self) -> bool:
        with suppress(BlockingIOError):
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        return False


def clear_spools(index: Path) -> None:
    for file in (index / _FOLDER).glob(f"{FORMAT}-*"):
        file.unlink(missing_ok=True)
