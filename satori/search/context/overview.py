"""Makes a map of a repository or a folder: its purpose, entry points, main folders and most central symbols."""

import time
from collections import Counter
from collections.abc import Callable
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from satori.core.wording import size_of
from satori.graph.graph import Graph
from satori.graph.losses import Loss
from satori.search.context.central import central_symbols
from satori.search.context.entry_points import entry_points
from satori.search.context.folders import FolderSummary, main_folders
from satori.search.context.items import ContextItem
from satori.search.context.purpose import purposes, top_comment
from satori.search.context.subtree import Subtree
from satori.store.snapshot import Snapshot

_KEPT = 16  # Surveys of one snapshot.
_NO_ENTRIES = "Entry points: no manifest declares one, and there is no main or front file."
# Each part may take this share of what those before it have left.
_PURPOSE, _ENTRIES, _FOLDERS = 0.25, 0.2, 0.42


class Survey(Struct):
    """All that a map of any size could show. It does not hold the snapshot."""

    files: int
    purposes: list[ContextItem]
    entries: list[ContextItem]
    folders: list[FolderSummary]
    central: list[ContextItem]
    out_of_time: bool = False
    losses: frozenset[Loss] = frozenset()

    def among_others(self, root: str, prefix: str) -> "Survey":
        """Return a copy for a map of several repositories. Its items have a prefix to their paths."""
        purposes, entries, central = (
            [item.at(prefix + item.file) for item in items] for items in (self.purposes, self.entries, self.central)
        )
        folders = [
            replace(each, root=root, purpose_file=each.purpose_file and prefix + each.purpose_file)
            for each in self.folders
        ]
        return replace(self, purposes=purposes, entries=entries, folders=folders, central=central)


class Overview(Struct):
    items: list[ContextItem]
    folders: list[FolderSummary]
    lines: list[str]
    left_out: Counter[str]  # By noun.


def survey(graph: Graph, snapshot: Snapshot, within: str) -> Survey:
    """Collect all that a map of this folder could show, or return what was collected before."""
    kept = snapshot.derived(_surveys)
    if (found := kept.get(within)) is None:
        if len(kept) >= _KEPT:
            kept.clear()
        found = _survey(graph, Subtree(snapshot, within, graph.files.root_name))
        if not found.out_of_time:  # What the graph has resolved is kept, so the next try gets further.
            kept[within] = found
    return found


def _surveys(_: Snapshot) -> dict[str, Survey]:
    return {}


def _survey(graph: Graph, subtree: Subtree) -> Survey:
    if not subtree.rows:
        return Survey(0, [], [], [], [])
    said = top_comment(subtree, subtree.within) if subtree.is_file else purposes(subtree, subtree.prefix)
    distinct = list({item.text: item for item in islice(said, 2)}.values())
    entries = entry_points(graph, subtree)
    folders = [] if subtree.is_file else main_folders(subtree)
    starts = {item.symbol_id for item in entries}
    central = [item for item in central_symbols(graph, subtree) if item.symbol_id not in starts]
    out_of_time = time.monotonic() > graph.deadline
    return Survey(len(subtree.rows), distinct, entries, folders, central, out_of_time, frozenset(graph.losses.found))


def overview(found: Survey, room: int, is_current: Callable[[str], bool]) -> Overview:
    """Choose from a survey what fits into `room` characters."""
    result = Overview([], [], [], Counter())

    def add_items(title: str, noun: str, items: list[ContextItem], share: float) -> None:
        left = int((room - size_of(result.lines)) * share) - len(title) - 1
        lines = []
        for item in items:
            if not is_current(item.file):
                item = replace(item)  # The survey's own is kept for later calls.
                item.mark_stale()
            line = item.render()
            left -= len(line) + 1
            if left < 0:
                break
            result.items.append(item)
            lines.append(line)
        result.lines += [title, *lines] if lines else []
        result.left_out[noun] = len(items) - len(lines)

    add_items("Purpose:", "description", found.purposes, _PURPOSE)
    add_items("Entry points:", "entry point", found.entries, _ENTRIES)
    if found.files and not found.entries and size_of(result.lines) + len(_NO_ENTRIES) < room * _PURPOSE:
        result.lines.append(_NO_ENTRIES)
    title = "Main folders [largest contents]:"
    left = int((room - size_of(result.lines)) * (_FOLDERS if found.central else 1)) - len(title) - 1
    result.folders, lines = _folders(found.folders, left, is_current)
    result.lines += [title, *lines] if lines else []
    result.left_out["folder"] = len(found.folders) - len(lines)
    add_items("Central symbols:", "central symbol", found.central, 1)
    return result


def _folders(
    folders: list[FolderSummary], room: int, is_current: Callable[[str], bool]
) -> tuple[list[FolderSummary], list[str]]:
    """Choose as many folders as fit, and return them and their lines in the order of their paths."""
    chosen = []
    left = room
    for folder in folders:
        if folder.purpose and not is_current(folder.purpose_file):
            folder = replace(folder, purpose="", purpose_file="")
        left -= folder.most_chars
        if left < 0:
            break
        chosen.append(folder)
    chosen.sort(key=lambda folder: folder.path.removeprefix("./"))
    shown = {folder.path[: at + 1] for folder in chosen for at, letter in enumerate(folder.path) if letter == "/"}
    lines = [folder.render(shown) for folder in chosen]
    while size_of(lines) > max(room, 0):
        del chosen[-1], lines[-1]
    return chosen, lines
