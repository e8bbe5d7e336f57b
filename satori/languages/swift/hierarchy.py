"""Finds the extensions of a type, and all that it inherits from or conforms to. Library types have both, too."""

from satori.extract.expressions import last_name
from satori.extract.uses import CLASS, EXTENSION, TYPE, Use
from satori.graph.files import Definition, Vertex
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    NOT_KNOWN,
    Foreign,
    Generic,
    Instance,
    Super,
    Type,
    Value,
    Values,
    given,
    own_generics,
    substitute_each,
    union,
)
from satori.languages.swift import library
from satori.languages.swift.terms import ENUM, PROTOCOL

Identity = Definition | str  # A type of the repository, or the name of one from outside.

_RAW_TYPES = library.NUMBERS | {"String", "Character"}
_MAX_BOUNDS = 8  # Type parameters that are bounded by one another.


def identity(value: Value) -> Identity:
    if isinstance(value, Type | Instance | Super):
        return value.of
    return value.name if isinstance(value, Foreign) and library.is_typed(value) else ""


def is_protocol(of: Identity | None) -> bool:
    return isinstance(of, Definition) and bool(of.scope.flags & PROTOCOL)


def extensions(engine: Engine, of: Identity) -> tuple[Definition, ...]:
    """Return a type's extensions, by its own name or by an alias."""
    return engine.once(_extensions, engine, of) if of else ()


def _extensions(engine: Engine, of: Identity) -> tuple[Definition, ...]:
    own = of.rpartition(".")[2] if isinstance(of, str) else of.scope.name
    aliases = (last_name(site.expression) for site in engine.files.sites_named(own, Use.ALIAS))
    names = dict.fromkeys((own, *(alias for alias in aliases if alias[:1].isupper())))
    sites = (site for name in names for site in engine.files.sites_named(name, Use.EXTENDED))
    named = (site.where for site in sites if site.source.language == "swift")
    return tuple(part for part in named if of in map(identity, members.subject(engine, part)))


def parts(engine: Engine, of: Identity) -> tuple[Definition, ...]:
    return extensions(engine, of) if isinstance(of, str) else (of, *extensions(engine, of))


def extended(engine: Engine, part: Definition) -> Identity:
    """Return the type whose body or extension a scope is."""
    if part.scope.kind != EXTENSION:
        return part if part.scope.kind == CLASS else ""
    return next(filter(None, map(identity, members.subject(engine, part))), "")


def part_holding(symbol: Vertex) -> Definition | None:
    """Return the body or the extension in which a member is written."""
    if own := symbol.definition:
        around = own.parent
    else:
        name = symbol.name
        holders = (each for each in symbol.source.definitions() if name in each.scope.names)
        around = next(
            (each for each in holders if any(b.symbol == symbol.symbol for b in each.scope.names[name])), None
        )
    return around if around and around.scope.kind in (CLASS, EXTENSION) else None


def bases(engine: Engine, of: Definition) -> Values:
    """Return the bases that a type and its extensions name. The type of an enum's raw values is none."""
    found = members.bases(engine, of)
    if of.scope.flags & ENUM:
        return tuple(Foreign("RawRepresentable") if identity(base) in _RAW_TYPES else base for base in found)
    return found


def lineage(engine: Engine, value: Value) -> Values:
    """Return the type of a value and all its supertypes, the nearest first. Each is a Type or a Foreign."""
    return engine.once(_lineage, engine, value, 0)


def _lineage(engine: Engine, value: Value, depth: int) -> Values:
    if isinstance(value, Generic):
        bounds = members.bounds(engine, value) if depth < _MAX_BOUNDS else ()
        return tuple(each for bound in bounds for each in engine.once(_lineage, engine, bound, depth + 1))
    line: list[Value] = []
    if isinstance(value, Super):
        line += members.ancestors(engine, value.of)
    elif isinstance(value, Type | Instance):
        above = substitute_each(members.ancestors(engine, value.of), given(value.of, value.arguments))
        line += Type(value.of, value.arguments), *above
    elif isinstance(value, Foreign) and identity(value):
        line.append(value)
    seen = set(map(identity, line))
    for heir in line:
        for base in _library_bases(engine, heir) if isinstance(heir, Foreign) else ():
            if identity(base) not in seen:
                seen.add(identity(base))
                line.append(base)
    return tuple(line)


def _library_bases(engine: Engine, heir: Foreign) -> list[Value]:
    """Return the known bases of a library type, and the protocols to which the repository makes it conform."""
    element = (library.element(heir),) if heir.arguments else ()
    found: list[Value] = [Foreign(name, element) for name in library.BASES.get(heir.name, ())]
    for part in extensions(engine, identity(heir)):
        for written in () if _has_other_arguments(engine, part, heir) else part.scope.bases:
            for base in engine.evaluate(written, part, part.scope.start - 1, TYPE):
                found += (base, *members.ancestors(engine, base.of)) if isinstance(base, Type) else (base,)
    return [base for base in found if identity(base)]


def _has_other_arguments(engine: Engine, extension: Definition, value: Foreign) -> bool:
    """Tell whether an extension such as that of `[Double]` is of the value's type with other type arguments."""
    subjects = (each for each in members.subject(engine, extension) if isinstance(each, Foreign))
    pairs = (pair for each in subjects for pair in zip(each.arguments, value.arguments, strict=False))
    return any(len({identity(each) for each in (*wanted, *own)} - {""}) > 1 for wanted, own in pairs)


def conforms(engine: Engine, heir: Identity, base: Identity) -> bool:
    own = Foreign(heir) if isinstance(heir, str) else Type(heir)
    return base in map(identity, lineage(engine, own))


def self_type(engine: Engine, where: Definition | None) -> Values:
    """Return the type of `self`. An extension's `where` clause may say more of it, or of its type parameters."""
    while where is not None and where.scope.kind not in (CLASS, EXTENSION):
        where = where.parent
    if where is None:
        return NOT_KNOWN
    bounded = where.scope.generics
    if where.scope.kind == CLASS:
        return (Type(where, own_generics(where), True),)
    found = [_as_extended(each, where) for each in members.subject(engine, where)]
    if "Self" in bounded:
        for bound in members.bounds(engine, Generic(where, "Self")):
            found.append(Type(bound.of, bound.arguments, True) if isinstance(bound, Instance) else bound)
    return union([tuple(found)])


def _as_extended(subject: Value, extension: Definition) -> Value:
    bounded = extension.scope.generics
    if isinstance(subject, Type):
        own = tuple(
            (Generic(extension if name in bounded else subject.of, name),) for name in subject.of.scope.generics
        )
        return Type(subject.of, subject.arguments or own, True)
    if identity(subject) == "Optional":
        return Generic(extension, "Wrapped")
    if isinstance(subject, Foreign) and not subject.arguments and (names := library.parameters(subject.name)):
        return Foreign(subject.name, tuple((Generic(extension, name),) for name in names))
    return subject


def has_library_members(line: Values) -> bool:
    """Tell whether a lineage has a library type that may give it members of any name."""
    return any(isinstance(each, Foreign) and each.name not in library.MARKERS for each in line)


def can_be_overridden(engine: Engine, part: Definition | None) -> bool:
    """Tell whether a scope's members are requirements or a class's, and not those of a protocol's extension."""
    return part is not None and (part.scope.kind == CLASS or not is_protocol(extended(engine, part)))
