"""Reads C#'s types and members."""

import re
from bisect import bisect
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from satori.extract.expressions import SELF, Either, Expression
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import CALLEE, CLASS, END, FINAL, FUNCTION, MODULE, TYPE, VALUE, VARIADIC, Binding, Scope, Use
from satori.languages.csharp.calls import Calls
from satori.languages.csharp.expressions import Expressions, Parameter, child
from satori.languages.csharp.terms import (
    BODILESS,
    CONDITIONAL,
    CONSTRUCTOR,
    CONVERTS,
    EXTENDS,
    EXTENSION_PROPERTY,
    INDEXER,
    INTERFACE,
    INTERNAL,
    INVOKE,
    ON_TYPE,
    OVERRIDE,
    PARTIAL,
    PRIVATE,
    STATIC,
    VALUE_TYPE,
    with_arity,
)

_IF_OR_ENDIF = re.compile(rb"^[ \t]*+#[ \t]*+(if|endif)\b", re.MULTILINE)
_MODIFIER_FLAGS = {"partial": PARTIAL, "file": PRIVATE, "override": OVERRIDE, "static": STATIC}
_TYPE_FLAGS = {
    "interface_declaration": INTERFACE,
    "struct_declaration": VALUE_TYPE,
    "enum_declaration": VALUE_TYPE,
    "union_declaration": VALUE_TYPE | CONVERTS,
}
_WIDER_THAN_PRIVATE = frozenset(("public", "internal", "protected"))
_OVERRIDABLE = frozenset(("virtual", "abstract", "override"))


class _ExtensionBlock(NamedTuple):
    """It has no scope: each member gets its type parameters and its receiver, as if it had declared them."""

    end: int
    generics: dict[str, Expression]
    name: Node | None  # Of the receiver.
    receiver: Expression


class Declarations:
    def __init__(self, reader: Reader, expressions: Expressions, calls: Calls) -> None:
        self.reader = reader
        self.text = reader.text
        self.expressions = expressions
        self.calls = calls
        self._block: _ExtensionBlock | None = None
        self._properties: list[tuple[Scope, Scope]] = []  # Those that may use `field`, each after its type.

    def on_type(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        if name is None:
            return
        reader = self.reader
        generics = self._generics(node)
        listed = child(node, "parameter_list")  # A delegate's, or a primary constructor's.
        definition = reader.definition(node, name)
        if reader.scope.kind != MODULE:  # The types of a namespace are found through their symbols.
            reader.bind(with_arity(self.text(name), len(generics)), Binding(definition, 0, 0, spaces=TYPE | VALUE))
        modifiers = self._modifiers(node)
        is_internal = reader.scope.kind == MODULE and "public" not in modifiers
        scope = reader.open(node, CLASS, name, (listed or name).end_byte)
        scope.generics = generics
        scope.flags = _TYPE_FLAGS.get(node.type, 0) | _flags(modifiers) | (INTERNAL if is_internal else 0)
        if listed and node.type == "delegate_declaration":
            self._implicit_method(INVOKE, listed, self.expressions.declared(node))
        elif listed:
            for parameter in self._implicit_method(CONSTRUCTOR, listed, None):
                reader.declare(parameter.name, parameter.declared, spaces=VALUE | CALLEE)
        if node.type != "enum_declaration":
            self._bases(parts_of(child(node, "base_list")))

    def _implicit_method(self, name: str, listed: Node, returns: Expression) -> list[Parameter]:
        """Add the method that a type's own list of parameters stands for."""
        definition = self.reader.definition(listed)
        self.reader.bind(name, Binding(definition, 0, 0, spaces=CALLEE))
        scope = self.reader.scopes[definition.scope]
        scope.returns = returns
        return self._signature(scope, listed)

    def _bases(self, written: list[Node]) -> None:
        """Record the bases, and the call of a base's constructor in `class A(int x) : B(x)`."""
        scope = self.reader.scope
        for base in written:
            arguments: Node | None = base
            if base.type != "argument_list":
                self.reader.inherit(base, self.expressions.type(base))
                arguments = child(base, "argument_list")
            if arguments and scope.bases:
                self.calls.construct(written[0], scope.bases[0], arguments.end_byte, arguments)

    def on_extension(self, node: Node) -> None:
        if receiver := child(node, "receiver_parameter"):
            name, declared = receiver.child_by_field_name("name"), self.expressions.declared(receiver)
            self._block = _ExtensionBlock(node.end_byte, self._generics(node), name, declared)

    def _block_around(self, member: Node) -> _ExtensionBlock | None:
        is_inside = self._block and member.start_byte < self._block.end and self.reader.scope.kind == CLASS
        return self._block if is_inside else None

    def _extend(self, scope: Scope, block: _ExtensionBlock, modifiers: set[str]) -> None:
        """Make the member whose scope is open an extension of its block's receiver."""
        scope.generics = block.generics | scope.generics
        scope.subject = block.receiver
        scope.flags |= EXTENDS | STATIC | FINAL | (ON_TYPE if "static" in modifiers else 0)
        scope.flags = scope.flags & ~PRIVATE | (PRIVATE if "private" in modifiers else 0)
        if bisect(self._conditional_bounds, scope.start) % 2:
            scope.flags |= CONDITIONAL
        if block.name:
            binding = Binding(block.receiver, scope.start, scope.start, spaces=VALUE | CALLEE)
            self.reader.bind(self.text(block.name), binding)

    def on_enum_member(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.reader.declare(name, SELF, spaces=VALUE)

    def on_property(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        if name is None:
            return
        declared = self.expressions.declared(node)
        holder, block = self.reader.scope, self._block_around(node)
        if block is None and child(node, "explicit_interface_specifier") is None:
            self.reader.declare(name, declared, spaces=VALUE | CALLEE)
        scope = self.reader.open(node, FUNCTION, start=name.end_byte)
        scope.returns = declared
        if block:
            modifiers = self._modifiers(node)
            scope.name, scope.flags = self.text(name), _flags(modifiers)
            self._extend(scope, block, modifiers)
            self.reader.refer(Use.EXTENDED, name, scope.name, key=EXTENSION_PROPERTY)
        if accessors := child(node, "accessor_list"):
            self._bind_setter_value(scope)
            if self.reader.source.find(b"=>", accessors.start_byte, accessors.end_byte) >= 0:
                self._expect_of_getter(accessors, declared)
        if self.reader.source.find(b"field", name.end_byte, node.end_byte) >= 0:
            self._properties.append((holder, scope))
        self.calls.expect(node.child_by_field_name("value"), declared)

    def _expect_of_getter(self, accessors: Node, declared: Expression) -> None:
        for accessor in accessors.named_children:
            if any(word.type == "get" for word in accessor.children):
                self.calls.expect(accessor.child_by_field_name("body"), declared)

    def finish(self) -> None:
        """Bind `field` in properties. Code from before C# 14 may have a member of that name."""
        for holder, scope in self._properties:
            if "field" not in holder.names:
                binding = Binding(scope.returns, scope.start, scope.start, spaces=VALUE | CALLEE)
                scope.names.setdefault("field", []).append(binding)

    def on_function(self, node: Node) -> None:
        field = node.child_by_field_name
        listed = field("parameters")
        if listed is None:
            return
        reader = self.reader
        holder = reader.scope
        name = field("name")
        modifiers = self._modifiers(node)
        definition = reader.definition(node, name)
        called = self._called_name(node, name, modifiers)
        block = self._block_around(node)
        if called and not (block and called == INDEXER):
            end = reader.block_end if reader.block_start else END
            reader.bind(called, Binding(definition, 0, reader.block_start, end, spaces=CALLEE | VALUE))
        if node.type == "conversion_operator_declaration" and any(each.type == "implicit" for each in node.children):
            holder.flags |= CONVERTS
        scope = reader.open(node, FUNCTION, name, listed.end_byte)
        scope.generics = self._generics(node)
        scope.returns = self.expressions.instance(field("returns") or field("type"))
        scope.flags = _function_flags(holder, modifiers, is_named=bool(called))
        if "partial" in modifiers and field("body") is None:
            scope.flags |= BODILESS
        if block:
            self._extend(scope, block, modifiers)
        if block and "static" not in modifiers:
            scope.labels, scope.parameters, scope.required = (
                [self.text(block.name) if block.name else "_"],
                [block.receiver],
                1,
            )
        for parameter in self._signature(scope, listed):
            reader.declare(parameter.name, parameter.declared, scope.start, VALUE | CALLEE)
        if called == INDEXER:
            self._bind_setter_value(scope)
        self.calls.expect(field("body"), scope.returns)

    def _bind_setter_value(self, scope: Scope) -> None:
        self.reader.bind("value", Binding(scope.returns, scope.start, scope.start, spaces=VALUE | CALLEE))

    def _called_name(self, node: Node, name: Node | None, modifiers: set[str]) -> str:
        """Return the name by which a function is called, or the empty string if no name leads to it."""
        if node.type == "constructor_declaration":
            return "" if "static" in modifiers else CONSTRUCTOR
        if node.type == "destructor_declaration" or child(node, "explicit_interface_specifier"):
            return ""
        if node.type == "indexer_declaration":
            return INDEXER
        return self.text(name) if name else ""

    def _signature(self, scope: Scope, listed: Node) -> list[Parameter]:
        """Record a function's parameters in its scope, and return them."""
        parameters = self.expressions.parameters(listed)
        for parameter in parameters:
            scope.labels.append(self.text(parameter.name))
            scope.parameters.append(parameter.declared)
            scope.required += parameter.is_required
        if listed.child_by_field_name("name"):
            scope.flags |= VARIADIC
        first = child(listed, "parameter") if parameters else None
        if first and "this" in self._modifiers(first):
            scope.flags |= EXTENDS
            if bisect(self._conditional_bounds, listed.start_byte) % 2:
                scope.flags |= CONDITIONAL
        return parameters

    @cached_property
    def _conditional_bounds(self) -> list[int]:
        """Return where each outermost `#if` starts and where it ends, in turn."""
        bounds = []
        depth = 0
        for match in _IF_OR_ENDIF.finditer(self.reader.source):
            was_outside = depth == 0
            depth = depth + 1 if match[1] == b"if" else max(0, depth - 1)
            if was_outside != (depth == 0):
                bounds.append(match.start())
        return bounds

    def _generics(self, node: Node) -> dict[str, Expression]:
        """Return a declaration's type parameters, each with a value of the types that its `where` clause names."""
        listed = child(node, "type_parameter_list")
        if listed is None:
            return {}
        names = (each.child_by_field_name("name") for each in parts_of(listed))
        generics: dict[str, Expression] = {self.text(name): None for name in names if name}
        for clause in node.named_children:
            if clause.type == "type_parameter_constraints_clause" and (words := parts_of(clause)):
                name = self.text(words[0])
                bounds = tuple(filter(None, map(self.expressions.declared, words[1:])))
                if bounds and name in generics:
                    generics[name] = Either(bounds)
        return generics

    def _modifiers(self, node: Node) -> set[str]:
        return {self.text(each) for each in node.named_children if each.type == "modifier"}


def _flags(modifiers: set[str]) -> int:
    is_internal = "internal" in modifiers and "protected" not in modifiers
    return sum(_MODIFIER_FLAGS.get(modifier, 0) for modifier in modifiers) | (INTERNAL if is_internal else 0)


def _function_flags(holder: Scope, modifiers: set[str], is_named: bool) -> int:
    flags = _flags(modifiers)
    if holder.flags & INTERFACE:
        return flags
    if modifiers.isdisjoint(_OVERRIDABLE):
        flags |= FINAL
    if holder.kind == CLASS and modifiers.isdisjoint(_WIDER_THAN_PRIVATE):
        flags |= PRIVATE if is_named else OVERRIDE
    return flags
