"""Finds and digests the code that anchors point to, following the snapshots of one repository."""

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
from satori.store.tables import name_key, title_key

LAST_LINE = 2**31 - 1
_MAX_PARSED_CANDIDATES = 8  # Files. Of a commoner name, only the likeliest are parsed; exact text is found anywhere.
_LANDMARKS_TRIED = 20
_MAY_DECORATE = re.compile(rb"\s*(?:@|#?\[|[A-Z_][A-Z0-9_]+\s*(?:\(|$)|__|(?:const|let|var|export)\s*$)")
_TEST = KINDS.index("test")
_FUNCTIONS = (KINDS.index("function"), KINDS.index("method"), _TEST)
_RENAMED_KINDS = {KINDS.index(kind) for kind in ("function", "method", "class", "interface", "type")}


class _File(Struct, gc=False):
    """A file as it is read for its symbols. One that does not exist is empty."""

    path: str
    extents: dict[str, tuple[int, int, bool]] = {}  # By qualified name: first line, last line, and if it is a function.
    lines: list[bytes] = []
    bounds: list[int] = []  # The lines at which a symbol starts or ends, sorted, after a 0.
    tests: set[str] = set()  # The symbols that are test blocks. They bound no others.

    def bound_before(self, qualified: str) -> int:
        start = self.extents[qualified][0]
        return start - 1 if qualified in self.tests else self.bounds[bisect_left(self.bounds, start) - 1]


class CodeUnit(Struct, frozen=True, gc=False):
    """A symbol, or a file if `qualified` is empty. It has no line numbers, so an edit beside it leaves it equal."""

    path: str
    qualified: str
    name: str  # The qualified one, without the number of a repeat.
    text: int  # A digest of its exact text.
    is_function: bool = False
    is_test: bool = False

    def has_text_of(self, anchor: Anchor) -> bool:
        return self.text & 0xFFFFFFFF == anchor.text

    def may_be(self, anchor: Anchor) -> bool:
        """Tell whether the anchor may mean this. A title often repeats a name, so that alone is not enough."""
        if self.is_test and self.path != anchor.path:
            return self.has_text_of(anchor)
        return self.is_function or not anchor.is_function


class Definition(Struct, frozen=True, gc=False):
    """A function or a type with its exact text, which starts at that line."""

    unit: CodeUnit
    first_line: int
    text: bytes


class CodeTracker:
    """Looks code up in the snapshot that `showing` was given, and keeps what it finds for the next snapshots."""

    def __init__(self, digests: Digests) -> None:
        self._digests = digests
        self._snapshot: Snapshot | None = None
        self._content: object = None
        self._paths: list[str] = []
        self._digests_of_paths = np.empty(0, np.uint64)  # For each path, a digest of its name and content.
        self._named: dict[
            int, dict[str, list[CodeUnit]]
        ] = {}  # For the names that were looked for: by key and by path.
        self._keys: dict[str, set[int]] = defaultdict(set)  # Those of them that each path has.
        self._file: _File | None = None  # The last one read.
        self._directives: tuple[str, Directives] | None = None  # Those of the last file that was asked about.

    @property
    def snapshot(self) -> Snapshot:
        assert self._snapshot
        return self._snapshot

    @property
    def paths(self) -> list[str]:
        return self._paths

    @contextmanager
    def showing(self, snapshot: Snapshot) -> Iterator[tuple[set[str], set[int]]]:
        """Switch to a snapshot. Yield the paths that changed since the last one, and the keys of the changed names."""
        self._snapshot = snapshot
        try:
            paths = self._changed_paths() if snapshot.content is not self._content else set()
            keys = {key for path in paths for key in self._reread(path)} if self._named else set()
            yield paths, keys
        finally:
            self._snapshot = self._file = self._directives = None  # It would keep the index's files pinned.

    def lines(self, unit: CodeUnit) -> tuple[int, int]:
        return self._read(unit.path).extents[unit.qualified][:2] if unit.qualified else (1, LAST_LINE)

    def repeats(self, anchor: Anchor) -> list[CodeUnit]:
        """List the symbols that have the anchor's name in its own file, under any number."""
        name = unnumbered(anchor.qualified)
        names = [each for each in self._read(anchor.path).extents if each.startswith(name) and unnumbered(each) == name]
        units = (self.unit(anchor.path, each) for each in names)
        return [unit for unit in units if unit and unit.may_be(anchor)]

    def unit(self, path: str, qualified: str) -> CodeUnit | None:
        if not qualified:
            row = self.snapshot.live_row(path)
            return None if row is None else CodeUnit(path, "", "", self.snapshot.files.item("digest", row))
        file = self._read(path)
        if qualified not in file.extents:
            return None
        _, end, is_function = file.extents[qualified]
        text = xxh3_64_intdigest(b"\n".join(file.lines[_first_line(file, qualified) - 1 : end]))
        return CodeUnit(path, qualified, unnumbered(qualified), text, is_function, qualified in file.tests)

    def definitions(self, path: str) -> list[Definition]:
        row = self.snapshot.live_row(path)
        if row is None:
            return []
        file = self._read(path)
        found = []
        for qualified, _, end, kind in self.snapshot.extents_of(row):
            if kind in _RENAMED_KINDS:
                first = _first_line(file, qualified)
                text = b"\n".join(file.lines[first - 1 : end])
                unit = CodeUnit(path, qualified, unnumbered(qualified), xxh3_64_intdigest(text), kind in _FUNCTIONS)
                found.append(Definition(unit, first, text))
        return found

    def code_digests_with(self, path: str, texts: dict[Definition, bytes]) -> dict[str, str]:
        """Digest a file's symbols as if some had these texts, of as many lines. The keys are their present names."""
        file = self._read(path)
        lines = file.lines.copy()
        for definition, text in texts.items():
            new_lines = text.split(b"\n")
            lines[definition.first_line - 1 : definition.first_line - 1 + len(new_lines)] = new_lines
        language = self.snapshot.files.string("language", self.snapshot.live_row(path) or 0)
        digests = self._digests.of_text(b"\n".join(lines), language, path)
        in_order = [digest for qualified, digest in digests.items() if qualified]
        return dict(zip(file.extents, in_order, strict=True)) if len(in_order) == len(file.extents) else {}

    def code_digests(self, units: list[CodeUnit]) -> list[str]:
        """Digest the tokens of each, parsing only texts that are new. Where a grammar fails, the exact text is used."""
        files = self.snapshot.files
        keys = []
        wanted = {}
        for unit in units:
            row = self.snapshot.live_row(unit.path) or 0
            # Beside a syntax error the same text can be read otherwise, so there the whole file is part of the key.
            context = files.item("digest", row) if files.string("problem", row) else suffix_of(unit.path)
            key = xxh3_64_intdigest(f"{context} {unit.qualified}".encode(), unit.text)
            keys.append(key)
            wanted[key] = row, unit.qualified
        digests = self._digests.of(self.snapshot, wanted)
        return [digests[key] or f"{unit.text:016x}" for key, unit in zip(keys, units, strict=True)]

    def directives_digest(self, path: str, qualified: str) -> str:
        """Give a digest of the directives that count for a symbol or a file. It is empty if there are none."""
        if not (self._directives and self._directives[0] == path):
            row = self.snapshot.live_row(path) or 0
            language = load_language(self.snapshot.files.string("language", row))
            self._directives = path, Directives(self.snapshot.file_text(row), language.directives)
        directives = self._directives[1]
        if not qualified:
            return directives.of_file()
        file = self._read(path)
        start, end, _ = file.extents[qualified]
        name = unnumbered(qualified).rpartition(".")[2]
        return directives.of_symbol(name, start, end, file.bound_before(qualified))

    def pin(self, unit: CodeUnit) -> Anchor:
        """Make an anchor that records this code as it is now."""
        anchor = Anchor(
            unit.path,
            unit.qualified,
            code=self.code_digests([unit])[0],
            text=unit.text & 0xFFFFFFFF,
            landmark=self._landmark(unit),
            is_function=unit.is_function,
            directives=self.directives_digest(unit.path, unit.qualified),
        )
        twins, namesakes = self.rivals(anchor)
        return replace(anchor, twins=len(set(twins) - {unit}), namesakes=len({other.path for other in namesakes}))

    def with_last_name(self, anchor: Anchor) -> list[CodeUnit]:
        """List the symbols of any file whose name ends as the anchor's does."""
        last = unnumbered(anchor.qualified).rpartition(".")[2]
        named = (unit for key in name_keys(anchor) for units in self._named_by(key).values() for unit in units)
        return [unit for unit in named if unit.name.endswith(last) and unit.may_be(anchor)]

    def rivals(self, anchor: Anchor) -> tuple[list[CodeUnit], list[CodeUnit]]:
        """Find what the anchor's code may have become: twins, with the same code, and namesakes in other files."""
        if anchor.qualified:
            name = unnumbered(anchor.qualified)
            candidates = self.with_last_name(anchor)
            namesakes = [unit for unit in candidates if unit.name == name and unit.path != anchor.path]
        else:
            candidates, namesakes = self._rival_files(anchor)
        twins = [unit for unit in candidates if unit.has_text_of(anchor)]
        others = [unit for unit in candidates if not unit.has_text_of(anchor)]
        if anchor.qualified and len({unit.path for unit in others}) > _MAX_PARSED_CANDIDATES:
            others = [unit for unit in others if unit.path == anchor.path or unit.name == name]
        twins += compress(others, (code == anchor.code for code in self.code_digests(others)))
        return twins, namesakes

    def _rival_files(self, anchor: Anchor) -> tuple[list[CodeUnit], list[CodeUnit]]:
        """Find the files that a file may have become, and those of them that have its landmark or its name."""
        snapshot = self.snapshot
        name = anchor.path.rpartition("/")[2]
        if anchor.landmark:
            alike = set(self._named_by(anchor.landmark))
        else:
            alike = {path for path in self._paths if path.endswith(name) and path.rpartition("/")[2] == name}
        same = np.flatnonzero((snapshot.files["digest"] & 0xFFFFFFFF == anchor.text) & snapshot.live_files)
        paths = sorted(alike.union(map(snapshot.path, same.tolist())) - {anchor.path})
        units = [unit for path in paths if (unit := self.unit(path, ""))]
        return units, [unit for unit in units if unit.path in alike]

    def _landmark(self, unit: CodeUnit) -> int:
        """Return the key of the rarest name among a file's largest symbols. A symbol has no landmark."""
        if unit.qualified:
            return 0
        symbols = self.snapshot.symbols_of(self.snapshot.live_row(unit.path) or 0)
        symbols = [symbol for symbol in symbols if symbol.kind != "test"]
        largest = sorted(symbols, key=lambda symbol: symbol.start_line - symbol.end_line)[:_LANDMARKS_TRIED]
        keys = (name_key(symbol.name) for symbol in largest)
        return min(keys, key=lambda key: len(self.snapshot.symbols_keyed(key)), default=0)

    def _named_by(self, key: int) -> dict[str, list[CodeUnit]]:
        """Return the symbols whose name has this key, by path."""
        if key not in self._named:
            snapshot = self.snapshot
            rows = np.sort(snapshot.symbols_keyed(key))
            self._named[key] = {}
            for row, file in zip(rows.tolist(), snapshot.symbol_files(rows).tolist(), strict=True):
                self._add_named(key, snapshot.path(file), row)
        return self._named[key]

    def _add_named(self, key: int, path: str, row: int) -> None:
        if unit := self.unit(path, self.snapshot.symbols.string("qualified", row)):
            self._named[key].setdefault(path, []).append(unit)
            self._keys[path].add(key)

    def _reread(self, path: str) -> list[int]:
        """Take in a file's new content, and return the keys of the names whose symbols in it have changed."""
        snapshot = self.snapshot
        before = {key: self._named[key].pop(path) for key in self._keys.pop(path, ())}
        file = snapshot.live_row(path)
        if file is not None:
            rows = np.arange(snapshot.first_symbol[file], snapshot.first_symbol[file + 1])
            for row, key in zip(rows.tolist(), snapshot.symbols.take("name_key", rows).tolist(), strict=True):
                if key in self._named:
                    self._add_named(key, path, row)
        return [key for key in {*before, *self._keys.get(path, ())} if before.get(key) != self._named[key].get(path)]

    def _changed_paths(self) -> set[str]:
        snapshot = self.snapshot
        paths = snapshot.paths(snapshot.live_files)
        digests = (snapshot.files["key"].view(np.uint64) ^ snapshot.files["digest"])[snapshot.live_files]
        differing = np.setxor1d(digests, self._digests_of_paths, assume_unique=True)
        changed = {paths[at] for at in np.flatnonzero(np.isin(digests, differing)).tolist()}
        changed |= {self._paths[at] for at in np.flatnonzero(np.isin(self._digests_of_paths, differing)).tolist()}
        self._content = snapshot.content
        self._paths = paths
        self._digests_of_paths = digests
        return changed

    def _read(self, path: str) -> _File:
        if self._file and self._file.path == path:
            return self._file
        file = _File(path)
        row = self.snapshot.live_row(path)
        if row is not None:
            symbols = list(self.snapshot.extents_of(row))
            file.extents = {name: (start, end, kind in _FUNCTIONS) for name, start, end, kind in symbols}
            file.tests = {name for name, _, _, kind in symbols if kind == _TEST}
            others = (extent for name, extent in file.extents.items() if name not in file.tests)
            file.bounds = sorted({0, *(line for extent in others for line in extent[:2])})
            file.lines = self.snapshot.file_text(row).split(b"\n")
        self._file = file
        return file


def _first_line(file: _File, qualified: str) -> int:
    """Find where a symbol's decorators start, even if a comment parts them from it. Too early costs only a parse."""
    start = file.extents[qualified][0]
    after = file.bound_before(qualified)
    for number, line in enumerate(file.lines[after : start - 1], after + 1):
        if _MAY_DECORATE.match(line):
            return number
    return start


def name_keys(anchor: Anchor) -> set[int]:
    """Return the keys of each ending of the qualified name, since a heading's own name can hold dots."""
    parts = unnumbered(anchor.qualified).split(".")[-8:]
    return {key(".".join(parts[at:])) for at in range(len(parts)) for key in (name_key, title_key)}
