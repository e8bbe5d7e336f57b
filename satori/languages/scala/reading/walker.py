"""Walks a Scala tree. Reading a node records its references, and returns the expression for its value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import ClassVar

from tree_sitter import Node

from satori.extract.expressions import Apply, Builtin, Defined, Expression
from satori.extract.facts import NO_SYMBOL, Layout
from satori.extract.reader import Reader
from satori.extract.uses import END, Binding, Scope, Use
from satori.languages.scala.terms import CALLED, LAMBDA, TERM, LambdaParameter, Local

# It takes a node, and a value of the type that is expected there.
Handler = Callable[["Walker", Node, Expression], Expression]

UNIT = Builtin("Unit")


class Placeholders:
    """The underscores of one expression, which make it a lambda."""

    def __init__(self, expected: Expression) -> None:
        self.expected = expected
        self.count = 0


class Walker(Reader):
    handlers: ClassVar[Mapping[str, Handler]] = {}

    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self._placeholders = Placeholders(None)
        self._variables: set[int] = set()  # Where the name of each parameter, `val` and `var` starts.
        self._taken: Node | None = None
        self._read_until = -1
        self._has_errors = False

    def on_tree(self, node: Node) -> None:
        if node.start_byte >= self._read_until:
            self._read_until = node.end_byte
            self._has_errors = node.has_error
            self.statements(parts_of(node))

    def finish(self) -> None:
        """Record the names that a list follows, since no other member's `apply` is called without being named."""
        calls = ((key, *fields[2:]) for key, kind, _, fields in self.rows if kind == Use.CALL)
        called = {str(key) for key, callee, arguments in calls if arguments is not None or type(callee) is Apply}
        if called:
            self.rows.append((CALLED, Use.EXTENDED, 1, (0, 0, CALLED, sorted(called))))

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace").strip("`")

    def note_aliases(self, name: str, binding: Binding, number: int) -> None:
        """Leave aliases to the functions that read imports, types and values, which know what may be one."""

    def statements(self, nodes: Iterable[Node], expected: Expression = None) -> Expression:
        """Read statements, and return the value of the last. One that cannot be read costs only itself."""
        last: Expression = UNIT
        for node in nodes:
            if node == self._taken:
                continue
            try:
                last = self.value(node, expected)
            except RecursionError:
                self.unread.append((node.start_byte, node.end_byte))
                last = None
            except (AttributeError, LookupError, TypeError, ValueError):
                if not self._has_errors:  # Else a node may lack the parts that the grammar promises.
                    raise
                self.unread.append((node.start_byte, node.end_byte))
                last = None
        return last

    def take_block_after(self, node: Node) -> Node | None:
        """Return a class's body that starts on a line of its own, which the grammar may take for a statement."""
        following = node.next_sibling
        self._taken = following if following is not None and following.type == "block" else self._taken
        return following if following == self._taken else None

    def operand(self, node: Node | None, expected: Expression = None) -> Expression:
        """Read a part of an expression."""
        if node is None:
            return None
        if handler := self.handlers.get(node.type):
            return handler(self, node, expected)
        self.statements(parts_of(node))
        return None

    def value(self, node: Node | None, expected: Expression = None) -> Expression:
        """Read a whole expression, which is a lambda if it has placeholders. One that is only `_` is not whole."""
        if node is None or is_placeholder(node):
            return self.operand(node)
        outer = self._placeholders
        own = self._placeholders = Placeholders(expected)
        try:
            found = self.operand(node, expected)
        finally:
            self._placeholders = outer
        if not own.count:
            return found
        number = self.scope_number(node.children[0])  # The node itself may have opened a scope.
        scope = self.scopes[number]
        scope.flags, scope.parameters, scope.returns = LAMBDA, [None] * own.count, found
        return Defined(number)

    def placeholder(self) -> Expression:
        own = self._placeholders
        own.count += 1
        return LambdaParameter(own.expected, own.count - 1, 0)

    @contextmanager
    def block(self, node: Node) -> Iterator[None]:
        self.on_block(node)
        try:
            yield
        finally:
            self._close()

    @contextmanager
    def within(self, node: Node, kind: int, name: Node | None = None, start: int = 0) -> Iterator[Scope]:
        scope = self.open(node, kind, name, start)
        try:
            yield scope
        finally:
            self._close()

    def _close(self) -> None:
        self.number, self.block_start, self.block_end = self._outer.pop()
        self.scope = self.scopes[self.number]

    def variable(self, name: Node, value: Expression, start: int | None = None) -> Binding:
        """Bind a parameter, a `val` or a `var`."""
        binding = self.declare(name, value, start, TERM)
        binding.at = name.start_byte if start is None else binding.at
        self._variables.add(binding.at)
        return binding

    def local(self, name: str, at: int) -> Local | None:
        """Find the variable that a name means, unless that is a member, which an heir may define otherwise."""
        number = self.number
        while number >= 0:
            scope = self.scopes[number]
            for binding in reversed(scope.names.get(name, ())):
                if binding.spaces & TERM and binding.start <= at < binding.end:
                    is_member = binding.symbol != NO_SYMBOL and binding.end == END and at >= scope.start
                    return Local(number, name, binding.at) if binding.at in self._variables and not is_member else None
            number = scope.parent
        return None


def parts_of(node: Node | None) -> list[Node]:
    """Return a node's named children, without comments."""
    if node is None:
        return []
    return [part for part in node.named_children if not part.type.endswith("comment")]


def is_placeholder(node: Node) -> bool:
    kind = node.type
    return kind == "wildcard" or (kind == "ascription_expression" and node.children[0].type == "wildcard")
