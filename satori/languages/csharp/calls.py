# mypy: ignore-errors
"""C#'s calls, constructions and method groups."""

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.languages.csharp.expressions import (
    BASE_CLASS,
    NAMED,
    OUT,
    TYPE_OF,
    Expressions,
    child,
    last_word,
    parts,
)
from satori.legacy.uses import INSTANCE, MEMBER, SELF_TYPE, Expression, Use, last_name

UNNAMED_TYPE = "new"  # The key of a construction whose file does not say which type it makes.

_NAMES = frozenset(("identifier", "member_access_expression", "generic_name"))
_FUNCTIONS = frozenset(("lambda_expression", "anonymous_method_expression"))


class Calls(Expressions):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        # By node, for those that take their type from around them and are yet to be read.
        self.expected: dict[int, Expression] = {}
        self.implied: dict[int, tuple[Expression, int]] = {}  # The value of a `var`, and from where it has it.
        self.passed: dict[int, tuple[int, int]] = {}  # The end of a lambda's call, and its position there.

    def expect(self, node: Node | None, value: Expression) -> None:
        """The node is given to something that holds such a value."""
        if node is not None and node.type == "arrow_expression_clause":
            node = node.children[-1]
        if node is None:
            return
        if node.type in _NAMES:
            self._hand_on(node)
        elif node.type == "implicit_object_creation_expression" or node.type in _FUNCTIONS:
            self.expected[node.id] = value

    def on_call(self, node: Node) -> None:
        callee, arguments = node.children[0], node.children[-1]
        expression = self.value(callee)
        given = [] if expression == "nameof" else self._arguments(arguments, node.end_byte)
        self.refer(Use.CALL, last_word(callee), expression, node.end_byte, given)

    def on_new(self, node: Node) -> None:
        arguments = child(node, "argument_list")
        if (written := node.child_by_field_name("type")) is not None:
            self.construct(last_word(written), self.type(written), node.end_byte, arguments)
        elif (value := self.expected.pop(node.id, None)) is not None:
            made = value[1] if value.__class__ is tuple and value[0] == INSTANCE else (TYPE_OF, value)
            self.construct(node.children[0], made, node.end_byte, arguments)
        else:
            self._arguments(arguments, node.end_byte)

    def on_constructor_initializer(self, node: Node) -> None:
        holder = self.scopes[self.scope.parent]
        if word := next((each for each in node.children if each.type in ("this", "base")), None):
            if word.type == "this":
                made, key = SELF_TYPE, holder.name
            else:
                made, key = BASE_CLASS, last_name(holder.bases[0]) if holder.bases else ""
            self.construct(word, (made,), node.end_byte, node.children[-1], key)

    def on_attribute(self, node: Node) -> None:
        if (written := node.child_by_field_name("name")) is not None:
            made = _with_suffix(self.type(written))
            self.construct(last_word(written), made, node.end_byte, child(node, "attribute_argument_list"))

    def construct(self, name: Node, made: Expression, end: int, arguments: Node | None, key: str = "") -> None:
        self.refer(Use.NEW, name, made, end, self._arguments(arguments, end), key or last_name(made) or UNNAMED_TYPE)

    def _arguments(self, listed: Node | None, end: int) -> list[Expression]:
        values = []
        for position, argument in enumerate(parts(listed)):
            if len(words := argument.children) == 0 or (len(words) > 2 and words[1].type == "="):
                continue  # It sets a property of an attribute.
            given = words[-1]
            if given.type in _NAMES:
                self._hand_on(given)
            elif given.type in _FUNCTIONS:
                self.passed[given.id] = end, position
            elif given.type == "declaration_expression":
                self.implied[given.id] = (OUT, end, position), end
            value, label = self.value(given), argument.child_by_field_name("name") if len(words) > 1 else None
            values.append((NAMED, self.text(label), value) if label else value)
        return values

    def _hand_on(self, node: Node) -> None:
        expression = self.value(node)
        if expression.__class__ is str and (bindings := self.scope.names.get(expression)) and bindings[-1].at:
            return  # A variable. A local function's binding stands nowhere.
        self.refer(Use.PASS, last_word(node), expression)


def _with_suffix(attribute: Expression) -> Expression:
    """`[Obsolete]` means `ObsoleteAttribute`."""
    if attribute is None or last_name(attribute).endswith("Attribute"):
        return attribute
    if isinstance(attribute, str):
        return f"{attribute}Attribute"
    if attribute[0] == MEMBER:
        return MEMBER, attribute[1], f"{attribute[2]}Attribute"
    return attribute[0], _with_suffix(attribute[1]), *attribute[2:]
