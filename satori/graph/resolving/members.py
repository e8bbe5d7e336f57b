"""Finds the members of a value, and walks the hierarchy of types for that."""

from collections.abc import Hashable

from satori.extract.expressions import FUNCTION_TYPE
from satori.extract.uses import CALLEE, CLASS, EXTENSION, GETTER, TYPE, VALUE, Use
from satori.graph.files import Definition, Vertex
from satori.graph.resolving import calls, names, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Mark,
    Module,
    Package,
    Slot,
    Super,
    Type,
    Value,
    Values,
    given,
    own_generics,
    substitute,
    substitute_each,
    truncated,
    union,
)

Owner = Instance | Type | Super  # A value whose members are those of a type in the repository.


def member(engine: Engine, owner: Value, name: str, space: int) -> Values:
    """Return `owner.name` for any kind of value."""
    policy = engine.policy
    match owner:
        case Instance() | Type() | Super():
            found = policy.find_member(owner, name, space)
            return policy.missing_member(owner, name, space) if found is None else found
        case Module():
            return policy.module_member(owner.of, name, space)
        case Foreign():
            return policy.foreign_member(owner, name, space)
        case Package():
            return policy.package_member(owner, name, space)
        case Generic():
            concrete = (bound for bound in bounds(engine, owner) if not isinstance(bound, Generic))
            return union(policy.member(bound, name, space) for bound in concrete)
        case Mark():
            return (owner,)
        case Function():
            return (Foreign(name),)
    return ()


def bounds(engine: Engine, generic: Generic) -> Values:
    """Return a value of each type by which a type parameter is bounded."""
    scope = generic.of.scope
    return engine.evaluate(scope.generics.get(generic.name), generic.of, scope.start, VALUE)


def find_member(engine: Engine, owner: Owner, name: str, space: int) -> Values | None:
    """Return an own or inherited member as the owner sees it: with its type arguments filled in, and getters read."""
    found = engine.once(engine.policy.inherited_member, owner.of, name, space, isinstance(owner, Super))
    if not found:
        return None
    found = substitute(found, *viewpoint(owner))
    if any(map(_is_getter, found)):
        return union(_read(engine, value, space) for value in found)
    return found


def viewpoint(owner: Owner) -> tuple[Known, Value]:
    """Return what the type parameters and `self` stand for in the members of this owner."""
    if isinstance(owner, Super):
        return {}, Instance(owner.of, is_self=True, exact=True)
    return given(owner.of, owner.arguments) if owner.arguments else {}, owner


def _is_getter(value: Value) -> int:
    return type(value) is Function and value.of.scope.flags & GETTER


def _read(engine: Engine, value: Value, space: int) -> Values:
    if not isinstance(value, Function):
        return (value,)
    found: Values = (value,)
    if _is_getter(value):
        result = calls.returned(engine, value)
        found = result if space == VALUE else (INDIRECT, *result)
    return (*found, Slot(value.of.vertex)) if engine.keeps_slots else found


def nearest_member(engine: Engine, of: Definition, name: str, space: int, only_bases: bool) -> Values:
    """Return the member of the nearest type that has one of this name, in terms of the type's own parameters."""
    own_member = engine.policy.own_member
    if not only_bases and (found := own_member(of, name, space)) is not None:
        return found or NOT_KNOWN
    for ancestor in ancestors(engine, of):
        if isinstance(ancestor, Type) and (found := own_member(ancestor.of, name, space)) is not None:
            return substitute(found, given(ancestor.of, ancestor.arguments)) or NOT_KNOWN
    return ()


def member_with_overloads(engine: Engine, holders: list[Type], name: str, space: int) -> Values:
    """Return the member of the first type that has one of this name.

    If that is a method which is being called, add the overloads in the later types that no earlier signature hides.
    """
    found: list[Value] = []
    hidden: set[Hashable] = set()
    for holder in holders:
        own = engine.policy.own_member(holder.of, name, space)
        if not own:
            continue
        own = substitute_each(own, given(holder.of, holder.arguments))
        methods = [each for each in own if isinstance(each, Function)] if space == CALLEE else []
        if not found and not methods:
            return own
        signatures = [overloads.signature(engine, method) for method in methods]
        found += [method for method, signature in zip(methods, signatures, strict=True) if signature not in hidden]
        hidden.update(signatures)
    return tuple(found)


def own_member(engine: Engine, of: Definition, name: str, space: int) -> Values | None:
    """Return what the parts of a type bind to a name, or None if none binds it."""
    if (own := engine.of(of.source)) is not engine:
        return own.policy.own_member(of, name, space)
    parts = engine.policy.parts(of)
    if len(parts) == 1:
        return names.bound(engine, of, name, names.ANYWHERE, space)
    in_parts = (names.bound(engine, part, name, names.ANYWHERE, space) for part in parts)
    found = [values for values in in_parts if values is not None]
    return union(found) if found else None


def missing_member(engine: Engine, owner: Owner, name: str, space: int) -> Values:
    """Take a member that no type of the repository has for one of a base from outside, if there is such a base."""
    for ancestor in ancestors(engine, owner.of):
        if isinstance(ancestor, Foreign):
            return engine.policy.foreign_member(ancestor, name, space)
    return NOT_KNOWN


def self_type(engine: Engine, where: Definition | None) -> Values:
    """Return the type whose body or extension is around a place."""
    while where is not None:
        if where.scope.kind == CLASS:
            return (Type(where, own_generics(where), True),)
        if where.scope.kind == EXTENSION:
            extended = subject(engine, where)
            return tuple(Type(each.of, each.arguments, True) if isinstance(each, Type) else each for each in extended)
        where = where.parent
    return NOT_KNOWN


def subject(engine: Engine, extension: Definition) -> Values:
    """Return the type to which an extension adds members."""
    return engine.once(_subject, engine, extension)


def _subject(engine: Engine, extension: Definition) -> Values:
    return engine.evaluate(extension.scope.subject, extension, extension.scope.start - 1, TYPE)


def extensions(engine: Engine, of: Definition) -> tuple[Definition, ...]:
    """Return the extensions of a type, in any file of its language."""
    return engine.once(_extensions, engine, of) if of.scope.name else ()


def _extensions(engine: Engine, of: Definition) -> tuple[Definition, ...]:
    sites = engine.files.sites_named(of.scope.name, Use.EXTENDED)
    named = (site.where for site in sites if site.source.language == of.source.language)
    return tuple(part for part in named if any(getattr(each, "of", None) is of for each in subject(engine, part)))


def holder(engine: Engine, symbol: Vertex) -> Definition | None:
    """Return the type in whose body or extension a symbol is written."""
    source = symbol.source
    if own := source.definition_of(symbol.symbol):
        around = own.parent
    else:
        parent = source.parent_of(symbol.symbol)
        around = source.definition_of(parent) if parent >= 0 else None
    if around is None or around.scope.kind not in (CLASS, EXTENSION):
        return None
    types = engine.of(source).policy.self_type(around)
    return next((found.of for found in types if isinstance(found, Type)), None)


def bases(engine: Engine, of: Definition) -> Values:
    """Return the bases that the parts of a type name."""
    return tuple(
        base
        for part in engine.of(of.source).policy.parts(of)
        for written in part.scope.bases
        for base in engine.evaluate(written, part, part.scope.start - 1, TYPE)
        if isinstance(base, Type | Foreign)
    )


def ancestors(engine: Engine, of: Definition) -> Values:
    """Return all that a type inherits from, in the order in which members are looked up. Each is a Type or Foreign."""
    engine = engine.of(of.source)
    return engine.once(_by_depth if engine.policy.shallowest_base_first else _linearized, engine, of)


def _linearized(engine: Engine, of: Definition) -> Values:
    """Put the nearest first, and each after all that inherit from it."""
    line: dict[object, Value] = {}
    for base in engine.policy.bases(of):
        above: Values = ()
        if isinstance(base, Type):
            above = substitute_each(ancestors(engine, base.of), given(base.of, base.arguments))
        for ancestor in (base, *above):
            key = ancestor.of if isinstance(ancestor, Type) else ancestor
            line[key] = line.pop(key, ancestor)
    line.pop(of, None)
    depth = engine.policy.max_type_depth
    return truncated(tuple(line.values()), depth) if depth else tuple(line.values())


def _by_depth(engine: Engine, of: Definition) -> Values:
    line: list[Value] = [Type(of)]
    seen: set[object] = {of}
    for heir in line:
        if not isinstance(heir, Type):
            continue
        for base in engine.of(heir.of.source).policy.bases(heir.of):
            key = base.of if isinstance(base, Type) else base
            if key not in seen:
                seen.add(key)
                line += substitute((base,), given(heir.of, heir.arguments))
    return tuple(line[1:])


def lineage(engine: Engine, of: Definition) -> list[Definition]:
    """Return a type, and then those of its ancestors that are in the repository."""
    return [of, *(above.of for above in ancestors(engine, of) if isinstance(above, Type))]


def is_subtype(engine: Engine, of: Definition, other: Definition) -> bool:
    return of is other or any(isinstance(above, Type) and above.of is other for above in ancestors(engine, of))


def arguments_as(engine: Engine, value: Value, want: Instance | Foreign) -> tuple[Values, ...]:
    """Return the type arguments of a value when it is seen as the same generic type as `want`."""
    if isinstance(value, Function):
        is_wanted = isinstance(want, Foreign) and want.name == FUNCTION_TYPE
        return (calls.returned(engine, value),) if is_wanted else ()
    if isinstance(value, Foreign):
        return value.arguments if isinstance(want, Foreign) else ()
    if not isinstance(value, Instance):
        return ()
    if isinstance(want, Instance) and value.of is want.of:
        return value.arguments
    for above in ancestors(engine, value.of):
        if isinstance(above, Type | Foreign) and getattr(above, "of", None) is getattr(want, "of", None):
            return tuple(substitute(values, given(value.of, value.arguments)) for values in above.arguments)
    return ()
