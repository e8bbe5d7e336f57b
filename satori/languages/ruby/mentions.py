"""Reads what a word does in Ruby's text, where it is no call: a symbol, a key, or a constant from the top level."""

import re

from satori.extract.expressions import SELF_TYPE, Expression, Guess, InstanceOf, Member
from satori.extract.uses import FUNCTION
from satori.graph.references.passage import Passage
from satori.graph.references.reading import VARIABLE, key_of, role_of
from satori.graph.references.records import Form, Reading, Role
from satori.languages.ruby.terms import constant_written

_LONGER_NAME = re.compile(rb"[?!](?![=~])")
_KEY = re.compile(rb":(?!:)")
_SYMBOL = re.compile(rb"(?:^|[^:\w]):\Z")
_ALIAS = re.compile(rb"\s*+alias\s")
_FROM_TOP_LEVEL = re.compile(rb"(?<![\w):])::(?:\w++::)*+\Z")
_CLASS_NAME = re.compile(rb"""(?:class_name|source_type)(?::|\s*+=>)\s*+["']((?:\w*+::)*+)\Z""")
_INSTANCE: Expression = Guess(InstanceOf(SELF_TYPE))
_LOOK_BACK = 200


def read_code(passage: Passage, start: int, end: int) -> Reading | None:
    name, line = passage.between(start, end), passage.line_before(start)
    if _LONGER_NAME.match(passage.code, end):
        return Reading(Role.READ, form=Form.VARIABLE)
    if path := _FROM_TOP_LEVEL.search(line):
        return Reading(role_of(passage, start, end), constant_written(path[0].decode() + name))
    scope = passage.scope_at(start).scope
    if _SYMBOL.search(line) or _ALIAS.match(line):  # In a class's body it names a method, and elsewhere may be data.
        return Reading(Role.READ, Member(None if scope.kind == FUNCTION else _INSTANCE, name))
    if _KEY.match(passage.code, end) and not line.endswith(b"."):
        is_parameter = any(binding.at == start for binding in scope.names.get(name, ()))
        return VARIABLE if is_parameter else key_of(None, name)
    return None


def read_string(passage: Passage, start: int, end: int) -> Reading | None:
    """Read the model that an association names."""
    named = _CLASS_NAME.search(passage.text[max(0, start - _LOOK_BACK) : start])
    constant = constant_written(named[1].decode() + passage.between(start, end)) if named else None
    return Reading(Role.STRING, constant) if constant else None
