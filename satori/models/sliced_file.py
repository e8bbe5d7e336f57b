"""Reads scattered parts of a file without mapping it.

Touching one byte of a map brings in its neighbours too, up to megabytes of them, so a few reads would leave a whole
file resident. And reading a map of a file that was cut short kills the process.
"""

import ctypes
import os
import weakref
from pathlib import Path

# `os.pread` lets go of the interpreter's lock, and beside a busy thread each call would wait 5 ms to get it back.
_pread = ctypes.PyDLL(None).pread
_pread.argtypes = ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int64
_pread.restype = ctypes.c_ssize_t
_MAX_SHORT_READ_BYTES = 1 << 17


class SlicedFile:
    """Gives slices of a file as `bytes` does. It still reads the same file after that is replaced or deleted."""

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._size, self._modified = self._stamp()

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, part: slice) -> bytes:
        start, end, _ = part.indices(self._size)
        size = max(0, end - start)
        if 0 < size <= _MAX_SHORT_READ_BYTES:
            data = bytearray(size)
            if _pread(self._descriptor, ctypes.byref(ctypes.c_char.from_buffer(data)), size, start) == size:
                return bytes(data)
        return os.pread(self._descriptor, size, start)

    def gather(self, starts: list[int], size: int) -> bytearray:
        """Read `size` bytes at each of these offsets, into one buffer. Raise ValueError if any cannot be read."""
        data = bytearray(len(starts) * size)
        if data:
            address = ctypes.addressof(ctypes.c_char.from_buffer(data))
            for at, start in enumerate(starts):
                if _pread(self._descriptor, address + at * size, size, start) != size:
                    raise ValueError("the file is not whole")
        return data

    def is_rewritten(self) -> bool:
        """Say whether the file was written to since it was opened."""
        return self._stamp() != (self._size, self._modified)

    def _stamp(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns
