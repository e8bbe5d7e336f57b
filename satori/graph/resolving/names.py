"""Finds what a bare name is bound to: lexical scopes, shadowing and wildcard imports."""

from bisect import bisect_right
from operator import attrgetter

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, CLASS, END, EXTENSION, FUNCTION, TYPE, VALUE, Binding
from satori.graph.files import Definition, Vertex
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import NOT_KNOWN, Foreign, Generic, Instance, Slot, Type, Values, union

ANYWHERE = END - 1  # The position from which a scope is seen with all its names bound, as another file sees it.

_MAX_BINDINGS = 12
_MIN_TO_BISECT = 8
_start = attrgetter("start")


def look_up(engine: Engine, name: str, where: Definition, at: int, space: int) -> Values:
    """Look for a name in each scope from the innermost outwards."""
    policy = engine.policy
    scope: Definition | None = where
    late = False  # A function runs after the code around it has bound all its names.
    while scope is not None:
        facts = scope.scope
        if at >= facts.start:
            if facts.kind in (CLASS, EXTENSION):
                found = policy.in_type(scope, name, at, space, scope is where)
            else:
                found = policy.in_scope(scope, name, at, space, late)
            if found is not None:
                return found
            late = late or facts.kind == FUNCTION
        if space & TYPE and name in facts.generics:
            return (Generic(scope, name),)
        scope = scope.parent
    return policy.unbound(name, where.source, space)


def in_scope(engine: Engine, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
    """Return the scope's own binding of a name, or else a wildcard import's. Return None if it has neither."""
    found = bound(engine, scope, name, at, space, late)
    if found is None and scope.scope.wildcards:
        return engine.once(through_wildcards, engine, scope, name, space) or None
    return found


def own_type_member(engine: Engine, scope: Definition, name: str, space: int) -> Values | None:
    """Look a bare name up as a member of `self`."""
    for owner in engine.policy.self_type(scope):
        if isinstance(owner, Type):
            return engine.policy.find_member(Instance(owner.of, owner.arguments, True), name, space)
    return None


def through_wildcards(engine: Engine, scope: Definition, name: str, space: int) -> Values:
    """Find a name in what a scope imports whole. The last import that has it wins."""
    for wildcard in reversed(scope.scope.wildcards):
        for owner in engine.evaluate(wildcard, scope, scope.scope.start, TYPE):
            found = () if isinstance(owner, Foreign) else engine.policy.member(owner, name, space)
            if found and found != NOT_KNOWN:
                return found
    return ()


def bound(engine: Engine, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
    """Return what a scope's own bindings of a name give at a position, or None if none is in sight."""
    bindings = scope.scope.names.get(name)
    if not bindings:
        return None
    first = bindings[0]
    if len(bindings) == 1 and first.start <= at < first.end and first.spaces & space:  # Most names are bound once.
        return binding(engine, scope, name, 0, space)
    seen = visible(bindings, at, space, late)
    if len(seen) == 1:
        return binding(engine, scope, name, seen[0], space)
    return union([binding(engine, scope, name, position, space) for position in seen]) if seen else None


def every_binding(engine: Engine, scope: Definition, name: str, space: int) -> list[Values]:
    """Return the values of each binding of a name, with no shadowing and no limit, as overloads need."""
    bindings = enumerate(scope.scope.names.get(name, ()))
    return [binding(engine, scope, name, position, space) for position, each in bindings if each.spaces & space]


def binding(engine: Engine, scope: Definition, name: str, position: int, space: int) -> Values:
    """Return the remembered value of the binding at this position among those of a name."""
    engine = engine.of(scope.source)
    if engine.keeps_slots and space == VALUE:
        return engine.once(_value_with_slot, engine, scope, name, position)
    return engine.once(engine.policy.binding_value, scope, name, position, space)


def _value_with_slot(engine: Engine, scope: Definition, name: str, position: int) -> Values:
    values = engine.policy.binding_value(scope, name, position, VALUE)
    symbol = scope.scope.names[name][position].symbol
    return values if symbol == NO_SYMBOL else (*values, Slot(Vertex(scope.source, symbol)))


def binding_value(engine: Engine, scope: Definition, name: str, position: int, space: int) -> Values:
    """Evaluate a binding. A callee that is reached through a field or a constant comes after that `Slot`."""
    written = scope.scope.names[name][position]
    where = scope if written.scope < 0 else scope.source.definition(written.scope)
    values = engine.evaluate(written.value, where, written.at, space)
    if space == CALLEE and written.symbol != NO_SYMBOL:
        return Slot(Vertex(scope.source, written.symbol)), *values
    return values


def visible(bindings: list[Binding], at: int, space: int, late: bool) -> list[int]:
    """Return the positions of the bindings that a name may mean at a place."""
    seen: list[int] = []
    settled = -1  # The start of one that is sure to hold.
    last = len(bindings) if late or len(bindings) < _MIN_TO_BISECT else bisect_right(bindings, at, key=_start)
    for position in range(last - 1, -1, -1):
        each = bindings[position]
        if each.start < settled or (settled < 0 and len(seen) == _MAX_BINDINGS):
            break
        if not each.spaces & space:
            continue
        if each.start <= at < each.end or (each.assigned and late and each.end == END):
            settled = each.start
        elif not each.assigned or not (late or each.start <= at):
            continue
        seen.append(position)
    return seen[::-1]
