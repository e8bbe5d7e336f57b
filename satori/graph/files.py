"""One file of a snapshot, as a resolver reads it. Nothing is decoded until it is needed."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec.msgpack import Decoder

from satori.core.ids import SymbolId
from satori.extract.expressions import last_name
from satori.extract.facts import KINDS, NO_SYMBOL, Symbol
from satori.extract.unread import names_in
from satori.extract.uses import END, MODULE, Insertion, Reference, Scope, Terms, Use, use_key, with_insertions
from satori.graph.language import LanguageLookup
from satori.graph.plain.habits import Habits
from satori.source.filetypes import ROLES
from satori.store.segment import Segment

_TEST = ROLES.index("test")
_MAX_CALLS_SEARCHED = 16


class Vertex(NamedTuple):
    """An end of an edge: a symbol, or with NO_SYMBOL a file's top level."""

    source: ParsedFile
    symbol: int = NO_SYMBOL

    @property
    def id(self) -> SymbolId:
        return SymbolId(self.source.path, self.qualified)

    @property
    def qualified(self) -> str:
        return "" if self.symbol == NO_SYMBOL else self.source.qualified_of(self.symbol)

    @property
    def facts(self) -> Symbol:
        return self.source.symbol(self.symbol)

    @property
    def name(self) -> str:
        return "" if self.symbol == NO_SYMBOL else self.source.name_of(self.symbol)

    @property
    def kind(self) -> str:
        return "file" if self.symbol == NO_SYMBOL else self.source.kind_of(self.symbol)

    @property
    def definition(self) -> Definition | None:
        """Return the scope that the symbol opens, if it opens one."""
        return self.source.definition_of(self.symbol)

    @property
    def is_component(self) -> bool:
        """Tell whether it is the top level of a file that markup calls as a whole."""
        return self.symbol == NO_SYMBOL and self.source.spec.is_component

    @property
    def is_test(self) -> bool:
        if self.source.role == _TEST or self.kind == "test":
            return True
        modules = self.source.spec.test_modules
        return bool(modules and self.symbol != NO_SYMBOL and modules.search(self.qualified))

    @property
    def line(self) -> int:
        return 1 if self.symbol == NO_SYMBOL else self.source.name_line_of(self.symbol)

    def is_within(self, outer: Vertex) -> bool:
        """Tell whether it is nested in a symbol, or is that very symbol."""
        symbol = self.symbol
        while self.source is outer.source and symbol > outer.symbol:
            symbol = self.source.parent_of(symbol)
        return self.source is outer.source and symbol == outer.symbol


class Definition:
    """A scope of a file: a module, type, function or extension. There is one such object for each."""

    __slots__ = ("number", "parent", "scope", "source", "symbol")

    def __init__(self, source: ParsedFile, number: int, scope: Scope, symbol: int) -> None:
        self.source, self.number, self.scope, self.symbol = source, number, scope, symbol
        self.parent: Definition | None = source.definition(scope.parent) if scope.parent >= 0 else None

    @property
    def vertex(self) -> Vertex:
        return Vertex(self.source, self.symbol)

    def __repr__(self) -> str:
        return f"<{self.vertex.id if self.symbol != NO_SYMBOL else (self.source.path, self.number)}>"


class Site:
    """A reference, with the scope that it stands in."""

    __slots__ = ("arguments", "at", "expression", "kind", "owner", "source", "where")

    def __init__(self, source: ParsedFile, kind: int, owner: int, reference: Reference) -> None:
        self.source, self.kind, self.owner, self.where = source, kind, owner, source.definition(reference.scope)
        self.at, self.expression, self.arguments = reference.at, reference.expression, reference.arguments


class ParsedFile:
    def __init__(self, segment: Segment, row: int, languages: LanguageLookup, top: str = "") -> None:
        self._segment, self._row = segment, row
        self.top = top  # The prefix of its repository's paths, if the snapshot holds several.
        self.path, self.language = segment.paths[row], segment.strings("files", "language")[row]
        self.spec = languages(self.language)  # All that is known about its language.
        self.family = self.spec.family
        self.realm = realm_of(self.language, top)
        self._decode_scope, self._decode_reference = _decoders(self.spec.terms)
        self.folder = self.path.rpartition("/")[0]
        self.role: int = segment.array("files", "role").item(row)
        self._first_symbol, end = segment.first_symbol[row : row + 2].tolist()
        self.symbol_count = end - self._first_symbol
        self._rows = rows = slice(*segment.first_use[row : row + 2].tolist())
        self._kinds, self._owners = segment.array("uses", "kind")[rows], segment.array("uses", "owner")[rows]
        self._bodies = segment.strings("uses", "body")
        self._definitions: dict[int, Definition] = {}
        self._sites: dict[int, Site] = {}
        self._calls_asked = 0

    def __repr__(self) -> str:
        return f"<{self.path}>"

    def forget(self) -> None:
        """Drop what has been decoded. That points back at the file, and a cycle would keep its segment pinned."""
        self._definitions.clear()
        self._sites.clear()

    @property
    def local_path(self) -> str:
        """Return its path from the root of its own repository, so that what lies above that plays no part."""
        return self.path[len(self.top) :]

    @property
    def resolver_key(self) -> object:
        """Return what is equal for the files that share one instance of a resolver."""
        return self.spec.policy or self.language, self.top

    @property
    def habits(self) -> Habits:
        return self.spec.habits or Habits()

    @property
    def module(self) -> Definition:
        return self.definition(0)

    @property
    def digest(self) -> int:
        return int(self._segment.array("files", "digest").item(self._row))

    @property
    def lasting(self) -> dict[object, Any]:
        """Return a store that later snapshots share while they have this file. Nothing in it may refer to a file."""
        return self._segment.derived(_lasting_stores).setdefault(self._row, {})

    @property
    def problem(self) -> str:
        return self._segment.strings("files", "problem")[self._row]

    @property
    def is_unparsed(self) -> bool:
        """Tell whether its problem has left it with neither symbols nor references."""
        return self.problem not in ("", "syntax_errors")

    @cached_property
    def names(self) -> set[str]:
        """Return every word of its text that could be a name."""
        text = self.text
        return {name for _, name in names_in(text, (0, len(text)))}

    def definition(self, number: int) -> Definition:
        if (found := self._definitions.get(number)) is None:
            if not len(self._kinds):
                return self._definitions.setdefault(0, Definition(self, 0, Scope(MODULE, -1, 0, END), NO_SYMBOL))
            missing, outer = [], number  # Outermost last. Scopes may nest deeper than Python's stack.
            while outer >= 0 and outer not in self._definitions:
                missing.append((outer, scope := self._decode_scope(self._bodies.raw(self._rows.start + outer))))
                outer = scope.parent
            for outer, scope in reversed(missing):
                self._definitions[outer] = Definition(self, outer, scope, self._owners.item(outer))
            found = self._definitions[number]
        return found

    def definition_of(self, symbol: int) -> Definition | None:
        """Return the scope that a symbol opens."""
        number = self._scopes_of_symbols.get(symbol)
        return None if number is None else self.definition(number)

    def definitions(self) -> list[Definition]:
        return [self.definition(number) for number in range(max(1, self._scope_count))]

    def scope_ends(self) -> tuple[np.typing.NDArray[np.int32], np.typing.NDArray[np.int32]]:
        """Return where each scope ends, and its symbol. No scope is decoded."""
        return self._segment.array("uses", "end")[self._rows][: self._scope_count], self._owners[: self._scope_count]

    def scope_at(self, at: int) -> Definition:
        ends = self._segment.array("uses", "end")[self._rows][: self._scope_count]
        later = np.flatnonzero(ends > at)
        for number in later[np.lexsort((-later, ends[later]))].tolist():
            if (found := self.definition(number)).scope.start <= at:
                return found
        return self.module

    def site(self, row: int) -> Site:
        if (found := self._sites.get(row)) is None:
            reference = self._decode_reference(self._bodies.raw(self._rows.start + row))
            found = self._sites[row] = Site(self, self._kinds.item(row), self._owners.item(row), reference)
        return found

    def sites(self, *kinds: Use, owners: list[int] | None = None) -> list[Site]:
        chosen = among(self._kinds, kinds)
        if owners is not None:
            chosen &= self._owners == owners[0] if len(owners) == 1 else np.isin(self._owners, owners)
        return [self.site(row) for row in np.flatnonzero(chosen).tolist()]

    def sites_named(self, name: str, *kinds: Use) -> list[Site]:
        return self.sites_keyed(use_key(name), *kinds)

    def sites_keyed(self, key: int, *kinds: Use) -> list[Site]:
        return [self.site(row) for row in self.rows_keyed(key, *kinds)]

    def rows_keyed(self, key: int, *kinds: Use) -> list[int]:
        """Return the rows of the references that have a key, with nothing decoded."""
        rows = (self._segment.array("uses", "key")[self._rows] == key).nonzero()[0].tolist()
        return [row for row in rows if self._kinds.item(row) in kinds]

    def call_ending(self, end: int) -> Site | None:
        """Find a call by its end. The first few are searched for, since a table of them all costs more."""
        self._calls_asked += 1
        if self._calls_asked > _MAX_CALLS_SEARCHED:
            row = self._calls.get(end)
        else:
            rows = (self._segment.array("uses", "end")[self._rows] == end).nonzero()[0].tolist()
            row = max((row for row in rows if self._kinds.item(row) in (Use.CALL, Use.NEW)), default=None)
        return None if row is None else self.site(row)

    def symbol(self, symbol: int) -> Symbol:
        return self._segment.symbol(self._first_symbol + symbol)

    def name_of(self, symbol: int) -> str:
        return self._segment.strings("symbols", "name")[self._first_symbol + symbol]

    def qualified_of(self, symbol: int) -> str:
        return self._segment.strings("symbols", "qualified")[self._first_symbol + symbol]

    def name_line_of(self, symbol: int) -> int:
        return int(self._segment.array("symbols", "name_line").item(self._first_symbol + symbol))

    def find_symbol(self, qualified: str) -> int | None:
        """Return the symbol that has this qualified name."""
        names = self._segment.strings("symbols", "qualified")
        first = self._first_symbol
        return next((symbol for symbol in range(self.symbol_count) if names[first + symbol] == qualified), None)

    def kind_of(self, symbol: int) -> str:
        return KINDS[int(self._segment.array("symbols", "kind").item(self._first_symbol + symbol))]

    @cached_property
    def has_blocks(self) -> bool:
        """Tell whether any of its symbols is a test block."""
        kinds = self._segment.array("symbols", "kind")[self._first_symbol : self._first_symbol + self.symbol_count]
        return bool((kinds == KINDS.index("test")).any())

    def parent_of(self, symbol: int) -> int:
        return int(self._segment.array("symbols", "parent").item(self._first_symbol + symbol))

    def members_of(self, symbol: int) -> list[int]:
        parents = self._segment.array("symbols", "parent")[self._first_symbol : self._first_symbol + self.symbol_count]
        members: list[int] = np.flatnonzero(parents == symbol).tolist()
        return members

    @cached_property
    def symbols(self) -> list[Symbol]:
        return [self.symbol(at) for at in range(self.symbol_count)]

    @property
    def text(self) -> bytes:
        """Return the text as it was read, with what its macros define. Offsets count in this."""
        return with_insertions(self.indexed_text, self._insertions)

    @property
    def indexed_text(self) -> bytes:
        """Return the text as the file has it."""
        _, offsets = self._chunks
        return self._segment.text[offsets[0] : offsets[-1]]

    def offset_as_read(self, offset: int) -> int:
        """Turn an offset in `indexed_text` into one in `text`."""
        return offset + sum(len(inserted) for start, inserted in self._insertions if start <= offset)

    def symbol_around(self, line: int) -> int:
        """Return the innermost symbol whose range holds a line, or NO_SYMBOL."""
        rows = slice(self._first_symbol, self._first_symbol + self.symbol_count)
        starts, ends = (self._segment.array("symbols", column)[rows] for column in ("start_line", "end_line"))
        around = ((starts <= line) & (ends >= line)).nonzero()[0]
        return int(around[-1]) if len(around) else NO_SYMBOL

    def line_at(self, at: int) -> tuple[int, bytes, int]:
        """Return the number of the line at an offset, its text as the file has it, and the position within that."""
        for start, inserted in self._insertions:
            if start < at:
                at = max(start, at - len(inserted))
        first, offsets = self._chunks
        at += offsets[0]
        chunk = min(bisect_right(offsets, at), len(offsets) - 1) - 1
        text, at = self._segment.text[offsets[chunk] : offsets[chunk + 1]], at - offsets[chunk]
        line = self._segment.array("chunks", "start_line").item(first + chunk) + text.count(b"\n", 0, at)
        start = text.rfind(b"\n", 0, at) + 1
        return line, text[start : text.find(b"\n", at)], at - start

    @cached_property
    def _insertions(self) -> list[Insertion]:
        sites = self.sites(Use.INSERTED) if self.spec.has_preprocessor else []
        return [(site.at, last_name(site.expression).encode()) for site in sites]

    @cached_property
    def _chunks(self) -> tuple[int, list[int]]:
        first, end = self._segment.first_chunk[self._row : self._row + 2].tolist()
        return first, self._segment.offsets[first : end + 1].tolist()

    @cached_property
    def _scope_count(self) -> int:
        return len(self._kinds) - int(np.count_nonzero(self._kinds))

    @cached_property
    def _scopes_of_symbols(self) -> dict[int, int]:
        owners = self._owners[: self._scope_count].tolist()
        return dict(zip(reversed(owners), reversed(range(len(owners))), strict=True))

    @cached_property
    def _calls(self) -> dict[int, int]:
        rows = np.flatnonzero(among(self._kinds, (Use.CALL, Use.NEW)))
        return dict(zip(self._segment.array("uses", "end")[self._rows][rows].tolist(), rows.tolist(), strict=True))


def realm_of(language: str, top: str) -> str:
    """Return what is equal for the files of one language in one repository, which one engine resolves."""
    return top + language


@cache
def _decoders(terms: Terms) -> tuple[Callable[[Any], Scope], Callable[[Any], Reference]]:
    """Return the decoders of a language's scopes and references, which know its own kinds of expression."""
    scope: Any = Scope
    reference: Any = Reference
    return Decoder(scope[terms.expressions, terms.extra]).decode, Decoder(reference[terms.expressions]).decode


def among(values: np.typing.NDArray[np.uint8], wanted: tuple[Use, ...]) -> np.typing.NDArray[np.bool_]:
    return _table(wanted).take(values)


@cache
def _table(wanted: tuple[Use, ...]) -> np.typing.NDArray[np.bool_]:
    return np.array([use in wanted for use in Use])


def _lasting_stores(_: Segment) -> dict[int, dict[object, Any]]:
    return {}
