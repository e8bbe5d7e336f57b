"""Reads classes, modules, methods and aliases."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from satori.extract.expressions import NOTHING, SELF, Builtin, Expression, Item, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CLASS, EXTENSION, FUNCTION, Scope, Use
from satori.languages.ruby.reading import variables, written_types
from satori.languages.ruby.reading.place import Place, field, literal_name
from satori.languages.ruby.terms import (
    EXAMPLE,
    FLAGS_OF_SIDE,
    INSTANCE,
    IS_MODULE,
    LENT,
    SINGLETON,
    SUPERCLASS,
    Aliased,
    Base,
    is_constant_path,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from satori.languages.ruby.reading.reader import RubyReader

_HOOKS = ("included", "prepended")


def add_base(reader: RubyReader, how: str, node: Node, module: Expression, side: str = INSTANCE) -> None:
    """Record a superclass of the holder, or a mixin of one of its sides."""
    name = node.child_by_field_name("name") or node
    base = Base(how if side == INSTANCE else "extend", module, name.start_byte, side == LENT, how == "prepend")
    reader.scopes[reader.place.holder].bases.append(base)
    if is_constant_path(module):
        reader.refer(Use.BASE, name, module)


def open_extension(reader: RubyReader, node: Node, subject: Expression) -> None:
    """Open a scope that adds to a class from outside its body, or to a single object."""
    scope = reader.open(node, EXTENSION)
    if is_constant_path(subject):
        scope.subject = subject
        reader.refer(Use.EXTENDED, node, subject, end=node.start_byte + 1)
    reader.place = Place(dict(reader.place.variables), reader.number, described=reader.place.described)


def leave(reader: RubyReader, outer: Place) -> None:
    reader.close()
    reader.place = outer


def add_result(scope: Scope, node: Node, value: Expression) -> None:
    """Record what the last statement of a method or a block gives."""
    if value != NOTHING:
        scope.results.append((node.end_byte, value))


def _namespace(reader: RubyReader, node: Node) -> Expression:
    written, heading = field(node, "name"), node.child_by_field_name("superclass")
    base = heading.named_children[0] if heading else None
    superclass = reader.value(base)
    name = written.child_by_field_name("name") or written
    path = variables.declare_constant(reader, written, reader.definition(node, name), name.start_byte, opens=True)
    outer = reader.place
    scope = reader.open(node, CLASS, name)
    scope.subject = path
    scope.flags = IS_MODULE if node.type == "module" else 0
    reader.place = Place({}, reader.number)
    if base is not None:  # `Migration[7.1]` is a subclass of `Migration`.
        add_base(reader, SUPERCLASS, base, superclass.of if type(superclass) is Item else superclass)
    reader.value(node.child_by_field_name("body"))
    leave(reader, outer)
    return None


def _is_holder(reader: RubyReader, owner: Expression) -> bool:
    """Tell whether `def owner.x` or `class << owner` speaks of the class that it is written in."""
    holder = reader.scopes[reader.place.holder]
    if owner == SELF:
        return reader.place.is_body or bool(reader.scope.flags & FLAGS_OF_SIDE[SINGLETON])
    return is_constant_path(owner) and holder.kind == CLASS and last_name(owner) == holder.name


def _singleton_class(reader: RubyReader, node: Node) -> Expression:
    outer = reader.place
    owner = reader.value(field(node, "value"))
    if _is_holder(reader, owner):
        reader.place = Place({}, outer.holder, outer.class_side, outer.class_side)
        reader.value(node.child_by_field_name("body"))
        reader.place = outer
    else:
        open_extension(reader, node, owner)
        reader.place.side = SINGLETON
        reader.value(node.child_by_field_name("body"))
        leave(reader, outer)
        variables.give_own_methods(reader, owner, node.end_byte)
    return None


def _singleton_method(reader: RubyReader, node: Node) -> Expression:
    outer = reader.place
    written = field(node, "object")
    owner = reader.value(written)
    if _is_holder(reader, owner):
        return _method(reader, node, outer.class_side if outer.holder else INSTANCE)
    open_extension(reader, written, owner)
    reader.scope.end = reader.block_end = node.end_byte
    _method(reader, node, SINGLETON)
    leave(reader, outer)
    variables.give_own_methods(reader, owner, node.end_byte)
    return None


def _method(reader: RubyReader, node: Node, side: str | None = None) -> Expression:
    outer = reader.place
    name = field(node, "name")
    text = reader.text(name)
    defined = reader.definition(node, name)
    if side is None and outer.has_module_functions:
        reader.define(text, INSTANCE, defined, name.start_byte)
        side = SINGLETON
    side = outer.side if side is None else side
    reader.define(text, side, defined, name.start_byte)
    scope = reader.open(node, FUNCTION, name)
    scope.flags = FLAGS_OF_SIDE[side] | (EXAMPLE if text.startswith("test_") else 0)
    reader.place = Place({}, outer.holder, outer.side, outer.class_side, False, described=outer.described)
    reader.place.method = reader.place.function = scope
    types = written_types.types_above(reader.source, node.start_byte) if reader.has_types else {}
    if text != "initialize":
        scope.returns = types.get(written_types.RESULT)
    if parameters := node.child_by_field_name("parameters"):
        variables.declare_parameters(reader, parameters, types)
    if side == SINGLETON and text in _HOOKS:
        reader.place.includer = next(iter(reader.place.variables), "")
    if body := node.child_by_field_name("body"):
        add_result(scope, node, reader.value(body))
    leave(reader, outer)
    return Builtin("Symbol")


def add_alias(reader: RubyReader, new: Node, old: Node) -> None:
    """Bind a second name to the method that a name means now."""
    name, known = (literal_name(each) or reader.text(each) for each in (new, old))
    place = reader.place
    symbol = reader.layout.named.get(new.start_byte, NO_SYMBOL)
    reader.define(name, place.side, Aliased(place.side, known), new.start_byte, symbol)
    reader.alias(known, name, new.start_byte, place.holder)


def _alias(reader: RubyReader, node: Node) -> Expression:
    name = field(node, "name")
    if name.type != "global_variable":
        add_alias(reader, name, field(node, "alias"))
    return None


def inner_place(outer: Place) -> Place:
    """Return the place in a block, which sees the variables around it and keeps its own."""
    return replace(outer, variables=dict(outer.variables))


READERS: dict[str, Callable[[RubyReader, Node], Expression]] = {
    "class": _namespace,
    "module": _namespace,
    "singleton_class": _singleton_class,
    "singleton_method": _singleton_method,
    "method": _method,
    "alias": _alias,
}
