"""Which chunks a query may return: its scope, its folder and its operators."""

import re
from contextlib import suppress

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from satori.search.literals import Literals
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
    literals: Literals | None = None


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
    literals = Literals(snapshot, query) if query.must or query.exclude else None
    symbols = None
    if query.kinds:
        symbols = np.logical_or.reduce([snapshot.symbols["kind"] == KINDS.index(kind) for kind in query.kinds])
        if literals:
            symbols &= literals.symbols
        top_level = "file" in query.kinds and (literals.files[snapshot.chunk_file] if literals else True)
        of_kind = np.append(symbols, False)[snapshot.chunk_owner] | (snapshot.chunk_owner == NO_SYMBOL) & top_level
        of_kind[snapshot.derived(symbol_chunks)[symbols]] = True
        chunks = chunks & of_kind
    elif literals:
        chunks = chunks & literals.chunks()
    return Allowed(files, chunks, chunks is not snapshot.live_chunks, symbols, literals)


def symbol_chunks(snapshot: Snapshot) -> Rows:
    """The chunk in which each symbol is named."""
    ends: Rows = snapshot.chunk_file << 32 | snapshot.chunks["end_line"]
    names: Rows = snapshot.symbol_file << 32 | snapshot.symbols["name_line"]
    return ends.searchsorted(names)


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
