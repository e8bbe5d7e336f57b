"""Reads variables, assignments, parameters and patterns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from satori.extract.expressions import (
    NOTHING,
    SELF,
    SPREAD,
    TUPLE,
    Builtin,
    Expression,
    InstanceOf,
    Member,
    Nth,
    Passed,
    last_name,
)
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import END, TYPE, VALUE, Binding, Use
from satori.languages.ruby.reading.place import either, field, literal_name
from satori.languages.ruby.terms import (
    ARRAY,
    HASH,
    PROC,
    TOP_LEVEL,
    BlockParameter,
    constant_written,
    is_constant,
    is_constant_path,
    side_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from satori.languages.ruby.reading.reader import RubyReader

_MAX_TUPLE = 8
_COLLECTING: dict[str, Expression] = {
    "splat_parameter": Builtin(ARRAY, (None,)),
    "hash_splat_parameter": Builtin(HASH, (None,)),
    "block_parameter": Builtin(PROC),
}
_LISTS = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")


def name_alone(reader: RubyReader, node: Node) -> Expression:
    """Read a name that has no receiver and no arguments. It is a call unless a variable of that name is in sight."""
    name = reader.text(node)
    place = reader.place
    if name in place.variables or is_constant(name):
        return name
    if name == "described_class" and place.described:
        return place.described
    reader.refer(Use.CALL, node, Member(place.own, name), arguments=())
    return node.end_byte if name else None


def tuple_of(values: list[Expression]) -> Expression:
    return Builtin(TUPLE, tuple(values)) if len(values) <= _MAX_TUPLE else Builtin(ARRAY, (None,))


def assign(reader: RubyReader, target: Node, value: Expression, end: int, is_sure: bool = True) -> None:
    """Give a value to the left side of an assignment that ends at `end`."""
    kind = target.type
    if kind in ("identifier", "hash_key_symbol"):
        _assign_local(reader, reader.text(target), value, end, is_sure)
    elif kind in ("instance_variable", "class_variable"):
        assign_attribute(reader, reader.text(target), value, end, is_sure)
    elif kind in ("constant", "scope_resolution"):
        declare_constant(reader, target, value, end - 1)
    elif kind == "call":
        name = field(target, "method")
        setter = Member(reader.value(field(target, "receiver")), f"{reader.text(name)}=")
        reader.record(Use.CALL, name.start_byte, setter, (value,))
    elif kind == "element_reference":
        owner, *_ = map(reader.value, target.named_children)
        call_index(reader, target, owner, "[]=")
        add_element(reader, owner, value, end)
    elif kind in _LISTS:
        for position, part in enumerate(target.named_children):
            if part.type in ("rest_assignment", "splat_parameter"):
                value = None
            assign(reader, part, None if value is None else Nth(value, position), end)
    else:
        for part in target.named_children:
            assign(reader, part, None, end)


def _assign_local(reader: RubyReader, name: str, value: Expression, end: int, is_sure: bool) -> None:
    place = reader.place
    number = place.variables.get(name)
    if number is None:
        number = place.variables[name] = reader.number
        if name in reader.scope.names:  # That was the variable of an earlier block.
            reader.bind(name, Binding(NOTHING, end - 1, end - 1, spaces=VALUE))
        is_sure = True
    elif place.loop_start:  # The lines above see it when they run again.
        reader.bind(name, Binding(value, end - 1, place.loop_start, place.loop_start, True, spaces=VALUE), number)
    lasts = reader.branch_end if number == reader.number else reader.block_end
    reader.bind(name, Binding(value, end - 1, end, lasts if is_sure else end, True, spaces=VALUE), number)


def give_own_methods(reader: RubyReader, owner: Expression, end: int) -> None:
    """Note that the object in a variable gets methods of its own, which come before those of its class."""
    if type(owner) is str and owner in reader.place.variables:
        _assign_local(reader, owner, None, end, is_sure=False)


def assign_attribute(reader: RubyReader, name: str, value: Expression, end: int, is_sure: bool) -> None:
    """Bind an instance variable or a class variable on the class, where every method finds it."""
    side = "" if name.startswith("@@") else side_of(reader.scope)
    binding = Binding(value, end - 1, end, reader.branch_end if is_sure else end, True, spaces=VALUE)
    reader.bind(side + name, binding, reader.place.holder)


def call_index(reader: RubyReader, node: Node, owner: Expression, name: str) -> None:
    """Record `self[key]` or `Setting[key]` as a call. On anything else it is nearly always an array's or a hash's."""
    if owner is SELF or (is_constant_path(owner) and not last_name(owner).isupper()):
        bracket = node.children[1]
        reader.refer(Use.CALL, bracket, Member(owner, name), arguments=(SPREAD,))


def add_element(reader: RubyReader, container: Expression, value: Expression, end: int) -> None:
    """Note what is put into a variable that has been set to a literal array or hash."""
    if type(container) is not str or is_constant(container):
        return
    is_attribute = container.startswith("@")
    number = reader.place.holder if is_attribute else reader.place.variables[container]
    key = side_of(reader.scope) + container if is_attribute and not container.startswith("@@") else container
    first = next(iter(reader.scopes[number].names.get(key, ())), None)
    if first and type(first.value) is Builtin and first.value.name in (ARRAY, HASH):
        reader.bind(key, Binding(Builtin(first.value.name, (value,)), end - 1, end, end, True, spaces=VALUE), number)


def constant_path(reader: RubyReader, written: Node) -> tuple[Node, Expression]:
    """Return the last name of a constant that is being defined, and the whole of it."""
    if written.type != "scope_resolution":
        return written, reader.text(written)
    owner, name = written.child_by_field_name("scope"), field(written, "name")
    return name, Member(TOP_LEVEL if owner is None else reader.value(owner), reader.text(name))


def declare_constant(reader: RubyReader, written: Node, value: Expression, at: int, opens: bool = False) -> Expression:
    """Bind a constant, and record a row that leads other files to the binding. Return the constant's path."""
    name, path = constant_path(reader, written)
    symbol = NO_SYMBOL if opens else reader.layout.named.get(name.start_byte, NO_SYMBOL)
    position = sum(not each.start for each in reader.scope.names.get(reader.text(name), ()))
    reader.refer(Use.EXTENDED, name, path, arguments=(position,))
    reader.bind(reader.text(name), Binding(value, at, 0, END, False, symbol, VALUE | TYPE))
    if is_constant_path(value) and last_name(value) != reader.text(name):
        reader.alias(last_name(value), reader.text(name), at, reader.number)
    return path


def _assignment(reader: RubyReader, node: Node) -> Expression:
    left, right = field(node, "left"), field(node, "right")
    if left.type in ("constant", "scope_resolution") and right.type in ("call", "lambda"):
        reader.name_of_value = right.id, left.child_by_field_name("name") or left
    value = reader.value(right)
    assign(reader, left, value, node.end_byte)
    return value


def _values(reader: RubyReader, node: Node) -> Expression:
    values = [reader.value(child) for child in node.named_children if not child.is_extra]
    return None if any(child.type == "splat_argument" for child in node.named_children) else tuple_of(values)


def _operator_assignment(reader: RubyReader, node: Node) -> Expression:
    left, operator = field(node, "left"), field(node, "operator").type
    if left.type == "call":
        name = field(left, "method")
        receiver = reader.value(field(left, "receiver"))
        reader.refer(Use.CALL, name, Member(receiver, reader.text(name)), arguments=())
        value = reader.branch(field(node, "right"))
        given = value if operator == "||=" else None
        reader.record(Use.CALL, name.start_byte, Member(receiver, f"{reader.text(name)}="), (given,))
        return either([name.end_byte, given])
    value = reader.branch(field(node, "right"))
    if operator not in ("||=", "&&="):
        if left.type != "identifier" or reader.text(left) not in reader.place.variables:
            assign(reader, left, NOTHING if left.type == "instance_variable" else None, node.end_byte, is_sure=False)
        return None
    is_variable = left.type in ("instance_variable", "class_variable") or reader.text(left) in reader.place.variables
    assign(reader, left, value, node.end_byte, is_sure=False)
    return either([reader.text(left), value]) if is_variable else value


def declare(reader: RubyReader, name: str, value: Expression, at: int) -> None:
    """Bind a parameter until the end of its method or block."""
    reader.place.variables[name] = reader.number
    reader.bind(name, Binding(value, at, at, reader.branch_end, spaces=VALUE))


def declare_parameters(reader: RubyReader, listed: Node, types: Mapping[str, Expression]) -> None:
    """Bind a method's parameters, each to its documented type or else to what the callers pass."""
    position: int | None = 0
    for parameter in listed.named_children:
        kind = parameter.type
        name = parameter if kind == "identifier" else parameter.child_by_field_name("name")
        written = parameter.child_by_field_name("value")
        default = reader.value(written) if written else None
        value: Expression = None
        if kind in _COLLECTING:
            value, position = _COLLECTING[kind], None
        elif kind == "keyword_parameter" and name:
            value = Passed(-1, reader.text(name), written is not None, default)
        elif position is not None and not parameter.is_extra:
            value = Passed(position, "", written is not None, default)
            position += 1
        if name is None:
            _declare_unpacked(reader, parameter, None)
            continue
        if kind == "block_parameter":
            reader.place.block_name = reader.text(name)
        declare(reader, reader.text(name), types.get(reader.text(name), value), name.start_byte)


def declare_block_parameters(reader: RubyReader, listed: Node, call: int) -> None:
    """Bind the parameters of a call's block, or with no call those of a lambda."""
    own = listed.children_by_field_name("locals")
    parameters = [each for each in listed.named_children if not each.is_extra and each not in own]
    for position, parameter in enumerate(parameters):
        reader.value(parameter.child_by_field_name("value"))
        value = BlockParameter(call, position, len(parameters)) if call else None
        _declare_unpacked(reader, parameter, _COLLECTING.get(parameter.type, value))
    for variable in own:
        _declare_unpacked(reader, variable, NOTHING)


def _declare_unpacked(reader: RubyReader, parameter: Node, value: Expression) -> None:
    name = parameter if parameter.type == "identifier" else parameter.child_by_field_name("name")
    if name is not None:
        declare(reader, reader.text(name), value, name.start_byte)
    elif parameter.type == "destructured_parameter":
        for part in parameter.named_children:
            _declare_unpacked(reader, part, None)


def narrow(reader: RubyReader, subject: Node | None, classes: list[Node], branch: Node) -> None:
    """Let a variable be an instance of one of these classes throughout a branch."""
    if subject is None or subject.type != "identifier":
        return
    name = reader.text(subject)
    written = [constant_written(reader.text(each)) for each in classes]
    if reader.place.variables.get(name) == reader.number and written and all(written):
        value = either([InstanceOf(each) for each in written])
        reader.bind(name, Binding(value, subject.start_byte, branch.start_byte, branch.end_byte, spaces=VALUE))


def match(reader: RubyReader, pattern: Node, value: Expression = None) -> None:
    """Bind the variables of a pattern."""
    kind = pattern.type
    if kind == "identifier":
        assign(reader, pattern, value, pattern.end_byte)
    elif kind == "as_pattern":
        tested = field(pattern, "value")
        match(reader, tested)
        constant = constant_written(reader.text(tested.child_by_field_name("class") or tested))
        match(reader, field(pattern, "name"), InstanceOf(constant) if constant else None)
    elif kind == "keyword_pattern":
        if inner := pattern.child_by_field_name("value"):
            match(reader, inner)
        elif name := literal_name(field(pattern, "key")):
            _assign_local(reader, name, None, pattern.end_byte, True)
    elif kind.endswith(("_pattern", "splat_parameter")) and not kind.endswith("reference_pattern"):
        for part in pattern.named_children:
            match(reader, part)
    else:
        reader.value(pattern)


READERS: dict[str, Callable[[RubyReader, Node], Expression]] = {
    "instance_variable": lambda reader, node: reader.text(node),
    "class_variable": lambda reader, node: reader.text(node),
    "assignment": _assignment,
    "right_assignment_list": _values,
    "operator_assignment": _operator_assignment,
}
