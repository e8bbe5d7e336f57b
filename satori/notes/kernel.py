"""Two things that Linux can do and `os` does not offer. Each says when it cannot."""

import ctypes
import errno
import fcntl
import os
import signal
import sys

_libc = ctypes.CDLL(None, use_errno=True)
_RENAME_EXCHANGE = 2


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
