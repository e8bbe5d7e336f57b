"""The kernel's limits on inotify, against what the indexed repositories need and other programs hold."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from satori.core.errors import SatoriError
from satori.index import catalog
from satori.install.doctor.check import Check, ok, warning
from satori.models.vector_config import VectorConfig
from satori.source.admission import Admission, Folder
from satori.source.git import WorkTree

NAME = "inotify"


def check_inotify(in_use: Collection[VectorConfig]) -> Iterator[Check]:
    if sys.platform != "linux":
        yield ok(NAME, "This system has none, so each call scans the repository.")
        return
    wanted = (
        label.root for _, label in catalog.indexes() if label.vector_config in in_use and os.path.isdir(label.root)
    )
    folders = [_folders_in(root) for root in wanted] or [1]  # The first repository will need some.
    held = list(_held_by_others())
    for kind, need, taken in (("watches", sum(folders), sum(held)), ("instances", len(folders), len(held))):
        if not (limits := _limits(kind)):
            yield warning(NAME, f"The limit on {kind} cannot be read.", "`satori status` says if edits are watched.")
            continue
        limit, setting = min(limits, key=lambda pair: pair[0])
        said = f"{kind.title()}: Satori needs about {need:,}, other programs hold {taken:,}, the limit is {limit:,}."
        if need + taken <= limit:
            yield ok(NAME, said)
        else:
            remedy = f"Run `sudo sysctl {setting}={2 * (need + taken)}`, and keep that in /etc/sysctl.d/."
            yield warning(NAME, f"{said} A repository that gets too few is scanned at each call.", remedy)


def _limits(kind: str) -> list[tuple[int, str]]:
    """The machine's, and the user namespace's."""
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
    """Each that a scan would enter."""
    found = 0
    with suppress(OSError, SatoriError):  # The check of its index says why.
        admission = _WithoutGit(root)
        pending = [admission.top()]
        while pending:
            folder, found = pending.pop(), found + 1
            inner = (admission.judge(folder, entry) for entry in folder.entries.values() if _is_folder(entry))
            pending += (verdict for verdict in inner if isinstance(verdict, Folder))
    return found


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False)


def _held_by_others() -> Iterator[int]:
    """The watches of each instance of this user's. A host's own are part of the need."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if process.stat().st_uid != os.getuid() or b"\0satori.host.main\0" in (process / "cmdline").read_bytes():
                continue
            for descriptor in (process / "fd").iterdir():
                with suppress(OSError):
                    if os.readlink(descriptor) == "anon_inode:inotify":
                        yield (process / "fdinfo" / descriptor.name).read_bytes().count(b"inotify wd:")
