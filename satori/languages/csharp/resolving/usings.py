# mypy: ignore-errors
"""The `imports` relation. A using names a whole namespace, so it leads to those of its types that the file mentions."""

import re
from collections.abc import Iterable

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving.values import Type
from satori.languages.csharp.declarations import EXTENDS, PRIVATE, namespace_key
from satori.languages.csharp.resolving.namespaces import Namespaces, namespace_of
from satori.legacy.uses import CLASS, IMPORT, MODULE, TYPE, Use

_WORD = re.compile(r"\w+")


class Usings(Namespaces):
    def imported(self, site: Site) -> Iterable[Vertex]:
        if isinstance(site.expression, list) and site.expression[0] == IMPORT:
            words = self.kept(_words, site.source)
            types = [each for each, names in self._members(site.expression[1], site.where) if names & words]
        else:
            values = self.evaluate(site.expression, site.where, site.where.scope.start, TYPE)
            types = [part for value in values if isinstance(value, Type) for part in self.parts(value.of)]
        return [vertex for each in types for vertex in (Vertex(each.source), each.vertex)]

    def _members(self, written: str, where: Definition) -> list[tuple[Definition, set[str]]]:
        declared = self.kept(self._declared, namespace_key(written))
        return next((declared[each] for each in self.meanings(written, where) if each in declared), [])

    def _declared(self, key: str) -> dict[str, list[tuple[Definition, set[str]]]]:
        """By namespace: its types, each with the words by which a file may use it."""
        found: dict[str, list[tuple[Definition, set[str]]]] = {}
        for source in dict.fromkeys(site.source for site in self.files.sites_named(key, Use.EXTENDED)):
            for each in _outer_types(source):
                extensions = (
                    f.scope.name for f in source.definitions() if f.parent is each and f.scope.flags & EXTENDS
                )
                names = {each.scope.name, each.scope.name.removesuffix("Attribute"), *extensions}
                found.setdefault(namespace_of(each), []).append((each, names))
        return found

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        types = [each for each in source.definitions() if each.scope.kind == CLASS]
        return [name for each in types for name in (namespace_key(namespace_of(each)), each.scope.name)]

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        return [(each.scope.name, each.vertex) for each in _outer_types(source) if not each.scope.flags & PRIVATE]


def _outer_types(source: ParsedFile) -> list[Definition]:
    types = (each for each in source.definitions() if each.scope.kind == CLASS and each.symbol != NO_SYMBOL)
    return [each for each in types if each.parent and each.parent.scope.kind == MODULE]


def _words(source: ParsedFile) -> frozenset[str]:
    return frozenset(_WORD.findall(source.text.decode(errors="replace")))
