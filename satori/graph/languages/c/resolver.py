"""C and C++: what a call runs, through macros, prototypes, function pointers and virtual methods."""

from collections.abc import Iterable

from satori.graph.languages.c.includes import is_at_home, is_header, odds_at
from satori.graph.languages.c.linking import Linking, choose_best
from satori.graph.languages.c.lookup import LIBRARY_NAME, owner_of, path_of, signature
from satori.graph.resolver import Confidence, Resolution, Target
from satori.graph.sources import Def, Site, Source, Vertex
from satori.graph.values import GUESSED, Foreign, Function, Instance, Slot, Type, Value, Values, is_known
from satori.syntax import uses
from satori.syntax.languages.c.conditions import CERTAIN
from satori.syntax.languages.c.statements import STORE
from satori.syntax.languages.c.top_level import CONSTRUCTOR, MACRO, PROTOTYPE, STATIC, VIRTUAL
from satori.syntax.uses import CALLEE, VALUE, Expression, Use, last_name

MAX_STORES = 400  # A field whose name is set more often than this is not followed: that would read much of a kernel.
MAX_RENAMES = 4


class CResolver(Linking):
    def resolve(self, site: Site) -> Resolution:
        written = site.expression
        values = self.callees(site)
        if isinstance(written, str) and site.kind != Use.NEW and (found := self._as_macro(site, values)):
            return Resolution(tuple(_at_most(found, site.kind == Use.PASS)))
        targets = [target for value in values for target in self.targets(value, site)]
        meanings = sum(isinstance(value, Function | Slot) for value in values)
        if meanings > 1 and not any(isinstance(value, Slot) for value in values):  # Overloads that were not told apart.
            return Resolution(tuple(target._replace(confidence=Confidence.POSSIBLE) for target in targets))
        is_unknown = not is_known(values) or values == (Foreign(last_name(written)),)
        is_open = not targets and is_unknown and site.kind == Use.CALL
        return Resolution(tuple(_at_most(targets, GUESSED in values or site.kind == Use.PASS)), is_open)

    def _callees(self, site: Site) -> Values:
        """A bare name is also looked for in the namespaces of its arguments' types."""
        found = super()._callees(site)
        if site.kind != Use.CALL or not site.arguments or found != (Foreign(last_name(site.expression)),):
            return found
        given = (value for at in range(len(site.arguments)) for value in self.argument(site, at))
        for path in dict.fromkeys(owner_of(v.of.vertex) for v in given if isinstance(v, Instance) and v.of.symbol >= 0):
            near = self.once(self.in_namespace, path, last_name(site.expression), CALLEE, site.source)
            if isinstance(site.expression, str) and (functions := [v for v in near if isinstance(v, Function)]):
                return tuple(self.choose(functions, site))
        return found

    def _as_macro(self, site: Site, values: Values) -> list[Target]:
        """Nothing if no macro of that name is likelier than the function."""
        if not (ranked := self.macros(site.expression, site)):
            return []
        (odds, *_), best = max(ranked, key=lambda pair: pair[0])
        functions = [value.of for value in values if isinstance(value, Function)]
        rival = max((self.declaration_odds(function, site) for function in functions), default=0)
        if LIBRARY_NAME.fullmatch(site.expression):
            rival = max(rival, odds_at(site.source, site.at))
        if odds < min(rival, CERTAIN // 2):
            return []
        renamed = self._renamed(best, site)
        if site.kind == Use.PASS and not renamed:
            return []
        hidden = [target for function in functions for target in self.bodies(function, site)]
        if any(inner.where is best for inner in best.source.sites_named(site.expression, Use.CALL)):  # It wraps them.
            return [*choose_best(ranked), *(target._replace(implied=True) for target in hidden)]
        return [*choose_best(ranked), *renamed, *(t._replace(confidence=Confidence.POSSIBLE) for t in hidden)]

    def _renamed(self, macro: Def, site: Site) -> list[Target]:
        """After `#define old new`, a call of `old` is among the callers of `new`."""
        values = self.look_up(macro.scope.extra, site.where, site.at, CALLEE) if macro.scope.extra else ()
        found = (target for value in values if isinstance(value, Function) for target in self.bodies(value.of, site))
        return [target._replace(implied=True) for target in found]

    def alias_values(self, alias: Site) -> Values:
        if alias.where.scope.flags & MACRO:
            symbols = self.kept(self.by_owner, alias.where.scope.extra).get("", ())
            return tuple(Slot(vertex) for vertex in symbols[:1])
        return super().alias_values(alias)

    def targets(self, callee: Value, site: Site) -> list[Target]:
        if isinstance(callee, Function) and site.kind != Use.NEW:
            receiver = self._dispatching(callee, site)
            found = [target._replace(receiver=receiver) for target in self.bodies(callee.of, site)]
            return found + self._other_overrides(found[0], site) if receiver and found else found
        if isinstance(callee, Slot) and site.kind == Use.CALL and callee.vertex.kind in ("field", "constant"):
            return [Target(callee.vertex, Confidence.EXACT), *self._held(callee.vertex, site)]
        if isinstance(callee, Type) and site.kind != Use.PASS and site.arguments is not None and callee.of.symbol >= 0:
            return self.constructed(callee, site)
        return []

    def constructed(self, made: Type, site: Site) -> list[Target]:
        if site.kind == Use.NEW and isinstance(site.expression, str) and self._is_field(site):
            return []
        all_of = [v for v in self.own_member(made.of, CONSTRUCTOR, CALLEE) or () if isinstance(v, Function)]
        chosen = self.choose(all_of, site) if all_of else []
        bodies = _at_most([target for one in chosen for target in self.bodies(one.of, site)], len(chosen) > 1)
        return [Target(made.of.vertex, Confidence.EXACT), *(target._replace(implied=True) for target in bodies)]

    def _is_field(self, site: Site) -> bool:
        return any(isinstance(value, Instance) for value in self.look_up(site.expression, site.where, site.at, VALUE))

    def _dispatching(self, callee: Function, site: Site) -> Def | None:
        """The receiver's class, if the method is virtual and is not called by its class's name."""
        receiver, written = callee.receiver, site.expression
        if (
            not isinstance(receiver, Instance)
            or receiver.exact
            or isinstance(written, list)
            and written[0] != uses.MEMBER
        ):
            return None
        name = callee.of.scope.name
        classes = (receiver.of, *(above.of for above in self.ancestors(receiver.of) if isinstance(above, Type)))
        methods = (method for each in classes for method in self.own_member(each, name, CALLEE) or ())
        return receiver.of if any(isinstance(m, Function) and m.of.scope.flags & VIRTUAL for m in methods) else None

    def overrides(self, method: Vertex, target: Target) -> bool:
        return self.runs_with(method.source, target.vertex.source) and self._overrides(method, target)

    def _other_overrides(self, target: Target, site: Site) -> list[Target]:
        """Those in tests and on other platforms are likely only for callers that are there too."""
        named = (method for group in self.kept(self.by_owner, target.vertex.name).values() for method in group)
        return [
            Target(method, Confidence.LIKELY if self.runs_with(method.source, site.source) else Confidence.POSSIBLE)
            for method in named
            if not self.runs_with(method.source, target.vertex.source) and self._overrides(method, target)
        ]

    def _overrides(self, method: Vertex, target: Target) -> bool:
        own, other = (vertex.source.definition_of(vertex.symbol) for vertex in (method, target.vertex))
        if own is None or other is None or target.receiver is None or own.scope.flags & (PROTOTYPE | MACRO):
            return False
        holder = self.class_of(own)
        if holder is None or holder is target.receiver or not self.is_subtype(holder, target.receiver):
            return False
        overloaded = len(holder.scope.names.get(own.scope.name, ())) > 1
        return signature(own) == signature(other) if overloaded else len(signature(own)) == len(signature(other))

    def _held(self, slot: Vertex, site: Site) -> list[Target]:
        """The functions that are stored in a field or a global pointer."""
        found = []
        for store in self.kept(self._stores, slot):
            source = store.source
            odds = odds_at(source, store.at, site.at if source is site.source else -1)
            is_usual = odds >= min(CERTAIN // 2, odds_at(site.source, site.at)) and source.role <= site.source.role
            limit = Confidence.LIKELY if is_usual and is_at_home(source.path, site.source.path) else Confidence.POSSIBLE
            functions = [value.of for value in self.callees(store) if isinstance(value, Function)]
            bodies = (target for function in functions for target in self.bodies(function, store))
            found += [
                target._replace(confidence=min(limit, target.confidence)) for target in bodies if not target.implied
            ]
        return found

    def _stores(self, slot: Vertex) -> list[Site]:
        """An initializer that does not name its fields is found by the name of its type."""
        parent = slot.source.parent_of(slot.symbol)
        keys = dict.fromkeys(
            (slot.name, *self._type_names(Vertex(slot.source, parent))) if parent >= 0 else (slot.name,)
        )
        sites = [site for key in keys for site in self.sources.sites_named(key, STORE)]
        sites = [site for site in sites if site.source.language in ("c", "cpp") and site.arguments]
        return (
            []
            if len(sites) > MAX_STORES * 4 or sum(not _is_positional(s) for s in sites) > MAX_STORES
            else [s for s in sites if any(_is_same(slot, other) for other in self._slots(s))]
        )

    def _type_names(self, type_symbol: Vertex) -> list[str]:
        aliases = self.sources.sites_named(type_symbol.name, Use.ALIAS)
        return [type_symbol.name, *(alias.expression for alias in aliases)]

    def _slots(self, store: Site) -> list[Vertex]:
        holder: Expression = (store.arguments or [None])[0]
        if not _is_positional(store):
            return [v.vertex for v in self.evaluate(holder, store.where, store.at, CALLEE) if isinstance(v, Slot)][:1]
        found = []
        for owner in self.evaluate(holder[1], store.where, store.at, VALUE):
            if isinstance(owner, Instance):
                fields = self.kept(_fields, owner.of)
                found += fields[holder[2] : holder[2] + 1]
        return found

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        """A function is also called by the names of the fields that hold it."""
        passed = self.sources.sites_named(symbol.name, Use.PASS) if symbol.kind == "function" else []
        stores = (site for site in passed if site.arguments and site.source.language in ("c", "cpp"))
        return dict.fromkeys((symbol.name, *(slot.name for store in stores for slot in self._slots(store))))

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        if not isinstance(site.expression, str):
            return symbol.kind in ("method", "field")
        own = symbol.source.definition_of(symbol.symbol)
        is_private = own is None or bool(own.scope.flags & (STATIC | MACRO)) and not is_header(symbol.source)
        return symbol.kind in ("function", "macro") and own is not None and (not is_private or is_header(site.source))

    def is_constructor(self, symbol: Vertex) -> bool:
        """Not as the graph means it: it has its class's name, so its callers are found as any function's are."""
        return False

    def exports(self, source: Source) -> Iterable[tuple[str, Vertex]]:
        """All that a header declares, and what a source file gives the linker."""
        for symbol in range(source.symbol_count):
            vertex, parent = Vertex(source, symbol), source.parent_of(symbol)
            if vertex.kind == "module" or (parent >= 0 and source.kind_of(parent) != "module"):
                continue
            own, facts = source.definition_of(symbol), vertex.facts
            is_static = own.scope.flags & STATIC if own else "static" in facts.signature.split()
            is_linked = vertex.kind in ("function", "method", "constant") and not (is_static or facts.prototype)
            if is_header(source) or is_linked:
                yield path_of(vertex), vertex


def _at_most(targets: list[Target], is_doubted: bool) -> list[Target]:
    limit = Confidence.LIKELY if is_doubted else Confidence.EXACT
    return [target._replace(confidence=min(target.confidence, limit)) for target in targets]


def _is_same(slot: Vertex, other: Vertex) -> bool:
    """A global pointer may be declared in several files."""
    if slot == other or slot.kind != "constant" or other.kind != "constant":
        return slot == other
    return path_of(slot) == path_of(other) and not any("static" in one.facts.signature.split() for one in (slot, other))


def _is_positional(store: Site) -> bool:
    holder = (store.arguments or [None])[0]
    return isinstance(holder, list) and holder[0] == uses.NTH


def _fields(of: Def) -> list[Vertex]:
    bindings = (binding for named in of.scope.names.values() for binding in named[:1] if binding.symbol >= 0)
    return [Vertex(of.source, binding.symbol) for binding in bindings if of.source.kind_of(binding.symbol) == "field"]
