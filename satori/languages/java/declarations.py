"""Reads Java's packages, imports, types and methods."""

from tree_sitter import Node

from satori.extract.expressions import SELF, Builtin, Either, Expression, Import, Member
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import ANY, CALLEE, CLASS, FINAL, FUNCTION, TYPE, VALUE, VARIADIC, Binding, Scope, Use
from satori.languages.java.expressions import Expressions, array_of, first_part, name_in
from satori.languages.java.lombok.reading import LombokReading
from satori.languages.java.terms import (
    ABSTRACT,
    ARRAY,
    CONSTRUCTOR,
    INTERFACE,
    LEAVES_PACKAGE,
    MODULE_KEY,
    PRIVATE,
    STATIC,
)

_MODIFIERS = {
    "static": STATIC | FINAL,
    "private": PRIVATE | FINAL,
    "final": FINAL,
    "public": LEAVES_PACKAGE,
    "protected": LEAVES_PACKAGE,
}


class Declarations:
    def __init__(self, reader: Reader, expressions: Expressions, lombok: LombokReading) -> None:
        self.reader = reader
        self.lombok = lombok
        self.expressions = expressions
        self.superclasses: dict[int, Expression] = {}  # What `super(...)` constructs, by the number of a class's scope.

    def on_package(self, node: Node) -> None:
        """Record the package's name, and make the file an extension of it, so that the name finds the file."""
        if parts := parts_of(node):
            package = self._dotted(parts[-1])
            self.reader.scopes[0].extra = package
            self.reader.refer(Use.EXTENDED, parts[-1], Import(package), key=package)

    def on_import(self, node: Node) -> None:
        parts = parts_of(node)
        if not parts:
            return
        reader = self.reader
        name = name_in(parts[0])
        path = self._dotted(parts[0])
        owner, _, last = path.rpartition(".")
        if reader.source[node.start_byte : parts[0].start_byte].split()[-1:] == [b"module"]:
            key = MODULE_KEY.format(path)
            reader.scope.wildcards.append(Import(key))
            reader.refer(Use.IMPORT, name, Import(key), key=key)
            return
        if parts[-1].type == "asterisk":
            reader.scope.wildcards.append(Import(path))
            reader.refer(Use.IMPORT, name, Import(path), key=last)
            return
        imported = Member(Import(owner), last)
        is_static = node.children[1].type == "static"
        reader.declare(name, imported, spaces=ANY if is_static else TYPE | VALUE)
        reader.refer(Use.IMPORT, name, imported)
        if is_static:
            reader.refer(Use.IMPORT, name, Import(owner), key=owner.rpartition(".")[2])

    def on_module(self, node: Node) -> None:
        """Record the packages that a module exports to all, and the modules that it hands on."""
        name = node.child_by_field_name("name")
        imports = []
        for directive in parts_of(node.child_by_field_name("body")):
            field = directive.child_by_field_name
            if directive.type == "exports_module_directive" and field("modules") is None:
                imports.append(Import(self._dotted(field("package") or directive)))
            elif any(self.reader.text(each) == "transitive" for each in directive.children_by_field_name("modifiers")):
                imports.append(Import(MODULE_KEY.format(self._dotted(field("module") or directive))))
        if name is not None:
            self.reader.refer(Use.EXTENDED, name, Either(tuple(imports)), key=MODULE_KEY.format(self._dotted(name)))

    def _dotted(self, name: Node) -> str:
        return "".join(self.reader.text(name).split())

    def on_class(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        body = node.child_by_field_name("body")
        if name is None or body is None:
            return
        reader = self.reader
        reader.declare(name, reader.definition(node, name), spaces=TYPE | VALUE)
        scope = self._open(node, CLASS, name, body.start_byte)
        if self.lombok.is_used:
            self.lombok.note_class(node, name)
        for clause in node.named_children:
            if clause.type == "superclass":
                self._inherit_all(clause)
                self.superclasses[reader.number] = next(iter(scope.bases), None)
            elif clause.type in ("super_interfaces", "extends_interfaces"):
                self._inherit_all(clause.children[-1])
        match node.type:
            case "interface_declaration":
                scope.flags |= INTERFACE
            case "annotation_type_declaration":
                scope.flags |= INTERFACE
                scope.bases.append(Builtin("Annotation"))
            case "enum_declaration":
                scope.bases.append(Builtin("Enum", (SELF,)))
            case "record_declaration":
                scope.flags |= FINAL
                for component, value in self.add_parameters(node.child_by_field_name("parameters")):
                    reader.declare(component, value, spaces=VALUE | CALLEE)
                    if self.lombok.is_used:
                        self.lombok.note_field(component.parent or component, component, value, has_value=False)

    def _inherit_all(self, listed: Node) -> None:
        for base in parts_of(listed):
            self.reader.inherit(name_in(base), self.expressions.type(base))

    def on_method(self, node: Node) -> None:
        field = node.child_by_field_name
        name = field("name")
        if name is None:
            return
        reader = self.reader
        holder = reader.scope
        result = field("type")
        if result is None:
            reader.bind(CONSTRUCTOR, Binding(reader.definition(node, name), name.start_byte, 0, spaces=CALLEE))
        else:
            reader.declare(name, reader.definition(node, name), spaces=CALLEE)
        scope = self._open(node, FUNCTION, name, name.end_byte)
        scope.returns = array_of(self.expressions.instance(result), field("dimensions"))
        if holder.flags & INTERFACE:
            scope.flags |= LEAVES_PACKAGE
        if field("body") is None:
            scope.flags |= ABSTRACT
        if node.type == "compact_constructor_declaration":  # It takes the record's components.
            scope.parameters = holder.parameters
            scope.required = holder.required
            scope.flags |= holder.flags & VARIADIC
        parameters = self.add_parameters(field("parameters"))
        for parameter, value in parameters:
            reader.declare(parameter, value, spaces=VALUE)
        if self.lombok.is_used:
            self.lombok.note_method(node, name, parameters)

    def _open(self, node: Node, kind: int, name: Node, start: int) -> Scope:
        """Open the scope of a type or a method, with its modifiers and its type parameters."""
        scope = self.reader.open(node, kind, name, start)
        for modifier in node.children[0].children:
            scope.flags |= _MODIFIERS.get(modifier.type, 0)
        for parameter in parts_of(node.child_by_field_name("type_parameters")):
            parts = {part.type: part for part in parameter.named_children}
            if "type_identifier" in parts:
                bound = self.expressions.instance(first_part(parts.get("type_bound")))
                scope.generics[self.reader.text(parts["type_identifier"])] = bound
        return scope

    def add_parameters(self, listed: Node | None) -> list[tuple[Node, Expression]]:
        """Give the open scope these parameters, where `T...` stands as `T`. Return each one's name and value."""
        scope = self.reader.scope
        found: list[tuple[Node, Expression]] = []
        for parameter in parts_of(listed):
            if parameter.type == "formal_parameter":
                field = parameter.child_by_field_name
                declared = array_of(self.expressions.instance(field("type")), field("dimensions"))
                found.append((field("name") or parameter, declared))
                if type(declared) is Builtin and declared.name == ARRAY and self._ends_in_dots(field("type")):
                    scope.parameters.append(declared.arguments[0])
                    scope.flags |= VARIADIC
                else:
                    scope.parameters.append(declared)
                    scope.required += 1
            elif parameter.type == "spread_parameter":
                parts = [part for part in parts_of(parameter) if part.type != "modifiers"]
                declared = self.expressions.instance(parts[0])
                found.append((name_in(parts[-1]), Builtin(ARRAY, (declared,))))
                scope.parameters.append(declared)
                scope.flags |= VARIADIC
        return found

    def _ends_in_dots(self, written: Node | None) -> bool:
        """Tell whether an array is `T @A ...`, which was respelled."""
        return written is not None and self.reader.source.endswith(b"...", 0, written.end_byte)
