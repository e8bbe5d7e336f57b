"""Evaluates Ruby's own kinds of expression, and `self`."""

from satori.extract.expressions import Member, SelfValue, last_name
from satori.extract.uses import VALUE, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator, instances, taken_out
from satori.graph.resolving.values import (
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Mark,
    Type,
    Value,
    Values,
    is_known,
    substitute,
    union,
)
from satori.languages.ruby import constants, library, methods, naming
from satori.languages.ruby.terms import Aliased, Autoloaded, Base, BlockParameter, BlockSelf, BlockUse, Record

_MAX_YIELDS = 6


def _self(engine: Engine, node: SelfValue, where: Definition, at: int, space: int) -> Values:
    return (methods.own_value(engine, where),)


def _call_result(engine: Engine, end: int, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(end)
    if site is None:
        return NOT_KNOWN
    found = engine.once(calls.result, engine, site)
    is_reader = site.kind == Use.CALL and not site.arguments
    return naming.or_by_name(engine, found, last_name(site.expression), site.where) if is_reader else found


def _base(engine: Engine, node: Base, where: Definition, at: int, space: int) -> Values:
    return engine.evaluate(node.module, where, at, space)


def _autoloaded(engine: Engine, node: Autoloaded, where: Definition, at: int, space: int) -> Values:
    return engine.evaluate(node.constant, where, at, space)


def _aliased(engine: Engine, node: Aliased, where: Definition, at: int, space: int) -> Values:
    return methods.aliased(engine, constants.holder_of(where), node.side, node.name, at)


def _record(engine: Engine, node: Record, where: Definition, at: int, space: int) -> Values:
    models = tuple(each for each in engine.evaluate(node.model, where, at, VALUE) if isinstance(each, Type))
    return instances(engine, models) or NOT_KNOWN


def _block_self(engine: Engine, node: BlockSelf, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    if site and last_name(site.expression) in ("instance_eval", "instance_exec") and type(site.expression) is Member:
        return engine.evaluate(site.expression.owner, site.where, site.at, VALUE)
    found = engine.once(_selves, engine, site) if site else ()
    if is_known(found):
        return calls.guessed(found)
    outer = engine.evaluate(node.outer, where, at, VALUE)
    return union((outer, NOT_KNOWN)) if found else outer


def _takers(engine: Engine, site: Site) -> list[Value]:
    """Return the methods that take a call's block. For `new` that is `initialize`."""
    found: list[Value] = []
    for callee in calls.callees(engine, site):
        if isinstance(callee, Type):
            found += methods.method_of(engine, Instance(callee.of, is_self=callee.is_self, exact=True), "initialize")
        else:
            found.append(callee)
    return found


def _handed_on(method: Function, use: BlockUse) -> list[Site]:
    return [site for site in map(method.of.source.call_ending, use.passes[:_MAX_YIELDS]) if site]


def _selves(engine: Engine, site: Site) -> Values:
    """Return the objects on which a call's block is run, and nothing if it keeps its own `self`."""
    found = []
    for method in _takers(engine, site):
        if isinstance(method, Function) and (use := method.of.scope.extra):
            own = [engine.evaluate(written, method.of, at, VALUE) for at, written in use.selves]
            own += [engine.once(_selves, engine, further) for further in _handed_on(method, use)]
            found.append(substitute(union(own), {}, method.receiver))
    return union(found)


def _block_parameter(engine: Engine, node: BlockParameter, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    return (site and engine.once(_yielded, engine, site, node.position, node.count)) or NOT_KNOWN


def _yielded(engine: Engine, site: Site, position: int, count: int) -> Values:
    """Return what a call gives to one parameter of its block."""
    found: list[Values] = []
    for method in _takers(engine, site):
        if isinstance(method, Foreign):
            part, values = library.block_parameter(method, position, count)
            take = {"element": engine.policy.element, "item": engine.policy.item}.get(part)
            found.append(taken_out(values, take) if take else values)
        elif isinstance(method, Function):
            found.append(calls.guessed(substitute(_given_by(engine, method, position, count), {}, method.receiver)))
        elif isinstance(method, Mark):
            found.append((method,))
    return union(found)


def _given_by(engine: Engine, method: Function, position: int, count: int) -> Values:
    use: BlockUse = method.of.scope.extra or BlockUse()
    found = [engine.once(_yielded, engine, further, position, count) for further in _handed_on(method, use)]
    found += [engine.evaluate(written, method.of, at, VALUE) for at, written in use.selves if count == 1]
    for at, operands in use.yields[:_MAX_YIELDS]:
        is_given = position < len(operands) and (count == 1 or len(operands) > 1)
        found.append(engine.evaluate(operands[position] if is_given else None, method.of, at, VALUE))
    return union(found)


EVALUATORS: dict[type, Evaluator] = {
    int: _call_result,
    SelfValue: _self,
    Base: _base,
    Autoloaded: _autoloaded,
    Aliased: _aliased,
    Record: _record,
    BlockSelf: _block_self,
    BlockParameter: _block_parameter,
}
