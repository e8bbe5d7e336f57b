"""Which notes of a repository this user believes when they say they are active: all, or those approved here."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from satori.errors import SatoriError
from satori.launcher.state import state_folder, state_root
from satori.store.disk import locked, write_atomically

FORMAT = 1


class Trust(Struct, frozen=True):
    format: int
    trusted: bool = False
    approved: frozenset[str] = frozenset()  # Ids.


class _Version(Struct):
    format: int


def trust_path(key: str) -> Path:
    return Path(state_root(), "memory", f"trust-{key}.json")


def read_trust(key: str) -> Trust:
    path = trust_path(key)
    try:
        if (version := msgspec.json.decode(data := path.read_bytes(), type=_Version).format) <= FORMAT:
            return msgspec.json.decode(data, type=Trust)
    except FileNotFoundError:
        return Trust(FORMAT)
    except ValueError:
        raise SatoriError(f"{path} is damaged. Delete it, then run `satori notes trust` or review again.") from None
    raise SatoriError(f"{path} has format {version}, from a newer Satori, and is left untouched. Upgrade Satori.")


def record_trust(key: str, trusted: bool | None = None, approve: Iterable[str] = ()) -> None:
    with locked(Path(state_folder("memory"), "LOCK")):
        old = read_trust(key)
        new = Trust(FORMAT, old.trusted if trusted is None else trusted, old.approved.union(approve))
        if new != old:
            write_atomically(trust_path(key), msgspec.json.encode(new, order="deterministic"))
