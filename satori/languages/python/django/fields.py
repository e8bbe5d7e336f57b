"""Reads the fields that relate one of Django's models to another."""

import re

from tree_sitter import Node

from satori.extract.expressions import Expression
from satori.extract.reader import Reader
from satori.extract.uses import Use
from satori.languages.python.expressions import Expressions
from satori.languages.python.terms import RELATED_KEY, Relation

_RELATING = re.compile(rb"[\w.]*?(?:(?<!Generic)ForeignKey|ParentalKey|(OneToOne)Field|(ManyToMany)Field)\(")
_DEFAULT_NAME = re.compile(rb"""default_related_name\s*+=\s*+(?:["'](\w++)["'])?""")
_PLAIN_STRING = re.compile(r"""["']([\w.]+)["']""")


def read_relation(reader: Reader, expressions: Expressions, call: Node) -> Expression:
    """Return the value of a call in a class's body. If it makes a relation, record the accessor of the other end."""
    field = _RELATING.match(reader.source, call.start_byte)
    arguments = call.child_by_field_name("arguments")
    if field is None or arguments is None or arguments.start_byte != field.end() - 1:
        return call.end_byte
    given = {}
    for argument in reversed(arguments.named_children):
        if argument.type == "keyword_argument":
            given[reader.text(argument.children[0])] = argument.children[-1]
        elif not argument.is_extra:
            given[""] = argument
    target = given.get("to") or given.get("")
    if target is None:
        return call.end_byte
    label = _string(reader, target)
    is_one_to_one, is_many_to_many = bool(field[1]), bool(field[2])
    relation = Relation(None if label else expressions.value(target), label, is_many_to_many, not is_one_to_one)
    accessor = reader.scope.name.lower() + ("" if is_one_to_one else "_set")
    if "related_name" in given:
        accessor = _string(reader, given["related_name"])
    elif default := _DEFAULT_NAME.search(reader.source, reader.scope.start, reader.scope.end):
        accessor = (default[1] or b"").decode()
    if accessor:
        reader.refer(Use.WRITE, call, relation, key=RELATED_KEY + accessor)
    return relation


def _string(reader: Reader, node: Node) -> str:
    found = _PLAIN_STRING.fullmatch(reader.text(node))
    return found[1] if found else ""
