"""Finds the calls that leave the repository, and the import from which each callee comes."""

from typing import NamedTuple

from satori.extract.uses import Use
from satori.graph.files import Site, Vertex
from satori.graph.graph import Graph
from satori.graph.relations import calls_within
from satori.graph.resolving.tracing import Tracing, origin_of
from satori.graph.resolving.values import Origin


class OutsideCall(NamedTuple):
    tracing: type[Tracing]  # That of its language.
    origin: Origin
    language: str
    file: str
    line: int


def outside_calls(graph: Graph, caller: Vertex) -> list[OutsideCall]:
    """Return them in the order in which they are written. What is built in has no import, and is left out."""
    key = OutsideCall, caller
    if key not in graph.found:
        sites = sorted(calls_within(graph, caller), key=lambda site: (site.source.path, site.at))
        graph.found[key] = [call for site in sites for call in _calls_at(graph, site)]
    found: list[OutsideCall] = graph.found[key]
    return found


def _calls_at(graph: Graph, site: Site) -> list[OutsideCall]:
    load = site.source.spec.tracing
    if load is None or site.kind not in (Use.CALL, Use.NEW) or graph.resolve(site).targets:
        return []
    origins = filter(None, map(origin_of, graph.tracer(site.source).callees(site)))
    callees = dict.fromkeys(Origin(each.module, each.names) for each in origins if not each.is_instance)
    source = site.source
    return [OutsideCall(load(), origin, source.language, source.path, source.line_at(site.at)[0]) for origin in callees]
