"""Records the names that are handed on, and so may be called by whoever receives them."""

from types import NoneType

from tree_sitter import Node

from satori.extract.expressions import Builtin, Expression, InstanceOf
from satori.extract.reader import Reader
from satori.extract.uses import Use
from satori.languages.javascript.expressions import Expressions
from satori.languages.javascript.keys import key_of
from satori.languages.javascript.nodes import member_value, parts, unwrapped

NAMED = frozenset(("identifier", "member_expression", "shorthand_property_identifier"))
_NO_FUNCTIONS = frozenset((NoneType, int, Builtin, InstanceOf))  # A local with such a value is not worth a row.


class Callbacks:
    def __init__(self, reader: Reader, expressions: Expressions) -> None:
        self.reader = reader
        self.expressions = expressions
        self._exempt: set[int] = set()

    def on_attribute_value(self, node: Node) -> None:
        for value in parts(node):
            self.hand_on(value)

    def on_array(self, node: Node) -> None:
        for item in node.named_children:
            self.hand_on(item)

    def on_object(self, node: Node) -> None:
        values = map(member_value, node.named_children)
        if node.id in self._exempt:
            self._exempt.update(value.id for value in values)
        else:
            for value in values:
                self.hand_on(value)

    def exempt(self, value: Node) -> None:
        """Note that a value lists exports or methods, which are no callbacks."""
        self._exempt.add(unwrapped(value).id)

    def hand_on(self, node: Node, kind: Use = Use.PASS) -> Expression:
        """Record a use of a name that may be a function, and return its expression. Ignore what is not a name."""
        if node.type not in NAMED:
            return None
        reader = self.reader
        expression = self.expressions.value(node) if node.child_count else reader.text(node)
        local = reader.scope.names.get(expression) if type(expression) is str else None
        if not local or type(local[-1].value) not in _NO_FUNCTIONS:
            end = node.end_byte
            reader.rows.append((key_of(expression), kind, end, (reader.number, end - 1, expression)))
        return expression
