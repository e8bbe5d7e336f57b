"""Finds the uses of a symbol that are no references: its name in a string, a part of its name, or a parameter."""

import re
from collections.abc import Callable, Iterator

from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.references.finder import Finder
from satori.graph.references.records import Role
from satori.graph.references.subject import subject_of
from satori.graph.relations import TYPE_KINDS
from satori.graph.selection import steps
from satori.graph.selection.lines import Lines
from satori.graph.selection.steps import Link, Step
from satori.source.filetypes import stem_of

_FIRST_WORD = re.compile(rb"_*+[a-z]{2,}+(?:_(?=\w)|(?=[A-Z]))")


class UnnamedUses:
    def __init__(self, graph: Graph, lines: Callable[[ParsedFile], Lines]) -> None:
        self._graph = graph
        self._lines = lines
        self._places: dict[tuple[bytes, str], list[tuple[Vertex, int]]] = {}

    def of(self, head: Vertex, need: Vertex | None, is_used: bool) -> Iterator[Link]:
        """Yield the strings that may name a symbol. If the product uses it otherwise, only a type's path counts."""
        name = head.name.encode()
        word = re.escape(name)
        if head.qualified == head.name and (head.kind in TYPE_KINDS or not is_used):
            # A type is often named through a package that exports it. A function's name says too little for that.
            module = rb"\w" if head.kind in TYPE_KINDS else re.escape(stem_of(head.source.path).encode())
            dotted = rb"""%b(?<=%b[.:]%b)["']""" % (word, module, word)
            yield from self._links(head, name, dotted, steps.DOTTED_PATH, None)
        if is_used:
            return
        yield from self._links(head, name, rb"""%b(?<=["']%b)["']""" % (word, word), steps.QUOTED, need)
        if head.kind == "function" and head.facts.start_line < head.line:
            yield from self._in_strings_of_tests(head)
        if head.kind in ("function", "method") and (prefix := _FIRST_WORD.match(name)):
            # As in `"visit_" + kind`, `f"visit_{kind}"` and `"visit_%s" % kind`.
            computed = rb"""%b(?<=["'`]%b)(?:["']\s*+[+.]|[$#]?\{|%%s)""" % (prefix[0], prefix[0])
            for quote in (b'"', b"'", b"`"):
                yield from self._links(head, quote + prefix[0], computed, steps.COMPUTED_NAME, need)

    def asking_for(self, fixture: bytes, source: ParsedFile) -> Iterator[Link]:
        """Yield the parameters and strings of a file that have a fixture's name."""
        for match in re.finditer(rb"""(?<![\w.])%b(?=\s*+[,):"'])""" % re.escape(fixture), source.text):
            yield Link(self._lines(source).owner_at(match.start()), steps.FIXTURE, match.start())

    def _in_strings_of_tests(self, head: Vertex) -> Iterator[Link]:
        """Yield the tests that may run a decorated function by its name, as a command or a template's filter is."""
        for reference in Finder(self._graph).find(subject_of(self._graph, head)).references:
            if reference.role is Role.STRING and reference.source.family == head.source.family:
                owner = reference.owner
                if owner.is_test:
                    yield Link(owner, steps.IN_TEST_STRING, reference.occurrence.at)

    def _links(self, head: Vertex, literal: bytes, pattern: bytes, step: Step, need: Vertex | None) -> Iterator[Link]:
        """Yield a link for each match in the files of a symbol's family that hold a literal."""
        key = literal + pattern, head.source.family
        if key not in self._places:
            self._places[key] = list(self._matches(literal, pattern, head.source.family))
        for tail, at in self._places[key]:
            is_export_list = tail.kind == "file" and step is steps.QUOTED and not tail.is_test
            if tail.kind not in ("interface", "type") and not is_export_list:
                yield Link(tail, step, at, needs=need)

    def _matches(self, literal: bytes, pattern: bytes, family: str) -> Iterator[tuple[Vertex, int]]:
        for source in self._graph.files.holding(literal):
            self._graph.check_deadline()
            for match in re.finditer(pattern, source.text) if source.family == family else ():
                yield self._lines(source).owner_at(match.start()), match.start()
