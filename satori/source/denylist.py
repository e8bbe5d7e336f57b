"""Applies the built-in rules of profiles/denylist.toml."""

import functools
import os
import re
from collections.abc import Collection, Mapping
from typing import Any

from satori import profiles
from satori.source.filetypes import NAMES_REMEMBERED
from satori.source.patterns import Patterns
from satori.source.reasons import Skip

# A folder for a Ruby engine or its version, a packed gem, or a gem from git with its commit.
_OF_BUNDLER = re.compile(r"(?:j|truffle)?ruby|\d+\.\d+\.\d+|.+\.gem|.+-[0-9a-f]{12}")
# What editors and people add to the name of a copy.
_BACKUP = re.compile(r"^#|(?:[~#]|\.(?:bak|backup|old|orig|save|tmp)| copy)+$")
_WORD_BREAK = re.compile(r"[-_. ]")


class SecretPaths:
    """Recognises a file or folder that holds secrets by its path. The names are under [secret]."""

    def __init__(self, table: dict[str, Any]) -> None:
        self._folders = frozenset(table["folders"].split())
        self._names = Patterns(table["names"].split())
        self._paths = tuple(f"/{path}" for path in table["paths"].split())
        self._names_in_paths = frozenset(path.rpartition("/")[2] for path in self._paths)
        data = table["data"]
        words = "|".join(data["words"].split())
        self._data_stem = re.compile(rf"(?:.*[-_. ])?(?:{words})(?:\..*)?|(?:secrets|credentials)[-_].*")
        self._data_names = frozenset(data["names"].split())
        self._data_extensions = frozenset(data["extensions"].split())
        self._harmless_words = frozenset(data["unless_words"].split())
        self._harmless_folders = frozenset(data["unless_folders"].split())
        self._classify_name = functools.lru_cache(NAMES_REMEMBERED)(self._classify)

    def has_folder(self, name: str) -> bool:
        return name.lower() in self._folders

    def has_file(self, root: str, path: str, name: str) -> bool:
        """Say whether a file holds secrets. `path` is from `root`, and ends in `name`."""
        original, is_listed, is_secret_data = self._classify_name(name)
        if is_listed:
            return True
        if not is_secret_data and original not in self._names_in_paths:
            return False
        folders = path.removesuffix(name).lower()
        if f"{root.lower()}/{folders}{original}".endswith(self._paths):
            return True
        return is_secret_data and self._harmless_folders.isdisjoint(folders.split("/"))

    def _classify(self, name: str) -> tuple[str, bool, bool]:
        """Return the name that this may be a copy of, whether it is listed, and whether it reads as secret data."""
        name = _BACKUP.sub("", name.lower())
        pattern = self._names.match(name, name, False)
        return name, pattern is not None and not pattern.negated, self._is_secret_data(name)

    def _is_secret_data(self, name: str) -> bool:
        stem, _, extension = name.rpartition(".")
        if extension not in self._data_extensions:
            return False
        if name in self._data_names:
            return True
        return bool(self._data_stem.fullmatch(stem)) and self._harmless_words.isdisjoint(_WORD_BREAK.split(stem))


class Denylist:
    def __init__(self) -> None:
        data = profiles.load("denylist")
        rules = [(text, reason) for reason, texts in data["always"].items() for text in texts.split()]
        self.secrets = SecretPaths(data["secret"])
        self._caches = frozenset(data["caches"].split())
        self._vendor_folders = frozenset(data["vendor"]["folders"].split())
        self._vendor_markers = Patterns(data["vendor"]["markers"].split())
        self._crate_marker: str = data["vendor"]["marker_of_each"]
        self._bundler_folders = frozenset(data["vendor"]["bundler"].split())
        self._always = Patterns(text for text, _ in rules)
        self._reasons = [reason for _, reason in rules]
        self._markers: dict[str, str] = data["marked_by"]
        self._output = frozenset(data["output"]["folders"].split())
        self._manifests = frozenset(data["output"]["manifests"].split())
        self.always = functools.lru_cache(NAMES_REMEMBERED)(self._match_always)

    def _match_always(self, name: str, is_folder: bool) -> Skip | None:
        pattern = self._always.match(name, name.lower(), is_folder)
        if pattern is None or (is_folder and not pattern.folders_only):
            return None
        return Skip(self._reasons[pattern.line - 1], f"built-in rule `{pattern.text}`")

    def is_binary_or_cache(self, name: str, is_folder: bool) -> bool:
        """Tell by its name an entry in which nobody looks for text."""
        if is_folder:
            return name in self._caches
        skip = self.always(name, False)
        return skip is not None and skip.reason in ("binary", "database")

    def installed(self, folder: os.DirEntry[str], children: Mapping[str, os.DirEntry[str]]) -> Skip | None:
        """Recognise a vendor folder that a package manager filled."""
        name = folder.name
        if name in self._bundler_folders and folder.path.endswith(f"/vendor/{name}") and _is_bundlers(children):
            return Skip("dependency", f"Bundler filled vendor/{name}/", depends_on_content=True)
        if name.lower() not in self._vendor_folders:
            return None
        for child in sorted(children):
            if self._vendor_markers.match(child, child, True):
                return Skip("dependency", f"{name}/ holds {child}", depends_on_content=True)
        crates = [child.path for child in children.values() if child.is_dir(follow_symlinks=False)]
        if crates and all(os.path.lexists(f"{crate}/{self._crate_marker}") for crate in crates):
            return Skip("dependency", f"Cargo filled {name}/", depends_on_content=True)
        return None

    def unless_tracked(self, name: str, beside_manifest: bool, children: Collection[str]) -> Skip | None:
        """Recognise a folder of build output, which is left out unless git tracks it.

        The rule that does not depend on the folder's content comes first, since nothing inside it is watched.
        """
        if name in self._output and beside_manifest:
            return Skip("generated", f"{name}/ is untracked, beside a project's manifest")
        for marker, reason in self._markers.items():
            if marker in children:
                return Skip(reason, f"{name}/ holds {marker}", depends_on_content=True)
        return None

    def has_manifest(self, names: Collection[str]) -> bool:
        return any(name in names for name in self._manifests)


def _is_bundlers(children: Collection[str]) -> bool:
    return any(_OF_BUNDLER.fullmatch(name) for name in children)


denylist = functools.cache(Denylist)
