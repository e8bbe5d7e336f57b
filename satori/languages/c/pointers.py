"""Finds the functions that a field or a global pointer may hold. One that arrives as a parameter is not followed."""

from satori.extract.expressions import Expression, Nth, last_name
from satori.extract.uses import CALLEE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving import calls
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.targets import Target, at_most
from satori.graph.resolving.values import Function, Instance, Slot
from satori.languages.c.linking import Linker
from satori.languages.c.project import CProject, odds_at
from satori.languages.c.symbols import dotted_name, is_declared_static
from satori.languages.c.terms import EVEN, STORE

_MAX_STORES = 400  # A name that is set more often than this is not followed: that would read much of a kernel.


class FunctionPointers:
    """A slot is a field or a global variable, and a store is a reference that puts a function into one."""

    def __init__(self, engine: Engine, project: CProject, linker: Linker) -> None:
        self._engine = engine
        self._project = project
        self._linker = linker

    def targets(self, slot: Vertex, site: Site) -> list[Target]:
        """Return the functions that a call through a slot may run."""
        found = []
        for store in self._engine.kept(self._stores, slot):
            is_built = odds_at(store.source, store.at, given=site) >= min(EVEN, odds_at(site.source, site.at))
            is_likely = is_built and self._project.runs_with(store.source, site.source)
            for value in calls.callees(self._engine, store):
                if isinstance(value, Function):
                    bodies = [target for target in self._linker.targets(value.of, store) if not target.implied]
                    found += at_most(bodies, Confidence.LIKELY if is_likely else Confidence.POSSIBLE)
        return found

    def slots_holding(self, name: str) -> list[Vertex]:
        """Return the slots in which something of this name is stored."""
        stores = (site for site in self._project.sites_named(name, Use.PASS) if site.arguments)
        return [slot for store in stores for slot in self._slots(store)]

    def _stores(self, slot: Vertex) -> list[Site]:
        keys = [slot.name]
        if slot.kind == "field" and (parent := slot.source.parent_of(slot.symbol)) >= 0:
            # An initializer that does not name its fields is found by the name of its type.
            tag = slot.source.name_of(parent)
            keys += (tag, *(last_name(alias.expression) for alias in self._project.sites_named(tag, Use.ALIAS)))
        stores = []
        for key in dict.fromkeys(keys):
            sites = self._project.sites_named(key, STORE)
            if _count(sites) <= _MAX_STORES:
                stores += sites
        kept = self._engine.kept
        return [store for store in stores if any(_is_same(slot, other) for other in kept(self._slots, store))]

    def _slots(self, store: Site) -> list[Vertex]:
        engine = self._engine
        holder = _holder(store)
        if type(holder) is not Nth:
            values = engine.evaluate(holder, store.where, store.at, CALLEE)
            return [value.vertex for value in values if isinstance(value, Slot)][:1]
        wholes = engine.evaluate(holder.of, store.where, store.at, VALUE)
        layouts = [engine.kept(_fields, whole.of) for whole in wholes if isinstance(whole, Instance)]
        return [fields[holder.position] for fields in layouts if holder.position < len(fields)]


def _holder(store: Site) -> Expression:
    return store.arguments[0] if store.arguments else None


def _count(stores: list[Site]) -> int:
    """Count stores, taking the elements of one table as one."""
    return len({(store.source, store.owner) if type(_holder(store)) is Nth else store for store in stores})


def _is_same(slot: Vertex, other: Vertex) -> bool:
    """Tell whether two symbols are one slot. A global pointer may be declared in several files."""
    if slot == other:
        return True
    if slot.kind != "constant" or other.kind != "constant" or dotted_name(slot) != dotted_name(other):
        return False
    return not is_declared_static(slot) and not is_declared_static(other)


def _fields(of: Definition) -> list[Vertex]:
    """Return the fields of a struct in the order in which an initializer fills them."""
    symbols = (bindings[0].symbol for bindings in of.scope.names.values())
    return [Vertex(of.source, symbol) for symbol in symbols if symbol >= 0 and of.source.kind_of(symbol) == "field"]
