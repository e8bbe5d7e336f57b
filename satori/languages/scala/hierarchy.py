"""Finds members along the linearisation of a type, whichever language its bases are written in.

Several values for one expression are the parts of one type, as in `A with B`. They are no alternatives.
"""

from collections.abc import Hashable

from satori.extract.uses import CLASS, FUNCTION, TYPE, VALUE, Scope
from satori.graph.files import Definition, Vertex
from satori.graph.resolving import calls, evaluation, members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Super,
    Type,
    Value,
    Values,
    given,
    mentions_generic,
    own_generics,
    substitute,
    substitute_each,
    union,
)
from satori.languages.java.hierarchy import component_of, own_methods
from satori.languages.java.neighbours import MADE, made_method
from satori.languages.java.terms import ABSTRACT, PRIVATE
from satori.languages.scala.library_types import UNIVERSAL, function_type, scala_name
from satori.languages.scala.terms import ALIAS, ENUM, LAMBDA, OBJECT, PARAMETERLESS

_MAX_BOUNDS = 6  # In a row: `A <: B, B <: C`.


def has_flag(of: Definition, flag: int) -> bool:
    """Tell whether a definition is Scala's and has one of Scala's flags, whose numbers other languages use too."""
    return bool(of.scope.flags & flag) and of.source.language == "scala"


def is_method(value: Value) -> bool:
    return type(value) is Function and not has_flag(value.of, LAMBDA)


def is_abstract(of: Definition) -> bool:
    return bool(of.scope.flags & ABSTRACT)


def is_variable(member: Vertex) -> bool:
    return "var" in member.facts.signature.split()


def bases(engine: Engine, of: Definition) -> Values:
    """Return the bases with the last first, which makes the engine's order the linearisation."""
    found: list[Value] = []
    for written in reversed(of.scope.bases):
        for base in reversed(evaluation.value_of_type(engine, written, of, of.scope.start - 1)):
            if isinstance(base, Instance | Foreign):
                found.append(Type(base.of, base.arguments) if isinstance(base, Instance) else base)
    return tuple(found)


def this(engine: Engine, of: Definition) -> Values:
    """Return `this` in a class: an instance of it, and of its self type."""
    own = Instance(of, own_generics(of), exact=has_flag(of, OBJECT))
    if of.scope.subject is None:
        return (own,)
    return own, *evaluation.value_of_type(engine, of.scope.subject, of, of.scope.start - 1)


def class_around(where: Definition | None, name: str = "") -> Definition | None:
    while where is not None and (where.scope.kind != CLASS or name not in ("", where.scope.name)):
        where = where.parent
    return where


def companion(of: Definition) -> Definition | None:
    """Return a class's object, or an object's class."""
    for binding in of.parent.scope.names.get(of.scope.name, ()) if of.parent else ():
        number = getattr(binding.value, "scope", of.number)
        if number != of.number and (other := of.source.definition(number)).scope.kind == CLASS:
            return other
    return None


def member_of_this(engine: Engine, of: Definition, name: str, space: int) -> Values:
    found = select(engine, engine.once(this, engine, of), name, space)
    if (
        not found
        and has_flag(of, OBJECT)
        and (enum := companion(of))
        and has_flag(enum, ENUM)
        and name not in UNIVERSAL
    ):
        return _member(engine, Type(enum), name, space)
    if not found and space != TYPE and name in UNIVERSAL:
        return (Foreign(name, (), Foreign("Any")),)
    return found


def is_opaque(engine: Engine, of: Definition) -> bool:
    """Tell whether a scope is an anonymous class with a library's base, whose members hide names further out."""
    is_anonymous = of.scope.kind == CLASS and not of.scope.name
    return is_anonymous and library_type(engine, Instance(of)) is not None


def classes(engine: Engine, values: Values) -> list[Value]:
    """Return the values that have members. A type variable counts as its bound, and a method as its result."""
    found: list[Value] = []
    for _ in range(_MAX_BOUNDS):
        further: list[Value] = []
        for value in values:
            if type(value) is Generic:
                further += bounds(engine, value)
            elif type(value) is Function and is_method(value):
                further += calls.returned(engine, value)
            else:
                found.append(value)
        if not further:
            break
        values = tuple(further)
    return found


def bounds(engine: Engine, generic: Generic) -> Values:
    of = generic.of
    if has_flag(of, ALIAS) and generic.name == of.scope.name:
        return engine.once(_upper_bound, engine, of)
    return engine.once(members.bounds, engine, generic)


def _upper_bound(engine: Engine, of: Definition) -> Values:
    return engine.evaluate(of.scope.subject, of, of.scope.start, VALUE)


def select(engine: Engine, owners: Values, name: str, space: int) -> Values:
    """Return the member that a type of the repository gives a value, or nothing."""
    found: Values = ()
    for owner in owners if len(owners) == 1 and type(owners[0]) is Instance else classes(engine, owners):
        if isinstance(owner, Instance | Type | Super) and (own := _member(engine, owner, name, space)):
            found = _merged(engine, found, own) if found else own
    return (*found, GUESSED) if found and GUESSED in owners else found


def _member(engine: Engine, owner: members.Owner, name: str, space: int) -> Values:
    if type(owner) is Type and owner.of.source.language == "scala":  # It stands for its companion.
        own = members.own_member(engine, owner.of, name, space) if has_flag(owner.of, ENUM) else None
        if own is None and name == "values" and has_flag(owner.of, ENUM):
            return (Foreign("Array", ((Instance(owner.of),),)),)
        if own is None and name in ("valueOf", "fromOrdinal") and has_flag(owner.of, ENUM):
            return function_type((Instance(owner.of),), NOT_KNOWN)
        return own if own and not is_method(own[0]) else ()
    found = engine.once(inherited, engine, owner.of, name, space, type(owner) is Super)
    return found and substitute_each(found, *members.viewpoint(owner))


def _merged(engine: Engine, earlier: Values, later: Values) -> Values:
    """Join what two parts of a type have under one name. The later wins, unless the earlier overrides it."""
    holders = [next((getattr(each, "of", None) for each in side), None) for side in (earlier, later)]
    one, other = (None if each is None else each.parent for each in holders)
    if one and other and one.source is not other.source and one.vertex.qualified == other.vertex.qualified:
        return *earlier, *later  # Each build has one of them.
    if one and other and one is not other and members.is_subtype(engine, one, other):
        earlier, later = later, earlier
    return _with_overloads(engine, list(later), earlier) if is_method(later[0]) else later


def inherited(engine: Engine, of: Definition, name: str, space: int, only_bases: bool) -> Values:
    """Return the first member of a name in the linearisation, and the overloads that the later types add."""
    own = () if only_bases else _declared(engine, of, name, space)
    if own and (space == TYPE or not is_method(own[0])):
        return own
    found = list(own)
    for holder in engine.once(_lineage, engine, of):
        if (
            name not in holder.of.scope.names
            and holder.of.source.language == "scala"
            and "_" not in holder.of.scope.names
        ):
            continue
        declared = [each for each in _declared(engine, holder.of, name, space) if not _is_private(each)]
        own = substitute_each(tuple(declared), given(holder.of, holder.arguments))
        if own and is_method(own[0]):
            found = list(_with_overloads(engine, found, own))
        elif own and not found:
            return own
    return tuple(found)


def _lineage(engine: Engine, of: Definition) -> tuple[Type, ...]:
    return tuple(each for each in members.ancestors(engine, of) if type(each) is Type)


def _is_private(value: Value) -> bool:
    return type(value) is Function and bool(value.of.scope.flags & PRIVATE)


def _declared(engine: Engine, of: Definition, name: str, space: int) -> Values:
    policy = engine.of(of.source).policy
    if of.source.language == "scala" or space == TYPE:
        return policy.own_member(of, name, space) or ()
    methods = tuple(own_methods(engine, Instance(of), name))
    if of.source.language == "java" and component_of(of, name) and not methods:
        return (Function(engine.kept(_component_accessor, of, name)),)
    return methods or policy.own_member(of, name, VALUE) or ()


def _component_accessor(record: Definition, name: str) -> Definition:
    component = record.scope.names[name][0]
    return made_method(
        record, Scope(FUNCTION, MADE, component.at, component.at, name, returns=component.value), component.symbol
    )


def _with_overloads(engine: Engine, found: list[Value], later: Values) -> Values:
    """Add the methods that none of those found overrides. One with a body takes the place of an abstract one."""
    earlier = [(at, each) for at, each in enumerate(found) if type(each) is Function]
    for method in (each for each in later if type(each) is Function):
        same = next(((at, each) for at, each in earlier if have_one_signature(engine, each, method)), None)
        if same is None:
            found.append(method)
        elif is_abstract(same[1].of) and not is_abstract(method.of):
            found[same[0]] = method
    return tuple(found)


def have_one_signature(engine: Engine, one: Function, other: Function) -> bool:
    """Tell whether one method may override the other. A type variable may stand for anything."""
    count = len(one.of.scope.parameters)
    if one.of is other.of or count != len(other.of.scope.parameters):
        return one.of is other.of
    for position in range(count):
        own, theirs = (_erased(overloads.parameter(engine, each, position)) for each in (one, other))
        if own and theirs and own != theirs:
            return False
    return True


def _erased(values: Values) -> Hashable:
    first = values[0] if values else None
    return first.of if type(first) is Instance else scala_name(first) if type(first) is Foreign else None


def missing(engine: Engine, owners: Values, name: str, space: int) -> Values:
    """Return a member that no type of the repository has: a library's, or one of which nothing is known."""
    found = classes(engine, owners)
    if space == TYPE:
        return (Foreign(name),)
    libraries = [each for owner in found if (each := library_type(engine, owner))]
    if libraries:
        first, last = libraries[0], libraries[-1]
        is_applied = not last.name and not first.arguments  # They are the `F` and the `A` of `F[A]`.
        member = Foreign(name, (), Foreign(first.name, last.arguments, first.owner) if is_applied else first)
        return (member, GUESSED) if GUESSED in found else (member,)
    if name in UNIVERSAL and UNKNOWN not in found:
        return (Foreign(name, (), Foreign("Any")),)
    return NOT_KNOWN


def library_type(engine: Engine, value: Value) -> Foreign | None:
    """Return a value as one of a library's type. Of several such bases, one with type arguments says the most."""
    if type(value) is Foreign:
        return value
    if not isinstance(value, Instance | Super):
        return None
    above = [each for each in members.ancestors(engine, value.of) if type(each) is Foreign]
    above = [each for each in above if each.name not in ("AnyVal", "Object", "Any", "Serializable")]
    best = next((each for each in reversed(above) if each.arguments), above[-1] if above else None)
    found = substitute((best,), members.viewpoint(value)[0])[0] if best else None
    return found if isinstance(found, Foreign) else None


def concrete(engine: Engine, values: Values, receiver: Value | None, where: Definition, depth: int = 1) -> Values:
    """Replace each abstract type by what it is in the receiver, or else in a class around the place of its use."""
    if not mentions_generic(values):
        return values
    known = {}
    for generic in _abstract_types(values):
        holder = generic.of.parent
        for owner in (receiver, *engine.once(_enclosing, engine, where)):
            if holder and type(owner) is Instance and members.is_subtype(engine, owner.of, holder):
                known[generic] = evaluation.instances(engine, _member(engine, owner, generic.name, TYPE))
                if known[generic] != (generic,):
                    break
        for left in known.get(generic, (generic,))[:1] if depth else ():  # Its bound may be abstract in turn.
            above = bounds(engine, left) if type(left) is Generic else ()
            if (settled := concrete(engine, above, receiver, where, depth - 1)) != above:
                known[generic] = settled
    return substitute(values, {generic: own for generic, own in known.items() if own})


def _abstract_types(values: Values) -> list[Generic]:
    found = []
    for value in values:
        if type(value) is Generic and has_flag(value.of, ALIAS) and value.name == value.of.scope.name:
            found.append(value)
        found += [each for inner in getattr(value, "arguments", ()) for each in _abstract_types(inner)]
    return found


def _enclosing(engine: Engine, where: Definition) -> Values:
    own = class_around(where)
    if own is None or own.parent is None:
        return ()
    return union((engine.once(this, engine, own)[::-1], engine.once(_enclosing, engine, own.parent)))


def takes_arguments(method: Function) -> bool:
    return not has_flag(method.of, PARAMETERLESS)
