"""inotify, for the folders of one root. The kernel queues an event before the write returns, so none is late."""

import ctypes
import errno
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from inotify_simple import INotify, flags

_CONTENT = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE  # The last is all that a write through mmap causes.
_NAMES = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.DELETE_SELF | flags.MOVE_SELF
_MASK = int(_CONTENT | _NAMES | flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK)
_NOT_CONTENT, _OVERFLOW = ~int(_CONTENT), int(flags.Q_OVERFLOW)

# Only this kernel can change these. On NFS, SMB, 9p or FUSE, another machine's writes cause no event.
_LOCAL_FILE_SYSTEMS = {
    0xEF53: "ext4",
    0x58465342: "xfs",
    0x9123683E: "btrfs",
    0x01021994: "tmpfs",
    0x794C7630: "overlay",
    0x2FC12FC1: "zfs",
    0xF2F52010: "f2fs",
    0xCA451A4E: "bcachefs",
}
_libc = ctypes.CDLL(None, use_errno=True)


class Untrusted(Exception):
    """Events could be missed. The message says why, and what the user can do."""


class Overflow(Exception):
    """Events were missed."""


class Watcher:
    def __init__(self) -> None:
        if sys.platform != "linux":
            raise Untrusted("this system has no inotify")
        try:
            self._inotify = INotify()
        except OSError:
            raise Untrusted("no inotify instance is left; raise fs.inotify.max_user_instances") from None

    def add(self, folder: str) -> int:
        """The watch's number, which stays with the folder when that is moved. OSError if it cannot be listed."""
        if _file_system(folder) not in _LOCAL_FILE_SYSTEMS:
            raise Untrusted("it is on a file system where inotify may miss edits, such as a network mount")
        try:
            return int(self._inotify.add_watch(folder, _MASK))
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                raise Untrusted("inotify watches ran out; raise fs.inotify.max_user_watches") from None
            raise

    def remove(self, watch: int) -> None:
        with suppress(OSError):  # It went with its folder.
            self._inotify.rm_watch(watch)

    def drain(self) -> Iterator[tuple[int, str, bool]]:
        """Each event's watch, its entry (empty for the folder itself), and whether only a file's content changed."""
        for event in self._inotify.read(timeout=0):
            if event.mask & _OVERFLOW:
                raise Overflow
            yield event.wd, event.name, not event.mask & _NOT_CONTENT

    def close(self) -> None:
        self._inotify.close()


def _file_system(path: str) -> int:
    status = (ctypes.c_long * 32)()  # Larger than `struct statfs`, which starts with the type.
    if _libc.statfs(os.fsencode(path), status):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(status[0]) & 0xFFFFFFFF
