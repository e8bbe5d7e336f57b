"""Three things that Linux can do and `os` does not offer. Each says when it cannot."""

import ctypes
import errno
import fcntl
import os
import signal
import struct
import sys

_libc = ctypes.CDLL(None, use_errno=True)
_RENAME_EXCHANGE = 2
_AT_FDCWD, _STATX_BTIME, _STATX_BYTES, _BTIME_OFFSET = -100, 0x800, 256, 80


def exchange(folder: int, one: str, other: str) -> bool:
    """Swap two names in one step. False, with nothing done, where the system cannot."""
    if (renameat2 := getattr(_libc, "renameat2", None)) is None:
        return False
    if not renameat2(folder, os.fsencode(one), folder, os.fsencode(other), _RENAME_EXCHANGE):
        return True
    if (number := ctypes.get_errno()) in (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP):
        return False
    raise OSError(number, os.strerror(number), other)


def has_writer(descriptor: int) -> bool:
    """Whether any process has the file open for writing, which is when it cannot be leased. False if not known."""
    if sys.platform != "linux":
        return False
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # A broken lease would send SIGIO, which kills.
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return error.errno == errno.EAGAIN
    return False


def born_ns(path: str) -> int:
    """When it was created. 0 if the file system does not record that."""
    found = ctypes.create_string_buffer(_STATX_BYTES)
    if (statx := getattr(_libc, "statx", None)) is None or statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, found):
        return 0
    seconds, nanoseconds = struct.unpack_from("qI", found, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds) if struct.unpack_from("I", found)[0] & _STATX_BTIME else 0
