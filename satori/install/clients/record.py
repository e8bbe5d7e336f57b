"""`clients.json` in the state root: what `install` wrote where, and what was chosen. It holds nothing secret."""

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
    """One thing of ours in one file."""

    client: str
    part: str  # `entry`, `guidance` or `hook`.
    path: str
    steps: list[Step] = []
    adopted: bool = False  # The entry was the user's, so the steps are undone and it stays.


class Wishes(Struct, frozen=True):
    """None leaves the files as they are."""

    guidance: bool | None = None
    hook: bool | None = None


class Record(Struct):
    format: int = FORMAT
    clients: dict[str, Wishes] = {}
    passed_over: list[str] = []  # Detected, but left out by the user.
    traces: list[Trace] = []
    created: list[str] = []  # Files and folders.
    reranker_is_opt_in: bool = False  # Without it, config.toml may have a reranker that nobody asked for.

    def trace(self, client: str, part: str, path: Path) -> Trace | None:
        return next(
            (t for t in self.traces_of(client, part) if os.path.realpath(t.path) == os.path.realpath(path)), None
        )

    def traces_of(self, client: str, part: str) -> list[Trace]:
        return [trace for trace in self.traces if (trace.client, trace.part) == (client, part)]


def record_path() -> Path:
    return Path(state_root(), "clients.json")


def load_record() -> Record:
    """A damaged one counts as lost: the clients' files tell nearly as much."""
    path = record_path()
    try:
        stored = json.loads(path.read_bytes())
        if isinstance(stored, dict) and isinstance(version := stored.get("format"), int) and version > FORMAT:
            raise Invalid(f"{path} has format {version}, from a newer Satori, and is left untouched. Use that Satori.")
        return msgspec.convert(stored, Record)
    except (FileNotFoundError, ValueError, RecursionError, msgspec.ValidationError):
        return Record()
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}. Check SATORI_HOME and its permissions.") from None


def save_record(record: Record) -> None:
    if not (record.clients or record.traces):
        record_path().unlink(missing_ok=True)
    elif record != load_record():
        write_atomically(record_path(), json.dumps(msgspec.to_builtins(record), indent=1).encode())


@contextmanager
def editing_record() -> Iterator[Record]:
    """One command at a time edits the clients. The lock is on the state root itself, if there is one."""
    if not os.path.isdir(state_root()):
        yield Record()
        return
    descriptor = os.open(state_root(), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        record = load_record()
        yield record
        save_record(record)
    finally:
        os.close(descriptor)


def remove_empty_folders(record: Record) -> None:
    """Of those that we made. What no longer holds anything of ours is the user's from now on."""
    for made in sorted(record.created, reverse=True):
        if not any(Path(trace.path).is_relative_to(made) for trace in record.traces):
            record.created.remove(made)
            with suppress(OSError):
                os.rmdir(made)
