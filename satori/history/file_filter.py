"""Applies the parts of a history search that are about files."""

import os
import re

from satori.history.checkout import Checkout
from satori.search.query.filters import PathValue
from satori.search.query.parsing import Query
from satori.source.filetypes import language_of

_WILDCARD = re.compile(r"[*?\[]")


class FileFilter:
    """Says which files a search is about, by its `path`, and by `path:`, `-path:` and `lang:`."""

    def __init__(self, checkout: Checkout, query: Query, within: str) -> None:
        self._checkout = checkout
        self._within = within
        self._wanted = list(map(PathValue, query.paths))
        self._unwanted = list(map(PathValue, query.without_paths))
        self._languages = query.languages
        self.is_asked_for = bool(query.paths or query.without_paths or query.languages)
        self.folder = checkout.from_top(within)  # Git need not look outside it.
        self.is_narrow = self.is_asked_for or bool(self.folder)
        folders = [os.path.dirname(_WILDCARD.split(value.prefix)[0]).lstrip("/") for value in self._wanted]
        shared = os.path.commonpath(folders or [""])
        if not within and shared and {"", ".", ".."}.isdisjoint(shared.split("/")):
            self.folder = checkout.from_top(shared)

    def passes(self, path: str) -> bool:
        """`path` is from the top level."""
        file = self._checkout.from_root(path)
        if file is None or (self._within and not f"{file}/".startswith(f"{self._within}/")):
            return False
        if self._wanted and not any(value.matches(file) for value in self._wanted):
            return False
        if self._languages and language_of(os.path.basename(file)) not in self._languages:
            return False
        return not any(value.matches(file) for value in self._unwanted)
