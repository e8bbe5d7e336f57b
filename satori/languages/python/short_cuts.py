"""Evaluates the commonest expressions in a function without walking its scopes. Each gives None for any other.

The callers of a name such as `get` are thousands of places, most of which read `self.a.get` or `Imported.b.get`.
"""

from satori.extract.expressions import Expression, Member, SelfValue
from satori.extract.uses import CALLEE, CLASS, FUNCTION, VALUE
from satori.graph.files import Definition, Site
from satori.graph.resolving import names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Instance, Values, own_generics, union


def plain_name(engine: Engine, name: str, where: Definition, at: int, space: int) -> Values | None:
    """Evaluate `self`, or a name that only the module binds, and that just once."""
    scope, outer = where.scope, where.parent
    if outer is None or scope.kind != FUNCTION or at < scope.start:
        return None
    if bindings := scope.names.get(name):
        is_self = len(bindings) == 1 and type(bindings[0].value) is SelfValue and space == VALUE
        return (Instance(outer, own_generics(outer) if outer.scope.generics else (), True),) if is_self else None
    module = outer.parent if outer.scope.kind == CLASS else outer
    if module is None or module.parent is not None:
        return None
    bindings = module.scope.names.get(name)
    is_plain = bindings and len(bindings) == 1 and bindings[0].assigned
    return names.binding(engine, module, name, 0, space) if is_plain else None


def plain_callees(engine: Engine, site: Site) -> Values | None:
    """Evaluate a chain of attributes that starts at such a name. All the places that have it share the answer."""
    first = site.expression
    while type(first) is Member:
        first = first.owner
    if type(first) is not str or first is site.expression:
        return None
    start = plain_name(engine, first, site.where, site.at, VALUE)
    return None if start is None else engine.once(_chain, engine, start, site.expression, CALLEE)


def _chain(engine: Engine, start: Values, expression: Expression, space: int) -> Values:
    if type(expression) is not Member:
        return start
    owners = _chain(engine, start, expression.owner, VALUE)
    if len(owners) == 1:
        return engine.policy.member(owners[0], expression.name, space)
    return union(engine.policy.member(owner, expression.name, space) for owner in owners)
