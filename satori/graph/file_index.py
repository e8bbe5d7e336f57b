"""A snapshot's files, by path and by the names that they define and use."""

from __future__ import annotations

import copy
import re
import weakref
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satori.extract.uses import Use, use_key
from satori.graph import listings
from satori.graph.captures import captures_in
from satori.graph.files import Definition, ParsedFile, Site, Vertex, among
from satori.graph.language import LanguageLookup
from satori.graph.linking import Linking, Offer
from satori.graph.links import Links, Sight
from satori.source.filetypes import ROLES
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows

NOT_SHARED = (ROLES.index("test"), ROLES.index("example"))  # The roles of what other repositories seldom use.


class Governed(NamedTuple):
    """The files that a project file speaks for."""

    family: str  # Of languages.
    prefix: str  # Of their paths.


class _Uses(NamedTuple):
    """The references that have one name."""

    files: Rows
    rows: Rows  # Within their files.
    kinds: NDArray[np.uint8]


_NO_USES = _Uses(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.uint8))


class FileIndex:
    """The live files. What it lists is in the order of the paths, so no answer depends on how segments are laid out.

    Where a snapshot holds several repositories, a resolver gets an index that is `seen_from` one of them. That has only
    what this repository can refer to.
    """

    def __init__(self, snapshot: Snapshot, root_name: str, languages: LanguageLookup) -> None:
        self.languages = languages
        self._snapshot: Snapshot = weakref.proxy(snapshot)
        self.root_name = root_name  # Of the root's own folder, which may be a package.
        self.broken_project_files: dict[str, Governed] = {}  # Those that a resolver has failed to read, by path.
        self._opened: dict[int, ParsedFile] = {}
        self._by_path: dict[str, ParsedFile | None] = {}
        self._uses: dict[str, _Uses] = {}  # Each took a scan of all references.
        self._use_count = 0
        self._is_written: dict[str, bool] = {}
        self.top = ""  # Of the repository from which it is seen.
        self.tops = tuple(sorted(snapshot.tops, reverse=True))  # Of those that it lists, an inner one first.
        self._all_tops = dict.fromkeys(self.tops)
        self._top_lengths = sorted(set(map(len, self.tops)), reverse=True)
        self._taken: dict[str, dict[str, Offer]] = {}  # By repository.
        self._listed = snapshot.live_files  # By name.
        self._reachable = snapshot.live_files  # By path.
        self._is_whole = True
        self._links: dict[str, Links] = {}  # By family.
        self._around: dict[tuple[str, str], frozenset[str]] = {}

    def __del__(self) -> None:
        for source in self._opened.values() if self._is_whole else ():
            source.forget()

    @property
    def size(self) -> int:
        """Estimate what it holds, in the unit of `Graph.size`."""
        return 10 * len(self._opened) + 2 * len(self._uses) + self._use_count // 20

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshot

    def top_of(self, path: str) -> str:
        """Return the prefix of the repository that a path is in. It is empty unless the snapshot holds several."""
        for length in self._top_lengths:
            if path[:length] in self._all_tops:
                return path[:length]
        return ""

    def seen_from(self, top: str, language: str) -> FileIndex:
        """Return an index of one repository, and of those whose packages its code in this language uses."""
        if not self._all_tops:
            return self
        links = self._links_of(language)
        files = self._narrowed(top, links.sight_of(top).tops)
        files._taken = {each: links.taken_by(each) for each in links.sight_of(top).tops}
        if not links.lists_tests and len(files.tops) > 1:
            files._listed = files._listed & (self._files_of({top}) | ~np.isin(self._snapshot.files["role"], NOT_SHARED))
        return files

    def taken_in(self, folder: str) -> dict[str, Offer]:
        """Return the packages that a folder's repository takes from others, by name."""
        return self._taken.get(self.top_of(f"{folder}/"), {}) if self._taken else {}

    def at_home(self) -> FileIndex:
        """Return an index that lists by name only its own repository, and those within that one's folder."""
        own = [top for top in self.tops if top.startswith(self.top)]
        if len(own) == len(self.tops):
            return self
        files = copy.copy(self)
        files._listed = self._files_of({self.top, *own})
        return files

    def only(self, top: str) -> FileIndex:
        """Return an index of one repository, which has no links."""
        files = self._narrowed(top, {top})
        files._links = {}  # The links hold such indexes, and a cycle would keep the segments pinned.
        return files

    def everywhere(self) -> FileIndex:
        """Return an index of all repositories."""
        return self._narrowed(self.top, {"", *self._all_tops}) if self._all_tops else self

    def around(self, source: ParsedFile) -> FileIndex:
        """Return an index of the repositories that can be in one program with a file."""
        return self._narrowed(source.top, self.tops_around(source)) if self._all_tops else self

    def tops_around(self, source: ParsedFile) -> frozenset[str]:
        """Return a file's repository, those that may depend on it, and those that it may depend on."""
        if (key := (source.family, source.top)) not in self._around:
            used = (*self.sight_of(source).tops, *self.sight_of(source).doubtful) if self._all_tops else ()
            self._around[key] = self.repositories_using(source).union(used)
        return self._around[key]

    def users_of(self, source: ParsedFile) -> list[str]:
        """Return the other repositories whose resolvers see a file."""
        others = sorted(self.tops_around(source) - {source.top})
        return [top for top in others if source.top in self._links_of(source.language).sight_of(top).tops]

    def sight_of(self, source: ParsedFile, language: str = "") -> Sight:
        """Return the repositories that a file can refer to, or that the code of another language beside it can."""
        return self._links_of(language or source.language).sight_of(source.top)

    def names_package_of(self, top: str, source: ParsedFile) -> bool:
        """Tell whether a repository uses the name of the package that a file of another is in."""
        paths = (offer.path for offer in self._links_of(source.language).named_by(top))
        own = (path for path in paths if self.top_of(f"{path}/") == source.top)
        return any(not path or source.path.startswith((f"{path}/", f"{path}.")) for path in own)

    def can_refer(self, source: ParsedFile, target: ParsedFile) -> bool:
        """Tell whether a file is in the same repository as a target, or in one that may depend on the target's.

        Of a language whose names are only matched, no dependencies are known.
        """
        if source.top == target.top or not target.spec.is_resolved:
            return True
        sight = self.sight_of(source, target.language)
        return target.top in sight.tops or target.top in sight.doubtful

    def repositories_using(self, target: ParsedFile) -> frozenset[str]:
        """Return the tops of a file's repository, and of those whose code may refer to it."""
        if not self._all_tops:
            return frozenset([""])
        if not target.spec.is_resolved:
            return frozenset(("", *self._all_tops))
        sights = ((top, self._links_of(target.language).sight_of(top)) for top in (*self._all_tops, ""))
        return frozenset(top for top, sight in sights if target.top in sight.tops or target.top in sight.doubtful)

    def symbol_count_of(self, tops: Collection[str]) -> int:
        """Return about how many symbols these repositories have."""
        if not (self._all_tops and tops):
            return len(self._snapshot.symbols)
        return int(self._snapshot.files["symbols"][self._files_of(tops)].sum())

    def can_mean(self, source: ParsedFile, symbol: Vertex) -> bool:
        """Tell whether a name that is not resolved may mean a symbol, as far as their repositories go."""
        if source.top == symbol.source.top:
            return True
        if symbol.source.role in NOT_SHARED or not self.can_refer(source, symbol.source):
            return False
        if symbol.source.spec.is_resolved:
            return True
        own = (each for each in self.symbols_named(symbol.name) if each.source.top == source.top)
        return all(each.qualified != symbol.qualified for each in own)

    def are_related(self, one: ParsedFile, other: ParsedFile) -> bool:
        """Tell whether two files can be parts of one program."""
        if one.family != other.family:
            return False
        return one.top == other.top or self.can_refer(one, other) or self.can_refer(other, one)

    def _links_of(self, language: str) -> Links:
        spec = self.languages(language)
        if spec.family not in self._links:
            repositories = {top: self.only(top) for top in (*self._all_tops, "")}
            self._links[spec.family] = Links(repositories, spec.family, spec.linking() if spec.linking else Linking)
        return self._links[spec.family]

    def _narrowed(self, top: str, listed: Collection[str]) -> FileIndex:
        files = copy.copy(self)
        files.top = top
        files.tops = tuple(each for each in self._all_tops if each in listed)
        files.root_name = top[:-1].rpartition("/")[2] or self.root_name
        files._taken = {}
        files._is_whole = False
        files._listed = files._reachable = self._files_of(listed)
        files._by_path = {}
        return files

    def _files_of(self, tops: Collection[str]) -> Mask:
        by_top = self._snapshot.derived(listings.files_by_top)
        files: Mask = self._snapshot.live_files & np.logical_or.reduce([by_top[each] for each in tops])
        return files

    def at(self, path: str) -> ParsedFile | None:
        if path not in self._by_path:
            row = self._snapshot.live_row(path)
            self._by_path[path] = None if row is None or not self._reachable[row] else self.open(row)
        return self._by_path[path]

    def paths_called(self, name: str) -> list[str]:
        """Return the paths whose last part this is."""
        return self._paths(0, name, self._listed)

    def paths_with_suffix(self, suffix: str) -> list[str]:
        """Return the paths that end in a suffix such as `.csproj`."""
        found = []
        for segment, first in self._listed_segments():
            rows = listings.rows_with_suffix(segment, suffix)
            found += [segment.paths[row] for row in rows[self._listed[first + rows]].tolist()]
        return sorted(found)

    def paths_in(self, folder: str) -> list[str]:
        """Return the paths directly in a folder. The root is the empty string."""
        return self._paths(1, folder, self._reachable)

    def folders_called(self, name: str) -> list[str]:
        """Return the folders of this name that hold a file, at any depth. What lies above the code is none of them."""
        return sorted({folder for folder in self._folders(name) if self._is_inside(folder) and self._has_files(folder)})

    def has_folder(self, folder: str) -> bool:
        """Tell whether a folder holds a file that can be reached by its path, at any depth."""
        return any(self._reachable[rows].any() for rows in self._rows_below(folder))

    def language_names(self) -> set[str]:
        """Return the languages that files are written in. It may have one whose last file has just been deleted."""
        return {name for segment in self._snapshot.segments for name in segment.derived(listings.language_names)}

    def symbols_named(self, name: str) -> list[Vertex]:
        """Return the symbols of this name in any language."""
        return [vertex for vertex in self.symbols_like(name) if vertex.name == name]

    def symbols_like(self, name: str) -> list[Vertex]:
        """Return the symbols of this name whatever its case and underscores, and rarely others with the same key."""
        snapshot = self._snapshot
        rows = snapshot.symbols_named(name)
        files = snapshot.symbol_files(rows)
        if not self._is_whole:
            rows, files = rows[self._listed[files]], files[self._listed[files]]
        places = zip(files.tolist(), (rows - snapshot.first_symbol[files]).tolist(), strict=True)
        found = [Vertex(self.open(file), at) for file, at in places]
        return sorted(found, key=lambda vertex: vertex.source.path)

    def definitions_named(self, name: str, language: str) -> list[Definition]:
        """Return the scopes that the symbols of this name open in one language."""
        symbols = (symbol for symbol in self.symbols_named(name) if symbol.source.language == language)
        return [own for symbol in symbols if (own := symbol.definition)]

    def sites_named(self, name: str, *kinds: Use) -> list[Site]:
        """Return the references of this name in any language. Rarely, one has another name with the same key."""
        files, rows = self.uses_named(name, *kinds)
        found = [self.open(file).site(row) for file, row in zip(files.tolist(), rows.tolist(), strict=True)]
        return sorted(found, key=lambda site: site.source.path)

    def uses_named(self, name: str, *kinds: Use) -> tuple[Rows, Rows]:
        """Return the file and the row of each reference of this name, with nothing decoded or sorted."""
        if (uses := self._uses.get(name)) is None:
            uses = self._uses[name] = self._scan_uses(name)
            self._use_count += len(uses.rows)
        chosen = among(uses.kinds, kinds)
        if not self._is_whole:
            chosen &= self._listed[uses.files]
        return uses.files[chosen], uses.rows[chosen]

    def _scan_uses(self, name: str) -> _Uses:
        snapshot, key, found = self._snapshot, np.uint32(use_key(name)), [_NO_USES]
        for segment, first_file in zip(snapshot.segments, snapshot.files.starts, strict=False):
            if len(rows := (segment.array("uses", "key") == key).nonzero()[0]):
                files = segment.first_use.searchsorted(rows, "right") - 1
                live = snapshot.live_files[files + first_file]
                files, rows = files[live], rows[live]
                kinds = segment.array("uses", "kind")[rows]
                found.append(_Uses(files + first_file, rows - segment.first_use[files], kinds))
        return found[-1] if len(found) <= 2 else _Uses(*map(np.concatenate, zip(*found, strict=True)))

    def may_be_unread(self, name: str) -> bool:
        """Tell whether code that could not be read or expanded may hold a name. That saves a scan of all references."""
        key = use_key(name)
        return any(key in segment.derived(listings.unread_keys) for segment in self._snapshot.segments)

    def may_be_written(self, name: str) -> bool:
        """Tell whether a WRITE reference may have a name. That saves a scan of all references."""
        if name not in self._is_written:
            key = use_key(name)
            self._is_written[name] = any(key in each.derived(listings.written_keys) for each in self._snapshot.segments)
        return self._is_written[name]

    def has_routes(self) -> bool:
        """Tell whether a file has facts about routes. That saves a scan of all references."""
        segments = self._listed_segments()
        return any(
            self._listed[first + segment.derived(listings.rows_with_routes)].any() for segment, first in segments
        )

    def unparsed(self) -> list[ParsedFile]:
        snapshot = self._snapshot
        return [
            self.open(first + row)
            for segment, first in zip(snapshot.segments, snapshot.files.starts, strict=False)
            for row in segment.derived(listings.unparsed_rows)
            if self._listed[first + row]
        ]

    def with_role(self, role: int) -> list[ParsedFile]:
        snapshot = self._snapshot
        rows = np.flatnonzero(self._listed & (snapshot.files["role"] == role))
        return sorted(map(self.open, rows.tolist()), key=lambda source: source.path)

    def holding(self, literal: bytes) -> list[ParsedFile]:
        files = (first + row for segment, first in self._listed_segments() for row in segment.files_holding(literal))
        found = (self.open(file) for file in files if self._listed[file])
        return sorted(found, key=lambda source: source.path)

    def captured(self, pattern: re.Pattern[bytes], family: str) -> set[str]:
        """Return what a pattern's one group captures in the code of a family of languages."""
        found: set[str] = set()
        for segment, first in self._listed_segments():
            by_row = captures_in(segment, pattern, family, self.languages).by_row
            listed = np.flatnonzero(self._listed[first : first + len(segment.paths)]).tolist()
            found.update(*(by_row[row] for row in listed if row in by_row))
        return found

    def capturing(self, pattern: re.Pattern[bytes], family: str, captured: str) -> Iterator[ParsedFile]:
        """Yield the files in which a pattern's one group captures a text, in no particular order."""
        for segment, first in self._listed_segments():
            rows = captures_in(segment, pattern, family, self.languages).rows.get(captured, _NO_USES.rows) + first
            yield from map(self.open, rows[self._listed[rows]].tolist())

    def _listed_segments(self) -> Iterator[tuple[Segment, int]]:
        """Yield the segments that have a listed file, each with the row of its first file."""
        for segment, first in zip(self._snapshot.segments, self._snapshot.files.starts, strict=False):
            if self._is_whole or self._listed[first : first + len(segment.paths)].any():
                yield segment, first

    def open(self, file: int) -> ParsedFile:
        if (source := self._opened.get(file)) is None:
            at, row = self._snapshot.files.locate(file)
            segment = self._snapshot.segments[at]
            top = self.top_of(segment.paths[row]) if self._all_tops else ""
            source = self._opened[file] = ParsedFile(segment, row, self.languages, top)
        return source

    def _paths(self, index: int, key: str, listed: Mask) -> list[str]:
        snapshot = self._snapshot
        return sorted(
            segment.paths[row]
            for segment, first in zip(snapshot.segments, snapshot.files.starts, strict=False)
            for row in segment.derived(listings.path_indexes)[index].get(key, ())
            if listed[first + row]
        )

    def _folders(self, name: str) -> Iterator[str]:
        for segment, _ in self._listed_segments():
            yield from segment.derived(listings.folder_index).get(name, ())

    def _is_inside(self, folder: str) -> bool:
        is_below_own_root = folder.startswith(self.top)
        return is_below_own_root or not any(top.startswith(f"{folder}/") for top in self.tops)

    def _has_files(self, folder: str) -> bool:
        return any(self._listed[rows].any() for rows in self._rows_below(folder))

    def _rows_below(self, folder: str) -> Iterator[Rows]:
        """Yield each segment's files that are in a folder, at any depth and live or not."""
        for segment, first in zip(self._snapshot.segments, self._snapshot.files.starts, strict=False):
            yield first + listings.rows_starting_with(segment, f"{folder}/")
