"""Reads the calls in a class's body that define methods, mix modules in, or name a callback."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from satori.extract.expressions import (
    SELF,
    SELF_TYPE,
    SPREAD,
    Builtin,
    Expression,
    InstanceOf,
    Member,
    NamedArgument,
    Passed,
)
from satori.extract.uses import VALUE, Binding, Scope, Use
from satori.languages.ruby.inflections import camelize, singularize
from satori.languages.ruby.reading import definitions
from satori.languages.ruby.reading.place import Call, literal_name, name_start, options_of
from satori.languages.ruby.terms import (
    INSTANCE,
    RELATION,
    SINGLETON,
    Aliased,
    Record,
    constant_written,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from satori.languages.ruby.reading.reader import RubyReader

_INSTANCE = InstanceOf(SELF_TYPE)
_CALLBACK = re.compile(
    r"(?:(?:prepend|append|skip)_)?(?:before|after|around)_\w+|validate|helper_method|layout|set_callback|setup|teardown"
)
_CONDITIONS = ("if", "unless", "with", "reject_if", "before_add", "after_add", "before_remove", "after_remove")


def expand(reader: RubyReader, call: Call) -> None:
    """Do what a call with no receiver does to the class that it is written in."""
    if macro := _MACROS.get(call.name):
        macro(reader, call)
    elif _CALLBACK.fullmatch(call.name):
        for argument in call.arguments[-1:] if call.name == "set_callback" else call.arguments:
            _callback(reader, argument)
    if call.arguments and call.arguments[-1].type == "pair" and reader.place.holder:
        _conditions(reader, call.name, call.arguments)


def _conditions(reader: RubyReader, macro: str, arguments: list[Node]) -> None:
    """Read the options that name a method. Each check of `validates` may have its own."""
    for key, value in options_of(arguments).items():
        if key in _CONDITIONS and (key != "with" or macro == "rescue_from"):
            _callback(reader, value)
        elif value.type == "hash" and macro == "validates":
            _conditions(reader, "", value.named_children)


def _callback(reader: RubyReader, node: Node) -> None:
    if node.type in ("array", "symbol_array"):
        for child in node.named_children:
            _callback(reader, child)
    elif node.type in ("simple_symbol", "bare_symbol") and (name := literal_name(node)):
        reader.record(Use.PASS, name_start(node), Member(_INSTANCE, name))


def own_arguments(method: Scope) -> list[Expression]:
    """Return the arguments that a bare `super` hands on."""
    passed = [(name, each.value) for name, bound in method.names.items() for each in bound[:1]]
    named = [NamedArgument(name, name) if value.label else name for name, value in passed if type(value) is Passed]
    has_all = len(named) == sum(not bound[0].assigned for bound in method.names.values())
    return [*named] if has_all else [SPREAD]


def _named(call: Call) -> list[tuple[Node, str]]:
    return [(each, name) for each in call.arguments if (name := literal_name(each))]


def _attributes(reader: RubyReader, call: Call) -> None:
    place = reader.place
    is_plain = call.name.startswith("attr")
    for node, name in _named(call):
        variable = f"@{name}" if is_plain else f"@@{name}"
        for side in (place.side,) if is_plain else (INSTANCE, place.class_side):
            if not call.name.endswith("writer"):
                reader.generate(node, name, side)[1].results.append((node.end_byte, variable))
            if call.name.endswith(("writer", "accessor", "attribute")):
                number, _ = reader.generate(node, f"{name}=", side)
                given = Binding(Passed(0), node.end_byte, node.end_byte, node.end_byte, True, spaces=VALUE)
                reader.bind((side if is_plain else "") + variable, given, place.holder).scope = number


def _alias_method(reader: RubyReader, call: Call) -> None:
    if len(_named(call)) == 2:
        definitions.add_alias(reader, *call.arguments[:2])


def _module_function(reader: RubyReader, call: Call) -> None:
    for node in call.arguments:
        name = node.child_by_field_name("name") if node.type == "method" else None
        known = reader.text(name) if name else literal_name(node)
        reader.define(known, SINGLETON, Aliased(INSTANCE, known), node.end_byte)


def delegate_prefix(options: dict[str, Node]) -> str:
    """Return what `delegate` puts before the names of the methods that it makes."""
    prefix = options.get("prefix")
    if prefix is None or prefix.type in ("false", "nil"):
        return ""
    return f"{literal_name(options.get('to') if prefix.type == 'true' else prefix)}_"


def _delegate(reader: RubyReader, call: Call) -> None:
    options = options_of(call.arguments)
    if "to" in options:
        for node, name in _named(call):
            _forward(reader, options["to"], node, name, node, delegate_prefix(options) + name)


def _def_delegators(reader: RubyReader, call: Call) -> None:
    named = [(node, name) for node, name in _named(call) if node != call.arguments[0]]
    if call.name.endswith("s"):
        for node, name in named:
            _forward(reader, call.arguments[0], node, name, node, name)
    elif named:
        _forward(reader, call.arguments[0], *named[0], *named[-1])


def _forward(reader: RubyReader, to: Node, written: Node, name: str, own: Node, own_name: str) -> None:
    """Define a method that calls a method of another object."""
    text = literal_name(to) or reader.text(to)
    target = constant_written(text)
    if target is None:
        first, *rest = text.removeprefix("self.").split(".")
        target = first if first.startswith("@") else Member(SELF, first)
        for part in rest:
            target = Member(target, part)
    number, scope = reader.generate(own, own_name, reader.place.side)
    fields = (number, name_start(written), Member(target, name), (SPREAD,))
    reader.rows.append((name, Use.CALL, own.end_byte, fields))
    scope.results.append((own.end_byte, own.end_byte))


def _association(reader: RubyReader, call: Call) -> None:
    options = options_of(call.arguments)
    for node, name in _named(call)[:1]:
        is_many = call.name.endswith("many")
        model = constant_written(
            camelize(singularize(literal_name(options.get("source")) or name) if is_many else name)
        )
        if written := options.get("class_name") or options.get("source_type"):
            model = constant_written(literal_name(written))
        record = None if model is None or "polymorphic" in options else Record(model)
        reader.generate(node, name, INSTANCE)[1].returns = Builtin(RELATION, (record,)) if is_many else record
        reader.generate(node, f"{name}=", INSTANCE)
        for maker in () if is_many else (f"build_{name}", f"create_{name}", f"create_{name}!"):
            reader.generate(call.name_node, maker, INSTANCE)[1].returns = record


def _scope(reader: RubyReader, call: Call) -> None:
    for node, name in _named(call)[:1] if reader.place.holder else ():
        reader.generate(node, name, reader.place.class_side)[1].returns = Builtin(RELATION, (_INSTANCE,))


def _enum(reader: RubyReader, call: Call) -> None:
    """Define the scope that each value gives, for `enum :state, values` and for `enum state: values`."""
    options = options_of(call.arguments)
    if not call.arguments or not reader.place.holder or any(key.endswith(("prefix", "suffix")) for key in options):
        return
    is_named_first = call.arguments[0].type != "pair"
    listed = next(iter(call.arguments[1:] if is_named_first else options.values()), None)
    if listed is None:
        return
    for value in call.arguments[1:] if listed.type == "pair" else listed.named_children:
        node = value.child_by_field_name("key") or value
        if name := literal_name(node):
            reader.generate(node, name, reader.place.class_side)[1].returns = Builtin(RELATION, (_INSTANCE,))


_MACROS: dict[str, Callable[[RubyReader, Call], None]] = {
    **dict.fromkeys(("attr", "class_attribute"), _attributes),
    **{f"{kind}attr_{use}": _attributes for kind in ("", "c", "m") for use in ("reader", "writer", "accessor")},
    "alias_method": _alias_method,
    "module_function": _module_function,
    "delegate": _delegate,
    **{f"def_{kind}delegator{many}": _def_delegators for kind in ("", "instance_") for many in ("", "s")},
    **dict.fromkeys(("belongs_to", "has_one", "has_many", "has_and_belongs_to_many"), _association),
    "scope": _scope,
    "enum": _enum,
}
