"""Works out which chunks a query may return, from its scope, its folder and its operators."""

import re
from contextlib import suppress

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from satori.extract.facts import KINDS, NO_SYMBOL
from satori.search.paths import PathOrder, files_within
from satori.search.query.literals import LiteralFilter
from satori.search.query.parsing import Options, Query
from satori.source.filetypes import ROLES
from satori.source.patterns import BadPattern, translate
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.stacked import StackedSnapshot
from satori.store.tables import Mask, Rows, key_of, numbers, spans


class Allowed(Struct):
    """The files, chunks and symbols that pass a query's filters."""

    snapshot: Snapshot
    files: Mask
    chunks: Mask | None = None  # None means all the chunks of those files.
    symbols: Mask | None = None  # It is set only by `kind:`.
    literals: LiteralFilter | None = None

    @property
    def narrowed(self) -> bool:
        """Tell whether the filters leave anything out."""
        return self.files is not self.snapshot.live_files or self.chunks is not None

    def passes(self, rows: Rows) -> Mask:
        return self.files[self.snapshot.chunk_files(rows)] if self.chunks is None else self.chunks[rows]

    def passes_one(self, row: int) -> bool:
        return bool(self.passes(np.array([row]))[0])

    def rows(self) -> Rows:
        if self.chunks is not None:
            return np.flatnonzero(self.chunks)
        return spans(self.snapshot.first_chunk[:-1][self.files], self.snapshot.first_chunk[1:][self.files])


def allowed_by(snapshot: Snapshot, query: Query, options: Options) -> Allowed:
    files = files_passing(snapshot, query, options)
    literals = LiteralFilter(snapshot, query, files) if query.requires_text or query.exclude else None
    allowed = Allowed(snapshot, files, literals=literals)
    if query.kinds:
        allowed.symbols, allowed.chunks = _of_kinds(snapshot, query.kinds, literals)
    elif literals:
        allowed.chunks = literals.chunks()
    if allowed.chunks is not None:
        allowed.chunks &= np.repeat(files, snapshot.files["chunks"])
    return allowed


def files_passing(snapshot: Snapshot, query: Query, options: Options) -> Mask:
    files = snapshot.live_files
    if isinstance(snapshot, StackedSnapshot) and _goes_by_path(query, options):
        each = (
            files_passing(member.snapshot, query.seen_from(part.root), Options(options.scope, part.within))
            for member, part in zip(snapshot.members, options.parts, strict=True)
        )
        passing: Mask = files & np.concatenate(list(each))
        return passing
    if options.scope == "docs":
        files = files & (snapshot.files["role"] == ROLES.index("docs"))
    if options.within:
        files = files & files_within(snapshot, options.within)
    if query.languages:
        files = files & written_in(snapshot, query.languages)
    if query.paths:
        files = files & snapshot.gathered(lambda segment: _matching_any(segment, query.paths))
    if query.without_paths:
        files = files & ~snapshot.gathered(lambda segment: _matching_any(segment, query.without_paths))
    return files


def _goes_by_path(query: Query, options: Options) -> bool:
    return bool(query.paths or query.without_paths) or any(part.within for part in options.parts)


def symbols_of_kinds(snapshot: Snapshot, kinds: list[str]) -> Mask:
    codes = [KINDS.index(kind) for kind in kinds]
    return snapshot.gathered(lambda s: np.logical_or.reduce([s.array("symbols", "kind") == code for code in codes]))


def _of_kinds(snapshot: Snapshot, kinds: list[str], literals: LiteralFilter | None) -> tuple[Mask, Mask]:
    """Mark the symbols of these kinds, and the chunks that they own or are named in."""
    symbols = symbols_of_kinds(snapshot, kinds)
    wanted = np.uint32(sum(1 << KINDS.index(kind) for kind in set(kinds)))
    chunks = snapshot.gathered(lambda segment: segment.derived(_kinds_in_chunks) & wanted != 0)
    if literals:
        symbols &= literals.symbols
        rows = np.flatnonzero(chunks)
        owners, files = snapshot.chunk_owners(rows), snapshot.chunk_files(rows)
        top_level = literals.files[files] & ("file" in kinds)
        chunks[rows] = np.where(owners == NO_SYMBOL, top_level, np.append(symbols, False)[owners])
        chunks[snapshot.symbol_chunks(np.flatnonzero(symbols))] = True
    return symbols, chunks


def _kinds_in_chunks(segment: Segment) -> NDArray[np.uint32]:
    """Give each chunk a bit for the kind of its owner, and one for the kind of each symbol that is named in it."""
    # One entry for each symbol, and a last one for top-level text.
    bits = np.uint32(1) << np.append(segment.array("symbols", "kind"), np.uint8(KINDS.index("file")))
    first_symbols = segment.first_symbol[:-1].repeat(numbers(segment.files["chunks"]))
    first_chunks = segment.first_chunk[:-1].repeat(numbers(segment.files["symbols"]))
    owners = segment.array("chunks", "owner")
    kinds: NDArray[np.uint32] = bits[np.where(owners == NO_SYMBOL, -1, owners + first_symbols)]
    np.bitwise_or.at(kinds, segment.array("symbols", "chunk") + first_chunks, bits[:-1])
    return kinds


def written_in(snapshot: Snapshot, names: list[str]) -> Mask:
    """Mark the files that are in any of these languages."""
    languages = snapshot.gathered(lambda segment: segment.derived(_languages))
    return np.isin(languages, [key_of(name) for name in names])


def _languages(segment: Segment) -> Rows:
    return np.array([key_of(language) for language in segment.files["language"].to_pylist()], np.int64)


def _matching_any(segment: Segment, values: list[str]) -> Mask:
    files = np.zeros(len(segment.paths), bool)
    for value in map(PathValue, values):
        files |= segment.derived(PathOrder).starting_with(value.prefix)
        if value.glob:
            files |= np.fromiter(map(bool, map(value.glob.match, segment.paths)), bool, len(files))
    return files


class PathValue:
    """The value of a `path:`. It is a prefix, and also a glob if it reads as one: `app/[id]` is a real folder name."""

    def __init__(self, value: str) -> None:
        self.prefix = "" if value == "." else value.removeprefix("./").removeprefix("/")
        self.glob: re.Pattern[str] | None = None
        self._start = self.prefix  # What every matching path starts with.
        if wildcard := re.search(r"[*?\[]", self.prefix):
            with suppress(BadPattern):
                glob = self.prefix.rstrip("/")
                self.glob = re.compile(translate(glob if "/" in glob else f"**/{glob}") + "(?:/|$)")
                self._start = glob[: wildcard.start()] if "/" in glob else ""

    def matches(self, path: str) -> bool:
        return path.startswith(self.prefix) or bool(self.glob and self.glob.match(path))

    def may_match_in(self, folder: str) -> bool:
        """Tell whether a path under the folder could match. `folder` ends in a slash."""
        return folder.startswith(self._start) or self._start.startswith(folder)
