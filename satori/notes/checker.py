"""Says where each anchor's code is now, and whether it has changed. A verdict is kept until an edit could alter it."""

import threading
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from itertools import filterfalse, islice

from msgspec import Struct

from satori.core.errors import NotReady
from satori.extract.facts import unnumbered
from satori.notes.anchors import Anchor, parse_anchor
from satori.notes.code import Code, Spot, name_keys
from satori.source.ids import possible_paths, symbol_id
from satori.store.snapshot import Snapshot

NONE, CURRENT, CHANGED, GONE, UNKNOWN = "none", "current", "changed", "gone", "unknown"
_WORST_FIRST = (GONE, CHANGED, UNKNOWN, CURRENT)
_BATCH = 32  # Anchors, whose files are parsed side by side.
_ANY_FILE = -1


class AnchorCheck(Struct, gc=False):
    state: str
    path: str  # Where it is now. If it is gone, where it was, with no lines.
    qualified: str
    start: int = 0
    end: int = 0
    has_unwatched_directives: bool = False  # Its anchor has no digest of them, so their changes go unnoticed.

    @property
    def target(self) -> str:
        return symbol_id(self.path, self.qualified)


class AnchorChecks(dict[str, AnchorCheck]):
    """By anchor, as a note spells it."""

    def __missing__(self, written: str) -> AnchorCheck:
        anchor = parse_anchor(written)
        return AnchorCheck(UNKNOWN, anchor.path, anchor.qualified)


class CheckReport(Struct):
    checks: AnchorChecks
    unknown: int  # How many the deadline left so. The next call goes on with those.
    outdated: list[str] = []


def worst(states: Collection[str]) -> str:
    return next((state for state in _WORST_FIRST if state in states), NONE)


class AnchorChecker:
    """For one repository. All but `sitting` is for use within that."""

    def __init__(self, code: Code) -> None:
        self.checks = AnchorChecks()
        self._at: dict[str, set[str]] = defaultdict(set)  # By the path in their verdict.
        self._in_order: dict[str, list[tuple[int, int, str]]] = {}  # The same with their lines, once asked for.
        self._outdated: set[str] = set()  # Those that are changed or gone.
        self._code, self._lock = code, threading.Lock()
        self._undecided: dict[str, Spot] = {}  # At home with another text, which only parsing can judge.
        self._by_home: dict[str, set[str]] = defaultdict(set)  # Those that have left it: by where they could return,
        self._by_name: dict[int, set[str]] = defaultdict(set)  # and by the names that they could turn up under.
        self._all: Collection[str] = ()  # The last that `place` was given,
        self._unplaced: set[str] = set()  # and those of them that have no verdict.

    @contextmanager
    def locked_on(self, snapshot: Snapshot, seconds: float) -> Iterator[Code]:
        """It waits that long for another call's turn to end."""
        if not self._lock.acquire(timeout=min(seconds, threading.TIMEOUT_MAX)):
            progress = {"operation": "checking anchors", "done": 0, "total": 1}
            raise NotReady("Another call is checking anchors. Repeat this one.", retryAfterMs=1000, progress=progress)
        try:
            with self._code.showing(snapshot) as (paths, names):
                if paths and self.checks:
                    self._forget(held.pop(path, ()) for path in paths for held in (self._at, self._by_home))
                    self._forget(self._by_name.pop(key, ()) for key in (*names, _ANY_FILE))
                yield self._code
        finally:
            self._lock.release()

    def place(self, anchors: Collection[str], deadline: float) -> bool:
        """Find where all of a notebook's anchors are. False if the deadline came first."""
        if anchors is not self._all:
            self._all, self._unplaced = anchors, self._unchecked(anchors)
        self._place(self._unplaced, deadline)
        return not self._unplaced

    def decide(self, anchors: Collection[str], deadline: float) -> CheckReport:
        """Find the states of a few."""
        self._place(unplaced := self._unchecked(anchors), deadline)
        unknown = len(unplaced) + self._compare(self._undecided.keys() & anchors, deadline)
        return CheckReport(AnchorChecks({written: self.checks[written] for written in anchors}), unknown)

    def decide_all(self, anchors: Collection[str], deadline: float) -> CheckReport:
        """The same for a notebook's, with no step for those that have not changed."""
        self.place(anchors, deadline)
        unknown = len(self._unplaced) + self._compare(filter(anchors.__contains__, self._undecided), deadline)
        return CheckReport(AnchorChecks(self.checks), unknown, list(filter(anchors.__contains__, self._outdated)))

    def on_lines(self, path: str, first: int, last: int) -> list[tuple[str, AnchorCheck]]:
        """The placed anchors that touch these lines, in source order. Those that are gone are at line 0."""
        if path not in self._in_order:
            placed = ((written, self.checks[written]) for written in self._at.get(path, ()))
            self._in_order[path] = sorted((v.start, v.end, written) for written, v in placed)
        before = islice(in_order := self._in_order[path], bisect_left(in_order, (last + 1,)))
        return [(written, self.checks[written]) for _, end, written in before if first <= end]

    def _parse(self, written: str) -> Anchor:
        return parse_anchor(written, lambda path: self._code.snapshot.live_row(path) is not None)

    def _unchecked(self, anchors: Iterable[str]) -> set[str]:
        return set(filterfalse(self.checks.__contains__, anchors))

    def _compare(self, anchors: Iterable[str], deadline: float) -> int:
        """Returns how many are left."""
        left = sorted(anchors)
        while left and time.monotonic() <= deadline:
            batch, left = left[:_BATCH], left[_BATCH:]
            self._code.code_digests([self._undecided[written] for written in batch])
            for written in batch:
                self._record(written, self._compared(self._parse(written), self._undecided[written]))
                del self._undecided[written]
        return len(left)

    def _place(self, anchors: set[str], deadline: float) -> None:
        """Takes out of the set what it has placed."""
        for written in sorted(anchors):  # File by file.
            if time.monotonic() > deadline:
                return
            anchor = self._parse(written)
            spot = self._code.spot(anchor.path, anchor.qualified)
            if spot and (not anchor.code or spot.has_text_of(anchor)):
                self._record(written, self._check_at(CURRENT, spot))
            elif spot and spot.may_be(anchor):
                self._record(written, self._check_at(UNKNOWN, spot))
                self._undecided[written] = spot
            else:
                self._record(written, self._away(anchor, written))
            anchors.discard(written)

    def _compared(self, anchor: Anchor, spot: Spot) -> AnchorCheck:
        """Overloads are numbered in source order, so a new one can take another's number."""
        code = self._code
        spots = list(dict.fromkeys([spot, *code.repeats(anchor)]))
        same = [each for each, digest in zip(spots, code.code_digests(spots), strict=True) if digest == anchor.code]
        return self._check_at(CURRENT, same[0]) if same else self._check_at(CHANGED, spot)

    def _away(self, anchor: Anchor, written: str) -> AnchorCheck:
        for home in possible_paths(anchor.target):
            self._by_home[home].add(written)
        if not anchor.code:  # A person may have typed a bare name, which reads as a path.
            bare = Anchor("", anchor.target)
            for key in name_keys(bare):
                self._by_name[key].add(written)
            named = [spot for spot in self._code.with_last_name(bare) if f".{spot.name}".endswith(f".{anchor.target}")]
            return (
                self._check_at(CURRENT, named[0])
                if len(named) == 1
                else AnchorCheck(GONE, anchor.path, anchor.qualified)
            )
        for key in name_keys(anchor) if anchor.qualified else (_ANY_FILE,):
            self._by_name[key].add(written)
        twins, namesakes = self._code.rivals(anchor)
        if len(twins) > anchor.twins:
            return self._check_at(CURRENT, _nearest(anchor, twins))
        if repeats := self._code.repeats(anchor):  # Fewer than there were, and any may be what it became.
            return self._compared(anchor, repeats[-1])
        if len({spot.path for spot in namesakes}) > anchor.namesakes:
            nearest = _nearest(anchor, namesakes)  # Deleted twins can hide a move from their count.
            return self._check_at(CURRENT if nearest in twins else CHANGED, nearest)
        return AnchorCheck(
            CHANGED if _may_be_unread(self._code.snapshot, anchor) else GONE, anchor.path, anchor.qualified
        )

    def _check_at(self, state: str, spot: Spot) -> AnchorCheck:
        return AnchorCheck(state, spot.path, spot.qualified, *self._code.lines(spot))

    def _record(self, written: str, check: AnchorCheck) -> None:
        if check.state == CURRENT:
            self._check_directives(parse_anchor(written), check)
        self.checks[written] = check
        self._at[check.path].add(written)
        self._in_order.pop(check.path, None)
        self._unplaced.discard(written)
        if check.state in (CHANGED, GONE):
            self._outdated.add(written)

    def _check_directives(self, anchor: Anchor, check: AnchorCheck) -> None:
        """Amend the verdict on code whose tokens are the same."""
        directives = self._code.directives_digest(check.path, check.qualified)
        if anchor.directives is None:
            check.has_unwatched_directives = bool(directives)
        elif anchor.directives != directives:
            check.state = CHANGED

    def _forget(self, groups: Iterable[Iterable[str]]) -> None:
        for written in (written for group in groups for written in group):
            if check := self.checks.pop(written, None):
                self._at[check.path].discard(written)
                self._in_order.pop(check.path, None)
                self._outdated.discard(written)
                self._undecided.pop(written, None)
                if written in self._all:
                    self._unplaced.add(written)


def _may_be_unread(snapshot: Snapshot, anchor: Anchor) -> bool:
    """In the middle of an edit, a syntax error can hide a symbol that is still there."""
    file, name = snapshot.live_row(anchor.path), unnumbered(anchor.qualified).rpartition(".")[2].encode()
    return file is not None and bool(snapshot.files.string("problem", file)) and name in snapshot.file_text(file)


def _nearest(anchor: Anchor, spots: list[Spot]) -> Spot:
    name = unnumbered(anchor.qualified)
    return max(spots, key=lambda s: (s.name == name, SequenceMatcher(None, s.path, anchor.path).ratio(), s.path))
