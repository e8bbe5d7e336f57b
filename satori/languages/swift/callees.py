"""Finds what a call calls, and turns that into edges."""

from satori.extract.expressions import Apply, Expression, Member, SelfValue, SuperValue, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, CLASS, EXTENSION, FINAL, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, overloads, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    GUESSED,
    INDIRECT,
    NOT_KNOWN,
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
from satori.languages.swift import choice, hierarchy, library, lookup, terms
from satori.languages.swift.terms import CLOSURE, INIT, ON_TYPE


def chosen(engine: Engine, site: Site) -> Values:
    """Return the callees. A construction gives its type and then its initialiser. UNKNOWN marks an open choice."""
    written = site.expression
    if site.kind == Use.PASS:
        return _handed_on(engine, site)
    if type(written) is Member and written.name == INIT:
        return _constructed(engine, engine.evaluate(written.owner, site.where, site.at, VALUE), site)
    values = calls.named(engine, site)
    if site.kind == Use.NEW and not any(isinstance(each, Type) for each in values):
        values = engine.evaluate(written, site.where, site.at, CALLEE)  # A macro.
    return _constructed(engine, values, site) if _names_type(values, site) else _called(engine, values, site)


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


def _called(engine: Engine, values: Values, site: Site) -> Values:
    name = last_name(site.expression)
    marks = tuple(each for each in values if each is GUESSED)
    functions = [each for each in values if isinstance(each, Function) and _is_declared(each, site)]
    others = tuple(each for each in values if not _is_declared(each, site))
    is_variable = any(not isinstance(each, Foreign | Mark) or getattr(each, "name", name) != name for each in others)
    fitting = _in_context([each for each in functions if choice.takes(each, site)], site)
    if fitting and (found := _decided(engine, fitting, site)):
        return *found, *marks
    has_labels = any(set(overloads.labels_of(site)) - {terms.TRAILING})
    if is_variable and not (functions and has_labels) and _may_be_called(others):
        return others
    if not is_known(values):
        return values
    if type(site.expression) is str and (functions or is_variable):  # A member of that name does not take the labels.
        outer = lookup.top_level(engine, name, site.source, CALLEE)
        fitting = [each for each in outer if isinstance(each, Function) and choice.takes(each, site)]
        if fitting:
            return _decided(engine, fitting, site)
    owners = _receivers(engine, site)
    if found := _extension_of_library(engine, owners, site):
        return found
    if not functions and not is_variable:
        return values
    if type(site.expression) is str and not owners:
        return (Foreign(name),)
    return lookup.undeclared_member(engine, owners, name, CALLEE)


def _may_be_called(variable: Values) -> bool:
    """Tell a variable that is called from a property that only shares its name with a library's method."""
    return not any(isinstance(each, Foreign) and each.name in library.VALUE_TYPES for each in variable)


def _receivers(engine: Engine, site: Site) -> Values:
    written: Expression = site.expression.generic if type(site.expression) is Apply else site.expression
    if type(written) is Member:
        return engine.evaluate(written.owner, site.where, site.at, VALUE)
    own = engine.evaluate(SelfValue(), site.where, site.at, VALUE)
    return own if is_known(own) else ()


def _in_context(functions: list[Function], site: Site) -> list[Function]:
    """A bare name means a static method in a static one, and otherwise an instance's."""
    if type(site.expression) is not str or len(functions) < 2:
        return functions
    where = site.where
    while (
        where.parent
        and where.scope.kind not in (CLASS, EXTENSION)
        and where.parent.scope.kind not in (CLASS, EXTENSION)
    ):
        where = where.parent
    wanted = where.scope.flags & ON_TYPE
    return [each for each in functions if each.of.scope.flags & ON_TYPE == wanted] or functions


def _decided(engine: Engine, functions: list[Function], site: Site, is_guess: bool = False) -> Values:
    """Choose among functions that take the labels. Return nothing if the library's namesake is meant."""
    competes = _library_competes(engine, functions[0], site)
    if len(functions) == 1 and not competes and not is_guess:
        return (functions[0],)
    found = choice.choose(engine, functions, site)
    if found.worst_fit == overloads.NEVER and (competes or is_guess):
        return ()
    is_unproved = found.worst_fit <= overloads.UNTOLD or (is_guess and not site.arguments)
    if found.is_open or (competes and is_unproved):
        return *found.functions, UNKNOWN
    return (*found.functions, GUESSED) if is_guess else tuple(found.functions)


def _library_competes(engine: Engine, function: Function, site: Site) -> bool:
    """Tell whether the library may well have an overload with the same labels."""
    if function.of.scope.name not in library.COMMON_NAMES or function.of.parent is None:
        return False
    if not library.COMMON_LABELS.issuperset(overloads.labels_of(site)):
        return False
    part = function.of.parent
    if part.scope.kind not in (CLASS, EXTENSION):
        return function.of.scope.name in ("min", "max")
    return isinstance(hierarchy.extended(engine, part), str)


def _extension_of_library(engine: Engine, owners: Values, site: Site) -> Values:
    """Guess that a call on a library's object is of an extension that takes its labels."""
    name = last_name(site.expression)
    known = [each for each in owners if not isinstance(each, Mark | Slot)]
    found = lookup.in_library_extensions(engine, known[0], name, site.source) if known else ()
    fitting = [each for each in found if isinstance(each, Function) and choice.takes(each, site)]
    if not fitting:
        return ()
    decided = _decided(engine, fitting, site, is_guess=True)
    subjects = {hierarchy.extended(engine, each.of.parent) for each in fitting if each.of.parent}
    if len(subjects) > 1 and decided and choice.has_twin(engine, decided[0], fitting, site):
        return *fitting, UNKNOWN
    return decided


def _constructed(engine: Engine, made: Values, site: Site) -> Values:
    """Return the type and the initialiser. A type that declares none with these labels has an implicit one."""
    found: list[Value] = [each for each in made if isinstance(each, Mark)]
    for each in made:
        if isinstance(each, Mark | Slot):
            continue
        declared = lookup.declared_member(engine, each, INIT, CALLEE, site.source) if site.arguments is not None else ()
        fitting = [own for own in declared if isinstance(own, Function) and choice.takes(own, site)]
        if not isinstance(each, Generic) and not hierarchy.is_protocol(hierarchy.identity(each)):
            fitting = [own for own in fitting if not hierarchy.is_protocol(own.of.parent)]
        found.append(Type(each.of, each.arguments, each.is_self) if isinstance(each, Instance) else each)
        found += _initialisers(engine, each, fitting, site) if fitting else ()
    return tuple(found) or NOT_KNOWN


def _initialisers(engine: Engine, made: Value, fitting: list[Function], site: Site) -> Values:
    own = hierarchy.identity(made)
    is_delegated = type(site.expression) is Member and type(site.expression.owner) is SelfValue
    if is_delegated:  # No initialiser calls itself.
        fitting = [each for each in fitting if each.of is not site.where]
    if len(fitting) == 1 and isinstance(own, Definition) and fitting[0].of.parent is not own and site.arguments:
        # It may have the labels of an implicit one.
        return () if choice.choose(engine, fitting, site).worst_fit == overloads.NEVER else (fitting[0],)
    return _decided(engine, fitting, site) if fitting else ()


def _handed_on(engine: Engine, site: Site) -> Values:
    """Return the functions that a name means where it is not called."""
    values = engine.evaluate(site.expression, site.where, site.at, VALUE)
    functions = [each for each in values if isinstance(each, Function) and _is_declared(each, site)]
    if site.arguments is not None:
        labels = overloads.labels_of(site)
        values = engine.evaluate(site.expression, site.where, site.at, CALLEE)
        functions = [each for each in values if isinstance(each, Function) and each.of.scope.labels == labels]
    elif any(isinstance(each, Function) and each.of.scope.flags & CLOSURE for each in values):
        return tuple(
            each for each in values if getattr(each, "of", site.where).vertex.name == last_name(site.expression)
        )
    distinct = {tuple(each.of.scope.labels): each for each in reversed(functions)}
    is_open = len(distinct) > 1 or len({each.of.parent for each in functions}) < len(functions)
    if last_name(site.expression) == INIT and not all(isinstance(each.receiver, Type) for each in functions):
        is_open = is_open or site.arguments is None
    return (*functions, UNKNOWN) if is_open else tuple(distinct.values())


def resolve(engine: Engine, site: Site) -> Resolution:
    values = calls.callees(engine, site)
    functions = [each for each in values if isinstance(each, Function)]
    is_open = UNKNOWN in values and any(_is_declared(each, site) or each.of.scope.name == INIT for each in functions)
    types = [each for each in values if isinstance(each, Type | Super)]
    if site.kind != Use.PASS and INDIRECT not in values and (types or any(_is_initialiser(each) for each in functions)):
        return _construction(engine, values, site, is_open)
    if is_open:
        return Resolution(tuple(Target(each.of.vertex, Confidence.POSSIBLE) for each in functions if _has_symbol(each)))
    return targets.resolve(engine, site)


def _is_initialiser(function: Function) -> bool:
    return function.of.scope.name == INIT


def _has_symbol(value: Function | Type) -> bool:
    return value.of.symbol != NO_SYMBOL


def _construction(engine: Engine, values: Values, site: Site, is_open: bool) -> Resolution:
    """The initialiser stands for its type, if the arguments tell which it is."""
    initialisers = [each for each in values if isinstance(each, Function) and _has_symbol(each)]
    types = [each for each in values if isinstance(each, Type) and _has_symbol(each)]
    if any(isinstance(each, Super) for each in values) and not initialisers:
        above = engine.evaluate(SuperValue(), site.where, site.at, VALUE)
        base = hierarchy.lineage(engine, above[0])[:1]
        types = [each for each in base if isinstance(each, Type) and not hierarchy.is_protocol(each.of)]
    is_delegated = type(site.expression) is Member and type(site.expression.owner) in (SelfValue, SuperValue)
    is_sure = GUESSED not in values and len(types) < 2
    confidence = Confidence.EXACT if is_sure else Confidence.LIKELY
    found = []
    if not (is_delegated and initialisers):
        is_implied = bool(initialisers) and not is_open
        found = [Target(each.of.vertex, confidence, implied=is_implied) for each in types]
    if is_open or len(initialisers) > 1:
        confidence = Confidence.POSSIBLE if is_open else Confidence.LIKELY
    return Resolution((*found, *(Target(each.of.vertex, confidence) for each in initialisers)))


def of_callee(engine: Engine, callee: Value, site: Site) -> list[Target]:
    """Only a requirement and a method in a class's body are dispatched to others."""
    if not isinstance(callee, Function) or not _has_symbol(callee):
        return []
    part = callee.of.parent
    receiver = callee.receiver
    is_dynamic = part is not None and part.scope.kind == CLASS and not callee.of.scope.flags & FINAL
    if part and is_dynamic and isinstance(receiver, Type | Instance) and not receiver.of.scope.flags & FINAL:
        is_fixed = receiver.exact if isinstance(receiver, Instance) else _is_named_class(receiver, site)
        return [Target(callee.of.vertex, Confidence.EXACT, None if is_fixed else receiver.of)]
    return [Target(callee.of.vertex, Confidence.EXACT)]


def _is_named_class(receiver: Type, site: Site) -> bool:
    owner = site.expression.owner if type(site.expression) is Member else None
    return last_name(owner) == receiver.of.scope.name
