"""Which chunks a query may return: its scope, its folder and its operators."""

import re
from collections.abc import Callable

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from satori.search.query import Query
from satori.source.filetypes import ROLES
from satori.source.patterns import BadPattern, translate
from satori.store.snapshot import Mask, Rows, Snapshot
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
        files = files & _paths_where(snapshot, re.compile(re.escape(within) + "(?:/|$)").match)
    if query.languages:
        files = files & np.isin(snapshot.derived(_languages), query.languages)
    if query.paths:
        files = files & _paths_where(snapshot, _any_of(query.paths))
    if query.without_paths:
        files = files & ~_paths_where(snapshot, _any_of(query.without_paths))
    chunks = snapshot.live_chunks if files is snapshot.live_files else files[snapshot.chunk_file]
    symbols = None
    if query.kinds:
        symbols = np.isin(snapshot.symbols["kind"], [KINDS.index(kind) for kind in query.kinds])
        of_kind = np.append(symbols, "file" in query.kinds)[snapshot.chunk_owner]  # NO_SYMBOL picks the last.
        of_kind[snapshot.derived(symbol_chunks)[symbols]] = True
        chunks = chunks & of_kind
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


def _languages(snapshot: Snapshot) -> NDArray[np.str_]:
    return np.array(snapshot.files.strings("language"), np.str_)


def _paths_where(snapshot: Snapshot, matches: Callable[[str], object]) -> Mask:
    return np.fromiter(map(bool, map(matches, snapshot.paths)), bool, len(snapshot.paths))


def _any_of(values: list[str]) -> Callable[[str], object]:
    """Each value is a prefix, and also a glob if it reads as one: `app/[id]` is a real folder name."""
    choices = []
    for value in values:
        value = "" if value == "." else value.removeprefix("./").removeprefix("/")
        choices.append(re.escape(value))
        if re.search(r"[*?\[]", value):
            try:
                glob = value.rstrip("/")
                choices.append(translate(glob if "/" in glob else f"**/{glob}") + "(?:/|$)")
            except BadPattern:
                continue
    return re.compile("|".join(choices)).match
