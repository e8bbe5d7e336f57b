"""Finds the root that a path belongs to."""

import functools
import os
from contextlib import suppress

from satori.core.errors import Denied, Invalid
from satori.core.one_look import asked_once
from satori.core.paths import is_inside
from satori.index.catalog import is_explicit
from satori.launcher.state import home_folder, state_root
from satori.source import git
from satori.source.admission import NOTES_FOLDER, Admission
from satori.source.reasons import Skip


def _off_limits(folder: str) -> str:
    """Describe the folder if it can never be a root, and otherwise return an empty string."""
    if folder == "/":
        return "the whole file system"
    if folder == home():
        return "the home folder"
    return "Satori's own state" if is_inside(folder, _own_folders()[1]) else ""


@functools.cache
def _own_folders() -> tuple[str, str]:
    """Return the home folder and the state root."""
    return home_folder(), state_root()


def home() -> str:
    return _own_folders()[0]


def holds_home(folder: str) -> bool:
    """Say whether this is the home folder, or one above it."""
    return is_inside(home(), folder)


def work_tree_of(folder: str) -> str | None:
    """Return the top level of the nearest git work tree at or above the folder."""
    return folder if git.git_dir(folder) else git.top_level_above(folder)


def check_root(root: str) -> None:
    if what := _off_limits(root):
        raise Denied(f"{root} is {what}, which is never indexed. Pass a repository's folder as `path`.")
    if skip := Admission.refuses_as_root(root):
        raise Denied(f"{root} is never indexed: {skip.explain()}.")


@asked_once
def is_root(folder: str) -> bool:
    """Say whether the folder is an explicit root, or a git top level other than a submodule's."""
    marked = (git.git_dir(folder) and not git.is_submodule(folder)) or is_explicit(folder)
    return marked and not _off_limits(folder)


def admits(root: str, folder: str) -> bool:
    if folder == root:
        return True
    with suppress(OSError, Invalid):  # With a broken satori.toml it stays the root, so that the error is reported.
        return not isinstance(Admission(root).explain(folder[len(root) + 1 :]), Skip)
    return True


def root_of(folder: str) -> str:
    """Return the nearest explicit root or git top level that admits `folder`, or else `folder` itself."""
    notes = f"{folder}/".find(f"/{NOTES_FOLDER}/")
    if notes > 0:  # Notes belong to the root whose code they are about.
        folder = folder[:notes]
    candidate = folder
    while not _off_limits(candidate):
        if is_root(candidate) and admits(candidate, folder):
            return candidate
        candidate = os.path.dirname(candidate)
    return folder
