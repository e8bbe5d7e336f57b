"""Which folder each watch stands for. Without a watcher that can be trusted, it only knows why."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from satori.source.reasons import Skip
from satori.source.watcher import Untrusted, Watcher

if TYPE_CHECKING:
    from satori.source.tree import Node


class Watches:
    def __init__(self, wanted: bool) -> None:
        self.problem = ""
        self._nodes: dict[int, list[Node]] = {}  # Two, while a move is half seen.
        self._added: dict[str, int] = {}  # By absolute path, during one refresh.
        self._spare: set[int] = set()
        self._watcher: Watcher | None = None
        try:
            self._watcher = Watcher() if wanted else None
        except Untrusted as error:
            self.problem = str(error)

    @property
    def trusted(self) -> bool:
        return self._watcher is not None

    def __len__(self) -> int:
        return len(self._nodes)

    def add(self, folder: str) -> None:
        """Call it before listing the folder, so that no edit falls between the two."""
        if self._watcher:
            try:
                self._added[folder] = watch = self._watcher.add(folder)
                self._spare.add(watch)
            except Untrusted as error:
                self.problem = str(error)
                self.close()  # All of them: the user's editor needs some too.

    def assign(self, node: "Node", folder: str) -> None:
        if (watch := self._added.pop(folder, node.watch)) != node.watch:
            self.release(node)
            node.watch = watch
            self._nodes.setdefault(watch, []).append(node)

    def release(self, node: "Node") -> None:
        if node in (nodes := self._nodes.get(node.watch, [])):
            nodes.remove(node)
            self._spare.add(node.watch)

    def tidy(self) -> None:
        """After a refresh: end the watches of folders that are gone, or were listed only to be left out."""
        for watch in self._spare:
            if self._watcher and not self._nodes.get(watch):
                self._nodes.pop(watch, None)
                self._watcher.remove(watch)
        self._spare, self._added = set(), {}

    def drain(self) -> Iterator[str]:
        """The paths to mark. Raises Overflow."""
        for watch, name, only_content in self._watcher.drain() if self._watcher else ():
            for node in self._nodes.get(watch, ()):
                if not name:
                    yield node.prefix[:-1]
                elif not (only_content and isinstance(node.entries.get(name), Skip)):  # Such as a growing log.
                    yield node.prefix + name

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher, self._nodes, self._added = None, {}, {}
