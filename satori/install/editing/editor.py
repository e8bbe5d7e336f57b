"""Carries out edits of files, or only rehearses them."""

from collections.abc import Callable
from pathlib import Path

from satori.install.editing import files, in_place
from satori.install.editing.diff import diff
from satori.install.editing.syntax import Refused

# An edit maps a file's text to its new text. None stands for no file.
Edit = Callable[[str | None], str | None]

_ATTEMPTS = 5


class Editor:
    def __init__(self, rehearsal: bool, before_writing: Callable[[], object] = lambda: None) -> None:
        self.diffs: list[str] = []  # Only a rehearsal collects these.
        self._rehearsal = rehearsal
        self._before_writing = before_writing
        self._rehearsed: dict[Path, bytes | None] = {}

    def read(self, path: Path) -> str | None:
        raw = self._bytes(path)
        return None if raw is None else files.decode(raw).text

    def change(self, path: Path, edit: Edit, ours: str, mode: int = 0o666) -> bool:
        """Apply the edit and return whether the file changed, or raise Refused.

        The edit is made again if another program writes meanwhile. `ours` holds the words that a diff may show.
        """
        self.recover(path)
        for _ in range(_ATTEMPTS):
            raw = self._bytes(path)
            content = files.decode(raw or b"")
            old = None if raw is None else content.text
            new = edit(old)
            if new == old:
                return False
            data = None if new is None else content.encode(new)
            try:
                files.check_writable(path)
                if self._rehearsal:
                    self._rehearsed[path.resolve()] = data
                    self.diffs.append(diff(path, old, new, ours))
                    return True
                self._before_writing()
                if files.replace(path, raw, data, mode):
                    return True
            except OSError as error:
                raise Refused(f"cannot be written: {error.strerror}. Check the disk and its folder") from None
        raise Refused("keeps being changed by another program. Close that")

    def recover(self, path: Path) -> None:
        """Put right what an interrupted edit left, or raise Refused."""
        try:
            if not self._rehearsal:
                in_place.recover(path)
        except OSError as error:
            raise Refused(f"cannot be restored: {error.strerror}. Check the disk and its folder") from None

    def _bytes(self, path: Path) -> bytes | None:
        """Read the file as it would be after recovery and the rehearsed edits, which a rehearsal does not write."""
        raw = files.read(path)
        if (original := in_place.original_of(path)) is not None:
            raw = original
        return self._rehearsed.get(path.resolve(), raw) if self._rehearsed else raw
