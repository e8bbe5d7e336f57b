"""Reads the occurrences of one word in one file, and finds what each is bound to."""

import re
from collections import defaultdict

from satori.extract.expressions import Member, last_name
from satori.extract.uses import Use
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.graph import Graph, OutOfTime
from satori.graph.references.chains import chain_ending
from satori.graph.references.meaning import Meanings
from satori.graph.references.passage import Passage, Passages
from satori.graph.references.reading import read_word, role_of
from satori.graph.references.records import MEMBER_KINDS, OPEN, Form, Meaning, Occurrence, Reading, Role
from satori.graph.resolving.resolver import failure
from satori.source.filetypes import ROLES

_TEXT = Reading(Role.TEXT, form=Form.WORD)
_UNREAD = Reading(Role.READ)
_ANY_EXPORT = Meaning(is_open=True, is_bare=True)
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

    def __init__(self, graph: Graph, skips_stored: bool) -> None:
        self._graph = graph
        self._skips_stored = skips_stored
        self._passages: Passages = graph.found.setdefault(Passages, Passages())
        self._meanings: dict[str, Meanings] = {}
        self._symbols: dict[str, dict[ParsedFile, list[Vertex]]] = {}

    def read(self, source: ParsedFile, name: str, offsets: list[int], resolves: bool = True) -> list[Occurrence]:
        """Unless it `resolves`, it only says what role each word has."""
        size = len(name.encode())
        if not source.spec.has_references:
            return _in_text(source, size, offsets)
        if self._skips_stored and source.spec.mentions.variable_sign and not self._defined_in(source, name):
            offsets = _without_variables(source, offsets)
            if not offsets:
                return []
        passage = self._passages.of(source)
        sites = {site.at: site for site in source.sites_named(name, *_STORED) if last_name(site.expression) == name}
        meanings = self._meanings_of(source) if resolves else None
        has_insertions = source.spec.has_preprocessor
        shadow = _Shadow()
        found = []
        for offset in offsets:
            at = source.offset_as_read(offset) if has_insertions else offset
            site = (sites.get(at) or sites.get(at + size - 1)) if sites else None
            if self._skips_stored and site is not None and site.kind != Use.PASS:
                continue
            self._graph.check_deadline()
            try:
                reading = _reading(passage, at, at + size, name, site)
                meaning = _meaning(meanings, passage, at, name, reading, site)
                if passage.is_in_markup(at) and meaning and site is None:  # A template has variables of its own.
                    meaning = meaning._replace(is_guess=True, is_bare=False)
                if passage.rules.writes_type_first:
                    meaning = shadow.applied(passage, at, reading, meaning)
            except OutOfTime:
                raise
            except Exception as error:  # One odd place must not cost the whole answer.
                self._graph.losses.note([failure(error, source, at)])
                reading, meaning = _UNREAD, OPEN
            found.append(Occurrence(offset, at, reading, meaning))
        if passage.rules.whole_module:
            _follow_patterns(found)
        if symbols := self._defined_in(source, name):
            self._mark_definitions(passage, symbols, found, size)
        return found

    def unresolved(self, source: ParsedFile, offsets: list[int]) -> list[Occurrence]:
        """Return the occurrences of a file for which there is no time."""
        reading, meaning = (_UNREAD, OPEN) if source.spec.has_references else (_TEXT, None)
        return [Occurrence(offset, source.offset_as_read(offset), reading, meaning) for offset in offsets]

    def _meanings_of(self, source: ParsedFile) -> Meanings:
        if source.realm not in self._meanings:
            self._meanings[source.realm] = Meanings(self._graph, source)
        return self._meanings[source.realm]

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
            meaning = self._meanings_of(source).of_definition(symbol) if source.spec.is_resolved else _defined(symbol)
            is_member = type(own.reading.expression) is Member  # It is a key, or is as in `a.b = () => {}`.
            if is_member and own.reading.role is not Role.DEFINITION and own.meaning and passage.rules.member_prefixes:
                meaning = meaning._replace(also=own.meaning._replace(also=None))
            own.reading, own.meaning = Reading(Role.DEFINITION), meaning


class _Shadow:
    """Follows a local variable to the end of its block, since a reader need not bind one of a plain type."""

    def __init__(self) -> None:
        self._end = 0
        self._variable: Meaning | None = None

    def applied(self, passage: Passage, at: int, reading: Reading, meaning: Meaning | None) -> Meaning | None:
        if reading.form is Form.VARIABLE:
            if meaning and meaning.scopes and at >= self._end and passage.is_in(at, b"{"):
                self._end, self._variable = passage.partner(passage.opening(at)), meaning
        elif at < self._end and type(reading.expression) is str and reading.role in (Role.READ, Role.WRITE):
            return self._variable if reading.form is Form.NAME else meaning
        return meaning


def _without_variables(source: ParsedFile, offsets: list[int]) -> list[int]:
    """Drop the words whose sign shows that they are variables. Those mean no symbol of another file."""
    text, sign = source.text, source.spec.mentions.variable_sign
    return [at for at in offsets if not text.endswith(sign, 0, at) or text.endswith(b"::" + sign, 0, at)]


def _follow_patterns(found: list[Occurrence]) -> None:
    """Let the variable of a pattern such as `{ load }` also mean its key, if that is or may be a module's export."""
    keys = {}
    for each in found:
        key = each.meaning
        if each.reading.form is not Form.SHORTHAND or each.reading.role is not Role.READ or not (key and key.also):
            continue
        if key.symbols and not any(symbol.kind in MEMBER_KINDS for symbol in key.symbols):
            keys[key.also] = key._replace(also=None, is_guess=True)
        elif key.is_open:
            keys[key.also] = _ANY_EXPORT
    for each in found if keys else ():
        if each.meaning in keys and each.meaning:
            each.meaning = each.meaning._replace(also=keys[each.meaning])


def _defined(symbol: Vertex) -> Meaning:
    """In a language that is not resolved, a definition means itself, and a constructor the type whose name it has."""
    parent = Vertex(symbol.source, symbol.source.parent_of(symbol.symbol))
    return Meaning((symbol, parent) if parent.name == symbol.name else (symbol,))


def _own_name(passage: Passage, symbol: Vertex, candidates: list[Occurrence], size: int) -> Occurrence:
    """Choose the occurrence that defines a symbol. It is the first, unless a type or a receiver may come before it."""
    if len(candidates) == 1:
        return candidates[0]
    passage.reach(candidates[-1].at)
    in_code = [each for each in candidates if each.reading.form is not Form.WORD] or candidates
    if not passage.rules.member_prefixes and symbol.kind in ("function", "method"):
        return next((each for each in in_code if _PARAMETERS.match(passage.code, each.at + size)), in_code[0])
    if passage.rules.writes_type_first and symbol.kind in ("field", "constant"):
        return next((each for each in in_code if _DECLARATOR_END.match(passage.code, each.at + size)), in_code[0])
    return in_code[0]


def _reading(passage: Passage, start: int, end: int, name: str, site: Site | None) -> Reading:
    """Trust the parser over the text. A name that is passed may be a key too, which only the text shows."""
    if site is None or site.kind == Use.BASE:
        return read_word(passage, start, end, name)
    if site.kind == Use.CALL and passage.rules.reads_are_sites:
        role = role_of(passage, start, end) if site.arguments is None else Role.CALL
        is_named = last_name(site.expression) == name  # Else the site is that of an `apply` or the like.
        return Reading(role, site.expression if is_named else chain_ending(passage, start, name))
    if site.kind != Use.PASS:
        return Reading(Role.IMPORT if site.kind == Use.IMPORT else Role.CALL, site.expression)
    if type(site.expression) is str and (reading := read_word(passage, start, end, name)).form in _KEYS:
        return reading
    return Reading(Role.READ, site.expression)


def _meaning(
    meanings: Meanings | None, passage: Passage, at: int, name: str, reading: Reading, site: Site | None
) -> Meaning | None:
    if reading.form is Form.WORD:
        return _path_ending(passage.text, at, at + len(name.encode()), True) if reading.role is Role.STRING else None
    if meanings is None:
        return OPEN
    source = passage.source
    may_be_overloaded = site is not None and site.kind in (Use.CALL, Use.NEW) and not passage.rules.member_prefixes
    if site and may_be_overloaded and (called := meanings.of_call(site)):
        if passage.rules.reads_are_sites and all(symbol.name != name for symbol in called.symbols):
            read = meanings.of(reading, name, site.where, at)
            return read if read.symbols else called
        return called
    if not source.spec.is_resolved:
        return Meaning(scopes=(source.module,)) if reading.form is Form.VARIABLE else OPEN
    where = site.where if site and site.kind != Use.BASE else _scope_of(passage, at, name, reading)
    return meanings.of(reading, name, where, at)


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
