"""Reads imports and exports, and destructuring, which is how CommonJS imports a name."""

from collections.abc import Iterator

from tree_sitter import Node

from satori.extract.expressions import Element, Expression, First, Guess, Import, Member, Nth
from satori.extract.reader import Reader
from satori.extract.uses import ANY, MODULE, TYPE, Binding, Use
from satori.languages.javascript.callbacks import Callbacks
from satori.languages.javascript.expressions import Expressions
from satori.languages.javascript.keys import imported_by, key_of, module_key
from satori.languages.javascript.nodes import key_name, member_value, parts
from satori.languages.javascript.terms import DEFAULT, MAX_NESTING, OWN, SEALED, WHOLE, type_name

_TYPES = frozenset(("interface_declaration", "type_alias_declaration"))


class Modules:
    def __init__(self, reader: Reader, expressions: Expressions, callbacks: Callbacks) -> None:
        self.reader = reader
        self.expressions = expressions
        self.callbacks = callbacks

    def on_import(self, node: Node) -> None:
        clause = next(iter(parts(node)), node)
        specifier = node.child_by_field_name("source") or clause.child_by_field_name("source")
        if specifier is None:
            return
        module = self.import_module(specifier)
        if clause == specifier:
            return
        declare = self.reader.declare
        for item in parts(clause):
            if item.type == "identifier":
                declare(item, self._import_name(module, item, "default") if clause.type == "import_clause" else module)
            elif item.type == "namespace_import" and item.named_child_count:
                declare(item.named_children[-1], module)
            elif item.type == "named_imports":
                for name, alias in _renamings(item):
                    declare(alias, self._import_name(module, name, key_name(name)))

    def on_import_alias(self, node: Node) -> None:
        written = parts(node)
        if len(written) == 2:
            self.reader.declare(written[0], self.expressions.types.written_type(written[1]))

    def on_imported_type(self, name: Node) -> None:
        if type(module := type_name(self.reader.text(name))) is Import:
            self.reader.refer(Use.IMPORT, name, module, key=module_key(module.module))

    def import_module(self, specifier: Node) -> Import:
        module = Import(self.reader.text(specifier)[1:-1])
        self.reader.scopes[0].flags |= SEALED
        self.reader.refer(Use.IMPORT, specifier, module, key=module_key(module.module))
        return module

    def _import_name(self, module: Expression, name: Node, exported: str) -> Member:
        value = Member(module, exported)
        self.reader.refer(Use.IMPORT, name, value, key=key_of(value))
        return value

    def on_export(self, node: Node) -> None:
        reader = self.reader
        written = parts(node)
        if written:
            self.callbacks.exempt(written[-1])
        if reader.scope.kind != MODULE:
            return
        reader.scope.flags |= SEALED
        specifier = node.child_by_field_name("source")
        module = None if specifier is None else self.import_module(specifier)
        words = {child.type: child for child in node.children}
        keyword = words.get("default") or words.get("=")
        if (declaration := node.child_by_field_name("declaration")) is not None:
            for name in self._declared_names(declaration):
                key = DEFAULT if "default" in words else OWN + reader.text(name)
                self._export(key, name, reader.text(name), TYPE if declaration.type in _TYPES else ANY)
        elif keyword and written:
            key = DEFAULT if keyword.type == "default" else WHOLE
            self._export(key, keyword, self.expressions.named_value(written[-1], keyword))
        elif "export_clause" in words:
            for name, alias in _renamings(words["export_clause"]):
                value = self._import_name(module, name, key_name(name)) if module else reader.text(name)
                self._export(OWN + key_name(alias), alias, value)
        elif "namespace_export" in words:
            alias = words["namespace_export"].children[-1]
            self._export(OWN + key_name(alias), alias, module)
        elif module:
            reader.scope.bases.append(module)

    def _export(self, key: str, name: Node, value: Expression, spaces: int = ANY) -> None:
        """Bind an export. Overloads, and a type and a value of one name, are exported once."""
        if earlier := self.reader.scope.names.get(key):
            earlier[0].spaces |= spaces
        else:
            self.reader.bind(key, Binding(value, name.start_byte, 0, spaces=spaces))

    def _declared_names(self, declaration: Node) -> list[Node]:
        if declaration.type in ("ambient_declaration", "import_alias") and (inner := parts(declaration)):
            return self._declared_names(inner[0]) if inner[0].child_count else inner[:1]
        if (name := declaration.child_by_field_name("name")) is not None:
            return [name]
        patterns = (declarator.child_by_field_name("name") for declarator in parts(declaration))
        return [name for pattern in patterns for name, _ in self.destructure(pattern, None)]

    def destructure(self, pattern: Node | None, value: Expression, depth: int = 0) -> Iterator[tuple[Node, Expression]]:
        """Yield each name that a pattern binds, with its part of the value."""
        if pattern is None or depth > MAX_NESTING:
            return
        kind = pattern.type
        if kind in ("identifier", "shorthand_property_identifier_pattern"):
            yield pattern, value
            return
        inner = parts(pattern)
        if kind in ("assignment_pattern", "object_assignment_pattern") and inner:
            yield from self.destructure(inner[0], self.with_default(value, inner[-1]), depth + 1)
        elif kind == "rest_pattern" and inner:
            yield from self.destructure(inner[0], value, depth + 1)
        elif kind == "array_pattern":
            position = 0
            for part in pattern.children:
                if part.type == ",":
                    position += 1
                else:
                    yield from self.destructure(part, _item(value, part, position), depth + 1)
        elif kind == "object_pattern":
            for part in inner:
                yield from self.destructure(member_value(part), self._property(value, part), depth + 1)

    def with_default(self, value: Expression, default: Node | None) -> Expression:
        """Fall back on a default as a guess, if it is of a kind that says something."""
        if default is None or default.type not in ("identifier", "new_expression"):
            return value
        return First((value, Guess(self.expressions.value(default))))

    def _property(self, value: Expression, part: Node) -> Expression:
        """Return what a part of an object pattern takes from a value. From a module, that is an import."""
        if not value or part.type == "rest_pattern":
            return value
        key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
        if imported_by(value) is None:
            return Member(value, key_name(key))
        return self._import_name(value, key, key_name(key))


def _item(value: Expression, part: Node, position: int) -> Expression:
    """Return what a part of an array pattern takes from a value."""
    if not value or part.type == "rest_pattern":
        return value
    return Nth(value, position) if position < MAX_NESTING else Element(value)


def _renamings(clause: Node) -> Iterator[tuple[Node, Node]]:
    """Yield the two sides of each `as` in a list of names. Without one, both are the name."""
    for specifier in parts(clause):
        if (name := specifier.child_by_field_name("name")) is not None:
            yield name, specifier.child_by_field_name("alias") or name
