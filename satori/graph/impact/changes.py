"""Compares two versions of some files, symbol by symbol."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from satori.core.ids import Lines
from satori.extract.facts import NO_SYMBOL, line_owners, unnumbered
from satori.extract.uses import Use
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.impact.hunks import Hunks, hunks_between

_ORDINAL = re.compile(r"#\d+")  # It tells symbols of one qualified name apart.
_INERT = re.compile(rb"\W*$|\s*(?:# |//[/!]? |/\*|\* )")  # Brackets alone, or a comment.
_WORD = re.compile(r"[\w$]+")
_MAX_SHARED_BYTES = 1000  # Symbols that are named on one line are each compared by this much of it.
_MAX_NAMESAKES = 20  # A symbol's name counts as evidence of a renaming for this many new files.

Key = Callable[[Vertex], Hashable]


class Change(NamedTuple):
    kind: str  # modified, added, deleted or renamed
    now: Vertex | None
    before: Vertex | None = None
    inert: bool = False  # A top level only gained imports or changed comments, which its importers cannot notice.
    hunks: Hunks = ()  # Its own lines that differ. Those of what was deleted are where it was.

    @property
    def vertex(self) -> Vertex:
        """Return the vertex as it is now, or as it was if it has been deleted."""
        vertex = self.now or self.before
        assert vertex
        return vertex


class Comparison:
    """Pairs each vertex of some files with its successor in their present version."""

    def __init__(self, before: FileIndex, now: FileIndex, paths: list[str]) -> None:
        olds = list(filter(None, map(before.at, paths)))
        news = list(filter(None, map(now.at, paths)))
        self.paths = frozenset(paths)
        self.successors: dict[Vertex, Vertex] = {}
        self._unpaired_old = _vertices(olds)
        self._unpaired_new = _vertices(news)
        self._texts = {source: source.text.split(b"\n")[:-1] for source in (*olds, *news)}
        self._lines = {vertex: own for pair in self._texts.items() for vertex, own in _own_lines(*pair).items()}
        self._members: dict[Vertex, list[str]] = defaultdict(list)
        for vertex in self._lines:
            if vertex.symbol != NO_SYMBOL:
                self._members[parent_of(vertex)].append(vertex.name)
        self._pair_files(olds, news)
        self._pair_symbols()

    def changes(self) -> list[Change]:
        """Return the changes, ordered by file and line."""
        found = [Change("deleted", None, old, hunks=self._whole(old)) for old in self._unpaired_old]
        found += [Change("added", new, hunks=self._whole(new)) for new in self._unpaired_new]
        for old, new in self.successors.items():
            if old.source.path != new.source.path or _name(old) != _name(new):
                found.append(Change("renamed", new, old, hunks=self._hunks(old, new)))
            elif self._text(old) != self._text(new):
                is_inert = new.symbol == NO_SYMBOL and self._is_inert(old, new)
                found.append(Change("modified", new, old, is_inert, self._hunks(old, new)))
        return sorted(found, key=lambda change: (change.vertex.source.path, change.vertex.line, change.vertex.symbol))

    def heading(self, symbol: Vertex) -> tuple[str, list[bytes]]:
        """Return a symbol's signature, and its lines up to its name, which hold words such as `export`."""
        facts = symbol.facts
        lines = self._lines[symbol]
        return facts.signature, [lines.get(number, b"") for number in range(facts.start_line, facts.name_line + 1)]

    def lost_words(self, old: Vertex, new: Vertex) -> list[str]:
        """Return the words that a symbol's own code has less often than it had."""

        def words(vertex: Vertex) -> Counter[str]:
            code = b"\n".join(line for line in self._text(vertex) if not _INERT.match(line))
            return Counter(_WORD.findall(code.decode(errors="replace")))

        return list(words(old) - words(new))

    def _extent(self, vertex: Vertex) -> Lines:
        if vertex.symbol == NO_SYMBOL:
            return Lines(1, len(self._texts[vertex.source]))
        facts = vertex.source.symbols[vertex.symbol]
        return Lines(facts.lead_line, facts.end_line)

    def _whole(self, vertex: Vertex) -> Hunks:
        extent = self._extent(vertex)
        return (extent,) if extent.end else ()

    def _hunks(self, old: Vertex, new: Vertex) -> Hunks:
        """Compare all the lines of two vertices, so that each difference has its place, and count only their own."""
        if self._text(old) == self._text(new):
            return ()
        was, now = self._extent(old), self._extent(new)
        return hunks_between(
            self._texts[old.source][was.start - 1 : was.end],
            self._texts[new.source][now.start - 1 : now.end],
            now.start,
            had=lambda at: self._owns(old, was.start + at),
            has=lambda at: self._owns(new, now.start + at),
        )

    def _owns(self, vertex: Vertex, number: int) -> bool:
        line = self._lines[vertex].get(number)
        return line is not None and (bool(line.strip()) or not self._holds_others(vertex))

    def _holds_others(self, vertex: Vertex) -> bool:
        return vertex.symbol == NO_SYMBOL or bool(self._members[vertex])

    def _pair_files(self, olds: list[ParsedFile], news: list[ParsedFile]) -> None:
        """Match old files with new ones. A file was renamed if a new one has its text, or most of its symbols.

        Nothing is renamed from one repository to another.
        """
        self._pair(lambda vertex: vertex.symbol == NO_SYMBOL and vertex.source.path)
        self._pair(
            lambda vertex: vertex.symbol == NO_SYMBOL and vertex.source.text and (vertex.source.top, vertex.source.text)
        )
        defining: dict[tuple[str, str], list[ParsedFile]] = defaultdict(list)
        for new in news:
            if Vertex(new) in self._unpaired_new:
                for symbol in new.symbols:
                    defining[new.top, symbol.qualified].append(new)
        for old in olds:
            if Vertex(old) not in self._unpaired_old:
                continue
            namesakes = (defining[old.top, symbol.qualified][:_MAX_NAMESAKES] for symbol in old.symbols)
            shared = Counter(new for files in namesakes for new in files)
            for new, count in shared.most_common(1):
                if 2 * count > max(old.symbol_count, new.symbol_count) and Vertex(new) in self._unpaired_new:
                    self._join(Vertex(old), Vertex(new))

    def _pair_symbols(self) -> None:
        """Match old symbols with new ones, by the surest evidence first.

        An overload keeps its partner when another is put before it.
        """

        def place(vertex: Vertex) -> tuple[Vertex, str, bool]:
            return self._current(Vertex(vertex.source)), _name(vertex), vertex.kind == "test"

        def whole(vertex: Vertex) -> Hashable:
            return vertex.source.top, _name(vertex), self._text(vertex), tuple(self._members[vertex])

        def shape(vertex: Vertex, everywhere: bool) -> Hashable:
            """Return a symbol's text without its name, which a recursive function has `everywhere`."""
            name = re.escape(vertex.name.encode())
            word = re.compile(name if vertex.kind == "test" else rb"\b%b\b" % name)
            text = word.sub(b"", b"\n".join(self._text(vertex)), 0 if everywhere else 1)
            members = tuple(member for member in self._members[vertex] if member != vertex.name)
            return self._current(parent_of(vertex)), vertex.kind, text, members

        self._pair_by(lambda vertex: (place(vertex), self._text(vertex)))
        self._pair_by(lambda vertex: (place(vertex), vertex.facts.signature))
        self._pair_by(place)
        self._pair_by(whole, if_unique=True)
        self._pair_by(lambda vertex: shape(vertex, everywhere=False), if_unique=True)
        self._pair_by(lambda vertex: shape(vertex, everywhere=True), if_unique=True)
        self._pair_by(lambda vertex: (self._current(parent_of(vertex)), vertex.name))

    def _pair_by(self, key: Key, if_unique: bool = False) -> None:
        self._pair(lambda vertex: vertex.symbol != NO_SYMBOL and key(vertex), if_unique)

    def _pair(self, key: Key, if_unique: bool = False) -> None:
        """Match old and new vertices that have the same key, in order.

        With `if_unique`, they match only if no others have that key. A false key matches nothing.
        """
        if not self._unpaired_old or not self._unpaired_new:
            return
        old_groups = _grouped(self._unpaired_old, key)
        new_groups = _grouped(self._unpaired_new, key)
        for value, olds in old_groups.items():
            news = new_groups.get(value, [])
            if not if_unique or len(olds) == len(news) == 1:
                for old, new in zip(olds, news, strict=False):
                    self._join(old, new)

    def _join(self, old: Vertex, new: Vertex) -> None:
        self.successors[old] = new
        del self._unpaired_old[old]
        del self._unpaired_new[new]

    def _current(self, vertex: Vertex) -> Vertex:
        """Return the successor of an old vertex that has one, and any other vertex itself."""
        return self.successors.get(vertex, vertex)

    def _text(self, vertex: Vertex) -> tuple[bytes, ...]:
        """Return a vertex's own lines. Blank ones between members are left out; in a body they may be in a string."""
        holds_others = self._holds_others(vertex)
        return tuple(line for line in self._lines[vertex].values() if not holds_others or line.strip())

    def _is_inert(self, old: Vertex, new: Vertex) -> bool:
        """Tell whether a top level has kept its imports, its code, and every name that is not a symbol's."""
        lost_names = old.source.module.scope.names.keys() - new.source.module.scope.names.keys()
        return (
            _imports(old.source) <= _imports(new.source)
            and self._code_without_imports(old) == self._code_without_imports(new)
            and lost_names.issubset(self._members[old])
        )

    def _code_without_imports(self, file: Vertex) -> list[bytes]:
        written = (site for site in file.source.sites(Use.IMPORT) if site.arguments != [])
        imports = {file.source.line_at(site.at)[0] for site in written}
        return [line for number, line in self._lines[file].items() if number not in imports and not _INERT.match(line)]


def parent_of(symbol: Vertex) -> Vertex:
    return Vertex(symbol.source, symbol.source.parent_of(symbol.symbol))


def _own_lines(source: ParsedFile, lines: list[bytes]) -> dict[Vertex, dict[int, bytes]]:
    """Map each vertex to its own lines by number, without those of the symbols inside it.

    Each symbol has the line of its name, which it may share with others.
    """
    own: dict[int, dict[int, bytes]] = {NO_SYMBOL: {}}
    for at, symbol in enumerate(source.symbols):
        own[at] = {symbol.name_line: lines[symbol.name_line - 1][:_MAX_SHARED_BYTES]}
    owners = line_owners(source.symbols, len(lines))
    for number, line in enumerate(lines, 1):
        own[owners[number]][number] = line
    return {Vertex(source, at): found for at, found in own.items()}


def _vertices(files: Iterable[ParsedFile]) -> dict[Vertex, None]:
    return {Vertex(source, at): None for source in files for at in range(NO_SYMBOL, source.symbol_count)}


def _grouped(vertices: Iterable[Vertex], key: Key) -> dict[Hashable, list[Vertex]]:
    groups: dict[Hashable, list[Vertex]] = defaultdict(list)
    for vertex in vertices:
        if value := key(vertex):
            groups[value].append(vertex)
    return groups


def _imports(source: ParsedFile) -> set[str]:
    return {repr(site.expression) for site in source.sites(Use.IMPORT)}


def _name(vertex: Vertex) -> str:
    """Return a symbol's qualified name without the numbers that tell overloads apart."""
    if vertex.symbol == NO_SYMBOL:
        return ""
    facts = vertex.source.symbols[vertex.symbol]
    if facts.kind == "test":  # A title can hold a number of its own, as in `fixes #2`.
        return facts.qualified if facts.qualified.endswith(facts.name) else unnumbered(facts.qualified)
    return _ORDINAL.sub("", facts.qualified)
