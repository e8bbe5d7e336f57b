# mypy: ignore-errors
"""C#'s namespaces, usings, types and members."""

import re
from bisect import bisect
from functools import cached_property

from tree_sitter import Node

from satori.languages.csharp.calls import Calls
from satori.languages.csharp.expressions import child, parts
from satori.legacy.uses import (
    CALLEE,
    CLASS,
    EITHER,
    END,
    FINAL,
    FUNCTION,
    IMPORT,
    MODULE,
    OWN_FLAGS,
    SELF,
    TYPE,
    VALUE,
    VARIADIC,
    Binding,
    Expression,
    Use,
)

PARTIAL, INTERFACE, PRIVATE, OVERRIDE, EXTENDS, CONVERTS, VALUE_TYPE, STATIC = (OWN_FLAGS << bit for bit in range(8))
CONDITIONAL = OWN_FLAGS << 8  # An extension method under an `#if`.
EXPRESSION_BODY = OWN_FLAGS << 9  # A lambda that may be given to a delegate with a result or without.

# Names of members that no identifier spells.
CONSTRUCTOR, INDEXER, INVOKE = ".ctor", "this[]", "Invoke"
GLOBAL_USING = "global using"  # The key of each one's reference.

_IF_OR_ENDIF = re.compile(rb"^[ \t]*+#[ \t]*+(if|endif)\b", re.MULTILINE)
_MODIFIERS = {"partial": PARTIAL, "file": PRIVATE, "override": OVERRIDE, "static": STATIC}
_TYPE_FLAGS = {"interface_declaration": INTERFACE, "struct_declaration": VALUE_TYPE, "enum_declaration": VALUE_TYPE}
_WIDER_THAN_PRIVATE = frozenset(("public", "internal", "protected"))
_OVERRIDABLE = frozenset(("virtual", "abstract", "override"))


def with_arity(name: str, count: int) -> str:
    """`List` and `List<T>` are different names."""
    return f"{name}`{count}" if count else name


def namespace_key(name: str) -> str:
    """By which a namespace's declarations are found, and the usings that may mean it."""
    return f"namespace {name.rpartition('.')[2]}"


class Declarations(Calls):
    """A file's or a namespace's `extra` lists the namespaces that it uses; a function's, its parameters' names."""

    def on_namespace(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is not None:
            scope = self.open(node, MODULE, start=name.end_byte)
            scope.name = "".join(self.text(name).split())
            self.refer(Use.EXTENDED, name, None, key=namespace_key(scope.name))

    def on_using(self, node: Node) -> None:
        if not (named := parts(node)):
            return
        words, written = {each.type for each in node.children}, named[-1]
        used = self.type(written)
        if len(named) > 1:
            self.refer(Use.IMPORT, written, used)
            self.bind(self.text(named[0]), Binding(used, self.scope.start, 0, END, False, -1, TYPE | VALUE))
        elif "static" in words:
            self.refer(Use.IMPORT, written, used)
            self.scope.wildcards.append(used)
        else:
            name = "".join(self.text(written).split()).removeprefix("global::")
            self.refer(Use.IMPORT, written, (IMPORT, name), key=namespace_key(name))
            self.scope.extra = self.scope.extra or []
            self.scope.extra.append(name)
        if "global" in words:
            self.refer(Use.EXTENDED, written, None, key=GLOBAL_USING)

    def on_type(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is None:
            return
        generics, primary = self._generics(node), child(node, "parameter_list")
        definition = self.definition(node, name)
        if self.scope.kind != MODULE:  # Those of a namespace are found through their symbols.
            self.bind(with_arity(self.text(name), len(generics)), Binding(definition, 0, 0, spaces=TYPE | VALUE))
        scope = self.open(node, CLASS, name, (primary or name).end_byte)
        scope.generics, scope.flags = generics, _TYPE_FLAGS.get(node.type, 0) | _flags(self._modifiers(node))
        if node.type == "delegate_declaration" and primary is not None:
            self._unwritten_member(INVOKE, primary, self.instance(node.child_by_field_name("type")))
        elif primary is not None:
            self._unwritten_member(CONSTRUCTOR, primary, None)
            for parameter, value, _ in self.parameters(primary):
                self.declare(parameter, value, spaces=VALUE | CALLEE)
        if node.type != "enum_declaration":
            self._bases(parts(child(node, "base_list")))

    def _unwritten_member(self, name: str, parameters: Node, returns: Expression) -> None:
        definition = self.definition(parameters)
        self.bind(name, Binding(definition, 0, 0, spaces=CALLEE))
        self.scopes[definition[1]].returns = returns
        self._signature(definition[1], parameters)

    def _bases(self, written: list[Node]) -> None:
        for base in written:
            if base.type != "argument_list":
                self.inherit(base, self.type(base))
            if (given := base if base.type == "argument_list" else child(base, "argument_list")) and self.scope.bases:
                self.construct(written[0], self.scope.bases[0], given.end_byte, given)

    def on_enum_member(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is not None:
            self.declare(name, (SELF,), spaces=VALUE)

    def on_property(self, node: Node) -> None:
        name, declared = node.child_by_field_name("name"), self.instance(node.child_by_field_name("type"))
        if name is None:
            return
        if child(node, "explicit_interface_specifier") is None:
            self.declare(name, declared, spaces=VALUE | CALLEE)
        scope = self.open(node, FUNCTION, start=name.end_byte)
        scope.returns = declared
        if child(node, "accessor_list") is not None:
            self.bind("value", Binding(declared, scope.start, scope.start, spaces=VALUE | CALLEE))
        self.expect(node.child_by_field_name("value"), declared)

    def on_function(self, node: Node) -> None:
        field, modifiers = node.child_by_field_name, self._modifiers(node)
        if (listed := field("parameters")) is None:
            return
        name, holder = field("name"), self.scope
        definition = self.definition(node, name)
        if bound := self._bound_name(node, name, modifiers):
            end = self.block_end if self.block_start else END
            self.bind(bound, Binding(definition, 0, self.block_start, end, spaces=CALLEE | VALUE))
        if node.type == "conversion_operator_declaration" and any(each.type == "implicit" for each in node.children):
            holder.flags |= CONVERTS
        scope = self.open(node, FUNCTION, name, listed.end_byte)
        scope.generics, scope.returns = self._generics(node), self.instance(field("returns") or field("type"))
        is_virtual = holder.flags & INTERFACE or not _OVERRIDABLE.isdisjoint(modifiers)
        scope.flags = _flags(modifiers) | (0 if is_virtual else FINAL)
        if holder.kind == CLASS and not holder.flags & INTERFACE and modifiers.isdisjoint(_WIDER_THAN_PRIVATE):
            scope.flags |= PRIVATE if bound else OVERRIDE
        for parameter, value, _ in self._signature(self.number, listed):
            self.declare(parameter, value, scope.start, VALUE | CALLEE)
        if bound == INDEXER:
            self.bind("value", Binding(scope.returns, scope.start, scope.start, spaces=VALUE | CALLEE))
        self.expect(field("body"), scope.returns)

    def _bound_name(self, node: Node, name: Node | None, modifiers: set[str]) -> str:
        """Empty for one that cannot be called by name."""
        if node.type == "constructor_declaration":
            return "" if "static" in modifiers else CONSTRUCTOR
        if node.type == "destructor_declaration" or child(node, "explicit_interface_specifier"):
            return ""
        return INDEXER if node.type == "indexer_declaration" else self.text(name) if name else ""

    def _signature(self, number: int, listed: Node) -> list[tuple[Node, Expression, bool]]:
        scope, found = self.scopes[number], self.parameters(listed)
        scope.extra = [self.text(name) for name, _, _ in found]
        scope.parameters = [value for _, value, _ in found]
        scope.required = sum(is_required for _, _, is_required in found)
        if listed.child_by_field_name("name") is not None:
            scope.flags |= VARIADIC
        if found and (first := child(listed, "parameter")) and "this" in self._modifiers(first):
            scope.flags |= EXTENDS | CONDITIONAL * (bisect(self._conditional_bounds, listed.start_byte) % 2)
        return found

    @cached_property
    def _conditional_bounds(self) -> list[int]:
        """Where each outermost `#if` starts, and where it ends."""
        bounds, depth = [], 0
        for match in _IF_OR_ENDIF.finditer(self.source):
            before, depth = depth, max(0, depth + (1 if match[1] == b"if" else -1))
            if bool(before) != bool(depth):
                bounds.append(match.start())
        return bounds

    def parameters(self, listed: Node) -> list[tuple[Node, Expression, bool]]:
        """Each one's name, a value of its type, and whether it must be given. The list itself holds `params`."""
        found = []
        for holder in (*(each for each in listed.named_children if each.type == "parameter"), listed):
            if (name := holder.child_by_field_name("name")) is not None:
                is_required = holder is not listed and holder.end_byte == name.end_byte
                found.append((name, self.instance(holder.child_by_field_name("type")), is_required))
        return found

    def _generics(self, node: Node) -> dict[str, Expression]:
        names = (each.child_by_field_name("name") for each in parts(child(node, "type_parameter_list")))
        generics: dict[str, Expression] = {self.text(name): None for name in names if name}
        for clause in node.named_children if generics else ():
            if clause.type == "type_parameter_constraints_clause" and (listed := parts(clause)):
                bounds = [self.instance(each.child_by_field_name("type")) for each in listed[1:]]
                if (name := self.text(listed[0])) in generics and any(bounds):
                    generics[name] = EITHER, *filter(None, bounds)
        return generics

    def _modifiers(self, node: Node) -> set[str]:
        return {self.text(each) for each in node.named_children if each.type == "modifier"}


def _flags(modifiers: set[str]) -> int:
    return sum({_MODIFIERS.get(modifier, 0) for modifier in modifiers})
