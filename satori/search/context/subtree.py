"""Selects the files that a map describes."""

from collections import defaultdict

import numpy as np

from satori.search.context.items import lines_of
from satori.search.paths import files_within, secondary_files
from satori.source.filetypes import ROLES
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask

SOURCE = ROLES.index("source")


class Subtree:
    """The indexed files at or under `within`, which is a folder, a file, or empty for the whole root."""

    def __init__(self, snapshot: Snapshot, within: str, root_name: str) -> None:
        self.snapshot = snapshot
        self.within = within
        self.name = within.rpartition("/")[2] or root_name
        self.prefix = f"{within}/" if within else ""
        files = snapshot.live_files
        if within:
            files = files & files_within(snapshot, within)
        self.rows = dict(sorted(zip(snapshot.paths(files), np.flatnonzero(files).tolist(), strict=True)))  # By path.
        self.is_file = within in self.rows
        self.main = _main_files(snapshot, files)
        self.by_folder: dict[str, dict[str, int]] = defaultdict(dict)  # Each with a final slash; then by name.
        for path, row in self.rows.items():
            name = path.rpartition("/")[2]
            self.by_folder[path[: -len(name)]][name] = row

    def head(self, file: int, count: int) -> list[str]:
        return lines_of(self.snapshot, file, 1, count)

    def is_production(self, file: int) -> bool:
        """Tell whether a file is source or config, and so no part of a test or an example."""
        return ROLES[self.snapshot.files.item("role", file)] in ("config", "source")


def _main_files(snapshot: Snapshot, files: Mask) -> Mask:
    """Mark what a map is about: current production code, or in a folder of tests or examples whatever code it has."""
    roles = snapshot.files["role"]
    code: Mask = files & (snapshot.files["symbols"] > 0) & (roles != ROLES.index("docs"))
    production: Mask = files & (roles == SOURCE)
    current: Mask = production & ~snapshot.derived(secondary_files)
    for choice in (current, production, code):
        if (choice & code).any():
            return choice
    return files
