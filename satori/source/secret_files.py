"""Tells by its path a file that holds secrets. The names are under [secret] in profiles/denylist.toml."""

import functools
import re
from typing import Any

from satori.source.filetypes import NAMES_REMEMBERED
from satori.source.patterns import Patterns

# What editors and people add to the name of a copy.
_BACKUP = re.compile(r"^#|(?:[~#]|\.(?:bak|backup|old|orig|save|tmp)| copy)+$")
_WORD_BREAK = re.compile(r"[-_. ]")


class Secrets:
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
        self._read_name = functools.lru_cache(NAMES_REMEMBERED)(self._read)

    def has_folder(self, name: str) -> bool:
        return name.lower() in self._folders

    def has_file(self, root: str, path: str, name: str) -> bool:
        """`path` is from `root`, and ends in `name`."""
        original, is_listed, is_secret_data = self._read_name(name)
        if is_listed:
            return True
        if not is_secret_data and original not in self._names_in_paths:
            return False
        folders = path.removesuffix(name).lower()
        if f"{root.lower()}/{folders}{original}".endswith(self._paths):
            return True
        return is_secret_data and self._harmless_folders.isdisjoint(folders.split("/"))

    def _read(self, name: str) -> tuple[str, bool, bool]:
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
