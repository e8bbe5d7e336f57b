"""Finds what a call calls, and turns that into edges."""

from satori.extract.expressions import FUNCTION_TYPE, Apply, Expression, Member, SelfValue, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, FINAL, FUNCTION, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Site
from satori.graph.resolving import calls, overloads, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    GUESSED,
    INDIRECT,
    UNKNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Slot,
    Super,
    Type,
    Value,
    Values,
    is_known,
)
from satori.languages.swift import (
    choice,
    constructions,
    deciding,
    hierarchy,
    library,
    library_extensions,
    lookup,
    optionals,
    top_level,
)
from satori.languages.swift.terms import CLOSURE, INIT, ON_TYPE, TRAILING, TypeOf


def chosen(engine: Engine, site: Site) -> Values:
    """Return the callees. A construction gives its type and then its initialiser. UNKNOWN marks an open choice."""
    written = site.expression
    if site.kind == Use.PASS:
        return _handed_on(engine, site)
    if type(written) is Member and written.name == INIT:
        return constructions.chosen(engine, engine.evaluate(written.owner, site.where, site.at, VALUE), site)
    values = optionals.method(engine, site) or calls.named(engine, site)
    if site.kind == Use.NEW and not any(isinstance(each, Type) for each in values):
        values = engine.evaluate(written, site.where, site.at, CALLEE)  # A macro.
    if not _names_type(values, site):
        return _called(engine, values, site)
    is_foreign = all(isinstance(each, Foreign) for each in values)
    # A method of an extension may start with a capital, as a type does.
    method = library_extensions.guess(engine, _receivers(engine, site), site) if is_foreign else ()
    return method or constructions.chosen(engine, values, site)


def _names_type(values: Values, site: Site) -> bool:
    """Tell whether a callee is a type. One from outside is known by its capital."""
    if INDIRECT in values or not is_known(values) or any(isinstance(each, Function) for each in values):
        return False
    return any(isinstance(each, Type) for each in values) or last_name(site.expression).lstrip("_")[:1].isupper()


def _is_declared(value: Value, site: Site) -> bool:
    """Tell whether a callee is a function by its own name. Through a variable, it has no labels and no overloads."""
    if not isinstance(value, Function):
        return False
    return value.of.scope.name == last_name(site.expression) and not value.of.scope.flags & CLOSURE


def _receivers(engine: Engine, site: Site) -> Values:
    written: Expression = site.expression.generic if type(site.expression) is Apply else site.expression
    if type(written) is Member:
        return engine.evaluate(written.owner, site.where, site.at, VALUE)
    own = engine.evaluate(SelfValue(), site.where, site.at, VALUE)
    return own if is_known(own) else ()


def _called(engine: Engine, values: Values, site: Site) -> Values:
    """Choose among what a name means. If none of that suits the call, look further."""
    name = last_name(site.expression)
    is_bare = type(site.expression) is str
    functions = [each for each in values if isinstance(each, Function) and _is_declared(each, site)]
    others = tuple(each for each in values if each not in functions)
    fitting = _in_context([each for each in functions if choice.takes(each, site)], site)
    if fitting and (found := deciding.decide(engine, fitting, site)):
        return (*found, GUESSED) if GUESSED in values else found
    is_variable = any(not isinstance(each, Mark) and getattr(each, "name", None) != name for each in others)
    if (is_variable or (is_bare and not is_known(values))) and _may_be_called(engine, others, site):
        return others
    is_hidden = bool(functions) or is_variable
    if is_bare and is_hidden:
        outer = top_level.find(engine, name, site.source, CALLEE)
        if fitting := [each for each in outer if isinstance(each, Function) and choice.takes(each, site)]:
            return deciding.decide(engine, fitting, site)
    owners = _receivers(engine, site)
    if found := library_extensions.guess(engine, owners, site):
        return found
    if not is_hidden and not (is_bare and name in library.SEQUENCE_ARGUMENTS):
        return values
    return lookup.undeclared_member(engine, owners, name, CALLEE) if owners else (Foreign(name),)


def _may_be_called(engine: Engine, variable: Values, site: Site) -> bool:
    """Tell a variable that is called from a property that only shares its name with a library's method."""
    value = next((each for each in variable if not isinstance(each, Mark | Slot)), None)
    if type(site.expression) is Member and type(site.expression.owner) is TypeOf and value is not None:
        return getattr(value, "name", "") == FUNCTION_TYPE or isinstance(value, Function)
    if isinstance(value, Instance):
        return bool(lookup.declared_member(engine, value, "callAsFunction", CALLEE, None))
    if not all(isinstance(each, Mark) for each in variable) and set(overloads.labels_of(site)) - {"", TRAILING}:
        return False
    if not isinstance(value, Foreign) or value.name == FUNCTION_TYPE:
        return not isinstance(value, Generic)
    return value.name not in library.VALUE_TYPES and last_name(site.expression) not in library.COMMON_NAMES


def _in_context(functions: list[Function], site: Site) -> list[Function]:
    """A bare name means a static method in a static one, and otherwise an instance's."""
    if type(site.expression) is not str or len(functions) < 2:
        return functions
    where = site.where
    while where.parent and where.parent.scope.kind == FUNCTION:
        where = where.parent
    wanted = where.scope.flags & ON_TYPE
    return [each for each in functions if each.of.scope.flags & ON_TYPE == wanted] or functions


def _handed_on(engine: Engine, site: Site) -> Values:
    """Return the functions that a name means where it is not called. `f(a:b:)` also gives their labels."""
    name = last_name(site.expression)
    labels = None if site.arguments is None else overloads.labels_of(site)
    values = engine.evaluate(site.expression, site.where, site.at, VALUE if labels is None else CALLEE)
    named = (each for each in values if isinstance(each, Function) and each.of.vertex.name == name)
    functions = [each for each in named if labels in (None, each.of.scope.labels)]
    # Of those with the same labels in different types, the nearest overrides the others.
    nearest = {tuple(each.of.scope.labels): each for each in reversed(functions)}
    is_open = len(nearest) > 1 or len({each.of.parent for each in functions}) < len(functions)
    if name == INIT and labels is None:  # A library's type may have any number of others.
        is_open = is_open or not all(isinstance(each.receiver, Type) for each in functions)
    return (*functions, UNKNOWN) if is_open and functions else tuple(nearest.values())


def resolve(engine: Engine, site: Site) -> Resolution:
    values = calls.callees(engine, site)
    functions = [each for each in values if isinstance(each, Function)]
    has_initialiser = any(each.of.scope.name == INIT for each in functions)
    is_open = UNKNOWN in values and (has_initialiser or any(_is_declared(each, site) for each in functions))
    is_made = has_initialiser or any(isinstance(each, Type | Super) for each in values)
    if is_made and site.kind != Use.PASS and INDIRECT not in values:
        return constructions.resolve(engine, values, site, is_open)
    if is_open:
        outlined = (each.of for each in functions if each.of.symbol != NO_SYMBOL)
        return Resolution(tuple(Target(each.vertex, Confidence.POSSIBLE) for each in outlined))
    if UNKNOWN in values and all(isinstance(each, Foreign | Mark) for each in values):
        return Resolution(open=site.kind == Use.CALL and type(site.expression) is not str)
    return targets.resolve(engine, site)


def of_callee(engine: Engine, callee: Value, site: Site) -> list[Target]:
    """A method that only extends a protocol is never dispatched to another."""
    if not isinstance(callee, Function) or callee.of.symbol == NO_SYMBOL:
        return []
    receiver = callee.receiver
    if not isinstance(receiver, Type | Instance) or (callee.of.scope.flags | receiver.of.scope.flags) & FINAL:
        return [Target(callee.of.vertex, Confidence.EXACT)]
    owner = site.expression.owner if type(site.expression) is Member else None
    is_fixed = receiver.exact if isinstance(receiver, Instance) else last_name(owner) == receiver.of.scope.name
    is_dispatched = not is_fixed and hierarchy.can_be_overridden(engine, callee.of.parent)
    return [Target(callee.of.vertex, Confidence.EXACT, receiver.of if is_dispatched else None)]
