"""Finds methods, fields and associated items: in impls, in traits, and behind `Deref`."""

from collections.abc import Iterable, Iterator
from itertools import chain

from satori.extract.expressions import TUPLE
from satori.extract.uses import CALLEE, TYPE, VALUE
from satori.graph.files import Definition
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import instances
from satori.graph.resolving.names import binding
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
from satori.languages.rust import library
from satori.languages.rust.impls import (
    NAMELESS,
    PROJECTION,
    Impls,
    has_definition,
    is_projection,
    is_trait,
    type_arguments,
)
from satori.languages.rust.names import Names
from satori.languages.rust.project import module_around
from satori.languages.rust.terms import METHOD, TRAIT

_METHODS = 0  # Given in place of a space, it finds only the functions that take `self`.
_MAX_DEREFS = 6


class Methods:
    def __init__(self, engine: Engine, names: Names, impls: Impls) -> None:
        self.engine = engine
        self.names = names
        self.impls = impls

    # What follows a dot

    def method(self, receivers: Values, name: str, where: Definition) -> Values:
        """Find `receiver.name()`. Several receivers are one value's bounds, or its types under different `cfg`s."""
        steps = list(self.autoderef(receivers, where))
        for step in steps:
            if found := self.method_of(tuple(filter(library.is_raw_pointer, step)), name, where):
                return found
            if pointer := next(filter(library.is_pointer, step), None):
                if library.is_method_of_pointer(pointer, name):
                    return (Foreign(name, (), pointer),)
            elif found := self.method_of(step, name, where):
                return found
        last = steps[-1]
        # `impl Read for Pin<P>` only forwards, so the impls for a pointer come last.
        pointers = tuple(filter(library.is_pointer, chain.from_iterable(steps)))
        if is_known(last) and (found := self.method_of(pointers, name, where)):
            return found
        if (not is_known(last) or last == EXTERNAL) and (found := self._extension_method(name, where)):
            return GUESSED, *found
        return self._library_method(steps, name, where)

    def method_of(self, receivers: Values, name: str, where: Definition) -> Values:
        """Find a method of these very types, without following `Deref`."""
        return union([self.associated(value, name, _METHODS, where) for value in receivers])

    def _extension_method(self, name: str, where: Definition) -> Values:
        """Guess the method of an unknown receiver, if only one extension trait in sight has it."""
        seen = [trait for trait in self.engine.once(self._extension_traits, name) if self.sees_trait(trait, where)]
        if len(seen) != 1 or name in library.ITERATING:
            return ()
        trait = seen[0]
        impls = [impl for impl in self.impls.of_trait(trait) if name in impl.scope.names]
        if len(impls) == 1:
            return self._item(impls[0], name, _METHODS, {}, NAMELESS)
        return self._item(trait, name, _METHODS, {}, Instance(trait))

    def _extension_traits(self, name: str) -> tuple[Definition, ...]:
        """Return the traits that have this method, and are implemented but for no type of the repository."""
        methods = [each for each in self.engine.files.definitions_named(name, "rust") if each.scope.flags & METHOD]
        traits = dict.fromkeys(each.parent for each in methods if each.parent and each.parent.scope.flags & TRAIT)
        return tuple(filter(self._is_extension_trait, traits))

    def _is_extension_trait(self, trait: Definition) -> bool:
        subjects = [own for impl in self.impls.of_trait(trait) for own in self.impls.subject(impl)]
        return bool(subjects) and not any(isinstance(own, Instance) for own in subjects)

    def _library_method(self, steps: list[Values], name: str, where: Definition) -> Values:
        """Take a method for the library's, or leave it open: a derive or a macro may have written it."""
        if name in library.OF_THREAD_LOCALS and is_known(steps[0]):
            return (Foreign(name, (), Foreign("LocalKey", (steps[0],))),)
        for value in chain.from_iterable(steps):
            # An array's methods are those of its slice, which comes next.
            if library.is_pointer(value) or (library.is_array(value) and name != "clone"):
                continue
            if isinstance(value, Foreign) and value.name not in library.MARKERS:
                return (Foreign(name, (), value),)
            if name in library.GIVES_SELF and isinstance(value, Instance | Generic):
                return (Foreign(name, (), Foreign("Box", ((value,),))),)
            if name in library.OF_MOST_TYPES and isinstance(value, Instance | Generic):
                return (Foreign(name, (), NAMELESS),)
            if trait := self._foreign_trait(value, name, where):
                return (Foreign(name, (), trait),)
        return NOT_KNOWN

    def _foreign_trait(self, value: Value, name: str, where: Definition) -> Foreign | None:
        """Return the trait from outside that provides a method."""
        if name in library.ITERATING:
            item = self.associated(value, "Item", TYPE, where)
            if is_known(item):
                return Foreign("Iterator", (instances(self.engine, item),))
        traits = [bound for bound in self.impls.bounds(value, where) if isinstance(bound, Foreign)]
        return next((trait for trait in traits if trait.name not in library.MARKERS), None)

    def field(self, owners: Values, name: str, where: Definition) -> Values:
        """Return the value of `owner.name`."""
        for owner in chain.from_iterable(self.autoderef(owners, where)):
            if isinstance(owner, Instance) and (found := self.names.bound(owner.of, name, VALUE)):
                return substitute(found, type_arguments(owner))
            if isinstance(owner, Foreign) and owner.name == TUPLE and name.isdecimal():
                return self.engine.policy.nth(owner, int(name[:4]))
        return NOT_KNOWN

    def autoderef(self, values: Values, where: Definition) -> Iterator[Values]:
        """Yield the values, and then what each further step of dereferencing makes of them."""
        for _ in range(_MAX_DEREFS):
            yield values
            values = self.normalized(union([self._deref(value, where) for value in values]), where)
            if not values:
                return

    def _deref(self, value: Value, where: Definition) -> Values:
        if isinstance(value, Foreign):
            return library.pointee(value)
        if isinstance(value, Generic):
            return union(self._deref(bound, where) for bound in self.impls.bounds(value, where) if not is_trait(bound))
        impls = [impl for impl in self.impls.for_value(value) if "deref" in impl.scope.names]
        return instances(self.engine, union(self._in_impl(impl, value, "Target", TYPE) for impl in impls))

    # Associated items

    def associated(self, value: Value, name: str, space: int, where: Definition) -> Values:
        """Find an item of a value's type. An inherent one wins over a trait's, and an impl's over a trait's default."""
        if isinstance(value, Mark) or value == NAMELESS:
            return ()
        impls = self.impls.for_value(value)
        if found := union(self._in_impl(impl, value, name, space) for impl in impls if not impl.scope.bases):
            return found
        for bound in self.impls.bounds(value, where):
            if is_trait(bound) and (found := self._item(bound.of, name, space, type_arguments(bound), value)):
                return found

        of_traits = [] if is_trait(value) else [impl for impl in impls if impl.scope.bases]
        if isinstance(value, Foreign):  # Its own methods are not known, and a trait out of sight cannot hide them.
            of_traits = self._in_sight([impl for impl in of_traits if self._offers(impl, name)], where)
        found = self._through_traits(of_traits, value, name, space)
        if len(found) > 1:
            found = self._through_traits(self._in_sight(of_traits, where), value, name, space) or found
        found = found or self._through_traits(self._blankets(value, name, where), value, name, space)
        if not found and is_trait(value) and not value.is_self:  # `impl Other for dyn Trait`
            return self._through_traits(self._in_sight(impls, where), value, name, space)
        return found

    def _through_traits(self, impls: list[Definition], value: Value, name: str, space: int) -> Values:
        return union(
            self._in_impl(impl, value, name, space) or self._provided(impl, value, name, space) for impl in impls
        )

    def _in_impl(self, impl: Definition, value: Value, name: str, space: int) -> Values:
        known = self.impls.match(impl, value) if name in impl.scope.names else None
        return () if known is None else self._item(impl, name, space, known, value)

    def _provided(self, impl: Definition, value: Value, name: str, space: int) -> Values:
        """Return the default that an impl's trait has for an item."""
        for trait in self.impls.traits_of(impl):
            if not is_trait(trait) or name not in trait.of.scope.names:
                continue
            known = self.impls.match(impl, value)
            if known is not None:
                arguments = {generic: substitute(values, known) for generic, values in type_arguments(trait).items()}
                return self._item(trait.of, name, space, arguments, value)
        return ()

    def _item(self, holder: Definition, name: str, space: int, known: Known, receiver: Value) -> Values:
        """Return an item that is written in an impl or a trait, with the holder's type parameters filled in."""
        found: list[Values] = []
        for item in self.names.bound(holder, name, CALLEE if space == _METHODS else space):
            if isinstance(item, Function):
                if space != _METHODS or item.of.scope.flags & METHOD:
                    found.append((Function(item.of, receiver, tuple(known.items())),))
            elif space != _METHODS:
                values = self.engine.policy.instance(item) if isinstance(item, Type) else (item,)
                found.append(substitute(values, known))
        return union(found)

    def _blankets(self, value: Value, name: str, where: Definition) -> list[Definition]:
        """Return the blanket impls in sight that give a value an item of this name."""
        impls = self._in_sight(self.engine.once(self._blankets_offering, name), where)
        subjects = (value, *self.impls.bounds(value, where))
        return [impl for impl in impls if any(self.impls.applies_to(impl, subject) for subject in subjects)]

    def _blankets_offering(self, name: str) -> tuple[Definition, ...]:
        offering = [impl for impl in self.impls.blankets() if self._offers(impl, name)]
        return tuple(
            impl
            for impl in offering
            if not any(self.impls.forwards(impl, trait) for trait in self.impls.own_traits(impl))
        )

    def _offers(self, impl: Definition, name: str) -> bool:
        return any(name in holder.scope.names for holder in (impl, *self.impls.own_traits(impl)))

    def _in_sight(self, impls: Iterable[Definition], where: Definition) -> list[Definition]:
        """Return the impls whose traits can be used at a place."""
        return [impl for impl in impls if all(self.sees_trait(trait, where) for trait in self.impls.own_traits(impl))]

    def sees_trait(self, trait: Definition, where: Definition) -> bool:
        """Tell whether a trait is in scope: by its name, by `use Trait as _`, or as that of an impl around here."""
        module = module_around(where)
        found = [self.names.look_up(trait.scope.name, where, where.scope.end - 1, TYPE)]
        scope: Definition | None = where
        while scope is not None and scope is not module.parent:
            unnamed = range(len(scope.scope.names.get("_", ())))
            found += [binding(self.engine, scope, "_", position, TYPE) for position in unnamed]
            found.append(self.impls.traits_of(scope))
            scope = scope.parent
        found.append(self.names.through_globs(module, "_", TYPE))
        return has_definition(tuple(chain.from_iterable(found)), trait)

    # Associated types

    def normalized(self, values: Values, where: Definition) -> Values:
        """Replace each `T::Item` by the type that it is. Call this once nothing more will be learned of `T`."""
        if not any(map(is_projection, values)):
            return values
        return union(self.engine.once(self._projected, value, where) for value in values) or NOT_KNOWN

    def _projected(self, value: Value, where: Definition) -> Values:
        if not is_projection(value):
            return (value,)
        name = value.name.removeprefix(PROJECTION)
        for owner in self.normalized(value.arguments[0], where):
            found = self.associated(owner, name, TYPE, where)
            if is_known(found):
                return self.normalized(found, where)
            for bound in (owner, *self.impls.bounds(owner, where)):
                if isinstance(bound, Foreign) and bound.arguments and name in ("Item", "Output", "Target"):
                    return library.element(bound) if name == "Item" else bound.arguments[-1]
        return NOT_KNOWN
