"""Resolves a qualified name as code that imports it would: through packages, modules, re-exports and inheritance."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from satori.core.ids import SymbolId
from satori.extract.expressions import Defined, Expression, Import, Member
from satori.extract.facts import NO_SYMBOL, unnumbered
from satori.extract.uses import CALLEE, TYPE, VALUE
from satori.graph.file_index import FileIndex
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.graph import make_resolver
from satori.graph.losses import Losses
from satori.graph.resolving.names import ANYWHERE
from satori.graph.resolving.resolver import Resolver
from satori.graph.resolving.values import vertex_of
from satori.languages import any_language, load_language
from satori.search.exact.definitions import NamedSymbol, definitions_of
from satori.search.exact.files import modules_named
from satori.search.exact.names import folded, is_minor, qualifiers_met
from satori.search.paths import secondary_files
from satori.search.query.filters import Allowed
from satori.search.query.parsing import Options
from satori.search.weights import WEIGHTS
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.stacked import StackedSnapshot, joined_path
from satori.store.tables import Mask

_MAX_PARTS = 16
_MAX_STARTS = 60  # Of each kind, the likeliest.
_PACKAGE = re.compile(rb"^(?:package|namespace|module) ([\w.\\]+)", re.MULTILINE)
_HEAD_BYTES = 3000
_SOURCE_FOLDERS = ("src", "lib")

_Start = tuple[Definition, Expression]  # An expression for the first parts of a name, and the scope that it is read in.


def exported_as(snapshot: Snapshot, root_name: str, within: str, parts: list[str]) -> list[SymbolId]:
    """Return the symbols, or the module's file, that these parts lead to. The folder `within` is tried first."""
    if not 1 < len(parts) <= _MAX_PARTS:
        return []
    return [vertex.id for vertex in _Lookup(snapshot, root_name, within).find(parts)]


def with_exported(
    snapshot: Snapshot, allowed: Allowed, options: Options, parts: list[str], found: list[NamedSymbol]
) -> list[NamedSymbol]:
    """Put first what a package exports under a name such as `web::routing::post`, unless that is plain already."""
    is_plain = len(found) == 1 and not found[0].is_stray and not is_minor(snapshot, found[0].symbol)
    if len(parts) < 2 or not parts[0][:1].islower() or is_plain:
        return found
    exported = []
    for meant in _exported_by_any(snapshot, options, parts):
        name = unnumbered(meant.qualified).rpartition(".")[2]
        for each in definitions_of(snapshot, allowed, [name]) if name else ():
            path = joined_path(snapshot, snapshot.symbol_file(each.symbol))
            if (path, snapshot.symbols.string("qualified", each.symbol)) == (meant.file, meant.qualified):
                exported.append(NamedSymbol(each.chunk, each.symbol, 1, is_stray=False))
    if not exported:
        return found
    others = (each for each in found if all(each.symbol != other.symbol for other in exported))
    return [*exported, *(replace(each, fit=each.fit * WEIGHTS.indirect_definition) for each in others)]


def _exported_by_any(snapshot: Snapshot, options: Options, parts: list[str]) -> list[SymbolId]:
    """Of several repositories, only those that define the name are asked, if any does."""
    if not isinstance(snapshot, StackedSnapshot):
        return exported_as(snapshot, options.root_name, options.within, parts)
    members = list(zip(snapshot.members, options.parts, strict=True))
    defining = [(member, part) for member, part in members if len(member.snapshot.symbols_named(parts[-1]))]
    return [
        SymbolId(member.prefix + meant.file, meant.qualified)
        for member, part in defining or members
        for meant in exported_as(member.snapshot, part.name, part.within, parts)
    ]


def is_qualified_by(snapshot: Snapshot, root_name: str, symbol_id: SymbolId, outer: list[str]) -> tuple[bool, ...]:
    """Say whether a symbol has these qualifiers: in its declared package, in its path, and with the root's name."""
    row = snapshot.live_row(symbol_id.file)
    declared = None if row is None else _PACKAGE.search(snapshot.file_text(row), 0, _HEAD_BYTES)
    package = declared[1].decode().replace("\\", ".") if declared else ""
    homes = (f"{package}." if package else "", symbol_id.file, f"{root_name}/{symbol_id.file}")
    return tuple(bool(home) and qualifiers_met(home, symbol_id.qualified, outer) == len(outer) for home in homes)


class _Lookup:
    def __init__(self, snapshot: Snapshot, root_name: str, within: str) -> None:
        self._snapshot = snapshot
        self._files = FileIndex(snapshot, root_name, load_language)
        self._within = f"{within}/" if within else ""
        self._is_secondary = snapshot.derived(secondary_files)
        self._resolvers: dict[object, Resolver] = {}

    def find(self, parts: list[str]) -> list[Vertex]:
        """Try each way to read the first parts, the most public first, until the other parts lead somewhere."""
        for starts in self._through_fronts(parts[0]):
            if found := self._from_likeliest(starts, parts[1:], self._rank):
                return found
        for size in range(1, len(parts)):
            for named in (self._scopes_named(parts[:size]), self._modules_named(parts[:size])):
                # Of two modules or types with one name, the shallower is no likelier.
                if found := self._from_likeliest(named, parts[size:], lambda start: self._rank(start)[:-1]):
                    return found
        return []

    def _from_likeliest(
        self, starts: Iterable[_Start], rest: list[str], rank: Callable[[_Start], tuple[int, ...]]
    ) -> list[Vertex]:
        usable = [start for start in starts if start[0].source.spec.is_resolved]
        for _, equals in groupby(sorted(usable, key=rank)[:_MAX_STARTS], rank):
            if found := dict.fromkeys(vertex for start in equals for vertex in self._follow(start, rest)):
                return list(found)
        return []

    def _through_fronts(self, package: str) -> Iterator[list[_Start]]:
        """Yield the ways in which the files that gather exports may know a package: by folder, manifest or name."""
        if not package[:1].islower():
            return
        fronts = self._opened(np.flatnonzero(_front_files(self._snapshot)).tolist())
        yield [(front.module, Defined(0)) for front in fronts if self._is_front_of(front, package)]
        yield [(front.module, Import(package)) for front in fronts]
        # It may be a keyword such as `crate`, a library in sight, or the name for a module in `export * as z`.
        yield [(front.module, front.spec.mentions.path_roots.get(package, package)) for front in fronts]

    def _opened(self, rows: list[int]) -> list[ParsedFile]:
        """Open the likeliest of these files. A large repository has hundreds of fronts."""
        return [self._files.open(row) for row in sorted(rows, key=self._rank_of_row)[:_MAX_STARTS]]

    def _is_front_of(self, front: ParsedFile, package: str) -> bool:
        """Tell whether a front is in the package's own folder, or in the source folder of that."""
        *outer, name = (self._files.root_name, *filter(None, front.folder.split("/")))
        if name in _SOURCE_FOLDERS and outer:
            name = outer[-1]
        return folded(name) == folded(package)

    def _modules_named(self, parts: list[str]) -> Iterator[_Start]:
        for source in self._opened(modules_named(self._snapshot, parts, self._snapshot.live_files)):
            if qualifiers_met(f"{self._files.root_name}/{source.path}", "", parts) == len(parts):
                yield source.module, Defined(0)

    def _scopes_named(self, parts: list[str]) -> Iterator[_Start]:
        """Yield the types and inner modules that have this name, and these qualifiers."""
        *outer, name = parts
        for vertex in self._files.symbols_named(name):
            own = vertex.definition if vertex.kind in ("class", "interface", "type", "module") else None
            if own and (not outer or any(is_qualified_by(self._snapshot, self._files.root_name, vertex.id, outer))):
                yield own, Defined(own.number)

    def _rank(self, start: _Start) -> tuple[int, ...]:
        return self._rank_of_row(self._snapshot.live_row(start[0].source.path) or 0)

    def _rank_of_row(self, row: int) -> tuple[int, ...]:
        path = self._snapshot.path(row)
        role = self._snapshot.files.item("role", row)
        return not path.startswith(self._within), role, bool(self._is_secondary[row]), path.count("/")

    def _follow(self, start: _Start, rest: list[str]) -> list[Vertex]:
        """Read the other parts as members. Several are left only if they are overloads, which one file holds."""
        where, expression = start
        for name in rest:
            expression = Member(expression, name)
        key = where.source.resolver_key
        if key not in self._resolvers:
            self._resolvers[key] = make_resolver(self._files, where.source, Losses(), keeps_slots=True)
        for space in (CALLEE, TYPE, VALUE):
            values = self._resolvers[key].evaluate(expression, where, ANYWHERE, space)
            found = list(filter(None, map(vertex_of, values)))
            found = [each for each in found if each.name == rest[-1]] or found[:1]  # Else it is exported as another.
            found = [each for each in found if each.symbol != NO_SYMBOL or space != CALLEE]
            if found:
                return [each for each in found if each.source is found[0].source]
        return []


def is_package(snapshot: Snapshot, folder: str) -> bool:
    """Tell whether a folder below the root gathers exports. Then `shop/requests/` is no copy of `requests`."""
    return bool(folder) and any(path.rpartition("/")[0] == folder for path in snapshot.paths(_front_files(snapshot)))


def _front_files(snapshot: Snapshot) -> Mask:
    """Mark the live files that gather a package's exports."""
    is_front: Mask = snapshot.gathered(_fronts)
    return is_front & snapshot.live_files


def _fronts(segment: Segment) -> Mask:
    return segment.derived(_find_fronts)


def _find_fronts(segment: Segment) -> Mask:
    """Mark the files that gather a package's exports."""
    is_front = _front_name().fullmatch
    return np.array([bool(is_front(path.rpartition("/")[2])) for path in segment.paths], bool)


@functools.cache
def _front_name() -> re.Pattern[str]:
    return re.compile(any_language(attrgetter("fronts")))
