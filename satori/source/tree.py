"""Remembers a root's folders as they were last seen, with the verdict on each entry, and refreshes any part."""

import os
import stat
from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from satori.core.errors import Denied
from satori.source.admission import RULE_NAMES, Admission, Folder
from satori.source.left_out import may_hold_text
from satori.source.reading import SourceFile
from satori.source.reasons import Skip, unreadable
from satori.source.stamps import UNSETTLED, stamp
from satori.source.watcher import Watches

MAX_FILES = 500_000
MAX_BYTES = 4_000_000_000


class TooLarge(Denied):
    """The root has more files or bytes than can be indexed."""


class Seen(Struct, gc=False):
    """An entry whose verdict rests on its own content or metadata. Any other skipped entry is just its `Skip`."""

    verdict: SourceFile | Skip
    stamp: int
    size: int


class Node(Struct, eq=False):
    """A folder that is entered."""

    prefix: str  # Its path from the root with a final slash; empty for the root.
    rules: object = None
    stamp: int = UNSETTLED
    identity: tuple[int, int] = (0, 0)  # Device and inode.
    watch: int = 0
    entries: dict[str, "Node | Seen | Skip"] = {}


class DirtyPaths(dict[str, set[str]]):
    """The names to look at again, by the prefix of their folder. The folders above a dirty path are dirty too."""

    def add(self, path: str) -> None:
        """Mark a path as dirty. The empty path marks only the root's own rules and names."""
        self.setdefault("", set())
        while path:
            folder, slash, name = path.rpartition("/")
            names = self.setdefault(folder + slash, set())
            if name in names:
                return
            names.add(name)
            path = folder


class Tree:
    def __init__(self, root: str, watches: Watches) -> None:
        self.top = Node("")
        self.files: dict[str, Seen] = {}  # The admitted ones.
        self.skipped: Counter[str] = Counter()  # By reason. A folder that is not entered counts once.
        self._left_out: dict[str, Skip] = {}
        self._left_out_copy: dict[str, Skip] | None = None
        self.flaws: dict[str, tuple[str, ...]] = {}  # By prefix.
        self.tops: set[str] = set()  # The prefixes of the clones.
        self.unwatched: dict[str, tuple[int, int]] = {}  # Stamp and inode of what can change with no event.
        self.has_new_link = False
        self._touched: set[str] = set()
        self._root = root
        self._watches = watches
        self._bytes = 0

    def take_touched(self) -> set[str]:
        """Return the files that may have changed since the last call."""
        touched, self._touched = self._touched, set()
        return touched

    def left_out(self) -> Mapping[str, Skip]:
        """Return the skipped entries that may hold text, as a copy that other threads may read."""
        if self._left_out_copy is None:
            self._left_out_copy = self._left_out.copy()
        return self._left_out_copy

    def refresh(self, admission: Admission, dirty: DirtyPaths, everything: bool, now_ns: int) -> None:
        """Judge the dirty paths again, or all of them. Raise OSError if the root cannot be listed.

        `now_ns` is a time from before the dirty paths were collected.
        """
        pending = [(self.top, admission.top(), os.stat(self._root), everything)]
        # What was held may count twice until the end, as a moved folder does. So only the growth is checked meanwhile.
        files_before = len(self.files)
        bytes_before = self._bytes
        while pending:
            node, folder, status, deep = pending.pop()
            deep = self._enter(node, folder, status, now_ns) or deep
            dirty_names = dirty.get(node.prefix, set())
            for name in node.entries.keys() - folder.entries.keys():
                self._forget(node.prefix + name, node.entries.pop(name))
            names = folder.entries if deep else dirty_names | (folder.entries.keys() - node.entries.keys())
            for name in names:
                entry = folder.entries.get(name)
                if entry is None:
                    continue
                verdict = admission.judge(folder, entry)
                if isinstance(verdict, Skip) and not verdict.depends_on_content and name not in RULE_NAMES:
                    self._replace(node, entry, verdict)
                    continue
                try:
                    status = entry.stat(follow_symlinks=False)
                except OSError as error:
                    verdict = replace(unreadable(error), transient=True)
                if isinstance(verdict, Folder):
                    pending.append((self._inner_node(node, entry), verdict, status, deep))
                elif isinstance(verdict, Skip) and verdict.transient:
                    self._replace(node, entry, Seen(verdict, UNSETTLED, 0))
                    self.unwatched[node.prefix + name] = UNSETTLED, 0  # So every call tries again.
                else:
                    seen = Seen(verdict, stamp(status, now_ns), status.st_size)
                    self._see(node, entry, seen, status, name in dirty_names)
            self._check_limits(len(self.files) - files_before, self._bytes - bytes_before)
        self._check_limits(len(self.files), self._bytes)

    def differing(self, now_ns: int) -> Iterator[str]:
        """Yield the paths whose metadata has changed. This alters nothing, so it may run beside a refresh."""
        pending = [self.top]
        while pending:
            node = pending.pop()
            entries = node.entries.copy()
            if self._differs(node.prefix[:-1], node.stamp, now_ns):
                yield node.prefix[:-1]
                yield from (node.prefix + name for name, entry in entries.items() if isinstance(entry, Skip))
            for name, entry in entries.items():
                if isinstance(entry, Seen):
                    path = node.prefix + name
                    if self._differs(path, entry.stamp, now_ns):
                        yield path
                elif isinstance(entry, Node) and entry.rules is not None:  # Else a limit ended the walk before it.
                    pending.append(entry)

    def differing_unwatched(self, now_ns: int) -> list[str]:
        return [path for path, (old, _) in self.unwatched.items() if self._differs(path, old, now_ns)]

    def _differs(self, path: str, old: int, now_ns: int) -> bool:
        try:
            return old == UNSETTLED or stamp(os.lstat(f"{self._root}/{path}"), now_ns) != old
        except OSError:
            return True

    def _inner_node(self, node: Node, entry: os.DirEntry[str]) -> Node:
        """Return the node of a folder inside `node`, making one if the folder is new."""
        inner = node.entries.get(entry.name)
        if not isinstance(inner, Node):
            inner = Node(f"{node.prefix}{entry.name}/")
            self._replace(node, entry, inner)
        return inner

    def _enter(self, node: Node, folder: Folder, status: os.stat_result, now_ns: int) -> bool:
        """Update a folder's node, and say whether all that is inside has to be judged again."""
        before = node.rules, node.identity, node.watch
        node.rules = folder.rules
        node.stamp = stamp(status, now_ns)
        node.identity = status.st_dev, status.st_ino
        self._watches.assign(node, folder.path[:-1])
        if folder.top and folder.top == node.prefix:
            self.tops.add(node.prefix)
        else:
            self.tops.discard(node.prefix)
        if folder.flaws:
            self.flaws[node.prefix] = folder.flaws
        else:
            self.flaws.pop(node.prefix, None)
        return before != (node.rules, node.identity, node.watch)

    def _see(self, node: Node, entry: os.DirEntry[str], seen: Seen, status: os.stat_result, is_dirty: bool) -> None:
        if node.entries.get(entry.name) == seen and seen.stamp != UNSETTLED and not is_dirty:
            return
        path = node.prefix + entry.name
        _, old_inode = self.unwatched.get(path, (0, None))
        self._replace(node, entry, seen)
        # A file with a second link, or mounted by itself, can be written under another name.
        if status.st_nlink > 1 or status.st_dev != node.identity[0] or stat.S_ISDIR(status.st_mode):
            self.unwatched[path] = seen.stamp, status.st_ino
            self.has_new_link |= status.st_ino != old_inode and stat.S_ISREG(status.st_mode)

    def _replace(self, node: Node, entry: os.DirEntry[str], new: Node | Seen | Skip) -> None:
        name = entry.name
        if (old := node.entries.get(name)) is not None:
            self._forget(node.prefix + name, old)
        node.entries[name] = new
        if isinstance(new, Seen) and isinstance(new.verdict, SourceFile):
            self.files[new.verdict.path] = new
            self._touched.add(new.verdict.path)
            self._bytes += new.size
        elif not isinstance(new, Node):
            skip = _skip(new)
            is_folder = entry.is_dir(follow_symlinks=False)
            self.skipped[skip.reason] += 1
            if may_hold_text(name, is_folder, skip):
                self._left_out[node.prefix + name + ("/" if is_folder else "")] = skip
                self._left_out_copy = None

    def _forget(self, path: str, entry: Node | Seen | Skip) -> None:
        pending = [(path, entry)]
        while pending:
            path, entry = pending.pop()
            self.unwatched.pop(path, None)
            if isinstance(entry, Node):
                self._watches.release(entry)
                self.flaws.pop(entry.prefix, None)
                self.tops.discard(entry.prefix)
                pending += ((entry.prefix + name, inner) for name, inner in entry.entries.items())
            elif seen := self.files.pop(path, None):
                self._touched.add(path)
                self._bytes -= seen.size
            else:
                self.skipped[_skip(entry).reason] -= 1
                if self._left_out.pop(path, None) or self._left_out.pop(f"{path}/", None):
                    self._left_out_copy = None

    def _check_limits(self, files: int, size: int) -> None:
        if files > MAX_FILES or size > MAX_BYTES:
            limit = f"{MAX_FILES:,} files" if files > MAX_FILES else f"{MAX_BYTES:,} bytes"
            remedy = "Index a folder inside it, or list some under `exclude` in satori.toml."
            if self.tops:
                remedy += " Its clones can be asked together through `repos`: see `satori group set NAME PATH...`."
            raise TooLarge(f"{self._root} has more than {limit} to index, which is the limit. {remedy}")


def _skip(entry: Seen | Skip) -> Skip:
    skip = entry.verdict if isinstance(entry, Seen) else entry
    assert isinstance(skip, Skip)
    return skip
