"""A snapshot of the code, as anchors see it: where things are, and their digests."""

from collections import OrderedDict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from satori.indexing.wire import DigestRequest
from satori.indexing.workers import Workers
from satori.memory.anchors import Anchor, unnumbered
from satori.source.filetypes import suffix_of
from satori.store.snapshot import Snapshot
from satori.store.tables import name_key

LAST_LINE = 2**31 - 1
_REMEMBERED_FILES = 5000
_MAX_PARSED_CANDIDATES = 30  # Of a common name, only the likeliest places are parsed. Exact text is found anywhere.
_LANDMARKS_TRIED = 20


class Spot(Struct, frozen=True, gc=False):
    """A symbol, or with no `qualified` a file."""

    path: str
    qualified: str
    file: int
    start: int = 1
    end: int = LAST_LINE


class Digests:
    """By a file's content, so it outlasts snapshots."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._known: OrderedDict[int, dict[str, str]] = OrderedDict()

    def of(self, snapshot: Snapshot, files: Iterable[int]) -> dict[int, dict[str, str]]:
        keys = {file: snapshot.files.item("digest", file) for file in files}
        new = {key: file for file, key in keys.items() if key not in self._known}
        requests = [
            DigestRequest(snapshot.file_text(f), snapshot.files.string("language", f), suffix_of(snapshot.path(f)))
            for f in new.values()
        ]
        self._known.update(zip(new, self._workers.digests(requests) if new else (), strict=True))
        found = {file: self._known[key] for file, key in keys.items()}
        for key in keys.values():
            self._known.move_to_end(key)
        while len(self._known) > _REMEMBERED_FILES:
            self._known.popitem(last=False)
        return found


class Code:
    """For one call: it keeps what it has looked up."""

    def __init__(self, snapshot: Snapshot, digests: Digests) -> None:
        self.snapshot, self._digests = snapshot, digests
        self._outlines: dict[str, dict[str, Spot]] = {}
        self._named: dict[int, list[Spot]] = {}
        self._texts: dict[Spot, str] = {}
        self._lines: tuple[int, list[bytes]] = -1, []

    def outline(self, path: str) -> dict[str, Spot]:
        """By qualified name, the file itself among them. Empty if it is not indexed."""
        if path not in self._outlines:
            spots = self._outlines[path] = {}
            if (file := self.snapshot.live_row(path)) is not None:
                spots[""] = Spot(path, "", file)
                for name, start, end in self.snapshot.extents_of(file):
                    spots[name] = Spot(path, name, file, start, end)
        return self._outlines[path]

    def text_digest(self, spot: Spot) -> str:
        if not spot.qualified:
            return f"{self.snapshot.files.item('digest', spot.file) & 0xFFFFFFFF:08x}"
        if spot not in self._texts:
            if self._lines[0] != spot.file:
                self._lines = spot.file, self.snapshot.file_text(spot.file).split(b"\n")
            self._texts[spot] = xxh3_64_hexdigest(b"\n".join(self._lines[1][spot.start - 1 : spot.end]))[:8]
        return self._texts[spot]

    def code_digests(self, spots: list[Spot]) -> list[str]:
        """Parses their files, unless that was done. Where a grammar failed, the exact text has to do."""
        digests = self._digests.of(self.snapshot, {spot.file for spot in spots})
        return [digests[spot.file].get(spot.qualified) or self.text_digest(spot) * 2 for spot in spots]

    def pin(self, spot: Spot) -> Anchor:
        landmark = 0 if spot.qualified else self._landmark(spot)
        anchor = Anchor(spot.path, spot.qualified, self.code_digests([spot])[0], self.text_digest(spot), 0, 0, landmark)
        twins, namesakes = self.twins(anchor), self.namesakes(anchor)
        counts = len(set(twins) - {spot}), len({other.path for other in namesakes})
        return Anchor(spot.path, spot.qualified, anchor.code, anchor.text, *counts, landmark)

    def twins(self, anchor: Anchor) -> list[Spot]:
        """What has its name and its code. Of a file, only the code."""
        candidates = self.candidates(anchor)
        found = [spot for spot in candidates if self.text_digest(spot) == anchor.text]
        others = [spot for spot in candidates if self.text_digest(spot) != anchor.text]
        if len({spot.file for spot in others}) > _MAX_PARSED_CANDIDATES:
            namesakes = set(self.namesakes(anchor))
            others = [spot for spot in others if spot.path == anchor.path or spot in namesakes]
        return found + [s for s, code in zip(others, self.code_digests(others), strict=True) if code == anchor.code]

    def namesakes(self, anchor: Anchor) -> list[Spot]:
        """In other files."""
        if anchor.qualified:
            name = unnumbered(anchor.qualified)
            found = [spot for spot in self.candidates(anchor) if unnumbered(spot.qualified) == name]
        elif anchor.landmark:
            found = list(dict.fromkeys(Spot(spot.path, "", spot.file) for spot in self._keyed(anchor.landmark)))
        else:
            found = self._by_file_name.get(anchor.path.rpartition("/")[2], [])
        return [spot for spot in found if spot.path != anchor.path]

    def candidates(self, anchor: Anchor) -> list[Spot]:
        """All that it may have become."""
        if anchor.qualified:
            last = unnumbered(anchor.qualified).rpartition(".")[2]
            spots = (spot for key in name_keys(anchor) for spot in self._keyed(key))
            return [spot for spot in spots if unnumbered(spot.qualified).rpartition(".")[2] == last]
        same = self.snapshot.files["digest"] & 0xFFFFFFFF == int(anchor.text, 16)
        rows = np.flatnonzero(same & self.snapshot.live_files).tolist()
        return list(dict.fromkeys([*(Spot(self.snapshot.path(row), "", row) for row in rows), *self.namesakes(anchor)]))

    def _keyed(self, key: int) -> list[Spot]:
        if key not in self._named:
            snapshot = self.snapshot
            rows = np.sort(snapshot.symbols_keyed(key))
            pairs = zip(snapshot.symbol_files(rows).tolist(), map(snapshot.symbol, rows.tolist()), strict=True)
            self._named[key] = [Spot(snapshot.path(f), s.qualified, f, s.start_line, s.end_line) for f, s in pairs]
        return self._named[key]

    def _landmark(self, spot: Spot) -> int:
        largest = sorted(self.snapshot.symbols_of(spot.file), key=lambda symbol: symbol.start_line - symbol.end_line)
        keys = (name_key(symbol.name) for symbol in largest[:_LANDMARKS_TRIED])
        return min(keys, key=lambda key: len(self.snapshot.symbols_keyed(key)), default=0)

    @cached_property
    def _by_file_name(self) -> dict[str, list[Spot]]:
        found: dict[str, list[Spot]] = {}
        live = self.snapshot.live_files
        for row, path in zip(np.flatnonzero(live).tolist(), self.snapshot.paths(live), strict=True):
            found.setdefault(path.rpartition("/")[2], []).append(Spot(path, "", row))
        return found


def name_keys(anchor: Anchor) -> set[int]:
    """A heading's own name can hold dots, so each ending of a qualified name may be the name."""
    parts = unnumbered(anchor.qualified).split(".")[-8:]
    return {name_key(".".join(parts[at:])) for at in range(len(parts))}
