"""Says which of the files that are not indexed may hold text, and which of those an exact search may read."""

import os
from collections.abc import Callable, Iterator

from satori.source.admission import Admission, Folder
from satori.source.denylist import denylist
from satori.source.ignore_files import deciding_rule
from satori.source.reading import SourceFile
from satori.source.reasons import Skip, unreadable

_NO_TEXT_OF_THE_ROOT = frozenset(("version_control", "state", "special_file", "worktree", "binary", "database"))
_FOR_ITS_KIND = frozenset(
    ("profile", "too_large", "dependency", "generated", "lock_file", "bundle", "source_map", "snapshot", "log")
)


def may_hold_text(name: str, is_folder: bool, skip: Skip) -> bool:
    return skip.reason not in _NO_TEXT_OF_THE_ROOT and not denylist().is_binary_or_cache(name, is_folder)


def may_be_read(path: str, skip: Skip) -> bool:
    """Allow what is left out for its kind, and never what somebody chose to keep out.

    A folder that git ignores is mostly output or packages. A single file that it ignores is often private settings.
    """
    return skip.reason in _FOR_ITS_KIND or (skip.reason == "gitignore" and path.endswith("/"))


class LeftOutAdmission(Admission):
    """Admits the files inside a left-out folder that may be read. Secrets, `exclude` and .satoriignore still hold."""

    def walk(self, path: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Skip | None]]:
        """Yield the `wanted` entries below a folder that may hold text, each with what else leaves it out."""
        try:
            top = self.explain(path)
        except OSError as error:
            top = unreadable(error)
        if isinstance(top, Skip) and may_hold_text("", True, top):
            yield path, top
        pending = [top] if isinstance(top, Folder) else []
        while pending:
            folder = pending.pop()
            for name, entry in sorted(folder.entries.items()):
                is_folder = entry.is_dir(follow_symlinks=False)
                inner = entry.path[len(self.root) + 1 :] + ("/" if is_folder else "")
                if not wanted(inner) or denylist().is_binary_or_cache(name, is_folder):
                    continue
                verdict = self.judge(folder, entry)
                if isinstance(verdict, Folder):
                    pending.append(verdict)
                elif isinstance(verdict, SourceFile):
                    yield inner, None
                elif may_hold_text(name, is_folder, verdict):
                    yield inner, verdict

    def _ignored(self, folder: Folder, entry: os.DirEntry[str], is_folder: bool) -> tuple[Skip | None, Skip | None]:
        if folder.only_included:
            return folder.only_included, None
        ours = deciding_rule(folder.satoriignores, entry.path, entry.name, is_folder)
        if ours and ours.ignores:
            return Skip("satoriignore", ours.description), None
        return None, None

    def _tool_output(
        self, folder: Folder, entry: os.DirEntry[str], children: dict[str, os.DirEntry[str]]
    ) -> Skip | None:
        return None
