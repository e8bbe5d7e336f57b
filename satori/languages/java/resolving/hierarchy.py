# mypy: ignore-errors
"""Supertypes and inherited members, across the repository's types and the platform's."""

from collections.abc import Hashable

from msgspec.structs import replace

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Slot,
    Super,
    Type,
    Value,
    Values,
    given,
    substitute,
)
from satori.languages.java.resolving.packages import Packages
from satori.languages.java.resolving.platform import OBJECT, platform_types
from satori.languages.java.terms import ARRAY, INTERFACE, STATIC
from satori.legacy.uses import CALLEE, DEFINITION, TYPE, VALUE, VARIADIC

Class = Instance | Foreign  # A value of a type that has been named.

_MAX_BOUNDS = 4  # In a row: `A extends B, B extends C`.
_MAX_NESTING = 5  # Of type arguments. Unchecked, each step through a `Pair<T, T>` would double a type's size.


def same_class(one: Value, other: Value) -> bool:
    if isinstance(one, Instance):
        return isinstance(other, Instance) and one.of is other.of
    return isinstance(one, Foreign) and isinstance(other, Foreign) and one.name == other.name


class Hierarchy(Packages):
    implicit_self = True

    def class_of(self, values: Values) -> Class | None:
        """A type variable counts as its bound. None if it is not known."""
        for _ in range(_MAX_BOUNDS):
            value = next((value for value in values if isinstance(value, Instance | Foreign | Generic)), None)
            if not isinstance(value, Generic):
                return Foreign() if isinstance(value, Foreign) and value.owner else value
            bound = value.of.scope.generics.get(value.name)
            values = self.evaluate(bound, value.of, value.of.scope.start, VALUE) if bound else (OBJECT,)
        return None

    def result(self, site: Site) -> Values:
        return _shallow(super().result(site))

    def _ancestors(self, of: Definition) -> Values:
        return _shallow(super()._ancestors(of))

    def supertypes(self, value: Class) -> tuple[Class, ...]:
        """Itself first and Object last, each with its type arguments."""
        return self.once(self._supertypes, value)

    def _supertypes(self, value: Class) -> tuple[Class, ...]:
        above: Values = ()
        if isinstance(value, Instance):
            known = given(value.of, value.arguments)
            above = sum((substitute(self.instance(each), known) for each in self.ancestors(value.of)), above)
        elif listed := platform_types().get(value.name):
            above = sum((base.value(listed.given(value)) for base in listed.bases), above)
        line = [value, *(each for each in above if isinstance(each, Instance))]
        line += [higher for each in above if isinstance(each, Foreign) for higher in self.supertypes(each)[:-1]]
        return (*line, OBJECT)

    def seen_as(self, value: Class, other: Class) -> Class | None:
        """With the type arguments that it gives that class. None if it is not known to be one."""
        if same_class(value, other):
            return value
        return next((above for above in self.supertypes(value) if same_class(above, other)), None)

    def in_type(self, scope: Definition, name: str, at: int, space: int, directly: bool) -> Values | None:
        """The variables of an initializer block are bound in its class, for the length of that block."""
        own = None if space == CALLEE else self.bound(scope, name, at, space)
        return own or super().in_type(scope, name, at, space, directly)

    def member(self, owner: Value, name: str, space: int) -> Values:
        if isinstance(owner, Generic):
            bound = self.class_of((owner,))
            return self.member(bound, name, space) if bound else NOT_KNOWN
        return super().member(owner, name, space)

    def find_member(self, owner: Instance | Type | Super, name: str, space: int) -> Values | None:
        if space != CALLEE:
            found = super().find_member(owner, name, space)
            return found and _shallow(found)
        if isinstance(owner, Super):
            receiver = Instance(owner.of, exact=True)
        else:
            receiver = Instance(owner.of, owner.arguments, exact=isinstance(owner, Instance) and owner.exact)
        return self.once(self._methods, receiver, name, isinstance(owner, Super)) or None

    def _methods(self, receiver: Instance, name: str, only_bases: bool) -> Values:
        """Every overload that is not overridden. A Foreign comes last if a base from outside may have more."""
        line = self.supertypes(receiver)[only_bases:]
        found: dict[Hashable, Value] = {}
        for holder in (above for above in line if isinstance(above, Instance)):
            for method in self.declared(holder, name, receiver):
                if holder.of is receiver.of or not _is_static_in_interface(method):
                    found.setdefault(self.erasure(method), method)
            if component := component_of(holder.of, name):
                found.setdefault((), Slot(component, receiver))
        if outside := _platform_method(line, name):
            return *found.values(), outside
        if found and any(isinstance(above, Foreign) for above in line[:-1]):
            return *found.values(), Foreign(name)
        return tuple(found.values())

    def declared(self, holder: Instance | Type, name: str, receiver: Value | None = None) -> list[Function]:
        """The methods of that name in the type's own body."""
        known, source = tuple(given(holder.of, holder.arguments).items()), holder.of.source
        written = (binding.value for binding in holder.of.scope.names.get(name, ()) if binding.spaces == CALLEE)
        return [Function(source.definition(value[1]), receiver, known) for value in written if value[0] == DEFINITION]

    def erasure(self, method: Function) -> tuple[Hashable, ...]:
        """Equal for a method and one that it overrides, if both are seen from the heir."""
        erased = [self.erased(self.parameter(method, at)) for at in range(len(method.of.scope.parameters))]
        return (*erased[:-1], (erased[-1],)) if erased and method.of.scope.flags & VARIADIC else tuple(erased)

    def erased(self, values: Values) -> Hashable:
        found = self.class_of(values) or OBJECT
        if isinstance(found, Instance):
            return found.of
        return (self.erased(found.arguments[0]),) if found.name == ARRAY else found.name

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        if space == CALLEE:
            return (_platform_method(self.supertypes(owner), name) or Foreign(name, (), owner),)
        if owner.name == ARRAY:
            return (Foreign("int"),)
        if (listed := platform_types().get(owner.name)) and name in listed.methods:
            return listed.methods[name][0].result.value({})
        return (Foreign(name),) if space == TYPE or name in platform_types() else EXTERNAL

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        """With nothing for `?`, a type parameter stays itself, and so keeps its bound."""
        return super().apply(generic, tuple(() if values == NOT_KNOWN else values for values in arguments))

    def element(self, value: Value) -> Values:
        found = self.class_of((value,))
        if found and not same_class(found, Foreign(ARRAY)):
            found = self.seen_as(found, Foreign("Iterable"))
        return (found.arguments[0] if found and found.arguments else ()) or NOT_KNOWN


def _shallow(values: Values, levels: int = _MAX_NESTING) -> Values:
    return tuple(
        replace(value, arguments=tuple(_shallow(inner, levels - 1) if levels else () for inner in value.arguments))
        if isinstance(value, Type | Instance | Foreign) and value.arguments
        else value
        for value in values
    )


def _is_static_in_interface(method: Function) -> bool:
    return bool(method.of.scope.flags & STATIC and method.of.parent and method.of.parent.scope.flags & INTERFACE)


def component_of(record: Definition, name: str) -> Vertex | None:
    """It stands for the accessor that the compiler makes of it."""
    bindings = (binding for binding in record.scope.names.get(name, ()) if binding.spaces == VALUE | CALLEE)
    return next((Vertex(record.source, binding.symbol) for binding in bindings if binding.symbol != NO_SYMBOL), None)


def _platform_method(line: tuple[Class, ...], name: str) -> Foreign | None:
    """Its owner is the nearest of these that is listed with such a method."""
    for above in line:
        if isinstance(above, Foreign) and (listed := platform_types().get(above.name)) and name in listed.methods:
            return Foreign(name, (), above)
    return None
