"""The places that name a symbol without calling it. None is stored: the word is found in the text, then evaluated."""

import re
import time
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from satori.extract import uses
from satori.extract.expressions import Expression, last_name
from satori.extract.uses import CALLEE, GETTER, TYPE, VALUE, Use
from satori.graph.edges import Confidence, Edge
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph, OutOfTime, failure, make_resolver
from satori.graph.impact.chains import LETTER, chain_before
from satori.graph.impact.changes import line_owners, parent_of
from satori.graph.impact.prose import Prose
from satori.graph.relations import TYPE_KINDS
from satori.graph.resolving.resolver import Resolver
from satori.graph.resolving.values import GUESSED, NOT_KNOWN, Values, is_known, vertex_of

_STORED = (Use.CALL, Use.NEW, Use.BASE, Use.IMPORT)
REFERENCES = (*_STORED, Use.PASS)  # What is passed has an edge of its own only if it is a function.

_MAX_CHAIN_BYTES = 200
_LABEL = re.compile(rb"=(?!=)|:(?!:)")


class Mention(NamedTuple):
    owner: Vertex
    at: int
    expression: Expression


class _Page:
    """An index of one file's text: its comments and strings, its lines and their owners."""

    def __init__(self, source: ParsedFile) -> None:
        text = source.text
        self.prose = Prose(text, source.spec.mentions.comments_and_strings)
        self.line_starts = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
        self.owners = line_owners(source, len(self.line_starts))
        self.import_lines = {bisect_right(self.line_starts, site.at) for site in source.sites(Use.IMPORT)}


def is_read(symbol: Vertex) -> bool:
    """Tell whether a symbol is a value, or a property that looks like one."""
    own = symbol.source.definition_of(symbol.symbol)
    return symbol.kind in ("constant", "field", "macro") or bool(own and own.scope.flags & GETTER)


class Mentions:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._naming: dict[str, Resolver] = {}
        self._pages: dict[ParsedFile, _Page] = {}

    def of(self, head: Vertex) -> Iterator[Edge]:
        """Yield an edge for each mention of a symbol.

        It is only possible on an unknown receiver, and in another file of a language that is not resolved.
        """
        files, own, reads = self._graph.files, head.source.family, is_read(head)
        places = dict.fromkeys((source, head.name) for source in files.holding(head.name.encode()))
        places |= {
            (alias.source, last_name(alias.expression)): None for alias in files.sites_named(head.name, Use.ALIAS)
        }
        # A type that only sets up its own member does not make all its users depend on that.
        itself = (head, parent_of(head)) if head.kind in ("method", "field") else (head,)
        for source, name in places:
            if source.family != own:
                continue
            if time.monotonic() > self._graph.deadline:
                raise OutOfTime
            for mention in self.within(source, name, head):
                if (
                    mention.owner not in itself
                    and (confidence := self._meaning(mention, head, reads, name)) is not None
                ):
                    yield Edge(mention.owner, head, source, mention.at, confidence, "mention", name)

    def within(self, source: ParsedFile, name: str, head: Vertex) -> Iterator[Mention]:
        """Yield a name's occurrences, except stored references, declarations, imports, labels, comments and strings."""
        text, word = source.text, re.escape(name.encode())
        is_type = head.kind in TYPE_KINDS
        kinds = _STORED if is_type or is_read(head) else REFERENCES
        stored = {site.at for site in source.sites_named(name, *kinds)}
        for match in re.finditer(rb"%b(?!%b)(?<!%b%b)" % (word, LETTER, LETTER, word), text):
            at, end = match.span()
            before = text[max(0, at - _MAX_CHAIN_BYTES) : at]
            is_label = before.rstrip().endswith((b"(", b",", b"{")) and _LABEL.match(text, end)
            if is_label or not stored.isdisjoint(range(at, end)):
                continue
            page = self._pages.get(source) or self._pages.setdefault(source, _Page(source))
            line = bisect_right(page.line_starts, at)
            if line in page.import_lines or page.prose.holds(at, end, is_type):
                continue
            if (is_declarator := source.spec.mentions.is_declarator) and is_declarator(before, text, end):
                continue
            mention = Mention(Vertex(source, page.owners[line]), at, chain_before(source, before, at, name))
            if mention.expression != name or not _declares(mention, line, before):
                yield mention

    def values(self, mention: Mention, reads: bool) -> Values:
        """Evaluate a mention. With `reads` it is taken for a value, and else also for a function or a type."""
        source = mention.owner.source
        resolver = self._naming_resolver(source) if reads else self._graph.resolver(source)
        where, spaces = source.scope_at(mention.at), (VALUE,) if reads else (VALUE, CALLEE, TYPE)
        try:
            found = (resolver.evaluate_written(mention.expression, where, mention.at, space) for space in spaces)
            return tuple(value for values in found for value in values)
        except Exception as error:  # One odd expression must not cost the whole answer.
            self._graph.losses.note([failure(error, source, mention.at)])
            return NOT_KNOWN

    def _meaning(self, mention: Mention, head: Vertex, reads: bool, name: str) -> Confidence | None:
        source, bare = mention.owner.source, isinstance(mention.expression, str)
        if not source.spec.is_resolved:
            return Confidence.LIKELY if source is head.source else Confidence.POSSIBLE
        values = self.values(mention, reads)
        if head in map(vertex_of, values):
            return Confidence.LIKELY if GUESSED in values else Confidence.EXACT
        if head.kind == "macro" and source.spec.has_preprocessor:  # It replaces the word wherever that stands.
            return Confidence.LIKELY
        is_open = not bare and not is_known(values) and not any(map(vertex_of, values))
        is_member = head.kind in ("field", "method") and name == head.name
        return Confidence.POSSIBLE if is_open and reads and is_member else None

    def _naming_resolver(self, source: ParsedFile) -> Resolver:
        if (name := source.spec.resolver_name) not in self._naming:
            self._naming[name] = make_resolver(self._graph.files, source.spec, keeps_slots=True)
        return self._naming[name]


def _declares(mention: Mention, line: int, before: bytes) -> bool:
    """Tell whether a bare name is where its owner or one of the owner's parameters is declared."""
    owner, name = mention.owner, mention.expression
    if owner.name == name and owner.line == line:
        return True
    own = owner.source.definition_of(owner.symbol)
    if own is None or own.scope.kind != uses.FUNCTION or name not in own.scope.names:
        return False
    return mention.at < own.scope.start and not before.rstrip().endswith((b"=", b":"))
