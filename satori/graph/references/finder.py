"""Finds and judges every occurrence of a subject's name, and the uses of its aliases."""

import time
from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import attrgetter

from msgspec import Struct

from satori.extract.facts import NO_SYMBOL
from satori.graph.crowds import is_crowd
from satori.graph.files import ParsedFile
from satori.graph.graph import Graph, OutOfTime
from satori.graph.references.aliases import aliases_of
from satori.graph.references.judging import Judge
from satori.graph.references.occurrences import OccurrenceReader
from satori.graph.references.records import Certainty, Occurrence, Reference, Role
from satori.graph.references.subject import Subject
from satori.graph.references.words import files_with_word, word_offsets
from satori.graph.relations import importers

_MAX_REMEMBERED = 100_000  # Occurrences, of about 300 bytes each.

_ByFile = dict[ParsedFile, list[Occurrence]]


class Found(Struct):
    references: list[Reference]  # The surest first. Then code before tests, and by path and place.
    unresolved_count: int  # How many are only `possible` or `text` because time ran out.
    skipped_count: int = 0  # Exact ones of earlier pages, which `references` lacks.
    unread_count: int = 0  # Occurrences that are left for later pages.


class _Remembered:
    """The occurrences of the words that were last asked about. It must not refer to the graph that keeps it."""

    def __init__(self) -> None:
        self._words: dict[str, tuple[dict[ParsedFile, list[int]], _ByFile]] = {}
        self._size = 0

    def word(self, graph: Graph, name: str) -> tuple[dict[ParsedFile, list[int]], _ByFile]:
        """Return a word's offsets in each file, and the occurrences in those files that have been read."""
        if name not in self._words:
            rows = files_with_word(graph.files.snapshot, name.encode())
            size = sum(map(len, rows.values()))
            while self._words and self._size + size > _MAX_REMEMBERED:
                offsets, _ = self._words.pop(next(iter(self._words)))
                self._size -= sum(map(len, offsets.values()))
            self._words[name] = {graph.files.open(row): offsets for row, offsets in rows.items()}, {}
            self._size += size
        return self._words[name]


class Finder:
    """Serves one call. What it has read is kept with the graph, for the next."""

    def __init__(self, graph: Graph, only_mentions: bool = False) -> None:
        """With `only_mentions` it skips other languages, and the calls and imports that have edges already."""
        self._graph = graph
        self._only_mentions = only_mentions
        self._reader = OccurrenceReader(graph, skips_stored=only_mentions)
        self._remembered: _Remembered = graph.found.setdefault((_Remembered, only_mentions), _Remembered())
        self._unresolved_count = 0

    def find(self, subject: Subject) -> Found:
        """Past the graph's deadline, the remaining occurrences are listed without being resolved."""
        self._unresolved_count = 0
        judge = Judge(self._graph, subject)
        name, home = subject.name, subject.source
        by_file = {
            source: [Reference(source, name, *judge.verdict(source, each), each) for each in occurrences]
            for source, occurrences in self._everywhere(name, home)
        }
        for reference in self._under_aliases(subject, judge):
            insort(by_file.setdefault(reference.source, []), reference, key=attrgetter("offset"))
        files = _in_order(by_file, home)
        references = [reference for source in files for reference in by_file[source]]
        if subject.kind == "file":
            references = self._with_imports_of_file(subject, references)
        references.sort(key=attrgetter("certainty"), reverse=True)
        return Found(references, self._unresolved_count)

    def find_page(self, subject: Subject, page: range) -> Found:
        """Find at least the references at these positions. They are those that `find` has there.

        The exact ones come first, file by file. So a crowd is read only until the page is full of them.
        """
        name, home = subject.name, subject.source
        offsets, _ = self._remembered.word(self._graph, name)
        is_symbol = subject.symbols and subject.kind != "file"
        if not (home and is_symbol and is_crowd(len(offsets), sum(map(len, offsets.values())))):
            return self.find(subject)
        for source in _in_order((each for each in offsets if each.folder == home.folder), home):
            self._occurrences(source, name, home)  # These matter most, if there is no time for all.
        self._unresolved_count = 0
        return self._first_of_crowd(subject, page, offsets)

    def _first_of_crowd(self, subject: Subject, page: range, offsets: dict[ParsedFile, list[int]]) -> Found:
        judge, name = Judge(self._graph, subject), subject.name
        aliased = defaultdict(list)
        for reference in self._under_aliases(subject, judge):
            aliased[reference.source].append(reference)
        # By path, the number of references in each file that has only exact ones.
        all_exact: dict[str, int] = self._graph.earlier_pages((Finder, subject.symbols[0].id, name), {})
        found, exact = Found([], 0), 0
        for source in _in_order({*offsets, *aliased}, subject.source):
            known = all_exact.get(source.path, 0)
            if exact > page.stop and not self._unresolved_count:
                found.unread_count += len(offsets.get(source, ())) + len(aliased[source])
            elif known and exact + known <= page.start:
                found.skipped_count += known
                exact += known
            else:
                occurrences = self._occurrences(source, name, subject.source) if source in offsets else []
                own = [Reference(source, name, *judge.verdict(source, each), each) for each in occurrences]
                references = sorted(own + aliased[source], key=attrgetter("offset"))
                found.references += references
                sure = sum(each.certainty is Certainty.EXACT for each in references)
                exact += sure
                if sure == len(references) and not self._unresolved_count:
                    all_exact[source.path] = sure
        found.references.sort(key=attrgetter("certainty"), reverse=True)
        found.unresolved_count = self._unresolved_count
        return found

    def within(self, source: ParsedFile, name: str) -> list[Occurrence]:
        """Return the occurrences of a word in one file."""
        key = Finder, self._only_mentions, source, name
        if key not in self._graph.found:
            offsets = word_offsets(source.indexed_text, name.encode())
            self._graph.found[key] = self._reader.read(source, name, offsets) if offsets else []
        occurrences: list[Occurrence] = self._graph.found[key]
        return occurrences

    def _everywhere(self, name: str, near: ParsedFile | None) -> Iterator[tuple[ParsedFile, list[Occurrence]]]:
        """Read the nearest files first, in case there is no time for all."""
        offsets, _ = self._remembered.word(self._graph, name)
        folder = near.folder if near else None
        for source in sorted(offsets, key=lambda source: (source is not near, source.folder != folder, source.role)):
            if not (self._only_mentions and near and not self._graph.files.are_related(source, near)):
                yield source, self._occurrences(source, name, near)

    def _occurrences(self, source: ParsedFile, name: str, near: ParsedFile | None) -> list[Occurrence]:
        """Return the occurrences of a word in a file that has it. Past the deadline they are not resolved."""
        graph = self._graph
        offsets, read = self._remembered.word(graph, name)
        if near and source.top not in graph.files.tops_around(near):
            return self._apart(source, name, offsets[source])
        if source not in read and time.monotonic() < graph.deadline:
            with suppress(OutOfTime), graph.losses.recording((Finder, source, name)):
                read[source] = self._reader.read(source, name, offsets[source])
        if source not in read:
            self._unresolved_count += len(offsets[source])
            return self._reader.unresolved(source, offsets[source])
        graph.losses.replay((Finder, source, name))
        return read[source]

    def _apart(self, source: ParsedFile, name: str, offsets: list[int]) -> list[Occurrence]:
        """Return the occurrences in a repository that cannot refer to the subject. They need no resolving."""
        key = Finder._apart, self._only_mentions, source, name
        if key not in self._graph.found:
            try:
                self._graph.found[key] = self._reader.read(source, name, offsets, resolves=False)
            except OutOfTime:
                return self._reader.unresolved(source, offsets)
        occurrences: list[Occurrence] = self._graph.found[key]
        return occurrences

    def _under_aliases(self, subject: Subject, judge: Judge) -> list[Reference]:
        """Return only the words that are bound to the subject. The alias may be a common word."""
        found: dict[tuple[ParsedFile, int], Reference] = {}
        for name, within, at_most, is_accessor in dict.fromkeys(aliases_of(self._graph, subject)):
            if within is None:
                files = self._everywhere(name, subject.source)
            else:
                files = iter([(within, self._within_in_time(within, name))])
            for source, occurrences in files:
                for each in occurrences:
                    role, certainty = judge.verdict(source, each)
                    meaning = each.meaning
                    is_bound = certainty >= Certainty.LIKELY and meaning and (meaning.symbols or meaning.also)
                    if is_bound or (is_accessor and certainty is Certainty.POSSIBLE and role is Role.CALL):
                        found.setdefault(
                            (source, each.at), Reference(source, name, role, min(certainty, at_most), each)
                        )
        return list(found.values())

    def _within_in_time(self, source: ParsedFile, name: str) -> list[Occurrence]:
        try:
            return self.within(source, name)
        except OutOfTime:
            self._unresolved_count += 1
            return []

    def _with_imports_of_file(self, subject: Subject, references: list[Reference]) -> list[Reference]:
        """A file's name in the path of an import of it is exact, though that is a string."""
        head = subject.symbols[0]
        if head.symbol != NO_SYMBOL or not head.source.spec.has_references:
            return references
        try:
            edges = list(importers(self._graph, head))
        except OutOfTime:
            return references
        lines = {(edge.source, edge.source.line_at(edge.at)[0]): Certainty(edge.confidence) for edge in edges}
        importing = {source for source, _ in lines}
        for position, each in enumerate(references):
            if each.role is not Role.STRING or each.source not in importing:
                continue
            if (certainty := lines.get((each.source, each.place()[0]))) is not None:
                references[position] = Reference(each.source, each.name, Role.IMPORT, certainty, each.occurrence)
        return references


def _in_order(files: Iterable[ParsedFile], home: ParsedFile | None) -> list[ParsedFile]:
    top = home.top if home else ""
    return sorted(files, key=lambda source: (source is not home, source.role, source.top != top, source.path))
