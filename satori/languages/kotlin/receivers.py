"""Finds the implicit receivers of a place, and the members that a receiver has."""

from collections.abc import Hashable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from satori.extract.expressions import last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, CLASS, FUNCTION, VALUE
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.resolving import calls, members, names, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Slot,
    Super,
    Type,
    Value,
    Values,
    given,
    own_generics,
    substitute,
    union,
)
from satori.languages.java.callees import is_accessible
from satori.languages.java.hierarchy import Class, own_methods
from satori.languages.java.terms import ARRAY, INTERFACE, STATIC
from satori.languages.kotlin import lambdas
from satori.languages.kotlin.packages import Declared, declared_in
from satori.languages.kotlin.project import is_script
from satori.languages.kotlin.subtyping import FUNCTION_TYPES, classes_of, singleton, supertypes
from satori.languages.kotlin.terms import DATA, ENUM, EXTENDS, HIDDEN, LAMBDA, OBJECT, THIS, Expected, Header


class Kind(Enum):
    OWN = auto()  # Of a class, an extension or a lambda, so that `this` can name it.
    PERHAPS = auto()  # Of a lambda of which it is not known whether it has one.
    UNNAMED = auto()  # A class's static members and its companions, or a context.


class Receiver(NamedTuple):
    values: Values
    scope: Definition
    kind: Kind = Kind.OWN


class Method(NamedTuple):
    function: Function
    optional: tuple[int, ...]  # The parameters with a default, which an override inherits.


def implicit(engine: Engine, where: Definition, at: int) -> Iterator[Receiver]:
    """Yield the receivers of a place from the innermost outwards."""
    scope: Definition | None = where
    casts: Values = ()
    is_cut_off = False  # A nested class has no instance of the class around it.
    while scope is not None and scope.parent is not None:
        facts = scope.scope
        if THIS in facts.names:
            casts += names.bound(engine, scope, THIS, at, VALUE) or ()
        for receiver in engine.once(_own_receivers, engine, scope):
            if receiver.kind is Kind.OWN and is_cut_off and not facts.flags & OBJECT:
                continue
            if casts and receiver.kind is not Kind.UNNAMED:
                receiver, casts = Receiver(union((casts, receiver.values)), scope), ()
            yield receiver
        is_cut_off = is_cut_off or (facts.kind == CLASS and bool(facts.flags & STATIC))
        scope = scope.parent
    if is_script(where.source):  # Whoever runs it gives it one, as Gradle gives its `Project`.
        yield Receiver(NOT_KNOWN, where.source.module, Kind.PERHAPS)


def _own_receivers(engine: Engine, of: Definition) -> tuple[Receiver, ...]:
    scope = of.scope
    found = []
    if scope.kind == CLASS:
        line = [of, *(each.of for each in members.ancestors(engine, of) if isinstance(each, Type))]
        companions = (single for each in line if (single := singleton(each)) and single not in (each, of))
        found = [Receiver((Instance(of, own_generics(of)),), of), Receiver((Type(of, is_self=True),), of, Kind.UNNAMED)]
        return *found, *(Receiver((Instance(each),), of, Kind.UNNAMED) for each in companions)
    if scope.kind == FUNCTION and scope.flags & EXTENDS:
        found.append(Receiver(overloads.parameter(engine, Function(of), 0), of))
    elif scope.flags & LAMBDA:
        shape = lambdas.expected_shape(engine, of)
        if shape is None or shape.receiver:
            found.append(Receiver(shape.receiver, of) if shape else Receiver(NOT_KNOWN, of, Kind.PERHAPS))
    for context in header_of(of).contexts:
        found.append(Receiver(engine.evaluate(context, of, scope.start, VALUE), of, Kind.UNNAMED))
    return tuple(found)


def this(engine: Engine, where: Definition, at: int, label: str = "") -> Values:
    """Return `this` or `this@label`. Within a lambda of unknown shape, plain `this` is only probably the outer one."""
    marks: Values = ()
    for receiver in implicit(engine, where, at):
        if receiver.kind is Kind.UNNAMED or (label and label != _label_of(receiver.scope)):
            continue
        if receiver.kind is Kind.OWN:
            return *receiver.values, *marks
        if label:
            break
        marks = (GUESSED,)
    return NOT_KNOWN


def _label_of(of: Definition) -> str:
    target = of.scope.subject
    site = of.source.call_ending(target.call) if type(target) is Expected else None
    return last_name(site.expression) if site else of.scope.name


def header_of(of: Definition) -> Header:
    extra = of.scope.extra
    return extra if type(extra) is Header else Header()


def holders(engine: Engine, receiver: Values) -> list[tuple[Class, Value | None]]:
    """Return the classes in which a receiver's members are looked for, each with the value that it is called on.

    That is None for the static members of a class that is named. A `Type` that `is_self` has no others.
    """
    found: list[tuple[Class, Value | None]] = []
    for value in receiver:
        if type(value) is Type:
            found += ((each, None) for each in supertypes(engine, Instance(value.of)) if isinstance(each, Instance))
        if type(value) is Type and value.is_self:
            continue
        for each in classes_of(engine, (value,)):
            line = supertypes(engine, each)
            if type(value) is Super:
                found += ((above, Instance(value.of, exact=True)) for above in line[1:])
            else:
                found += ((above, each) for above in line)
    return found


def methods(engine: Engine, receiver: Values, name: str, user: ParsedFile) -> list[Method]:
    """Return a receiver's functions of a name that nothing overrides. They include its member extensions."""
    found = engine.once(_methods, engine, receiver, name)
    return [each for each in found if is_accessible(each.function.of, user) or _is_neither(each.function.of)]


def _is_neither(of: Definition) -> bool:
    return of.source.language not in ("java", "kotlin")


def _methods(engine: Engine, receiver: Values, name: str) -> tuple[Method, ...]:
    found: dict[Hashable, Method] = {}
    for holder, called_on in holders(engine, receiver):
        if not isinstance(holder, Instance):
            continue
        known = tuple(given(holder.of, holder.arguments).items())
        for of in functions_of(engine, holder.of, name):
            if bool(of.scope.flags & STATIC) != (called_on is None) and not _is_neither(of):
                continue
            function = Function(of, called_on, known)
            method = Method(function, tuple(header_of(of).optional))
            key = erasure(engine, function)
            nearer = found.setdefault(key, method)
            if (
                nearer.function.of.parent is holder.of and nearer.function.of is not of
            ):  # They differ in type arguments.
                found[of] = method
            elif nearer is not method:
                is_better = _replaces(engine, of, nearer.function.of)
                found[key] = Method(function if is_better else nearer.function, nearer.optional or method.optional)
    return tuple(found.values())


def _replaces(engine: Engine, later: Definition, first: Definition) -> bool:
    """Tell whether a method is run in place of one that was found first, through another base or a smart cast."""
    if later.parent is None or first.parent is None or members.is_subtype(engine, first.parent, later.parent):
        return False
    is_of_class = first.parent.scope.flags & INTERFACE and not later.parent.scope.flags & INTERFACE
    return bool(is_of_class) or members.is_subtype(engine, later.parent, first.parent)


def functions_of(engine: Engine, holder: Definition, name: str) -> list[Definition]:
    """Return the functions of a name that a type of any language declares itself."""
    if holder.source.language == "kotlin":
        found = (each.definition for each in declared_in(holder, name, CALLEE))
        return [of for of in found if of and not of.scope.flags & HIDDEN]
    return [each.of for each in own_methods(engine, Instance(holder), name)]


def erasure(engine: Engine, function: Function) -> tuple[Hashable, ...]:
    """Return a key that is equal for a function and one that it overrides, if both are seen from the heir."""
    keys: list[Hashable] = [is_extension(function.of)]
    for position in range(len(function.of.scope.parameters)):
        first = next(iter(classes_of(engine, overloads.parameter(engine, function, position))), Foreign())
        if isinstance(first, Instance):
            keys.append(first.of)
        else:
            keys.append(len(first.arguments) if first.name in FUNCTION_TYPES else first.name)
    return tuple(keys)


def is_extension(of: Definition) -> bool:
    return bool(of.scope.flags & EXTENDS) and of.source.language == "kotlin"


def property_of(engine: Engine, receiver: Values, name: str, user: ParsedFile | None) -> Values | None:
    """Return a property, a nested type or a getter of Java's, with its `Slot` last. Return None if there is none."""
    for holder, called_on in holders(engine, receiver):
        if isinstance(holder, Instance) and (found := _own_property(engine, holder.of, name, called_on, user)):
            slots = (Slot(each.vertex, called_on) for each in found if type(each) is Slot)
            values = tuple(each for each in found if type(each) is not Slot)
            return *(substitute(values, given(holder.of, holder.arguments)) or NOT_KNOWN), *slots
    return None


def _own_property(
    engine: Engine, of: Definition, name: str, called_on: Value | None, user: ParsedFile | None
) -> Values:
    if of.source.language != "kotlin":
        getter = name if name.startswith("is") else f"get{name[:1].upper()}{name[1:]}"
        spellings = (getter, f"get{name.upper()}") if called_on and name[:1].islower() else ()
        for each in (each for spelled in spellings for each in functions_of(engine, of, spelled)):
            if not each.scope.parameters:
                return *(calls.returned(engine, Function(each)) or NOT_KNOWN), Slot(each.vertex)
        return engine.of(of.source).policy.own_member(of, name, VALUE) or ()
    for declared in declared_in(of, name, VALUE):
        own = declared.definition
        is_class = own is not None and own.scope.kind == CLASS  # An inner one is both named and made on an instance.
        is_in_reach = called_on is None if declared.flags & STATIC else called_on is not None or is_class
        if not is_in_reach or (own and is_extension(own)) or (user and not declared.is_visible(user)):
            continue
        return with_slot(engine, declared)
    if name == "entries" and of.scope.flags & ENUM and called_on is None:
        return (Foreign("List", ((Instance(of),),)),)
    return ()


def with_slot(engine: Engine, declared: Declared) -> Values:
    """Return a variable's value, and last the property that it is."""
    values = tuple(each for each in declared.values(engine, VALUE) if type(each) is not Slot) or NOT_KNOWN
    symbol = declared.binding.symbol
    return values if symbol == NO_SYMBOL else (*values, Slot(Vertex(declared.scope.source, symbol)))


def generated_result(engine: Engine, receiver: Values, name: str) -> Values:
    """Return the result of a function that the compiler makes for a data class or an enum, or nothing."""
    for value in receiver:
        if type(value) is Type and name in ("values", "valueOf") and value.of.vertex.kind == "type":
            return (Instance(value.of),) if name == "valueOf" else (Foreign(ARRAY, ((Instance(value.of),),)),)
    for each in classes_of(engine, receiver) if name == "copy" else ():
        if isinstance(each, Instance) and each.of.source.language == "kotlin" and each.of.scope.flags & DATA:
            return (each,)
    return ()
