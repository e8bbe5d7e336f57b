"""Collects one file's scopes, bindings and references. A language subclasses this, and writes a `uses.scm`.

A node captured as `@use.NAME` is given to the method `on_NAME` of the reader or of one of its `parts`, in source
order. Nodes that start together come in the order in which the query matches them. Nothing walks the tree: `scope` is
right because each scope and block is closed when a node starts past its end.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, cast

from msgspec.msgpack import Encoder

from satori.extract import uses
from satori.extract.expressions import Defined, Either, Expression, First, Guess, last_name
from satori.extract.facts import NO_SYMBOL, Layout
from satori.extract.unread import Span, merged, names_in
from satori.extract.uses import ANY, END, Binding, Insertion, Scope, Use, Uses, use_key

if TYPE_CHECKING:
    from tree_sitter import Node

Anchor = tuple[int, str, "Node"]  # Its start, its capture, and itself.
Mark = tuple[int, ...]  # What a reader that needs no tree keeps of an anchor.
Row = tuple[str, int, int, tuple[object, ...]]  # A reference's name, kind, end and fields.

_encode = Encoder().encode
_start, _first = attrgetter("start"), itemgetter(0)


class Reader:
    relies_on_grammar = True  # What the grammar skips is lost to it. Without this, `marks_of` stands in for the tree.

    def __init__(self, source: bytes, layout: Layout) -> None:
        self.source, self.layout = source, layout
        self.scopes = [Scope(uses.MODULE, -1, 0, END)]
        self.number = 0  # Of the scope that is open.
        self.scope = self.scopes[0]
        self.block_start, self.block_end = 0, END
        self.rows: list[Row] = []
        self.unread: list[Span] = []
        self._symbols = [NO_SYMBOL]  # Of each scope.
        self._numbers: dict[int, int] = {}
        self._outer: list[tuple[int, int, int]] = []
        self._aliases: list[tuple[str, str, int, int]] = []

    def parts(self) -> Sequence[object]:
        """Make the objects that handle captures for this reader. Each may have `on_NAME` methods and a `finish`.

        They refer to the reader, so it must not keep them: a cycle would hold on to the file's tree.
        """
        return ()

    def read(self, anchors: list[Anchor], has_errors: bool) -> Uses:
        parts = (*self.parts(), self)
        handlers = {capture: _handler(parts, capture) for capture in set(map(itemgetter(1), anchors))}
        for start, capture, node in anchors:
            while start >= self.block_end:
                self.number, self.block_start, self.block_end = self._outer.pop()
                self.scope = self.scopes[self.number]
            try:
                handlers[capture](node)
            except RecursionError:  # An expression that is nested hundreds deep.
                self.unread.append((start, node.end_byte))
            except (AttributeError, LookupError, TypeError, ValueError):
                if not has_errors:  # Else a node may lack the parts that the grammar promises.
                    raise
                self.unread.append((start, node.end_byte))
        try:
            for part in parts:
                if finish := getattr(part, "finish", None):
                    finish()
            self._note_unread()
            return self._packed()
        except RecursionError:
            return self.all_unread()

    @staticmethod
    def marks_of(anchors: list[Anchor]) -> list[Mark]:
        """Return all that a reader which does not rely on the grammar takes from the tree."""
        return []

    def take_marks(self, marks: list[Mark]) -> None:
        """Take what `marks_of` has kept, in place of the anchors."""

    def note_insertions(self, insertions: list[Insertion]) -> None:
        self.rows += [("", Use.INSERTED, 0, (0, at, text.decode())) for at, text in insertions]

    def note_unexpanded(self, at: int, made: bytes) -> None:
        """Record the names in definitions that a macro makes at this place, and that had to be left out."""
        for name in dict.fromkeys(name for _, name in names_in(made, (0, len(made)))):
            self.rows.append((name, Use.UNEXPANDED, at + 1, (0, at, name)))

    def _note_unread(self) -> None:
        """Record each name in the unread parts that is no reference or definition, once for each symbol."""
        if not self.unread:
            return
        known = {cast(int, fields[1]) for _, _, _, fields in self.rows} | self.layout.named.keys()
        seen: set[tuple[str, int]] = set()
        for span in merged(self.unread):
            for at, name in names_in(self.source, span, known):
                stretch = bisect_left(self.layout.bounds, at + 1)
                if (name, stretch) not in seen:
                    seen.add((name, stretch))
                    self.rows.append((name, Use.UNREAD, at + 1, (0, at, name)))

    def all_unread(self) -> Uses:
        """Give up the file's scopes and references. The insertions stay, since every offset counts them."""
        empty = Reader(self.source, self.layout)
        empty.rows = [row for row in self.rows if row[1] in (Use.INSERTED, Use.UNEXPANDED)]
        empty.unread = [(0, len(self.source))]
        return empty.read([], has_errors=False)

    def finish(self) -> None:
        """Settle what can only be known once the whole file has been seen."""

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def definition(self, node: Node, name: Node | None = None) -> Defined:
        """Return the expression for the scope that a node has opened or will open."""
        return Defined(self.scope_number(node, name))

    def scope_number(self, node: Node, name: Node | None = None) -> int:
        """Return the number of the scope that a node has opened or will open. With `name`, it is that symbol's."""
        number = self._numbers.setdefault(node.id, len(self.scopes))
        if number == len(self.scopes):
            self.scopes.append(Scope(uses.FUNCTION, self.number, node.start_byte, node.end_byte))
            self._symbols.append(NO_SYMBOL)
        if name is not None and self._symbols[number] == NO_SYMBOL:
            self.scopes[number].name = self.text(name)
            self._symbols[number] = self.layout.named.get(name.start_byte, NO_SYMBOL)
        return number

    def open(self, node: Node, kind: int, name: Node | None = None, start: int = 0) -> Scope:
        """Open a scope until the node's end. `start` is where its names come into sight, if not at once."""
        number = self.scope_number(node, name)
        scope = self.scopes[number]
        if number != self.number:
            scope.kind, scope.parent, scope.start = kind, self.number, start or scope.start
            self.on_block(node)
            self.number, self.scope, self.block_start, self.block_end = number, scope, 0, scope.end
        return scope

    def on_block(self, node: Node) -> None:
        """Open a block. What is declared in it is gone at its end."""
        self._outer.append((self.number, self.block_start, self.block_end))
        self.block_start, self.block_end = node.start_byte, node.end_byte

    def declare(self, name: Node, value: Expression, start: int | None = None, spaces: int = ANY) -> Binding:
        """Bind a name from `start` to the end of the block, or with no `start` in all of it, beside its overloads."""
        at = name.start_byte
        end = self.block_end if self.block_start else END
        symbol = self.layout.named.get(at, NO_SYMBOL)
        if start is None:
            binding = Binding(value, at, self.block_start, end, False, symbol, spaces)
        else:
            binding = Binding(value, start - 1, start, end, False, symbol, spaces)
        return self.bind(self.text(name), binding)

    def bind(self, name: str, binding: Binding, number: int | None = None) -> Binding:
        """Add a binding to the scope of that number, or else to the open one."""
        if number is None:
            number = self.number
        elif number != self.number:
            binding.scope = self.number
        self.scopes[number].names.setdefault(name, []).append(binding)
        self.note_aliases(name, binding, number)
        return binding

    def note_aliases(self, name: str, binding: Binding, number: int) -> None:
        """Record that a name is an alias, if its value is just another name."""
        if binding.value is None or type(binding.value) is int:
            return
        for other in plain_names(binding.value):
            if other != name:
                self.alias(other, name, binding.at, number)

    def alias(self, known: str, name: str, at: int, number: int) -> None:
        """Record that whoever looks for the users of something called `known` must try this scope's `name` too."""
        self._aliases.append((known, name, at, number))

    def refer(
        self,
        kind: Use,
        name: Node,
        expression: Expression,
        end: int = 0,
        arguments: Sequence[Expression] | None = None,
        key: str = "",
    ) -> None:
        """Record a reference. A call's `end` stands for its result. It is found by `key`, or its last name."""
        fields = (self.number, name.start_byte, expression, arguments)
        self.rows.append((key or last_name(expression), kind, end or name.end_byte, fields))

    def inherit(self, name: Node, base: Expression) -> None:
        """Record a base of the open scope."""
        self.scope.bases.append(base)
        self.refer(Use.BASE, name, base)

    def extend(self, name: Node, subject: Expression) -> None:
        """Record the type that the open scope extends."""
        self.scope.subject = subject
        self.refer(Use.EXTENDED, name, subject)

    def _alias_rows(self) -> Iterator[Row]:
        """Yield a row for each alias. A function's own counts only if the file goes on to use it."""
        used = {*map(_first, self.rows), *map(_first, self._aliases)}
        for known, name, at, number in self._aliases:
            if name in used or self.scopes[number].kind != uses.FUNCTION:
                yield known, Use.ALIAS, at + 1, (number, at, name)

    def _packed(self) -> Uses:
        for bindings in [each for scope in self.scopes for each in scope.names.values() if len(each) > 1]:
            bindings.sort(key=_start)
        self.rows += list(self._alias_rows())
        names, kinds, ends, fields = zip(*self.rows, strict=True) if self.rows else [()] * 4
        keys = {name: use_key(name) for name in set(names)}
        owners = map(self.layout.owners.__getitem__, map(partial(bisect_left, self.layout.bounds), ends))
        bodies = [*map(_encode, self.scopes), *map(_encode, fields)]
        return Uses(
            bytes(4 * len(self.scopes)) + array("I", map(keys.__getitem__, names)).tobytes(),
            bytes(len(self.scopes)) + bytes(kinds),
            array("i", (*(scope.end for scope in self.scopes), *ends)).tobytes(),
            array("i", (*self._symbols, *owners)).tobytes(),
            array("i", map(len, bodies)).tobytes(),
            b"".join(bodies),
        )


def _handler(parts: Sequence[object], capture: str) -> Callable[[Node], None]:
    name = f"on_{capture.removeprefix('use.')}"
    for part in parts:
        handler: Callable[[Node], None] | None = getattr(part, name, None)
        if handler is not None:
            return handler
    raise AttributeError(f"no part of the reader has {name}")


def plain_names(value: Expression) -> Iterable[str]:
    """Return the last names of the things for which a binding with this value is just another name."""
    if type(value) is Either or type(value) is First:
        return dict.fromkeys(name for option in value.options for name in plain_names(option))
    if type(value) is Guess:
        return plain_names(value.value)
    name = last_name(value)
    return (name,) if name else ()
