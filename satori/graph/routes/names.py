"""Finds what the names in route facts stand for."""

from collections.abc import Iterator

from msgspec import json

from satori.extract.expressions import Expression, Import, Member, last_name
from satori.extract.facts import NO_SYMBOL, unnumbered
from satori.extract.routes.facts import FACTS_KEY, Name, RouteFacts
from satori.extract.uses import Reference, Use
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Site, Vertex
from satori.graph.resolving.project import shared_parts
from satori.graph.resolving.resolver import Resolver
from satori.graph.resolving.values import Values

_decode = json.Decoder(RouteFacts).decode


def facts_of(source: ParsedFile) -> RouteFacts:
    return next(map(_facts_at, source.sites(Use.ROUTES)), RouteFacts())


def all_facts(files: FileIndex) -> Iterator[tuple[ParsedFile, RouteFacts]]:
    return ((site.source, _facts_at(site)) for site in files.sites_named(FACTS_KEY, Use.ROUTES))


def _facts_at(site: Site) -> RouteFacts:
    return _decode(last_name(site.expression))


def is_matched_by_name(name: Name, source: ParsedFile) -> bool:
    return name.is_global or not source.spec.is_resolved


def evaluate(resolver: Resolver, name: Name, source: ParsedFile, space: int) -> Values:
    """Return all that a name may stand for, by its language's rules."""
    return resolver.evaluate(_expression(name, source), source.scope_at(name.at), name.at, space)


def as_callback(name: Name, source: ParsedFile) -> Site:
    """Return the reference that a name would be if it were passed to a function."""
    reference = Reference(source.scope_at(name.at).number, name.at, _expression(name, source))
    return Site(source, Use.PASS, NO_SYMBOL, reference)


def _expression(name: Name, source: ParsedFile) -> Expression:
    parts = _parts(name.dotted)
    expression: Expression = Import(name.module) if name.module else name.call or None
    if expression is None and parts:
        head = parts.pop(0)
        mentions = source.spec.mentions
        roots = mentions.path_roots if name.is_scoped and head in mentions.path_roots else mentions.receivers
        expression = roots.get(head, head)
    for part in parts:
        expression = Member(expression, part)
    return expression


def _parts(dotted: str) -> list[str]:
    """Split a dotted name. One that starts with a dot is a key that a reader has bound, and has no parts."""
    return [dotted] if dotted.startswith(".") else [part for part in dotted.split(".") if part]


def symbols_matching(files: FileIndex, name: Name, source: ParsedFile) -> list[Vertex]:
    """Find the symbols that a name fits best by its words alone, the nearest to the file.

    The name's last two parts must fit. The others are namespaces, which a qualified name or a path may show.
    """
    *outer, last = name.dotted.split(".")
    wanted = set(map(_plain, outer))
    ranked: dict[tuple[int, ...], list[Vertex]] = {}
    for symbol in files.symbols_named(last):
        holders = unnumbered(symbol.qualified).split(".")[:-1]
        words = _words_of(symbol)
        is_held = not outer or (_plain(holders[-1]) == _plain(outer[-1]) if holders else _plain(outer[-1]) in words)
        if symbol.source.family == source.family and is_held and files.can_mean(source, symbol):
            nearness = shared_parts(symbol.source.path, source.path)
            fit = len(wanted & words), not symbol.is_test, nearness, -len(holders), -symbol.source.path.count("/")
            ranked.setdefault(fit, []).append(symbol)
    return ranked[max(ranked)] if ranked else []


def handlers_matching(files: FileIndex, name: Name, source: ParsedFile) -> list[Vertex]:
    """Find a handler by its words. A method must be in the class that fits best, and not in a namesake of that."""
    owner = name.dotted.rpartition(".")[0]
    classes = symbols_matching(files, Name(owner, name.at), source) if owner else []
    wanted = {(each.source, f"{unnumbered(each.qualified)}.{name.last}") for each in classes if each.kind == "class"}
    members = [each for each in files.symbols_named(name.last) if (each.source, unnumbered(each.qualified)) in wanted]
    if members:
        return members
    found = symbols_matching(files, name, source)
    if wanted:
        return [each for each in found if each.kind == "class"]
    namespace = [_plain(word) for word in owner.split(".")[-2:-1]]
    return [each for each in found if _words_of(each).issuperset(namespace)]


def _words_of(symbol: Vertex) -> set[str]:
    """Return the words of what holds a symbol, and of its path."""
    holders = unnumbered(symbol.qualified).split(".")[:-1]
    return set(map(_plain, (*holders, *symbol.source.local_path.rpartition(".")[0].split("/"))))


def _plain(word: str) -> str:
    return word.replace("_", "").lower()
