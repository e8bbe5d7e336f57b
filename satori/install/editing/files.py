"""Reads and replaces a user's text file, keeping its encoding, links, mode and owner."""

import errno
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from satori.install.editing import in_place
from satori.install.editing.syntax import Refused
from satori.source.encoding import EditableText, editable_text
from satori.store.disk import sync


def decode(raw: bytes) -> EditableText:
    if (editable := editable_text(raw)) is None:
        raise Refused("is not a text file. Save it as UTF-8")
    return editable


def read(path: Path) -> bytes | None:
    """Return the file's bytes, or None if there is no such file."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise Refused("is not a regular file. Move it away")
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Refused(f"cannot be read: {error.strerror}. Check its permissions and links") from None


def check_writable(path: Path) -> None:
    nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
    which = "is" if nearest == path else f"is below {nearest}, which is"
    if not nearest.exists():
        raise Refused(f"{which} a link to nothing. Restore its target or remove the link")
    if nearest != path and not nearest.is_dir():
        raise Refused(f"{which} not a folder. Move that away")
    # The mode counts for root too: it says that the file is not to be changed.
    if not (nearest.stat().st_mode & stat.S_IWUSR and os.access(nearest, os.W_OK)):
        raise Refused(f"{which} read-only. Make it writable")


def replace(path: Path, old: bytes | None, new: bytes | None, mode: int) -> bool:
    """Replace the file's content, or return False and do nothing if it no longer holds `old`.

    If `new` is None, the file is deleted. `mode` applies only to a file that is created.
    """
    if new is None:
        unchanged = read(path) == old
        if unchanged:
            path.unlink()
        return unchanged
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = in_place.draft_for(target)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode if old is None else 0o600), "wb") as file:
            can_stand_in = old is None or _imitate(target, draft)
            file.write(new)
            file.flush()
            os.fsync(file.fileno())
        if read(path) != old:
            return False
        if can_stand_in and _renamed(draft, target):
            with suppress(OSError):  # Some file systems cannot sync a folder.
                sync(target.parent)
            return True
    finally:
        draft.unlink(missing_ok=True)
    in_place.rewrite(target, old or b"", new)
    return True


def _imitate(target: Path, draft: Path) -> bool:
    """Give the draft the target's owner and mode, and return whether it can take the target's place.

    It cannot if the target has hard links, or an owner that we cannot give.
    """
    try:
        status = target.stat()
        if (status.st_uid, status.st_gid) != (draft.stat().st_uid, draft.stat().st_gid):
            os.chown(draft, status.st_uid, status.st_gid)
        shutil.copystat(target, draft)  # This copies extended attributes too. Writing then renews the time.
    except (PermissionError, FileNotFoundError):
        return False
    return status.st_nlink == 1


def _renamed(draft: Path, target: Path) -> bool:
    try:
        draft.replace(target)
    except OSError as error:
        if error.errno != errno.EBUSY:  # EBUSY means that the file is mounted by itself, as into a container.
            raise
        return False
    return True
