"""Reads C#'s calls, constructions and method groups."""

from tree_sitter import Node

from satori.extract.expressions import (
    SELF_TYPE,
    Apply,
    Element,
    Expression,
    InstanceOf,
    Member,
    NamedArgument,
    last_name,
)
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import Use
from satori.languages.csharp.expressions import Expressions, child, elements_of, last_word
from satori.languages.csharp.terms import UNNAMED_TYPE, BaseClass, ExpectedArgument, OutArgument, TypeOf

_NAMES = frozenset(("identifier", "member_access_expression", "generic_name"))
_FUNCTIONS = frozenset(("lambda_expression", "anonymous_method_expression"))


class Calls:
    def __init__(self, reader: Reader, expressions: Expressions) -> None:
        self.reader = reader
        self.expressions = expressions
        # Some nodes take their type from what is around them, which is read first. These hold it by the node's id.
        self.expected: dict[int, Expression] = {}  # What a lambda or a `new()` is assigned to.
        self.implied: dict[int, tuple[Expression, int]] = {}  # The value of a `var`, and from where it has it.
        self.passed: dict[int, tuple[int, int]] = {}  # The end of a lambda's call, and its position there.

    def expect(self, node: Node | None, value: Expression) -> None:
        """Record that a node is assigned to something that holds such a value."""
        if node is None:
            return
        if node.type == "arrow_expression_clause":
            node = node.children[-1]
        if node.type in _NAMES:
            self._hand_on(node)
        elif node.type == "implicit_object_creation_expression" or node.type in _FUNCTIONS:
            self.expected[node.id] = value
        elif node.type == "collection_expression":
            for element in elements_of(node):
                self.expect(element, value and Element(value))

    def on_call(self, node: Node) -> None:
        callee = node.children[0]
        expression = self.expressions.value(callee)
        arguments = [] if expression == "nameof" else self._arguments(node.children[-1], node.end_byte)
        self.reader.refer(Use.CALL, last_word(callee), expression, node.end_byte, arguments)

    def on_new(self, node: Node) -> None:
        arguments = child(node, "argument_list")
        if written := node.child_by_field_name("type"):
            self.construct(last_word(written), self.expressions.type(written), node.end_byte, arguments)
        elif (expected := self.expected.pop(node.id, None)) is not None:
            made = expected.type if type(expected) is InstanceOf else TypeOf(expected)
            self.construct(node.children[0], made, node.end_byte, arguments)
        else:
            self._arguments(arguments, node.end_byte)

    def on_constructor_initializer(self, node: Node) -> None:
        holder = self.reader.scopes[self.reader.scope.parent]
        arguments = node.children[-1]
        for word in node.children:
            if word.type == "this":
                self.construct(word, SELF_TYPE, node.end_byte, arguments, holder.name)
            elif word.type == "base":
                key = last_name(holder.bases[0]) if holder.bases else ""
                self.construct(word, BaseClass(), node.end_byte, arguments, key)

    def on_attribute(self, node: Node) -> None:
        if written := node.child_by_field_name("name"):
            made = _attribute_class(self.expressions.type(written))
            self.construct(last_word(written), made, node.end_byte, child(node, "attribute_argument_list"))

    def construct(self, name: Node, made: Expression, end: int, arguments: Node | None, key: str = "") -> None:
        """Record that a constructor of the type `made` is called."""
        key = key or last_name(made) or UNNAMED_TYPE
        self.reader.refer(Use.NEW, name, made, end, self._arguments(arguments, end), key)

    def _arguments(self, listed: Node | None, end: int) -> list[Expression]:
        """Return the arguments of the call that ends at `end`, and record what they take from it."""
        values: list[Expression] = []
        for position, argument in enumerate(parts_of(listed)):
            words = argument.children
            if not words or (len(words) > 2 and words[1].type == "="):
                continue  # It sets a property of an attribute.
            given = words[-1]
            if given.type in _NAMES:
                self._hand_on(given)
            elif given.type in _FUNCTIONS:
                self.passed[given.id] = end, position
            elif given.type in ("implicit_object_creation_expression", "collection_expression"):
                self.expect(given, ExpectedArgument(end, position))
            elif given.type == "declaration_expression":
                self.implied[given.id] = OutArgument(end, position), end
            value = self.expressions.value(given)
            label = argument.child_by_field_name("name") if len(words) > 1 else None
            values.append(NamedArgument(self.reader.text(label), value) if label else value)
        return values

    def _hand_on(self, node: Node) -> None:
        """Record a name that may be a method group."""
        expression = self.expressions.value(node)
        bindings = self.reader.scope.names.get(expression) if type(expression) is str else None
        is_variable = bindings and bindings[-1].at  # A local function's binding has no position.
        if not is_variable:
            self.reader.refer(Use.PASS, last_word(node), expression)


def _attribute_class(written: Expression) -> Expression:
    """Return `ObsoleteAttribute` for `[Obsolete]`."""
    if last_name(written).endswith("Attribute"):
        return written
    match written:
        case str():
            return f"{written}Attribute"
        case Member():
            return Member(written.owner, f"{written.name}Attribute")
        case Apply():
            return Apply(_attribute_class(written.generic), written.arguments)
    return written
