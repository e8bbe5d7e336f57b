"""Checks that the machine has room on disk, and enough inotify watches for the indexed repositories."""

import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from satori.core.errors import SatoriError
from satori.index import catalog
from satori.install.doctor.check import Check, failure, megabytes, ok, warning
from satori.launcher.state import state_root
from satori.models.vector_config import VectorConfig
from satori.source.admission import Admission, Folder
from satori.source.git import WorkTree
from satori.store.disk import bytes_under
from satori.store.vector_stores.registry import store_for

INOTIFY = "inotify"
DISK = "disk"
MIN_FREE_BYTES = 20_000_000  # With less, a middling repository cannot be indexed.
AMPLE_FREE_BYTES = 1_000_000_000  # An upgrade stages a second venv.
_PARTS = {"repos": "indexes", "models": "models", "runtimes": "runtimes", "logs": "logs"}


def check_inotify(in_use: Collection[VectorConfig]) -> Iterator[Check]:
    if sys.platform != "linux":
        yield ok(INOTIFY, "This system has none, so each call scans the repository.")
        return
    roots = [label.root for _, label in catalog.indexes() if label.vector_config in in_use]
    folders = [_folders_in(root) for root in roots if os.path.isdir(root)] or [
        1
    ]  # The first repository will need some.
    held = list(_held_by_others())
    for kind, need, taken in (("watches", sum(folders), sum(held)), ("instances", len(folders), len(held))):
        limits = _limits(kind)
        if not limits:
            yield warning(INOTIFY, f"The limit on {kind} cannot be read.", "`satori status` says if edits are watched.")
            continue
        limit, setting = min(limits, key=lambda pair: pair[0])
        said = f"{kind.title()}: Satori needs about {need:,}, other programs hold {taken:,}, the limit is {limit:,}."
        if need + taken <= limit:
            yield ok(INOTIFY, said)
        else:
            remedy = f"Run `sudo sysctl {setting}={2 * (need + taken)}`, and keep that in /etc/sysctl.d/."
            yield warning(INOTIFY, f"{said} A repository that gets too few is scanned at each call.", remedy)


def _limits(kind: str) -> list[tuple[int, str]]:
    """Read the machine's limit and the user namespace's, each with the name of its setting."""
    found = []
    for setting in (f"fs.inotify.max_user_{kind}", f"user.max_inotify_{kind}"):
        with suppress(OSError, ValueError):
            found.append((int(Path("/proc/sys", *setting.split(".")).read_text()), setting))
    return found


class _WithoutGit(Admission):
    """Doctor runs no other program. So nothing counts as tracked, and ignore files outside the tree are not read."""

    def _work_tree(self, top: str) -> Folder:
        return Folder(f"{top}/", WorkTree(top, None, self.read_set))


def _folders_in(root: str) -> int:
    """Count the folders that a scan would enter."""
    found = 0
    with suppress(OSError, SatoriError):  # The check of its index says why.
        admission = _WithoutGit(root)
        pending = [admission.top()]
        while pending:
            folder = pending.pop()
            found += 1
            inner = (admission.judge(folder, entry) for entry in folder.entries.values() if _is_folder(entry))
            pending += (verdict for verdict in inner if isinstance(verdict, Folder))
    return found


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False)


def _held_by_others() -> Iterator[int]:
    """Yield the number of watches in each of this user's instances, except the hosts', which count as need."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if process.stat().st_uid != os.getuid() or b"\0satori.host.main\0" in (process / "cmdline").read_bytes():
                continue
            for descriptor in (process / "fd").iterdir():
                with suppress(OSError):
                    if os.readlink(descriptor) == "anon_inode:inotify":
                        yield (process / "fdinfo" / descriptor.name).read_bytes().count(b"inotify wd:")


def check_disk(in_use: Collection[VectorConfig]) -> Iterator[Check]:
    state = Path(state_root())
    parts = ", ".join(f"{name} {megabytes(bytes_under(state / part))}" for part, name in _PARTS.items())
    # A new base is written beside the old one.
    largest = max(map(bytes_under, state.glob("repos/*/")), default=0)
    yield _room(state, f"{state} holds {parts}", "SATORI_HOME", largest)
    stores = map(store_for, in_use)
    folders = {store.place.address: store.address_variable for store in stores if not store.is_remote}
    for path in sorted(folders.keys() - {""}):
        yield _room(Path(path), f"{path} holds {megabytes(bytes_under(Path(path)))}", folders[path], largest)


def _room(folder: Path, use: str, variable: str, largest: int) -> Check:
    there = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not (os.path.isdir(there) and os.access(there, os.W_OK | os.X_OK)):
        said = f"{there} is not a folder that you can write to."
        return failure(DISK, said, f"Make it one, or set {variable} to another.")
    free = shutil.disk_usage(there).free
    said = f"{use}; {megabytes(free)} free."
    remedy = f"Free some space (`satori list` shows the indexes, `satori clear` drops one), or move {variable}."
    if free < MIN_FREE_BYTES:
        return failure(DISK, f"{said} That is too little to index in.", remedy)
    if free < max(AMPLE_FREE_BYTES, largest):
        return warning(DISK, f"{said} A rebuild or an upgrade may not fit.", remedy)
    return ok(DISK, said)
