"""Applies the rules of admission to a file that git had and the work tree no longer has."""

import os
from typing import cast

from satori.source.admission import Admission, Folder, Verdict
from satori.source.reading import SourceFile


class _Entry:
    """Stands in for `os.DirEntry`, as far as the rules look at one."""

    def __init__(self, folder: Folder, name: str, is_folder: bool) -> None:
        self.name = name
        self.path = folder.path + name
        self._is_folder = is_folder

    def is_dir(self, follow_symlinks: bool) -> bool:
        return self._is_folder

    def is_file(self, follow_symlinks: bool) -> bool:
        return not self._is_folder

    def stat(self, follow_symlinks: bool) -> os.stat_result:
        return os.stat_result((0,) * 10)


class DeletedFileAdmission(Admission):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._folders: dict[str, Verdict] = {"": self.top()}

    def admitted(self, path: str) -> SourceFile | None:
        """Say what the file would be if it were put back. A script that only its first line gives away is missed."""
        verdict = self.verdict(path)
        return verdict if isinstance(verdict, SourceFile) else None

    def verdict(self, path: str) -> Verdict | None:
        """Judge a file as if it were put back. Return None for a path that no file can have."""
        names = path.split("/")
        if {"", ".", ".."}.intersection(names):
            return None
        prefix = ""
        for name in names[:-1]:
            outer = self._folders[prefix]
            prefix += f"{name}/"
            if prefix not in self._folders:
                self._folders[prefix] = self._inside(outer, name, True)
        return self._inside(self._folders[prefix], names[-1], False)

    def _inside(self, outer: Verdict, name: str, is_folder: bool) -> Verdict:
        if not isinstance(outer, Folder):
            return outer
        return self.judge(outer, cast("os.DirEntry[str]", _Entry(outer, name, is_folder)))

    def _is_tracked(self, folder: Folder, entry: os.DirEntry[str]) -> bool:
        return True

    def _list(self, path: str) -> dict[str, os.DirEntry[str]]:
        return super()._list(path) if os.path.isdir(path) and not os.path.islink(path) else {}
