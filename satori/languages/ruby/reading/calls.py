"""Reads calls, and those among them that name another method, make an object or load a file."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from satori.extract.expressions import (
    NOTHING,
    SELF,
    SPREAD,
    SUPER,
    Builtin,
    Expression,
    Import,
    Member,
    NamedArgument,
)
from satori.extract.uses import CLASS, Use
from satori.languages.ruby.reading import blocks, macros, mixins, variables
from satori.languages.ruby.reading.place import Call, field, literal_name, name_start
from satori.languages.ruby.terms import BLOCK_RESULT, IS_MODULE, Autoloaded, BlockParameter, is_constant_path

if TYPE_CHECKING:
    from tree_sitter import Node

    from satori.languages.ruby.reading.reader import RubyReader

_MAKES_A_CLASS = {("Class", "new"), ("Module", "new"), ("Struct", "new"), ("Data", "define")}
_SENDS = ("send", "__send__", "public_send", "try", "try!")
_HANDS_ON = ("method", "public_method", "to_enum", "enum_for")
_GIVES_BLOCK_RESULT = frozenset(
    ("map", "collect", "flat_map", "filter_map", "then", "yield_self", "fetch", "synchronize")
)
_SPREADS = ("splat_argument", "hash_splat_argument", "forward_argument")
_OWN_FOLDER = re.compile(
    r"""File\.expand_path\(\s*['"]([^'"#]+)['"],\s*(__FILE__|__dir__|File\.dirname\(__FILE__\))\s*\)"""
    r"""|(?:File\.expand_path\(|File\.join\()?(?:"#\{)?(?:__dir__|File\.dirname\(__FILE__\))"""
    r"""(?:}|\s*[+,]\s*['"])/?([^'"#]+)['"]\)?"""
)
_RAILS_ROOT = re.compile(r"""(?:Rails\.root\.join\(['"]|"#\{Rails\.root}/)([^#()]+)['"](?:\)(?:\.to_s)?)?""")
_NEXT_PART = re.compile(r"""['"],\s*['"]""")


def _call(reader: RubyReader, node: Node) -> Expression:
    written, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
    listed, block = node.child_by_field_name("arguments"), node.child_by_field_name("block")
    arguments = [each for each in listed.named_children if each.type != "comment"] if listed else []
    receiver = reader.place.own if written is None else reader.value(written)
    if method is None:  # `a.()`
        method, name = field(node, "operator"), "call"
    else:
        name = reader.text(method)
    call = Call(name, method, receiver, receiver is not reader.place.own, arguments, block, method.end_byte)
    if written is None and method.type == "super":
        return _super(reader, method, call)
    special = _SPECIAL.get(name)
    return special(reader, call, node) if special else _plain(reader, call)


def _plain(reader: RubyReader, call: Call) -> Expression:
    is_macro = reader.place.is_body and not call.has_receiver
    arguments = _arguments(reader, call) if call.arguments or call.block else []
    if is_macro:
        macros.expand(reader, call)
    reader.refer(Use.CALL, call.name_node, Member(call.receiver, call.name), arguments=arguments)
    return call.end


def _arguments(reader: RubyReader, call: Call) -> list[Expression]:
    """Read a call's arguments and its block."""
    found: list[Expression] = []
    for argument in call.arguments:
        kind = argument.type
        if kind == "block_argument":
            if (result := _block_argument(reader, call, argument)) and call.name in _GIVES_BLOCK_RESULT:
                found.append(NamedArgument(BLOCK_RESULT, result))
            continue
        value = reader.value(argument)
        if type(value) is Builtin and not value.arguments:
            value = None  # A string or a number leads to no method of the repository's, and would only take room.
        if kind == "pair":
            found.append(NamedArgument(literal_name(argument.child_by_field_name("key")), value))
        elif kind != "heredoc_body":
            found.append(SPREAD if kind in _SPREADS else value)
    if call.block is not None:
        result = blocks.read_block(reader, call, call.block)
        if call.name in _GIVES_BLOCK_RESULT:  # The block's variables are out of sight where arguments are evaluated.
            found.append(NamedArgument(BLOCK_RESULT, result if type(result) is int else None))
    return found


def _block_argument(reader: RubyReader, call: Call, node: Node) -> Expression:
    """Read `&:name` or `&block`. Return what the former gives."""
    given = node.named_children[0] if node.named_child_count else None
    if given is not None and given.type == "simple_symbol":
        callee = Member(BlockParameter(call.end, 0, 1), literal_name(given))
        return reader.record(Use.CALL, name_start(given), callee)
    place = reader.place
    if given is None or reader.value(given) == place.block_name:
        if call.name in ("instance_eval", "instance_exec"):
            place.block_use().selves.append((call.end, call.receiver))
        else:
            place.block_use().passes.append(call.end)
    return None


def _super(reader: RubyReader, keyword: Node, call: Call | None = None) -> Expression:
    method = reader.place.method
    arguments = _arguments(reader, call) if call else []
    if method is None:
        return None
    if call is None or (not reader.source.startswith(b"(", keyword.end_byte) and not call.arguments):
        arguments = macros.own_arguments(method)
    reader.refer(Use.CALL, keyword, Member(SUPER, method.name), arguments=arguments)
    return keyword.end_byte


def _new(reader: RubyReader, call: Call, node: Node) -> Expression:
    if (call.receiver, call.name) in _MAKES_A_CLASS:
        return blocks.read_class(reader, call, node)
    if call.name != "new":
        return _plain(reader, call)
    if call.receiver == "Proc":
        return _lambda(reader, call, node)
    arguments = _arguments(reader, call)
    written = node.child_by_field_name("receiver")
    if written is not None and is_constant_path(call.receiver):
        reader.refer(Use.NEW, written.child_by_field_name("name") or written, call.receiver, call.end, arguments)
        return call.end
    holder = reader.scopes[reader.place.holder]
    is_own = reader.place.own == SELF and (not call.has_receiver or (written and reader.text(written) == "self.class"))
    key = holder.name if is_own and holder.kind == CLASS and not holder.flags & IS_MODULE else ""
    reader.refer(Use.CALL, call.name_node, Member(call.receiver, "new"), arguments=arguments, key=key)
    return call.end


def _lambda(reader: RubyReader, call: Call, node: Node) -> Expression:
    if call.block is None or (call.has_receiver and call.name != "new"):
        return _plain(reader, call)
    return blocks.read_lambda(reader, node, call.block)


def _raise(reader: RubyReader, call: Call, node: Node) -> Expression:
    """Read `raise Error, message`, which makes an instance."""
    _plain(reader, call)
    first = call.arguments[0] if call.arguments and not call.has_receiver else None
    if first is not None and first.type in ("constant", "scope_resolution"):
        reader.refer(Use.NEW, first.child_by_field_name("name") or first, reader.value(first), arguments=(SPREAD,))
    return call.end if call.has_receiver else NOTHING


def _send(reader: RubyReader, call: Call, node: Node) -> Expression:
    """Read a call that names a method in its first argument."""
    name = literal_name(call.arguments[0]) if call.arguments else ""
    if name in mixins.MIXING:
        call.name, call.arguments = name, call.arguments[1:]
        return _mix(reader, call, node)
    arguments = _arguments(reader, call)
    reader.refer(Use.CALL, call.name_node, Member(call.receiver, call.name), arguments=arguments)
    if not name:
        return call.end
    at, callee = name_start(call.arguments[0]), Member(call.receiver, name)
    if call.name in _SENDS:
        return reader.record(Use.CALL, at, callee, arguments[1:])
    reader.record(Use.PASS, at, callee)
    return call.end


def _mix(reader: RubyReader, call: Call, node: Node) -> Expression:
    modules = _arguments(reader, call)
    mixins.mix(reader, call, node, modules)
    reader.refer(Use.CALL, call.name_node, Member(call.receiver, call.name), arguments=modules)
    return call.end


def _push(reader: RubyReader, call: Call, node: Node) -> Expression:
    arguments = _arguments(reader, call)
    if len(arguments) == 1 and type(arguments[0]) is not NamedArgument:
        variables.add_element(reader, call.receiver, arguments[0], node.end_byte)
    reader.refer(Use.CALL, call.name_node, Member(call.receiver, call.name), arguments=arguments)
    return call.end


def _call_block(reader: RubyReader, call: Call, node: Node) -> Expression:
    """Read `block.call`, which is as good as `yield`."""
    arguments = _arguments(reader, call)
    if arguments and call.receiver == reader.place.block_name:
        reader.place.block_use().yields.append((call.end, arguments))
    reader.refer(Use.CALL, call.name_node, Member(call.receiver, call.name), arguments=arguments)
    return call.end


def _scope(reader: RubyReader, call: Call, node: Node) -> Expression:
    """Read a model's `scope`, whose lambda runs on the model."""
    is_macro = reader.place.is_body and not call.has_receiver
    if not is_macro or len(call.arguments) != 2 or not literal_name(call.arguments[0]):
        return _plain(reader, call)
    body = call.arguments[1]
    while body.type == "parenthesized_statements" and body.named_child_count == 1:
        body = body.named_children[0]
    block = body.child_by_field_name("body" if body.type == "lambda" else "block")
    if block is None:
        return _plain(reader, call)
    blocks.read_lambda(reader, body, block, reader.place.class_side)
    call.arguments = call.arguments[:1]
    return _plain(reader, call)


def _require(reader: RubyReader, call: Call, node: Node) -> Expression:
    if not call.arguments or (call.has_receiver and call.receiver != "Kernel" and call.name != "autoload"):
        return _plain(reader, call)
    written = call.arguments[-1]
    path = literal_name(written) if written.type == "string" else ""
    if path and call.name == "require_relative":
        path = f"./{path}"
    elif not path and (near := _OWN_FOLDER.fullmatch(reader.text(written))):
        path = f"./{'../' if near[2] == '__FILE__' else ''}{near[1] or near[3]}"
    elif not path and (within := _RAILS_ROOT.fullmatch(reader.text(written))):
        path = f"/{_NEXT_PART.sub('/', within[1])}"
    if path:
        reader.refer(Use.IMPORT, written, Import(path), key=path.rpartition("/")[2].partition(".")[0] or path)
    elif call.name == "autoload" and written.type == "simple_symbol":  # ActiveSupport derives the path.
        reader.refer(Use.IMPORT, written, Autoloaded(literal_name(written), True), key=literal_name(written))
    return _plain(reader, call)


_SPECIAL: dict[str, Callable[[RubyReader, Call, Node], Expression]] = {
    **dict.fromkeys(("new", "define"), _new),
    **dict.fromkeys(("lambda", "proc"), _lambda),
    **dict.fromkeys(("raise", "fail"), _raise),
    **dict.fromkeys((*_SENDS, *_HANDS_ON), _send),
    **dict.fromkeys(mixins.MIXING, _mix),
    **dict.fromkeys(("push", "unshift", "append"), _push),
    **dict.fromkeys(("require", "require_relative", "require_dependency", "load", "autoload"), _require),
    "call": _call_block,
    "scope": _scope,
}


def _name(reader: RubyReader, node: Node) -> Expression:
    """Read a name that stands alone."""
    place = reader.place
    name = reader.text(node)
    if name in place.variables:
        return name
    if name == "module_function":
        place.has_module_functions = place.is_body
    elif name in ("private", "public", "protected"):
        place.has_module_functions = False
    elif name == "new":
        return _new(reader, Call(name, node, place.own, False, [], None, node.end_byte), node)
    elif name == "raise":
        return NOTHING
    return variables.name_alone(reader, node)


READERS: dict[str, Callable[[RubyReader, Node], Expression]] = {
    "call": _call,
    "identifier": _name,
    "super": _super,
    "lambda": blocks.read_arrow,
}
