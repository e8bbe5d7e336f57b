"""The code as anchors see it: where things are, and their digests. It follows the snapshots of one repository."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from satori.extract.directives import Directives
from satori.extract.facts import KINDS, unnumbered
from satori.languages import load_language
from satori.notes.anchors import Anchor
from satori.notes.digests import Digests
from satori.source.filetypes import suffix_of
from satori.store.snapshot import Snapshot
from satori.store.tables import name_key

LAST_LINE = 2**31 - 1
_MAX_PARSED_CANDIDATES = 8  # Files. Of a commoner name, only the likeliest are parsed; exact text is found anywhere.
_LANDMARKS_TRIED = 20
_MAY_DECORATE = re.compile(rb"\s*(?:@|#?\[|[A-Z_][A-Z0-9_]+\s*(?:\(|$)|__|(?:const|let|var|export)\s*$)")
_FUNCTIONS = (KINDS.index("function"), KINDS.index("method"))

Extents = dict[str, tuple[int, int, bool]]  # By qualified name: the first line, the last, and if it is a function.


class Spot(Struct, frozen=True, gc=False):
    """A symbol, or with no `qualified` a file. It has no lines, so it is the same after an edit beside it."""

    path: str
    qualified: str
    name: str  # The qualified one, without the number of a repeat.
    text: int  # A digest of its exact text.
    is_function: bool = False

    def has_text_of(self, anchor: Anchor) -> bool:
        return self.text & 0xFFFFFFFF == anchor.text

    def may_be(self, anchor: Anchor) -> bool:
        return self.is_function or not anchor.is_function


class Code:
    def __init__(self, digests: Digests) -> None:
        self._digests = digests
        self._snapshot: Snapshot | None = None
        self._content: object = None
        self._paths: list[str] = []
        self._marks = np.empty(0, np.uint64)  # Of each of those: its name and its content.
        self._named: dict[int, dict[str, list[Spot]]] = {}  # For the names that were looked for: by key and by path.
        self._keys: dict[str, set[int]] = defaultdict(set)  # Those of them that each path has.
        self._file: tuple[str, Extents, list[bytes], list[int]] | None = None  # The last one read.
        self._directives: tuple[str, Directives] | None = None  # Those of the last file that was asked about.

    @property
    def snapshot(self) -> Snapshot:
        assert self._snapshot
        return self._snapshot

    @contextmanager
    def showing(self, snapshot: Snapshot) -> Iterator[tuple[set[str], set[int]]]:
        """Gives the paths in which it differs from the last, and the keys of the names whose bearers differ."""
        self._snapshot = snapshot
        try:
            paths = self._changed_paths() if snapshot.content is not self._content else set()
            yield paths, {key for path in paths for key in self._reread(path)} if self._named else set()
        finally:
            self._snapshot = self._file = self._directives = None  # It would keep the index's files pinned.

    def lines(self, spot: Spot) -> tuple[int, int]:
        return self._read(spot.path)[0][spot.qualified][:2] if spot.qualified else (1, LAST_LINE)

    def repeats(self, anchor: Anchor) -> list[Spot]:
        """What has its name in its own file, under any number."""
        name = unnumbered(anchor.qualified)
        names = [each for each in self._read(anchor.path)[0] if each.startswith(name) and unnumbered(each) == name]
        return [spot for each in names if (spot := self.spot(anchor.path, each)) and spot.may_be(anchor)]

    def spot(self, path: str, qualified: str) -> Spot | None:
        if not qualified:
            row = self.snapshot.live_row(path)
            return None if row is None else Spot(path, "", "", self.snapshot.files.item("digest", row))
        extents, lines, bounds = self._read(path)
        if qualified not in extents:
            return None
        start, end, is_function = extents[qualified]
        first = _first_line(lines, bounds[bisect_left(bounds, start) - 1], start)
        text = xxh3_64_intdigest(b"\n".join(lines[first - 1 : end]))
        return Spot(path, qualified, unnumbered(qualified), text, is_function)

    def code_digests(self, spots: list[Spot]) -> list[str]:
        """Their files are parsed, unless each text has been before. Where a grammar fails, the exact text has to do."""
        files, keys, wanted = self.snapshot.files, [], {}
        for spot in spots:
            row = self.snapshot.live_row(spot.path) or 0
            # Beside a syntax error the same text can be read otherwise, so there the whole file is part of the key.
            context = files.item("digest", row) if files.string("problem", row) else suffix_of(spot.path)
            keys.append(key := xxh3_64_intdigest(f"{context} {spot.qualified}".encode(), spot.text))
            wanted[key] = row, spot.qualified
        digests = self._digests.of(self.snapshot, wanted)
        return [digests[key] or f"{spot.text:016x}" for key, spot in zip(keys, spots, strict=True)]

    def directives_digest(self, path: str, qualified: str) -> str:
        """Give a digest of the directives that count for a symbol or a file. It is empty if there are none."""
        if not (self._directives and self._directives[0] == path):
            row = self.snapshot.live_row(path) or 0
            self._directives = (
                path,
                Directives(
                    self.snapshot.file_text(row), load_language(self.snapshot.files.string("language", row)).directives
                ),
            )
        directives = self._directives[1]
        if not qualified:
            return directives.of_file()
        extents, _, bounds = self._read(path)
        start, end, _ = extents[qualified]
        name = unnumbered(qualified).rpartition(".")[2]
        return directives.of_symbol(name, start, end, bounds[bisect_left(bounds, start) - 1])

    def pin(self, spot: Spot) -> Anchor:
        digests, landmark = (self.code_digests([spot])[0], spot.text & 0xFFFFFFFF), self._landmark(spot)
        twins, namesakes = self.rivals(
            anchor := Anchor(spot.path, spot.qualified, *digests, 0, 0, landmark, spot.is_function)
        )
        anchor = replace(anchor, directives=self.directives_digest(spot.path, spot.qualified))
        return replace(anchor, twins=len(set(twins) - {spot}), namesakes=len({other.path for other in namesakes}))

    def with_last_name(self, anchor: Anchor) -> list[Spot]:
        last = unnumbered(anchor.qualified).rpartition(".")[2]
        bearers = (spot for key in name_keys(anchor) for spots in self._bearers(key).values() for spot in spots)
        return [spot for spot in bearers if spot.name.endswith(last) and spot.may_be(anchor)]

    def rivals(self, anchor: Anchor) -> tuple[list[Spot], list[Spot]]:
        """All that it may have become: its twins, and its namesakes."""
        if anchor.qualified:
            name = unnumbered(anchor.qualified)
            candidates = self.with_last_name(anchor)
            namesakes = [spot for spot in candidates if spot.name == name and spot.path != anchor.path]
        else:
            candidates, namesakes = self._rival_files(anchor)
        twins = [spot for spot in candidates if spot.has_text_of(anchor)]
        others = [spot for spot in candidates if not spot.has_text_of(anchor)]
        if anchor.qualified and len({spot.path for spot in others}) > _MAX_PARSED_CANDIDATES:
            others = [spot for spot in others if spot.path == anchor.path or spot.name == name]
        return [*twins, *compress(others, (code == anchor.code for code in self.code_digests(others)))], namesakes

    def _rival_files(self, anchor: Anchor) -> tuple[list[Spot], list[Spot]]:
        snapshot, name = self.snapshot, anchor.path.rpartition("/")[2]
        if anchor.landmark:
            alike = set(self._bearers(anchor.landmark))
        else:
            alike = {path for path in self._paths if path.endswith(name) and path.rpartition("/")[2] == name}
        same = np.flatnonzero((snapshot.files["digest"] & 0xFFFFFFFF == anchor.text) & snapshot.live_files)
        paths = sorted(alike.union(map(snapshot.path, same.tolist())) - {anchor.path})
        spots = [spot for path in paths if (spot := self.spot(path, ""))]
        return spots, [spot for spot in spots if spot.path in alike]

    def _landmark(self, spot: Spot) -> int:
        symbols = [] if spot.qualified else self.snapshot.symbols_of(self.snapshot.live_row(spot.path) or 0)
        largest = sorted(symbols, key=lambda symbol: symbol.start_line - symbol.end_line)[:_LANDMARKS_TRIED]
        return min(
            (name_key(s.name) for s in largest), key=lambda key: len(self.snapshot.symbols_keyed(key)), default=0
        )

    def _bearers(self, key: int) -> dict[str, list[Spot]]:
        if key not in self._named:
            snapshot, rows = self.snapshot, np.sort(self.snapshot.symbols_keyed(key))
            self._named[key] = {}
            for row, file in zip(rows.tolist(), snapshot.symbol_files(rows).tolist(), strict=True):
                self._note(key, snapshot.path(file), row)
        return self._named[key]

    def _note(self, key: int, path: str, row: int) -> None:
        if spot := self.spot(path, self.snapshot.symbols.string("qualified", row)):
            self._named[key].setdefault(path, []).append(spot)
            self._keys[path].add(key)

    def _reread(self, path: str) -> list[int]:
        """Take in a file's new content. Returns the keys whose bearers in it are no longer the same."""
        snapshot = self.snapshot
        before = {key: self._named[key].pop(path) for key in self._keys.pop(path, ())}
        if (file := snapshot.live_row(path)) is not None:
            rows = np.arange(snapshot.first_symbol[file], snapshot.first_symbol[file + 1])
            for row, key in zip(rows.tolist(), snapshot.symbols.take("name_key", rows).tolist(), strict=True):
                if key in self._named:
                    self._note(key, path, row)
        return [key for key in {*before, *self._keys.get(path, ())} if before.get(key) != self._named[key].get(path)]

    def _changed_paths(self) -> set[str]:
        snapshot, live = self.snapshot, self.snapshot.live_files
        marks, paths = (snapshot.files["key"].view(np.uint64) ^ snapshot.files["digest"])[live], snapshot.paths(live)
        odd = np.setxor1d(marks, self._marks, assume_unique=True)
        changed = {paths[at] for at in np.flatnonzero(np.isin(marks, odd)).tolist()}
        changed |= {self._paths[at] for at in np.flatnonzero(np.isin(self._marks, odd)).tolist()}
        self._content, self._paths, self._marks = snapshot.content, paths, marks
        return changed

    def _read(self, path: str) -> tuple[Extents, list[bytes], list[int]]:
        """Also its lines, and those at which a symbol starts or ends."""
        if not (self._file and self._file[0] == path):
            self._file = path, {}, [], []
            if (row := self.snapshot.live_row(path)) is not None:
                extents = {
                    name: (start, end, kind in _FUNCTIONS) for name, start, end, kind in self.snapshot.extents_of(row)
                }
                bounds = sorted({0, *(line for extent in extents.values() for line in extent[:2])})
                self._file = path, extents, self.snapshot.file_text(row).split(b"\n"), bounds
        return self._file[1:]


def _first_line(lines: list[bytes], after: int, start: int) -> int:
    """A comment can part a symbol's lines from its decorators. Too early a start costs only a parse."""
    return next((at for at, line in enumerate(lines[after : start - 1], after + 1) if _MAY_DECORATE.match(line)), start)


def name_keys(anchor: Anchor) -> set[int]:
    """A heading's own name can hold dots, so each ending of a qualified name may be the name."""
    parts = unnumbered(anchor.qualified).split(".")[-8:]
    return {name_key(".".join(parts[at:])) for at in range(len(parts))}
