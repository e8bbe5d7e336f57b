"""Keeps advisory leases in one SQLite file for all repositories. Its write lock decides races, also between hosts."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import Struct

from satori.core.errors import Expired, NotFound, SatoriError
from satori.extract.facts import unnumbered
from satori.launcher.state import state_folder, state_root
from satori.source.ids import files_in, split_id
from satori.store.disk import new_id

FORMAT = 1
FILE_NAME = "leases.sqlite"
_BUSY_SECONDS = 20
_REMEMBERED_SECONDS = 86_400  # After its end, so that its holder hears `expired` and not `not_found`.

_SCHEMA = """CREATE TABLE leases (
    id TEXT PRIMARY KEY, repository TEXT NOT NULL, holder TEXT NOT NULL, scope TEXT NOT NULL, worktree TEXT NOT NULL,
    expires REAL NOT NULL
)"""


class Lease(Struct):
    id: str
    holder: str
    scope: list[str]  # Paths from the root, `.` for all of it, and symbol ids.
    worktree: str
    expires: float


class Leases:
    """The leases of the repository that has this key."""

    def __init__(self, repository: str) -> None:
        self._repository = repository
        self._path = Path(state_root(), "memory", FILE_NAME)

    def live(self) -> list[Lease]:
        if not self._path.exists():
            return []
        with self._transaction(writes=False) as database:
            return self._live(database) if database else []

    def acquire(self, holder: str, scope: list[str], worktree: str, seconds: int) -> tuple[Lease | None, list[Lease]]:
        """Return a new lease, or else those in its way. A holder's own count too: two agents may share a name."""
        with self._transaction() as database:
            assert database
            wanted = _places(scope, worktree)
            held = [old for old in self._live(database) if _overlap(wanted, _places(old.scope, old.worktree))]
            if held:
                return None, held
            lease = Lease(new_id(), holder, scope, worktree, time.time() + seconds)
            database.execute("DELETE FROM leases WHERE expires < ?", (time.time() - _REMEMBERED_SECONDS,))
            row = lease.id, self._repository, holder, json.dumps(scope), worktree, lease.expires
            database.execute("INSERT INTO leases VALUES (?, ?, ?, ?, ?, ?)", row)
            return lease, []

    def renew(self, id: str, seconds: int) -> Lease:
        with self._transaction() as database:
            assert database
            lease = self._get(database, id)
            if lease.expires <= time.time():
                raise Expired("That lease has ended, and others may have worked there since. Acquire it again.")
            lease.expires = time.time() + seconds
            database.execute("UPDATE leases SET expires = ? WHERE id = ?", (lease.expires, id))
            return lease

    def release(self, id: str) -> None:
        """End a lease. It is no error if it has ended already."""
        with self._transaction() as database:
            assert database
            self._get(database, id)
            database.execute("UPDATE leases SET expires = min(expires, ?) WHERE id = ?", (time.time(), id))

    def _get(self, database: sqlite3.Connection, id: str) -> Lease:
        for lease in self._ending_after(database, 0):
            if lease.id == id:
                return lease
        raise NotFound(f"This repository has no lease `{id[:50]}`. List the leases, or acquire a new one.")

    def _live(self, database: sqlite3.Connection) -> list[Lease]:
        return self._ending_after(database, time.time())

    def _ending_after(self, database: sqlite3.Connection, moment: float) -> list[Lease]:
        query = "SELECT id, holder, scope, worktree, expires FROM leases WHERE repository = ? AND expires > ?"
        rows = database.execute(f"{query} ORDER BY expires", (self._repository, moment))
        return [Lease(id, holder, json.loads(scope), worktree, end) for id, holder, scope, worktree, end in rows]

    @contextmanager
    def _transaction(self, writes: bool = True) -> Iterator[sqlite3.Connection | None]:
        """Run a block in a transaction. A reader gets None while there is no table."""
        if writes:
            state_folder("memory")
        try:
            with closing(sqlite3.connect(self._path, _BUSY_SECONDS, isolation_level=None)) as database:
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT:
                    raise SatoriError(
                        f"{self._path} has format {version}, from a newer Satori, and is left untouched. "
                        "Upgrade Satori."
                    )
                if writes and not version:
                    database.execute(_SCHEMA)
                    database.execute(f"PRAGMA user_version = {FORMAT}")
                yield database if writes or version else None
                database.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            is_transient = isinstance(error, sqlite3.OperationalError)
            remedy = "Check its permissions and free space" if is_transient else "Delete it: it holds only leases"
            raise SatoriError(f"{self._path} cannot be used: {error}. {remedy}.") from None


class _Place(Struct):
    """One entry of a scope, with its parts."""

    written: str
    path: str
    qualified: str


def _places(scope: list[str], worktree: str) -> list[_Place]:
    is_file = files_in(worktree)
    return [
        _Place(part, part, "") if os.path.isdir(f"{worktree}/{part}") else _Place(part, *split_id(part, is_file))
        for part in scope
    ]


def _overlap(ones: list[_Place], others: list[_Place]) -> bool:
    return any(_covers(one, other) or _covers(other, one) for one in ones for other in others)


def _covers(outer: _Place, inner: _Place) -> bool:
    if outer.written == inner.written:
        return True
    if outer.qualified:
        return inner.path == outer.path and inner.qualified.startswith(f"{unnumbered(outer.qualified)}.")
    return outer.path in (".", inner.path) or inner.written.startswith(f"{outer.path}/")
