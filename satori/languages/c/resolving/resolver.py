# mypy: ignore-errors
"""C and C++: what a call runs, through macros, prototypes, function pointers and virtual methods."""

from collections.abc import Iterable
from operator import itemgetter

from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving.values import GUESSED, Foreign, Function, Instance, Slot, Type, Value, Values, is_known
from satori.languages.c.conditions import CERTAIN, EVEN, RARE
from satori.languages.c.resolving.includes import is_header, odds_at
from satori.languages.c.resolving.linking import Ranked, at_most, choose_best
from satori.languages.c.resolving.lookup import LIBRARY_NAME, owner_of, path_of, signature
from satori.languages.c.resolving.pointers import Pointers
from satori.languages.c.top_level import CONSTRUCTOR, MACRO, PROTOTYPE, STATIC, VIRTUAL
from satori.legacy.resolver import Confidence, Resolution, Target
from satori.legacy.uses import CALLEE, VALUE, Use, last_name


class CResolver(Pointers):
    def resolve(self, site: Site) -> Resolution:
        written, values = site.expression, self.callees(site)
        limit = Confidence.LIKELY if site.kind == Use.PASS else Confidence.EXACT
        macros = self.macros(written, site) if isinstance(written, str) and site.kind != Use.NEW else []
        functions = [value.of for value in values if isinstance(value, Function)]
        if macros and self._is_macro(site, macros, functions):
            return Resolution(tuple(at_most(self._through_macro(site, macros, functions), limit)))
        if len(functions) > 1:  # Overloads that were not told apart.
            limit = Confidence.POSSIBLE
        elif GUESSED in values or macros:
            limit = Confidence.LIKELY
        targets = at_most([target for value in values for target in self.targets(value, site)], limit)
        is_unknown = not is_known(values) or values == (Foreign(last_name(written)),)
        unlikely = at_most(choose_best(macros), Confidence.POSSIBLE) if macros and site.kind == Use.CALL else []
        return Resolution((*targets, *unlikely), not targets and is_unknown and site.kind == Use.CALL)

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

    def _is_macro(self, site: Site, macros: Ranked, functions: list[Definition]) -> bool:
        """Is the likeliest macro likelier than a function of its name, be that ours or the system's?"""
        (_, _, odds, _), best = max(macros, key=itemgetter(0))
        rival = max((self.declaration_odds(function, site) for function in functions), default=0)
        own = odds_at(site.source, site.at)
        if site.kind == Use.PASS and not best.scope.extra:
            return False
        is_either = RARE < rival < CERTAIN and odds < CERTAIN
        if is_either and not (best.scope.extra or best.source.sites(Use.CALL, owners=[best.symbol])):
            return False  # It does nothing, for builds without some feature.
        if LIBRARY_NAME.fullmatch(best.scope.name):
            rival = max(rival, own)
        elif best.scope.name[0].islower():
            rival = max(rival, min(own, RARE) // 2)
        return odds >= min(rival, EVEN)

    def _through_macro(self, site: Site, macros: Ranked, functions: list[Definition]) -> list[Target]:
        _, best = max(macros, key=itemgetter(0))
        renamed = self._renamed(best, site)
        hidden = [target for function in functions for target in self.bodies(function, site)]
        if site.kind == Use.PASS and not renamed:
            return []
        if any(inner.where is best for inner in best.source.sites_named(best.scope.name, Use.CALL)):  # It wraps them.
            return [*choose_best(macros), *(target._replace(implied=True) for target in hidden)]
        chosen = at_most(choose_best(macros), Confidence.LIKELY if hidden else Confidence.EXACT)
        return [*chosen, *renamed, *at_most(hidden, Confidence.POSSIBLE)]

    def _renamed(self, macro: Definition, site: Site) -> list[Target]:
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
            receiver = self._dispatching(callee)
            found = [target._replace(receiver=receiver) for target in self.bodies(callee.of, site)]
            return found + self._other_overrides(found[0], site) if receiver and found else found
        if isinstance(callee, Slot) and site.kind == Use.CALL and callee.vertex.kind in ("field", "constant"):
            return [Target(callee.vertex, Confidence.EXACT), *self.held(callee.vertex, site)]
        if isinstance(callee, Type) and site.kind != Use.PASS and site.arguments is not None and callee.of.symbol >= 0:
            return self.constructed(callee, site)
        return []

    def constructed(self, made: Type, site: Site) -> list[Target]:
        if site.kind == Use.NEW and isinstance(site.expression, str) and self._is_field(site):
            return []
        all_of = [v for v in self.own_member(made.of, CONSTRUCTOR, CALLEE) or () if isinstance(v, Function)]
        chosen = self.choose(all_of, site) if all_of else []
        bodies = [target for one in chosen for target in self.bodies(one.of, site)]
        bodies = at_most(bodies, Confidence.POSSIBLE) if len(chosen) > 1 else bodies
        return [Target(made.of.vertex, Confidence.EXACT), *(target._replace(implied=True) for target in bodies)]

    def _is_field(self, site: Site) -> bool:
        return any(isinstance(value, Instance) for value in self.look_up(site.expression, site.where, site.at, VALUE))

    def _dispatching(self, callee: Function) -> Definition | None:
        """The receiver's class, if the method is virtual and is not called by its class's name."""
        if not isinstance(receiver := callee.receiver, Instance) or receiver.exact:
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

    def bodies_elsewhere(self, symbol: Vertex) -> Iterable[Vertex]:
        """A prototype's definitions: those that see it, if any do."""
        own = symbol.source.definition_of(symbol.symbol)
        if own is None or not own.scope.flags & PROTOTYPE:
            return ()
        bodies = (other.vertex for other in self.namesakes(own) if not other.scope.flags & PROTOTYPE)
        linked = [body for body in bodies if self.runs_with(body.source, symbol.source)]
        return [body for body in linked if self.sees(body.source, symbol.source)] or linked

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        """A function is also called by the names of the fields that hold it."""
        holders = self.holders(symbol) if symbol.kind == "function" else []
        return dict.fromkeys(vertex.name for vertex in (symbol, *holders))

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        if not isinstance(site.expression, str):
            return symbol.kind in ("method", "field")
        own = symbol.source.definition_of(symbol.symbol)
        if own is None or symbol.kind not in ("function", "macro"):
            return False
        return not own.scope.flags & (STATIC | MACRO) or is_header(symbol.source) or is_header(site.source)

    def is_constructor(self, symbol: Vertex) -> bool:
        """Not as the graph means it: it has its class's name, so its callers are found as any function's are."""
        return False

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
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
