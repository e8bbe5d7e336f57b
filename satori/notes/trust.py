"""Records which of a repository's active notes this user believes: all of them, or the texts approved here."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from satori.core.errors import SatoriError
from satori.extract.notes.note import Note, Wording
from satori.launcher.state import state_folder, state_root
from satori.store.disk import locked, write_atomically

FORMAT = 2


class Approval(Struct):
    digests: list[str]  # Of every wording that was approved, since branches and worktrees can each have their own.
    text: str  # The last of them, from which review shows the difference.


class Trust(Struct):
    format: int
    trusted: bool = False
    approvals: dict[str, Approval] = {}  # By id.
    # Format 1 approved ids. These wait to be tied to the texts that they had at the time of the upgrade.
    carried_ids: set[str] = set()
    upgraded_ns: int = 0

    def approves(self, id: str, digest: str) -> bool:
        return id in self.approvals and digest in self.approvals[id].digests

    def counts_as_active(self, note: Note, digest: str) -> bool:
        """Say whether a note that is marked active is believed. `digest` is that of its wording."""
        return bool(note.sources) and (self.trusted or self.approves(note.id, digest))

    def approve(self, wording: Wording) -> None:
        approval = self.approvals.setdefault(wording.id, Approval([], ""))
        approval.text = wording.text
        if wording.digest not in approval.digests:
            approval.digests.append(wording.digest)


class _Version(Struct):
    format: int


class _Format1(Struct):
    trusted: bool = False
    approved: set[str] = set()


def trust_path(key: str) -> Path:
    return Path(state_root(), "memory", f"trust-{key}.json")


def recorded_keys() -> list[str]:
    return [path.stem.removeprefix("trust-") for path in Path(state_root(), "memory").glob("trust-*.json")]


def read_trust(key: str) -> Trust:
    """Read a repository's record. One of format 1 is returned as if the upgrade were now."""
    path = trust_path(key)
    try:
        data = path.read_bytes()
        version = msgspec.json.decode(data, type=_Version).format
        if version == FORMAT:
            return msgspec.json.decode(data, type=Trust)
        if version < FORMAT:
            old = msgspec.json.decode(data, type=_Format1)
            return Trust(FORMAT, old.trusted, carried_ids=old.approved, upgraded_ns=time.time_ns())
    except FileNotFoundError:
        return Trust(FORMAT)
    except ValueError:
        raise SatoriError(f"{path} is damaged. Delete it, then run `satori notes trust` or review again.") from None
    raise SatoriError(f"{path} has format {version}, from a newer Satori, and is left untouched. Upgrade Satori.")


@contextmanager
def editing_trust(key: str) -> Iterator[Trust]:
    """Yield a repository's record under the lock, and save it if it then differs from its file."""
    path = trust_path(key)
    with locked(Path(state_folder("memory"), "LOCK")):
        trust = read_trust(key)
        yield trust
        data = msgspec.json.encode(trust, order="deterministic")
        is_changed = data != path.read_bytes() if path.exists() else trust != Trust(FORMAT)
        if is_changed:
            write_atomically(path, data)


def record_trust(key: str, trusted: bool) -> None:
    with editing_trust(key) as trust:
        trust.trusted = trusted


def record_approvals(key: str, wordings: Iterable[Wording]) -> None:
    with editing_trust(key) as trust:
        for wording in wordings:
            trust.approve(wording)


def withdraw_approvals(key: str, ids: Iterable[str]) -> None:
    with editing_trust(key) as trust:
        for id in ids:
            trust.approvals.pop(id, None)
