"""Ties approvals of format 1, which were of ids, to the texts that the notes had at the upgrade.

A record does not say where its repository is. So every record is first given the time of the upgrade, and those of
indexed repositories are then finished at once. Any other is finished when its repository is next opened, with the
notes that have not been written since that time.
"""

import os
from collections.abc import Iterator
from contextlib import suppress

from satori.core.errors import SatoriError
from satori.extract.notes.front_matter import Broken
from satori.extract.notes.note import MAX_BYTES, Note, wording_of
from satori.index import catalog
from satori.notes.folder import has_notes_folder
from satori.notes.trust import editing_trust, read_trust, recorded_keys
from satori.notes.writing import parse_file
from satori.source.admission import NOTES_FOLDER
from satori.source.identity import repository_key, worktree_roots
from satori.source.notes import is_note_name
from satori.source.reading import read_bytes


def carry_over_all() -> None:
    """Migrate every record. One that cannot be read or saved is passed by, and reported when its notes are used."""
    waiting = set()
    for key in recorded_keys():
        with suppress(SatoriError, OSError):
            if read_trust(key).carried_ids:
                with editing_trust(key):  # Saving it fixes the time of the upgrade.
                    waiting.add(key)
    if not waiting:
        return
    for root in {label.root for _, label in catalog.indexes()}:
        with suppress(SatoriError, OSError):
            if repository_key(root) in waiting:
                carry_over(root)


def carry_over(root: str) -> None:
    """Finish the record of one repository, from the notes in all of its worktrees."""
    with editing_trust(repository_key(root)) as trust:
        if not trust.carried_ids:
            return
        for worktree in reversed(worktree_roots(root)):  # The last text to be approved is that of `root` itself.
            for note, body in _notes_unchanged_since(worktree, trust.upgraded_ns):
                if note.id in trust.carried_ids and note.status == "active":
                    trust.approve(wording_of(note, body))
        trust.carried_ids = set()
        trust.upgraded_ns = 0


def _notes_unchanged_since(root: str, time_ns: int) -> Iterator[tuple[Note, str]]:
    """Yield the notes whose inode has not changed since then. No program can set that time, and a move keeps it."""
    with suppress(SatoriError, OSError):
        if not has_notes_folder(root):
            return
        for folder, folders, names in os.walk(f"{root}/{NOTES_FOLDER}"):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for name in filter(is_note_name, names):
                with suppress(Broken, OSError):
                    raw = read_bytes(f"{folder}/{name}", MAX_BYTES + 1)
                    if os.lstat(f"{folder}/{name}").st_ctime_ns <= time_ns:
                        yield parse_file(raw, name)
