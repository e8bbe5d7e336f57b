"""Reads a name as importing code writes it, such as `httpx.Client.send`.

In the project's graph that gives the import which is meant. In the package's graph it gives the definition.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from satori.extract.expressions import Expression, Member
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, TYPE, VALUE, Use
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.language import Language
from satori.graph.resolving.names import ANYWHERE
from satori.graph.resolving.tracing import RESULT, Tracing, origin_of
from satori.graph.resolving.values import Function, Module, Origin, Package, Values, vertex_of
from satori.source.filetypes import ROLES, stem_of

_MAX_NAMES = 12
_MAX_NAME_CHARS = 500
_MAX_IMPORTERS = 30
_GENERATED = ROLES.index("generated")
_VARIABLES = ("constant", "field")
_DEFINITIONS = ("function", "method", "class")
_FIRST_WORD = re.compile(r"[\w$]+")
_NAME = re.compile(r"\(\)|[\w$]+")
_MEMBERS = re.compile(r"(?:(?:\.|::|->|#)[\w$]+|\(\))*")


class ImportedName(NamedTuple):
    tracing: type[Tracing]  # That of its language.
    origin: Origin
    folder: str = ""  # Of a file that imports it.

    @property
    def spelling(self) -> str:
        return self.tracing.spell(self.origin)


class Followed(NamedTuple):
    """How far a name leads within a package."""

    found: list[Vertex]  # What the names lead to, without those in `rest`. Several are overloads.
    rest: tuple[str, ...]
    onward: Origin | None = None  # The whole name in another package, from which this one takes it.
    importer: str = ""  # A file of the package that does so.

    @property
    def is_variable(self) -> bool:
        """Tell whether it ends at what may only be another name for the definition."""
        return any(each.kind in _VARIABLES for each in self.found)


def as_imported(graph: Graph, written: str) -> list[ImportedName]:
    """Return what a name may mean if its first word is one that the repository's files import, such as `np`."""
    first = _FIRST_WORD.match(written)
    if first is None or not _MEMBERS.fullmatch(written, first.end()):
        return []
    members = tuple(_NAME.findall(written, first.end()))
    found: dict[Origin, ImportedName] = {}
    for source, values in _bindings(graph, first[0]):
        assert source.spec.tracing
        for origin in _origins(values):
            whole = Origin(origin.module, origin.names + members)
            found.setdefault(whole, ImportedName(source.spec.tracing(), whole, source.folder))
    return list(found.values())


def is_only_imported(graph: Graph, written: str) -> bool:
    """Tell whether files import a name's first word from outside, and none imports a module of the repository so."""
    first = _FIRST_WORD.match(written)
    if first is None or not len(graph.files.uses_named(first[0], Use.IMPORT)[0]):
        return False
    is_imported = False
    for _, values in _bindings(graph, first[0]):
        if any(isinstance(value, Module | Package) for value in values):
            return False
        is_imported = is_imported or bool(_origins(values))
    return is_imported


def _bindings(graph: Graph, word: str) -> Iterator[tuple[ParsedFile, Values]]:
    """Yield the first files that bind a word at their top level, each with what it means there."""
    holders = graph.files.holding(word.encode())
    binders = (source for source in holders if source.spec.tracing and word in source.module.scope.names)
    for source in islice(binders, _MAX_IMPORTERS):
        yield source, _meaning(graph, word, source)


def as_qualified(graph: Graph, written: str) -> list[ImportedName]:
    """Return what a name may mean if it starts with a whole import, in each of the repository's languages."""
    return [
        name
        for source in _languages(graph).values()
        for name in spellings_in(source.spec, written)
        if (name.origin.names or not written.isidentifier()) and not _is_own(graph, name, source)
    ]


def spellings_in(language: Language, written: str) -> list[ImportedName]:
    """Return the ways to part a name into an import of a language and its members."""
    tracing = language.tracing() if language.tracing else None
    found = []
    for pattern in tracing.qualified_names if tracing and len(written) <= _MAX_NAME_CHARS else ():
        parts = pattern.fullmatch(written)
        if tracing and parts and _MEMBERS.fullmatch(parts["members"]):
            found.append(ImportedName(tracing, Origin(parts["module"], tuple(_NAME.findall(parts["members"])))))
    return found


def _languages(graph: Graph) -> dict[type[Tracing], ParsedFile]:
    """Return a file of each language that can be traced: code before tests, and the topmost that gathers exports."""
    if _languages not in graph.found:
        graph.found[_languages] = _find_languages(graph.files)
    found: dict[type[Tracing], ParsedFile] = graph.found[_languages]
    return found


def _find_languages(files: FileIndex) -> dict[type[Tracing], ParsedFile]:
    snapshot = files.snapshot
    ranked: dict[type[Tracing], list[tuple[int, bool, int, int]]] = defaultdict(list)
    for row in np.flatnonzero(snapshot.live_files).tolist():
        language = files.languages(snapshot.files.string("language", row))
        if language.tracing:
            path = snapshot.path(row)
            is_front = re.fullmatch(language.conventions.fronts, path.rpartition("/")[2])
            ranked[language.tracing()].append((snapshot.files.item("role", row), not is_front, path.count("/"), row))
    return {tracing: files.open(min(rows)[-1]) for tracing, rows in ranked.items()}


def _is_own(graph: Graph, name: ImportedName, source: ParsedFile) -> bool:
    """Tell whether the repository is that package itself. An installed copy of it may be another version."""
    module = name.tracing.importing(name.origin.module)
    expressions = [module, *(Member(module, first) for first in name.origin.names[:1])]
    return any(vertex_of(value) for each in expressions for value in _meaning(graph, each, source))


def follow(graph: Graph, name: ImportedName) -> list[Followed]:
    """Follow a name in the graph of the package that has its module. The way that leads furthest comes first."""
    source = _languages(graph).get(name.tracing)
    names = name.origin.names
    if source is None or len(names) > _MAX_NAMES:
        return []
    whole = source.spec.mentions.whole_module
    if whole and names[:1] in ((), (RESULT,)):  # The module itself is called.
        names = (whole, *names)
    ways = []
    for entry in name.tracing.entries(name.origin.module):
        ways.append(_follow_from(graph, name.tracing, entry, names, source))
        if ways[-1].found and not ways[-1].rest and not ways[-1].is_variable:
            break
    ways = sorted((way for way in ways if way.found or way.onward), key=_distance)
    is_of_a_class = any(each.kind == "class" for way in ways[:1] for each in way.found)
    if whole and ways and not is_of_a_class and all(way.rest for way in ways):
        ways = _by_last_name(graph, names[-1], source) + ways
        ways.sort(key=lambda way: not way.onward)
    return ways


def _distance(way: Followed) -> tuple[int, bool]:
    return (0, False) if way.onward else (len(way.rest), way.is_variable)


def _by_last_name(graph: Graph, name: str, near: ParsedFile) -> list[Followed]:
    """Where a module is a value, its members are often put together at run time. Take the only function of the name."""
    named = [each for each in graph.symbols_named(name, near) if not each.is_test]
    functions = [each for each in named if each.kind in _DEFINITIONS]
    found = [each for each in named if each.qualified == name == stem_of(each.source.path)]
    found = found or [each for each in functions if not each.facts.prototype] or functions
    return [Followed(found, ())] if len({each.source for each in found}) == 1 else []


def _follow_from(
    graph: Graph, tracing: type[Tracing], expression: Expression, names: tuple[str, ...], source: ParsedFile
) -> Followed:
    values = _meaning(graph, expression, source)
    if _origins(values):
        return Followed([], names)
    is_called = False
    for position, member in enumerate(names):
        if member == RESULT:
            is_called = True
            following = _results(graph, values, source)
        elif is_called:  # No expression stands for the result of a call that is not written.
            following = _member_of(graph, values, member, source)
        else:
            options = tracing.readings(expression, member)
            meanings = [_meaning(graph, option, source) for option in options]
            is_last = position == len(names) - 1
            expression, following = max(zip(options, meanings, strict=True), key=lambda each: _worth(each[1], is_last))
        if not _is_here(following):
            holders = _vertices(values, names[position - 1] if position else "")
            origins = _origins(following)
            onward = Origin(origins[0].module, origins[0].names + names[position + 1 :]) if origins else None
            return Followed(holders, names[position:], onward, (holders[0].source if holders else source).path)
        values = following
    whole = source.spec.mentions.whole_module
    if whole and any(isinstance(value, Module) for value in values):  # Such as `module.exports = json`.
        values = (*_meaning(graph, Member(expression, whole), source), *values)
    return Followed(_vertices(values, names[-1] if names else ""), ())


def _meaning(graph: Graph, expression: Expression, source: ParsedFile) -> Values:
    """Return what an expression may be at a file's top level: as a callee, as a type or as a value."""
    evaluate = graph.tracer(source).evaluate
    return tuple(
        each for space in (CALLEE, TYPE, VALUE) for each in evaluate(expression, source.module, ANYWHERE, space)
    )


def _results(graph: Graph, callees: Values, source: ParsedFile) -> Values:
    functions = (callee for callee in callees if isinstance(callee, Function))
    return tuple(each for function in functions for each in graph.tracer(source).returned(function))


def _member_of(graph: Graph, owners: Values, name: str, source: ParsedFile) -> Values:
    return tuple(each for owner in owners for each in graph.tracer(source).member(owner, name, CALLEE))


def _worth(values: Values, is_last: bool) -> tuple[bool, bool, bool]:
    """Rank one reading of a member. A macro wins over the module of its name, unless more names follow."""
    is_symbol = any(vertex.kind != "file" for vertex in filter(None, map(vertex_of, values)))
    return is_last and is_symbol, _is_here(values), bool(_origins(values))


def _is_here(values: Values) -> bool:
    return any(vertex_of(value) or hasattr(value, "of") or isinstance(value, Package) for value in values)


def _origins(values: Values) -> list[Origin]:
    return [origin for origin in map(origin_of, values) if origin and not origin.is_instance]


def _vertices(values: Values, name: str) -> list[Vertex]:
    """Choose the definitions among the values. One that is exported under another name stands alone."""
    found = list(dict.fromkeys(filter(None, map(vertex_of, values))))
    found.sort(key=lambda each: each.source.role == _GENERATED)  # Such as a build for production.
    named = [each for each in found if each.name == name]
    defined = [each for each in named if each.kind not in _VARIABLES]
    chosen = defined or [each for each in found if each.kind in _DEFINITIONS][:1] or named or found[:1]
    chosen = [each for each in chosen if each.source is chosen[0].source]
    return [each for each in chosen if each.symbol == NO_SYMBOL or not each.facts.prototype] or chosen
