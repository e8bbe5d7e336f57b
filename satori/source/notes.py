"""Admits the files of a notes folder, which is a root of its own: all its Markdown, whatever ignore files say.

As a root it gets generations, freshness and repair from the same code as a repository, and its words do not affect the
code's BM25 statistics.
"""

import os
from collections.abc import Callable

from satori.source import git
from satori.source.admission import NOTES_FOLDER, Admission, Folder, Verdict
from satori.source.config import Config, default_config
from satori.source.reading import NOTE, SourceFile
from satori.source.reasons import Skip


def is_note_name(name: str) -> bool:
    """Say whether a file of this name is a note. Hidden files are drafts, ours or an editor's."""
    return name.lower().endswith((".md", ".markdown")) and name[0] != "." and name.lower() != "readme.md"


def admission_of(root: str, before_listing: Callable[[str], None]) -> Admission:
    if root.endswith(f"/{NOTES_FOLDER}"):
        return _NotesAdmission(root, before_listing)
    return Admission(root, before_listing)


class _NotesAdmission(Admission):
    def _read_config(self) -> Config:
        return default_config()

    def top(self) -> Folder:
        return self._folder(self.root)

    def _judge(self, folder: Folder, entry: os.DirEntry[str]) -> Verdict:
        if entry.is_dir(follow_symlinks=False) and entry.name[0] != "." and entry.name.isprintable():
            return self._folder(entry.path)
        if not is_note_name(entry.name):
            return Skip("profile")
        return self._unusable(entry, False) or SourceFile(entry.path[len(self.root) + 1 :], NOTE)

    def _folder(self, path: str) -> Folder:
        tree = self._trees.setdefault((self.root, None), git.WorkTree(self.root, None, self.read_set))
        return Folder(f"{path}/", tree, self._list(path))
