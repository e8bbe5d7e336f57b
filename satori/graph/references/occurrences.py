"""Reads the occurrences of one word in one file, and finds what each is bound to."""

import re
from collections import defaultdict

from satori.extract.expressions import last_name
from satori.extract.uses import Use
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.graph import Graph, failure
from satori.graph.references.meaning import Meanings
from satori.graph.references.passage import Passage
from satori.graph.references.reading import read_word
from satori.graph.references.records import OPEN, Form, Meaning, Occurrence, Reading, Role
from satori.source.filetypes import ROLES

_TEXT = Reading(Role.TEXT, form=Form.WORD)
_UNREAD = Reading(Role.READ)
_DOCS = ROLES.index("docs")
_STORED = (Use.CALL, Use.NEW, Use.IMPORT, Use.BASE, Use.PASS)
_KEYS = (Form.KEY, Form.SHORTHAND)

_MAX_PATH_BYTES = 200
_REVERSED_PATH = re.compile(rb"""(?:(?:[.#$]|::?|\\\\?)\w++)++(?=(["'])|[\s=>(\[,]|\Z)""")
_REST_OF_QUOTED_PATH = re.compile(rb"""[\w.:@#]*+["']""")
_PARAMETERS = re.compile(rb"\s*+[(<\[]")
_DECLARATOR_END = re.compile(rb"\s*+(?:[;={,(\[]|\Z)")


class OccurrenceReader:
    """Reads for one call. Whatever it returns depends on the snapshot alone."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._meanings: dict[str, Meanings] = {}
        self._symbols: dict[str, dict[ParsedFile, list[Vertex]]] = {}

    def read(self, source: ParsedFile, name: str, offsets: list[int]) -> list[Occurrence]:
        size = len(name.encode())
        if not source.spec.has_references:
            return _in_text(source, size, offsets)
        passage = Passage(source)
        sites = {site.at: site for site in source.sites_named(name, *_STORED)}
        found = []
        for offset in offsets:
            at = source.offset_as_read(offset)
            site = sites.get(at) or sites.get(at + size - 1)
            try:
                found.append(self._read(passage, name, offset, at, at + size, site))
            except (RecursionError, LookupError, AttributeError, TypeError, ValueError) as error:
                self._graph.losses.note([failure(error, source, at)])  # One odd place must not cost the whole answer.
                found.append(Occurrence(offset, at, _UNREAD, OPEN))
        if symbols := self._defined_in(source, name):
            self._mark_definitions(passage, symbols, found, size)
        return found

    def unresolved(self, source: ParsedFile, offsets: list[int]) -> list[Occurrence]:
        """Return the occurrences of a file for which there is no time."""
        reading, meaning = (_UNREAD, OPEN) if source.spec.has_references else (_TEXT, None)
        return [Occurrence(offset, source.offset_as_read(offset), reading, meaning) for offset in offsets]

    def meanings(self, source: ParsedFile) -> Meanings:
        if source.language not in self._meanings:
            self._meanings[source.language] = Meanings(self._graph, source)
        return self._meanings[source.language]

    def _read(self, passage: Passage, name: str, offset: int, at: int, end: int, site: Site | None) -> Occurrence:
        source = passage.source
        reading = read_word(passage, at, end, name)
        if site is not None and last_name(site.expression) != name:
            site = None
        if site is not None and site.kind != Use.BASE:
            reading = _as_stored(reading, site)
        if reading.form is Form.WORD:
            is_string = reading.role is Role.STRING
            return Occurrence(offset, at, reading, _path_ending(passage.text, at, end, True) if is_string else None)
        is_stored = site is not None and site.kind != Use.PASS
        meanings = self.meanings(source)
        is_call = site is not None and site.kind in (Use.CALL, Use.NEW)
        meaning = meanings.of_call(site) if site and is_call and not passage.rules.member_prefixes else None
        if meaning is None and not source.spec.is_resolved:
            meaning = Meaning(scopes=(source.module,)) if reading.form is Form.VARIABLE else OPEN
        if meaning is None:
            where = site.where if site and site.kind != Use.BASE else _scope_of(passage, at, name, reading)
            meaning = meanings.of(reading, name, where, at)
        return Occurrence(offset, at, reading, meaning, is_stored)

    def _defined_in(self, source: ParsedFile, name: str) -> list[Vertex]:
        if name not in self._symbols:
            self._symbols[name] = defaultdict(list)
            for symbol in self._graph.files.symbols_named(name):
                self._symbols[name][symbol.source].append(symbol)
        return self._symbols[name].get(source, [])

    def _mark_definitions(self, passage: Passage, symbols: list[Vertex], found: list[Occurrence], size: int) -> None:
        """Find each symbol's own name among the occurrences on its line."""
        source = passage.source
        on_line: dict[int, list[Occurrence]] = defaultdict(list)
        line, counted = 1, 0
        for occurrence in found:
            line += passage.text.count(b"\n", counted, occurrence.at)
            counted = occurrence.at
            if occurrence.reading.role is not Role.COMMENT:
                on_line[line].append(occurrence)
        for symbol in symbols:
            candidates = on_line[symbol.line]
            if not candidates:
                continue
            own = _own_name(passage, symbol, candidates, size)
            candidates.remove(own)
            meaning = self.meanings(source).of_definition(symbol) if source.spec.is_resolved else Meaning((symbol,))
            if own.reading.form in _KEYS and own.meaning and (own.meaning.symbols or own.meaning.scopes):
                meaning = meaning._replace(also=own.meaning._replace(also=None))
            own.reading, own.meaning = Reading(Role.DEFINITION), meaning


def _own_name(passage: Passage, symbol: Vertex, candidates: list[Occurrence], size: int) -> Occurrence:
    """Choose the occurrence that defines a symbol. It is the first, unless a type or a receiver may come before it."""
    in_code = [each for each in candidates if each.reading.form is not Form.WORD] or candidates
    if len(in_code) > 1 and not passage.rules.member_prefixes and symbol.kind in ("function", "method"):
        return next((each for each in in_code if _PARAMETERS.match(passage.code, each.at + size)), in_code[0])
    if len(in_code) > 1 and passage.rules.writes_type_first and symbol.kind in ("field", "constant"):
        return next((each for each in in_code if _DECLARATOR_END.match(passage.code, each.at + size)), in_code[0])
    return in_code[0]


def _as_stored(reading: Reading, site: Site) -> Reading:
    """Trust the parser over the text. A name that is passed keeps its reading, which may be that of a key too."""
    if site.kind == Use.IMPORT:
        return Reading(Role.IMPORT, site.expression)
    if site.kind != Use.PASS:
        return Reading(Role.CALL, site.expression)
    if reading.form in (Form.NAME, Form.WORD):
        return Reading(Role.READ, site.expression)
    return reading


def _scope_of(passage: Passage, at: int, name: str, reading: Reading) -> Definition:
    """A parameter may stand before the start of its own scope."""
    scope = passage.scope_at(at)
    if reading.form is Form.VARIABLE and (name not in scope.scope.names or passage.is_in(at, b"(")):
        following = passage.scope_after(at)
        if following and name in following.scope.names:
            return following
    return scope


def _in_text(source: ParsedFile, size: int, offsets: list[int]) -> list[Occurrence]:
    if source.role == _DOCS:
        return [Occurrence(offset, offset, _TEXT, None) for offset in offsets]
    text = source.text
    return [Occurrence(offset, offset, _TEXT, _path_ending(text, offset, offset + size, False)) for offset in offsets]


def _path_ending(text: bytes, start: int, end: int, is_quoted: bool) -> Meaning | None:
    """Return the dotted path that leads to a word. If it `is_quoted`, the string must hold nothing else."""
    if text[start - 1 : start] not in b".:\\#$":
        return None
    found = _REVERSED_PATH.match(text[max(0, start - _MAX_PATH_BYTES) : start][::-1])
    if found is None or (is_quoted and not (found[1] and _REST_OF_QUOTED_PATH.match(text, end))):
        return None
    return Meaning(path=text[start - found.end() : end].decode())
