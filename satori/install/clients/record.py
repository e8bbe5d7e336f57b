"""Keeps `clients.json` in the state root: what `install` wrote where, and what was chosen. It holds nothing secret."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from satori.core.errors import Invalid
from satori.install.editing.document import Step
from satori.launcher.state import state_root
from satori.store.disk import write_atomically

FORMAT = 1


class Trace(Struct):
    """One part that we put into one file, with the steps that take it out again."""

    client: str
    part: str  # `entry`, `guidance` or `hook`.
    path: str
    steps: list[Step] = []
    adopted: bool = False  # The entry was the user's, so the steps are undone and it stays.


class Wishes(Struct, frozen=True):
    """Whether a client is to have the guidance and the hook. None leaves its files as they are."""

    guidance: bool | None = None
    hook: bool | None = None


class ClientRecord(Struct):
    format: int = FORMAT
    clients: dict[str, Wishes] = {}
    passed_over: list[str] = []  # These clients were detected, but the user left them out.
    traces: list[Trace] = []
    created: list[str] = []  # We made these files and folders.
    reranker_is_opt_in: bool = False  # Without it, config.toml may have a reranker that nobody asked for.

    def trace(self, client: str, part: str, path: Path) -> Trace | None:
        for trace in self.traces_of(client, part):
            if os.path.realpath(trace.path) == os.path.realpath(path):
                return trace
        return None

    def traces_of(self, client: str, part: str) -> list[Trace]:
        return [trace for trace in self.traces if (trace.client, trace.part) == (client, part)]


def record_path() -> Path:
    return Path(state_root(), "clients.json")


def load_record() -> ClientRecord:
    """Read the record. A damaged one counts as lost: the clients' files tell nearly as much."""
    path = record_path()
    try:
        stored = json.loads(path.read_bytes())
        version = stored.get("format") if isinstance(stored, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise Invalid(f"{path} has format {version}, from a newer Satori, and is left untouched. Use that Satori.")
        return msgspec.convert(stored, ClientRecord)
    except (FileNotFoundError, ValueError, RecursionError, msgspec.ValidationError):
        return ClientRecord()
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}. Check SATORI_HOME and its permissions.") from None


def save_record(record: ClientRecord) -> None:
    if not (record.clients or record.traces):
        record_path().unlink(missing_ok=True)
    elif record != load_record():
        write_atomically(record_path(), json.dumps(msgspec.to_builtins(record), indent=1).encode())


@contextmanager
def editing_record() -> Iterator[ClientRecord]:
    """Yield the record and save it afterwards. A lock on the state root, if there is one, keeps other commands out."""
    if not os.path.isdir(state_root()):
        yield ClientRecord()
        return
    descriptor = os.open(state_root(), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        record = load_record()
        yield record
        save_record(record)
    finally:
        os.close(descriptor)


def remove_empty_folders(record: ClientRecord) -> None:
    """Delete the empty folders that we made. What no longer holds anything of ours is the user's from now on."""
    for made in sorted(record.created, reverse=True):
        if not any(Path(trace.path).is_relative_to(made) for trace in record.traces):
            record.created.remove(made)
            with suppress(OSError):
                os.rmdir(made)
