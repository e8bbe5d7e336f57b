"""The built-in rules of profiles/denylist.toml."""

import functools
import re
from collections.abc import Collection

from satori import profiles
from satori.source.filetypes import NAMES_REMEMBERED
from satori.source.patterns import Patterns
from satori.source.reasons import Skip

# What editors and people add to the name of a copy.
_BACKUP = re.compile(r"^#|(?:[~#]|\.(?:bak|backup|old|orig|save|tmp)| copy)+$")


class Denylist:
    def __init__(self) -> None:
        data = profiles.load("denylist")
        rules = [(text, reason) for reason, texts in data["always"].items() for text in texts.split()]
        self._secrets = Patterns(data["secret"].split())
        self._secret_folders = frozenset(data["secret_folders"].split())
        self._secret_paths = tuple(f"/{path}" for path in data["secret_paths"].split())
        self._always = Patterns(text for text, _ in rules)
        self._reasons = [reason for _, reason in rules]
        self._markers: dict[str, str] = data["marked_by"]
        self._output = frozenset(data["output"]["folders"].split())
        self._manifests = frozenset(data["output"]["manifests"].split())
        self._is_secret_name = functools.lru_cache(NAMES_REMEMBERED)(self._match_secret)
        self.always = functools.lru_cache(NAMES_REMEMBERED)(self._match_always)

    def is_secret(self, path: str, name: str) -> bool:
        """`path` is absolute."""
        return self._is_secret_name(name) or path.endswith(self._secret_paths)

    def _match_secret(self, name: str) -> bool:
        name = _BACKUP.sub("", name.lower())
        pattern = self._secrets.match(name, name, False)
        return pattern is not None and not pattern.negated

    def is_secret_folder(self, name: str) -> bool:
        return name.lower() in self._secret_folders

    def _match_always(self, name: str, is_folder: bool) -> Skip | None:
        pattern = self._always.match(name, name.lower(), is_folder)
        if pattern is None or (is_folder and not pattern.folders_only):
            return None
        return Skip(self._reasons[pattern.line - 1], f"built-in rule `{pattern.text}`")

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


denylist = functools.cache(Denylist)
