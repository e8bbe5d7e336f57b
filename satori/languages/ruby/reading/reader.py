"""Walks a Ruby file in the order in which it runs. Reading a node records what is in it, and returns its value."""

from collections.abc import Callable, Sequence

from tree_sitter import Node

from satori.extract.expressions import NOTHING, Builtin, Defined, Expression, Member
from satori.extract.facts import NO_SYMBOL, Layout
from satori.extract.reader import Reader
from satori.extract.uses import CALLEE, END, FUNCTION, Binding, Scope, Use
from satori.languages.ruby.reading import calls, definitions, expressions, variables
from satori.languages.ruby.reading.place import Place
from satori.languages.ruby.terms import CORE_CLASSES, FLAGS_OF_SIDE, Autoloaded

_READERS: dict[str, Callable[["RubyReader", Node], Expression]] = {
    **expressions.READERS,
    **variables.READERS,
    **definitions.READERS,
    **calls.READERS,
}
_LITERALS: dict[str, Expression] = {
    "simple_symbol": Builtin("Symbol"),
    "integer": Builtin("Integer"),
    "float": Builtin("Float"),
    "true": Builtin("TrueClass"),
    "false": NOTHING,
    "nil": NOTHING,
    "heredoc_beginning": Builtin("String"),
    "comment": None,
}


class RubyReader(Reader):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.place: Place = Place({})
        self.has_types = b"@return" in source or b"@param" in source or b"sig " in source
        self.name_of_value: tuple[int, Node] | None = None  # The id of a node, and the constant that is set to it.
        self._has_errors = False
        self._constants: set[Expression] = set(CORE_CLASSES)  # Those that need no row, or have one.

    def on_root(self, node: Node) -> None:
        if node.parent is None:
            self._has_errors = node.has_error
            self.statements(node.named_children)

    def value(self, node: Node | None) -> Expression:
        """Read a node, and return what it gives."""
        if node is None:
            return NOTHING
        kind = node.type
        if reader := _READERS.get(kind):
            return reader(self, node)
        if kind in _LITERALS:
            return _LITERALS[kind]
        for child in node.named_children:
            self.value(child)
        return None

    def statements(self, nodes: Sequence[Node]) -> Expression:
        """Read statements, and return what the last gives. One that cannot be read costs no other."""
        last: Expression = NOTHING
        place, depth = self.place, len(self._outer)
        for node in nodes:
            try:
                value = self.value(node)
            except (RecursionError, AttributeError, LookupError, TypeError, ValueError) as error:
                if not self._has_errors and not isinstance(error, RecursionError):
                    raise
                value = None
                self.unread.append(node.byte_range)
                self.place = place
                while len(self._outer) > depth:
                    self.close()
            if not node.is_extra:
                last = value
        return last

    def branch(self, node: Node | None) -> Expression:
        """Read code that may not run."""
        if node is None:
            return NOTHING
        self.on_block(node)
        value = self.value(node)
        self.close()
        return value

    def close(self) -> None:
        """Close the innermost scope or branch."""
        self.number, self.block_start, self.block_end = self._outer.pop()
        self.scope = self.scopes[self.number]

    @property
    def branch_end(self) -> int:
        """Return how far what happens here is sure to have happened."""
        return self.block_end if self.block_start else END

    def note_aliases(self, name: str, binding: Binding, number: int) -> None:
        """Leave variables out: what is called on one is found by the name of the method."""

    def note_constant(self, name: Node, constant: Expression, key: str) -> None:
        """Record the first use of a constant, which may load its file."""
        if constant not in self._constants:
            self._constants.add(constant)
            self.refer(Use.IMPORT, name, Autoloaded(constant), arguments=(), key=key)

    def record(self, kind: Use, at: int, callee: Member, arguments: Sequence[Expression] | None = None) -> int:
        """Record a use of a method whose name is no node of its own. Return the expression for its result."""
        end = at + len(callee.name)
        self.rows.append((callee.name, kind, end, (self.number, at, callee, arguments)))
        return end

    def define(self, name: str, side: str, value: Expression, at: int, symbol: int = NO_SYMBOL) -> None:
        """Bind a method. It replaces an earlier one of its name, unless it is in a branch."""
        binding = Binding(value, at, at, self.branch_end, True, symbol, CALLEE)
        self.bind(side + name, binding, self.place.holder)

    def generate(self, node: Node, name: str, side: str) -> tuple[int, Scope]:
        """Define a method that a macro makes of one of its arguments. Return its scope, with the number of that."""
        number = len(self.scopes)
        scope = Scope(FUNCTION, self.number, node.end_byte, node.end_byte, name, flags=FLAGS_OF_SIDE[side])
        self.scopes.append(scope)
        self._symbols.append(self.layout.named.get(node.start_byte, NO_SYMBOL))
        self.define(name, side, Defined(number), node.start_byte)
        return number, scope
