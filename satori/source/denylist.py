"""The built-in rules of profiles/denylist.toml."""

import functools
import os
import re
from collections.abc import Collection, Mapping

from satori import profiles
from satori.source.filetypes import NAMES_REMEMBERED
from satori.source.patterns import Patterns
from satori.source.reasons import Skip
from satori.source.secret_files import Secrets

# A folder for a Ruby engine or its version, a packed gem, or a gem from git with its commit.
_OF_BUNDLER = re.compile(r"(?:j|truffle)?ruby|\d+\.\d+\.\d+|.+\.gem|.+-[0-9a-f]{12}")


class Denylist:
    def __init__(self) -> None:
        data = profiles.load("denylist")
        rules = [(text, reason) for reason, texts in data["always"].items() for text in texts.split()]
        self.secrets = Secrets(data["secret"])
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
            return Skip("dependency", f"Bundler filled vendor/{name}/", fickle=True)
        if name.lower() not in self._vendor_folders:
            return None
        for child in sorted(children):
            if self._vendor_markers.match(child, child, True):
                return Skip("dependency", f"{name}/ holds {child}", fickle=True)
        crates = [child.path for child in children.values() if child.is_dir(follow_symlinks=False)]
        if crates and all(os.path.lexists(f"{crate}/{self._crate_marker}") for crate in crates):
            return Skip("dependency", f"Cargo filled {name}/", fickle=True)
        return None

    def unless_tracked(self, name: str, beside_manifest: bool, children: Collection[str]) -> Skip | None:
        """For a folder. The rule that does not rest on its content is first, since nothing inside it is watched."""
        if name in self._output and beside_manifest:
            return Skip("generated", f"{name}/ is untracked, beside a project's manifest")
        for marker, reason in self._markers.items():
            if marker in children:
                return Skip(reason, f"{name}/ holds {marker}", fickle=True)
        return None

    def has_manifest(self, names: Collection[str]) -> bool:
        return any(name in names for name in self._manifests)


def _is_bundlers(children: Collection[str]) -> bool:
    return any(_OF_BUNDLER.fullmatch(name) for name in children)


denylist = functools.cache(Denylist)
