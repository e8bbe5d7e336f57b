"""Says which of the files in a history may be read or named. Today's rules decide, also for files that are gone."""

import os

from satori.history.checkout import Checkout
from satori.source.admission import Admission, Folder
from satori.source.deleted import DeletedFileAdmission
from satori.source.reading import SourceFile
from satori.source.reasons import Skip

# A commit is not found by a file that is left out for one of these. It is by a picture or a lock file.
_HIDDEN = ("secret", "version_control", "state", "notes", "excluded", "satoriignore", "gitignore")


class PastAdmission(DeletedFileAdmission):
    """Its methods take paths from the top level."""

    def __init__(self, checkout: Checkout) -> None:
        super().__init__(checkout.root)
        self._checkout = checkout

    def readable(self, path: str) -> SourceFile | None:
        from_root = self._checkout.from_root(path)
        return self.admitted(from_root) if from_root else None

    def is_hidden(self, path: str) -> bool:
        from_root = self._checkout.from_root(path)
        verdict = self.verdict(from_root) if from_root else None
        return verdict is None or (isinstance(verdict, Skip) and verdict.reason in _HIDDEN)

    def _is_tracked(self, folder: Folder, entry: os.DirEntry[str]) -> bool:
        """A file that was committed by mistake, and has been removed and ignored since, stays withheld."""
        return Admission._is_tracked(self, folder, entry)
