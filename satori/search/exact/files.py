"""The files that a written path may mean. It may come from another machine, or from a library."""

import re

import numpy as np

from satori.search.exact.names import qualifiers_met
from satori.search.paths import PathOrder
from satori.search.weights import WEIGHTS
from satori.source.filetypes import FAVOURED_ROLES, ROLES, stem_of
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows

# Up to where an installed package's own folder starts.
_INSTALLED = re.compile(
    r".*/(?:(?:site|dist)-packages|node_modules|gems|vendor|deps|pkg/mod|registry/src/[^/]+|rustc/\w+"
    r"|lib(?:64)?/(?:python[\d.]+|ruby/[\d.]+)|Python\d+/Lib|(?:local|lib)/go[\d.-]*/src|usr/include)/|/node:"
)
_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
_VERSION = re.compile(r"[@-]v?\d++\.\d[^/]{0,80}+(?=/)")


def slashed(written: str) -> str:
    return "/" + re.sub(r"[\\/]+", "/", written).removeprefix("./").removeprefix("/")


def installed_part(written: str) -> str:
    """Of a slashed path into an installed package, the part from the package's name on. Otherwise empty."""
    return "/" + _VERSION.sub("", written[found.end() :]) if (found := _INSTALLED.match(written)) else ""


def same_named(snapshot: Snapshot, written: str, allowed: Mask) -> list[int]:
    name = hash(written.rpartition("/")[2].lower())
    rows = np.flatnonzero(snapshot.gathered(lambda segment: segment.derived(_name_hashes) == name))
    return sorted(rows[allowed[rows]].tolist(), key=snapshot.path)


def files_named(snapshot: Snapshot, written: str, allowed: Mask) -> list[tuple[int, float]]:
    """Files whose path ends with what is written, or else the one that it ends with. With how well each fits."""
    is_path = " " not in written or _ABSOLUTE.match(written)  # Otherwise a sentence may merely end with one.
    written = slashed(written)
    paths = {row: "/" + snapshot.path(row) for row in same_named(snapshot, written, allowed)}
    tail = installed_part(written) or written
    within = [row for row, path in paths.items() if path.endswith(tail)]
    within = within or [row for row, path in paths.items() if path.lower().endswith(tail.lower())]
    if within or tail != written:
        return [(row, 1.0 if paths[row] == written else WEIGHTS.path_tail) for row in within]
    ends = [row for row, path in paths.items() if written.endswith(path)]
    return [(max(ends, key=lambda row: len(paths[row])), 1.0)] if ends and is_path else []


def modules_named(snapshot: Snapshot, parts: list[str], allowed: Mask) -> list[int]:
    """The source files that a module's name, such as `shop.cart` or `net::unix`, may stand for."""
    *outer, name = parts
    rows = np.flatnonzero(snapshot.gathered(lambda segment: segment.derived(_stem_hashes) == hash(name)))
    rows = rows[
        allowed[rows] & (snapshot.files["role"][rows] != ROLES.index("docs")) & (snapshot.files["chunks"][rows] > 0)
    ]
    paths = {row: snapshot.path(row) for row in rows.tolist()}
    folders = {row: path[: path.rfind(name)] for row, path in paths.items()}
    direct = f"/{outer[-1]}/" if outer else ""
    met = {row: (qualifiers_met(f"{at}.", "", outer), f"/{at}".endswith(direct)) for row, at in folders.items()}
    most = max([(bool(outer), False), *met.values()])
    return sorted((row for row in paths if met[row] == most), key=paths.__getitem__)


def files_under(snapshot: Snapshot, folder: str, allowed: Mask) -> list[int]:
    """Those with text, the nearest to the folder first. It is given from the root."""
    under = snapshot.gathered(lambda segment: segment.derived(PathOrder).at_or_under(folder))
    rows = np.flatnonzero(under & allowed & (snapshot.files["chunks"] > 0)).tolist()
    return sorted(rows, key=lambda row: ((path := snapshot.path(row)).count("/"), path))


def is_favoured(snapshot: Snapshot, chunk: int) -> bool:
    return snapshot.files.item("role", snapshot.chunk_file(chunk)) in FAVOURED_ROLES


def line_at(snapshot: Snapshot, chunk: int, offset: int) -> int:
    return snapshot.chunks.item("start_line", chunk) + snapshot.chunk_text(chunk).count(b"\n", 0, offset)


def _name_hashes(segment: Segment) -> Rows:
    return np.array([hash(path.rpartition("/")[2].lower()) for path in segment.paths], np.int64)


def _stem_hashes(segment: Segment) -> Rows:
    return np.array([hash(stem_of(path)) for path in segment.paths], np.int64)
