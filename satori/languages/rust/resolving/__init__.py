# mypy: ignore-errors
"""Rust's resolver. Each module adds to the one before: modules, builds, names, impls, methods, expressions, calls."""

from collections import Counter
from collections.abc import Iterable

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving.values import Function, Generic, Instance, Type, Value, Values
from satori.languages.rust.resolving.calls import Calls
from satori.languages.rust.resolving.impls import is_trait
from satori.languages.rust.terms import (
    MACRO,
    MACROS,
    METHOD,
    MODULE_FILE,
    PUBLIC,
    RECEIVER,
    module_key,
    operator_of,
)
from satori.legacy.resolver import Confidence, Resolution, Target, vertex_of
from satori.legacy.uses import APPLY, CALLEE, END, FINAL, MEMBER, TYPE, Use, last_name

_SPACES = (CALLEE, TYPE, MACROS)


class RustResolver(Calls):
    def resolve(self, site: Site) -> Resolution:
        resolution = super().resolve(site)
        if len(resolution.targets) < 2:
            return resolution
        callees = [callee for callee in self.callees(site) if isinstance(callee, Function | Type)]
        usual = [callee for callee in callees if not self.is_definition_off(callee.of)]
        if _are_rival_impls(usual):
            return Resolution(tuple(target._replace(confidence=Confidence.POSSIBLE) for target in resolution.targets))
        if not usual or self.is_off(site.source, site.at):
            return resolution
        # They are one function under different `cfg`s. Each has the caller, and the usual one stands for them all.
        shown = usual[0].of.vertex
        return Resolution(tuple(target._replace(implied=target.vertex != shown) for target in resolution.targets))

    def targets(self, callee: Value, site: Site) -> list[Target]:
        if isinstance(callee, Type) and callee.of.symbol != NO_SYMBOL:
            return [] if site.kind == Use.PASS and not callee.of.scope.parameters else self.constructed(callee, site)
        found = super().targets(callee, site)
        if not isinstance(callee, Function) or callee.receiver is None or callee.of.scope.flags & FINAL:
            return found
        is_open = isinstance(callee.receiver, Generic) or is_trait(callee.receiver)
        return [target._replace(receiver=callee.of.parent if is_open else None) for target in found]

    def overrides(self, method: Vertex, target: Target) -> bool:
        own, declared = (vertex.source.definition_of(vertex.symbol) for vertex in (method, target.vertex))
        return bool(target.receiver and own and declared and self.implements_method(own, declared))

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        callee = site.expression[1] if operator_of(site.expression) == APPLY else site.expression
        owner = operator_of(callee[1]) if operator_of(callee) == MEMBER else None
        if owner == RECEIVER:
            return bool((own := symbol.source.definition_of(symbol.symbol)) and own.scope.flags & METHOD)
        return symbol.kind == "macro" if owner == MACRO else symbol.kind in ("function", "method", "class")

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        """`Self(..)` in an impl for an alias is found under the alias's name."""
        own = symbol.source.definition_of(symbol.symbol)
        return (symbol.name, *self.aliases_of(own)) if own else (symbol.name,)

    def alias_values(self, alias: Site) -> Values:
        macros = self.bound(alias.where, alias.expression, END - 1, MACROS) or ()
        return *super().alias_values(alias), *macros

    def inheritance(self, site: Site) -> Iterable[tuple[Vertex, Vertex]]:
        """An impl for a type from outside counts as its file's."""
        heirs = [own.of.vertex for own in self.self_type(site.where) if isinstance(own, Type)]
        for base in self.instances(self.evaluate(site.expression, site.where, site.at, TYPE)):
            if isinstance(base, Instance) and base.of.symbol != NO_SYMBOL:
                yield heirs[0] if heirs else Vertex(site.source, site.owner), base.of.vertex

    def imported(self, site: Site) -> Iterable[Vertex]:
        """An item brings in the file that defines it, whichever module it is taken from."""
        name, declares = last_name(site.expression) or ".", operator_of(site.expression) == MODULE_FILE
        for space in _SPACES:
            for value in self.evaluate(site.expression, site.where, site.at, space):
                if vertex := vertex_of(value):
                    if vertex.symbol != NO_SYMBOL:
                        yield vertex
                    if declares or name in self.kept(self.import_names, vertex.source):
                        yield Vertex(vertex.source)

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        own = [site.expression[1] for site in self.declarations(source)] or self.cargo.names_of(source)
        names = (source.name_of(symbol) for symbol in range(source.symbol_count) if source.kind_of(symbol) != "method")
        return dict.fromkeys((module_key(source.path), ".", *own, *names))

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        module = source.module
        for name in dict.fromkeys(name for holder in (module, *self.reexported(module)) for name in _public(holder)):
            found = (value for space in _SPACES for value in self.in_scope(module, name, END - 1, space) or ())
            if vertex := next(filter(None, map(vertex_of, found)), None):
                yield name, vertex


def _are_rival_impls(callees: list[Function | Type]) -> bool:
    """Of traits for one type, as those of `From` are. Only one is meant, and nothing has told which."""
    functions = [f for f in callees if isinstance(f, Function) and f.of.parent and f.of.parent.scope.bases]
    return any(count > 1 for count in Counter(function.receiver for function in functions).values())


def _public(holder: Definition) -> list[str]:
    names = holder.scope.names.items()
    return [name for name, bindings in names if name != "_" and any(binding.spaces & PUBLIC for binding in bindings)]


RESOLVER = RustResolver
