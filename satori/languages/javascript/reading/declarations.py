# mypy: ignore-errors
"""Variables, functions, classes, types and namespaces."""

from tree_sitter import Node

from satori.extract.facts import NO_SYMBOL
from satori.languages.javascript.expressions import FUNCTIONS
from satori.languages.javascript.reading import terms
from satori.languages.javascript.reading.assignments import Assignments
from satori.languages.javascript.reading.jsdoc import Doc
from satori.languages.javascript.reading.members import extra_of
from satori.languages.javascript.reading.terms import CONSTRUCTS, NOTHING, OWN, PARAMETER_OF
from satori.languages.javascript.reading.types import operands, parts
from satori.legacy.uses import (
    ANY,
    AWAIT,
    CALLBACK_PARAMETER,
    CALLEE,
    CLASS,
    ELEMENT,
    END,
    FOREIGN,
    FUNCTION,
    MODULE,
    SELF,
    TYPE,
    VALUE,
    VARIADIC,
    Binding,
    Expression,
)

_DECLARED = frozenset(("function_declaration", "generator_function_declaration", "function_signature"))
_MAKES_A_FIELD = frozenset(("accessibility_modifier", "override_modifier", "readonly"))


class Declarations(Assignments):
    def variable(self, name: Node, value: Expression, hoisted: bool = False) -> Binding:
        """One that may hold a class or a module may be named in a type too."""
        is_type = self.scope.kind == MODULE or self.source[name.start_byte : name.start_byte + 1].isupper()
        binding = self.declare(name, value, spaces=ANY if is_type else VALUE | CALLEE)
        if hoisted:
            binding.start, binding.end = 0, END
        return binding

    def on_variables(self, node: Node) -> None:
        keyword, documented = node.children[0].type, self.doc_of(node).type
        for declarator in parts(node):
            if (pattern := declarator.child_by_field_name("name")) is None:
                continue
            written = declarator.child_by_field_name("value")
            declared = self.instance(declarator.child_by_field_name("type")) or documented
            value = self.declared_value(written, pattern, declared) if written or declared else NOTHING
            for name, part in self.destructure(pattern, value):
                binding = self.variable(name, part, hoisted=keyword == "var")
                if declared or keyword == "const":
                    self.settled.add(id(binding))

    def on_loop(self, node: Node) -> None:
        self.on_block(node)
        if node.child_by_field_name("kind") is None:
            return
        operator, value = node.child_by_field_name("operator"), self.value(node.child_by_field_name("right"))
        item: Expression = (ELEMENT, value) if operator is not None and operator.type == "of" else (FOREIGN, "")
        awaits = node.children[1].type == "await"
        for name, part in self.destructure(node.child_by_field_name("left"), (AWAIT, item) if awaits else item):
            self.variable(name, part)

    def on_catch(self, node: Node) -> None:
        self.on_block(node)
        for name, _ in self.destructure(node.child_by_field_name("parameter"), None):
            self.variable(name, None)

    def on_function(self, node: Node) -> None:
        kind, name, doc = node.type, node.child_by_field_name("name"), self.doc_of(node)
        if name and kind in _DECLARED and not self.overload(self.scope.names.get(self.text(name), []), node, name):
            self.declare(name, self.definition(node, name))
        this = self.receivers.get(node.id, self.this.get(self.number) if kind == "arrow_function" else None)
        parameters = node.child_by_field_name("parameters") or node.child_by_field_name("parameter") or node
        scope = self.open(node, FUNCTION, name, parameters.start_byte)
        if name is not None and kind in FUNCTIONS:
            self.bind(self.text(name), Binding(self.definition(node), name.start_byte, -1))
        if scope.name[:1].isupper() and kind != "arrow_function" and (this is None or kind in FUNCTIONS):
            scope.flags, this = scope.flags | CONSTRUCTS, this or (SELF,)
        if any(child.type == "async" for child in node.children[:4]):
            scope.flags |= terms.ASYNC
        self.this[self.number] = doc.this or this
        self.read_generics(node)
        written = [parameters] if parameters.type == "identifier" else parts(parameters) if parameters != node else []
        for parameter in written:
            self._parameter(parameter, doc, self.expected.get(node.id))
        self._result_of(node, doc)

    def _parameter(self, node: Node, doc: Doc, expected: Expression) -> None:
        scope, pattern = self.scope, node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
        default = node.child_by_field_name("value") or node.child_by_field_name("right")
        declared = self.instance(node.child_by_field_name("type")) or doc.parameters.get(self.text(pattern))
        if pattern.type == "this":
            self.this[self.number] = declared
            return
        value, position = declared, len(scope.parameters)
        if pattern.type == "rest_pattern":
            scope.flags |= VARIADIC
            value, declared = declared or (FOREIGN, "Array", None), declared and (ELEMENT, declared)
        elif default is None and node.type != "optional_parameter":
            scope.required = position + 1
        if not value and expected:
            is_argument = expected[0] == terms.EXPECTED
            value = (CALLBACK_PARAMETER, *expected[1:], position) if is_argument else (PARAMETER_OF, expected, position)
        if not declared:
            value = self.with_default(value, default)
        scope.parameters.append(declared)
        for name, part in self.destructure(pattern, value):
            binding = self.variable(name, part)
            binding.symbol = NO_SYMBOL  # Its name may also be that of a field.
            self.settled.add(id(binding))
        if self.typed and any(child.type in _MAKES_A_FIELD for child in node.children):
            self.settled.add(id(self.add_member(scope.parent, OWN + self.text(pattern), pattern, value)))

    def _result_of(self, node: Node, doc: Doc) -> None:
        written = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        if written is not None and written.type == "type_predicate_annotation" and (predicate := parts(written)):
            extra_of(self.scope)[terms.GUARDS] = self.instance(predicate[0].child_by_field_name("type"))
        self.scope.returns = self.instance(written) or doc.returns
        if (body := node.child_by_field_name("body")) is not None and body.type != "statement_block":
            self._gives(body)

    def on_return(self, node: Node) -> None:
        if self.scope.kind == FUNCTION and (written := parts(node)):
            self._gives(written[0])

    def _gives(self, node: Node) -> None:
        self.expect(node, self.scope.returns)
        if self.scope.returns is None or node.type == "object":
            value = self.value(node)
            if self.scope.returns is None:
                self.scope.results.append((node.end_byte, value))
            elif value:
                self.scopes[value[1]].bases.append((terms.VALUE_OF, self.scope.returns))

    def on_class(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if body is None:
            return
        own = self.definition(node, name)
        if node.type == "class":
            self.on_block(node)
        if name is not None:
            self.declare(name, own, spaces=TYPE if node.type == "interface_declaration" else ANY)
        self.open(node, CLASS, name, body.start_byte)
        self.this[self.number] = (SELF,)
        self.read_generics(node)
        for clause in node.named_children:
            if clause.type in ("class_heritage", "extends_type_clause"):
                self._heritage(clause)
        self.read_members(self.number, body)

    def _heritage(self, clause: Node) -> None:
        for base in parts(clause):
            if base.type == "implements_clause":
                self._heritage(base)
            elif (written := base.child_by_field_name("value")) is not None:
                self.inherit(written, self.applied(self.value(written), base.child_by_field_name("type_arguments")))
            else:
                self.inherit(base, self.type(base) if self.typed else self.value(base))

    def on_type_alias(self, node: Node) -> None:
        """One that has members of its own is a type like an interface."""
        name, meant = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name is None or meant is None:
            return
        self.declare(name, self.definition(node, name), spaces=TYPE)
        scope = self.open(node, CLASS, name, meant.start_byte)
        self.read_generics(node)
        if meant.type not in ("object_type", "intersection_type"):
            scope.flags, scope.returns = terms.ALIAS, self.instance(meant)
            return
        for part in operands(meant) if meant.type == "intersection_type" else (meant,):
            if part.type == "object_type":
                self.read_members(self.number, part)
            else:
                scope.bases.append(self.type(part))

    def on_enum(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is not None:
            self.declare(name, (FOREIGN, ""))

    def on_namespace(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        if name is not None and name.type == "identifier":
            self.declare(name, self.definition(node, name))
        self.open(node, MODULE, name)
