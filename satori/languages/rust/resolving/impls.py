# mypy: ignore-errors
"""Which `impl` blocks apply to a type, and what they make of their type parameters."""

from typing import TypeGuard

from satori.graph.files import Definition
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
    substitute,
    union,
)
from satori.languages.rust.resolving.names import Names
from satori.languages.rust.terms import ALIAS, BLANKET, TRAIT, VARIANT
from satori.legacy.uses import CLASS, EXTENSION, FUNCTION_TYPE, MODULE, TUPLE, TYPE, VALUE, Use, last_name

PROJECTION = "::"  # Starts the Foreign name of `T::Item`, whose argument is `T`. It waits until `T` is filled in.
INTEGERS = frozenset(f"{sign}{size}" for sign in "iu" for size in (8, 16, 32, 64, 128, "size"))


class Impls(Names):
    has_extensions = True

    def instance(self, of_type: Value) -> Values:
        """An alias is kept until a value of it is wanted, since imports and literals name the alias itself."""
        if isinstance(of_type, Type) and of_type.of.scope.flags & ALIAS:
            return substitute(self.subject(of_type.of), arguments_of(of_type))
        return super().instance(of_type)

    def _subject(self, extension: Definition) -> Values:
        return self.instances(self.evaluate(extension.scope.subject, extension, extension.scope.start, TYPE))

    def self_type(self, where: Definition | None) -> Values:
        """Only in a trait may `Self` be another type than the one that is written."""
        while where is not None and where.scope.kind != EXTENSION:
            if where.scope.kind == CLASS and not where.scope.flags & (ALIAS | VARIANT):
                generics = tuple((Generic(where, name),) for name in where.scope.generics)
                return (Type(where, generics, bool(where.scope.flags & TRAIT)),)
            where = where.parent
        subject = self.subject(where) if where else NOT_KNOWN
        return tuple(Type(own.of, own.arguments) if isinstance(own, Instance) else own for own in subject)

    def impls_for(self, value: Value) -> tuple[Definition, ...]:
        if isinstance(value, Instance):
            return self.once(self.extensions, value.of)
        return self.kept(self.impls_keyed, value.name) if isinstance(value, Foreign) and value.name else ()

    def extensions(self, of: Definition) -> tuple[Definition, ...]:
        """Also those that are written for an alias of it in its own module."""
        impls = (impl for name in (of.scope.name, *self.aliases_of(of)) for impl in self.kept(self.impls_keyed, name))
        return tuple(impl for impl in impls if any(getattr(own, "of", None) is of for own in self.subject(impl)))

    def aliases_of(self, of: Definition) -> list[str]:
        return self.kept(self._aliases_beside, of.parent).get(of.scope.name, []) if of.parent else []

    def _aliases_beside(self, module: Definition) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for other in module.source.definitions():
            if other.parent is module and other.scope.flags & ALIAS:
                found.setdefault(last_name(other.scope.subject), []).append(other.scope.name)
        return found

    def impls_keyed(self, key: str) -> tuple[Definition, ...]:
        sites = self.files.sites_named(key, Use.EXTENDED)
        return tuple(site.where for site in sites if site.source.language == "rust")

    def impls_of(self, trait: Definition) -> tuple[Definition, ...]:
        sites = self.files.sites_named(trait.scope.name, Use.BASE)
        impls = (site.where for site in sites if site.source.language == "rust" and site.where.scope.kind == EXTENSION)
        return tuple(impl for impl in impls if trait in self.own_traits(impl))

    def own_traits(self, holder: Definition) -> list[Definition]:
        """Those of `traits_of` that the repository defines."""
        return [trait.of for trait in self.once(self.traits_of, holder) if is_trait(trait)]

    def traits_of(self, holder: Definition) -> Values:
        """The trait of an impl, or the supertraits of a trait."""
        scope = holder.scope
        return union(self.instances(self.evaluate(base, holder, scope.start, TYPE)) for base in scope.bases)

    def with_supertraits(self, traits: Values) -> Values:
        found = list(traits)
        seen = {getattr(trait, "of", trait) for trait in found}
        for trait in found:
            if is_trait(trait):
                for above in substitute(self.once(self.traits_of, trait.of), arguments_of(trait)):
                    if (key := getattr(above, "of", above)) not in seen:
                        seen.add(key)
                        found.append(above)
        return tuple(found)

    def bounds(self, value: Value, where: Definition | None = None) -> Values:
        """The traits that are all that is known of it. Empty for a concrete type."""
        if not isinstance(value, Generic):
            return self.with_supertraits((value,)) if is_trait(value) else ()
        found = [self.once(self._declared_bounds, value)]
        while where is not None and where is not value.of:
            if where.scope.kind != MODULE and value.name in (where.scope.extra or ()):
                found.append(self.evaluate(where.scope.extra[value.name], where, where.scope.start, VALUE))
            where = where.parent
        return self.with_supertraits(tuple(bound for bound in union(found) if isinstance(bound, Instance | Foreign)))

    def _declared_bounds(self, generic: Generic) -> Values:
        return self.evaluate(generic.of.scope.generics[generic.name], generic.of, generic.of.scope.start, VALUE)

    def applied_to(self, impl: Definition, value: Value) -> Known | None:
        """What its type parameters are for this value. None if it is for another type."""
        known: Known = {}
        return known if any(self.matches(want, value, known) for want in self.subject(impl)) else None

    def matches(self, want: Value, have: Value, known: Known) -> bool:
        """What is not known matches anything."""
        if isinstance(want, Generic):
            known.setdefault(want, (have,))
            return True
        if is_projection(want) or is_projection(have):
            return True
        if not isinstance(want, Instance | Foreign) or not isinstance(have, Instance | Foreign):
            return isinstance(want, Mark) or isinstance(have, Mark)
        if not _same_head(want, have):
            return False
        pairs = zip(want.arguments, have.arguments, strict=False)
        return all(
            any(self.matches(inner, value, known) for inner in wanted for value in values)
            for wanted, values in pairs
            if wanted and values
        )

    def implements(self, value: Value, trait: Definition) -> tuple[Definition, ...]:
        """The impls by which it does, or the trait itself if that is among its bounds."""
        if any(getattr(bound, "of", None) is trait for bound in self.bounds(value)):
            return (trait,)
        impls = (*self.impls_for(value), *self.kept(self.impls_keyed, BLANKET))
        own = [impl for impl in impls if trait in self.own_traits(impl)]
        return tuple(impl for impl in own if not self.forwards(impl, trait) and self.holds_for(impl, value))

    def forwards(self, impl: Definition, trait: Definition) -> bool:
        """As `impl<T: Read> Read for &mut T` does."""
        own = [generic for generic in self.subject(impl) if isinstance(generic, Generic)]
        return any(getattr(bound, "of", None) is trait for generic in own for bound in self.bounds(generic))

    def holds_for(self, impl: Definition, value: Value) -> bool:
        """The value has the impl's type, and meets its bounds as far as they are the repository's traits."""
        known = self.applied_to(impl, value)
        return known is not None and all(
            isinstance(each, Mark) or each == Foreign() or self.once(self.implements, each, bound.of)
            for generic, values in known.items()
            for bound in self.once(self._declared_bounds, generic)
            if is_trait(bound)
            for each in values
        )


def is_trait(value: Value) -> TypeGuard[Instance]:
    return isinstance(value, Instance) and bool(value.of.scope.flags & TRAIT)


def is_projection(value: Value) -> TypeGuard[Foreign]:
    return isinstance(value, Foreign) and value.name.startswith(PROJECTION)


def unknown_generics(*holders: Definition | None) -> Known:
    """A type parameter that nothing fills must not be taken, outside its item, for a value of its bounds."""
    return {Generic(holder, name): NOT_KNOWN for holder in holders if holder for name in holder.scope.generics}


def arguments_of(value: Instance | Type) -> Known:
    return unknown_generics(value.of) | given(value.of, value.arguments) if value.of.scope.generics else {}


def _same_head(want: Instance | Foreign, have: Instance | Foreign) -> bool:
    if isinstance(want, Instance) or isinstance(have, Instance):
        return getattr(want, "of", None) is getattr(have, "of", None)
    if have.name == want.name and want.name in (TUPLE, FUNCTION_TYPE):
        return len(have.arguments) == len(want.arguments)
    return have.name in (want.name, "") or (have.name == "{integer}" and want.name in INTEGERS)
