# mypy: ignore-errors
"""What a call, a construction or a method reference names."""

from satori.graph.file_index import FileIndex
from satori.graph.files import Site
from satori.graph.resolving.values import Function, Mark, Slot, Type, Values
from satori.languages.java.resolving.overloading import Overloading
from satori.languages.java.terms import CONSTRUCTOR, STATIC
from satori.legacy import overloads
from satori.legacy.uses import APPLY, CALLEE, MEMBER, TYPE, VALUE, Expression, Use


class Callees(Overloading):
    def __init__(self, sources: FileIndex) -> None:
        super().__init__(sources)
        self._linked: set[Site] = set()

    def _callees(self, site: Site) -> Values:
        if site.kind == Use.PASS:
            return self.referenced(site.expression, site, self._reference_parameters(site))
        self._start_from_first_link(site)
        found = self.evaluate(site.expression, site.where, site.at, TYPE if site.kind == Use.NEW else CALLEE)
        return self._chosen(found, site)

    def _start_from_first_link(self, site: Site) -> None:
        """From its last link, a builder's long chain of calls would nest deeper than look-ups may."""
        links = []
        while (earlier := _previous_link(site)) and earlier not in self._linked:
            links.append(site := earlier)
            self._linked.add(earlier)
        for link in reversed(links):
            self.once(self.result, link)

    def _chosen(self, found: Values, site: Site) -> Values:
        count = len(site.arguments or ())
        if not count and any(isinstance(value, Slot) for value in found):
            return tuple(value for value in found if isinstance(value, Slot | Mark))
        if len(found) < 2 or not any(isinstance(value, Function) for value in found):
            return found
        found = tuple(value for value in found if not isinstance(value, Slot))
        suited = [value for value in found if not isinstance(value, Function) or overloads.takes(value, count)]
        if len(suited) == 1:
            return tuple(suited)
        return self.overload(found, [self.argument(site, at) for at in range(count)], site.source)

    def constructors(self, made: Type, site: Site) -> Values:
        """Those that a construction, or `A::new`, may mean."""
        found = tuple(self.declared(made, CONSTRUCTOR))
        if site.kind != Use.PASS:
            return self._chosen(found, site)
        parameters = self._reference_parameters(site)
        return found if parameters is None or len(found) < 2 else self.overload(found, [*parameters], site.source)

    def _reference_parameters(self, site: Site) -> tuple[Values, ...] | None:
        signature = self.function_type(self.argument(site, 0))
        return signature.parameters if signature else None

    def referenced(self, written: Expression, site: Site, parameters: tuple[Values, ...] | None) -> Values:
        """In `A::f`, the first parameter is the receiver unless `f` is static."""
        found = self.evaluate(written, site.where, site.at, CALLEE)
        if parameters is None or written[0] != MEMBER or len(found) < 2:
            return tuple(value for value in found if isinstance(value, Function)) or found
        if any(isinstance(owner, Type) for owner in self.evaluate(written[1], site.where, site.at, VALUE)):
            statics = tuple(value for value in found if isinstance(value, Function) and value.of.scope.flags & STATIC)
            if any(self.is_applicable(static, [*parameters]) for static in statics):
                return self.overload(statics, [*parameters], site.source)
            found, parameters = tuple(value for value in found if value not in statics), parameters[1:]
        if not parameters and (components := tuple(value for value in found if isinstance(value, Slot))):
            return components
        return self.overload(found, [*parameters], site.source)


def _previous_link(site: Site) -> Site | None:
    """The call on whose result this one is made."""
    callee = site.expression[1] if site.expression and site.expression[0] == APPLY else site.expression
    is_chained = isinstance(callee, list) and callee[0] == MEMBER and isinstance(callee[1], int)
    return site.source.call_ending(callee[1]) if is_chained else None
