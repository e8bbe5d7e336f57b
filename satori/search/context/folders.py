"""Chooses a map's main folders, by opening the tree where most of the production code is."""

import heapq
from collections import Counter

from msgspec import Struct

from satori.core.printable import printable
from satori.core.wording import count
from satori.search.context.items import first_sentence, listed
from satori.search.context.purpose import purposes
from satori.search.context.subtree import Subtree
from satori.source.filetypes import ROLES

MOST_FOLDERS = 120
_MAIN_FACTOR = 10  # Of production code, against a test, a page or a config of the same length.
_MOST_CHUNKS = 60  # That one file counts for.
_LEADS_ON = 0.9  # The share of a folder's weight that is then in one subfolder.
_DEEPER = 0.3  # What a folder counts for, against one of the same weight a level above.
_LARGEST = 6
_LARGEST_CHARS = 90


class FolderSummary(Struct, rename="camel", omit_defaults=True):
    """One folder of a map. Its fields are the tool's JSON."""

    path: str
    files: int  # At any depth.
    holds: str  # The language of its production code; with little of that, the role of most files.
    largest: list[str]  # Of what is directly in it. A folder has a final slash.
    purpose: str
    purpose_file: str
    root: str = ""  # It is given only in a map of several repositories.

    @property
    def most_chars(self) -> int:
        return len(self.render(set())) + 1

    def render(self, shown: set[str]) -> str:
        """Render its line, without the subfolders that are `shown` on lines of their own."""
        inside = self.path.removeprefix("./")
        names = [name for name in self.largest if inside + name not in shown]
        line = f"  {self.path} ({count(self.files, 'file')}, {self.holds})"
        if self.purpose:
            line += f" {self.purpose}"
        if names:
            line += f" [{listed(names[:_LARGEST], _LARGEST_CHARS, 0)}]"
        return printable(line)


class _Node:
    """The totals of a folder, over all depths."""

    def __init__(self) -> None:
        self.weight = self.main_weight = self.files = 0
        self.kinds: Counter[str] = Counter()
        self.entries: Counter[str] = Counter()  # By name, the weight of each file and subfolder.


def main_folders(subtree: Subtree) -> list[FolderSummary]:
    """List the folders, the weightiest first and each before those in it. The clones within a root come before all."""
    tree = _tree(subtree)
    clones = [top for top in subtree.snapshot.tops if top in tree and top != subtree.prefix]
    clones.sort(key=lambda top: -tree[top].weight)
    found = [_folder(subtree, top, tree[top]) for top in clones[:MOST_FOLDERS]]
    waiting = [(0.0, subtree.prefix, 1.0)]
    while waiting and len(found) < MOST_FOLDERS:
        _, path, factor = heapq.heappop(waiting)
        node = tree[path]
        inner = {name: tree[path + name].weight for name in node.entries if name.endswith("/")}
        # A folder that only leads to another, as `src/main/java/` does, says nothing.
        leads_on = max(inner.values(), default=0) > _LEADS_ON * node.weight
        is_shown = path in subtree.by_folder if path == subtree.prefix else not leads_on
        holds_only_clones = bool(clones) and all(path + name in clones for name in node.entries)
        if is_shown and path not in clones and not holds_only_clones:
            found.append(_folder(subtree, path, node))
        if node.main_weight or path == subtree.prefix or leads_on:
            factor *= 1 if leads_on else _DEEPER
            for name, weight in inner.items():
                heapq.heappush(waiting, (-weight * factor, path + name, factor))
    return found


def _tree(subtree: Subtree) -> dict[str, _Node]:
    files = subtree.snapshot.files
    tree = {subtree.prefix: _Node()}
    chunks, roles, main = files["chunks"].tolist(), files["role"].tolist(), subtree.main.tolist()
    has_outline = (files["symbols"] > 0).tolist()
    for folder, rows in subtree.by_folder.items():
        own = _Node()
        for name, row in rows.items():
            factor = _MAIN_FACTOR if main[row] and has_outline[row] else 1
            own.entries[name] = chunks[row] * factor
            weight = min(chunks[row], _MOST_CHUNKS) * factor
            role = ROLES[roles[row]]
            if role == "source" or (role == "config" and main[row]):
                own.kinds[files.string("language", row)] += _MAIN_FACTOR if has_outline[row] else 1
            else:
                own.kinds[role] += 1
            own.weight += weight
            if main[row]:
                own.main_weight += weight
        entries = own.entries
        while True:  # Add its files to the folder, and to each folder above it.
            node = tree.get(folder) or tree.setdefault(folder, _Node())
            node.weight += own.weight
            node.main_weight += own.main_weight
            node.files += len(rows)
            node.kinds.update(own.kinds)
            node.entries.update(entries)
            if folder == subtree.prefix:
                break
            name = folder[:-1].rpartition("/")[2] + "/"
            folder = folder[: -len(name)]
            entries = Counter({name: own.weight})
    return tree


def _folder(subtree: Subtree, path: str, node: _Node) -> FolderSummary:
    said = None if path == subtree.prefix else next(purposes(subtree, path), None)
    purpose = first_sentence(said.text) if said else ""
    largest = [name for name, _ in node.entries.most_common(4 * _LARGEST)]
    return FolderSummary(
        path or "./", node.files, node.kinds.most_common(1)[0][0], largest, purpose, said.file if said else ""
    )
