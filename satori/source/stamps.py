"""Tells from its metadata alone that a file is as it was."""

import os
import time

# File times come from a coarse clock, so a second write within one tick can leave them unchanged. A stamp is trusted
# only if the file was already this old when it was taken. File systems with no fractions tick as slowly as 2 s.
_TICK_NS = 20_000_000
_SLOW_TICK_NS = 2_000_000_000

UNSETTLED = 0  # Too young to trust: the content has to be compared.
ABSENT = 1


def stamp(status: os.stat_result, now_ns: int) -> int:
    """Digest a file's metadata. `now_ns` is a time from before `status` was taken.

    The change time is part of it, which catches an edit whose modification time was put back.
    """
    changed = status.st_ctime_ns
    tick = _TICK_NS if changed % 10_000_000 else _SLOW_TICK_NS
    if now_ns - tick < changed < time.time_ns() + tick:
        return UNSETTLED
    return hash((status.st_size, status.st_mtime_ns, changed, status.st_ino)) & (2**63 - 1) | 2


def seeded(value: int, seed: int) -> int:
    """Return the stamp to store, which covers how a file is treated as well as its metadata."""
    return value if value == UNSETTLED else value ^ seed | 2


def stamp_path(path: str, now_ns: int) -> int:
    try:
        return stamp(os.stat(path), now_ns)
    except OSError:
        return ABSENT


class ReadSet:
    """Remembers the files and folders that a decision was read from, to tell later whether it still holds."""

    def __init__(self) -> None:
        self.stamps: dict[str, int] = {}
        self._present: dict[str, bool] = {}

    def record(self, path: str) -> int:
        """Stamp `path`, and return the stamp. Call this before reading it."""
        if path not in self.stamps:
            self.stamps[path] = stamp_path(path, time.time_ns())
        return self.stamps[path]

    def exists(self, path: str) -> bool:
        """Look whether `path` exists, for a decision that rests on that alone."""
        return self._present.setdefault(path, os.path.lexists(path))

    def is_unchanged(self) -> bool:
        if any(os.path.lexists(path) != was for path, was in self._present.items()):
            return False
        now = time.time_ns()
        return all(_is_as_stamped(path, old, now) for path, old in self.stamps.items())


def _is_as_stamped(path: str, old: int, now_ns: int) -> bool:
    if old == ABSENT:  # Most files of rules are, and this spares an exception for each.
        return not os.access(path, os.F_OK)
    return old != UNSETTLED and stamp_path(path, now_ns) == old
