"""Reads literals, operators and control flow."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from satori.extract.expressions import NOTHING, Builtin, Element, Expression, InstanceOf, Item, Member
from satori.languages.ruby.reading import variables
from satori.languages.ruby.reading.place import either, field
from satori.languages.ruby.terms import ARRAY, HASH, TOP_LEVEL, is_constant_path

if TYPE_CHECKING:
    from tree_sitter import Node

    from satori.languages.ruby.reading.reader import RubyReader

    Read = Callable[[RubyReader, Node], Expression]

_STRING = Builtin("String")
_TYPE_TESTS = ("is_a?", "kind_of?", "instance_of?")


def _text_of(value: Expression) -> Read:
    """Return the reader for a kind of literal that may have code between `#{` and `}`."""

    def read(reader: RubyReader, node: Node) -> Expression:
        if reader.source.find(b"#{", node.start_byte, node.end_byte) >= 0:
            for child in node.named_children:
                reader.value(child)
        return value

    return read


def _constant(reader: RubyReader, node: Node) -> Expression:
    name = reader.text(node)
    reader.note_constant(node, name, name)
    return name


def _scope_resolution(reader: RubyReader, node: Node) -> Expression:
    owner, name = node.child_by_field_name("scope"), field(node, "name")
    constant = Member(TOP_LEVEL if owner is None else reader.value(owner), reader.text(name))
    if "_" not in constant.name and is_constant_path(constant):
        reader.note_constant(name, constant, constant.name)
    return constant


def _array(reader: RubyReader, node: Node) -> Expression:
    return Builtin(ARRAY, (either([reader.value(child) for child in node.named_children if not child.is_extra]),))


def _hash(reader: RubyReader, node: Node) -> Expression:
    return Builtin(HASH, (either([reader.value(child) for child in node.named_children if not child.is_extra]),))


def _pair(reader: RubyReader, node: Node) -> Expression:
    key, value = field(node, "key"), node.child_by_field_name("value")
    if key.type != "hash_key_symbol":
        reader.value(key)
    return variables.name_alone(reader, key) if value is None else reader.value(value)


def _splat(reader: RubyReader, node: Node) -> Expression:
    return Element(reader.value(node.named_children[0])) if node.named_child_count else None


def _element_reference(reader: RubyReader, node: Node) -> Expression:
    owner, *indexes = map(reader.value, node.named_children)
    variables.call_index(reader, node, owner, "[]")
    return None if owner is None else owner if Builtin("Range") in indexes else Item(owner)


def _range(reader: RubyReader, node: Node) -> Expression:
    reader.statements(node.named_children)
    return Builtin("Range")


def _binary(reader: RubyReader, node: Node) -> Expression:
    left, operator = field(node, "left"), field(node, "operator").type
    first = reader.value(left)
    if operator in ("&&", "and"):
        return _guarded(reader, left, field(node, "right"))
    if operator in ("||", "or"):
        return either([first, reader.branch(field(node, "right"))])
    second = reader.value(field(node, "right"))
    if operator == "<<":
        variables.add_element(reader, first, second, node.end_byte)
    return first if operator in ("<<", "+", "%") and type(first) is Builtin else None


def _sequence(reader: RubyReader, node: Node) -> Expression:
    return reader.statements(node.named_children)


def _body(reader: RubyReader, node: Node) -> Expression:
    """Read statements that `rescue`, `else` and `ensure` may follow."""
    children = node.named_children
    count = len(children)
    while count and (children[count - 1].is_extra or children[count - 1].type in ("rescue", "else", "ensure")):
        count -= 1
    clauses = children[count:]
    if not clauses:
        return reader.statements(children)
    if not any(clause.type == "rescue" for clause in clauses):
        value = reader.statements(children[:count])
        reader.statements(clauses)
        return value
    reader.on_block(node)
    reader.block_end = clauses[0].start_byte  # An exception may have skipped any assignment.
    values = [reader.statements(children[:count])]
    reader.close()
    for clause in clauses:
        value = reader.branch(clause)
        if clause.type in ("rescue", "else"):
            values.append(value)
    return either(values)


def _rescue(reader: RubyReader, node: Node) -> Expression:
    listed, variable = node.child_by_field_name("exceptions"), node.child_by_field_name("variable")
    types = [reader.value(each) for each in listed.named_children if not each.is_extra] if listed else []
    if variable is not None:
        caught = either([InstanceOf(each) for each in types]) if types else None
        variables.assign(reader, variable.named_children[0], caught, variable.end_byte)
    return reader.value(node.child_by_field_name("body"))


def _rescue_modifier(reader: RubyReader, node: Node) -> Expression:
    return either([reader.branch(field(node, "body")), reader.branch(field(node, "handler"))])


def _condition(reader: RubyReader, node: Node) -> Expression:
    condition = field(node, "condition")
    reader.value(condition)
    consequence = node.child_by_field_name("consequence")
    first = reader.branch(consequence) if node.type == "unless" else _guarded(reader, condition, consequence)
    return either([first, reader.branch(node.child_by_field_name("alternative"))])


def _modifier(reader: RubyReader, node: Node) -> Expression:
    condition, body = field(node, "condition"), field(node, "body")
    value = _guarded(reader, condition, body) if node.type == "if_modifier" else reader.branch(body)
    reader.value(condition)
    return value


def _guarded(reader: RubyReader, condition: Node, branch: Node | None) -> Expression:
    """Read a branch, in which a variable has the class that its condition has tested it for."""
    if branch is not None and condition.type == "call":
        method, arguments = condition.child_by_field_name("method"), condition.child_by_field_name("arguments")
        if method and arguments and reader.text(method) in _TYPE_TESTS:
            variables.narrow(reader, condition.child_by_field_name("receiver"), arguments.named_children, branch)
    return reader.branch(branch)


def _case(reader: RubyReader, node: Node) -> Expression:
    subject = node.child_by_field_name("value")
    values = []
    for child in node.named_children:
        if child.type == "when" and (body := child.child_by_field_name("body")):
            patterns = [each.named_children[0] for each in child.children_by_field_name("pattern")]
            variables.narrow(reader, subject, patterns, body)
        if child.type in ("when", "in_clause", "else"):
            values.append(reader.branch(child))
        else:
            reader.value(child)
    return either(values)


def _clause(reader: RubyReader, node: Node) -> Expression:
    """Read `when` or `in`."""
    for pattern in node.children_by_field_name("pattern"):
        if node.type == "when":
            reader.value(pattern)
        else:
            variables.match(reader, pattern)
    reader.value(node.child_by_field_name("guard"))
    return reader.value(node.child_by_field_name("body"))


def _match(reader: RubyReader, node: Node) -> Expression:
    reader.value(field(node, "value"))
    variables.match(reader, field(node, "pattern"))
    return None


def _loop(reader: RubyReader, node: Node) -> Expression:
    place = reader.place
    outer = place.loop_start
    place.loop_start = outer or node.start_byte + 1
    if node.type == "for":
        source = field(node, "value")
        element = Element(reader.statements(source.named_children))
        variables.assign(reader, field(node, "pattern"), element, source.end_byte)
    else:
        reader.value(field(node, "condition"))
    reader.branch(node.child_by_field_name("body"))
    place.loop_start = outer
    return None


def _return(reader: RubyReader, node: Node) -> Expression:
    values = _operands(reader, node)
    if reader.place.function is not None and values not in ([], [NOTHING]):
        value = values[0] if len(values) == 1 else variables.tuple_of(values)
        reader.place.function.results.append((node.end_byte, value))
    return NOTHING


def _yield(reader: RubyReader, node: Node) -> Expression:
    if values := _operands(reader, node):
        reader.place.block_use().yields.append((node.end_byte, values))
    return None


def _operands(reader: RubyReader, node: Node) -> list[Expression]:
    return [reader.value(each) for listed in node.named_children for each in listed.named_children]


READERS: dict[str, Read] = {
    **dict.fromkeys(("string", "heredoc_body", "chained_string", "subshell"), _text_of(_STRING)),
    **dict.fromkeys(("string_array", "symbol_array"), _text_of(Builtin(ARRAY, (_STRING,)))),
    "delimited_symbol": _text_of(Builtin("Symbol")),
    "regex": _text_of(Builtin("Regexp")),
    "self": lambda reader, node: reader.place.own,
    "constant": _constant,
    "scope_resolution": _scope_resolution,
    "array": _array,
    "hash": _hash,
    "pair": _pair,
    "splat_argument": _splat,
    "element_reference": _element_reference,
    "range": _range,
    "binary": _binary,
    **dict.fromkeys(("then", "else", "do", "block_body", "parenthesized_statements"), _sequence),
    **dict.fromkeys(("body_statement", "begin"), _body),
    "rescue": _rescue,
    "rescue_modifier": _rescue_modifier,
    **dict.fromkeys(("if", "unless", "elsif", "conditional"), _condition),
    **dict.fromkeys(("if_modifier", "unless_modifier"), _modifier),
    **dict.fromkeys(("case", "case_match"), _case),
    **dict.fromkeys(("when", "in_clause"), _clause),
    **dict.fromkeys(("match_pattern", "test_pattern"), _match),
    **dict.fromkeys(("while", "until", "while_modifier", "until_modifier", "for"), _loop),
    "return": _return,
    "yield": _yield,
    "undef": lambda reader, node: None,
}
