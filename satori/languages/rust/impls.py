"""Finds which `impl` blocks and traits apply to a type, and what that makes of their type parameters."""

from typing import TypeGuard

from satori.extract.expressions import FUNCTION_TYPE, TUPLE, last_name
from satori.extract.uses import CLASS, EXTENSION, VALUE, Use
from satori.graph.files import Definition
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import value_of_type
from satori.graph.resolving.values import (
    NOT_KNOWN,
    Foreign,
    Generic,
    Instance,
    Known,
    Mark,
    Type,
    Value,
    Values,
    given,
    own_generics,
    substitute,
    union,
)
from satori.languages.rust.terms import ALIAS, BLANKET, TRAIT, VARIANT, OuterBounds

PROJECTION = "::"  # Starts the `Foreign` name of `T::Item`, whose argument is `T`. It waits until `T` is filled in.
NAMELESS = Foreign()  # A value from outside the repository, of a type that is not known.

_INTEGERS = frozenset(f"{sign}{size}" for sign in "iu" for size in (8, 16, 32, 64, 128, "size"))


class Impls:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    # The impls for a type

    def subject(self, holder: Definition) -> Values:
        """Return a value of the type that an impl is for, or that an alias stands for."""
        return self.engine.once(self._subject, holder)

    def _subject(self, holder: Definition) -> Values:
        return value_of_type(self.engine, holder.scope.subject, holder, holder.scope.start)

    def self_type(self, where: Definition | None) -> Values:
        """Return what `Self` is at a place. Only in a trait may it be another type than the one that is written."""
        while where is not None and where.scope.kind != EXTENSION:
            if where.scope.kind == CLASS and not where.scope.flags & (ALIAS | VARIANT):
                return (Type(where, own_generics(where), is_self=bool(where.scope.flags & TRAIT)),)
            where = where.parent
        subject = self.subject(where) if where else NOT_KNOWN
        return tuple(Type(own.of, own.arguments) if isinstance(own, Instance) else own for own in subject)

    def for_value(self, value: Value) -> tuple[Definition, ...]:
        """Return the impls for a value's type, whatever their type arguments are. Blanket impls are left out."""
        if isinstance(value, Instance):
            return self.for_type(value.of)
        return self.engine.kept(self._keyed, value.name) if isinstance(value, Foreign) and value.name else ()

    def for_type(self, of: Definition) -> tuple[Definition, ...]:
        """Return the impls for a type of the repository, also those for an alias of it in its own module."""
        return self.engine.once(self._for_type, of)

    def _for_type(self, of: Definition) -> tuple[Definition, ...]:
        impls = (impl for name in (of.scope.name, *self.aliases_of(of)) for impl in self.engine.kept(self._keyed, name))
        return tuple(impl for impl in impls if has_definition(self.subject(impl), of))

    def blankets(self) -> tuple[Definition, ...]:
        """Return every `impl<T> Trait for T`."""
        return self.engine.kept(self._keyed, BLANKET)

    def _keyed(self, key: str) -> tuple[Definition, ...]:
        sites = self.engine.files.sites_named(key, Use.EXTENDED)
        return tuple(site.where for site in sites if site.source.language == "rust")

    def aliases_of(self, of: Definition) -> list[str]:
        """Return the names of the aliases that a type has in its own module."""
        return self.engine.kept(_aliases_in, of.parent).get(of.scope.name, []) if of.parent else []

    # Traits

    def of_trait(self, trait: Definition) -> tuple[Definition, ...]:
        """Return the impls of a trait."""
        return self.engine.once(self._of_trait, trait)

    def _of_trait(self, trait: Definition) -> tuple[Definition, ...]:
        sites = self.engine.files.sites_named(trait.scope.name, Use.BASE)
        impls = (site.where for site in sites if site.source.language == "rust" and site.where.scope.kind == EXTENSION)
        return tuple(impl for impl in impls if trait in self.own_traits(impl))

    def traits_of(self, holder: Definition) -> Values:
        """Return the trait of an impl, or the supertraits of a trait."""
        return self.engine.once(self._traits_of, holder)

    def _traits_of(self, holder: Definition) -> Values:
        scope = holder.scope
        return union(value_of_type(self.engine, base, holder, scope.start) for base in scope.bases)

    def own_traits(self, holder: Definition) -> list[Definition]:
        """Return those of `traits_of` that the repository defines."""
        return [trait.of for trait in self.traits_of(holder) if is_trait(trait)]

    def implements_method(self, method: Definition, declared: Definition) -> bool:
        """Tell whether a method is in an impl of the trait that declares another."""
        impl = method.parent
        return impl is not None and impl.scope.kind == EXTENSION and declared.parent in self.own_traits(impl)

    def bounds(self, value: Value, where: Definition | None = None) -> Values:
        """Return the traits of a type parameter or a trait object, with their supertraits. A concrete type has none.

        With `where`, the `where` clauses around that place count too.
        """
        if not isinstance(value, Generic):
            return self._with_supertraits([value]) if is_trait(value) else ()
        found = [self._declared_bounds(value)]
        while where is not None and where is not value.of:
            clause = where.scope.extra
            if isinstance(clause, OuterBounds) and value.name in clause.by_name:
                found.append(self.engine.evaluate(clause.by_name[value.name], where, where.scope.start, VALUE))
            where = where.parent
        return self._with_supertraits([bound for bound in union(found) if isinstance(bound, Instance | Foreign)])

    def _declared_bounds(self, generic: Generic) -> Values:
        return self.engine.once(members.bounds, self.engine, generic)

    def _with_supertraits(self, traits: list[Value]) -> Values:
        seen = {getattr(trait, "of", trait) for trait in traits}
        for trait in traits:
            if not is_trait(trait):
                continue
            for above in substitute(self.traits_of(trait.of), type_arguments(trait)):
                key = getattr(above, "of", above)
                if key not in seen:
                    seen.add(key)
                    traits.append(above)
        return tuple(traits)

    # Whether an impl applies

    def match(self, impl: Definition, value: Value) -> Known | None:
        """Return what an impl's type parameters are for a value, or None if the impl is for another type."""
        known: Known = {}
        return known if any(matches(want, value, known) for want in self.subject(impl)) else None

    def applies_to(self, impl: Definition, value: Value) -> bool:
        """Tell whether a value has the impl's type, and meets its bounds as far as they are the repository's traits."""
        known = self.match(impl, value)
        return known is not None and all(
            isinstance(each, Mark) or each == NAMELESS or self.engine.once(self._implementations, each, bound.of)
            for generic, values in known.items()
            for bound in self._declared_bounds(generic)
            if is_trait(bound)
            for each in values
        )

    def _implementations(self, value: Value, trait: Definition) -> tuple[Definition, ...]:
        """Return the impls by which a value has a trait, or the trait itself if that is among the value's bounds."""
        if has_definition(self.bounds(value), trait):
            return (trait,)
        impls = [impl for impl in (*self.for_value(value), *self.blankets()) if trait in self.own_traits(impl)]
        return tuple(impl for impl in impls if not self.forwards(impl, trait) and self.applies_to(impl, value))

    def forwards(self, impl: Definition, trait: Definition) -> bool:
        """Tell whether an impl only hands a trait on, as `impl<T: Read> Read for &mut T` does."""
        generics = [own for own in self.subject(impl) if isinstance(own, Generic)]
        return any(has_definition(self.bounds(generic), trait) for generic in generics)


def _aliases_in(module: Definition) -> dict[str, list[str]]:
    """Return the names of a module's type aliases, by the name of the type that each stands for."""
    found: dict[str, list[str]] = {}
    for other in module.source.definitions():
        if other.parent is module and other.scope.flags & ALIAS:
            found.setdefault(last_name(other.scope.subject), []).append(other.scope.name)
    return found


def matches(want: Value, have: Value, known: Known) -> bool:
    """Tell whether a value may have a type, and add to `known` what that implies. What is unknown matches anything."""
    if isinstance(want, Generic):
        known.setdefault(want, (have,))
        return True
    if is_projection(want) or is_projection(have):
        return True
    if not isinstance(want, Instance | Foreign) or not isinstance(have, Instance | Foreign):
        return isinstance(want, Mark) or isinstance(have, Mark)
    return _has_same_head(want, have) and all(
        any(matches(inner, value, known) for inner in wanted for value in values)
        for wanted, values in zip(want.arguments, have.arguments, strict=False)
        if wanted and values
    )


def _has_same_head(want: Instance | Foreign, have: Instance | Foreign) -> bool:
    """Compare two types without their type arguments."""
    if isinstance(want, Instance) or isinstance(have, Instance):
        return getattr(want, "of", None) is getattr(have, "of", None)
    if have.name == want.name and want.name in (TUPLE, FUNCTION_TYPE):
        return len(have.arguments) == len(want.arguments)
    return have.name in (want.name, "") or (have.name == "{integer}" and want.name in _INTEGERS)


def has_definition(values: Values, of: Definition) -> bool:
    """Tell whether one of the values is this type or an instance of it."""
    return any(getattr(value, "of", None) is of for value in values)


def is_trait(value: Value) -> TypeGuard[Instance]:
    return isinstance(value, Instance) and bool(value.of.scope.flags & TRAIT)


def is_projection(value: Value) -> TypeGuard[Foreign]:
    return isinstance(value, Foreign) and value.name.startswith(PROJECTION)


def constructed(engine: Engine, written: Type) -> Values:
    """Return the value that a struct's or a variant's literal makes. A variant makes a value of its enum."""
    enum = written.of.parent
    return (Instance(enum),) if enum and written.of.scope.flags & VARIANT else engine.policy.instance(written)


def unknown_generics(*holders: Definition | None) -> Known:
    """Make each type parameter unknown. Left as it is, it would pass outside its item for a value of its bounds."""
    return {Generic(holder, name): NOT_KNOWN for holder in holders if holder for name in holder.scope.generics}


def type_arguments(value: Instance | Type) -> Known:
    """Return what each type parameter of a value's type stands for."""
    return unknown_generics(value.of) | given(value.of, value.arguments) if value.of.scope.generics else {}
