"""Finds the classes and the objects that fit an interface without naming it.

An interface with one member fits by chance what has nothing to do with it. There a type needs more to count: it is
handed over as that interface, or its signature is the same and names a type of the repository, or few types have it.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

from satori.extract.expressions import Builtin, Defined, Either, Expression, First, Member
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CLASS, VALUE, Use
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Foreign, Instance, Type, Values, is_known, union
from satori.languages.javascript import shapes, signatures
from satori.languages.javascript.terms import ALIAS, CONSTRUCTS, OBJECT, OWN, facts_of

MAX_BY_CHANCE = 5  # With more types of the same plain signature, only those count that are handed over.
_MAX_CONSTRUCTIONS = 20  # Of one class, that are followed to where they are handed over.


class Structures:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.kept = engine.kept

    def serves(self, method: Vertex, interface: Definition) -> bool:
        """Tell whether a method runs for some type that fits an interface."""
        if not self.kept(_is_interface, interface) or (holder := self.engine.policy.holder(method)) is None:
            return False
        if self.kept(_is_interface, holder):
            return False
        if (expected := self.kept(self._expected, holder)) is not None:
            return any(members.is_subtype(self.engine, each, interface) for each in expected)
        heirs = self.kept(self._types_having, holder, method.name)
        return any(members.is_subtype(self.engine, each, interface) or self._counts(each, interface) for each in heirs)

    def implementations(self, interface: Definition) -> list[Definition]:
        """Return the classes that fit an interface without naming it."""
        if not _is_interface(interface):
            return []
        return [each for each in self.kept(self._fitting, interface) if self._is_implicit(each, interface)]

    def interfaces(self, of: Definition) -> list[Definition]:
        """Return the interfaces that a class fits without naming them."""
        if of.symbol == NO_SYMBOL or _is_interface(of) or not (of.scope.kind == CLASS or of.scope.flags & CONSTRUCTS):
            return []
        found: dict[Definition, None] = {}
        for name in sorted(self._shape(of).names):
            for holder in filter(_is_interface, self.kept(self._holders, name)):
                found |= dict.fromkeys(filter(_is_interface, self.kept(self._types_having, holder, name)))
        fitting = (each for each in found if self.kept(shapes.fits, self.engine, of, each))
        return [each for each in fitting if of in self.kept(self._fitting, each) and self._is_implicit(of, each)]

    def _is_implicit(self, of: Definition, interface: Definition) -> bool:
        if of.symbol == NO_SYMBOL or members.is_subtype(self.engine, of, interface):
            return False
        # As with a base that is named, the heirs of a class are not listed beside it.
        bases = (base.of for base in self.engine.policy.bases(of) if isinstance(base, Type))
        inherits_it = any(base.vertex.kind == "class" and self._counts(base, interface) for base in bases)
        return not inherits_it and self._counts(of, interface)

    def _counts(self, of: Definition, interface: Definition) -> bool:
        return self.kept(shapes.fits, self.engine, of, interface) and self.kept(self._is_no_chance, of, interface)

    def _is_no_chance(self, of: Definition, interface: Definition) -> bool:
        required = self._shape(interface).required
        methods = self.kept(self._methods, interface)
        if len(required) > 1 and not required.isdisjoint(methods):
            return True
        if self._is_same(of, interface):
            if self._names_own_type(interface, min(required)) and self._names_own_type(of, min(required)):
                return True
            if self.kept(self._count_same, interface) <= MAX_BY_CHANCE:
                return True
        return any(members.is_subtype(self.engine, each, interface) for each in self.kept(self._handed_as, of))

    def _is_same(self, of: Definition, interface: Definition) -> bool:
        """Tell whether a type's method takes as many parameters as the only one that an interface requires."""
        required = self._shape(interface).required
        if len(required) != 1 or facts_of(of.scope).expected:
            return False
        own, wanted = (shapes.signatures_of(self.engine, each, min(required)) for each in (of, interface))
        return not {len(each.parameters) for each in own}.isdisjoint(len(each.parameters) for each in wanted)

    def _count_same(self, interface: Definition) -> int:
        name = min(self._shape(interface).required)
        own = (each for each in self.kept(self._fitting, interface) if OWN + name in each.scope.names)
        unnamed = (each for each in own if not members.is_subtype(self.engine, each, interface))
        return sum(self._is_same(each, interface) for each in unnamed)

    def _names_own_type(self, of: Definition, name: str) -> bool:
        found = shapes.signatures_of(self.engine, of, name)
        types = (values for each in found for values in (*each.parameters, each.result or ()))
        return any(each.symbol != NO_SYMBOL and each is not of for values in types for each in _types_in(values))

    # Candidates

    def _shape(self, of: Definition) -> shapes.Shape:
        return self.kept(shapes.shape_of, self.engine, of)

    def _methods(self, interface: Definition) -> list[str]:
        return [name for name in sorted(self._shape(interface).names) if self.kept(self._is_method, interface, name)]

    def _is_method(self, interface: Definition, name: str) -> bool:
        lineage = (interface, *(each.of for each in members.ancestors(self.engine, interface) if type(each) is Type))
        bound = ((each.source, binding) for each in lineage for binding in each.scope.names.get(OWN + name, ()))
        return any(binding.symbol != NO_SYMBOL and file.kind_of(binding.symbol) == "method" for file, binding in bound)

    def _fitting(self, interface: Definition) -> list[Definition]:
        """Return the classes and the objects whose members fit, by chance or not."""
        methods = self.kept(self._methods, interface)
        if required := [name for name in methods if name in self._shape(interface).required]:
            methods = [max(required, key=len)]  # The longest name is likely to have the fewest namesakes.
        found: dict[Definition, None] = {}
        for name in methods:
            for holder in self.kept(self._holders, name):
                if not self.kept(_is_interface, holder) and self.kept(self._expected, holder) is None:
                    found |= dict.fromkeys(self.kept(self._types_having, holder, name))
        classes = (each for each in found if not self.kept(_is_interface, each))
        return [each for each in classes if self.kept(shapes.fits, self.engine, each, interface)]

    def _holders(self, name: str) -> list[Definition]:
        symbols = (each for each in self.engine.files.symbols_named(name) if each.source.family == "javascript")
        holders = (self.engine.policy.holder(each) for each in symbols if each.kind in ("method", "function", "field"))
        return [each for each in dict.fromkeys(holders) if each and OWN + name in each.scope.names]

    def _types_having(self, holder: Definition, name: str) -> list[Definition]:
        """Return a member's own type, and the heirs that do not replace the member."""
        if OWN + name not in holder.scope.names:
            return []
        found = {holder: None}
        waiting = [holder]
        for base in waiting:
            heirs = [each for each in self.kept(self._heirs, base) if OWN + name not in each.scope.names]
            waiting += [each for each in heirs if each not in found]
            found |= dict.fromkeys(heirs)
        return list(found)

    def _heirs(self, base: Definition) -> list[Definition]:
        if base.symbol == NO_SYMBOL:
            return []
        sites = self.engine.files.sites_named(base.vertex.name, Use.BASE)
        heirs = (site.where for site in sites if site.source.family == base.source.family)
        return [heir for heir in heirs if heir is not base and members.is_subtype(self.engine, heir, base)]

    # Where values go

    def _expected(self, literal: Definition) -> list[Definition] | None:
        """Return the types that the place of an object literal asks for, or None if it asks for none that is known."""
        written = facts_of(literal.scope).expected
        values = self.engine.evaluate(written, literal, literal.scope.start - 1, VALUE) if written else ()
        values = union(map(self.engine.policy.awaited, values))
        return [each.of for each in values if isinstance(each, Instance)] or ([] if _is_settled(values) else None)

    def _handed_as(self, of: Definition) -> list[Definition]:
        """Return the types as which a value of this one is passed, kept or returned, near where it is made."""
        places: list[tuple[Definition, int | None]]
        if of.scope.flags & OBJECT or of.symbol == NO_SYMBOL:
            places = [(of.parent or of, None)]
        else:
            made = self.engine.files.sites_named(of.vertex.name, Use.NEW)[:_MAX_CONSTRUCTIONS]
            places = [(site.where, site.owner) for site in made if self._makes(site, of)]
        pairs = chain.from_iterable(self.kept(self._handovers, *place) for place in dict.fromkeys(places))
        found = [wanted for given, wanted in pairs if given is of]
        for where, owner in places:
            if owner is not None and where.scope.returns:
                found += _types_in(self.engine.evaluate(where.scope.returns, where, where.scope.start - 1, VALUE))
        return found

    def _makes(self, site: Site, of: Definition) -> bool:
        if site.source.family != of.source.family:
            return False
        return any(getattr(callee, "of", None) is of for callee in calls.callees(self.engine, site))

    def _handovers(self, where: Definition, owner: int | None) -> list[tuple[Definition, Definition]]:
        """Return each type that a scope hands over as another, with that other."""
        engine, source = self.engine, where.source
        is_local = owner is not None and where.parent is not None and where.scope.kind != CLASS
        pairs: list[tuple[list[Definition], Values]] = []
        for site in source.sites(Use.CALL, Use.NEW, owners=[owner] if is_local and owner is not None else None):
            for position, argument in enumerate(site.arguments or ()):
                if given := self._given(argument, site.where, site.at):
                    pairs.append((given, engine.once(signatures.expected_argument, engine, site, position)))
        for binding in chain.from_iterable(where.scope.names.values()):
            if type(binding.value) is First and len(binding.value.options) == 2:
                declared, value = binding.value.options
                pairs.append(
                    (self._given(value, where, binding.at), engine.evaluate(declared, where, binding.at, VALUE))
                )
        return [(each, wanted) for given, values in pairs for each in given for wanted in _types_in(values)]

    def _given(self, written: Expression, where: Definition, at: int) -> list[Definition]:
        if not _is_plain(written, where.source):
            return []
        return list(_types_in(self.engine.evaluate(written, where, at, VALUE)))


def _is_interface(of: Definition) -> bool:
    is_type = of.symbol != NO_SYMBOL and of.vertex.kind in ("interface", "type")
    return is_type and of.scope.kind == CLASS and not of.scope.flags & ALIAS


def _is_settled(values: Values) -> bool:
    """Tell whether an expected type is one of a library, so that it is none of the repository's interfaces."""
    return is_known(values) and all(isinstance(each, Foreign) and each.owner for each in values)


def _is_plain(written: Expression, source: ParsedFile) -> bool:
    """Tell whether an expression names or makes an object. Following every call instead would be slow."""
    if type(written) is int:
        site = source.call_ending(written)
        return site is not None and site.kind == Use.NEW
    return type(written) in (str, Member, Defined, Builtin, Either)


def _types_in(values: Iterable[object]) -> Iterator[Definition]:
    """Yield the repository's types among some values, and among the items of their arrays and promises."""
    for value in values:
        if isinstance(value, Instance):
            yield value.of
        elif isinstance(value, Foreign):
            yield from (each.of for inner in value.arguments for each in inner if isinstance(each, Instance))
