"""Finds the type and the initialiser that a construction means."""

from satori.extract.expressions import Builtin, Member, SelfValue, SuperValue, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, Site
from satori.graph.resolving import overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    GUESSED,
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
)
from satori.languages.swift import choice, conversions, deciding, hierarchy, library, lookup
from satori.languages.swift.terms import ENUM, INIT

_LITERAL_LABELS = {
    "String": "stringLiteral",
    "Int": "integerLiteral",
    "Double": "floatLiteral",
    "Bool": "booleanLiteral",
}


def chosen(engine: Engine, made: Values, site: Site) -> Values:
    """Return the type and the initialiser. A type that declares none with these labels has an implicit one."""
    found: list[Value] = [each for each in made if isinstance(each, Mark)]
    for each in made:
        if isinstance(each, Mark | Slot):
            continue
        declared = lookup.declared_member(engine, each, INIT, CALLEE, site.source) if site.arguments is not None else ()
        fitting = [own for own in declared if isinstance(own, Function) and choice.takes(own, site)]
        if coerced := _by_literal(engine, each, declared, site):
            fitting = coerced
        elif not fitting and isinstance(each, Generic):  # What it stands for was not inferred.
            found.append(UNKNOWN)
            continue
        elif not fitting and _is_library_namesake(each, site):
            found.append(Foreign(last_name(site.expression)))
            continue
        if not isinstance(each, Generic) and not hierarchy.is_protocol(hierarchy.identity(each)):
            fitting = [own for own in fitting if not hierarchy.is_protocol(own.of.parent)]
        found.append(Type(each.of, each.arguments, each.is_self) if isinstance(each, Instance) else each)
        found += _initialisers(engine, each, fitting, site) if fitting else ()
    return tuple(found) or NOT_KNOWN


def _by_literal(engine: Engine, made: Value, declared: Values, site: Site) -> list[Function]:
    """`A("text")` is read as `"text" as A`, if the type can be written as such a literal."""
    literal = site.arguments[0] if site.arguments and len(site.arguments) == 1 else None
    if type(literal) is not Builtin or (type(site.expression) is Member and site.expression.name == INIT):
        return []
    if not isinstance(made, Type) or not conversions.is_expressible(engine, made, literal.name):
        return []
    wanted = [_LITERAL_LABELS.get(literal.name)]
    return [each for each in declared if isinstance(each, Function) and each.of.scope.labels == wanted][:1]


def _is_library_namesake(made: Value, site: Site) -> bool:
    """Tell whether a call that suits no initialiser of a type such as `URL` is of the library's type of that name."""
    if not isinstance(made, Type) or made.of.scope.name not in library.VALUE_TYPES or made.of.scope.flags & ENUM:
        return False
    return any(label not in made.of.scope.names for label in overloads.labels_of(site))


def _initialisers(engine: Engine, made: Value, fitting: list[Function], site: Site) -> Values:
    if site.kind == Use.NEW and len(fitting) > 1:  # Which one a wrapper uses depends on the property.
        return *fitting, UNKNOWN
    own = hierarchy.identity(made)
    is_delegated = type(site.expression) is Member and type(site.expression.owner) is SelfValue
    if is_delegated:  # No initialiser calls itself.
        fitting = [each for each in fitting if each.of is not site.where]
    if len(fitting) == 1 and site.arguments and _may_have_implicit_twin(own, fitting[0]):
        return () if choice.choose(engine, fitting, site).worst_fit == overloads.NEVER else (fitting[0],)
    return deciding.decide(engine, fitting, site) if fitting else ()


def _may_have_implicit_twin(made: hierarchy.Identity, initialiser: Function) -> bool:
    """Tell whether a memberwise initialiser, or an enum's `init(rawValue:)`, may have the same labels."""
    return isinstance(made, Definition) and (initialiser.of.parent is not made or bool(made.scope.flags & ENUM))


def resolve(engine: Engine, values: Values, site: Site, is_open: bool) -> Resolution:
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
    return Resolution(
        (*found, *(Target(each.of.vertex, confidence, _required_by(each, site)) for each in initialisers))
    )


def _has_symbol(value: Function | Type) -> bool:
    return value.of.symbol != NO_SYMBOL


def _required_by(initialiser: Function, site: Site) -> Definition | None:
    """Return the protocol of which an initialiser is a requirement. A conformer's then runs in its place."""
    is_found = last_name(site.expression) == INIT  # A conformer's callers are not looked for under other names.
    return initialiser.of.parent if is_found and hierarchy.is_protocol(initialiser.of.parent) else None
