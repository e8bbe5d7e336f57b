# mypy: ignore-errors
"""Java's variables, lambdas and calls."""

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.languages.java.declarations import Declarations
from satori.languages.java.expressions import name_in, parts_of
from satori.languages.java.terms import EXPECTED, LAMBDA_PARAMETER, QUALIFIED_SUPER
from satori.legacy.uses import (
    APPLY,
    CLASS,
    ELEMENT,
    FUNCTION,
    INSTANCE,
    MEMBER,
    SELF,
    VALUE,
    Expression,
    Use,
)

_TYPED_BY_CONTEXT = ("lambda_expression", "method_reference", "method_invocation")
_INFERRED = (INSTANCE, "var")


class JavaReader(Declarations):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self._expected: dict[int, Expression] = {}  # By an expression's node: a value of the type that it must have.
        self._anonymous: dict[int, tuple[Node, Expression]] = {}  # By an anonymous class's body: its base.

    def on_variables(self, node: Node) -> None:
        declared = self.instance(node.child_by_field_name("type"))
        for declarator in node.children_by_field_name("declarator"):
            self._variable(declarator, declared, is_local=node.type == "local_variable_declaration")

    def on_resource(self, node: Node) -> None:
        self._variable(node, self.instance(node.child_by_field_name("type")), is_local=True)

    def _variable(self, declarator: Node, declared: Expression, is_local: bool) -> None:
        field = declarator.child_by_field_name
        if (name := field("name")) is None:
            return
        if declared == _INFERRED:
            self.declare(name, self.value(field("value")), declarator.end_byte, VALUE)
        else:
            self.declare(name, self.array(declared, field("dimensions")), name.end_byte if is_local else None, VALUE)
            self._expect(field("value"), declared)

    def on_caught(self, node: Node) -> None:
        types = next((parts_of(part) for part in node.named_children if part.type == "catch_type"), [])
        self._variable(node, self.instance(types[0]) if len(types) == 1 else None, is_local=True)

    def on_for_each(self, node: Node) -> None:
        field = node.child_by_field_name
        if (name := field("name")) is not None and (source := field("value")) is not None:
            declared = self.array(self.instance(field("type")), field("dimensions"))
            self.on_block(node)
            self.declare(
                name, (ELEMENT, self.value(source)) if declared == _INFERRED else declared, source.end_byte, VALUE
            )

    def on_instanceof(self, node: Node) -> None:
        """Its variable is taken to last to the end of the block, as it does after `if (!(x instanceof A a)) return`."""
        self._variable(node, self.instance(node.child_by_field_name("right")), is_local=True)

    def on_pattern(self, node: Node) -> None:
        if len(parts := parts_of(node)) > 1:
            declared = self.instance(parts[-2])
            self.declare(parts[-1], None if declared == _INFERRED else declared, node.end_byte, VALUE)

    def on_lambda(self, node: Node) -> None:
        listed, body = node.children[0], node.children[-1]
        scope, expected = self.open(node, FUNCTION), self._expected.pop(node.id, None)
        named = self.parameters(listed)
        if not named:
            names = [listed] if listed.type == "identifier" else parts_of(listed)
            named, scope.parameters = [(name, _INFERRED) for name in names], [None] * len(names)
        for at, (name, declared) in enumerate(named):
            self.declare(name, (LAMBDA_PARAMETER, expected, at) if declared == _INFERRED else declared, spaces=VALUE)
        if body.type != "block":
            scope.results.append((body.end_byte - 1, self.value(body)))

    def on_return(self, node: Node) -> None:
        returned = next(iter(parts_of(node)), None)
        if self.scope.name:
            self._expect(returned, self.scope.returns)
        elif returned is not None:
            self.scope.results.append((node.end_byte - 1, self.value(returned)))

    def on_cast(self, node: Node) -> None:
        self._expect(node.children[-1], self.instance(node.child_by_field_name("type")))

    def on_assignment(self, node: Node) -> None:
        self._expect(node.children[-1], self.value(node.children[0]))

    def _expect(self, node: Node | None, value: Expression) -> None:
        if node is not None and node.type in _TYPED_BY_CONTEXT:
            self._expected[node.id] = value

    def _arguments(self, call: Node) -> list[Expression]:
        given = parts_of(call.child_by_field_name("arguments"))
        around = self._expected.pop(call.id, None)
        if (
            isinstance(around, tuple) and around[0] == EXPECTED
        ):  # One call further out is enough, and keeps deep nests small.
            around = (*around[:3], None)
        for at, argument in enumerate(given):
            self._expect(argument, (EXPECTED, call.end_byte, at, around))
        return [*map(self.value, given)]

    def on_call(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is None:
            return
        callee: Expression = self.text(name)
        if (owner := node.child_by_field_name("object")) is not None:
            callee = MEMBER, self._receiver(node, owner), callee
        if (explicit := node.child_by_field_name("type_arguments")) is not None:
            callee = APPLY, callee, *map(self.type, parts_of(explicit))
        self.refer(Use.CALL, name, callee, node.end_byte, self._arguments(node))

    def _receiver(self, call: Node, owner: Node) -> Expression:
        if call.children[2].type == "super":
            return QUALIFIED_SUPER, self.type(owner)
        if owner.type == "object_creation_expression" and owner.children[-1].type != "class_body":
            return owner.end_byte  # As a construction's result it is known to be of no subtype.
        return self.value(owner)

    def on_new(self, node: Node) -> None:
        if (written := node.child_by_field_name("type")) is not None:
            self._construct(node, name_in(written), self.created(node))

    def on_enum_constant(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is not None:
            self.declare(name, (SELF,), spaces=VALUE)
            self._construct(node, name, self.scope.name)

    def _construct(self, node: Node, name: Node, created: Expression) -> None:
        self.refer(Use.NEW, name, created, node.end_byte, self._arguments(node))
        if node.children[-1].type == "class_body":
            self._anonymous[node.children[-1].id] = name, created

    def on_anonymous_class(self, body: Node) -> None:
        self.open(body, CLASS)
        if base := self._anonymous.pop(body.id, None):
            self.inherit(*base)

    def on_constructor_call(self, node: Node) -> None:
        keyword, holder = node.child_by_field_name("constructor"), self.scopes[self.scope.parent]
        if keyword is not None and (created := holder.name if keyword.type == "this" else holder.extra):
            self.refer(Use.NEW, keyword, created, node.end_byte, self._arguments(node))

    def on_method_reference(self, node: Node) -> None:
        """Its one argument is a value of the interface that it implements."""
        self.refer(Use.PASS, node.children[-1], self.referenced(node), arguments=[self._expected.pop(node.id, None)])

    def on_annotation(self, node: Node) -> None:
        if (written := node.child_by_field_name("name")) is not None:
            self.refer(Use.NEW, name_in(written), self.type(written))
