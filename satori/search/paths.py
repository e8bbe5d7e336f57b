"""What file paths say about a query."""

import functools

from satori.source.filetypes import stem_of
from satori.store.snapshot import Mask, Snapshot
from satori.store.terms import parts_of, terms_of

_PARTLY = 0.9  # The fit of a path's tail, against the whole path's 1.


def files_named(snapshot: Snapshot, written: str, allowed: Mask) -> list[tuple[int, float]]:
    """Files whose path ends with what is written, or is the end of it, as in a traceback. With how well each fits."""
    written = "/" + written.replace("\\", "/").removeprefix("./")
    found = []
    for row in snapshot.derived(_by_name).get(written.rpartition("/")[2].lower(), ()):
        path = "/" + snapshot.paths[row]
        if allowed[row] and (path.lower().endswith(written.lower()) or written.endswith(path)):
            found.append((row, 1.0 if written.endswith(path) else _PARTLY))
    return found


def _by_name(snapshot: Snapshot) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for path, row in snapshot.file_rows.items():
        rows.setdefault(path.rpartition("/")[2].lower(), []).append(row)
    return rows


@functools.lru_cache(maxsize=20_000)
def _terms(path: str) -> tuple[list[str], str, frozenset[str]]:
    """The parts of a file's name, that name as one term, and the terms of its folders."""
    stem = stem_of(path)
    whole = terms_of(stem.replace("-", "_").replace(".", "_").encode()).split()[-1:]
    return parts_of(stem), "".join(whole), frozenset(terms_of(path.rpartition("/")[0].encode()).split())


class PathMatcher:
    def __init__(self, terms: list[str]) -> None:
        self._terms = frozenset(terms)
        # `auth` for "authentication", `conn` for "connection".
        self._beginnings = frozenset(term[:length] for term in terms for length in range(3, len(term)))

    def match(self, path: str) -> tuple[float, float]:
        """How much of the file's name the query covers, and how much of the query its folders cover."""
        parts, whole, folders = _terms(path)
        if whole in self._terms:
            name = 1.0
        else:
            covered = sum(1.0 if part in self._terms else 0.7 * (part in self._beginnings) for part in parts)
            name = covered / max(1, len(parts))
        return name, min(1.0, len(folders & self._terms) / 2)
