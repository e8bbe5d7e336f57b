"""Rewrites the absolute paths in `include` and `exclude` as gitignore patterns."""

import os
import re

from satori.source import git
from satori.source.patterns import Patterns
from satori.source.stamps import ReadSet

_FROM_FIRST_WILDCARD = re.compile(r"/[^/]*[*?\[].*")


def anchored_at_root(patterns: Patterns, root: str, read_set: ReadSet) -> Patterns:
    """Rewrite each absolute path that leads into the root as a pattern that is anchored there."""
    written = [pattern.text for pattern in patterns.patterns]
    anchored = [_anchored(text, root, read_set) for text in written]
    return patterns if anchored == written else Patterns(anchored)


def _anchored(text: str, root: str, read_set: ReadSet) -> str:
    negation = "!" if text.startswith("!") else ""
    path = text.removeprefix(negation)
    if path.startswith("~/"):
        path = os.path.expanduser(path)
    split = _split_at_root(path, root) if path.startswith("/") else None
    if split is None:
        return text
    folder, rest = split
    # In a root called /app, `/app/models` is also gitignore's way to name /app/app/models. If that exists, it is meant.
    if read_set.exists(root + folder + _FROM_FIRST_WILDCARD.sub("", rest).rstrip("/")):
        return text
    return negation + rest


def _split_at_root(path: str, root: str) -> tuple[str, str] | None:
    """Split off the start of a path that names the root, also through a link or as another of its work trees."""
    for slash in re.finditer(r"(?<=.)/(?=[^/])", path):
        folder = path[: slash.start()]
        rest = path[slash.start() :]
        if not os.path.isdir(folder):
            break
        if os.path.realpath(folder) == root:
            return folder, rest
        is_above_root = path.startswith(f"{root}/")  # A work tree can lie inside another.
        repository = None if is_above_root else git.common_dir(folder)
        if repository and repository == git.common_dir(root):
            return folder, rest
    return None
