# mypy: ignore-errors
"""Imports and exports, and the other names under which a symbol goes."""

from collections.abc import Iterator

from tree_sitter import Node

from satori.extract.facts import NO_SYMBOL
from satori.languages.javascript.expressions import key_name
from satori.languages.javascript.reading.members import Members
from satori.languages.javascript.reading.terms import (
    DEFAULT,
    OWN,
    SEALED,
    STATIC,
    WHOLE,
    default_key,
    module_key,
)
from satori.languages.javascript.reading.types import MAX_NESTING, parts
from satori.legacy.uses import (
    ANY,
    AWAIT,
    EITHER,
    ELEMENT,
    FIRST,
    GUESS,
    IMPORT,
    MEMBER,
    MODULE,
    NTH,
    TYPE,
    Binding,
    Expression,
    Use,
    last_name,
)

_TYPES = frozenset(("interface_declaration", "type_alias_declaration"))


def key_of(expression: Expression) -> str:
    """The key under which a use of it is found."""
    if expression.__class__ is tuple:
        if expression[0] == MEMBER and expression[2] == "default" and is_module(expression[1]):
            return key_of(expression[1])
        if is_module(expression):
            return key_of(expression[1]) if expression[0] == AWAIT else default_key(module_key(expression[1]))
    return last_name(expression)


def is_module(expression: Expression) -> bool:
    if expression.__class__ is not tuple:
        return False
    return is_module(expression[1]) if expression[0] == AWAIT else bool(expression[0] == IMPORT)


def keys_behind(value: Expression) -> Iterator[str]:
    if value.__class__ is tuple and value[0] in (EITHER, FIRST, GUESS):
        for option in value[1:]:
            yield from keys_behind(option)
    elif key := key_of(value):
        yield key


class Modules(Members):
    def note_aliases(self, name: str, binding: Binding, number: int) -> None:
        """A member is seen from other files, even one of a function, so its row stands in the module."""
        is_member = name.startswith((OWN, STATIC))
        for known in dict.fromkeys(keys_behind(binding.value)):
            if is_member and known != name[1:]:
                self.rows.append((known, Use.ALIAS, binding.at + 1, (0, binding.at, name, (number,))))
            elif not is_member and known != name:
                self.alias(known, name, binding.at, number)

    def module(self, specifier: Node) -> Expression:
        written = self.text(specifier)[1:-1]
        self.scopes[0].flags |= SEALED
        self.refer(Use.IMPORT, specifier, (IMPORT, written), key=module_key(written))
        return IMPORT, written

    def _take(self, module: Expression, name: Node, exported: str) -> Expression:
        value = MEMBER, module, exported
        self.refer(Use.IMPORT, name, value, key=key_of(value))
        return value

    def on_import(self, node: Node) -> None:
        clause = next(iter(parts(node)), node)
        if (specifier := node.child_by_field_name("source") or clause.child_by_field_name("source")) is None:
            return
        module = self.module(specifier)
        for item in parts(clause) if clause != specifier else ():
            if item.type == "identifier":
                self.declare(item, self._take(module, item, "default") if clause.type == "import_clause" else module)
            elif item.type == "namespace_import" and item.named_child_count:
                self.declare(item.named_children[-1], module)
            elif item.type == "named_imports":
                for name, alias in _specifiers(item):
                    self.declare(alias, self._take(module, name, key_name(name)))

    def on_import_alias(self, node: Node) -> None:
        if len(written := parts(node)) == 2:
            self.declare(written[0], self.type(written[1]))

    def on_export(self, node: Node) -> None:
        if self.scope.kind != MODULE:
            return
        self.scope.flags |= SEALED
        specifier = node.child_by_field_name("source")
        module = None if specifier is None else self.module(specifier)
        words = {child.type: child for child in node.children}
        if (declaration := node.child_by_field_name("declaration")) is not None:
            for name in self._declared_names(declaration):
                key = DEFAULT if "default" in words else OWN + self.text(name)
                self._export(key, name, self.text(name), TYPE if declaration.type in _TYPES else ANY)
        elif (keyword := words.get("default") or words.get("=")) and (written := parts(node)):
            self._export(
                DEFAULT if keyword.type == "default" else WHOLE, keyword, self.named_value(written[-1], keyword)
            )
        elif "export_clause" in words:
            for name, alias in _specifiers(words["export_clause"]):
                value = self._take(module, name, key_name(name)) if module else self.text(name)
                self._export(OWN + key_name(alias), alias, value)
        elif "namespace_export" in words:
            self._export(OWN + key_name(alias := words["namespace_export"].children[-1]), alias, module)
        elif module:
            self.scope.bases.append(module)

    def _export(self, key: str, name: Node, value: Expression, spaces: int = ANY) -> None:
        """Overloads, and a type and a value of one name, are exported once."""
        if earlier := self.scope.names.get(key):
            earlier[0].spaces |= spaces
        else:
            self.bind(key, Binding(value, name.start_byte, 0, symbol=NO_SYMBOL, spaces=spaces))

    def _declared_names(self, declaration: Node) -> list[Node]:
        if declaration.type in ("ambient_declaration", "import_alias") and (inner := parts(declaration)):
            return self._declared_names(inner[0]) if inner[0].child_count else inner[:1]
        if (name := declaration.child_by_field_name("name")) is not None:
            return [name]
        patterns = (declarator.child_by_field_name("name") for declarator in parts(declaration))
        return [name for pattern in patterns for name, _ in self.destructure(pattern, None)]

    def destructure(self, pattern: Node | None, value: Expression, depth: int = 0) -> Iterator[tuple[Node, Expression]]:
        """The names that a pattern binds, each with its part of the value."""
        if pattern is None or depth > MAX_NESTING:
            return
        kind, inner = pattern.type, parts(pattern)
        if kind in ("identifier", "shorthand_property_identifier_pattern"):
            yield pattern, value
        elif kind in ("assignment_pattern", "object_assignment_pattern") and inner:
            yield from self.destructure(inner[0], self.with_default(value, inner[-1]), depth + 1)
        elif kind == "rest_pattern" and inner:
            yield from self.destructure(inner[0], value, depth + 1)
        elif kind == "array_pattern":
            position = 0
            for part in pattern.children:
                position += part.type == ","
                item = (NTH, value, position) if position < MAX_NESTING else (ELEMENT, value)
                yield from self.destructure(part, value and (value if part.type == "rest_pattern" else item), depth + 1)
        elif kind == "object_pattern":
            for part in inner:
                target = part.child_by_field_name("value") or part
                yield from self.destructure(target, value and self._picked(part, value), depth + 1)

    def with_default(self, value: Expression, default: Node | None) -> Expression:
        says_something = default is not None and default.type in ("identifier", "new_expression")
        return (FIRST, value, (GUESS, self.value(default))) if says_something else value

    def _picked(self, part: Node, value: Expression) -> Expression:
        if part.type == "rest_pattern":
            return value
        key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
        return self._take(value, key, key_name(key)) if is_module(value) else (MEMBER, value, key_name(key))


def _specifiers(clause: Node) -> Iterator[tuple[Node, Node]]:
    """The two sides of each `as`. Without one, both are the name."""
    for specifier in parts(clause):
        if (name := specifier.child_by_field_name("name")) is not None:
            yield name, specifier.child_by_field_name("alias") or name
