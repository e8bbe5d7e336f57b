"""Turns values into the ends of edges: the symbols that a reference means, and how sure that is."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from satori.extract.expressions import Defined, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, CLASS, FINAL, FUNCTION, TYPE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, members, names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import Ranking
from satori.graph.resolving.values import (
    GUESSED,
    INDIRECT,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Package,
    Slot,
    Type,
    Value,
    Values,
    is_known,
    vertex_of,
)


class Target(NamedTuple):
    vertex: Vertex
    confidence: Confidence
    receiver: Definition | None = None  # The type on which it is called, if an override in a subtype would run instead.
    implied: bool = False  # The site is among its callers, but another target stands for it among the callees.


class Resolution(NamedTuple):
    targets: tuple[Target, ...] = ()
    open: bool = False  # Its meaning is not known, so any symbol of its name that it `could_be` is possible.


_ELSEWHERE = Resolution()
_VARIABLES = ("constant", "field")  # The outline calls a global variable a constant.


def at_most(targets: Iterable[Target], limit: Confidence) -> list[Target]:
    """Lower the confidence of targets to a limit."""
    return [target._replace(confidence=min(target.confidence, limit)) for target in targets]


def behind_variables(targets: list[Target], callees: Values) -> list[Target]:
    """Make the functions no more than likely that are called through a variable, which any file may set again."""
    variables = [value.vertex for value in callees if type(value) is Slot and value.vertex.kind in _VARIABLES]
    if not variables:
        return targets
    return [each if each.vertex in variables else at_most((each,), Confidence.LIKELY)[0] for each in targets]


def resolve(engine: Engine, site: Site) -> Resolution:
    """Resolve a call, a construction or a callback."""
    return weighed(engine, calls.callees(engine, site), site)


def weighed(engine: Engine, values: Values, site: Site) -> Resolution:
    """Turn what a reference calls into targets, each with its confidence."""
    is_passed = site.kind == Use.PASS
    is_bare = isinstance(site.expression, str)
    if len(values) == 1:  # Most sites have one callee, and need no weighing.
        if type(values[0]) is Foreign:
            return _ELSEWHERE
        if values[0] is UNKNOWN:
            return Resolution(open=not is_passed and not is_bare)

    found = [] if INDIRECT in values else [each for value in values for each in engine.policy.targets(value, site)]
    slots = [value for value in values if isinstance(value, Slot)]
    if is_passed:
        slots = [slot for slot in slots if slot.vertex.kind in ("function", "method")]
    shown = {target.vertex for target in found if not target.implied}
    # A call through a field or an alias is one of the function behind it; if that is not known, of the slot itself.
    for slot in slots:
        if all(slot.vertex != target.vertex for target in found):
            found.append(Target(slot.vertex, Confidence.EXACT, _dispatching(slot.receiver), bool(shown)))
            shown = shown or {slot.vertex}
    if not found:
        return Resolution(open=not is_passed and not is_known(values) and not (values and is_bare))
    if is_passed or _is_doubtful(values, slots, shown, site):
        found = at_most(found, Confidence.LIKELY)
    return Resolution(tuple(found))


def _is_doubtful(values: Values, slots: list[Slot], shown: set[Vertex], site: Site) -> bool:
    if len(shown) > 1 or GUESSED in values:
        return True
    if any(slot.vertex.kind == "field" and slot.vertex not in shown for slot in slots):
        return True  # The field may be set to another function.
    may_be_other = UNKNOWN in values or any(map(_is_no_symbol, values))
    if not may_be_other:
        return False
    named = {slot.vertex for slot in slots[:1] if not _is_local_name(site, slot)}  # It is called, whatever it holds.
    return shown != named


def _is_no_symbol(callee: Value) -> bool:
    """Tell whether a callee can have no edge, as a library's function or a lambda cannot."""
    return isinstance(callee, Foreign) or (isinstance(callee, Function) and callee.of.symbol == NO_SYMBOL)


def _is_local_name(site: Site, slot: Slot) -> bool:
    """Tell whether a call reaches a function through a variable of the function around it."""
    name = site.expression
    scope = site.where.scope
    return scope.kind == FUNCTION and type(name) is str and name in scope.names and name != slot.vertex.name


def of_callee(engine: Engine, callee: Value, site: Site) -> list[Target]:
    """Return the targets of calling one value."""
    if isinstance(callee, Function) and callee.of.symbol != NO_SYMBOL:
        receiver = None if callee.of.scope.flags & FINAL else _dispatching(callee.receiver)
        return [Target(callee.of.vertex, Confidence.EXACT, receiver)]
    if isinstance(callee, Type) and site.kind != Use.PASS and callee.of.symbol != NO_SYMBOL:
        return constructed(engine, callee)
    return []


def constructed(engine: Engine, made: Type) -> list[Target]:
    """Return the targets of making an instance. The type stands for its constructor."""
    found = [Target(made.of.vertex, Confidence.EXACT)]
    if name := engine.policy.constructor_name:
        for value in engine.policy.find_member(made, name, CALLEE) or ():
            if isinstance(value, Function) and value.of.symbol != NO_SYMBOL:
                found.append(Target(value.of.vertex, Confidence.EXACT, implied=True))
    return found


def _dispatching(receiver: Value | None) -> Definition | None:
    """Return the receiver's type, if the receiver may be of a subtype."""
    if isinstance(receiver, Instance):
        return None if receiver.exact else receiver.of
    return receiver.of if isinstance(receiver, Type) and receiver.is_self else None


def is_in_subtype(engine: Engine, method: Vertex, target: Target) -> bool:
    """Tell whether a method belongs to a proper subtype of the target's receiver."""
    if target.receiver is None or method == target.vertex:
        return False
    holder = engine.policy.holder(method)
    if holder is None or holder is target.receiver:
        return False
    return members.is_subtype(engine, holder, target.receiver)


def overrides(engine: Engine, method: Vertex, target: Target) -> bool:
    """Tell whether a method of a subtype replaces the target. With overloads, it needs as many parameters."""
    if not is_in_subtype(engine, method, target):
        return False
    own, other = method.definition, target.vertex.definition
    if engine.policy.ranking is Ranking.BY_COUNT or own is None or other is None:
        return True
    return len(own.scope.parameters) == len(other.scope.parameters)


def members_in_other_parts(engine: Engine, symbol: Vertex) -> Iterator[Vertex]:
    """Yield the members that a type has outside its own body."""
    own = symbol.definition
    if own is None or own.scope.kind != CLASS:
        return
    for part in engine.policy.parts(own):
        if part is own:
            continue
        for binding in chain.from_iterable(part.scope.names.values()):
            value = binding.value
            member = part.source.definition(value.scope).symbol if isinstance(value, Defined) else binding.symbol
            if member != NO_SYMBOL:
                yield Vertex(part.source, member)


def alias_values(engine: Engine, alias: Site) -> Values:
    """Return what the binding that an ALIAS reference records stands for."""
    scope = alias.where
    name = last_name(alias.expression)
    return tuple(
        value
        for position, binding in enumerate(scope.scope.names.get(name, ()))
        for space in (CALLEE, TYPE)
        if binding.at == alias.at and binding.spaces & space
        for value in names.binding(engine, scope, name, position, space)
    )


def inheritance(engine: Engine, site: Site) -> Iterator[tuple[Vertex, Vertex]]:
    """Yield the heir and the base that a BASE reference names."""
    own = next((each.of for each in engine.policy.self_type(site.where) if isinstance(each, Type)), None)
    heir = own.vertex if own and own.symbol != NO_SYMBOL else Vertex(site.source, site.owner)
    for base in engine.evaluate(site.expression, site.where, site.where.scope.start - 1, TYPE):
        if isinstance(base, Type) and base.of.symbol != NO_SYMBOL:
            yield heir, base.of.vertex


def imported(engine: Engine, site: Site) -> Iterator[Vertex]:
    """Yield the files and the symbols that an IMPORT reference names."""
    for value in (*calls.callees(engine, site), *engine.evaluate(site.expression, site.where, site.at, TYPE)):
        if isinstance(value, Package):
            yield from map(Vertex, engine.policy.project.files_of(value))
        elif vertex := vertex_of(value):
            yield vertex


def exports(engine: Engine, source: ParsedFile) -> Iterator[tuple[str, Vertex]]:
    """Yield each name of a file's top level that the policy calls exported, with the symbol that it stands for."""
    policy = engine.policy
    module = source.module
    for name in module.scope.names:
        if policy.is_exported(source, name):
            found = (policy.in_scope(module, name, names.ANYWHERE, space) or () for space in (CALLEE, VALUE, TYPE))
            if vertex := first_vertex(chain.from_iterable(found)):
                yield name, vertex


def first_vertex(values: Iterable[Value]) -> Vertex | None:
    return next(filter(None, map(vertex_of, values)), None)
