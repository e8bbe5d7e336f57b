"""Finds which overloads a call, a construction or a method reference means."""

from collections.abc import Hashable, Sequence

from satori.extract.expressions import Apply, Expression, Member
from satori.extract.uses import CALLEE, VALUE, Use
from satori.graph.files import Definition, ParsedFile, Site
from satori.graph.resolving import calls, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import NEVER, UNLIKELY, Argument
from satori.graph.resolving.values import GUESSED, Foreign, Function, Mark, Slot, Type, Values
from satori.languages.java.conversions import is_unknown
from satori.languages.java.hierarchy import class_of, erased, erasure, own_methods
from satori.languages.java.platform import platform_types
from satori.languages.java.project import package_of
from satori.languages.java.signatures import function_type
from satori.languages.java.terms import CONSTRUCTOR, LEAVES_PACKAGE, PRIVATE, STATIC


class CallChains:
    """Evaluates a chain of calls from its start. From its end, a builder's would nest deeper than look-ups may."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._started: set[Site] = set()

    def evaluate_before(self, site: Site) -> None:
        links = []
        link = _previous_link(site)
        while link and link not in self._started:
            self._started.add(link)
            links.append(link)
            link = _previous_link(link)
        for link in reversed(links):
            self.engine.once(calls.result, self.engine, link)


def _previous_link(site: Site) -> Site | None:
    """Return the call on whose result this one is made."""
    callee = site.expression.generic if type(site.expression) is Apply else site.expression
    if type(callee) is Member and type(callee.owner) is int:
        return site.source.call_ending(callee.owner)
    return None


def called(engine: Engine, found: Values, site: Site) -> Values:
    """Return those of the values that a call's arguments select. A `Slot` is the accessor of a record's component."""
    count = len(site.arguments or ())
    if not count and any(isinstance(value, Slot) for value in found):
        return tuple(value for value in found if isinstance(value, Slot | Mark))
    if len(found) < 2 or not any(isinstance(value, Function) for value in found):
        return found
    found = tuple(value for value in found if not isinstance(value, Slot))
    suited = tuple(value for value in found if not isinstance(value, Function) or overloads.takes(value, count))
    if len(suited) == 1:
        return suited
    return choose(engine, found, [overloads.argument(engine, site, at) for at in range(count)], site.source)


def constructors(engine: Engine, made: Type, site: Site) -> Values:
    """Return the constructors that a construction, or `A::new`, may mean."""
    found = tuple(own_methods(engine, made, CONSTRUCTOR))
    if site.kind != Use.PASS:
        return called(engine, found, site)
    passed = passed_to_reference(engine, site)
    return found if passed is None or len(found) < 2 else choose(engine, found, passed, site.source)


def passed_to_reference(engine: Engine, site: Site) -> Sequence[Values] | None:
    """Return the arguments with which a method reference will be called, or None if its interface is not known."""
    signature = function_type(engine, overloads.argument(engine, site, 0))
    return signature.parameters if signature else None


def referenced(engine: Engine, written: Expression, site: Site, passed: Sequence[Values] | None) -> Values:
    """Return what a method reference means. In `A::f`, the first argument is the receiver unless `f` is static."""
    found = engine.evaluate(written, site.where, site.at, CALLEE)
    functions = tuple(value for value in found if isinstance(value, Function))
    if passed is None or not isinstance(written, Member) or len(found) < 2:
        return functions or found
    if any(isinstance(owner, Type) for owner in engine.evaluate(written.owner, site.where, site.at, VALUE)):
        statics = tuple(function for function in functions if function.of.scope.flags & STATIC)
        if any(_is_applicable(engine, static, passed) for static in statics):
            return choose(engine, statics, passed, site.source)
        found = tuple(value for value in found if value not in statics)
        passed = passed[1:]
    components = tuple(value for value in found if isinstance(value, Slot))
    return components if components and not passed else choose(engine, found, passed, site.source)


def choose(engine: Engine, callees: Values, passed: Sequence[Values], source: ParsedFile) -> Values:
    """Return the overloads that these arguments select in a file, with GUESSED if the choice is not certain."""
    marks = (GUESSED,) if GUESSED in callees else ()
    exact = _exact_match(engine, callees, passed)
    if exact and is_accessible(exact.of, source):
        return exact, *marks
    suited = [each for each in callees if isinstance(each, Function) and overloads.takes(each, len(passed))]
    suited = [function for function in suited if is_accessible(function.of, source)] or suited
    arguments = _arguments(engine, passed)
    best = overloads.best(engine, suited, arguments)
    if not best or best[0].fit == NEVER:
        if any(isinstance(each, Foreign) for each in callees):
            return tuple(each for each in callees if not isinstance(each, Function))
        return *suited, GUESSED
    if len(suited) > 1 and (best[0].fit == UNLIKELY or any(map(_is_doubtful, arguments))):
        marks = (GUESSED,)
    return *(candidate.function for candidate in best), *marks


def is_accessible(method: Definition, source: ParsedFile) -> bool:
    if method.scope.flags & PRIVATE:
        return method.source is source
    return bool(method.scope.flags & LEAVES_PACKAGE) or package_of(method.source) == package_of(source)


def _exact_match(engine: Engine, callees: Values, passed: Sequence[Values]) -> Function | None:
    """Find the overload that has exactly the arguments' classes.

    No other is more specific, so a visitor's hundreds of overloads need not be weighed at each call.
    """
    if not all(class_of(engine, values) for values in passed):
        return None
    indexes = engine.once(_by_erasure, engine, callees)
    return indexes[0].get(tuple(erased(engine, values) for values in passed)) if indexes else None


def _by_erasure(engine: Engine, callees: Values) -> tuple[dict[Hashable, Function | None]]:
    """Index functions by their erasures, with None for one that several share. `once` needs a tuple around it."""
    index: dict[Hashable, Function | None] = {}
    for callee in callees:
        if isinstance(callee, Function):
            key = erasure(engine, callee)
            index[key] = None if key in index else callee
    return (index,)


def _arguments(engine: Engine, passed: Sequence[Values]) -> list[Argument]:
    return [Argument(values, is_unknown=is_unknown(engine, values)) for values in passed]


def _is_applicable(engine: Engine, function: Function, passed: Sequence[Values]) -> bool:
    if not overloads.takes(function, len(passed)):
        return False
    return overloads.weigh(engine, function, _arguments(engine, passed)).fit != NEVER


def _is_doubtful(argument: Argument) -> bool:
    """Tell whether an argument's class is unknown, or is one from outside whose bases are not listed."""
    names = (value.name for value in argument.values if isinstance(value, Foreign))
    return argument.is_unknown or any(name[:1].isupper() and name not in platform_types() for name in names)
