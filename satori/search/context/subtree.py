"""The files that a map is of."""

from collections import defaultdict

import numpy as np

from satori.search.context.items import lines_of
from satori.search.paths import PathOrder, secondary_files
from satori.source.filetypes import ROLES
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask

SOURCE = ROLES.index("source")


class Subtree:
    """A folder, a file, or with an empty `within` the whole root."""

    def __init__(self, snapshot: Snapshot, within: str, root_name: str) -> None:
        self.snapshot, self.within = snapshot, within
        self.name = within.rpartition("/")[2] or root_name
        self.files: Mask = snapshot.live_files
        if within:
            self.files = self.files & snapshot.gathered(lambda segment: segment.derived(PathOrder).at_or_under(within))
        self.rows = dict(sorted(zip(snapshot.paths(self.files), np.flatnonzero(self.files).tolist(), strict=True)))
        self.is_file = within in self.rows
        self.prefix = f"{within}/" if within else ""
        roles = snapshot.files["role"]
        code = self.files & (snapshot.files["symbols"] > 0) & (roles != ROLES.index("docs"))
        own = self.files & (roles == SOURCE)
        own = current if ((current := own & ~snapshot.derived(secondary_files)) & code).any() else own
        # What the map is about: current production code, or in a folder of tests or examples whatever code it has.
        self.main: Mask = own if (own & code).any() else code if code.any() else self.files
        self.by_folder: dict[str, dict[str, int]] = defaultdict(dict)  # Each with a final slash; then by name.
        for path, row in self.rows.items():
            name = path.rpartition("/")[2]
            self.by_folder[path[: -len(name)]][name] = row

    def head(self, file: int, count: int) -> list[str]:
        return lines_of(self.snapshot, file, 1, count)

    def is_config(self, file: int) -> bool:
        """And so no part of a test or an example."""
        return ROLES[self.snapshot.files.item("role", file)] in ("config", "source")
