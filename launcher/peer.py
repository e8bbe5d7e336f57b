"""Who is at the other end of a Unix socket. It is apart from `system.py` because every command imports it."""

import _socket
import sys

_SOL_LOCAL, _LOCAL_PEERCRED, _LOCAL_PEERPID = 0, 1, 2  # From macOS's <sys/un.h>.


def peer(connection: _socket.socket) -> tuple[int, int]:
    """The process id and user id, as the kernel gives them."""
    if sys.platform == "linux":
        pid, uid, _ = memoryview(connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)).cast("I")
    else:
        pid = connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)
        uid = memoryview(connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, 76)).cast("I")[1]
    return pid, uid
