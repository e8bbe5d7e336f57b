"""Reads functions, methods, closures and property hooks, with their parameters and results."""

import re

from tree_sitter import Node

from satori.extract.expressions import (
    NOTHING,
    SELF,
    CallbackParameter,
    Element,
    Expression,
    InstanceOf,
    Item,
    Member,
    Passed,
)
from satori.extract.facts import NO_SYMBOL
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import CALLEE, CLASS, FUNCTION, VALUE, VARIADIC, Binding, Scope, Use
from satori.languages.php.callbacks import read_listeners
from satori.languages.php.comments import Comments
from satori.languages.php.expressions import Expressions
from satori.languages.php.phpdoc import A_SCALAR, array_of, tags, typed
from satori.languages.php.terms import (
    ABSTRACT,
    CLOSURE,
    FACADE_ACCESSOR,
    PRIVATE,
    QUERY_SCOPE,
    Documented,
    Entry,
    Parameter,
    ResultOf,
)

_TEMPLATE = re.compile(r"(\w++)(?:\s++(?:of|as)\s++(.*))?")
_SCOPE_ATTRIBUTE = re.compile(r"[\[,\s\\]Scope\s*+[\],(]")
_PROVIDER = re.compile(rb"""(?:@dataProvider[ \t]++|DataProvider\(\s*+['"])(\w++)(?![:\\])""")
_SAY_ALL = (A_SCALAR, NOTHING)  # No other evidence can add to these types.
_MAX_RESULTS = 12


def declared_type(reader: Reader, node: Node | None) -> Expression:
    return typed(reader.text(node)).value if node else None


def with_doc(documented: Expression, declared: Expression) -> Expression:
    if documented is None or documented == declared:
        return declared
    return documented if declared is None else Documented(documented, declared)


def declare_template(scope: Scope, text: str) -> None:
    if found := _TEMPLATE.match(text):
        scope.generics[found[1]] = typed(found[2] or "").value


class Functions:
    def __init__(self, reader: Reader, expressions: Expressions, comments: Comments) -> None:
        self.reader = reader
        self.expressions = expressions
        self.comments = comments
        self.passed: dict[int, tuple[int, int]] = {}  # By a closure's id: its call's end and its place in that.
        self.shared: dict[int, set[str]] = {}  # By a closure's scope: the variables that it takes by reference.

    def on_function(self, node: Node) -> None:
        self._open(node, node.child_by_field_name("name"))

    def on_method(self, node: Node) -> None:
        reader = self.reader
        name = node.child_by_field_name("name")
        if name is None:
            return
        if reader.scope.kind == CLASS:
            reader.bind(reader.text(name), Binding(reader.definition(node, name), name.start_byte, 0, spaces=CALLEE))
        scope = self._open(node, name)
        first = node.children[0]
        if first.type == "attribute_list" and _SCOPE_ATTRIBUTE.search(reader.text(first)):
            scope.flags |= QUERY_SCOPE
        if any(part.type == "visibility_modifier" and part.children[0].type == "private" for part in node.children):
            scope.flags |= PRIVATE
        if node.children[-1].type != "compound_statement":
            scope.flags |= ABSTRACT
        elif scope.name == "getSubscribedEvents":
            read_listeners(reader, node.children[-1])
        start = self.comments.start if self.comments.before(node) else node.start_byte
        for found in _PROVIDER.finditer(reader.source, min(start, node.start_byte), name.start_byte):
            self._add_provider(Member(SELF, found[1].decode()), found.start(1), name)

    def _add_provider(self, provider: Member, at: int, test: Node) -> None:
        """Record one of PHPUnit's data providers as a callback of the test, and as the source of its arguments."""
        reader = self.reader
        reader.rows.append((provider.name, Use.PASS, test.end_byte, (reader.number, at, provider, None)))
        for first, *_ in reader.scope.names.values():
            if type(first.value) is Parameter:
                position = first.value.position
                first.value = Parameter(position, Entry(Element(ResultOf(provider)), str(position)))

    def on_closure(self, node: Node) -> None:
        scope = self._open(node, None)
        scope.flags |= CLOSURE
        if node.type == "arrow_function":
            self._add_result(node.children[-1], self.expressions.value(node.children[-1]))
        for clause in node.children:
            if clause.type == "anonymous_function_use_clause":
                taken = (each.children[-1] for each in clause.named_children if each.type == "by_ref")
                self.shared[self.reader.number] = set(map(self.reader.text, taken))

    def on_hook(self, node: Node) -> None:
        hooks = node.parent
        holder = hooks.parent if hooks else None
        self._open(node, None)
        if holder and "$value" not in self.reader.scope.names:
            value = declared_type(self.reader, holder.child_by_field_name("type"))
            self.reader.bind("$value", Binding(value, node.start_byte, 0, spaces=VALUE))

    def _open(self, node: Node, name: Node | None) -> Scope:
        reader = self.reader
        comment = self.comments.before(node)
        scope = reader.open(node, FUNCTION, name)
        documented: dict[str, Expression] = {}
        for tag, text in tags(comment) if comment else ():
            if tag == "param":
                documented[typed(text).variable] = typed(text).value
            elif tag == "return":
                documented[tag] = typed(text).value
            elif tag.startswith("template"):
                declare_template(scope, text)
        scope.returns = with_doc(
            documented.get("return"), declared_type(reader, node.child_by_field_name("return_type"))
        )
        for parameter in parts_of(node.child_by_field_name("parameters")):
            self._add_parameter(parameter, documented, self.passed.get(node.id))
        return scope

    def _add_parameter(self, node: Node, documented: dict[str, Expression], passed: tuple[int, int] | None) -> None:
        reader, scope = self.reader, self.reader.scope
        variable = node.child_by_field_name("name")
        if variable is None:
            return
        variable = variable.children[-1] if variable.type == "by_ref" else variable
        name, at, position = reader.text(variable), variable.start_byte + 1, len(scope.parameters)
        value = with_doc(documented.get(name), declared_type(reader, node.child_by_field_name("type")))
        scope.parameters.append(value)
        if node.type == "variadic_parameter":
            scope.flags |= VARIADIC
            value = array_of(value)
        elif value not in _SAY_ALL and (passed or type(value) is not InstanceOf):
            default = node.child_by_field_name("default_value")
            by_callers = Passed(position, name[1:], default is not None, self.expressions.value(default))
            value = Parameter(position, CallbackParameter(*passed, position) if passed else by_callers)
        reader.bind(name, Binding(value, at, 0, spaces=VALUE))
        if node.type == "property_promotion_parameter":
            symbol = reader.layout.named.get(at, NO_SYMBOL)
            documented_here = [typed(text).value for tag, text in tags(self.comments.before(node)) if tag == "var"]
            held = with_doc(documented_here[-1], value) if documented_here else value
            reader.bind(name[1:], Binding(held, at, 0, symbol=symbol, spaces=VALUE), scope.parent)

    def on_return(self, node: Node) -> None:
        scope = self.reader.scope
        is_accessor = scope.name == FACADE_ACCESSOR
        if (is_accessor or scope.returns not in _SAY_ALL) and (returned := parts_of(node)):
            read = self.expressions.service if is_accessor else self.expressions.value
            self._add_result(returned[0], read(returned[0]))

    def on_yield(self, node: Node) -> None:
        if parts := parts_of(node):
            is_one = parts[0].type == "array_element_initializer"
            value = self.expressions.value(parts[0].children[-1] if is_one else parts[0])
            self._add_result(node, array_of(value if is_one else Item(value)))

    def _add_result(self, node: Node, value: Expression) -> None:
        results = self.reader.scope.results
        if self.reader.scope.kind == FUNCTION and len(results) <= _MAX_RESULTS:
            results.append((node.end_byte - 1, value if len(results) < _MAX_RESULTS else None))
