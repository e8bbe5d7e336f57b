# mypy: ignore-errors
"""Java's packages, imports, types and methods."""

from tree_sitter import Node

from satori.languages.java.expressions import Expressions, name_in, parts_of
from satori.languages.java.terms import ABSTRACT, ARRAY, CONSTRUCTOR, INTERFACE, LEAVES_PACKAGE, PRIVATE, STATIC
from satori.legacy.uses import (
    ANY,
    CALLEE,
    CLASS,
    FINAL,
    FOREIGN,
    FUNCTION,
    IMPORT,
    MEMBER,
    SELF,
    TYPE,
    VALUE,
    VARIADIC,
    Binding,
    Expression,
    Scope,
    Use,
)

_MODIFIERS = {
    "static": STATIC | FINAL,
    "private": PRIVATE | FINAL,
    "final": FINAL,
    "public": LEAVES_PACKAGE,
    "protected": LEAVES_PACKAGE,
}
_PARAMETERS = ("formal_parameter", "spread_parameter")


class Declarations(Expressions):
    def on_package(self, node: Node) -> None:
        """The file's scope keeps the package's name, and is found by that name as an extension of it."""
        if parts := parts_of(node):
            self.scopes[0].extra = package = self._dotted(parts[-1])
            self.refer(Use.EXTENDED, parts[-1], (IMPORT, package), key=package)

    def on_import(self, node: Node) -> None:
        if not (parts := parts_of(node)):
            return
        path, name = self._dotted(parts[0]), name_in(parts[0])
        owner, _, last = path.rpartition(".")
        if parts[-1].type == "asterisk":
            self.scope.wildcards.append((IMPORT, path))
            self.refer(Use.IMPORT, name, (IMPORT, path), key=last)
            return
        imported, is_static = (MEMBER, (IMPORT, owner), last), node.children[1].type == "static"
        self.declare(name, imported, spaces=ANY if is_static else TYPE | VALUE)
        self.refer(Use.IMPORT, name, imported)
        if is_static:
            self.refer(Use.IMPORT, name, (IMPORT, owner), key=owner.rpartition(".")[2])

    def note_aliases(self, name: str, binding: Binding, number: int) -> None:
        """Java has no way to give a method or a type another name."""

    def _dotted(self, name: Node) -> str:
        return "".join(self.text(name).split())

    def on_class(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None:
            return
        self.declare(name, self.definition(node, name), spaces=TYPE | VALUE)
        scope = self._open_declaration(node, CLASS, name, body.start_byte)
        for clause in node.named_children:
            if clause.type == "superclass":
                self._inherit_all(clause)
                scope.extra = next(iter(scope.bases), None)  # What `super(...)` constructs.
            elif clause.type in ("super_interfaces", "extends_interfaces"):
                self._inherit_all(clause.children[-1])
        if node.type == "interface_declaration":
            scope.flags |= INTERFACE
        elif node.type == "annotation_type_declaration":
            scope.flags |= INTERFACE
            scope.bases.append((FOREIGN, "Annotation"))
        elif node.type == "enum_declaration":
            scope.bases.append((FOREIGN, "Enum", (SELF,)))
        elif node.type == "record_declaration":
            scope.flags |= FINAL
            for component, value in self.parameters(node.child_by_field_name("parameters")):
                self.declare(component, value, spaces=VALUE | CALLEE)

    def _inherit_all(self, listed: Node) -> None:
        for base in parts_of(listed):
            self.inherit(name_in(base), self.type(base))

    def on_method(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is None:
            return
        result, holder = node.child_by_field_name("type"), self.scope
        if result is None:
            self.bind(CONSTRUCTOR, Binding(self.definition(node, name), name.start_byte, 0, spaces=CALLEE))
        else:
            self.declare(name, self.definition(node, name), spaces=CALLEE)
        scope = self._open_declaration(node, FUNCTION, name, name.end_byte)
        scope.returns = self.array(self.instance(result), node.child_by_field_name("dimensions"))
        if holder.flags & INTERFACE:
            scope.flags |= LEAVES_PACKAGE
        if node.child_by_field_name("body") is None:
            scope.flags |= ABSTRACT
        if node.type == "compact_constructor_declaration":
            scope.parameters, scope.required = holder.parameters, holder.required
            scope.flags |= holder.flags & VARIADIC
        for parameter, value in self.parameters(node.child_by_field_name("parameters")):
            self.declare(parameter, value, spaces=VALUE)

    def _open_declaration(self, node: Node, kind: int, name: Node, start: int) -> Scope:
        scope = self.open(node, kind, name, start)
        for modifier in node.children[0].children:
            scope.flags |= _MODIFIERS.get(modifier.type, 0)
        for parameter in parts_of(node.child_by_field_name("type_parameters")):
            parts = {part.type: part for part in parameter.named_children}
            if "type_identifier" in parts:
                bound = next(iter(parts_of(parts.get("type_bound"))), None)
                scope.generics[self.text(parts["type_identifier"])] = self.instance(bound)
        return scope

    def parameters(self, listed: Node | None) -> list[tuple[Node, Expression]]:
        """Each one's name and value. They become those of the open scope, where `T...` stands as `T`."""
        found = []
        for parameter in parts_of(listed):
            if parameter.type not in _PARAMETERS:
                continue
            if parameter.type == "spread_parameter":
                parts = [part for part in parts_of(parameter) if part.type != "modifiers"]
                name, declared = name_in(parts[-1]), self.instance(parts[0])
                found.append((name, (FOREIGN, ARRAY, declared)))
                self.scope.flags |= VARIADIC
            else:
                field = parameter.child_by_field_name
                declared = self.array(self.instance(field("type")), field("dimensions"))
                found.append((field("name") or parameter, declared))
                self.scope.required += 1
            self.scope.parameters.append(declared)
        return found
