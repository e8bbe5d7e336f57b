"""Rewrites a file that cannot be replaced: one with hard links, a mount of its own, or an owner that we cannot give.

Such a write is not atomic. So both texts are on disk beside the file, whole and synced, for as long as it lasts.
"""

import glob
import os
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from satori.install.editing.syntax import Refused
from satori.source.encoding import EditableText, editable_text
from satori.store.disk import new_id, sync

_OLD, _NEW = "old", "new"


def draft_for(target: Path) -> Path:
    return _beside(target, f"{new_id()}.tmp")


def rewrite(target: Path, old: bytes, new: bytes) -> None:
    # Blanks cover the rest of a longer old text, so the file also parses between the write and the cut.
    padded = _padded(new, len(old))
    try:
        _keep(target, _NEW, padded)
        _keep(target, _OLD, old)  # From here on, `recover` undoes the write.
        _overwrite(target, padded, len(new))
    except OSError:
        with suppress(OSError, Refused):
            recover(target)
        raise
    _clear(target)


def original_of(path: Path) -> bytes | None:
    """Return what the file held before a rewrite that did not end. Raise Refused if it has been edited since."""
    target = Path(os.path.realpath(path))
    try:
        old = _beside(target, _OLD).read_bytes()
        new = _beside(target, _NEW).read_bytes()
        now = target.read_bytes()
    except OSError:
        return None
    # After a power cut, what never reached the disk may read as zeros.
    is_a_mixture = all(byte in (was, meant, 0) for byte, was, meant in zip_longest(now, old, new) if byte is not None)
    if not is_a_mixture:
        raise Refused(
            "has changed since Satori was interrupted in rewriting it. "
            f"Compare it with its earlier text in {_beside(target, _OLD)}, delete that"
        )
    return old


def recover(path: Path) -> None:
    """Undo a rewrite that did not end, and delete what an interrupted edit left beside the file."""
    target = Path(os.path.realpath(path))
    if (old := original_of(target)) is not None:
        _overwrite(target, old, len(old))
    if target.exists():  # Otherwise the copies are all that is left.
        _clear(target)


def _beside(target: Path, ending: str) -> Path:
    return target.with_name(f".{target.name}.satori-{ending}")


def _padded(data: bytes, size: int) -> bytes:
    blank = " ".encode((editable_text(data) or EditableText()).encoding)
    return data + blank * ((size - len(data)) // len(blank))


def _keep(target: Path, ending: str, data: bytes) -> None:
    """Save a copy, which gets its name only once it is whole. It may hold credentials, so only the user can read it."""
    draft = draft_for(target)
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(_beside(target, ending))
    with suppress(OSError):  # Some file systems cannot sync a folder.
        sync(target.parent)


def _overwrite(target: Path, data: bytes, size: int) -> None:
    with target.open("r+b") as file:
        file.write(data)
        file.flush()
        file.truncate(size)
        os.fsync(file.fileno())


def _clear(target: Path) -> None:
    drafts = target.parent.glob(glob.escape(f".{target.name}.satori-") + "*.tmp")
    for copy in (_beside(target, _OLD), _beside(target, _NEW), *drafts):
        if os.path.lexists(copy):
            copy.unlink()
