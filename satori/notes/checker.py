"""Says where each anchor's code is now, and whether it has changed. An answer is kept until an edit could alter it."""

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
from satori.core.ids import SymbolId
from satori.extract.facts import unnumbered
from satori.notes.anchors import Anchor, parse_anchor
from satori.notes.code import CodeTracker, CodeUnit, name_keys
from satori.notes.renames import Renames
from satori.source.ids import possible_paths
from satori.store.snapshot import Snapshot

NONE, CURRENT, CHANGED, GONE, UNKNOWN = "none", "current", "changed", "gone", "unknown"
_WORST_FIRST = (GONE, CHANGED, UNKNOWN, CURRENT)
_BATCH = 32  # How many anchors have their files parsed side by side.
_ANY_FILE = -1  # Stands for a name's key where code is missing that any changed file could hold.


class AnchorCheck(Struct, gc=False):
    """The state of one anchor, and where its code is."""

    state: str
    path: str  # Where it is now. If it is gone, where it was, with no lines.
    qualified: str
    start: int = 0
    end: int = 0
    has_unwatched_directives: bool = False  # Its anchor has no digest of them, so their changes go unnoticed.

    @property
    def target(self) -> str:
        return str(SymbolId(self.path, self.qualified))


class AnchorChecks(dict[str, AnchorCheck]):
    """Checks by anchor, as a note spells it. An anchor that has not been checked is `unknown`."""

    def __missing__(self, written: str) -> AnchorCheck:
        anchor = parse_anchor(written)
        return AnchorCheck(UNKNOWN, anchor.path, anchor.qualified)


class CheckReport(Struct):
    """The checks that a call asked for, as far as its deadline allowed."""

    checks: AnchorChecks
    unknown: int  # How many anchors the deadline left unchecked. The next call goes on with those.
    outdated: list[str] = []  # The anchors whose code has changed or is gone.


def worst(states: Collection[str]) -> str:
    return next((state for state in _WORST_FIRST if state in states), NONE)


class AnchorChecker:
    """Checks the anchors of one repository. Call its other methods only within `locked_on`.

    A check has two steps. Placing finds the code, and is cheap. Comparing parses it, and is needed only if its exact
    text has changed.
    """

    def __init__(self, code: CodeTracker, root: str) -> None:
        self.checks = AnchorChecks()
        self._code = code
        self._renames = Renames(code, root)
        self._lock = threading.Lock()
        self._by_path: dict[str, set[str]] = defaultdict(set)  # Anchors, by the path in their check.
        self._in_order: dict[str, list[tuple[int, int, str]]] = {}  # The same with their lines, once asked for.
        self._outdated: set[str] = set()  # Anchors whose code has changed or is gone.
        self._to_compare: dict[str, CodeUnit] = {}  # Anchors whose code is in its place, but has another text.
        # Anchors whose code has left its place: by the paths it could return to, and the names it could turn up under.
        self._by_home: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[int, set[str]] = defaultdict(set)
        self._all: Collection[str] = ()  # The anchors that `place` was last given.
        self._unplaced: set[str] = set()  # Those of them that have no check.

    @contextmanager
    def locked_on(self, snapshot: Snapshot, seconds: float) -> Iterator[CodeTracker]:
        """Hold the checker, brought up to date with `snapshot`. Wait up to `seconds` for another call to let go."""
        if not self._lock.acquire(timeout=min(seconds, threading.TIMEOUT_MAX)):
            progress = {"operation": "checking anchors", "done": 0, "total": 1}
            raise NotReady("Another call is checking anchors. Repeat this one.", retryAfterMs=1000, progress=progress)
        try:
            with self._code.showing(snapshot) as (paths, names):
                if paths:
                    self._renames.note_changes(paths)
                if paths and self.checks:
                    self._forget(table.pop(path, ()) for path in paths for table in (self._by_path, self._by_home))
                    self._forget(self._by_name.pop(key, ()) for key in (*names, _ANY_FILE))
                yield self._code
        finally:
            self._lock.release()

    def pin(self, unit: CodeUnit) -> Anchor:
        """Make an anchor that records this code as it is now."""
        return self._renames.with_look_alikes(self._code.pin(unit))

    def place(self, anchors: Collection[str], deadline: float) -> bool:
        """Find where all of a notebook's anchors are. Return False if the deadline came first."""
        if anchors is not self._all:
            self._all = anchors
            self._unplaced = self._unchecked(anchors)
        self._place(self._unplaced, deadline)
        return not self._unplaced

    def check(self, anchors: Collection[str], deadline: float) -> CheckReport:
        """Check a few anchors."""
        unplaced = self._unchecked(anchors)
        self._place(unplaced, deadline)
        unknown = len(unplaced) + self._compare(self._to_compare.keys() & anchors, deadline)
        return CheckReport(AnchorChecks({written: self.checks[written] for written in anchors}), unknown)

    def check_all(self, anchors: Collection[str], deadline: float) -> CheckReport:
        """Check all of a notebook's anchors, spending nothing on those whose check still holds."""
        self.place(anchors, deadline)
        unknown = len(self._unplaced) + self._compare(filter(anchors.__contains__, self._to_compare), deadline)
        return CheckReport(AnchorChecks(self.checks), unknown, list(filter(anchors.__contains__, self._outdated)))

    def on_lines(self, path: str, first: int, last: int) -> list[tuple[str, AnchorCheck]]:
        """List the placed anchors that touch these lines, in source order. Those that are gone are at line 0."""
        if path not in self._in_order:
            placed = ((written, self.checks[written]) for written in self._by_path.get(path, ()))
            self._in_order[path] = sorted((check.start, check.end, written) for written, check in placed)
        in_order = self._in_order[path]
        started = islice(in_order, bisect_left(in_order, (last + 1,)))
        return [(written, self.checks[written]) for _, end, written in started if first <= end]

    def _parse(self, written: str) -> Anchor:
        return parse_anchor(written, lambda path: self._code.snapshot.live_row(path) is not None)

    def _unchecked(self, anchors: Iterable[str]) -> set[str]:
        return set(filterfalse(self.checks.__contains__, anchors))

    def _compare(self, anchors: Iterable[str], deadline: float) -> int:
        """Parse and compare the code of these anchors, and return how many the deadline left."""
        left = sorted(anchors)
        while left and time.monotonic() <= deadline:
            batch, left = left[:_BATCH], left[_BATCH:]
            self._code.code_digests([self._to_compare[written] for written in batch])
            for written in batch:
                self._record(written, self._check_by_parsing(self._parse(written), self._to_compare[written]))
                del self._to_compare[written]
        return len(left)

    def _place(self, anchors: set[str], deadline: float) -> None:
        """Find the code of these anchors, and take each one out of the set when that is done."""
        lost: dict[str, Anchor] = {}
        for written in sorted(anchors):  # File by file.
            if time.monotonic() > deadline:
                return
            anchor = self._parse(written)
            unit = self._code.unit(anchor.path, anchor.qualified)
            if unit and (not anchor.code or unit.has_text_of(anchor)):
                self._record(written, self._check_at(CURRENT, unit))
            elif unit and unit.may_be(anchor):
                self._record(written, self._check_at(UNKNOWN, unit))
                self._to_compare[written] = unit
            else:
                check = self._check_missing(anchor, written)
                if check.state == GONE and anchor.code and anchor.qualified:
                    lost[written] = anchor
                    continue
                self._record(written, check)
            anchors.discard(written)
        self._place_renamed(lost, anchors, deadline)

    def _place_renamed(self, lost: dict[str, Anchor], unplaced: set[str], deadline: float) -> None:
        """Look under other names for code that is nowhere under its own."""
        settled = self._renames.follow(set(lost.values()), deadline)
        for written, anchor in lost.items():
            if anchor in settled:
                unit = settled[anchor]
                check = self._check_at(CURRENT, unit) if unit else AnchorCheck(GONE, anchor.path, anchor.qualified)
                self._record(written, check)
                self._by_name[_ANY_FILE].add(written)
                unplaced.discard(written)

    def _check_by_parsing(self, anchor: Anchor, unit: CodeUnit) -> AnchorCheck:
        """Compare the anchor with each overload of its name, since a new one can take another's number."""
        code = self._code
        units = list(dict.fromkeys([unit, *code.repeats(anchor)]))
        same = [each for each, digest in zip(units, code.code_digests(units), strict=True) if digest == anchor.code]
        return self._check_at(CURRENT, same[0]) if same else self._check_at(CHANGED, unit)

    def _check_missing(self, anchor: Anchor, written: str) -> AnchorCheck:
        """Look elsewhere for code that is not where its anchor says."""
        for home in possible_paths(anchor.target):
            self._by_home[home].add(written)
        if not anchor.code:  # A person may have typed a bare name, which reads as a path.
            bare = Anchor("", anchor.target)
            for key in name_keys(bare):
                self._by_name[key].add(written)
            named = [unit for unit in self._code.with_last_name(bare) if f".{unit.name}".endswith(f".{anchor.target}")]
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
            return self._check_by_parsing(anchor, repeats[-1])
        if len({unit.path for unit in namesakes}) > anchor.namesakes:
            nearest = _nearest(anchor, namesakes)  # Deleted twins can hide a move from their count.
            return self._check_at(CURRENT if nearest in twins else CHANGED, nearest)
        return AnchorCheck(
            CHANGED if _may_be_unread(self._code.snapshot, anchor) else GONE, anchor.path, anchor.qualified
        )

    def _check_at(self, state: str, unit: CodeUnit) -> AnchorCheck:
        return AnchorCheck(state, unit.path, unit.qualified, *self._code.lines(unit))

    def _record(self, written: str, check: AnchorCheck) -> None:
        if check.state == CURRENT:
            self._check_directives(parse_anchor(written), check)
        self.checks[written] = check
        self._by_path[check.path].add(written)
        self._in_order.pop(check.path, None)
        self._unplaced.discard(written)
        if check.state in (CHANGED, GONE):
            self._outdated.add(written)

    def _check_directives(self, anchor: Anchor, check: AnchorCheck) -> None:
        """Amend the check of code whose tokens are the same."""
        directives = self._code.directives_digest(check.path, check.qualified)
        if anchor.directives is None:
            check.has_unwatched_directives = bool(directives)
        elif anchor.directives != directives:
            check.state = CHANGED

    def _forget(self, groups: Iterable[Iterable[str]]) -> None:
        for written in (written for group in groups for written in group):
            if check := self.checks.pop(written, None):
                self._by_path[check.path].discard(written)
                self._in_order.pop(check.path, None)
                self._outdated.discard(written)
                self._to_compare.pop(written, None)
                if written in self._all:
                    self._unplaced.add(written)


def _may_be_unread(snapshot: Snapshot, anchor: Anchor) -> bool:
    """Say whether a syntax error, as in the middle of an edit, may hide a symbol that is still there."""
    file = snapshot.live_row(anchor.path)
    if file is None or not snapshot.files.string("problem", file):
        return False
    name = unnumbered(anchor.qualified).rpartition(".")[2]
    return name.encode() in snapshot.file_text(file)


def _nearest(anchor: Anchor, units: list[CodeUnit]) -> CodeUnit:
    name = unnumbered(anchor.qualified)
    return max(units, key=lambda s: (s.name == name, SequenceMatcher(None, s.path, anchor.path).ratio(), s.path))
