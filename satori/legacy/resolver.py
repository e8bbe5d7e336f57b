# mypy: ignore-errors
# ruff: noqa: ANN001, ANN201, ANN202, ANN206
"""From a reference to the symbols that it means. A language subclasses this; the graph asks nothing else of it."""

from collections.abc import Iterable
from itertools import chain

import msgspec

from satori.extract.expressions import Node
from satori.extract.facts import NO_SYMBOL
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    GUESSED,
    INDIRECT,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Module,
    Package,
    Slot,
    Type,
    Value,
    Values,
    is_known,
)
from satori.legacy.evaluation import Evaluation
from satori.legacy.uses import CALLEE, CLASS, DEFINITION, END, FINAL, TYPE, VALUE, Use

_ELSEWHERE = Resolution()


class Resolver(Evaluation):
    constructor_name = ""  # If the language has one for all types.

    @classmethod
    def create(cls, files, keeps_slots):
        return (type("Naming", (_Naming, cls), {}) if keeps_slots else cls)(files)

    def evaluate_written(self, expression, where, at, space):
        if isinstance(expression, Node):
            expression = msgspec.msgpack.decode(msgspec.msgpack.encode(expression))
        return self.evaluate(expression, where, at, space)

    def resolve(self, site: Site) -> Resolution:
        """A call, a construction or a callback."""
        values = self.callees(site)
        if len(values) == 1:  # Most are, and need no weighing.
            if values[0].__class__ is Foreign:
                return _ELSEWHERE
            if values[0] is UNKNOWN:
                return Resolution((), site.kind != Use.PASS and not isinstance(site.expression, str))
        known = is_known(values)
        targets = [] if INDIRECT in values else [target for value in values for target in self.targets(value, site)]
        slots = [value for value in values if isinstance(value, Slot)]
        if site.kind == Use.PASS:
            slots = [slot for slot in slots if slot.vertex.kind in ("function", "method")]
        shown = {target.vertex for target in targets if not target.implied}
        # A call through a field or an alias is one of the function behind it; if that is not known, of the slot itself.
        for slot in slots:
            if all(slot.vertex != target.vertex for target in targets):
                targets.append(Target(slot.vertex, Confidence.EXACT, _dispatching(slot.receiver), bool(shown)))
                shown = shown or {slot.vertex}
        settable = any(slot.vertex.kind == "field" and slot.vertex not in shown for slot in slots)
        mixed = any(isinstance(value, Foreign) for value in values) or UNKNOWN in values
        doubted = len(shown) > 1 or GUESSED in values or settable or (mixed and shown != {s.vertex for s in slots[:1]})
        if doubted or site.kind == Use.PASS:
            targets = [target._replace(confidence=min(target.confidence, Confidence.LIKELY)) for target in targets]
        is_open = not targets and site.kind != Use.PASS and not known
        return Resolution(tuple(targets), is_open and (not values or not isinstance(site.expression, str)))

    def targets(self, callee: Value, site: Site) -> list[Target]:
        if isinstance(callee, Function) and callee.of.symbol != NO_SYMBOL:
            receiver = None if callee.of.scope.flags & FINAL else _dispatching(callee.receiver)
            return [Target(callee.of.vertex, Confidence.EXACT, receiver)]
        if isinstance(callee, Type) and site.kind != Use.PASS and callee.of.symbol != NO_SYMBOL:
            return self.constructed(callee, site)
        return []

    def constructed(self, made: Type, site: Site) -> list[Target]:
        """The type stands for its constructor."""
        found = self.find_member(made, self.constructor_name, CALLEE) if self.constructor_name else None
        constructors = [f.of for f in found or () if isinstance(f, Function) and f.of.symbol != NO_SYMBOL]
        implied = [Target(of.vertex, Confidence.EXACT, implied=True) for of in constructors]
        return [Target(made.of.vertex, Confidence.EXACT), *implied]

    def overrides(self, method: Vertex, target: Target) -> bool:
        """`method` has the target's name. Might it run in the target's place?"""
        holder = self.holder(method) if target.receiver and method != target.vertex else None
        if holder is None or target.receiver is None or holder is target.receiver:
            return False
        if not self.is_subtype(holder, target.receiver):
            return False
        own, other = (
            method.source.definition_of(method.symbol),
            target.vertex.source.definition_of(target.vertex.symbol),
        )
        if not self.overloads_by_type or own is None or other is None:
            return True
        return len(own.scope.parameters) == len(other.scope.parameters)

    def bodies_elsewhere(self, symbol: Vertex) -> Iterable[Vertex]:
        """The symbols outside it that hold its body, as a type's methods in its extensions do."""
        own = symbol.source.definition_of(symbol.symbol)
        for part in self.parts(own) if own and own.scope.kind == CLASS else ():
            for binding in chain.from_iterable(part.scope.names.values()) if part is not own else ():
                is_definition = isinstance(binding.value, list) and binding.value[0] == DEFINITION
                member = part.source.definition(binding.value[1]).symbol if is_definition else binding.symbol
                if member != NO_SYMBOL:
                    yield Vertex(part.source, member)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        """The site is open, and has the symbol's name."""
        if isinstance(site.expression, str):
            return symbol.kind in ("function", "class", "macro")
        return symbol.kind == "method"

    def is_constructor(self, symbol: Vertex) -> bool:
        """Its callers are then looked for under the names of its type and of those that inherit from that."""
        return symbol.kind == "method" and symbol.name == self.constructor_name

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        """The keys of the references and aliases that may mean it."""
        return (symbol.name,)

    def alias_names(self, alias: Site) -> Iterable[str]:
        """Those under which to look further, given an alias that does stand for the symbol."""
        return (alias.expression,)

    def alias_values(self, alias: Site) -> Values:
        scope, name = alias.where, alias.expression
        bindings = enumerate(scope.scope.names.get(name, ()))
        return tuple(
            value
            for position, binding in bindings
            for space in (CALLEE, TYPE)
            if binding.at == alias.at and binding.spaces & space
            for value in self.once(self.binding_value, scope, name, position, space)
        )

    def inheritance(self, site: Site) -> Iterable[tuple[Vertex, Vertex]]:
        """The heir and the base that a BASE reference names."""
        heirs = [own.of for own in self.self_type(site.where) if isinstance(own, Type)]
        for base in self.evaluate(site.expression, site.where, site.where.scope.start - 1, TYPE):
            if isinstance(base, Type) and base.of.symbol != NO_SYMBOL:
                named = heirs and heirs[0].symbol != NO_SYMBOL
                yield heirs[0].vertex if named else Vertex(site.source, site.owner), base.of.vertex

    def implicit_heirs(self, base: Definition) -> Iterable[Definition]:
        """Types that implement it without saying so."""
        return ()

    def implicit_bases(self, heir: Definition) -> Iterable[Definition]:
        return ()

    def imported(self, site: Site) -> Iterable[Vertex]:
        """The files and the symbols that an IMPORT reference names."""
        for value in (*self.callees(site), *self.evaluate(site.expression, site.where, site.at, TYPE)):
            if isinstance(value, Package):
                yield from map(Vertex, self.files_of(value))
            elif vertex := vertex_of(value):
                yield vertex

    def files_of(self, package: Package) -> Iterable[ParsedFile]:
        return ()

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        """The keys of the IMPORT references that may name this file."""
        return (source.path.rpartition("/")[2].partition(".")[0],)

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        """What other files can take from it: by which name, and what that is."""
        for name in source.module.scope.names:
            if self.is_exported(source, name):
                found = (self.in_scope(source.module, name, END - 1, space) or () for space in (CALLEE, VALUE, TYPE))
                if vertex := next(filter(None, (vertex_of(value) for values in found for value in values)), None):
                    yield name, vertex

    def is_exported(self, source: ParsedFile, name: str) -> bool:
        return True


def vertex_of(value: Value) -> Vertex | None:
    if isinstance(value, Slot):
        return value.vertex
    if isinstance(value, Function | Type | Module) and (value.of.symbol != NO_SYMBOL or value.of.parent is None):
        return value.of.vertex
    return None


def _dispatching(receiver: Value | None) -> Definition | None:
    if isinstance(receiver, Instance):
        return None if receiver.exact else receiver.of
    return receiver.of if isinstance(receiver, Type) and receiver.is_self else None


class _Naming(Resolver):
    def binding_value(self, scope, name, position, space):
        values, symbol = super().binding_value(scope, name, position, space), scope.scope.names[name][position].symbol
        return values if symbol == NO_SYMBOL or space != VALUE else (*values, Slot(Vertex(scope.source, symbol)))

    def _read(self, value, space):
        values = super()._read(value, space)
        return (*values, Slot(value.of.vertex)) if isinstance(value, Function) else values
