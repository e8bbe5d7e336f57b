"""Java's reader, and its parts that read lambdas, variables and calls."""

from collections.abc import Sequence

from tree_sitter import Node

from satori.extract.expressions import SELF, Apply, Element, Expression, InstanceOf, Member
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import CLASS, END, FUNCTION, VALUE, Binding, Use
from satori.languages.java.declarations import Declarations
from satori.languages.java.expressions import Expressions, array_of, first_part, name_in
from satori.languages.java.lombok.reading import LombokReading
from satori.languages.java.terms import Component, ExpectedArgument, LambdaParameter, QualifiedSuper

_TYPED_BY_TARGET = ("lambda_expression", "method_reference", "method_invocation")
_INFERRED = InstanceOf("var")
_MATCHING = {"instanceof_expression": "left", "switch_expression": "condition"}  # The field that a pattern matches.


class JavaReader(Reader):
    def parts(self) -> Sequence[object]:
        expressions = Expressions(self)
        lombok = LombokReading(self)
        declarations = Declarations(self, expressions, lombok)
        typing = TargetTyping(self, expressions, declarations)
        calls = Calls(self, expressions, declarations, typing)
        return calls, Variables(self, expressions, typing, lombok), typing, declarations

    def note_aliases(self, name: str, binding: Binding, number: int) -> None:
        """Record nothing, since Java has no way to give a method or a type another name."""


class TargetTyping:
    """Reads lambdas and method references, which take their type from the place where they stand: their target."""

    def __init__(self, reader: Reader, expressions: Expressions, declarations: Declarations) -> None:
        self.reader = reader
        self.expressions = expressions
        self.declarations = declarations
        self._targets: dict[int, Expression] = {}  # By the id of a node that is yet to be read.

    def expect(self, node: Node | None, target: Expression) -> None:
        """Note a value of the type that a node must have, if its own type may depend on that."""
        if node is not None and node.type in _TYPED_BY_TARGET:
            self._targets[node.id] = target

    def take_target(self, node: Node) -> Expression:
        return self._targets.pop(node.id, None)

    def on_cast(self, node: Node) -> None:
        self.expect(node.children[-1], self.expressions.instance(node.child_by_field_name("type")))

    def on_assignment(self, node: Node) -> None:
        self.expect(node.children[-1], self.expressions.value(node.children[0]))

    def on_return(self, node: Node) -> None:
        scope = self.reader.scope
        returned = first_part(node)
        if scope.name:
            self.expect(returned, scope.returns)
        elif returned is not None:  # It is a lambda's, which declares no result.
            scope.results.append((node.end_byte - 1, self.expressions.value(returned)))

    def on_lambda(self, node: Node) -> None:
        listed, body = node.children[0], node.children[-1]
        scope = self.reader.open(node, FUNCTION)
        target = self.take_target(node)
        parameters = self.declarations.add_parameters(listed)
        if not parameters:
            names = [listed] if listed.type == "identifier" else parts_of(listed)
            parameters = [(name, _INFERRED) for name in names]
            scope.parameters = [None] * len(names)
        for position, (name, declared) in enumerate(parameters):
            value = LambdaParameter(target, position) if declared == _INFERRED else declared
            self.reader.declare(name, value, spaces=VALUE)
        if body.type != "block":
            scope.results.append((body.end_byte - 1, self.expressions.value(body)))

    def on_method_reference(self, node: Node) -> None:
        """Record a callback, whose one argument is a value of the interface that it implements."""
        named = self.expressions.referenced(node)
        self.reader.refer(Use.PASS, node.children[-1], named, arguments=[self.take_target(node)])


class Variables:
    """Reads fields, local variables and the variables of patterns."""

    def __init__(self, reader: Reader, expressions: Expressions, typing: TargetTyping, lombok: LombokReading) -> None:
        self.reader = reader
        self.lombok = lombok
        self.expressions = expressions
        self.typing = typing

    def on_variables(self, node: Node) -> None:
        declared = self._declared(node)
        is_local = node.type == "local_variable_declaration" and self.reader.block_end != END
        for declarator in node.children_by_field_name("declarator"):
            self._declare(declarator, declared, is_local)
            if self.lombok.is_used and not is_local:
                field = declarator.child_by_field_name
                value = array_of(declared, field("dimensions"))
                self.lombok.note_field(node, field("name") or declarator, value, field("value") is not None)

    def _declared(self, declaration: Node) -> Expression:
        """Return a value of the type that a declaration writes. Lombok's `val` is inferred as `var` is."""
        written = declaration.child_by_field_name("type")
        if self.lombok.is_used and written and self.lombok.own_name(self.reader.text(written)) in ("val", "var"):
            return _INFERRED
        return self.expressions.instance(written)

    def on_resource(self, node: Node) -> None:
        self._declare(node, self._declared(node))

    def on_caught(self, node: Node) -> None:
        types = next((parts_of(part) for part in node.named_children if part.type == "catch_type"), [])
        self._declare(node, self.expressions.instance(types[0]) if len(types) == 1 else None)

    def on_instanceof(self, node: Node) -> None:
        """Let its variable last to the end of the block, as it does after `if (!(x instanceof A a)) return`."""
        self._declare(node, self.expressions.instance(node.child_by_field_name("right")))

    def _declare(self, declarator: Node, declared: Expression, is_local: bool = True) -> None:
        field = declarator.child_by_field_name
        name = field("name")
        if name is None:
            return
        if declared == _INFERRED:
            self.reader.declare(name, self.expressions.value(field("value")), declarator.end_byte, VALUE)
        else:
            start = name.end_byte if is_local else None
            self.reader.declare(name, array_of(declared, field("dimensions")), start, VALUE)
            self.typing.expect(field("value"), declared)

    def on_for_each(self, node: Node) -> None:
        field = node.child_by_field_name
        name = field("name")
        iterated = field("value")
        if name is None or iterated is None:
            return
        declared = array_of(self._declared(node), field("dimensions"))
        self.reader.on_block(node)
        value = Element(self.expressions.value(iterated)) if declared == _INFERRED else declared
        self.reader.declare(name, value, iterated.end_byte, VALUE)

    def on_pattern(self, node: Node) -> None:
        parts = parts_of(node)
        if len(parts) > 1:
            declared = self.expressions.instance(parts[-2])
            value = self._matched_by(node) if declared == _INFERRED else declared
            self.reader.declare(parts[-1], value, node.end_byte, VALUE)

    def _matched_by(self, pattern: Node) -> Expression:
        """Return the value against which a pattern is matched."""
        around = pattern.parent
        if around is not None and around.type == "record_pattern_body" and (record := around.parent):
            named = self.expressions.record_named(record.children[0])
            return Component(named, parts_of(around).index(pattern), self._matched_by(record))
        while around is not None and around.type not in _MATCHING:
            around = around.parent
        return self.expressions.value(around.child_by_field_name(_MATCHING[around.type])) if around else None


class Calls:
    """Reads calls, and all that constructs: `new`, `this(...)`, `super(...)`, enum constants and annotations."""

    def __init__(
        self, reader: Reader, expressions: Expressions, declarations: Declarations, typing: TargetTyping
    ) -> None:
        self.reader = reader
        self.expressions = expressions
        self.declarations = declarations
        self.typing = typing
        self._anonymous_bases: dict[int, tuple[Node, Expression]] = {}  # By the id of an anonymous class's body.

    def on_call(self, node: Node) -> None:
        field = node.child_by_field_name
        name = field("name")
        if name is None:
            return
        key = self.reader.text(name)
        if key in ("this", "super"):  # It follows other statements, and so was respelled.
            self._call_constructor(node, name)
            return
        owner = field("object")
        callee: Expression = key if owner is None else Member(self._receiver(node, owner), key)
        if (explicit := field("type_arguments")) is not None:
            callee = Apply(callee, tuple(map(self.expressions.type, parts_of(explicit))))
        self.reader.refer(Use.CALL, name, callee, node.end_byte, self._arguments(node), key)

    def _receiver(self, call: Node, owner: Node) -> Expression:
        if call.children[2].type == "super":
            return QualifiedSuper(self.expressions.type(owner))
        if owner.type == "object_creation_expression" and owner.children[-1].type != "class_body":
            return owner.end_byte  # As a construction's result it is known to be of no subtype.
        return self.expressions.value(owner)

    def _arguments(self, call: Node) -> list[Expression]:
        """Return the values of a call's arguments, and note the target of each."""
        given = parts_of(call.child_by_field_name("arguments"))
        target = self.typing.take_target(call)
        if type(target) is ExpectedArgument:  # One call further out is enough, and keeps deep nests small.
            target = ExpectedArgument(target.call, target.position, None)
        for position, argument in enumerate(given):
            self.typing.expect(argument, ExpectedArgument(call.end_byte, position, target))
        return list(map(self.expressions.value, given))

    def on_new(self, node: Node) -> None:
        if (written := node.child_by_field_name("type")) is not None:
            self._construct(node, name_in(written), self.expressions.created(node))

    def on_enum_constant(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is not None:
            self.reader.declare(name, SELF, spaces=VALUE)
            self._construct(node, name, self.reader.scope.name)

    def _construct(self, node: Node, name: Node, created: Expression) -> None:
        self.reader.refer(Use.NEW, name, created, node.end_byte, self._arguments(node))
        body = node.children[-1]
        if body.type == "class_body":
            self._anonymous_bases[body.id] = name, created

    def on_anonymous_class(self, body: Node) -> None:
        self.reader.open(body, CLASS)
        if base := self._anonymous_bases.pop(body.id, None):
            self.reader.inherit(*base)

    def on_constructor_call(self, node: Node) -> None:
        if (keyword := node.child_by_field_name("constructor")) is not None:
            self._call_constructor(node, keyword)

    def _call_constructor(self, node: Node, keyword: Node) -> None:
        reader = self.reader
        holder = reader.scope.parent
        is_own = reader.text(keyword) == "this"
        created = reader.scopes[holder].name if is_own else self.declarations.superclasses.get(holder)
        if created:
            reader.refer(Use.NEW, keyword, created, node.end_byte, self._arguments(node))

    def on_annotation(self, node: Node) -> None:
        if (written := node.child_by_field_name("name")) is not None:
            self.reader.refer(Use.NEW, name_in(written), self.expressions.type(written))
