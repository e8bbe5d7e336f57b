"""Spends a number of characters on a ranking: the best owners' source, and what stands around the first of them."""

import re
from collections.abc import Callable

from msgspec import Struct

from satori.core.ids import SymbolId
from satori.core.printable import printable
from satori.core.wording import size_of
from satori.extract.facts import NO_SYMBOL
from satori.graph.graph import Graph
from satori.search.context.excerpts import Excerpt, Span
from satori.search.context.items import ContextItem
from satori.search.context.related import around, doc_naming, routes_in, test_naming
from satori.search.neighbours import vertex_of_rows
from satori.search.paths import is_changelog
from satori.search.previews import highlights_of
from satori.search.query.parsing import Query
from satori.search.ranking.ranking import Ranked, Ranking
from satori.store.snapshot import Snapshot
from satori.store.stacked import stacked
from satori.store.terms import terms_of

# Shares of the whole. What an owner does not need goes to the next, and at the end to those that were cut.
_NAMED_SHARE = 0.55  # For the one symbol or file that the query names.
_SHARES = (0.24, 0.12, 0.09)  # For the first owners.
_FIRST_CHARS = 1800  # In a small bundle the first owner gets this many,
_MOST_SHARE = 0.75  # up to this share.
_LATER_SHARE = 0.06
_RELATED_SHARE = 0.22
_BEFORE_GROWING = 12  # Later results get only what the first owners do not need to be whole.

_NEIGHBOURS = (2, 1)  # Of each kind, for the first owners.
_CHARS_PER_FURTHER_OWNER = 6000  # A larger bundle has neighbours for more owners, and more for each.
_MOST_NEIGHBOURS = 5
_MOST_OWNERS = 12
_MORE_FOR_NAMED = 2
_CHARS_PER_LOOKALIKE = 1500  # Once a name is found, the rest of the budget need not be spent.
_WEAK_OWNERS = 3
_LEAST_ROOM = 350  # Below this, no further excerpt is tried.
_REASON_WORDS = 3  # How many of the query's words an excerpt's heading names.
_WORD_CHARS = 30
_QUERY_CHARS_READ = 1000
_ORDER = ("caller", "callee", "test", "doc")


class Bundle(Struct):
    items: list[ContextItem]
    lines: list[str]
    left_out: list[Ranked]  # In order.
    related_left_out: int


def bundle(
    graph: Graph,
    snapshot: Snapshot,
    query: Query,
    ranking: Ranking,
    room: int,
    address: Callable[[str], str],
    is_current: Callable[[str], bool],
) -> Bundle:
    """Pack a ranking into at most `room` characters. A file that is not current is named, but not quoted.

    `address` spells a path for the reply, and `is_current` takes it so.
    """
    packer = _Packer(graph, snapshot, query, ranking, room, address, is_current)
    results = list(enumerate(ranking.results, 1))
    if ranking.absent:
        packer.add_each(results[:_WEAK_OWNERS])
        return packer.finish()
    named = [(place, ranked) for place, ranked in results if ranked.named]
    first, *next_shares = (_NAMED_SHARE,) if len(named) == 1 else _SHARES
    first = max(first, min(_MOST_SHARE, _FIRST_CHARS / max(room, 1)))
    if not results or not packer.add(*results[0], first):
        return packer.finish()  # A weaker match must not stand in its place.
    packer.reserve(int(room * _RELATED_SHARE))
    for (place, ranked), share in zip(results[1:], next_shares, strict=False):
        packer.add(place, ranked, share)
    packer.relate(graph, _MORE_FOR_NAMED if len(named) == 1 else 0)
    if named:  # What was asked for by name goes before anything that only resembles it.
        packer.add_each(named)
        packer.grow(1)
        others = [(place, each) for place, each in results if not each.named and not is_changelog(snapshot, each.file)]
        packer.add_each(others[: room // _CHARS_PER_LOOKALIKE])
        packer.grow(len(named))
    else:
        packer.add_each(results[:_BEFORE_GROWING])
        packer.grow(len(_SHARES))
        packer.add_each(results)
        packer.grow(len(results))
    return packer.finish()


class _Packer:
    """Adds excerpts and related items to a bundle, and keeps count of the `room` that is left."""

    def __init__(
        self,
        graph: Graph,
        snapshot: Snapshot,
        query: Query,
        ranking: Ranking,
        room: int,
        address: Callable[[str], str],
        is_current: Callable[[str], bool],
    ) -> None:
        self._graph = graph
        self._snapshot = snapshot
        self._ranking = ranking
        self._address = address
        self._is_current = is_current
        self._highlights = highlights_of(ranking)
        words = re.findall(r"\w+", query.text[:_QUERY_CHARS_READ])
        self._words = {word: terms_of(word.encode()).split() for word in words if len(word) <= _WORD_CHARS}
        self._must = bool(query.requires_text)
        self._whole = self.room = room
        self._reserved = self._dropped = 0
        self._excerpts: dict[int, Excerpt] = {}  # By place in the ranking.
        self._related: dict[int, list[ContextItem]] = {}  # By their owner's place.
        self._tried: set[int] = set()

    def add_each(self, results: list[tuple[int, Ranked]]) -> None:
        for place, ranked in results:
            self.add(place, ranked, _LATER_SHARE)

    def add(self, place: int, ranked: Ranked, share: float) -> bool:
        """Add an excerpt of a result in about this share of the whole, and return whether it fitted."""
        if place in self._tried or (self._excerpts and self.room < _LEAST_ROOM):
            return False
        self._tried.add(place)
        path = self._snapshot.path(ranked.file)
        excerpt = Excerpt(self._snapshot, ranked, self._address(path), self._why(place, ranked), self._highlights)
        if excerpt.symbol and excerpt.symbol.kind == "route":
            route = SymbolId(path, excerpt.symbol.qualified)
            excerpt.why += f"; serves {routes_in(self._graph, self._snapshot).full_name(route)}"
        if self._is_current(excerpt.path):
            excerpt.fit(int(self._whole * share), self.room, self._taken(excerpt))
            if place == 1 and not excerpt.item:
                excerpt.fit(self.room, self.room, [], least=1)
            if twin := next(filter(excerpt.repeats, self._excerpts.values()), None):
                excerpt.name_only(f"{excerpt.why}, with the same text as {twin.id}")
        else:
            excerpt.name_only(excerpt.why, stale=True)
        size = len(excerpt.text) + 2  # With the blank line above it.
        if not excerpt.item or size > self.room:
            return False
        self._excerpts[place] = excerpt
        self.room -= size
        return True

    def reserve(self, size: int) -> None:
        """Set this much aside for what is related, in place of what was."""
        self.room += self._reserved
        self._reserved = min(size, self.room)
        self.room -= self._reserved

    def relate(self, graph: Graph, more: int) -> None:
        """Find what stands around the first owners, with `more` of each kind than is usual."""
        further = max(0, self._whole // _CHARS_PER_FURTHER_OWNER - 1)
        counts = [*_NEIGHBOURS, *[1] * further][:_MOST_OWNERS]
        for (place, excerpt), most in zip(self._excerpts.items(), counts, strict=False):
            owner = vertex_of_rows(graph, self._snapshot, excerpt.ranked.file, excerpt.ranked.symbol)
            found = around(graph, self._snapshot, owner, min(most + more + further // 2, _MOST_NEIGHBOURS))
            if len(self._related) <= further:
                is_tested = owner.is_test or any(item.part == "test" for item in found)
                test = None if is_tested else test_naming(graph, self._snapshot, owner)
                doc = doc_naming(graph, self._snapshot, owner)
                found[3:3] = filter(None, (test, doc))  # After the three nearest neighbours.
            self._related[place] = [item.at(self._address(item.file)) for item in found]
        wanted = size_of(item.render() for items in self._related.values() for item in items)
        self.reserve(min(wanted, int(self._whole * _RELATED_SHARE * (1.5 if more else 1))))

    def grow(self, count: int) -> None:
        """Give what is left to those of the first excerpts that were cut, the best first."""
        for _, excerpt in sorted(self._excerpts.items())[:count]:
            if self.room >= _LEAST_ROOM and excerpt.item and excerpt.item.cut_from:
                before = len(excerpt.text)
                room = self.room + before + 2
                excerpt.fit(room, room, self._taken(excerpt))
                self.room -= len(excerpt.text) - before

    def finish(self) -> Bundle:
        self.reserve(0)
        kept = self._keep_related()
        items: list[ContextItem] = []
        lines: list[str] = []
        for place, excerpt in sorted(self._excerpts.items()):
            assert excerpt.item
            related = sorted(kept.get(place, ()), key=lambda pair: _ORDER.index(pair[0].part))
            items += excerpt.item, *(item for item, _ in related)
            lines += "", excerpt.text, *(text for _, text in related)
        results = enumerate(self._ranking.results, 1)
        left_out = [ranked for place, ranked in results if place not in self._excerpts and not self._shows(ranked)]
        return Bundle(items, lines[1:], left_out, self._dropped)

    def _keep_related(self) -> dict[int, list[tuple[ContextItem, str]]]:
        """Keep the related items that fit, each once. One that is itself a match has the reason added to its own."""
        kept: dict[int, list[tuple[ContextItem, str]]] = {}
        matches = {excerpt.id: excerpt for excerpt in self._excerpts.values()}
        seen = set()
        spans = [(excerpt.path, *excerpt.shown) for excerpt in self._excerpts.values()]
        for place, items in self._related.items():
            for item in items:
                is_shown = any(
                    path == item.file and first <= item.end_line and item.start_line <= last
                    for path, first, last in spans
                )
                match = matches.get(item.symbol_id)
                # Of a page, it is the paragraph that counts.
                if match and match.item and (is_shown or item.part != "doc"):
                    reason = printable(f"; {item.why}")
                    if len(reason) <= self.room:
                        match.item.why += reason
                        match.text = match.item.render()
                        self.room -= len(reason)
                    continue
                if is_shown or item.symbol_id in seen:
                    continue
                if not self._is_current(item.file):
                    item.mark_stale()
                text = item.render()
                if len(text) < self.room:
                    self.room -= len(text) + 1
                    kept.setdefault(place, []).append((item, text))
                    seen.add(item.symbol_id)
                    spans.append((item.file, item.start_line, item.end_line))
                else:
                    self._dropped += 1
        return kept

    def _taken(self, own: Excerpt) -> list[Span]:
        """List the lines of its file that other excerpts show."""
        return [other.shown for other in self._excerpts.values() if other is not own and other.path == own.path]

    def _shows(self, ranked: Ranked) -> bool:
        """Tell whether another result's excerpt has all of this one's lines."""
        spans = [excerpt.shown for excerpt in self._excerpts.values() if excerpt.ranked.file == ranked.file]
        if not spans:
            return False
        if ranked.symbol == NO_SYMBOL:
            table, row = self._snapshot.chunks, ranked.chunk
        else:
            table, row = self._snapshot.symbols, ranked.symbol
        start, end = table.item("start_line", row), table.item("end_line", row)
        return any(first <= start and end <= last for first, last in spans)

    def _why(self, place: int, ranked: Ranked) -> str:
        if self._ranking.absent:
            return "only similar"
        if ranked.named:
            return "named by the query"
        if ranked.exact or self._must:
            return "has the query's text"
        if place == 1:
            return "best match"
        text = f"{stacked(self._snapshot).path(ranked.file)} ".encode() + self._snapshot.chunk_text(ranked.chunk)
        own = set(terms_of(text).split())
        shared = [word for word, terms in self._words.items() if terms and own.issuperset(terms)][:_REASON_WORDS]
        return f"match {place} for {', '.join(shared)}" if shared else f"match {place}, in other words"
