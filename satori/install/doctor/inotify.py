"""The kernel's limits on inotify, against what the indexed repositories need and other programs hold."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from satori.indexing import catalog
from satori.install.doctor.check import Check, ok, warning
from satori.models.runtime import Runtime
from satori.store.generations import Generations
from satori.store.manifest import NewerFormat, Part, damaged_files
from satori.store.tables import DELETED, read_table

NAME = "inotify"


def check_inotify(in_use: Collection[Runtime]) -> Iterator[Check]:
    if sys.platform != "linux":
        yield ok(NAME, "This system has none, so each call scans the repository.")
        return
    wanted = (folder for folder, label in catalog.indexes() if label.runtime in in_use and os.path.isdir(label.root))
    folders = [_folders_in(folder) for folder in wanted] or [1]  # The first repository will need some.
    held = list(_held_by_others())
    for kind, need, taken in (("watches", sum(folders), sum(held)), ("instances", len(folders), len(held))):
        if not (limits := _limits(kind)):
            yield warning(NAME, f"The limit on {kind} cannot be read.", "`satori status` says if edits are watched.")
            continue
        limit, setting = min(limits, key=lambda pair: pair[0])
        said = f"{kind.title()}: Satori needs at least {need:,}, other programs hold {taken:,}, the limit is {limit:,}."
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


def _folders_in(index: Path) -> int:
    """Those on the way to an indexed file. Any without one are watched too, but only a walk could count them."""
    skips: dict[str, str] = {}
    generations = Generations(index)
    with suppress(OSError, NewerFormat):
        manifest, _ = generations.read()
        for info in manifest.segments if manifest else ():
            folder = generations.folder_of(info)
            if not damaged_files(folder, info, Part.FACTS):
                files = read_table(folder / "files.arrow")
                skips.update(zip(files["path"].to_pylist(), files["skip"].to_pylist(), strict=True))
    holders = {os.path.dirname(path) for path, skip in skips.items() if skip != DELETED}
    return len({above for holder in holders for above in PurePosixPath(holder, "file").parents}) or 1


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
