"""Finds the values of local, instance and class variables."""

from collections.abc import Iterable, Iterator

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import VALUE
from satori.graph.files import Definition
from satori.graph.resolving import calls, names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    NOT_KNOWN,
    Values,
    union,
)
from satori.languages.ruby import ancestry, constants, methods
from satori.languages.ruby.ancestry import Side
from satori.languages.ruby.terms import BLOCK, EXAMPLE, INSTANCE, side_of

_MAX_ASSIGNMENTS = 24
_MAX_HOSTS = 24


def attribute(engine: Engine, name: str, where: Definition, at: int) -> Values:
    """Return the values of an instance variable or a class variable."""
    holder = constants.holder_of(where)
    kind = INSTANCE if name.startswith("@@") else side_of(where.scope)
    bindings = holder.scope.names.get(kind + name, [])
    own = [position for position, each in enumerate(bindings) if each.scope == where.number and each.start <= at]
    sure = [position for position in own if at < bindings[position].end]
    if sure:  # Any call since then may have set it again.
        latest = (names.binding(engine, holder, kind + name, each, VALUE) for each in own if each >= sure[-1])
        return calls.guessed(union(latest))
    if holder.parent is None:
        return calls.guessed(union(_assigned(engine, [holder], kind + name)))
    return engine.once(_attribute, engine, Side(constants.path_of(engine, holder), kind), name)


def _attribute(engine: Engine, side: Side, name: str) -> Values:
    found = _assigned_along(engine, ancestry.chain(engine, side), name)
    if not found:
        hosts = ancestry.hosts(engine, side)[:_MAX_HOSTS]
        found = _assigned_along(
            engine, dict.fromkeys(each for host in hosts for each in ancestry.chain(engine, host)), name
        )
    return calls.guessed(found)


def _assigned_along(engine: Engine, sides: Iterable[Side], name: str) -> Values:
    found: list[Values] = []
    for side in sides:
        for table in engine.once(methods.tables, engine, side.path):
            found += _assigned(engine, table.get(side.kind + name, []), side.kind + name)
    return union(found)


def _assigned(engine: Engine, holders: list[Definition], key: str) -> Iterator[Values]:
    """Yield the values that a variable is set to. What a single test sets counts only if nothing else does."""
    for holder in holders:
        bindings = list(enumerate(holder.scope.names.get(key, ())))
        shared = [(position, each) for position, each in bindings if not _is_example(holder, each.scope)]
        for position, _ in (shared or bindings)[:_MAX_ASSIGNMENTS]:
            yield names.binding(engine, holder, key, position, VALUE)
        if len(shared or bindings) > _MAX_ASSIGNMENTS:
            yield NOT_KNOWN


def _is_example(holder: Definition, number: int) -> bool:
    return number >= 0 and bool(holder.source.definition(number).scope.flags & EXAMPLE)


def local(engine: Engine, name: str, where: Definition, at: int) -> Values | None:
    """Return the values of a local variable, or None if there is none of that name."""
    found = names.bound(engine, where, name, at, VALUE, late=False)
    while found is None and where.parent is not None and (where.scope.flags & BLOCK or where.symbol == NO_SYMBOL):
        where = where.parent
        now, later = (names.bound(engine, where, name, at, VALUE, late) for late in (False, True))
        found = None if now is None else union((now, later or ()))
    return found
