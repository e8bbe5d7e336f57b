"""The edges into and out of one vertex, for each relation."""

from collections.abc import Callable, Iterable, Iterator

from satori.extract.expressions import last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.edges import Confidence, Edge
from satori.graph.file_index import NOT_SHARED
from satori.graph.files import Site, Vertex
from satori.graph.graph import Graph
from satori.graph.resolving.targets import Target
from satori.graph.rivals import as_seen_by, is_in_doubt, twins_of
from satori.source.filetypes import stem_of

Relation = Callable[[Graph, Vertex], Iterator[Edge]]

TYPE_KINDS = ("class", "interface", "type")
CALLS = (Use.CALL, Use.NEW, Use.PASS, Use.HANDLER)


def callers(graph: Graph, head: Vertex) -> Iterator[Edge]:
    for part in called_parts(graph, head):
        edges = calls_to(graph, part, graph.sites_meaning(symbols_called(graph, part), *CALLS))
        yield from (edge for edge in edges if part == head or edge.source is not head.source)
        if part.kind == "route":
            from satori.graph.requests.edges import requests_to  # A host's start need not compile its patterns.

            yield from (edge for edge in requests_to(graph, part) if part == head or edge.source is not head.source)


def top_level_callers(graph: Graph, head: Vertex) -> Iterator[Edge]:
    """Yield the calls of a file itself, without those of what it defines. Only a component has any."""
    if head.is_component:
        yield from calls_to(graph, head, graph.sites_meaning([head], *CALLS))


def called_parts(graph: Graph, head: Vertex) -> list[Vertex]:
    """Return the symbols whose callers are a vertex's. A test block has none: its title is no name."""
    if head.symbol != NO_SYMBOL:
        return [] if head.kind == "test" else [head]
    symbols = (Vertex(head.source, symbol) for symbol in range(head.source.symbol_count))
    accessor_names = graph.resolver(head.source).accessor_names
    parts = [symbol for symbol in symbols if symbol.kind not in ("field", "test") or accessor_names(symbol)]
    return [head, *parts] if head.is_component else parts


def symbols_called(graph: Graph, head: Vertex) -> list[Vertex]:
    """Return the symbols by whose names a symbol is called."""
    return [head, *_constructed_by(graph, head)] if graph.resolver(head.source).is_constructor(head) else [head]


def calls_to(graph: Graph, head: Vertex, sites: Iterable[Site]) -> Iterator[Edge]:
    resolver, name = graph.resolver(head.source), head.name
    bodies = [head, *resolver.bodies_elsewhere(head)] if head.kind == "method" else [head]
    names = {name, *resolver.accessor_names(head)}
    for site in sites:
        resolution = graph.resolve(site)
        for target in resolution.targets:
            if target.vertex == head:
                yield _call(site, head, target.confidence)
                continue
            may_dispatch = target.receiver and _name_called(graph, site, target) in names
            if may_dispatch and any(_runs_instead(graph, site, body, target) for body in bodies):
                yield _call(site, head, Confidence.LIKELY, "override")
        if resolution.open and last_name(site.expression) in names and graph.resolver(site.source).could_be(site, head):
            yield _call(site, head, Confidence.POSSIBLE)


def callees(graph: Graph, tail: Vertex) -> Iterator[Edge]:
    from satori.graph.requests.edges import requests_from  # A host's start need not compile its patterns.

    sites = list(calls_within(graph, tail))
    yield from requests_from(graph, sites)
    for site in sites:
        resolution = graph.resolve(site)
        for target in resolution.targets:
            if target.implied:
                continue
            yield _call(site, target.vertex, target.confidence)
            for other in _answering_to(graph, site, _name_called(graph, site, target)) if target.receiver else ():
                if _runs_instead(graph, site, other, target):
                    yield _call(site, other, Confidence.LIKELY, "override")
        if resolution.open:
            could_be = graph.resolver(site.source).could_be
            for other in _answering_to(graph, site, last_name(site.expression)):
                if could_be(site, other):
                    yield _call(site, other, Confidence.POSSIBLE)


def _name_called(graph: Graph, site: Site, target: Target) -> str:
    """Return the name of the method that a site calls. That is the target's own, unless it is an accessor's."""
    own, written = target.vertex.name, last_name(site.expression)
    return written if written != own and written in graph.resolver(site.source).accessor_names(target.vertex) else own


def _answering_to(graph: Graph, site: Site, name: str) -> list[Vertex]:
    """Return the symbols of a name, and those that have an accessor of the name that a site writes."""
    named = graph.symbols_named(name, site.source)
    return named + [other for other in graph.resolver(site.source).accessed_by(site) if other not in named]


def calls_within(graph: Graph, vertex: Vertex) -> Iterator[Site]:
    """Yield the calls in a vertex and in its parts. A module has only those that are written in it."""
    source, parts = vertex.source, parts_of(vertex)
    owners = {source: parts.copy()}
    for part in parts if vertex.kind not in ("file", "module") else ():
        for body in graph.resolver(source).bodies_elsewhere(Vertex(source, part)):
            owners.setdefault(body.source, []).append(body.symbol)
    for holder, symbols in owners.items():
        graph.losses.note(graph.gaps.within(holder, symbols))
        yield from holder.sites(*CALLS, owners=symbols)


def parts_of(vertex: Vertex) -> list[int]:
    """Return the symbols whose calls count as its own: a type's members, a file's values, and test blocks."""
    source, parts = vertex.source, {vertex.symbol: None}
    if vertex.kind in (*TYPE_KINDS, "module"):
        for symbol in range(vertex.symbol + 1, source.symbol_count):
            if source.parent_of(symbol) in parts:
                parts[symbol] = None
    elif vertex.symbol == NO_SYMBOL:
        top = (symbol for symbol in range(source.symbol_count) if source.parent_of(symbol) == NO_SYMBOL)
        parts |= dict.fromkeys(symbol for symbol in top if source.kind_of(symbol) == "constant")
    if source.has_blocks:
        for symbol in range(vertex.symbol + 1, source.symbol_count):
            if source.parent_of(symbol) in parts and source.kind_of(symbol) == "test":
                parts[symbol] = None
    return list(parts)


def _runs_instead(graph: Graph, site: Site, method: Vertex, target: Target) -> bool:
    """Tell whether a call may run an override. The tests and examples of a library never run with its users' code."""
    is_in_library = site.source.top != method.source.top and graph.files.can_refer(site.source, method.source)
    if is_in_library and (method.is_test or method.source.role in NOT_SHARED):
        return False
    return _overrides(graph, method, target)


def _overrides(graph: Graph, method: Vertex, target: Target) -> bool:
    return graph.resolver(target.vertex.source).overrides(method, target)


def _call(site: Site, head: Vertex, confidence: Confidence, kind: str = "call") -> Edge:
    kind = "callback" if site.kind == Use.PASS else "route" if site.kind == Use.HANDLER else kind
    return Edge(
        Vertex(site.source, site.owner), head, site.source, site.at, confidence, kind, last_name(site.expression)
    )


def _constructed_by(graph: Graph, constructor: Vertex) -> list[Vertex]:
    """Return a constructor's type, and the heirs of that which have no constructor of their own."""
    resolver = graph.resolver(constructor.source)
    holder = resolver.holder(constructor)
    types = [holder.vertex] if holder and holder.symbol != NO_SYMBOL else []
    seen = set(types)
    for base in types if resolver.constructor_name else ():
        found = {edge.tail: None for edge in heirs(graph, base) if edge.tail not in seen}
        seen.update(found)
        types += [heir for heir in found if not _has_member(heir, resolver.constructor_name)]
    return types


def _has_member(owner: Vertex, name: str) -> bool:
    return any(owner.source.name_of(member) == name for member in owner.source.members_of(owner.symbol))


def heirs(graph: Graph, base: Vertex) -> Iterator[Edge]:
    if base.symbol == NO_SYMBOL:
        for symbol in range(base.source.symbol_count):
            if base.source.kind_of(symbol) in TYPE_KINDS:
                yield from heirs(graph, Vertex(base.source, symbol))
        return
    if base.kind == "method":
        named = graph.symbols_named(base.name, base.source)
        yield from (_overriding(graph, other, base) for other in named if _replaces(graph, other, base))
        return
    # Hundreds of types may have one name, and so the same sites.
    key = heirs, base.source.realm, base.name, *graph.resolver(base.source).names_of(base)
    if key not in graph.edges:
        with graph.losses.recording(key):
            sites = graph.sites_meaning([base], Use.BASE)
            graph.edges[key] = [edge for site in sites for edge in _inheritance(graph, site)]
    graph.losses.replay(key)
    yield from (edge for edge in graph.edges[key] if edge.head == base)
    if own := base.source.definition_of(base.symbol):
        found = (heir for each in graph.resolvers_seeing(base.source) for heir in each.implicit_heirs(own))
        related = (heir for heir in dict.fromkeys(found) if graph.files.are_related(heir.source, base.source))
        yield from (_at_name(heir.vertex, base) for heir in related)


def bases(graph: Graph, heir: Vertex) -> Iterator[Edge]:
    if heir.kind == "method":
        named = graph.symbols_named(heir.name, heir.source)
        yield from (_overriding(graph, heir, other) for other in named if _replaces(graph, heir, other))
        return
    whole_file = heir.symbol == NO_SYMBOL
    graph.losses.note(graph.gaps.within(heir.source, None if whole_file else [heir.symbol]))
    own = None if whole_file else heir.source.definition_of(heir.symbol)
    parts = [part for each in graph.resolvers_seeing(heir.source) for part in each.parts_in_sight(own)] if own else []
    for source in dict.fromkeys(part.source for part in parts) if own else (heir.source,):
        for site in source.sites(Use.BASE):
            yield from (edge for edge in _inheritance(graph, site) if whole_file or edge.tail == heir)
    if own:
        found = (base for each in graph.resolvers_seeing(heir.source) for base in each.implicit_bases(own))
        related = (base for base in dict.fromkeys(found) if graph.files.are_related(base.source, heir.source))
        yield from (_at_name(heir, base.vertex) for base in related)


def _overriding(graph: Graph, method: Vertex, other: Vertex) -> Edge:
    if is_in_doubt(graph.files, method.source, other.source):
        return _at_name(method, other)
    return _at_name(method, other, graph.resolver(method.source).override_confidence(method, other))


def _replaces(graph: Graph, method: Vertex, other: Vertex) -> bool:
    other = as_seen_by(graph.files, method.source, other)
    return _overrides(graph, method, Target(other, Confidence.EXACT, graph.resolver(other.source).holder(other)))


def _inheritance(graph: Graph, site: Site) -> Iterator[Edge]:
    resolver, name = graph.resolver(site.source), last_name(site.expression)
    found = list(resolver.inheritance(site))
    if not found:
        graph.losses.note(graph.gaps.hiding_target(site))
    confidence = Confidence.EXACT if len(found) == 1 else Confidence.LIKELY
    if not found and not site.source.spec.is_resolved:
        heir, confidence = Vertex(site.source, site.owner), Confidence.POSSIBLE
        named = graph.symbols_named(name, site.source)
        found = [(heir, base) for base in named if base != heir and resolver.could_be(site, base)]
    for heir, base in found:
        yield from _with_twins(graph, Edge(heir, base, site.source, site.at, confidence, "inherit", name))


def _with_twins(graph: Graph, edge: Edge) -> list[Edge]:
    """Return an edge, and one into each rival of its head's repository."""
    if not is_in_doubt(graph.files, edge.source, edge.head.source):
        return [edge]
    heads = (edge.head, *twins_of(graph.files, edge.source, edge.head))
    return [edge._replace(head=head, confidence=min(edge.confidence, Confidence.LIKELY)) for head in heads]


def _at_name(heir: Vertex, base: Vertex, confidence: Confidence = Confidence.LIKELY) -> Edge:
    """Make an edge on the line of the heir's own name, for a base that no place names."""
    text = heir.source.text
    at = sum(map(len, text.split(b"\n", heir.line)[: heir.line - 1])) + heir.line - 1
    return Edge(heir, base, heir.source, at, confidence, "inherit", heir.name)


def importers(graph: Graph, head: Vertex) -> Iterator[Edge]:
    if head.symbol == NO_SYMBOL:
        names = dict.fromkeys(
            name for each in graph.resolvers_seeing(head.source) for name in each.import_names(head.source)
        )
        sites = [site for name in names for site in graph.sites_near(name, head.source, Use.IMPORT)]
        graph.losses.note(graph.gaps.hiding_uses(stem_of(head.source.path), head.source))
    else:
        sites = graph.sites_meaning([head], Use.IMPORT)
    yield from _imports(graph, sites, head.__eq__)


def imported(graph: Graph, tail: Vertex) -> Iterator[Edge]:
    """Yield the files that a file imports. A symbol has the imports of its file."""
    graph.losses.note(graph.gaps.within(tail.source, [NO_SYMBOL]))
    yield from _imports(graph, tail.source.sites(Use.IMPORT), lambda head: head.symbol == NO_SYMBOL)


def _imports(graph: Graph, sites: list[Site], is_wanted: Callable[[Vertex], bool]) -> Iterator[Edge]:
    """Yield the first import edge for each importer and head."""
    seen = set()
    for site in sorted(sites, key=lambda site: site.at):
        source = site.source
        heads = list(graph.resolver(source).imported(site))
        if not heads:
            graph.losses.note(graph.gaps.hiding_target(site))
        heads += [twin for each in heads for twin in twins_of(graph.files, source, each)]
        for head in heads:
            if is_wanted(head) and head.source is not source and (source, head) not in seen:
                seen.add((source, head))
                is_sure = source.spec.is_resolved and not is_in_doubt(graph.files, source, head.source)
                confidence = Confidence.EXACT if is_sure else Confidence.LIKELY
                yield Edge(Vertex(source), head, source, site.at, confidence, "import", last_name(site.expression))


# By relation: the edges into a vertex, and those out of it.
RELATIONS: dict[str, tuple[Relation, Relation]] = {
    "calls": (callers, callees),
    "imports": (importers, imported),
    "inherits": (heirs, bases),
}
