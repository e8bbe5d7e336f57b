# mypy: ignore-errors
"""Go: what ranging, indexing and calling give, and which definition a call means."""

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving.values import (
    EXTERNAL,
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Slot,
    Value,
    Values,
    union,
)
from satori.languages.go.declarations import INTERFACE
from satori.languages.go.expressions import CHANNEL, MAP, RANGE_KEY, SLICE
from satori.languages.go.resolving import library, platforms
from satori.languages.go.resolving.methods import Methods
from satori.legacy.resolver import Confidence, Resolution, Target
from satori.legacy.uses import CALLEE, FUNCTION_TYPE, TUPLE, VALUE, Expression, Use, last_name

_TYPE_KINDS = ("class", "interface", "type")
_MAX_RENAMINGS = 8  # Of one type, as in `type A B; type B C`.


class GoResolver(Methods):
    def resolve(self, site: Site) -> Resolution:
        resolution = super().resolve(site)
        targets = resolution.targets
        if site.kind == Use.PASS:  # Handing on a variable says nothing of the function that it was first given.
            targets = tuple(target for target in targets if target.vertex.name == last_name(site.expression))
        elif site.kind == Use.CALL:  # A conversion is no call.
            targets = tuple(target for target in targets if target.vertex.kind not in _TYPE_KINDS)
        else:  # A literal is a use of each alias on the way to the type.
            named = self.evaluate(site.expression, site.where, site.at, CALLEE)
            targets += tuple(
                Target(v.vertex, Confidence.EXACT, None, bool(targets)) for v in named if isinstance(v, Slot)
            )
        return resolution._replace(targets=tuple(each for target in targets for each in self._with_twins(target, site)))

    def _with_twins(self, target: Target, site: Site) -> list[Target]:
        """The one for the site's own platform stands for the others."""
        if not self.constraint(target.vertex.source) or len(twins := self.kept(self.twins, target.vertex)) < 2:
            return [target]
        own = self.constraint(site.source)
        tags = platforms.tags_for(own)
        shown = next((twin for twin in twins if twin.source is site.source), None) or next(
            (twin for twin in twins if platforms.holds(self.constraint(twin.source), tags)), target.vertex
        )
        others = (twin for twin in twins if twin != shown and shown.source is not site.source)
        reachable = (twin for twin in others if platforms.holds(own, platforms.tags_for(self.constraint(twin.source))))
        return [target._replace(vertex=shown), *(Target(twin, Confidence.LIKELY, implied=True) for twin in reachable)]

    def targets(self, callee: Value, site: Site) -> list[Target]:
        """Only an interface dispatches."""
        if isinstance(callee, Function) and callee.of.symbol != NO_SYMBOL:
            holders = (getattr(callee.receiver, "of", None), callee.of.parent)
            interface = next((of for of in holders if of and of.scope.flags & INTERFACE), None)
            return [Target(callee.of.vertex, Confidence.EXACT, interface)]
        return super().targets(callee, site)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        visible = symbol.name[:1].isupper() or symbol.source.folder == site.source.folder
        return visible and super().could_be(site, symbol)

    def _structure(self, value: Value) -> Foreign | None:
        """The slice, map, channel or function that it is underneath."""
        for _ in range(_MAX_RENAMINGS):
            if isinstance(value, Foreign):
                return value
            value = next(iter(self.underlying(value)), Mark.UNKNOWN)
        return None

    def _argument_of(self, value: Value, position: int) -> Values:
        if (structure := self._structure(value)) is None:
            return NOT_KNOWN
        return structure.arguments[position] if structure.arguments else EXTERNAL

    def element(self, value: Value) -> Values:
        return self._argument_of(value, 0)

    def item(self, value: Value) -> Values:
        return self._argument_of(value, -1)

    def nth(self, value: Value, position: int) -> Values:
        if isinstance(value, Foreign):
            return super().nth(value, position) if value.name == TUPLE else EXTERNAL
        return NOT_KNOWN

    def evaluate_own(self, operator: int, operands: list[Expression], where: Definition, at: int, space: int) -> Values:
        sources = self.evaluate(operands[0], where, at, VALUE)
        found = union(self._ranged(source, operator == RANGE_KEY) for source in sources)
        return found if space == VALUE else (INDIRECT, *found)

    def _ranged(self, source: Value, is_first: bool) -> Values:
        if isinstance(source, Function):
            source = Foreign(FUNCTION_TYPE, ((), self.parameter(source, 0)))
        if (structure := self._structure(source)) is None:
            return NOT_KNOWN
        if structure.name == FUNCTION_TYPE:  # An iterator: its parameter is the function to which it yields.
            yields = union(structure.arguments[1:2])
            return union(self.parameter_of_type(each, 0 if is_first else 1) for each in yields) or NOT_KNOWN
        if not is_first:
            return self.item(structure)
        return EXTERNAL if structure.name == SLICE else self.element(structure)

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        """In `f[x]()`, `f` may be generic or a collection of functions."""
        if isinstance(generic, Slot):
            return ()
        if isinstance(generic, Instance) or (isinstance(generic, Foreign) and generic.name in (SLICE, MAP)):
            return INDIRECT, *self.item(generic)
        return super().apply(generic, arguments)

    def call_instance(self, callee: Instance | Generic, site: Site) -> Values:
        return self._argument_of(callee, 0)

    def arguments_as(self, value: Value, want: Instance | Foreign) -> tuple[Values, ...]:
        structure = self._structure(value) if isinstance(want, Foreign) else None
        return structure.arguments if structure else super().arguments_as(value, want)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        name, owner = callee.name, callee.owner
        if owner is None and name == "append":
            return self.argument(site, 0)
        if owner and owner.name == "Pointer" and owner.arguments and name in ("Load", "Swap"):
            return owner.arguments[0]
        if owner is None or owner.name not in ("slices", "maps", "cmp"):
            return super().foreign_result(callee, site)
        first = self.argument(site, 0)
        if name in library.KEEPING_TYPE:
            return first
        items = union(self.element(value) if name == "Keys" else self.item(value) for value in first)
        if name in library.TAKING_ELEMENT:
            return items
        if name in ("Keys", "Values"):  # A channel yields as their iterator does.
            return (Foreign(CHANNEL, (items,)),)
        return (Foreign(SLICE, (items,)),) if name in library.COLLECTING else EXTERNAL


RESOLVER = GoResolver
