"""Named lists of repositories, which a request can give in `repos`. They are the user's, and are not disposable."""

import fcntl
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from satori.core.errors import Invalid
from satori.launcher.state import state_folder, state_root
from satori.store.disk import write_atomically

FORMAT = 1
FILE_NAME = "groups.json"
MAX_REPOS = 100  # In a group, and in a request.

_NAME = re.compile(r"\w[\w.-]{0,63}")

Groups = dict[str, list[str]]  # The absolute paths of each group's members.


class _Version(msgspec.Struct):
    format: int


class _Stored(_Version):
    groups: Groups


def is_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def load() -> Groups:
    path = _path()
    try:
        data = path.read_bytes()
        if msgspec.json.decode(data, type=_Version).format > FORMAT:
            raise Invalid(f"{path} was written by a newer Satori. Upgrade with `satori upgrade`.")
        return msgspec.json.decode(data, type=_Stored).groups
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise Invalid(f"{path} cannot be read ({error}). Mend it, or delete it and set the groups again.") from None


@contextmanager
def changing() -> Iterator[Groups]:
    """Lend the groups to one process at a time, and then store them."""
    with Path(state_folder("run"), "groups.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        groups = load()
        yield groups
        write_atomically(_path(), msgspec.json.encode(_Stored(FORMAT, groups)))


def _path() -> Path:
    return Path(state_root(), FILE_NAME)
