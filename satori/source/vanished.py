"""The rules of admission, for a file that git had and the work tree has no more."""

import os
from typing import cast

from satori.source.admission import Admission, Folder
from satori.source.reading import SourceFile
from satori.source.reasons import Skip


class _Entry:
    """As much of a directory entry as the rules look at."""

    def __init__(self, folder: Folder, name: str, is_folder: bool) -> None:
        self.name, self.path, self._is_folder = name, folder.path + name, is_folder

    def is_dir(self, follow_symlinks: bool) -> bool:
        return self._is_folder

    def is_file(self, follow_symlinks: bool) -> bool:
        return not self._is_folder

    def stat(self, follow_symlinks: bool) -> os.stat_result:
        return os.stat_result((0,) * 10)


class Vanished(Admission):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._folders: dict[str, Folder | SourceFile | Skip] = {"": self.top()}

    def admitted(self, path: str) -> SourceFile | None:
        """What it would be if it were put back. A script that only its first line gives away is not recognised."""
        *folders, name = names = path.split("/")
        if {"", ".", ".."}.intersection(names):
            return None
        verdict, prefix = self._folders[""], ""
        for folder in folders:
            if (prefix := f"{prefix}{folder}/") not in self._folders:
                self._folders[prefix] = self._inside(verdict, folder, True)
            verdict = self._folders[prefix]
        return found if isinstance(found := self._inside(verdict, name, False), SourceFile) else None

    def _inside(self, outer: Folder | SourceFile | Skip, name: str, is_folder: bool) -> Folder | SourceFile | Skip:
        if not isinstance(outer, Folder):
            return outer
        return self.judge(outer, cast("os.DirEntry[str]", _Entry(outer, name, is_folder)))

    def _is_tracked(self, folder: Folder, entry: os.DirEntry[str]) -> bool:
        return True

    def _list(self, path: str) -> dict[str, os.DirEntry[str]]:
        return super()._list(path) if os.path.isdir(path) and not os.path.islink(path) else {}
