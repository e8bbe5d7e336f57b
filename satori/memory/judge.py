"""Says where each anchor's code is now, and whether it has changed. A verdict is kept until an edit could alter it."""

import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from itertools import compress

import numpy as np
from msgspec import Struct

from satori.errors import NotReady
from satori.indexing.workers import Workers
from satori.memory.anchors import Anchor, parse_anchor, symbol_id, unnumbered
from satori.memory.code import Code, Digests, Spot, name_keys
from satori.store.snapshot import Snapshot
from satori.store.tables import spans

NONE, CURRENT, CHANGED, GONE, UNKNOWN = "none", "current", "changed", "gone", "unknown"
_WORST_FIRST = (GONE, CHANGED, UNKNOWN, CURRENT)
_BATCH_FILES = 16
_ANY_NAME = -1


class Verdict(Struct, gc=False):
    state: str  # UNKNOWN until its file has been parsed, if its text differs.
    path: str  # Where it is now. If it is gone, where it was, with no lines.
    qualified: str
    start: int = 0
    end: int = 0

    @property
    def target(self) -> str:
        return symbol_id(self.path, self.qualified)


def unjudged(written: str) -> Verdict:
    anchor = parse_anchor(written)
    return Verdict(UNKNOWN, anchor.path, anchor.qualified)


def worst(states: Collection[str]) -> str:
    return next((state for state in _WORST_FIRST if state in states), NONE)


class Judge:
    """For one repository. Anchors are known by their text."""

    def __init__(self, workers: Workers) -> None:
        self.verdicts: dict[str, Verdict] = {}
        self.at: dict[str, set[str]] = defaultdict(set)  # By the path in their verdict.
        self._digests, self._lock = Digests(workers), threading.Lock()
        self._by_path: dict[str, set[str]] = defaultdict(set)  # Those whose verdict rests on that file.
        self._by_name: dict[int, set[str]] = defaultdict(set)  # Those that left home, which a new symbol may be.
        self._content: object = None
        self._paths: list[str] = []
        self._marks = np.empty(0, np.uint64)
        self._all_placed: object = None

    @contextmanager
    def sitting(self, snapshot: Snapshot, seconds: float) -> Iterator[Code]:
        """All else is for use within this. It waits that long for another call's turn to end."""
        if not self._lock.acquire(timeout=min(seconds, threading.TIMEOUT_MAX)):
            progress = {"operation": "checking anchors", "done": 0, "total": 1}
            raise NotReady("Another call is checking anchors. Repeat this one.", retryAfterMs=1000, progress=progress)
        try:
            if snapshot.content is not self._content:
                self._follow(snapshot)
            yield Code(snapshot, self._digests)
        finally:
            self._lock.release()

    def place(self, code: Code, anchors: Collection[str], deadline: float) -> bool:
        """Give each a verdict, which may leave its state open. False if the deadline came first."""
        if anchors is self._all_placed:
            return True
        for written in sorted(anchor for anchor in anchors if anchor not in self.verdicts):  # File by file.
            if time.monotonic() > deadline:
                return False
            anchor = parse_anchor(written)
            self.verdicts[written] = verdict = _at_home(code, anchor) or self._away(code, anchor, written)
            self.at[verdict.path].add(written)
            self._by_path[anchor.path].add(written)
        if isinstance(anchors, dict):  # A notebook's, which is asked about at every call and never changes.
            self._all_placed = anchors
        return True

    def decide(self, code: Code, anchors: Collection[str], deadline: float) -> dict[str, Verdict]:
        """What the deadline leaves open is UNKNOWN, and is taken up by the next call."""
        self.place(code, anchors, deadline)
        verdicts = {written: self.verdicts.get(written) or unjudged(written) for written in anchors}
        undecided = defaultdict(list)
        for written, verdict in verdicts.items():
            if verdict.state is UNKNOWN and verdict.start:
                undecided[verdict.path].append(written)
        paths = list(undecided)
        for first in range(0, len(paths), _BATCH_FILES):
            if time.monotonic() > deadline:
                break
            batch = paths[first : first + _BATCH_FILES]
            code.code_digests([code.outline(path)[""] for path in batch])  # Side by side.
            for written in (written for path in batch for written in undecided[path]):
                verdicts[written] = self.verdicts[written] = _compared(code, parse_anchor(written))
        return verdicts

    def _away(self, code: Code, anchor: Anchor, written: str) -> Verdict:
        if not anchor.code:
            return Verdict(GONE, anchor.path, anchor.qualified)
        for key in name_keys(anchor) if anchor.qualified else (_ANY_NAME,):
            self._by_name[key].add(written)
        for spot in code.candidates(anchor):
            self._by_path[spot.path].add(written)
        if len(twins := code.twins(anchor)) > anchor.twins:
            return _verdict(CURRENT, _nearest(anchor, twins))
        if len({spot.path for spot in code.namesakes(anchor)}) > anchor.namesakes:
            return _verdict(CHANGED, _nearest(anchor, code.namesakes(anchor)))
        return Verdict(CHANGED if _may_be_unread(code, anchor) else GONE, anchor.path, anchor.qualified)

    def _follow(self, snapshot: Snapshot) -> None:
        """Drop the verdicts that rest on a file in which this snapshot differs from the last."""
        live = snapshot.live_files
        marks = (snapshot.files["key"].view(np.uint64) ^ snapshot.files["digest"])[live]
        paths = snapshot.paths(live)
        if self.verdicts:
            is_new = ~np.isin(marks, self._marks)
            files = np.flatnonzero(live)[is_new]
            names = snapshot.symbols.take(
                "name_key", spans(snapshot.first_symbol[files], snapshot.first_symbol[files + 1])
            )
            changed = [*compress(paths, is_new.tolist()), *compress(self._paths, ~np.isin(self._marks, marks))]
            self._forget(self._by_path.pop(path, ()) for path in changed)
            self._forget(self._by_name.pop(key, ()) for key in [*names.tolist(), *[_ANY_NAME] * bool(len(files))])
        self._content, self._paths, self._marks = snapshot.content, paths, marks

    def _forget(self, groups: Iterable[Iterable[str]]) -> None:
        for written in (written for group in groups for written in group):
            if verdict := self.verdicts.pop(written, None):
                self.at[verdict.path].discard(written)
                self._all_placed = None


def _at_home(code: Code, anchor: Anchor) -> Verdict | None:
    """None if it has left its file."""
    if not (spot := code.outline(anchor.path).get(anchor.qualified)):
        twin = next(_equal_repeats(code, anchor), None) if anchor.code and "#" in anchor.qualified else None
        return _verdict(CURRENT, twin) if twin else None
    return _verdict(CURRENT if not anchor.code or code.text_digest(spot) == anchor.text else UNKNOWN, spot)


def _compared(code: Code, anchor: Anchor) -> Verdict:
    spot = code.outline(anchor.path)[anchor.qualified]
    same = spot if code.code_digests([spot]) == [anchor.code] else next(_equal_repeats(code, anchor), None)
    return _verdict(CURRENT if same else CHANGED, same or spot)


def _equal_repeats(code: Code, anchor: Anchor) -> Iterator[Spot]:
    """Overloads are numbered in source order, so a new one can take another's number."""
    name = unnumbered(anchor.qualified)
    spots = [s for s in code.outline(anchor.path).values() if unnumbered(s.qualified) == name]
    return compress(spots, (digest == anchor.code for digest in code.code_digests(spots)))


def _may_be_unread(code: Code, anchor: Anchor) -> bool:
    """In the middle of an edit, a syntax error can hide a symbol that is still there."""
    file = code.snapshot.live_row(anchor.path)
    name = unnumbered(anchor.qualified).rpartition(".")[2].encode()
    return (
        file is not None and bool(code.snapshot.files.string("problem", file)) and name in code.snapshot.file_text(file)
    )


def _nearest(anchor: Anchor, spots: list[Spot]) -> Spot:
    name = unnumbered(anchor.qualified)
    return max(
        spots, key=lambda s: (unnumbered(s.qualified) == name, SequenceMatcher(None, s.path, anchor.path).ratio())
    )


def _verdict(state: str, spot: Spot) -> Verdict:
    return Verdict(state, spot.path, spot.qualified, spot.start, spot.end)
