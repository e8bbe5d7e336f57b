"""Turns what Ruby's references mean into the ends of edges."""

from collections.abc import Iterator
from operator import itemgetter

from satori.extract.expressions import SELF, Member, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.targets import Target
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Type,
    Values,
    vertex_of,
)
from satori.languages.ruby import ancestry, constants, loading, methods
from satori.languages.ruby.ancestry import Side
from satori.languages.ruby.inflections import folded
from satori.languages.ruby.terms import CORE_CLASSES, INSTANCE, OBJECT, SIDES, SINGLETON, Autoloaded, BlockSelf
from satori.source.filetypes import stem_of


def _nearness(engine: Engine, of: Definition, site: Site) -> tuple[bool, bool, bool, int]:
    """Rank one of several definitions of a name.

    Other applications, scripts and tests are seldom loaded with a file. Tests define one class again and again.
    """
    home_of = constants.project_of(engine).home_of
    is_test, is_own = of.vertex.is_test, of.source is site.source
    recency = of.scope.start if is_test and is_own and of.scope.start <= site.at else 0
    is_at_home = home_of(of.source.folder) == home_of(site.source.folder)
    return loading.is_loaded(engine, of.source, site.source), is_at_home, is_own or not is_test, recency


def nearest(engine: Engine, values: Values, site: Site) -> Values:
    """Keep, of the definitions that one class has of a method, those that are likely to be loaded at a site."""
    values = loading.in_sight(engine, values, site.source)
    functions = [value for value in values if isinstance(value, Function)]
    hidden = {each for each in functions if _is_far_fetched(engine, each, site, values)} if GUESSED in values else set()
    if len(functions) > 1:
        ranks = {
            each: (methods.side_of_method(engine, each.of), _nearness(engine, each.of, site)) for each in functions
        }
        best = dict(sorted(ranks.values(), key=itemgetter(1)))
        hidden.update(function for function, (side, rank) in ranks.items() if rank < best[side])
    if functions and len(hidden) == len(set(functions)):
        return NOT_KNOWN
    return tuple(value for value in values if value not in hidden) if hidden else values


def _is_far_fetched(engine: Engine, method: Function, site: Site, values: Values) -> bool:
    """Rule out a guess that leads into tests, or to an instance where its class would answer as well."""
    if method.of.vertex.is_test and not Vertex(site.source, site.owner).is_test:
        return True
    if UNKNOWN not in values or not isinstance(method.receiver, Instance) or method.receiver.exact:
        return False
    of_class = Side(constants.path_of(engine, method.receiver.of), SINGLETON)
    return bool(methods.inherited(engine, of_class, method.of.scope.name))


def _symbols_of(engine: Engine, path: constants.Path, site: Site) -> list[Vertex]:
    """Return the symbols of a class, and first the one that stands for it in a site's edges."""
    bodies = [each for each in constants.bodies(engine, path) if each.symbol != NO_SYMBOL]
    if len(bodies) > 1:
        bodies.sort(key=lambda body: _nearness(engine, body, site), reverse=True)
    return [body.vertex for body in bodies]


def classes_in_sight(engine: Engine, values: Values, site: Site) -> Values:
    """Take a class as unknown if only scripts or tests that a site does not load open it, as they may a library's."""

    def is_seen(made: Type) -> bool:
        bodies = constants.bodies(engine, constants.path_of(engine, made.of))
        return any(loading.is_in_sight(engine, body, site.source) for body in bodies)

    return tuple(UNKNOWN if isinstance(each, Type) and not is_seen(each) else each for each in values)


def constructed(engine: Engine, made: Type, site: Site) -> list[Target]:
    """Return the targets of `new`. One body of the class stands for the others, for `initialize` and for `self.new`."""
    path = constants.path_of(engine, made.of)
    symbols = _symbols_of(engine, path, site)
    run = methods.inherited(engine, Side(path, SINGLETON), "new")
    run += methods.inherited(engine, Side(path, INSTANCE), "initialize")
    symbols += filter(None, map(vertex_of, nearest(engine, run, site))) if symbols else ()
    return [Target(each, Confidence.EXACT, implied=position > 0) for position, each in enumerate(symbols)]


def overrides(engine: Engine, method: Vertex, target: Target) -> bool:
    """Tell whether a method comes before the target for the receiver, or for something that inherits from that."""
    receiver, own, other = target.receiver, side_of_symbol(engine, method), side_of_symbol(engine, target.vertex)
    if receiver is None or own is None or other is None or own == other:
        return False
    path = constants.path_of(engine, receiver)
    wanted = [Side(path, kind) for kind in SIDES if other in ancestry.chain(engine, Side(path, kind))]
    for host in (own, *ancestry.hosts(engine, own)) if ancestry.is_module(engine, own.path) else (own,):
        sides = ancestry.chain(engine, host)
        if any(each in sides for each in wanted) and other in sides and sides.index(own) < sides.index(other):
            return True
    return False


def side_of_symbol(engine: Engine, method: Vertex) -> Side | None:
    """Return the table that has a method, an accessor or an alias."""
    if method.source.language != "ruby" or method.kind not in ("method", "field"):
        return None
    if own := method.definition:
        return methods.side_of_method(engine, own)
    holder = method.source.definition_of(method.source.parent_of(method.symbol))
    for kind in SIDES if holder else ():
        if holder and any(each.symbol == method.symbol for each in holder.scope.names.get(kind + method.name, ())):
            return Side(constants.path_of(engine, holder), kind)
    return None


def could_be(engine: Engine, site: Site, symbol: Vertex) -> bool:
    """Tell whether a call that was not resolved may mean a symbol of its name."""
    callee = site.expression
    if site.kind == Use.NEW or type(callee) is not Member:
        return symbol.kind == "class"
    is_implicit = callee.owner == SELF or type(callee.owner) is BlockSelf
    if symbol.kind not in ("method", "field"):
        return is_implicit and symbol.kind == "function"
    owners = engine.evaluate(callee.owner, site.where, site.at, VALUE)
    if UNKNOWN in owners or GUESSED in owners or not owners or type(callee.owner) is BlockSelf:
        return True
    # The receiver's class lacks the method, so only what is mixed in or forwarded at run time can provide it.
    side = side_of_symbol(engine, symbol)
    if side is None or not isinstance(side.path, str) or ancestry.is_module(engine, side.path):
        return True
    if side.path in CORE_CLASSES:  # A file that is loaded in a way that cannot be seen may add it.
        return side.path == OBJECT or any(isinstance(each, Foreign) for each in owners)
    return any(isinstance(each, Instance | Type) and _may_answer(engine, each, side) for each in owners)


def _may_answer(engine: Engine, owner: Instance | Type, holder: Side) -> bool:
    side = methods.side_of_value(engine, owner)
    if ancestry.is_module(engine, side.path) or side in ancestry.chain(engine, holder):
        return True
    sides = ancestry.chain(engine, side)
    is_delegator = any(each.path in ("SimpleDelegator", "Delegator") for each in sides)
    has_unknown_base = len(sides) >= ancestry.MAX_ANCESTORS or any(
        len(ancestry.links(engine, each.path))
        < sum(len(body.scope.bases) for body in constants.bodies(engine, each.path))
        for each in sides
    )
    return is_delegator or has_unknown_base or bool(methods.inherited(engine, side, "method_missing"))


def inheritance(engine: Engine, site: Site) -> Iterator[tuple[Vertex, Vertex]]:
    """Yield the heir and the base that a superclass or a mixin names."""
    body = constants.holder_of(site.where)
    path = constants.path_of(engine, body)
    heirs = [body.vertex] if body.symbol != NO_SYMBOL else _symbols_of(engine, path, site)
    for link in ancestry.links(engine, path):
        if link.body is body and link.written.at == site.at:
            bases = _symbols_of(engine, link.path, site)
            yield from zip(heirs or [Vertex(site.source, site.owner)], bases[:1], strict=False)


def autoloaded(engine: Engine, site: Site, used: Autoloaded) -> Iterator[Vertex]:
    """Yield the file that using a constant loads, and the constant's symbol there."""
    name = last_name(used.constant)
    if not any(folded(stem_of(each.source.path)) == folded(name) for each in engine.files.symbols_named(name)):
        return
    project = constants.project_of(engine)
    for path in _paths_meant(engine, used, site):
        for each in constants.declarations(engine, path):
            source = each.scope.source
            if project.is_autoloaded(source, path) or (used.is_listed and folded(stem_of(source.path)) == folded(name)):
                yield from (Vertex(source), each.vertex)


def _paths_meant(engine: Engine, used: Autoloaded, site: Site) -> list[str]:
    written = used.constant
    if type(written) is not Member:
        return [ancestry.find_constant(engine, last_name(written), site.where)]
    owners = (
        constants.path_of_value(engine, each) for each in engine.evaluate(written.owner, site.where, site.at, VALUE)
    )
    return [ancestry.constant_of(engine, owner, written.name) for owner in owners if owner]
