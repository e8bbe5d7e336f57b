"""The reader for a language whose `uses.scm` only points at names. Each capture is on the name itself.

| capture | on |
|---|---|
| `@use.call`, `@use.member_call` | `f` in `f()`, `a.f()` |
| `@use.new`, `@use.base` | a type that is constructed, or inherited from |
| `@use.import`, `@use.import_name` | a path, `a/b.sh`; a module's name, `a.b` |
| `@use.local` | a parameter or variable. It hides its name in all of the definition or `@use.block` around it |
| `@use.skip` | a name that a broad pattern takes for a call, and is none |

Of several captures on one name the most particular counts. A receiver is read from the text before the name.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from satori.extract.expressions import SELF, SUPER, Expression, Import, Member
from satori.extract.facts import NO_SYMBOL, Layout
from satori.extract.reader import Reader
from satori.extract.uses import END, Use

if TYPE_CHECKING:
    from tree_sitter import Node

_CALL, _MEMBER_CALL, _NEW, _BASE, _SKIP = range(5)
_MAX_RECEIVER = 200
# Backwards from a name: a separator, then a path that nothing else leads to.
_QUALIFIER = re.compile(rb"\s*+(\.[?!]?|:)\s*+(\w++(?:\.\w++)*+(?![.?!@:$\x80-\xff]))?")
_WORD = re.compile(rb"[\w']{0,200}")
_OWN: dict[str, Expression] = {"self": SELF, "Self": SELF, "this": SELF, "__MODULE__": SELF, "super": SUPER}


class PlainReader(Reader):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.aliases: dict[str, Expression] = {}  # What a name stands for in the whole file: a module, or a member.
        self._roles: dict[int, tuple[int, Node]] = {}
        self._locals: dict[str, list[tuple[int, int]]] = defaultdict(list)

    def on_call(self, name: Node) -> None:
        self._note(_CALL, name)

    def on_member_call(self, name: Node) -> None:
        self._note(_MEMBER_CALL, name)

    def on_new(self, name: Node) -> None:
        self._note(_NEW, name)

    def on_base(self, name: Node) -> None:
        self._note(_BASE, name)

    def on_skip(self, name: Node) -> None:
        self._note(_SKIP, name)

    def on_local(self, name: Node) -> None:
        self.on_skip(name)
        if name.start_byte not in self.layout.named:
            start, end = self._extents[self.layout.owners[bisect_right(self.layout.bounds, name.start_byte)]]
            self._locals[self.text(name)].append((max(start, self.block_start), min(end, self.block_end)))

    def on_import(self, name: Node) -> None:
        path = self.text(name).replace('"', "").replace("'", "")
        self.refer(Use.IMPORT, name, Import(path), key=path.rpartition("/")[2].partition(".")[0] or path)

    def on_import_name(self, name: Node, prefix: str = "") -> None:
        module = (prefix + self.text(name)).replace("/", ".").strip(".")
        self.refer(Use.IMPORT, name, Import(module), key=module.rpartition(".")[2])

    def rename(self, alias: Node, known: str) -> None:
        self.aliases[self.text(alias)] = known

    def arguments(self, name: Node) -> list[str] | None:
        """Return an empty string for each argument, in a language that tells functions apart by their number."""
        return None

    def takes(self, name: Node, has_default: list[bool]) -> None:
        """Record, for each of a function's parameters, whether it may be left out."""
        if name.start_byte in self.layout.named:
            self.scopes[self.scope_number(name, name)].extra = has_default

    def conform(self, heir: str, base: Node) -> None:
        """Record a base that an extension names. The reference belongs to the heir, if that is in this file."""
        self.on_skip(base)
        self.refer(Use.BASE, base, self._type(base), end=self._definitions.get(heir, 0))

    def finish(self) -> None:
        for ranges in self._locals.values():  # Each end becomes the furthest so far, so that one search is enough.
            ranges.sort()
            ranges[:] = accumulate(ranges, lambda before, each: (each[0], max(before[1], each[1])))
        for at, (role, name) in self._roles.items():
            if role == _SKIP or at in self.layout.named or name.is_missing:
                continue
            if role in (_NEW, _BASE):
                self.refer(Use.NEW if role == _NEW else Use.BASE, name, self._type(name))
            elif callee := self._callee(role, name):
                self.refer(Use.CALL, name, callee, arguments=self.arguments(name))

    def _note(self, role: int, name: Node) -> None:
        if role > self._roles.get(name.start_byte, (-1,))[0]:
            self._roles[name.start_byte] = role, name

    def _callee(self, role: int, name: Node) -> Expression:
        text = self.text(name).strip("`")
        if role == _CALL:
            meant = None if self._is_local(text, name.start_byte) else self.aliases.get(text, text)
            return text if isinstance(meant, Import) else meant
        return Member(self._receiver(self._qualifier(name), name.start_byte), text)

    def _type(self, name: Node) -> Expression:
        *path, text = self.text(name).split(".")
        if path:
            return Member(".".join(path), text)
        qualifier = self._qualifier(name)
        if qualifier is None or qualifier[1] == b":":
            meant = self.aliases.get(text)
            return Member(None, meant.rpartition(".")[2]) if isinstance(meant, str) else text
        return Member(self._receiver(qualifier, name.start_byte), text)

    def _qualifier(self, name: Node) -> re.Match[bytes] | None:
        return _QUALIFIER.match(self.source[max(0, name.start_byte - _MAX_RECEIVER) : name.start_byte][::-1])

    def _receiver(self, qualifier: re.Match[bytes] | None, at: int) -> Expression:
        """Return a dotted path, a module, `self` or `super`, and None for a variable or any other expression."""
        if qualifier is None or not qualifier[2]:
            return None
        path = qualifier[2][::-1].decode()
        if own := _OWN.get(path):
            return own
        head = path.partition(".")[0]
        meant = None if self._is_local(head, at) else self.aliases.get(path, path)
        return None if isinstance(meant, Member) else meant

    def _is_local(self, name: str, at: int) -> bool:
        ranges = self._locals.get(name, ())
        before = bisect_right(ranges, (at, END))
        return before > 0 and at < ranges[before - 1][1]

    @cached_property
    def _extents(self) -> dict[int, tuple[int, int]]:
        bounds, owners = self.layout.bounds, self.layout.owners
        starts = dict(zip(reversed(owners[1:]), reversed(bounds), strict=True))
        ends = dict(zip(owners, bounds, strict=False))
        return {symbol: (start, ends.get(symbol, END)) for symbol, start in starts.items()} | {NO_SYMBOL: (0, END)}

    @cached_property
    def _definitions(self) -> dict[str, int]:
        """Map each name to where it ends in its first definition."""
        words = (_WORD.match(self.source, at) for at in sorted(self.layout.named, reverse=True))
        return {word[0].decode(): word.end() for word in words if word and word[0]}
