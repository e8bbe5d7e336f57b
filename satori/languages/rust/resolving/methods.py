# mypy: ignore-errors
"""Finds methods, fields and associated items: in impls, in traits, and behind `Deref`."""

from collections.abc import Iterator

from satori.graph.files import Definition
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Mark,
    Type,
    Value,
    Values,
    is_known,
    substitute,
    union,
)
from satori.languages.rust.resolving import library
from satori.languages.rust.resolving.impls import PROJECTION, Impls, arguments_of, is_projection, is_trait
from satori.languages.rust.resolving.modules import module_around
from satori.languages.rust.terms import BLANKET, METHOD, TRAIT
from satori.legacy.uses import CALLEE, END, TUPLE, TYPE, VALUE

METHODS = 0  # In place of a space: only functions that take `self`.
_MAX_DEREFS = 6


class Methods(Impls):
    def method(self, receivers: Values, name: str, where: Definition) -> Values:
        """Several receivers are the bounds of one value, or its types under different `cfg`s."""
        layers = list(self.derefs(receivers, where))
        for layer in layers:
            if found := self._method_of(tuple(filter(library.is_raw_pointer, layer)), name, where):
                return found
            if pointer := next((value for value in layer if library.is_pointer(value)), None):
                if library.is_pointers_own(pointer, name):
                    return (Foreign(name, (), pointer),)
            elif found := self._method_of(layer, name, where):
                return found
        # `impl Read for Pin<P>` only forwards, so the impls for a pointer come last.
        pointers = tuple(value for layer in layers for value in layer if library.is_pointer(value))
        if is_known(layers[-1]) and (found := self._method_of(pointers, name, where)):
            return found
        is_unknown = not is_known(layers[-1]) or layers[-1] == EXTERNAL
        if is_unknown and (found := self._extension_method(name, where)):
            return GUESSED, *found
        return self._not_ours(layers, name, where)

    def _method_of(self, layer: Values, name: str, where: Definition) -> Values:
        return union(self.associated(value, name, METHODS, where) for value in layer)

    def _not_ours(self, layers: list[Values], name: str, where: Definition) -> Values:
        """A type of the repository may still have it from a derive or a macro, so that is left open."""
        if name in library.OF_THREAD_LOCALS and is_known(layers[0]):
            return (Foreign(name, (), Foreign("LocalKey", (layers[0],))),)
        for value in (value for layer in layers for value in layer if not library.is_pointer(value)):
            if library.is_array(value) and name != "clone":  # The method is that of its slice, which comes next.
                continue
            if isinstance(value, Foreign) and value.name not in library.MARKERS:
                return (Foreign(name, (), value),)
            if name in library.GIVES_SELF and isinstance(value, Instance | Generic):
                return (Foreign(name, (), Foreign("Box", ((value,),))),)
            if name in library.OF_MOST_TYPES and isinstance(value, Instance | Generic):
                return (Foreign(name, (), Foreign()),)
            if (trait := self.foreign_trait(value, name, where)) is not None:
                return (Foreign(name, (), trait),)
        return NOT_KNOWN

    def foreign_trait(self, value: Value, name: str, where: Definition) -> Foreign | None:
        """The trait from outside whose provided method this is."""
        if name in library.ITERATING and is_known(item := self.associated(value, "Item", TYPE, where)):
            return Foreign("Iterator", (self.instances(item),))
        traits = [bound for bound in self.bounds(value, where) if isinstance(bound, Foreign)]
        return next((trait for trait in traits if trait.name not in library.MARKERS), None)

    def derefs(self, values: Values, where: Definition) -> Iterator[Values]:
        for _ in range(_MAX_DEREFS):
            yield values
            if not (values := self.settled(union(self._target(value, where) for value in values), where)):
                return

    def _target(self, value: Value, where: Definition) -> Values:
        if isinstance(value, Foreign):
            return library.pointee(value)
        if isinstance(value, Generic):
            return union(self._target(bound, where) for bound in self.bounds(value, where) if not is_trait(bound))
        impls = [impl for impl in self.impls_for(value) if "deref" in impl.scope.names]
        return self.instances(union(self._in_impl(impl, value, "Target", TYPE) for impl in impls))

    def field(self, owners: Values, name: str, where: Definition) -> Values:
        for layer in self.derefs(owners, where):
            for owner in layer:
                if isinstance(owner, Instance) and (found := self.bound(owner.of, name, END - 1, VALUE)):
                    return substitute(found, arguments_of(owner))
                if isinstance(owner, Foreign) and owner.name == TUPLE and name.isdecimal():
                    return self.nth(owner, int(name[:4]))
        return NOT_KNOWN

    def associated(self, value: Value, name: str, space: int, where: Definition) -> Values:
        """An inherent item wins over a trait's, and an impl's over the trait's default."""
        if isinstance(value, Mark) or value == Foreign():
            return ()
        impls = self.impls_for(value)
        if found := union(self._in_impl(impl, value, name, space) for impl in impls if not impl.scope.bases):
            return found
        for bound in self.bounds(value, where):
            if is_trait(bound) and (found := self._own(bound.of, name, space, arguments_of(bound), value)):
                return found
        for_traits = [] if is_trait(value) else [impl for impl in impls if impl.scope.bases]
        if isinstance(value, Foreign):  # Its own methods are not known, and a trait out of sight cannot hide them.
            for_traits = [impl for impl in for_traits if self._offers(impl, name) and self._in_sight(impl, where)]
        found = self._through_traits(for_traits, value, name, space)
        if len(found) > 1:
            found = (
                self._through_traits([i for i in for_traits if self._in_sight(i, where)], value, name, space) or found
            )
        found = found or self._through_traits(self._blankets(value, name, where), value, name, space)
        if not found and is_trait(value) and not value.is_self:  # `impl Other for dyn Trait`
            return self._through_traits([impl for impl in impls if self._in_sight(impl, where)], value, name, space)
        return found

    def _through_traits(self, impls: list[Definition], value: Value, name: str, space: int) -> Values:
        return union(
            self._in_impl(impl, value, name, space) or self._default(impl, value, name, space) for impl in impls
        )

    def _blankets(self, value: Value, name: str, where: Definition) -> list[Definition]:
        impls = [impl for impl in self.once(self._blankets_offering, name) if self._in_sight(impl, where)]
        subjects = (value, *self.bounds(value, where))
        return [impl for impl in impls if any(self.holds_for(impl, subject) for subject in subjects)]

    def _blankets_offering(self, name: str) -> tuple[Definition, ...]:
        impls = [impl for impl in self.kept(self.impls_keyed, BLANKET) if self._offers(impl, name)]
        return tuple(impl for impl in impls if not any(self.forwards(impl, trait) for trait in self.own_traits(impl)))

    def _offers(self, impl: Definition, name: str) -> bool:
        return any(name in holder.scope.names for holder in (impl, *self.own_traits(impl)))

    def _in_sight(self, impl: Definition, where: Definition) -> bool:
        return all(self.sees_trait(trait, where) for trait in self.own_traits(impl))

    def sees_trait(self, trait: Definition, where: Definition) -> bool:
        found = [self.look_up(trait.scope.name, where, where.scope.end - 1, TYPE)]
        scope: Definition | None = where
        while scope is not None and scope is not module_around(where).parent:
            unnamed = range(len(scope.scope.names.get("_", ())))
            found += [self.once(self.binding_value, scope, "_", position, TYPE) for position in unnamed]
            found.append(self.once(self.traits_of, scope))
            scope = scope.parent
        found.append(self.once(self.through_wildcards, module_around(where), "_", TYPE))
        return any(getattr(value, "of", None) is trait for values in found for value in values)

    def _extension_method(self, name: str, where: Definition) -> Values:
        """On an unknown receiver: that of a trait in sight which is there to add methods to others' types."""
        seen = [trait for trait in self.once(self._extension_traits, name) if self.sees_trait(trait, where)]
        if len(seen) != 1 or name in library.ITERATING:
            return ()
        impls = [impl for impl in self.once(self.impls_of, seen[0]) if name in impl.scope.names]
        if len(impls) == 1:
            return self._own(impls[0], name, METHODS, {}, Foreign())
        return self._own(seen[0], name, METHODS, {}, Instance(seen[0]))

    def _extension_traits(self, name: str) -> tuple[Definition, ...]:
        declared = [method for method in self.kept(self.definitions_named, name) if method.scope.flags & METHOD]
        traits = [method.parent for method in declared if method.parent and method.parent.scope.flags & TRAIT]
        subjects = {
            trait: [own for impl in self.once(self.impls_of, trait) for own in self.subject(impl)] for trait in traits
        }
        return tuple(trait for trait, own in subjects.items() if own and not any(isinstance(o, Instance) for o in own))

    def _in_impl(self, impl: Definition, value: Value, name: str, space: int) -> Values:
        known = self.applied_to(impl, value) if name in impl.scope.names else None
        return () if known is None else self._own(impl, name, space, known, value)

    def _default(self, impl: Definition, value: Value, name: str, space: int) -> Values:
        for trait in self.once(self.traits_of, impl):
            if is_trait(trait) and name in trait.of.scope.names and (known := self.applied_to(impl, value)) is not None:
                arguments = {generic: substitute(values, known) for generic, values in arguments_of(trait).items()}
                return self._own(trait.of, name, space, arguments, value)
        return ()

    def _own(self, holder: Definition, name: str, space: int, known: Known, receiver: Value) -> Values:
        found: list[Values] = []
        for member in self.bound(holder, name, END - 1, space or CALLEE) or ():
            if isinstance(member, Function):
                if space != METHODS or member.of.scope.flags & METHOD:
                    found.append((Function(member.of, receiver, tuple(known.items())),))
            elif space != METHODS:
                found.append(substitute(self.instance(member) if isinstance(member, Type) else (member,), known))
        return union(found)

    def settled(self, values: Values, where: Definition) -> Values:
        """With each `T::Item` replaced by what it is, now that nothing more will be learned of `T`."""
        if not any(map(is_projection, values)):
            return values
        return union(self.once(self._projected, value, where) for value in values) or NOT_KNOWN

    def _projected(self, value: Value, where: Definition) -> Values:
        if not is_projection(value):
            return (value,)
        name = value.name.removeprefix(PROJECTION)
        for owner in self.settled(value.arguments[0], where):
            if is_known(found := self.associated(owner, name, TYPE, where)):
                return self.settled(found, where)
            for bound in (owner, *self.bounds(owner, where)):
                if isinstance(bound, Foreign) and bound.arguments and name in ("Item", "Output", "Target"):
                    return library.element(bound) if name == "Item" else bound.arguments[-1]
        return NOT_KNOWN
