# mypy: ignore-errors
"""Rust's functions, types, traits and impls."""

from tree_sitter import Node

from satori.extract.facts import NO_SYMBOL
from satori.languages.rust.cfg import is_off
from satori.languages.rust.modules import Modules, visibility
from satori.languages.rust.terms import (
    ALIAS,
    ASYNC,
    BLANKET,
    BOUNDS,
    CLOSURE,
    LOCAL,
    MACRO_RULES,
    MACROS,
    METHOD,
    PUBLIC,
    TRAIT,
    TURNS_OFF,
    VARIANT,
)
from satori.languages.rust.types import last_word, parts_of
from satori.legacy.uses import (
    ANY,
    CLASS,
    END,
    EXTENSION,
    FINAL,
    FOREIGN,
    FUNCTION,
    SELF,
    TUPLE,
    TYPE,
    VALUE,
    Binding,
    Expression,
    Scope,
    Use,
    last_name,
)


class Items(Modules):
    def _open_item(self, node: Node, kind: int, spaces: int, flags: int = 0) -> Scope:
        if (name := node.child_by_field_name("name")) is not None:
            self.declare(name, self.definition(node, name), spaces=spaces | visibility(node))
        scope = self.open(node, kind, name)
        scope.flags = flags
        self.read_generics(node)
        return scope

    def on_function(self, node: Node) -> None:
        scope = self._open_item(node, FUNCTION, LOCAL, 0 if self.scope.flags & TRAIT else FINAL)
        if any(part.type == "function_modifiers" and "async" in self.text(part) for part in node.children[:2]):
            scope.flags |= ASYNC
        result = node.child_by_field_name("return_type")
        scope.returns = self.instance(result) if result else (FOREIGN, TUPLE)
        parameters = node.child_by_field_name("parameters")
        start = parameters.end_byte if parameters else 0
        for parameter in parts_of(parameters):
            pattern: Node | None = parameter.child_by_field_name("pattern")
            value = self.instance(parameter.child_by_field_name("type"))
            if parameter.type == "self_parameter":
                pattern, value = parameter.children[-1], (SELF,)
            if pattern is not None and pattern.type == "self":
                scope.flags |= METHOD
            scope.parameters.append(value)
            self.bind_pattern(pattern, value, start - 1, start, END)

    def on_struct(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        is_value = body is None or body.type == "ordered_field_declaration_list"
        self._open_item(node, CLASS, ANY if is_value else TYPE)
        self._declare_fields(body)

    def on_variant(self, node: Node) -> None:
        self._open_item(node, CLASS, ANY | PUBLIC, VARIANT)
        self._declare_fields(node.child_by_field_name("body"))

    def _declare_fields(self, body: Node | None) -> None:
        if body is None:
            return
        for position, written in enumerate(body.children_by_field_name("type")):
            self.scope.parameters.append(value := self.instance(written))
            self.bind(str(position), Binding(value, written.start_byte, 0, spaces=VALUE))
        for field in body.named_children:
            if field.type == "field_declaration" and (name := field.child_by_field_name("name")):
                self.declare(name, self.instance(field.child_by_field_name("type")), spaces=VALUE)

    def on_trait(self, node: Node) -> None:
        self._open_item(node, CLASS, TYPE, TRAIT)
        for bound in parts_of(node.child_by_field_name("bounds")):
            self.inherit(last_word(bound), self.type(bound))

    def on_impl(self, node: Node) -> None:
        scope = self.open(node, EXTENSION)
        self.read_generics(node)
        if (written := node.child_by_field_name("type")) is not None:
            scope.subject = self.type(written)
            name = subject_key(scope.subject)
            self.refer(Use.EXTENDED, last_word(written), scope.subject, key=BLANKET if name in scope.generics else name)
        trait = node.child_by_field_name("trait")
        if trait is not None and all(part.type != "!" for part in node.children):
            self.inherit(last_word(trait), self.type(trait))

    def on_alias(self, node: Node) -> None:
        self._open_item(node, CLASS, TYPE, ALIAS).subject = self.type(node.child_by_field_name("type"))

    def on_associated_type(self, node: Node) -> None:
        bounds = node.child_by_field_name("bounds")
        self._open_item(node, CLASS, TYPE, ALIAS).subject = self.type(bounds) if bounds else (BOUNDS,)

    def on_constant(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is not None:
            self.declare(name, self.instance(node.child_by_field_name("type")), spaces=LOCAL | visibility(node))
        if (value := node.child_by_field_name("value")) is not None:
            self.pass_on(value)

    def on_macro_rules(self, node: Node) -> None:
        text = self.text(node)
        flags = TURNS_OFF if ":item" in text and is_off(text) else 0
        self._open_item(
            node,
            FUNCTION,
            MACROS | (PUBLIC if any("macro_export" in text for text in self.attributes(node)) else 0),
            flags | FINAL | MACRO_RULES,
        )

    def pass_on(self, node: Node) -> None:
        """A name that may be a function's, and is not called here."""
        if node.type == "generic_function":
            node = node.children[0]
        if node.type == "scoped_identifier" or (node.type == "identifier" and not self._is_variable(self.text(node))):
            name = self.text(word := last_word(node))
            if name != "None" and not name.isupper():
                self.refer(Use.PASS, word, self.type(node))

    def _is_variable(self, name: str) -> bool:
        scope = self.scope
        while scope.flags & CLOSURE and name not in scope.names:
            scope = self.scopes[scope.parent]
        bindings = scope.names.get(name) if scope.kind == FUNCTION else None
        return bool(bindings and bindings[-1].spaces == LOCAL and bindings[-1].symbol == NO_SYMBOL)


def subject_key(subject: Expression) -> str:
    """The name under which the impls for a type are found."""
    if isinstance(subject, tuple) and subject[0] in (FOREIGN, BOUNDS) and len(subject) > 1:
        return str(subject[1]) if subject[0] == FOREIGN else subject_key(subject[1])
    return last_name(subject)
