"""The files that a written path may mean. It may come from another machine, or from a library."""

import re

import numpy as np

from satori.search.weights import WEIGHTS
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows

# Up to where an installed package's own folder starts.
_INSTALLED = re.compile(
    r".*/(?:(?:site|dist)-packages|node_modules|gems|vendor|deps|pkg/mod|registry/src/[^/]+|rustc/\w+"
    r"|lib(?:64)?/(?:python[\d.]+|ruby/[\d.]+)|Python\d+/Lib|(?:local|lib)/go[\d.-]*/src|usr/include)/|/node:"
)
_VERSION = re.compile(r"[@-]v?\d+\.\d[^/]*(?=/)")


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
    """Files whose path ends with what is written, or is the end of it. With how well each fits."""
    written = slashed(written)
    paths = {row: "/" + snapshot.path(row) for row in same_named(snapshot, written, allowed)}
    tail = (installed_part(written) or written).lower()
    ends = [path for path in paths.values() if written.endswith(path) and (path == written or tail == written.lower())]
    whole = max(ends, key=len, default="")
    return [
        (row, 1.0 if path == whole else WEIGHTS.path_tail)
        for row, path in paths.items()
        if path == whole or path.lower().endswith(tail)
    ]


def file_text(snapshot: Snapshot, file: int) -> bytes:
    at, row = snapshot.files.locate(file)
    segment = snapshot.segments[at]
    return segment.text[segment.offsets[segment.first_chunk[row]] : segment.offsets[segment.first_chunk[row + 1]]]


def _name_hashes(segment: Segment) -> Rows:
    return np.array([hash(path.rpartition("/")[2].lower()) for path in segment.paths], np.int64)
