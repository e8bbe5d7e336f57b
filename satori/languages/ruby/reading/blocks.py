"""Reads blocks and lambdas. What `self` is in one, and where its `def` goes, depends on the method that takes it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from satori.extract.expressions import (
    SELF,
    SELF_TYPE,
    Builtin,
    Defined,
    Either,
    Expression,
    Guess,
    InstanceOf,
)
from satori.extract.uses import CLASS, FUNCTION, Scope
from satori.languages.ruby.reading import definitions, variables
from satori.languages.ruby.reading.place import Call, Place, field, literal_name
from satori.languages.ruby.terms import (
    ANONYMOUS,
    BLOCK,
    EXAMPLE,
    EXAMPLE_GROUP,
    FLAGS_OF_SIDE,
    INSTANCE,
    IS_MODULE,
    LENT,
    PROC,
    REFINES,
    SUPERCLASS,
    Base,
    BlockParameter,
    BlockSelf,
    constant_written,
    side_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from satori.languages.ruby.reading.reader import RubyReader

_GROUP = re.compile(r"[fx]?(?:describe|context|feature)|shared_(?:examples(?:_for)?|context)")
_EXAMPLE = re.compile(r"[fx]?(?:it|specify|example|scenario)|its|test|should")
_ON_INSTANCE = re.compile(
    r"(?:before|after|around)(?:_\w+)?|setup|teardown|background|validate|validates_each|rescue_from|define_method"
    r"|let!?|subject!?|given!?|let_it_be(?:_with_\w+)?"
)
_NAMES_A_METHOD = re.compile(r"define_(?:singleton_)?method|let.*|subject!?|given!?")
_KEEPS_SELF = re.compile(
    r"(?:each|map|collect|select|reject|find|detect|sort|group|flat|filter|assert|must|g?sub|inject|reduce|any|all)"
    r"(?:_\w+)?[!?]?|times|loop|tap|then|fetch|expect|synchronize|transaction|respond_to|lambda|proc|open|catch"
)
_IMPLICIT_PARAMETER = re.compile(rb"\b(?:it|_[1-9])\b")
_EVALS = ("class_eval", "module_eval", "class_exec", "module_exec")
# In a class's body, a library may run a block on the class or on an instance.
_CLASS_OR_INSTANCE = Guess(Either((SELF, InstanceOf(SELF_TYPE))))


def read_block(reader: RubyReader, call: Call, block: Node) -> Expression:
    """Read the block of a call, and return what it gives."""
    place, name = reader.place, call.name
    if name in _EVALS and call.has_receiver:
        if place.includer and call.receiver == place.includer:
            return _lent(reader, block, INSTANCE)
        return _reopened(reader, block, call.receiver)
    if place.is_body:
        if _GROUP.fullmatch(name) and (
            not call.has_receiver or call.receiver in ("RSpec", constant_written("::RSpec"))
        ):
            return _group(reader, call, block)
        if not call.has_receiver and place.holder:
            if name in ("included", "prepended", "class_methods"):
                return _lent(reader, block, LENT if name == "class_methods" else INSTANCE)
            if name == "refine" and call.arguments and (subject := constant_written(reader.text(call.arguments[0]))):
                return _reopened(reader, block, subject, REFINES)
            if name == "define_singleton_method":
                return _run_later(reader, call, block, place.class_side)
            if _ON_INSTANCE.fullmatch(name) or _EXAMPLE.fullmatch(name):
                return _run_later(reader, call, block, place.side)
    elif name == "define_method" and side_of(reader.scope) != INSTANCE and not call.has_receiver:
        return _run_later(reader, call, block, INSTANCE)
    inner = reader.place = definitions.inner_place(place)
    inner.loop_start = place.loop_start or block.start_byte
    if not _KEEPS_SELF.fullmatch(name):
        is_macro = place.is_body and place.holder and not call.has_receiver and name not in _EVALS
        outer = place.own.outer if type(place.own) is BlockSelf and type(place.own.outer) is BlockSelf else place.own
        inner.own = BlockSelf(call.end, _CLASS_OR_INSTANCE if is_macro else outer)
    reader.on_block(block)
    value = _contents(reader, block, call.end)
    definitions.leave(reader, place)
    return value


def _contents(reader: RubyReader, block: Node, call: int, parameters: Node | None = None) -> Expression:
    if parameters := parameters or block.child_by_field_name("parameters"):
        variables.declare_block_parameters(reader, parameters, call)
    elif block.type == "block" or not reader.place.is_body:
        implicit = {name.decode() for name in _IMPLICIT_PARAMETER.findall(reader.source, *block.byte_range)}
        for name in sorted(implicit):
            if name not in reader.place.variables or reader.scope.names.get(name):
                position, count = (0, 1) if name == "it" else (int(name[1]) - 1, len(implicit - {"it"}))
                variables.declare(reader, name, BlockParameter(call, position, count), block.start_byte)
    return reader.value(block.child_by_field_name("body"))


def _open_function(reader: RubyReader, node: Node, side: str, name: Node | None = None) -> Scope:
    """Open the scope of a block that runs by itself, at some later time."""
    place = reader.place = definitions.inner_place(reader.place)
    scope = place.function = reader.open(node, FUNCTION, name)
    scope.flags = BLOCK | FLAGS_OF_SIDE[side]
    place.is_body = False
    place.loop_start = 0
    return scope


def _run_later(reader: RubyReader, call: Call, block: Node, side: str) -> Expression:
    """Read a test, a callback or the body of a method."""
    outer = reader.place
    names_method = _NAMES_A_METHOD.fullmatch(call.name)
    title = call.arguments[0] if names_method and call.arguments else None
    name = literal_name(title)
    for each in (name, "subject" if call.name.startswith("subject") else ""):
        if each:
            reader.define(each, side, reader.definition(block), block.start_byte)
    scope = _open_function(reader, block, side, title)
    scope.name = name
    scope.flags |= EXAMPLE if _EXAMPLE.fullmatch(call.name) else 0
    reader.place.own = SELF
    reader.place.method = scope if name else None
    value = _contents(reader, block, 0)
    if names_method:
        definitions.add_result(scope, block, value)
    definitions.leave(reader, outer)
    return None


def read_lambda(reader: RubyReader, node: Node, block: Node, side: str | None = None) -> Expression:
    """Read `->`, `lambda` or `proc`. It runs on a `side` of the class, if that is known."""
    outer = reader.place
    name = name_given(reader, node)
    scope = _open_function(reader, node, side_of(reader.scope) if side is None else side, name)
    if outer.is_body and outer.holder and side is None and name is None:
        reader.place.own = _CLASS_OR_INSTANCE
    made = Builtin(PROC, (Defined(reader.number),))
    definitions.add_result(scope, node, _contents(reader, block, 0, node.child_by_field_name("parameters")))
    definitions.leave(reader, outer)
    return made


def read_arrow(reader: RubyReader, node: Node) -> Expression:
    return read_lambda(reader, node, field(node, "body"))


def name_given(reader: RubyReader, node: Node) -> Node | None:
    """Return the constant that is being set to a node, if there is one."""
    return reader.name_of_value[1] if reader.name_of_value and reader.name_of_value[0] == node.id else None


def _lent(reader: RubyReader, block: Node, side: str) -> Expression:
    """Read a block that runs in the body of each class that includes the module."""
    outer = reader.place
    reader.open(block, FUNCTION).flags = BLOCK | FLAGS_OF_SIDE[LENT]
    reader.place = Place(dict(outer.variables), outer.holder, side, LENT)
    _contents(reader, block, 0)
    definitions.leave(reader, outer)
    return None


def _reopened(reader: RubyReader, block: Node, subject: Expression, flags: int = 0) -> Expression:
    outer = reader.place
    definitions.open_extension(reader, block, subject)
    reader.scope.flags |= flags
    _contents(reader, block, 0)
    definitions.leave(reader, outer)
    return None


def open_class(reader: RubyReader, node: Node, name: Node | None = None, flags: int = 0) -> Scope:
    """Open a class that a call makes."""
    outer = reader.place
    scope = reader.open(node, CLASS, name)
    scope.flags = ANONYMOUS | flags
    reader.place = Place(dict(outer.variables), reader.number, described=outer.described)
    return scope


def read_class(reader: RubyReader, call: Call, node: Node) -> Expression:
    """Read `Class.new`, `Module.new`, `Struct.new` or `Data.define`."""
    outer = reader.place
    name = name_given(reader, node)
    values = [reader.value(each) for each in call.arguments]
    scope = open_class(reader, node, name, IS_MODULE if call.receiver == "Module" else 0)
    made = Defined(reader.number)
    if name is not None and name.parent is not None:
        scope.subject = constant_written(reader.text(name.parent)) or reader.text(name)
    if call.receiver == "Class" and values:
        definitions.add_base(reader, SUPERCLASS, call.arguments[0], values[0])
    elif call.receiver in ("Struct", "Data"):
        for member in (each for each in call.arguments if each.type == "simple_symbol"):
            reader.generate(member, literal_name(member), INSTANCE)[1].results.append((member.end_byte, None))
            if call.receiver == "Struct":
                reader.generate(member, f"{literal_name(member)}=", INSTANCE)
    if call.block is not None:
        _contents(reader, call.block, 0)
    definitions.leave(reader, outer)
    return made


def _group(reader: RubyReader, call: Call, block: Node) -> Expression:
    """Read `describe` or `context`, which makes a subclass of the group or the test case around it."""
    outer = reader.place
    around = reader.scopes[outer.holder]
    is_nested = around.kind == CLASS and not around.flags & IS_MODULE and not call.has_receiver
    scope = open_class(reader, block, flags=EXAMPLE)
    scope.bases.append(Base(SUPERCLASS, Defined(outer.holder) if is_nested else Builtin(EXAMPLE_GROUP), 0))
    described = constant_written(reader.text(call.arguments[0])) if call.arguments else None
    if described is not None:
        reader.place.described = described
        reader.generate(call.arguments[0], "subject", INSTANCE)[1].returns = InstanceOf(described)
    _contents(reader, block, 0)
    definitions.leave(reader, outer)
    return None
