"""Finds and judges every occurrence of a subject's name, and the uses of its aliases."""

import time
from bisect import insort
from collections.abc import Iterator
from operator import attrgetter

from msgspec import Struct

from satori.extract.facts import NO_SYMBOL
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
        files = sorted(by_file, key=lambda source: (source is not home, source.role, source.path))
        references = [reference for source in files for reference in by_file[source]]
        if subject.kind == "file":
            references = self._with_imports_of_file(subject, references)
        references.sort(key=attrgetter("certainty"), reverse=True)
        return Found(references, self._unresolved_count)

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
        graph = self._graph
        offsets, read = self._remembered.word(graph, name)
        folder = near.folder if near else None
        for source in sorted(offsets, key=lambda source: (source is not near, source.folder != folder, source.role)):
            if self._only_mentions and near and source.family != near.family:
                continue
            if source not in read and time.monotonic() < graph.deadline:
                try:
                    with graph.losses.recording((Finder, source, name)):
                        read[source] = self._reader.read(source, name, offsets[source])
                except OutOfTime:
                    pass
            if source in read:
                graph.losses.replay((Finder, source, name))
                yield source, read[source]
            else:
                self._unresolved_count += len(offsets[source])
                yield source, self._reader.unresolved(source, offsets[source])

    def _under_aliases(self, subject: Subject, judge: Judge) -> list[Reference]:
        """Return only the words that are bound to the subject. The alias may be a common word."""
        found: dict[tuple[ParsedFile, int], Reference] = {}
        for name, within, at_most in dict.fromkeys(aliases_of(self._graph, subject)):
            if within is None:
                files = self._everywhere(name, subject.source)
            else:
                files = iter([(within, self._within_in_time(within, name))])
            for source, occurrences in files:
                for each in occurrences:
                    role, certainty = judge.verdict(source, each)
                    if certainty >= Certainty.LIKELY and each.meaning and (each.meaning.symbols or each.meaning.also):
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
