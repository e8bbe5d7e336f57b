"""Spends a number of characters on a ranking: the best owners' source, and what stands around the first of them."""

from collections.abc import Callable

from msgspec import Struct

from satori.graph.graph import Graph
from satori.launcher.printable import printable
from satori.search.context.excerpts import Excerpt, Span
from satori.search.context.items import Item, size_of
from satori.search.context.related import around, doc_naming, test_naming
from satori.search.neighbours import vertex_of_rows
from satori.search.previews import needles_of
from satori.search.query import Query
from satori.search.ranking import Ranked, Ranking
from satori.store.snapshot import Snapshot

# Shares of the whole. What an owner does not need goes to the next, and at the end to those that were cut.
_NAMED_SHARE = 0.55  # For the one symbol or file that the query names.
_SHARES = (0.24, 0.12, 0.09)  # For the first owners.
_FIRST_CHARS, _MOST_SHARE = 1800, 0.75  # In a small bundle the first gets that many, up to this share.
_LATER_SHARE = 0.06
_RELATED_SHARE = 0.22
_IN_ORDER = 5  # After these results, a file that is not yet shown goes before more of one that is.

_NEIGHBOURS = (2, 1)  # Of each kind, for the first owners.
_CHARS_PER_FURTHER_OWNER = 6000  # A larger bundle has neighbours for more owners, and more for each.
_MOST_NEIGHBOURS, _MOST_OWNERS = 5, 12
_MORE_FOR_NAMED = 2
_CHARS_PER_LOOKALIKE = 1500  # Once a name is found, the rest of the budget need not be spent.
_WEAK_OWNERS = 3
_LEAST_ROOM = 350  # Below this, no further excerpt is tried.
_ORDER = ("caller", "callee", "test", "doc")


class Bundle(Struct):
    items: list[Item]
    lines: list[str]
    left_out: list[Ranked]  # In order.
    related_left_out: int


def bundle(
    graph: Graph, snapshot: Snapshot, query: Query, ranking: Ranking, room: int, is_current: Callable[[str], bool]
) -> Bundle:
    """Its lines take at most `room` characters. A file that is not current is named, but not quoted."""
    packer = _Packer(snapshot, query, ranking, room, is_current)
    results = list(enumerate(ranking.results, 1))
    named = [(place, ranked) for place, ranked in results if ranked.named]
    is_one = len(named) == 1
    shares = (_LATER_SHARE,) * _WEAK_OWNERS if ranking.weakness else (_NAMED_SHARE,) if is_one else _SHARES
    for (place, ranked), share in zip(results, shares, strict=False):
        if place > 1 or ranking.weakness:
            packer.add(place, ranked, share)
        elif packer.add(place, ranked, max(share, min(_MOST_SHARE, _FIRST_CHARS / max(room, 1)))):
            packer.reserve(int(room * _RELATED_SHARE))
        else:  # A weaker match must not stand in its place.
            return packer.finish()
    if ranking.weakness:
        return packer.finish()
    packer.relate(graph, _MORE_FOR_NAMED if is_one else 0)
    if named:  # What was asked for by name goes before anything that only resembles it.
        for place, ranked in named:
            packer.add(place, ranked, _LATER_SHARE)
        packer.grow(1)
        results = results[: len(named) + room // _CHARS_PER_LOOKALIKE]
    for place, ranked in results:
        if place <= _IN_ORDER or ranked.exact or not packer.has(ranked.file):
            packer.add(place, ranked, _LATER_SHARE)
    packer.grow(len(_SHARES))
    for place, ranked in results:
        packer.add(place, ranked, _LATER_SHARE)
    packer.grow(len(named) or len(results))
    return packer.finish()


class _Packer:
    def __init__(
        self, snapshot: Snapshot, query: Query, ranking: Ranking, room: int, is_current: Callable[[str], bool]
    ) -> None:
        self._snapshot, self._ranking, self._is_current = snapshot, ranking, is_current
        self._needles = needles_of(snapshot, query.terms, ranking.literals)
        self._must = bool(query.must)
        self._whole = self.room = room
        self._reserved = self._dropped = 0
        self._excerpts: dict[int, Excerpt] = {}  # By place in the ranking.
        self._related: dict[int, list[Item]] = {}  # By their owner's place.
        self._tried: set[int] = set()

    def has(self, file: int) -> bool:
        return any(excerpt.ranked.file == file for excerpt in self._excerpts.values())

    def add(self, place: int, ranked: Ranked, share: float) -> bool:
        if place in self._tried or (self._excerpts and self.room < _LEAST_ROOM):
            return False
        self._tried.add(place)
        excerpt = Excerpt(self._snapshot, ranked, self._why(place, ranked), self._needles)
        if self._is_current(excerpt.path):
            excerpt.fit(int(self._whole * share), self.room, self._taken(excerpt))
            if place == 1 and not excerpt.item:
                excerpt.fit(self.room, self.room, [], least=1)
        else:
            excerpt.item = Item("match", excerpt.path, *excerpt.span, excerpt.id, excerpt.why, "", stale=True)
            excerpt.text = excerpt.item.render()
        if fits := bool(excerpt.item) and len(excerpt.text) + 2 <= self.room:
            self._excerpts[place] = excerpt
            self.room -= len(excerpt.text) + 2
        return fits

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
                found[3:3] = filter(None, (test, doc_naming(graph, self._snapshot, owner)))
            self._related[place] = found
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
        items: list[Item] = []
        lines: list[str] = []
        for place, excerpt in sorted(self._excerpts.items()):
            assert excerpt.item
            related = sorted(kept.get(place, ()), key=lambda pair: _ORDER.index(pair[0].part))
            items += excerpt.item, *(item for item, _ in related)
            lines += "", excerpt.text, *(text for _, text in related)
        results = enumerate(self._ranking.results, 1)
        left_out = [ranked for place, ranked in results if place not in self._excerpts and not self._shows(ranked)]
        return Bundle(items, lines[1:], left_out, self._dropped)

    def _keep_related(self) -> dict[int, list[tuple[Item, str]]]:
        """Those that fit, each once. One that is itself a match gets the reason added to its own."""
        kept: dict[int, list[tuple[Item, str]]] = {}
        matches, seen = {excerpt.id: excerpt for excerpt in self._excerpts.values()}, set()
        spans = [(excerpt.path, *excerpt.shown) for excerpt in self._excerpts.values()]
        for place, items in self._related.items():
            for item in items:
                if (match := matches.get(item.symbol_id)) and match.item:
                    if len(more := printable(f"; {item.why}")) <= self.room:
                        match.item.why += more
                        match.text, self.room = match.item.render(), self.room - len(more)
                    continue
                if item.symbol_id in seen or any(
                    path == item.file and first <= item.end_line and item.start_line <= last
                    for path, first, last in spans
                ):
                    continue
                if not self._is_current(item.file):
                    item.mark_stale()
                if len(text := item.render()) < self.room:
                    self.room -= len(text) + 1
                    kept.setdefault(place, []).append((item, text))
                    seen.add(item.symbol_id)
                    spans.append((item.file, item.start_line, item.end_line))
                else:
                    self._dropped += 1
        return kept

    def _taken(self, own: Excerpt) -> list[Span]:
        return [other.shown for other in self._excerpts.values() if other is not own and other.path == own.path]

    def _shows(self, ranked: Ranked) -> bool:
        """As part of another's excerpt."""
        spans = [excerpt.shown for excerpt in self._excerpts.values() if excerpt.ranked.file == ranked.file]
        if not spans:
            return False
        table, row = (
            (self._snapshot.chunks, ranked.chunk) if ranked.symbol < 0 else (self._snapshot.symbols, ranked.symbol)
        )
        return any(
            first <= table.item("start_line", row) and table.item("end_line", row) <= last for first, last in spans
        )

    def _why(self, place: int, ranked: Ranked) -> str:
        if self._ranking.weakness:
            return "only similar"
        if ranked.named:
            return "named by the query"
        if ranked.exact or self._must:
            return "has the query's text"
        return "best match" if place == 1 else f"match {place}"
