"""Reads the declarations of variables, functions, classes, types and namespaces."""

from tree_sitter import Node

from satori.extract.expressions import (
    SELF,
    Await,
    CallbackParameter,
    Defined,
    Element,
    Expression,
    First,
    InstanceOf,
)
from satori.extract.facts import NO_SYMBOL
from satori.extract.reader import Reader
from satori.extract.uses import ANY, CALLEE, CLASS, END, FUNCTION, MODULE, TYPE, VALUE, VARIADIC, Binding
from satori.languages.javascript.expressions import Expressions
from satori.languages.javascript.jsdoc import Comments, Doc
from satori.languages.javascript.modules import Modules
from satori.languages.javascript.nodes import FUNCTIONS, operands, parts
from satori.languages.javascript.terms import (
    ALIAS,
    ASYNC,
    CONSTRUCTS,
    MAX_PARTS,
    OBJECT,
    OWN,
    PRIMITIVE,
    Expected,
    Guarded,
    ParameterOf,
    ValueOf,
    array_of,
    writable_facts,
)

_DECLARED = frozenset(("function_declaration", "generator_function_declaration", "function_signature"))
_MAKES_A_FIELD = frozenset(("accessibility_modifier", "override_modifier", "readonly"))


class Declarations:
    def __init__(
        self, reader: Reader, expressions: Expressions, modules: Modules, comments: Comments, is_typed: bool
    ) -> None:
        self.reader = reader
        self.expressions = expressions
        self.members = expressions.members
        self.modules = modules
        self.comments = comments
        self.is_typed = is_typed

    # Variables

    def on_variables(self, node: Node) -> None:
        keyword = node.children[0].type
        documented = self.comments.doc_of(node).type
        for declarator in parts(node):
            pattern = declarator.child_by_field_name("name")
            if pattern is None:
                continue
            declared = self.expressions.types.instance(declarator.child_by_field_name("type")) or documented
            value = self.expressions.declared_value(declarator.child_by_field_name("value"), pattern, declared)
            for binding in self._declare(pattern, value):
                if keyword == "var":
                    binding.start, binding.end = 0, END
                if declared or keyword == "const":
                    self.members.settle(binding)

    def on_loop(self, node: Node) -> None:
        self.reader.on_block(node)
        if node.child_by_field_name("kind") is None:
            return
        operator = node.child_by_field_name("operator")
        iterated = self.expressions.value(node.child_by_field_name("right"))
        item = Element(iterated) if operator is not None and operator.type == "of" else PRIMITIVE
        self._declare(node.child_by_field_name("left"), Await(item) if node.children[1].type == "await" else item)

    def on_catch(self, node: Node) -> None:
        self.reader.on_block(node)
        for name, _ in self.modules.destructure(node.child_by_field_name("parameter"), None):
            self._variable(name, None)

    def _declare(self, pattern: Node | None, value: Expression) -> list[Binding]:
        return [self._variable(name, part) for name, part in self.modules.destructure(pattern, value)]

    def _variable(self, name: Node, value: Expression) -> Binding:
        """Declare a variable. One that may hold a class or a module may be named in a type too."""
        reader = self.reader
        is_type = reader.scope.kind == MODULE or reader.source[name.start_byte : name.start_byte + 1].isupper()
        return reader.declare(name, value, spaces=ANY if is_type else VALUE | CALLEE)

    def on_branch(self, node: Node) -> None:
        """Make `a` a `B` under `if (a instanceof B)` and under `if (isB(a))`."""
        branch = node.child_by_field_name("consequence")
        if branch is None:
            return
        tests = parts(node)[:1]
        for test in tests:
            inner = parts(test)
            written = test.child_by_field_name("operator") if test.type == "binary_expression" else None
            operator = "" if written is None else written.type
            if len(tests) < MAX_PARTS and (test.type == "parenthesized_expression" or operator == "&&"):
                tests += inner
            elif operator == "instanceof":
                self._narrow(inner[0], InstanceOf(self.expressions.value(inner[-1])), test, branch)
            elif self.is_typed and test.type == "call_expression" and len(given := parts(inner[-1])) == 1:
                self._narrow(given[0], Guarded(test.end_byte), test, branch)

    def _narrow(self, variable: Node, narrowed: Expression, test: Node, branch: Node) -> None:
        if variable.type == "identifier":
            name = self.reader.text(variable)
            binding = Binding(First((narrowed, name)), test.start_byte, test.end_byte, branch.end_byte, spaces=VALUE)
            self.members.settle(self.reader.bind(name, binding))

    # Functions

    def on_function(self, node: Node) -> None:
        reader, expressions = self.reader, self.expressions
        kind = node.type
        name = node.child_by_field_name("name")
        doc = self.comments.doc_of(node)
        if name and kind in _DECLARED and not self.members.join_overloads(reader.number, reader.text(name), node, name):
            reader.declare(name, reader.definition(node, name))
        outer_this = expressions.this.get(reader.number) if kind == "arrow_function" else None
        this = self.members.receivers.get(node.id, outer_this)
        parameters = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")

        scope = reader.open(node, FUNCTION, name, (parameters or node).start_byte)
        if name is not None and kind in FUNCTIONS:
            reader.bind(reader.text(name), Binding(reader.definition(node), name.start_byte, -1))
        if scope.name[:1].isupper() and kind != "arrow_function" and (this is None or kind in FUNCTIONS):
            scope.flags |= CONSTRUCTS
            this = this or SELF
        if any(child.type == "async" for child in node.children[:4]):
            scope.flags |= ASYNC
        expressions.this[reader.number] = doc.this or this
        self._generics(node)
        for parameter in [parameters] if parameters and parameters.type == "identifier" else parts(parameters):
            self._parameter(parameter, doc, expressions.expected.get(node.id))
        self._result_type(node, doc)
        body = node.child_by_field_name("body")
        if body is not None and body.type != "statement_block":
            self._returned(body)

    def _generics(self, node: Node) -> None:
        for parameter in parts(node.child_by_field_name("type_parameters")):
            if (name := parameter.child_by_field_name("name")) is not None:
                bound = self.expressions.types.instance(parameter.child_by_field_name("constraint"))
                self.reader.scope.generics[self.reader.text(name)] = bound

    def _parameter(self, node: Node, doc: Doc, expected: Expression) -> None:
        """Declare a parameter. `expected` is a value of the type that the whole function should have."""
        reader = self.reader
        scope = reader.scope
        pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
        default = node.child_by_field_name("value") or node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        declared = self.expressions.types.instance(annotation) or doc.parameters.get(reader.text(pattern))
        if pattern.type == "this":
            self.expressions.this[reader.number] = declared
            return
        value = declared
        position = len(scope.parameters)
        if pattern.type == "rest_pattern":
            scope.flags |= VARIADIC
            value = declared or array_of(None)
            declared = Element(declared) if declared else None
        elif default is None and node.type != "optional_parameter":
            scope.required = position + 1
        if not value and expected:
            value = _parameter_of(expected, position)
        if not declared:
            value = self.modules.with_default(value, default)
        scope.parameters.append(declared)
        for binding in self._declare(pattern, value):
            binding.symbol = NO_SYMBOL  # Its name may also be that of a field.
            self.members.settle(binding)
        if self.is_typed and any(child.type in _MAKES_A_FIELD for child in node.children):
            self.members.settle(self.members.add(scope.parent, OWN + reader.text(pattern), pattern, value))

    def _result_type(self, function: Node, doc: Doc) -> None:
        scope = self.reader.scope
        written = function.child_by_field_name("return_type") or function.child_by_field_name("type")
        if written is not None and written.type == "type_predicate_annotation" and (predicate := parts(written)):
            writable_facts(scope).guards = self.expressions.types.instance(predicate[0].child_by_field_name("type"))
        scope.returns = self.expressions.types.instance(written) or doc.returns

    def on_return(self, node: Node) -> None:
        if self.reader.scope.kind == FUNCTION and (written := parts(node)):
            self._returned(written[0])

    def _returned(self, node: Node) -> None:
        """Record a function's result. If its type is declared, an object that it returns inherits from that."""
        scope = self.reader.scope
        if scope.returns is None:
            scope.results.append((node.end_byte, self.expressions.value(node)))
            return
        self.expressions.expect(node, scope.returns)
        if node.type == "object" and type(made := self.expressions.value(node)) is Defined:
            self.reader.scopes[made.scope].bases.append(ValueOf(scope.returns))

    # Types and namespaces

    def on_class(self, node: Node) -> None:
        reader = self.reader
        name = node.child_by_field_name("name")
        body = node.child_by_field_name("body")
        if body is None:
            return
        own = reader.definition(node, name)
        if node.type == "class":  # Only the inside of a class expression sees its name.
            reader.on_block(node)
        if name is not None:
            reader.declare(name, own, spaces=TYPE if node.type == "interface_declaration" else ANY)
        reader.open(node, CLASS, name, body.start_byte)
        self.expressions.this[reader.number] = SELF
        self._generics(node)
        for clause in node.named_children:
            if clause.type in ("class_heritage", "extends_type_clause"):
                self._heritage(clause)
        self.expressions.read_body(reader.number, body)

    def _heritage(self, clause: Node) -> None:
        expressions = self.expressions
        for base in parts(clause):
            if base.type == "implements_clause":
                self._heritage(base)
            elif (written := base.child_by_field_name("value")) is not None:
                arguments = base.child_by_field_name("type_arguments")
                self.reader.inherit(written, expressions.types.applied(expressions.value(written), arguments))
            else:
                self.reader.inherit(
                    base, expressions.types.written_type(base) if self.is_typed else expressions.value(base)
                )

    def on_type_alias(self, node: Node) -> None:
        """Declare an alias. One that has members of its own is a type like an interface."""
        reader = self.reader
        name = node.child_by_field_name("name")
        meant = node.child_by_field_name("value")
        if name is None or meant is None:
            return
        reader.declare(name, reader.definition(node, name), spaces=TYPE)
        scope = reader.open(node, CLASS, name, meant.start_byte)
        self._generics(node)
        if meant.type not in ("object_type", "intersection_type"):
            scope.flags = ALIAS
            scope.returns = self.expressions.types.instance(meant)
            return
        for part in operands(meant) if meant.type == "intersection_type" else (meant,):
            if part.type == "object_type":
                self.expressions.read_body(reader.number, part)
            else:
                scope.bases.append(self.expressions.types.written_type(part))

    def on_enum(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is not None:
            self.reader.declare(name, PRIMITIVE)

    def on_namespace(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        if name is not None and name.type == "identifier":
            self.reader.declare(name, self.reader.definition(node, name))
        self.reader.open(node, MODULE, name)

    def finish(self) -> None:
        """Let an interface hide, among types, a constant or a function of its name."""
        for scope in self.reader.scopes:
            for bindings in scope.names.values():
                if len(bindings) > 1 and any(binding.spaces == TYPE for binding in bindings):
                    for binding in bindings:
                        if not self._merges_with_interface(binding):
                            binding.spaces &= ~TYPE

    def _merges_with_interface(self, binding: Binding) -> bool:
        """Tell whether a binding is of a type, a class or a namespace."""
        if binding.spaces == TYPE:
            return True
        if type(binding.value) is not Defined:
            return False
        scope = self.reader.scopes[binding.value.scope]
        return scope.kind != FUNCTION and not scope.flags & OBJECT


def _parameter_of(function: Expression, position: int) -> Expression:
    if type(function) is Expected:
        return CallbackParameter(function.call, function.argument, position)
    return ParameterOf(function, position)
