"""Splits the text of a symbol id into its file and its qualified name.

Both parts can hold `::` themselves, so the files that exist decide where an id is split.
"""

import os
from collections.abc import Callable

from satori.core.ids import SEPARATOR
from satori.source.filetypes import OTHER, language_of

_MAX_SEPARATORS = 32  # In one path. Each costs a look-up, and a pasted text can have thousands.

IsFile = Callable[[str], bool]


def split_id(written: str, is_file: IsFile | None = None) -> tuple[str, str]:
    """Return the path and the qualified name, which is empty for a file.

    The path is the longest that `is_file` accepts. For a file that is gone or still to come, it is the shortest that
    is named like a file of some language, or else the shortest of all.
    """
    paths = possible_paths(written)
    if len(paths) == 1:
        return written, ""
    path = next(filter(is_file, reversed(paths)), None) if is_file else None
    if path is None:
        path = next(filter(_has_language, paths), paths[0])
    return path, written[len(path) + len(SEPARATOR) :]


def possible_paths(written: str) -> list[str]:
    """List what may be the path of an id, the shortest first. The last is all of it."""
    paths: list[str] = []
    end = written.find(SEPARATOR)
    while end >= 0 and len(paths) <= _MAX_SEPARATORS:
        paths.append(written[:end])
        end = written.find(SEPARATOR, end + 1)  # A name can end with a colon, so separators may overlap.
    return [*paths, written]


def files_in(*folders: str) -> IsFile:
    """Make the test for paths from any of these folders, as they are on disk."""
    return lambda path: any(os.path.isfile(os.path.join(folder, path)) for folder in folders)


def _has_language(path: str) -> bool:
    return language_of(path.rpartition("/")[2]) != OTHER
