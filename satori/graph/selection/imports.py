"""Finds the importers of many files. Hundreds may share a name such as `models`, so each name is resolved once."""

from collections import defaultdict

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.selection import steps
from satori.graph.selection.steps import Link


def links_from_importers(graph: Graph, source: ParsedFile) -> list[Link]:
    names = dict.fromkeys(graph.resolver(source).import_names(source))
    return [link for name in names for link in _imported_as(graph, name, source.family).get(source, ())]


def _imported_as(graph: Graph, name: str, family: str) -> dict[ParsedFile, list[Link]]:
    key = _imported_as, name, family
    if key not in graph.found:
        links = defaultdict(list)
        for site in graph.files.sites_named(name, Use.IMPORT):
            graph.check_deadline()
            importer = site.source
            for head in graph.resolver(importer).imported(site) if importer.family == family else ():
                if head.symbol == NO_SYMBOL and head.source is not importer:
                    links[head.source].append(Link(Vertex(importer), steps.IMPORT, site.at))
        graph.found[key] = links
    found: dict[ParsedFile, list[Link]] = graph.found[key]
    return found
