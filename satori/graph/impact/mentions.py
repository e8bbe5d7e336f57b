"""Finds the places that name a symbol without calling it.

The index does not store them, so the word is looked for in the text and then evaluated.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from satori.extract.expressions import Expression, last_name
from satori.extract.uses import CALLEE, FUNCTION, GETTER, TYPE, VALUE, Use
from satori.graph.edges import Confidence, Edge
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph, failure, make_resolver
from satori.graph.impact.chains import LETTER, chain_before
from satori.graph.impact.changes import line_owners, parent_of
from satori.graph.impact.delimiters import CommentsAndStrings
from satori.graph.relations import TYPE_KINDS
from satori.graph.resolving.resolver import Resolver
from satori.graph.resolving.values import GUESSED, NOT_KNOWN, Values, is_known, vertex_of

_STORED = (Use.CALL, Use.NEW, Use.BASE, Use.IMPORT)
REFERENCES = (*_STORED, Use.PASS)  # What is passed has an edge of its own only if it is a function.
MEMBER_KINDS = ("method", "field")

_MAX_CHAIN_BYTES = 200
_LABEL = re.compile(rb"=(?!=)|:(?!:)")  # It follows the name of a keyword argument or of a key.


class Mention(NamedTuple):
    """A name in the text, with the chain of members that leads to it."""

    owner: Vertex
    at: int
    expression: Expression


class _TextIndex:
    """Knows one file's comments and strings, its lines, and the symbol that owns each line."""

    def __init__(self, source: ParsedFile) -> None:
        text = source.text
        self.comments_and_strings = CommentsAndStrings(text, source.spec.mentions.comments_and_strings)
        self.line_starts = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
        self.owners = line_owners(source, len(self.line_starts))
        self.import_lines = {bisect_right(self.line_starts, site.at) for site in source.sites(Use.IMPORT)}


def is_read(symbol: Vertex) -> bool:
    """Tell whether a symbol is a value, or a property that looks like one."""
    own = symbol.definition
    return symbol.kind in ("constant", "field", "macro") or bool(own and own.scope.flags & GETTER)


class Mentions:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._slot_resolvers: dict[str, Resolver] = {}
        self._text_indexes: dict[ParsedFile, _TextIndex] = {}

    def of(self, head: Vertex) -> Iterator[Edge]:
        """Yield an edge for each mention of a symbol.

        It is only possible on an unknown receiver, and in another file of a language that is not resolved.
        """
        files = self._graph.files
        as_value = is_read(head)
        places = [(source, head.name) for source in files.holding(head.name.encode())]
        places += [(alias.source, last_name(alias.expression)) for alias in files.sites_named(head.name, Use.ALIAS)]
        # A type that only sets up its own member does not make all its users depend on that.
        itself = (head, parent_of(head)) if head.kind in MEMBER_KINDS else (head,)
        for source, name in dict.fromkeys(places):
            if source.family != head.source.family:
                continue
            self._graph.check_deadline()
            for mention in self.within(source, name, head):
                if mention.owner in itself:
                    continue
                confidence = self._confidence(mention, head, as_value, name)
                if confidence is not None:
                    yield Edge(mention.owner, head, source, mention.at, confidence, "mention", name)

    def within(self, source: ParsedFile, name: str, head: Vertex) -> Iterator[Mention]:
        """Yield a name's occurrences, except stored references, declarations, imports, labels, comments and strings."""
        text = source.text
        word = re.escape(name.encode())
        is_declarator = source.spec.mentions.is_declarator
        is_type = head.kind in TYPE_KINDS
        kinds = _STORED if is_type or is_read(head) else REFERENCES
        stored = {site.at for site in source.sites_named(name, *kinds)}
        for match in re.finditer(rb"%b(?!%b)(?<!%b%b)" % (word, LETTER, LETTER, word), text):
            at, end = match.span()
            before = text[max(0, at - _MAX_CHAIN_BYTES) : at]
            is_label = before.rstrip().endswith((b"(", b",", b"{")) and _LABEL.match(text, end)
            if is_label or not stored.isdisjoint(range(at, end)):
                continue
            index = self._text_index(source)
            line = bisect_right(index.line_starts, at)
            if line in index.import_lines or index.comments_and_strings.cover(at, end, may_be_quoted=is_type):
                continue
            if is_declarator and is_declarator(before, text, end):
                continue
            mention = Mention(Vertex(source, index.owners[line]), at, chain_before(source, before, at, name))
            if mention.expression != name or not _declares(mention, line, before):
                yield mention

    def values(self, mention: Mention, as_value: bool) -> Values:
        """Evaluate a mention as a value alone, or else as a value, a function and a type."""
        source = mention.owner.source
        resolver = self._slot_resolver(source) if as_value else self._graph.resolver(source)
        spaces = (VALUE,) if as_value else (VALUE, CALLEE, TYPE)
        where = source.scope_at(mention.at)
        try:
            found = (resolver.evaluate(mention.expression, where, mention.at, space) for space in spaces)
            return tuple(value for values in found for value in values)
        except Exception as error:  # One odd expression must not cost the whole answer.
            self._graph.losses.note([failure(error, source, mention.at)])
            return NOT_KNOWN

    def _confidence(self, mention: Mention, head: Vertex, as_value: bool, name: str) -> Confidence | None:
        """Say how sure it is that a mention means a symbol. Return None if it does not."""
        source = mention.owner.source
        if not source.spec.is_resolved:
            return Confidence.LIKELY if source is head.source else Confidence.POSSIBLE
        values = self.values(mention, as_value)
        if head in map(vertex_of, values):
            return Confidence.LIKELY if GUESSED in values else Confidence.EXACT
        if head.kind == "macro" and source.spec.has_preprocessor:  # It replaces the word wherever that stands.
            return Confidence.LIKELY
        if isinstance(mention.expression, str) or is_known(values) or any(map(vertex_of, values)):
            return None
        return Confidence.POSSIBLE if as_value and head.kind in MEMBER_KINDS and name == head.name else None

    def _text_index(self, source: ParsedFile) -> _TextIndex:
        if source not in self._text_indexes:
            self._text_indexes[source] = _TextIndex(source)
        return self._text_indexes[source]

    def _slot_resolver(self, source: ParsedFile) -> Resolver:
        """Return a resolver that says which field or constant is read, and not only what that holds."""
        name = source.spec.resolver_name
        if name not in self._slot_resolvers:
            self._slot_resolvers[name] = make_resolver(self._graph.files, source.spec, keeps_slots=True)
        return self._slot_resolvers[name]


def _declares(mention: Mention, line: int, before: bytes) -> bool:
    """Tell whether a bare name is where its owner or one of the owner's parameters is declared."""
    owner = mention.owner
    name = mention.expression
    if owner.name == name and owner.line == line:
        return True
    own = owner.definition
    if own is None or own.scope.kind != FUNCTION or name not in own.scope.names:
        return False
    return mention.at < own.scope.start and not before.rstrip().endswith((b"=", b":"))
