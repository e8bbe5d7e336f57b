"""Finds the files that a written path may mean. The path may come from another machine, or from a library."""

import re

import numpy as np

from satori.search.exact.names import qualifiers_met
from satori.search.paths import files_within
from satori.search.weights import WEIGHTS
from satori.source.filetypes import FAVOURED_ROLES, ROLES, stem_of
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.stacked import StackedSnapshot, joined_path
from satori.store.tables import Mask, Rows

# Up to where an installed package's own folder starts.
_INSTALLED = re.compile(
    r".*/(?:(?:site|dist)-packages|node_modules|gems|vendor|deps|pkg/mod|registry/src/[^/]+|rustc/\w+"
    r"|share/(?:gocode/src|cargo/registry)"
    r"|lib(?:64)?/(?:python[\d.]+|ruby/[\d.]+)|Python\d+/Lib|(?:local|lib)/go[\d.-]*/src|usr/include)/|/node:"
)
_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
_VERSION = re.compile(r"[@-]v?\d++\.\d[^/]{0,80}+(?=/)")


def slashed(written: str) -> str:
    """Spell a path with single forward slashes, and with one at its start."""
    return "/" + re.sub(r"[\\/]+", "/", written).removeprefix("./").removeprefix("/")


def installed_part(written: str) -> str:
    """Return a slashed path into an installed package from the package's name on, or "" for any other path."""
    found = _INSTALLED.match(written)
    return "/" + _VERSION.sub("", written[found.end() :]) if found else ""


def same_named(snapshot: Snapshot, written: str, allowed: Mask) -> list[int]:
    """List the files whose name is the last part of the path, whatever its case."""
    name = hash(written.rpartition("/")[2].lower())
    rows = np.flatnonzero(snapshot.gathered(lambda segment: segment.derived(_name_hashes) == name))
    return sorted(rows[allowed[rows]].tolist(), key=snapshot.path)


def files_named(snapshot: Snapshot, written: str, allowed: Mask) -> list[tuple[int, float]]:
    """Find the files whose path ends with what is written, or else the one that it ends with. Each has its fit."""
    is_absolute = bool(_ABSOLUTE.match(written))
    is_path = " " not in written or is_absolute  # Otherwise a sentence may merely end with one.
    written = slashed(written)
    paths = {row: "/" + snapshot.path(row) for row in same_named(snapshot, written, allowed)}
    if isinstance(snapshot, StackedSnapshot) and is_path:
        joined = {row: "/" + joined_path(snapshot, row) for row in paths}
        if addressed := _longest_endings(written, joined):  # It begins with a repository's folder.
            whole = [] if is_absolute else [row for row, path in paths.items() if path == written]
            return [(row, 1.0) for row in whole + addressed]
    tail = installed_part(written) or written
    within = [row for row, path in paths.items() if path.endswith(tail)]
    within = within or [row for row, path in paths.items() if path.lower().endswith(tail.lower())]
    if within or tail != written:
        return [(row, 1.0 if paths[row] == written else WEIGHTS.path_tail) for row in within]
    return [(row, 1.0) for row in _longest_endings(written, paths)] if is_path else []


def _longest_endings(written: str, paths: dict[int, str]) -> list[int]:
    """Find the longest of the paths that the written one ends with. Several repositories may have it."""
    longest = max(filter(written.endswith, paths.values()), key=len, default=None)
    return [row for row, path in paths.items() if path == longest]


def modules_named(snapshot: Snapshot, parts: list[str], allowed: Mask) -> list[int]:
    """Find the source files that a module's name, such as `shop.cart` or `net::unix`, may stand for."""
    *outer, name = parts
    rows = np.flatnonzero(snapshot.gathered(lambda segment: segment.derived(_stem_hashes) == hash(name)))
    is_code = (snapshot.files["role"][rows] != ROLES.index("docs")) & (snapshot.files["chunks"][rows] > 0)
    paths = {row: snapshot.path(row) for row in rows[allowed[rows] & is_code].tolist()}
    parent = f"/{outer[-1]}/" if outer else ""
    fits = {}  # How many qualifiers a file's folders match, and whether the last one is its own folder.
    for row, path in paths.items():
        folder = path[: path.rfind(name)]
        fits[row] = qualifiers_met(f"{folder}.", "", outer), f"/{folder}".endswith(parent)
    least = 1 if outer else 0, False
    best = max([least, *fits.values()])
    return sorted((row for row in paths if fits[row] == best), key=paths.__getitem__)


def files_under(snapshot: Snapshot, folder: str, allowed: Mask) -> list[int]:
    """List the files with text under a folder, the shallowest first. Its path starts at the root."""
    rows = np.flatnonzero(files_within(snapshot, folder) & allowed & (snapshot.files["chunks"] > 0)).tolist()
    paths = {row: snapshot.path(row) for row in rows}
    return sorted(rows, key=lambda row: (paths[row].count("/"), paths[row]))


def is_favoured(snapshot: Snapshot, chunk: int) -> bool:
    """Tell whether a chunk is in code or config, and not in a test, an example or a doc."""
    return snapshot.files.item("role", snapshot.chunk_file(chunk)) in FAVOURED_ROLES


def line_at(snapshot: Snapshot, chunk: int, offset: int) -> int:
    """Return the number of the line at this offset in a chunk's text."""
    return snapshot.chunks.item("start_line", chunk) + snapshot.chunk_text(chunk).count(b"\n", 0, offset)


def _name_hashes(segment: Segment) -> Rows:
    return np.array([hash(path.rpartition("/")[2].lower()) for path in segment.paths], np.int64)


def _stem_hashes(segment: Segment) -> Rows:
    return np.array([hash(stem_of(path)) for path in segment.paths], np.int64)
