"""The one seam between operating systems: everything that is not plain POSIX is here."""

import os
import socket
import struct
import sys

_SOL_LOCAL, _LOCAL_PEERCRED, _LOCAL_PEERPID = 0, 1, 2  # From macOS's <sys/un.h>.
_M_ARENA_MAX = -8  # From glibc's <malloc.h>.


def peer(connection: socket.socket) -> tuple[int, int]:
    """The process id and user id at the other end of a Unix socket, as the kernel gives them."""
    if sys.platform == "linux":
        pid, uid, _ = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    else:
        pid = connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)
        _, uid = struct.unpack_from("II", connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, 76))
    return pid, uid


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def limit_heaps() -> None:
    """glibc gives each thread a heap, and cannot give back the top of any but the first. Call it before any thread."""
    import ctypes

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 2)


def release_memory() -> None:
    """Hand freed memory back to the system. glibc keeps it otherwise."""
    import ctypes

    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
