"""Watches the folders of one root with inotify.

The kernel queues an event before the write returns, so no event is late.
"""

import ctypes
import errno
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from inotify_simple import INotify, flags

from satori.source.reasons import Skip

if TYPE_CHECKING:
    from satori.source.tree import Node

_CONTENT = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE  # The last is all that a write through mmap causes.
_NAMES = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.DELETE_SELF | flags.MOVE_SELF
_MASK = int(_CONTENT | _NAMES | flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK)
_NOT_CONTENT = ~int(_CONTENT)
_OVERFLOW = int(flags.Q_OVERFLOW)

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


class _Inotify:
    """One inotify instance, which raises Untrusted wherever it could miss an edit."""

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise Untrusted("this system has no inotify")
        try:
            self._inotify = INotify()
        except OSError:
            raise Untrusted("no inotify instance is left; raise fs.inotify.max_user_instances") from None

    def add(self, folder: str) -> int:
        """Watch a folder, and return a number that stays with it when it moves. Raise OSError if it is unreadable."""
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
        """Yield each event's watch, its entry (empty for the folder itself), and whether only content changed."""
        for event in self._inotify.read(timeout=0):
            if event.mask & _OVERFLOW:
                raise Overflow
            yield event.wd, event.name, not event.mask & _NOT_CONTENT

    def close(self) -> None:
        self._inotify.close()


class Watches:
    """Maps each watch to its folder in the tree. Where inotify cannot be trusted, `problem` says why."""

    def __init__(self, wanted: bool) -> None:
        self.problem = ""
        self.epoch = object()  # Another takes its place at each event, also of a file that is left out.
        self._nodes: dict[int, list[Node]] = {}  # Two, while a move is half seen.
        self._added: dict[str, int] = {}  # By absolute path, during one refresh.
        self._spare: set[int] = set()
        self._watcher: _Inotify | None = None
        try:
            self._watcher = _Inotify() if wanted else None
        except Untrusted as error:
            self.problem = str(error)

    @property
    def trusted(self) -> bool:
        return self._watcher is not None

    def __len__(self) -> int:
        return len(self._nodes)

    def add(self, folder: str) -> None:
        """Watch a folder. Call this before listing it, so that no edit falls between the two."""
        if self._watcher:
            try:
                self._added[folder] = watch = self._watcher.add(folder)
                self._spare.add(watch)
            except Untrusted as error:
                self.problem = str(error)
                self.close()  # All of them: the user's editor needs some too.

    def assign(self, node: "Node", folder: str) -> None:
        """Tie the watch that `add` made for a folder to the folder's node."""
        watch = self._added.pop(folder, node.watch)
        if watch != node.watch:
            self.release(node)
            node.watch = watch
            self._nodes.setdefault(watch, []).append(node)

    def release(self, node: "Node") -> None:
        nodes = self._nodes.get(node.watch, [])
        if node in nodes:
            nodes.remove(node)
            self._spare.add(node.watch)

    def tidy(self) -> None:
        """End the watches of folders that a refresh found gone, or listed only to leave them out."""
        for watch in self._spare:
            if self._watcher and not self._nodes.get(watch):
                self._nodes.pop(watch, None)
                self._watcher.remove(watch)
        self._spare = set()
        self._added = {}
        self.epoch = object()  # A folder may have changed before it was watched.

    def drain(self) -> Iterator[str]:
        """Yield the paths that have had an event. Raise Overflow if events were missed."""
        if not self._watcher:
            return
        for watch, name, only_content in self._watcher.drain():
            self.epoch = object()
            for node in self._nodes.get(watch, ()):
                if not name:
                    yield node.prefix[:-1]
                elif not (only_content and isinstance(node.entries.get(name), Skip)):  # Such as a growing log.
                    yield node.prefix + name

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None
        self._nodes = {}
        self._added = {}


def _file_system(path: str) -> int:
    status = (ctypes.c_long * 32)()  # Larger than `struct statfs`, which starts with the type.
    if _libc.statfs(os.fsencode(path), status):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(status[0]) & 0xFFFFFFFF
