"""Which chunks a query may return: its scope, its folder and its operators."""

import re
from contextlib import suppress

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from satori.search.paths import PathOrder
from satori.search.query import Query
from satori.source.filetypes import ROLES
from satori.source.patterns import BadPattern, translate
from satori.store.snapshot import Mask, Rows, Snapshot
from satori.store.tables import key_of
from satori.syntax.facts import KINDS, NO_SYMBOL


class Allowed(Struct):
    files: Mask
    chunks: Mask
    narrowed: bool  # Not every live chunk.
    symbols: Mask | None = None  # With `kind:`, those of the right kinds.


def allowed_by(snapshot: Snapshot, query: Query, scope: str, within: str) -> Allowed:
    """`within` is a folder or a file from the root, or empty."""
    files = snapshot.live_files
    if scope == "docs":
        files = files & (snapshot.files["role"] == ROLES.index("docs"))
    if within:
        files = files & snapshot.derived(PathOrder).at_or_under(within)
    if query.languages:
        files = files & np.logical_or.reduce([snapshot.derived(_languages) == key_of(name) for name in query.languages])
    if query.paths:
        files = files & _matching_any(snapshot, query.paths)
    if query.without_paths:
        files = files & ~_matching_any(snapshot, query.without_paths)
    chunks = snapshot.live_chunks if files is snapshot.live_files else np.repeat(files, snapshot.files["chunks"])
    symbols = None
    if query.kinds:
        codes = {KINDS.index(kind) for kind in query.kinds}
        symbols = np.logical_or.reduce([snapshot.symbols["kind"] == code for code in codes])
        chunks = chunks & (snapshot.derived(_owner_kinds) & sum(1 << code for code in codes) != 0)
    if query.must or query.exclude:
        chunks = chunks & _literals(snapshot, query)
    return Allowed(files, chunks, chunks is not snapshot.live_chunks, symbols)


def symbol_chunks(snapshot: Snapshot) -> Rows:
    """The chunk in which each symbol is named."""
    symbol_file = np.repeat(np.arange(len(snapshot.files)), snapshot.files["symbols"])
    ends: Rows = snapshot.chunk_file << 32 | snapshot.chunks["end_line"]
    names: Rows = symbol_file << 32 | snapshot.symbols["name_line"]
    return ends.searchsorted(names)


def _literals(snapshot: Snapshot, query: Query) -> Mask:
    """A literal counts for a whole symbol, however many chunks that is; in top-level text, for its chunk."""
    owners = snapshot.chunk_owner
    units = np.where(owners == NO_SYMBOL, len(snapshot.symbols) + np.arange(len(owners)), owners)
    passing, showing = np.ones(len(owners), bool), np.full(len(owners), not query.must)
    for literals, wanted in ((query.must, True), (query.exclude, False)):
        for literal in literals:
            holding = list(snapshot.chunks_holding(literal))
            passing &= np.isin(units, units[holding]) == wanted
            showing[holding] |= wanted
    passing &= showing
    return passing


def _languages(snapshot: Snapshot) -> NDArray[np.int64]:
    return np.array([key_of(language) for language in snapshot.files.strings("language")], np.int64)


def _matching_any(snapshot: Snapshot, values: list[str]) -> Mask:
    """Each value is a prefix, and also a glob if it reads as one: `app/[id]` is a real folder name."""
    files = np.zeros(len(snapshot.paths), bool)
    for value in values:
        value = "" if value == "." else value.removeprefix("./").removeprefix("/")
        files |= snapshot.derived(PathOrder).starting_with(value)
        if re.search(r"[*?\[]", value):
            with suppress(BadPattern):
                glob = value.rstrip("/")
                pattern = re.compile(translate(glob if "/" in glob else f"**/{glob}") + "(?:/|$)")
                files |= np.fromiter(map(bool, map(pattern.match, snapshot.paths)), bool, len(files))
    return files


def _owner_kinds(snapshot: Snapshot) -> NDArray[np.uint16]:
    """Per chunk, one bit for each kind of symbol that owns it or is named in it."""
    bits = np.uint16(1) << np.append(snapshot.symbols["kind"], KINDS.index("file")).astype(np.uint16)
    kinds: NDArray[np.uint16] = bits[snapshot.chunk_owner]  # NO_SYMBOL picks the last.
    np.bitwise_or.at(kinds, snapshot.derived(symbol_chunks), bits[:-1])
    return kinds
