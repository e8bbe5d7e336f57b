# mypy: ignore-errors
"""Which of a name's methods a call means: by its arguments, and failing that among the extension methods in sight."""

from collections.abc import Iterator

from satori.graph.files import Definition, Site
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    Foreign,
    Function,
    Instance,
    Package,
    Type,
    Value,
    Values,
    given,
    substitute,
    union,
)
from satori.languages.csharp.declarations import CONSTRUCTOR, EXTENDS, PRIVATE
from satori.languages.csharp.expressions import NAMED
from satori.languages.csharp.resolving import library
from satori.languages.csharp.resolving.conversions import NEVER, UNTOLD, Conversions
from satori.languages.csharp.resolving.namespaces import full_name, namespace_of
from satori.legacy.uses import APPLY, CALLEE, MEMBER, TYPE, VALUE, VARIADIC, Use

EXTENDED = Package("")  # The receiver of an extension method that is called as a member.


class Overloads(Conversions):
    def _callees(self, site: Site) -> Values:
        values = self.evaluate(site.expression, site.where, site.at, TYPE if site.kind == Use.NEW else CALLEE)
        if site.kind != Use.CALL:
            return values
        methods = self.taking([value for value in values if isinstance(value, Function)], site)
        others = tuple(value for value in values if not isinstance(value, Function))
        if chosen := self.choose(methods, site):
            return *others, *chosen
        for extensions, marks in self._extensions(site):
            if chosen := self.choose(extensions, site):
                return *marks, *chosen
        # No type fits: it is an overload in a library's base class, or a conversion that is not known here.
        methods = [each for each in methods if not self._has_foreign_class(each.receiver)]
        return (GUESSED, *methods) if methods else others or (EXTERNAL if values else ())

    def _has_foreign_class(self, value: Value | None) -> bool:
        above = self.ancestors(value.of) if isinstance(value, Instance) else ()
        return any(isinstance(each, Foreign) and not library.INTERFACE_NAME.match(each.name) for each in above)

    def constructors(self, made: Type, site: Site) -> list[Function]:
        own = self.own_member(made.of, CONSTRUCTOR, CALLEE) or ()
        known = tuple(given(made.of, made.arguments).items())
        return self.taking([Function(each.of, None, known) for each in own if isinstance(each, Function)], site)

    def taking(self, functions: list[Function], site: Site) -> list[Function]:
        """Those that the site can see, and give its arguments to."""
        return [each for each in functions if self._positions(each, site) is not None and self._sees(site, each.of)]

    def _sees(self, site: Site, method: Definition) -> bool:
        if not method.scope.flags & PRIVATE or method.parent is None:
            return True
        where: Definition | None = site.where
        while where is not None and where not in self.parts(method.parent):
            where = where.parent
        return where is not None

    def _positions(self, function: Function, site: Site) -> list[int] | None:
        """That of each argument's parameter."""
        scope, skipped = function.of.scope, int(function.receiver == EXTENDED)
        names, found = (scope.extra or [])[skipped:], []
        for position, argument in enumerate(site.arguments or ()):
            if isinstance(argument, list) and argument[0] == NAMED:
                if argument[1] not in names:
                    return None
                position = names.index(argument[1])
            elif position >= len(names) and not scope.flags & VARIADIC:
                return None
            found.append(position)
        return found if set(found).issuperset(range(scope.required - skipped)) else None

    def parameter(self, function: Function, position: int) -> Values:
        declared = self.once(super().parameter, Function(function.of), position + (function.receiver == EXTENDED))
        return substitute(declared, dict(function.known))

    def choose(self, functions: list[Function], site: Site) -> list[Function]:
        """Those that no other suits better. None if the arguments suit none."""
        arguments = [self.argument(site, at) for at in range(len(site.arguments or ()))]
        scored = [(each, fits) for each in functions if all(fits := self._fits(each, site, arguments))]
        best = max((sum(fits) for _, fits in scored), default=0)
        left = [each for each, fits in scored if sum(fits) == best]
        if len(left) < 2 or (any(UNTOLD in fits for _, fits in scored) and self._differ(left, site)):
            return left
        simplest = min(_complexity(each, len(arguments)) for each in left)
        return [each for each in left if _complexity(each, len(arguments)) == simplest]

    def _differ(self, functions: list[Function], site: Site) -> bool:
        positions = range(len(site.arguments or ()))
        return len({tuple(self.parameter(each, at) for at in positions) for each in functions}) > 1

    def _fits(self, function: Function, site: Site, arguments: list[Values]) -> list[int]:
        scope, fits = function.of.scope, []
        last = len(scope.parameters) - 1 - (function.receiver == EXTENDED)
        for position, argument in zip(self._positions(function, site) or (), arguments, strict=False):
            wanted = self.parameter(function, position)
            fit = self.fit(argument, wanted)
            if scope.flags & VARIADIC and position >= last:
                spread = self.fit(argument, union(map(self.element, wanted)))
                fit = max(spread, fit) if len(arguments) == last + 1 else spread
            fits.append(fit)
        return fits

    def _extensions(self, site: Site) -> Iterator[tuple[list[Function], Values]]:
        """Those that suit the receiver, the nearest namespace's first, and how sure that is."""
        callee, types = site.expression, []
        if isinstance(callee, list) and callee[0] == APPLY:
            callee, types = callee[1], callee[2:]
        if not isinstance(callee, list) or callee[0] != MEMBER:
            return
        named = self.kept(self._extension_methods, callee[2])
        if not (named := [each for each in named if not types or len(each.scope.generics) == len(types)]):
            return
        receiver = self.evaluate(callee[1], site.where, site.at, VALUE)
        if any(isinstance(value, Type) or _has_own(value, callee[2]) for value in receiver):
            return
        explicit = tuple(self.instances(self.evaluate(each, site.where, site.at, TYPE)) for each in types)
        for places in self.in_sight(site.where):
            near = [each for each in named if namespace_of(each) in places or full_name(each.parent) in places]
            fits = {each: self.fit(receiver, self._extended_by(each, explicit)) for each in near}
            found = self.taking([self._extending(each, receiver, explicit) for each in near if fits[each]], site)
            if best := max((fits[each.of] for each in found), default=NEVER):
                # A library's type may have a method of its own by this name.
                marks = (GUESSED,) if best <= UNTOLD or any(isinstance(each, Foreign) for each in receiver) else ()
                yield [each for each in found if fits[each.of] == best], marks
                yield [each for each in found if fits[each.of] != best], marks

    def _extension_methods(self, name: str) -> list[Definition]:
        named = (vertex for vertex in self.files.symbols_named(name) if vertex.source.language == "csharp")
        scopes = filter(None, (vertex.source.definition_of(vertex.symbol) for vertex in named))
        return [each for each in scopes if each.scope.flags & EXTENDS]

    def _extended_by(self, method: Definition, explicit: tuple[Values, ...]) -> Values:
        return substitute(self.parameter(Function(method), 0), given(method, explicit))

    def _extending(self, method: Definition, receiver: Values, explicit: tuple[Values, ...]) -> Function:
        known = given(method, explicit)
        self.unify(self.parameter(Function(method), 0), receiver, known)
        return Function(method, EXTENDED, tuple(known.items()))

    def argument_type(self, site: Site, position: int) -> Values:
        """A value of the parameter that a lambda or an `out` variable is given to."""
        callees = self.callees(site)
        methods = [each for each in callees if isinstance(each, Function)]
        methods += [each for made in callees if isinstance(made, Type) for each in self.constructors(made, site)]
        found = []
        for method in methods:
            known = self.inferred(method, site, position) if method.of.scope.generics else {}
            for at in (self._positions(method, site) or [])[position : position + 1]:
                found.append(substitute(self.parameter(method, at), known))
        return union(found)


def _has_own(receiver: Value, method: str) -> bool:
    return isinstance(receiver, Foreign) and method in library.OWN_METHODS.get(receiver.name, ())


def _complexity(function: Function, count: int) -> tuple[bool, bool, bool]:
    scope = function.of.scope
    defaults = len(scope.parameters) - (function.receiver == EXTENDED) > count
    return bool(scope.flags & VARIADIC), bool(scope.generics), defaults
