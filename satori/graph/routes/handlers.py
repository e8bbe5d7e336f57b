"""Resolves a route's handlers, which are the targets of its edges."""

import functools
from typing import cast

from msgspec.structs import replace

from satori.extract.facts import NO_SYMBOL
from satori.extract.routes.facts import Handler, Name, Route, RouteFacts, Shared
from satori.extract.uses import CALLEE, TYPE
from satori.graph.edges import Confidence
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Site, Vertex
from satori.graph.resolving.project import join, upwards
from satori.graph.resolving.resolver import Resolver
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import GUESSED, Foreign, Function, Instance, Slot, Type, is_known, vertex_of
from satori.graph.routes.names import all_facts, as_callback, evaluate, facts_of, handlers_matching, is_matched_by_name


class Handlers:
    """Resolves HANDLER references, and decodes each file's facts once."""

    def __init__(self, files: FileIndex) -> None:
        self._files = files
        self._facts: dict[ParsedFile, RouteFacts] = {}

    def resolve(self, site: Site, resolver: Resolver) -> Resolution:
        source = site.source
        if source not in self._facts:
            self._facts[source] = facts_of(source)
        number, position = cast(list[int], site.arguments)
        route = self._facts[source].routes[number]
        if not self.methods(route, source, resolver):
            return Resolution()
        handler = route.handlers[position]
        # Later handlers are members that the first may lack, so nothing is guessed for them.
        return Resolution(tuple(self.targets(handler, source, resolver, may_guess=position == 0)))

    def methods(self, route: Route, source: ParsedFile, resolver: Resolver) -> list[str]:
        """Return a route's methods. It has none if another file shows that the framework does not make it."""
        if route.needs and not self._is_met(*route.needs, source.folder):
            return []
        if route.unless and self._has_line(*route.unless, source.folder):
            return []
        if not route.provided_by and not route.takes_methods:
            return [route.method]
        members = [each for each in route.handlers[1:] if self.targets(each, source, resolver, may_guess=False)]
        if route.takes_methods:
            return [each.name.last.upper() for each in members if each.name] or [route.method]
        bases = None if members else _foreign_bases(route.handlers[0].name, source, resolver)
        return [route.method] if bases is None or not bases.isdisjoint(route.provided_by) else []

    def _is_met(self, file_name: str, text: str, folder: str) -> bool:
        nearest = self._nearest(file_name, folder)
        return nearest is not None and text.encode() in nearest.text

    def _has_line(self, file_name: str, line: str, folder: str) -> bool:
        nearest = self._nearest(file_name, folder)
        return nearest is not None and line.encode() in map(bytes.strip, nearest.text.splitlines())

    def _nearest(self, file_name: str, folder: str) -> ParsedFile | None:
        above = filter(None, (self._files.at(join(each, file_name)) for each in upwards(folder)))
        return next((each for each in above if each.top == self._files.top_of(f"{folder}/")), None)

    @functools.cached_property
    def _namespaces(self) -> dict[tuple[str, str], str]:
        """Return the namespace that each Shared router is mounted in, by its repository and its key."""
        mounts = ((source.top, mount) for source, facts in all_facts(self._files) for mount in facts.mounts)
        named = ((top, mount) for top, mount in mounts if mount.namespace)
        return {(top, mount.child.key): mount.namespace for top, mount in named if isinstance(mount.child, Shared)}

    def targets(self, handler: Handler, source: ParsedFile, resolver: Resolver, may_guess: bool) -> list[Target]:
        name = handler.name
        if name is None:
            own = Vertex(source, handler.symbol)
            # A route on an interface's method is served by the methods that implement it.
            return [Target(own, Confidence.EXACT, resolver.holder(own) if own.kind == "method" else None)]
        if name.within and (source.top, name.within) in self._namespaces:
            name = replace(name, dotted=f"{self._namespaces[source.top, name.within]}.{name.dotted}")
        if is_matched_by_name(name, source):
            named = handlers_matching(self._files, name, source) or self._inherited(name, source, resolver)
            return [Target(each, Confidence.EXACT if len(named) == 1 else Confidence.LIKELY) for each in named]
        values = evaluate(resolver, name, source, CALLEE)
        defined = (vertex_of(value) for value in values if not isinstance(value, Slot))
        found = list(dict.fromkeys(each for each in defined if each and each.symbol != NO_SYMBOL))
        if not found and may_guess:  # A language may call other things too, such as a module.
            passed = resolver.resolve(as_callback(name, source)).targets
            found = [target.vertex for target in passed if not target.implied]
        found = found or [value.vertex for value in values if isinstance(value, Slot)][-1:]
        if not found and may_guess and not is_known(values):
            named = [each for each in self._files.symbols_named(name.last) if self._files.can_mean(source, each)]
            return [Target(each, Confidence.POSSIBLE) for each in named if _could_handle(each, source)]
        is_sure = len(found) == 1 and GUESSED not in values
        return [Target(each, Confidence.EXACT if is_sure else Confidence.LIKELY) for each in found]

    def _inherited(self, name: Name, source: ParsedFile, resolver: Resolver) -> list[Vertex]:
        """Find a method that the class which a name's words fit has from a base or a mixin."""
        owner = name.dotted.rpartition(".")[0]
        if not owner or not source.spec.is_resolved:
            return []
        classes = handlers_matching(self._files, Name(owner, name.at), source)
        made = (Instance(each.definition, exact=True) for each in classes if each.kind == "class" and each.definition)
        methods = (value for each in made for value in resolver.member(each, name.last, CALLEE))
        return [each.of.vertex for each in methods if isinstance(each, Function) and each.of.symbol != NO_SYMBOL]


def _could_handle(symbol: Vertex, source: ParsedFile) -> bool:
    return symbol.source.family == source.family and symbol.kind in ("function", "method")


def _foreign_bases(name: Name | None, source: ParsedFile, resolver: Resolver) -> set[str] | None:
    """Name the libraries' classes that a class inherits from. Return None if the class is not found."""
    types = [value.of for value in evaluate(resolver, name, source, TYPE) if isinstance(value, Type)] if name else []
    names = set()
    for own in types:
        for base in own.scope.bases:
            for value in resolver.evaluate(base, own, own.scope.start - 1, TYPE):
                if isinstance(value, Foreign):
                    names.add(value.name)
                elif isinstance(value, Type) and value.of not in types:
                    types.append(value.of)
    return names if types else None
