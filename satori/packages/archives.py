"""Reads a zip archive in memory, within limits. An entry's name is only ever a label: nothing is unpacked."""

import io
import os
import stat
import threading
import zipfile
import zlib

MAX_ARCHIVE_BYTES = 500_000_000
MAX_DIRECTORY_BYTES = 16_000_000  # The list of its entries. That of the JDK's source takes 2 MB.

# zipfile cannot bound what the other methods expand to.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)


class _BoundedFile(io.FileIO):
    """zipfile reads the whole list of entries at once, so refusing a long read refuses a long list."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_DIRECTORY_BYTES:
            raise OSError(f"its list of entries is over {MAX_DIRECTORY_BYTES:,} bytes")
        return super().read(size)


class OpenArchive:
    """Threads may share it. Whatever is wrong with the archive is raised as OSError."""

    def __init__(self, path: str) -> None:
        self._lock = threading.Lock()
        self._file = _BoundedFile(path, opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))
        try:
            self._zip = self._open()
        except OSError:
            self._file.close()
            raise

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def entries(self) -> list[zipfile.ZipInfo]:
        return [entry for entry in self._zip.infolist() if not entry.filename.endswith("/")]

    def read(self, entry: zipfile.ZipInfo) -> bytes:
        """Return no more than the size that the entry declares, whatever it expands to."""
        if entry.compress_type not in _METHODS:
            raise OSError("it is not compressed by deflate")
        try:
            with self._lock, self._zip.open(entry) as file:
                return b"".join(iter(lambda: file.read(1 << 20), b""))
        except _DAMAGE:
            raise OSError("it is damaged or encrypted") from None

    def _open(self) -> zipfile.ZipFile:
        status = os.fstat(self._file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise OSError("it is not a regular file")
        if status.st_size > MAX_ARCHIVE_BYTES:
            raise OSError(f"it is over {MAX_ARCHIVE_BYTES:,} bytes")
        try:
            return zipfile.ZipFile(self._file)
        except _DAMAGE:
            raise OSError("it is not a sound zip archive") from None


def is_link(entry: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16)
