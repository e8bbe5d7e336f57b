"""Compares the members of a class or an object with those that an interface asks for.

Only what is known can rule a type out. So this accepts more than the compiler does where types are not written.
"""

import re
from typing import NamedTuple

from satori.extract.expressions import FUNCTION_TYPE
from satori.extract.uses import VALUE, VARIADIC, Binding
from satori.graph.files import Definition
from satori.graph.resolving import calls, members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Foreign, Function, Instance, Type, Value, Values
from satori.languages.javascript.signatures import overloads_of
from satori.languages.javascript.terms import ASYNC, INDEXED, OBJECT, OWN, SIGNATURE

_OPTIONAL = re.compile(rb"""(?:[\w$#]++|"[^"]*+"|'[^']*+'|\[[^]]*+\])\s*+\?""")
_HIDDEN = re.compile(rb"\b(?:private|protected)\s(?:\s|readonly|async|override|abstract|get|accessor|\*)*+\Z")
_MAX_MODIFIER_BYTES = 48
# No value of one of these is a value of another, or of one of the repository's types.
_APART = frozenset(("string", "number", "boolean", "bigint", "symbol", "Promise", "Array", "Map", "Set", "Date"))
_MAX_DEPTH = 3


class Shape(NamedTuple):
    """The names of a type's public members, with those that it inherits."""

    names: frozenset[str]
    required: frozenset[str]


class Signature(NamedTuple):
    parameters: tuple[Values, ...]
    required: int
    is_variadic: bool
    result: Values | None  # None if it is not known. It is empty for `void`.


def shape_of(engine: Engine, of: Definition) -> Shape:
    """Return a type's shape. Ask through `engine.kept`."""
    nearest: dict[str, tuple[Binding, bytes]] = {}
    for each in (Type(of), *members.ancestors(engine, of)):
        if isinstance(each, Type):
            text = each.of.source.text
            for key, bindings in each.of.scope.names.items():
                if key.startswith(OWN) and key != OWN + INDEXED:
                    nearest.setdefault(key[1:], (bindings[0], text))
    public = {name: pair for name, pair in nearest.items() if not _is_hidden(*pair)}
    required = (name for name, (binding, text) in public.items() if not _OPTIONAL.match(text, binding.at))
    return Shape(frozenset(public), frozenset(required))


def _is_hidden(binding: Binding, text: bytes) -> bool:
    return bool(_HIDDEN.search(text[max(0, binding.at - _MAX_MODIFIER_BYTES) : binding.at]))


def fits(engine: Engine, given: Definition, wanted: Definition) -> bool:
    """Tell whether a type has each member that another requires, and none that clashes. Ask through `engine.kept`."""
    have, want = engine.kept(shape_of, engine, given), engine.kept(shape_of, engine, wanted)
    if not all(_has_plain_value(given, name) for name in want.required - have.names):
        return False
    if _has_library_base(engine, wanted) and not _has_library_base(engine, given):
        return False
    return not any(_member_clashes(engine, given, wanted, name) for name in sorted(want.names & have.names))


def _has_plain_value(of: Definition, name: str) -> bool:
    """Tell whether an object literal has a property such as `a: 1`, for which nothing is bound."""
    if not of.scope.flags & OBJECT:
        return False
    key = re.compile(rb"""[{,\n]\s*+["']?%b["']?\s*+:""" % re.escape(name.encode()))
    return bool(key.search(of.source.text, of.scope.start, of.scope.end))


def _has_library_base(engine: Engine, of: Definition) -> bool:
    return any(isinstance(each, Foreign) for each in members.ancestors(engine, of))


def member_of(engine: Engine, of: Definition, name: str) -> Values:
    return engine.policy.find_member(Instance(of), name, VALUE) or ()


def signatures_of(engine: Engine, of: Definition, name: str) -> list[Signature]:
    """Return the ways in which a member can be called, and none if it is not known to be a function."""
    found = []
    for value in member_of(engine, of, name):
        if isinstance(value, Function):
            options = [Function(each, value.receiver, value.known) for each in overloads_of(value.of)]
            found += [_signature(engine, each) for each in options or [value]]
        elif isinstance(value, Foreign) and value.name == FUNCTION_TYPE and value.arguments:
            result, *parameters = value.arguments
            may_collect = any(_kind(each) == "Array" for last in parameters[-1:] for each in last)
            found.append(Signature(tuple(parameters), 0, may_collect, result))
    return found


def _signature(engine: Engine, function: Function) -> Signature:
    scope = function.of.scope
    parameters = tuple(overloads.parameter(engine, function, at) for at in range(len(scope.parameters)))
    is_told = scope.returns is not None or scope.flags & ASYNC
    gives_nothing = not scope.results and not scope.flags & SIGNATURE and not _may_yield_or_throw(function.of)
    result = calls.returned(engine, function) if is_told else () if gives_nothing else None
    return Signature(parameters, scope.required, bool(scope.flags & VARIADIC), result)


def _may_yield_or_throw(function: Definition) -> bool:
    body = function.source.text[function.scope.start : function.scope.end]
    return b"yield" in body or b"throw" in body


def _member_clashes(engine: Engine, given: Definition, wanted: Definition, name: str) -> bool:
    have, want = signatures_of(engine, given, name), signatures_of(engine, wanted, name)
    if have and want:
        return not all(any(_serves(engine, own, each) for own in have) for each in want)
    return _clash(engine, member_of(engine, given, name), member_of(engine, wanted, name))


def _serves(engine: Engine, own: Signature, wanted: Signature) -> bool:
    if own.required > len(wanted.parameters) and not wanted.is_variadic:
        return False
    pairs = list(zip(own.parameters, wanted.parameters, strict=False))
    if any(_clash(engine, *pair) for pair in (pairs[:-1] if wanted.is_variadic else pairs)):
        return False
    if own.result is None or not wanted.result:
        return True
    if not own.result:
        return not all(map(_kind, wanted.result))
    return not _clash(engine, own.result, wanted.result)


def _clash(engine: Engine, some: Values, others: Values, depth: int = 0) -> bool:
    """Tell whether two types are known to have no value in common."""
    pairs = [(one, other) for one in some for other in others]
    return bool(pairs) and depth < _MAX_DEPTH and all(_differ(engine, *pair, depth) for pair in pairs)


def _differ(engine: Engine, one: Value, other: Value, depth: int) -> bool:
    if isinstance(one, Instance) and isinstance(other, Instance):
        shapes = [engine.kept(shape_of, engine, each.of) for each in (one, other)]
        is_open = any(_has_library_base(engine, each.of) or each.of.scope.flags & OBJECT for each in (one, other))
        return not (is_open or shapes[0].required <= shapes[1].names or shapes[1].required <= shapes[0].names)
    if not _kind(one) or not _kind(other):
        return False
    if isinstance(one, Foreign) and isinstance(other, Foreign) and one.name == other.name:
        pairs = zip(one.arguments, other.arguments, strict=False)
        return one.name != FUNCTION_TYPE and any(_clash(engine, *pair, depth + 1) for pair in pairs)
    for each in (one, other):
        if isinstance(each, Instance):
            required = engine.kept(shape_of, engine, each.of).required
            return bool(required) and required.isdisjoint(("()", "then", "length")) and not each.of.scope.bases
    return _kind(one) != _kind(other)


def _kind(value: Value) -> str:
    """Name the kind of a value, or return the empty string if it may be of any."""
    if isinstance(value, Foreign) and value.owner is None:
        return value.name if value.name in _APART or value.name == FUNCTION_TYPE else ""
    return FUNCTION_TYPE if isinstance(value, Function) else "object" if isinstance(value, Instance) else ""
