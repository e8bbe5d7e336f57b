"""Finds a name among the symbols of one file, by their qualified names, so that an extension is part of its type."""

from collections import defaultdict
from collections.abc import Iterator

from satori.extract.facts import NO_SYMBOL, unnumbered
from satori.extract.uses import Use
from satori.graph.files import ParsedFile
from satori.graph.plain.habits import Reach

TYPES = ("class", "interface", "type", "module")
FUNCTIONS = ("function", "method", "macro")

_HOLD_LOCALS = (*FUNCTIONS, "test")
_MAX_ANCESTORS = 32


def holder_of(qualified: str, name: str) -> str:
    """Return `A.B` for `A.B.c#2`."""
    return unnumbered(qualified)[: -len(name) - 1]


class FileNames:
    def __init__(self, source: ParsedFile) -> None:
        self.symbols, self._habits = source.symbols, source.habits
        self._paths = [unnumbered(symbol.qualified) for symbol in self.symbols]
        self._holders = [holder_of(symbol.qualified, symbol.name) for symbol in self.symbols]
        self._parents = [self._holding(at) for at in range(len(self.symbols))]
        self._tests_with_locals = {at for at in self._parents if at != NO_SYMBOL and self.symbols[at].kind == "test"}
        self._members: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at, symbol in enumerate(self.symbols):
            for holder in self._seen_in(at) if symbol.kind != "test" else ():
                self._members[holder, symbol.name].append(at)
        self._bases: dict[str, list[str]] = defaultdict(list)
        for site in source.sites(Use.BASE):
            if site.owner != NO_SYMBOL and isinstance(site.expression, str):
                found = self.types(site.expression, site.owner)
                self._bases[self._paths[site.owner]] += [self._paths[at] for at in found if at != site.owner]

    def bare(self, name: str, owner: int) -> list[int]:
        """Return what `name` means inside `owner`: the symbols of the nearest definition around it that has any."""
        reach, first = self._habits.reach, self.own_type(owner)
        for path, is_type in self._around(owner):
            if not is_type:
                found = self._in_sight(path, name, owner)
            elif reach == Reach.ALL or (reach == Reach.NEAREST and path == first):
                # A constructor with its type's name is called through the type.
                found = [] if path.rpartition(".")[2] == name else self.members(path, name)
            else:
                continue
            if found:
                return found
        return []

    def types(self, dotted: str, owner: int) -> list[int]:
        """Return the types or tables that `A.B` names inside `owner`."""
        holder, _, name = dotted.rpartition(".")
        for path, _ in self._around(owner):
            found = self._in_sight(".".join(filter(None, (path, holder))), name, owner)
            if found := [at for at in found if self.symbols[at].kind in TYPES]:
                return found
        return []

    def member(self, receiver: str, name: str, owner: int) -> list[int]:
        """Return the members of a named receiver, which need not be defined here if an extension of it is."""
        if types := self.types(receiver, owner):
            return self.members(self._paths[types[0]], name)
        found = (self._in_sight(f"{path}.{receiver}".removeprefix("."), name, owner) for path, _ in self._around(owner))
        return [at for at in next(filter(None, found), []) if not self.is_local(at)]

    def members(self, path: str, name: str, inherited_only: bool = False) -> list[int]:
        """Return a type's own members of this name, or else those of the nearest of its bases in this file."""
        level, seen = [path], {path}
        while level and len(seen) <= _MAX_ANCESTORS:
            found = [at for holder in level for at in self._members.get((holder, name), ())]
            if found and not (inherited_only and level == [path]):
                return found
            level = list({base: None for heir in level for base in self._bases.get(heir, ()) if base not in seen})
            seen.update(level)
        return []

    def own_type(self, owner: int) -> str:
        """Return the path of the type of `self`, which is empty in a method of a type with no name."""
        for at in self._lineage(owner):
            if self.symbols[at].kind in TYPES:
                return self._paths[at]
            if self.symbols[at].kind == "method":
                return self._holders[at]
        return ""

    def is_local(self, at: int) -> bool:
        parent = self._parents[at]
        return parent != NO_SYMBOL and self.symbols[parent].kind in _HOLD_LOCALS and not self._habits.all_global

    def _holding(self, at: int) -> int:
        """Return a symbol's parent, past the test blocks that lend it no name."""
        parent = self.symbols[at].parent
        while parent != NO_SYMBOL and self.symbols[parent].kind == "test":
            if self.symbols[at].kind != "test" and self._holders[at] == self._paths[parent]:
                break
            parent = self.symbols[parent].parent
        return parent

    def _seen_in(self, at: int) -> Iterator[str]:
        symbol = self.symbols[at]
        yield "" if self._habits.all_global else self._holders[at]
        if symbol.parent != NO_SYMBOL:
            parent = self.symbols[symbol.parent]
            is_open = parent.kind == "interface" or (parent.kind == "type" and symbol.kind != "method")
            if self._habits.reach == Reach.OPEN and is_open:
                yield self._holders[symbol.parent]

    def _in_sight(self, path: str, name: str, owner: int) -> list[int]:
        """Return the symbols under a path that `owner` sees. Overloads have one path, but each has its own locals."""
        found = self._members.get((path, name), ())
        return [at for at in found if not self.is_local(at) or self._parents[at] in self._lineage(owner)]

    def _around(self, owner: int) -> Iterator[tuple[str, bool]]:
        """Yield the paths to look in, from the inside, and whether each is a type's."""
        for at in self._lineage(owner):
            symbol = self.symbols[at]
            if symbol.kind == "test" and at not in self._tests_with_locals:
                continue
            yield self._paths[at], symbol.kind not in _HOLD_LOCALS
            if self._parents[at] == NO_SYMBOL and self._holders[at] and symbol.kind not in (*TYPES, "test"):
                yield self._holders[at], True
        yield "", False

    def _lineage(self, at: int) -> Iterator[int]:
        for _ in range(_MAX_ANCESTORS):
            if at == NO_SYMBOL:
                return
            yield at
            at = self.symbols[at].parent
