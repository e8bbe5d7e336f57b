"""Finds supertypes and inherited methods, across the repository's types and the platform's."""

from collections.abc import Hashable

from satori.extract.expressions import Defined
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, VALUE, VARIADIC
from satori.graph.files import Definition, Vertex
from satori.graph.resolving import members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    Foreign,
    Function,
    Generic,
    Instance,
    Slot,
    Type,
    Value,
    Values,
    given,
    substitute,
)
from satori.languages.java.lombok.generated import generated_methods
from satori.languages.java.neighbours import neighbour_of
from satori.languages.java.platform import OBJECT, listed_methods, platform_types
from satori.languages.java.terms import ARRAY, INTERFACE, STATIC

Class = Instance | Foreign  # A value of a class, an interface, an array or a primitive type.

SOME_FOREIGN = Foreign()  # Nothing is known of its class, except that it is not the repository's.

_MAX_BOUNDS = 4  # In a row: `A extends B, B extends C`.


def class_of(engine: Engine, values: Values) -> Class | None:
    """Return the first of the values that has a class, or None. A type variable counts as its bound."""
    for _ in range(_MAX_BOUNDS):
        for value in values:
            if type(value) is Instance:
                return value
            if type(value) is Foreign:
                return SOME_FOREIGN if value.owner else value
            if type(value) is Generic:
                break
        else:
            return None
        is_bounded = value.of.scope.generics.get(value.name)
        values = members.bounds(engine, value) if is_bounded else (OBJECT,)
    return None


def same_class(one: Class, other: Class) -> bool:
    if isinstance(one, Instance):
        return isinstance(other, Instance) and one.of is other.of
    return isinstance(other, Foreign) and one.name == other.name


def supertypes(engine: Engine, value: Class) -> tuple[Class, ...]:
    """Return a value as each class that it is, with the type arguments. Its own comes first, and Object last."""
    return engine.once(_supertypes, engine, value)


def _supertypes(engine: Engine, value: Class) -> tuple[Class, ...]:
    above: list[Value] = []
    if isinstance(value, Instance):
        known = given(value.of, value.arguments)
        for ancestor in members.ancestors(engine, value.of):
            above += substitute(engine.policy.instance(ancestor), known)
    elif listed := platform_types().get(value.name):
        for base in listed.bases:
            above += base.value(listed.given(value))
    line = [value, *(each for each in above if isinstance(each, Instance))]
    for each in above:
        if isinstance(each, Foreign):
            line += supertypes(engine, each)[:-1]
    return (*line, OBJECT)


def seen_as(engine: Engine, value: Class, other: Class) -> Class | None:
    """Return a value as one of the other's class, with the type arguments that it gives that. None if it is not one."""
    if same_class(value, other):
        return value
    return next((above for above in supertypes(engine, value) if same_class(above, other)), None)


def methods(engine: Engine, receiver: Instance, name: str, only_bases: bool) -> Values:
    """Return every overload that is not overridden. A Foreign comes last if a base from outside may have more."""
    line = supertypes(engine, receiver)
    if only_bases:
        line = line[1:]
    found: dict[Hashable, Value] = {}
    for holder in line:
        if not isinstance(holder, Instance):
            continue
        for method in own_methods(engine, holder, name, receiver):
            is_inherited = not (holder.of.scope.flags & INTERFACE and method.of.scope.flags & STATIC)
            if is_inherited or holder.of is receiver.of:
                found.setdefault(erasure(engine, method), method)
        if component := component_of(holder.of, name):
            found.setdefault((), Slot(component, receiver))
    if listed := platform_method(line, name):
        return *found.values(), listed
    if found and any(isinstance(above, Foreign) for above in line[:-1]):
        return *found.values(), Foreign(name)
    return tuple(found.values())


def own_methods(engine: Engine, holder: Instance | Type, name: str, receiver: Value | None = None) -> list[Function]:
    """Return the methods of a name that a type declares, and those that Lombok or another language makes for it."""
    neighbour = neighbour_of(engine, holder.of.source)
    found = [] if neighbour else declared_methods(holder, name, receiver)
    for method in (
        neighbour.methods_for_java(holder.of, name) if neighbour else generated_methods(engine, holder.of, name)
    ):
        found.append(Function(method, receiver, tuple(given(holder.of, holder.arguments).items())))
    return found


def declared_methods(holder: Instance | Type, name: str, receiver: Value | None = None) -> list[Function]:
    """Return the methods of a name in a type's own body."""
    known = tuple(given(holder.of, holder.arguments).items())
    return [
        Function(holder.of.source.definition(binding.value.scope), receiver, known)
        for binding in holder.of.scope.names.get(name, ())
        if binding.spaces == CALLEE and type(binding.value) is Defined
    ]


def component_of(record: Definition, name: str) -> Vertex | None:
    """Return a record's component, which stands for the accessor that the compiler makes of it."""
    for binding in record.scope.names.get(name, ()):
        if binding.spaces == VALUE | CALLEE and binding.symbol != NO_SYMBOL:
            return Vertex(record.source, binding.symbol)
    return None


def platform_method(line: tuple[Class, ...], name: str) -> Foreign | None:
    """Return the method of the first of these classes that the platform lists with one of this name."""
    for above in line:
        if isinstance(above, Foreign) and listed_methods(above, name):
            return Foreign(name, (), above)
    return None


def erasure(engine: Engine, method: Function) -> tuple[Hashable, ...]:
    """Return a key that is equal for a method and one that it overrides, if both are seen from the heir."""
    scope = method.of.scope
    keys = [erased(engine, overloads.parameter(engine, method, at)) for at in range(len(scope.parameters))]
    if keys and scope.flags & VARIADIC:
        keys[-1] = (keys[-1],)
    return tuple(keys)


def erased(engine: Engine, values: Values) -> Hashable:
    """Return a key for a class without its type arguments. An array's is a tuple that holds its element's."""
    found = class_of(engine, values) or OBJECT
    if isinstance(found, Instance):
        return found.of
    return (erased(engine, found.arguments[0]),) if found.name == ARRAY else found.name
