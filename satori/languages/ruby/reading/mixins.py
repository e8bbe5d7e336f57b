"""Reads `include`, `prepend` and `extend`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satori.extract.expressions import Expression
from satori.extract.uses import Use
from satori.languages.ruby.reading import definitions, variables
from satori.languages.ruby.reading.place import Call
from satori.languages.ruby.terms import (
    EXAMPLE_GROUP,
    INSTANCE,
    LENT,
    OBJECT,
    SINGLETON,
    constant_written,
    is_constant_path,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from satori.languages.ruby.reading.reader import RubyReader

MIXING = ("include", "prepend", "extend")


def mix(reader: RubyReader, call: Call, node: Node, modules: list[Expression]) -> None:
    """Record what a call mixes in, if the class that it is called on is known."""
    place = reader.place
    written = [(each, module) for each, module in zip(call.arguments, modules, strict=False) if module is not None]
    subject, how, is_own = call.receiver, call.name, not call.has_receiver
    is_on_class = how == "extend"
    receiver = node.child_by_field_name("receiver")
    owner, _, last = reader.text(receiver).rpartition(".") if receiver else ("", "", "")
    if last == "singleton_class":
        is_on_class, is_own = True, owner in ("", "self")
        subject = owner if owner in place.variables else constant_written(owner)
    if is_own and place.is_body and place.holder:
        side = place.class_side if is_on_class else place.side
    elif place.includer and subject == place.includer:
        side = LENT if is_on_class else INSTANCE
    elif is_own and not place.is_body:  # It counts for the classes that call this method.
        for argument, module in written:
            if is_constant_path(module):
                reader.refer(Use.BASE, argument.child_by_field_name("name") or argument, module)
        return
    else:
        if is_own and how == "include":
            subject = OBJECT
        elif subject == "config" and b"RSpec.configure" in reader.source:
            subject = EXAMPLE_GROUP
        if is_constant_path(subject) or subject == EXAMPLE_GROUP:
            _mix_from_outside(reader, how, SINGLETON if is_on_class else INSTANCE, node, subject, written)
        elif is_on_class:
            variables.give_own_methods(reader, subject, node.end_byte)
        return
    for argument, module in reversed(written):  # The first that is listed is searched first.
        definitions.add_base(reader, how, argument, module, side)


def _mix_from_outside(
    reader: RubyReader, how: str, side: str, node: Node, subject: Expression, written: Sequence[tuple[Node, Expression]]
) -> None:
    outer = reader.place
    definitions.open_extension(reader, node, subject)
    if subject == EXAMPLE_GROUP:
        reader.extend(node, subject)
    for argument, module in reversed(written):
        if is_constant_path(module):
            definitions.add_base(reader, how, argument, module, side)
    definitions.leave(reader, outer)
