"""Finds the other names under which a symbol is used: those that imports, exports and assignments give it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from satori.extract.expressions import last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CLASS, END, MODULE, Binding, Use
from satori.graph.files import ParsedFile, Site
from satori.graph.graph import Graph
from satori.graph.references.bindings import is_import
from satori.graph.references.meaning import Meanings
from satori.graph.references.records import MEMBER_KINDS, Certainty
from satori.graph.references.subject import Subject
from satori.graph.resolving.values import vertex_of
from satori.graph.rivals import as_seen_by

_MIN_SEARCHED_CHARS = 3  # A shorter word is everywhere, so it is looked for only where it is imported or called.
_NAME = re.compile(r"[\w$]+")


class Alias(NamedTuple):
    name: str
    within: ParsedFile | None  # The only file in which to look for it, if there is one.
    at_most: Certainty
    is_accessor: bool = False  # Then a call on an unknown receiver is possible, as it is under the symbol's own name.


def aliases_of(graph: Graph, subject: Subject) -> Iterator[Alias]:
    """Yield each alias, and where it may be used. A variable that holds a member's value is no alias of it."""
    source = subject.source
    if source is None or not subject.symbols or not source.spec.is_resolved:
        return
    resolver = graph.resolver(source, keeps_slots=True)
    head = subject.symbols[0]
    if subject.kind in ("field", "constant", "method", "function"):
        accessors = (name for name in resolver.accessor_names(head) if name != subject.name)
        yield from (Alias(name, None, Certainty.EXACT, is_accessor=True) for name in accessors)
    is_member = subject.kind in MEMBER_KINDS
    keys = [subject.name] if is_member or head.symbol == NO_SYMBOL else graph.names_of(head)
    for key in keys:
        for site in graph.sites_near(key, source, Use.ALIAS):
            if not site.source.spec.is_resolved:
                continue
            if is_member and not _imports_at(site):
                continue
            at_most = _certainty(graph, site)
            wanted = [as_seen_by(graph.files, site.source, symbol) for symbol in subject.symbols]
            if at_most is None or not any(vertex_of(each) in wanted for each in resolver.alias_values(site)):
                continue
            for name in [name for each in graph.resolvers_seeing(site.source) for name in each.alias_names(site)]:
                if name not in keys:
                    keys.append(name)
                if name != subject.name and name != "default" and _NAME.fullmatch(name):
                    yield from (Alias(name, within, at_most) for within in _files_to_search(graph, site, name))


def _imports_at(site: Site) -> list[Binding]:
    bindings = site.where.scope.names.get(last_name(site.expression), ())
    return [each for each in bindings if each.at == site.at and is_import(each.value)]


def _certainty(graph: Graph, site: Site) -> Certainty | None:
    """Return how sure a use of an alias can be, or None for a mere variable or field that is set to the symbol.

    What is assigned at the top level is a symbol of its own, whose users need not change with the subject.
    """
    if site.arguments:  # It is a member, and its holder's scope is the argument.
        return Certainty.EXACT if site.arguments == [0] else Certainty.LIKELY if site.owner == NO_SYMBOL else None
    scope = site.where
    bindings = [each for each in scope.scope.names.get(last_name(site.expression), ()) if each.at == site.at]
    if any(is_import(binding.value) or binding.symbol == NO_SYMBOL == scope.symbol for binding in bindings):
        return Certainty.EXACT
    if any(Meanings(graph, site.source).is_taken_from_module(binding, scope) for binding in bindings):
        return Certainty.LIKELY
    return Certainty.POSSIBLE if scope.scope.kind == MODULE else None


def _files_to_search(graph: Graph, site: Site, name: str) -> list[ParsedFile | None]:
    """An alias that is meant for other files is looked for everywhere. Any other, only where it is imported by name."""
    source = site.source
    if site.where.scope.kind == CLASS and any(each.end == END for each in _imports_at(site)):
        return [None]  # The import is a member of that class.
    if site.where.scope.kind != MODULE:
        return [source]
    fronts = source.spec.conventions.fronts
    is_in_front = bool(fronts) and re.fullmatch(fronts, source.path.rpartition("/")[2])
    is_symbol = any(binding.symbol != NO_SYMBOL for binding in site.where.scope.names.get(name, ()))
    is_shared = site.arguments or is_symbol or is_in_front
    if is_shared and len(name) >= _MIN_SEARCHED_CHARS:
        return [None]
    kinds = (Use.IMPORT, Use.CALL, Use.NEW) if is_shared else (Use.IMPORT,)
    files, _ = graph.files_around(source).uses_named(name, *kinds)
    return [source, *(each for each in map(graph.files.open, set(files.tolist())) if each.family == source.family)]
