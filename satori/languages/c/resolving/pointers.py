# mypy: ignore-errors
"""Which functions a field or a global pointer may hold. A function that arrives through a parameter is not followed."""

from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving.values import Function, Instance, Slot
from satori.languages.c.conditions import EVEN
from satori.languages.c.resolving.includes import odds_at
from satori.languages.c.resolving.linking import Linking, at_most
from satori.languages.c.resolving.lookup import path_of
from satori.languages.c.statements import STORE
from satori.legacy.resolver import Confidence, Target
from satori.legacy.uses import CALLEE, NTH, VALUE, Expression, Use

MAX_STORES = 400  # A name that is set more often than this is not followed: that would read much of a kernel.


class Pointers(Linking):
    def held(self, slot: Vertex, site: Site) -> list[Target]:
        found = []
        for store in self.kept(self._stores, slot):
            odds = odds_at(store.source, store.at, site.at if store.source is site.source else -1)
            is_likely = odds >= min(EVEN, odds_at(site.source, site.at)) and self.runs_with(store.source, site.source)
            functions = (value.of for value in self.callees(store) if isinstance(value, Function))
            bodies = [target for function in functions for target in self.bodies(function, store) if not target.implied]
            found += at_most(bodies, Confidence.LIKELY if is_likely else Confidence.POSSIBLE)
        return found

    def holders(self, function: Vertex) -> list[Vertex]:
        """The slots in which something of its name is stored."""
        return [slot for site in self._sites(function.name, Use.PASS) if site.arguments for slot in self._slots(site)]

    def _stores(self, slot: Vertex) -> list[Site]:
        """An initializer that does not name its fields is found by the name of its type."""
        keys = [slot.name]
        if slot.kind == "field" and (parent := slot.source.parent_of(slot.symbol)) >= 0:
            tag = slot.source.name_of(parent)
            keys += (tag, *(alias.expression for alias in self._sites(tag, Use.ALIAS)))
        groups = (self._sites(key, STORE) for key in dict.fromkeys(keys))
        stores = (site for sites in groups if len({_holder_key(s) for s in sites}) <= MAX_STORES for site in sites)
        return [site for site in stores if any(_is_same(slot, other) for other in self.kept(self._slots, site))]

    def _sites(self, key: str, kind: Use) -> list[Site]:
        return [site for site in self.files.sites_named(key, kind) if site.source.family == "c"]

    def _slots(self, store: Site) -> list[Vertex]:
        holder = _holder(store)
        if not _is_positional(holder):
            values = self.evaluate(holder, store.where, store.at, CALLEE)
            return [value.vertex for value in values if isinstance(value, Slot)][:1]
        _, whole, position = holder
        owners = (owner for owner in self.evaluate(whole, store.where, store.at, VALUE) if isinstance(owner, Instance))
        return [field for owner in owners for field in self.kept(_fields, owner.of)[position : position + 1]]


def _holder(store: Site) -> Expression:
    return store.arguments[0] if store.arguments else None


def _holder_key(store: Site) -> object:
    """The elements of one table count as one."""
    return (store.source, store.owner) if _is_positional(_holder(store)) else store


def _is_positional(holder: Expression) -> bool:
    return isinstance(holder, list) and holder[0] == NTH


def _is_same(slot: Vertex, other: Vertex) -> bool:
    """A global pointer may be declared in several files."""
    if slot == other or slot.kind != "constant" or other.kind != "constant":
        return slot == other
    return path_of(slot) == path_of(other) and not any("static" in one.facts.signature.split() for one in (slot, other))


def _fields(of: Definition) -> list[Vertex]:
    bindings = (binding for named in of.scope.names.values() for binding in named[:1] if binding.symbol >= 0)
    return [Vertex(of.source, binding.symbol) for binding in bindings if of.source.kind_of(binding.symbol) == "field"]
