"""Reads Rust's functions, types, traits, impls, constants and macro definitions."""

from tree_sitter import Node

from satori.extract.expressions import SELF, TUPLE, Builtin, Expression, last_name
from satori.extract.reader import Reader
from satori.extract.uses import ANY, CLASS, END, EXTENSION, FINAL, FUNCTION, TYPE, VALUE, Binding, Scope, Use
from satori.languages.rust.cfg import is_off
from satori.languages.rust.expressions import Expressions
from satori.languages.rust.modules import attributes_of, visibility
from satori.languages.rust.terms import (
    ALIAS,
    ASYNC,
    BLANKET,
    LOCAL,
    MACRO_RULES,
    MACROS,
    METHOD,
    PUBLIC,
    TRAIT,
    TURNS_OFF,
    VARIANT,
    Bounds,
)
from satori.languages.rust.types import Types, last_word, parts_of
from satori.languages.rust.variables import Variables

_UNIT = Builtin(TUPLE)


class Items:
    def __init__(self, reader: Reader, types: Types, expressions: Expressions, variables: Variables) -> None:
        self.reader = reader
        self.types = types
        self.expressions = expressions
        self.variables = variables

    def _open(self, node: Node, kind: int, spaces: int, flags: int = 0) -> Scope:
        """Declare an item's name, and open its scope."""
        reader = self.reader
        name = node.child_by_field_name("name")
        if name is not None:
            reader.declare(name, reader.definition(node, name), spaces=spaces | visibility(node))
        scope = reader.open(node, kind, name)
        scope.flags = flags
        self.types.read_generics(node)
        return scope

    def on_function(self, node: Node) -> None:
        scope = self._open(node, FUNCTION, LOCAL, 0 if self.reader.scope.flags & TRAIT else FINAL)
        if any(part.type == "function_modifiers" and "async" in self.reader.text(part) for part in node.children[:2]):
            scope.flags |= ASYNC
        result = node.child_by_field_name("return_type")
        scope.returns = self.types.instance(result) if result else _UNIT

        parameters = node.child_by_field_name("parameters")
        if parameters is None:
            return
        for parameter in parts_of(parameters):
            is_self = parameter.type == "self_parameter"
            pattern = parameter.children[-1] if is_self else parameter.child_by_field_name("pattern")
            value = SELF if is_self else self.types.instance(parameter.child_by_field_name("type"))
            if pattern is not None and pattern.type == "self":
                scope.flags |= METHOD
            scope.parameters.append(value)
            self.variables.bind(pattern, value, parameters.end_byte, END)

    def on_struct(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        is_value = body is None or body.type == "ordered_field_declaration_list"
        self._open(node, CLASS, ANY if is_value else TYPE)
        self._declare_fields(body)

    def on_variant(self, node: Node) -> None:
        self._open(node, CLASS, ANY | PUBLIC, VARIANT)
        self._declare_fields(node.child_by_field_name("body"))

    def _declare_fields(self, body: Node | None) -> None:
        """Declare fields by name or by position. The latter are also the parameters of the type's constructor."""
        if body is None:
            return
        reader = self.reader
        for position, written in enumerate(body.children_by_field_name("type")):
            value = self.types.instance(written)
            reader.scope.parameters.append(value)
            reader.bind(str(position), Binding(value, written.start_byte, 0, spaces=VALUE))
        for field in body.named_children:
            if field.type == "field_declaration" and (name := field.child_by_field_name("name")):
                reader.declare(name, self.types.instance(field.child_by_field_name("type")), spaces=VALUE)

    def on_trait(self, node: Node) -> None:
        self._open(node, CLASS, TYPE, TRAIT)
        for bound in parts_of(node.child_by_field_name("bounds")):
            self.reader.inherit(last_word(bound), self.types.read(bound))

    def on_impl(self, node: Node) -> None:
        scope = self.reader.open(node, EXTENSION)
        self.types.read_generics(node)
        if written := node.child_by_field_name("type"):
            scope.subject = self.types.read(written)
            name = _subject_key(scope.subject)
            key = BLANKET if name in scope.generics else name
            self.reader.refer(Use.EXTENDED, last_word(written), scope.subject, key=key)
        trait = node.child_by_field_name("trait")
        if trait is not None and all(part.type != "!" for part in node.children):
            self.reader.inherit(last_word(trait), self.types.read(trait))

    def on_alias(self, node: Node) -> None:
        scope = self._open(node, CLASS, TYPE, ALIAS)
        scope.subject = self.types.read(node.child_by_field_name("type"))

    def on_associated_type(self, node: Node) -> None:
        scope = self._open(node, CLASS, TYPE, ALIAS)
        bounds = node.child_by_field_name("bounds")
        scope.subject = self.types.read(bounds) if bounds else Bounds(())

    def on_constant(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            declared = self.types.instance(node.child_by_field_name("type"))
            self.reader.declare(name, declared, spaces=LOCAL | visibility(node))
        if value := node.child_by_field_name("value"):
            self.expressions.pass_on(value)

    def on_macro_rules(self, node: Node) -> None:
        text = self.reader.text(node)
        flags = FINAL | MACRO_RULES
        if ":item" in text and is_off(text):
            flags |= TURNS_OFF
        is_exported = any("macro_export" in self.reader.text(attribute) for attribute in attributes_of(node))
        self._open(node, FUNCTION, MACROS | PUBLIC if is_exported else MACROS, flags)


def _subject_key(subject: Expression) -> str:
    """Return the key under which the impls for a type are found."""
    if type(subject) is Builtin:
        return subject.name
    if type(subject) is Bounds and subject.traits:
        return _subject_key(subject.traits[0])
    return last_name(subject)
