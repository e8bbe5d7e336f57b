"""Joins the views of several repositories into one, whose root is the folder that holds them all."""

import os
import threading
import time
from collections.abc import Sequence

from msgspec import Struct

from satori.api.replies import Place
from satori.api.view import RepoView, in_order_of_rows, prefix_within
from satori.core.ids import RepoId
from satori.store.joined import JoinedSnapshot, Mount

IDLE_SECONDS = 60
_MAX_KEPT = 4


class _Kept(Struct):
    snapshot: JoinedSnapshot
    last_used: float


class Joins:
    """Keeps the latest joined snapshots, and with each its graph, until one of its repositories changes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[tuple[str, ...], _Kept] = {}

    def view_of(self, parts: Sequence[RepoView], asked: Place) -> RepoView:
        """`asked` is the request's own place, which may be one that could not answer."""
        mounted = in_order_of_rows(parts)
        roots = tuple(part.place.root for part in mounted)
        holder = RepoId(os.path.commonpath([os.path.dirname(root) for root in roots]))
        mounts = tuple(Mount(prefix_within(holder, part), part.snapshot) for part in mounted)
        return RepoView(
            Place(holder, asked=asked),
            self._snapshot(roots, mounts),
            left_out=None,  # Each part has its own rules, and its own list.
            is_stale=any(part.is_stale for part in parts),
            warnings=(),
            parts=tuple(parts),
        )

    def expire(self) -> None:
        """Let go of the idle ones, which pin their segments."""
        oldest = time.monotonic() - IDLE_SECONDS
        with self._lock:
            self._kept = {roots: kept for roots, kept in self._kept.items() if kept.last_used > oldest}

    def _snapshot(self, roots: tuple[str, ...], mounts: tuple[Mount, ...]) -> JoinedSnapshot:
        with self._lock:
            kept = self._kept.pop(roots, None)
            snapshot = kept.snapshot if kept and kept.snapshot.mounts == mounts else JoinedSnapshot(mounts)
            self._kept[roots] = _Kept(snapshot, time.monotonic())
            if len(self._kept) > _MAX_KEPT:
                del self._kept[next(iter(self._kept))]
        return snapshot
