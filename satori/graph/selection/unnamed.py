"""Finds the uses that are no references: a name that is computed, a route's URL, or a fixture's parameter."""

import re
from collections.abc import Callable, Iterable, Iterator

from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.routes.patterns import longest_literal
from satori.graph.selection import steps
from satori.graph.selection.lines import Lines
from satori.graph.selection.steps import Link, Step

_FIRST_WORD = re.compile(rb"_*+[a-z]{2,}+(?:_(?=\w)|(?=[A-Z]))")
_QUOTES = (b'"', b"'", b"`")


class UnnamedUses:
    def __init__(self, graph: Graph, lines: Callable[[ParsedFile], Lines]) -> None:
        self._graph = graph
        self._lines = lines
        self._computed: dict[tuple[bytes, str], list[Link]] = {}

    def computing(self, head: Vertex, need: Vertex | None) -> Iterator[Link]:
        """Yield the strings that start its name, as in `"visit_" + kind`, `f"visit_{kind}"` and `"visit_%s" % kind`."""
        first_word = _FIRST_WORD.match(head.name.encode())
        if first_word is None:
            return
        prefix, family = key = first_word[0], head.source.family
        if key not in self._computed:
            holding = (source for quote in _QUOTES for source in self._graph.files.holding(quote + prefix))
            sources = (source for source in holding if source.family == family)
            pattern = rb"""%b(?<=["'`]%b)(?:["']\s*+[+.]|[$#]?\{|%%s)""" % (prefix, prefix)
            self._computed[key] = list(self._links(sources, pattern, steps.COMPUTED_NAME))
        yield from (link._replace(needs=need) for link in self._computed[key])

    def requesting(self, route: Vertex) -> Iterator[Link]:
        """Yield the tests, in any language, that spell the longest part of a route's path that has no parameter."""
        if part := longest_literal(route.name).encode():
            sources = (source for source in self._graph.files.holding(part) if Vertex(source).is_test)
            yield from self._links(sources, rb"%b(?![\w.-])" % re.escape(part), steps.REQUEST)

    def asking_for(self, fixture: bytes, sources: Iterable[ParsedFile]) -> Iterator[Link]:
        """Yield the parameters and strings that have a fixture's name. The end of an option or a path is none."""
        word = re.escape(fixture)
        return self._links(sources, rb"""%b(?<![\w./-]%b)(?=\s*+[,):"'])""" % (word, word), steps.FIXTURE)

    def _links(self, sources: Iterable[ParsedFile], pattern: bytes, step: Step) -> Iterator[Link]:
        for source in sources:
            self._graph.check_deadline()
            for match in re.finditer(pattern, source.text):
                yield Link(self._lines(source).owner_at(match.start()), step, match.start())
