"""Cuts an owner's source to a size: all of it if that fits, or else the lines around its best match."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

import numpy as np

from satori.core.ids import SymbolId
from satori.extract.facts import NO_SYMBOL
from satori.search.context.items import ContextItem, clipped, first_sentence, lines_of, listed, short_signature
from satori.search.previews import Highlight
from satori.search.ranking.ranking import Ranked
from satori.store.snapshot import Snapshot

LEAST_LINES = 10  # Fewer lines of a longer symbol say too little to be worth their heading.
LINE_CHARS = 400
_WHOLE_SLACK = 1.3  # A whole symbol may take this much more than its share: it saves the reader a call.
_SHORT_SLACK = 1.8  # And one with this many times the least lines is not worth cutting.
_LINES_BEFORE = 3  # How many are shown above the match.
_HEADING_CHARS = 24  # Besides its id and its reason.
_MEMBERS_SHARE = 0.25
_MAX_MEMBERS = 60
_MAX_PLACES = 8  # Of one word in one chunk.
_SHORT_LINE_CHARS = 20  # Lines are read as if they averaged this.

Span = tuple[int, int]


class _Lines:
    """A run of a file's lines, and what any part of it costs."""

    def __init__(self, texts: list[str], low: int) -> None:
        self._texts = texts
        self.low = low
        self.high = low + len(texts) - 1
        extra = len(str(self.high)) + 2  # A line also takes its number, a tab and a line feed.
        self._starts = [0, *accumulate([len(text) + extra for text in texts])]

    def texts(self, first: int, last: int) -> list[str]:
        return self._texts[first - self.low : last - self.low + 1]

    def size(self, first: int, last: int) -> int:
        return self._starts[last - self.low + 1] - self._starts[first - self.low]

    def last_within(self, first: int, size: int) -> int:
        return self.low + bisect_right(self._starts, self._starts[first - self.low] + size) - 2

    def first_within(self, last: int, size: int) -> int:
        return self.low + bisect_left(self._starts, self._starts[last - self.low + 1] - size)


class Excerpt:
    """The part of a result that a bundle shows: its `item`, and that rendered as `text`, once `fit` succeeds."""

    def __init__(self, snapshot: Snapshot, ranked: Ranked, path: str, why: str, highlights: list[Highlight]) -> None:
        """`path` is that of its file, as the reply spells it."""
        self._snapshot = snapshot
        self._highlights = highlights
        self.ranked = ranked
        self.why = why
        self.path = path
        first, last = snapshot.chunks.item("start_line", ranked.chunk), snapshot.chunks.item("end_line", ranked.chunk)
        self.symbol = symbol = None if ranked.symbol == NO_SYMBOL else snapshot.symbol(ranked.symbol)
        self.id = SymbolId(self.path, symbol.qualified if symbol else "")
        if symbol:
            self.span = symbol.start_line, symbol.end_line
        elif ranked.named:
            self.span = first, snapshot.chunks.item("end_line", snapshot.first_chunk.item(ranked.file + 1) - 1)
        else:
            self.span = _without_blank_ends(snapshot.chunk_text(ranked.chunk), first)
        start, end = self.span
        self._lead, self._name_line = (symbol.lead_line, symbol.name_line) if symbol else (start, start)
        self._matched = range(max(first, start), min(last, end) + 1)
        self._anchor = 0  # The line that has to be shown. If it is not known here, it is found when needed.
        if start <= ranked.line <= end:
            self._anchor = ranked.line
        elif ranked.named:
            self._anchor = self._name_line
        self.item: ContextItem | None = None
        self.text = ""

    @property
    def shown(self) -> Span:
        return (self.item.start_line, self.item.end_line) if self.item else (0, 0)

    def fit(self, share: int, room: int, taken: list[Span], least: int = LEAST_LINES) -> bool:
        """Take about `share` characters, never more than `room`, and none of the lines that are `taken`."""
        share = min(share, room)
        start, end = self.span
        lines = self._free_lines(share, taken)
        if lines is None:
            return False

        def try_lines(first: int, last: int) -> int:
            """Take these lines and return 0 if they fit, or else return how many characters are too many."""
            item = self._item(first, last, lines.texts(first, last), share)
            text = item.render()
            excess = len(text) + 2 - room  # With the blank line above it.
            if excess > 0:
                return excess
            self.item, self.text = item, text
            return 0

        size = share - len(self.id) - len(self.why) - _HEADING_CHARS
        if lines.low <= start and lines.high == end:
            if lines.size(lines.low, end) <= size and not try_lines(lines.low, end):
                return True
            is_worth_whole = lines.size(start, end) <= size * _WHOLE_SLACK or end - start < least * _SHORT_SLACK
            if is_worth_whole and not try_lines(start, end):
                return True
        if self._inner():
            size -= int(share * _MEMBERS_SHARE)
        while True:
            first, last = self._window(lines, size, least)
            excess = try_lines(first, last)
            if not excess:
                return True
            if last - first < least:
                return False
            size = min(size, lines.size(first, last)) - excess

    def repeats(self, other: "Excerpt") -> bool:
        """Tell whether it has the other's text, as a copy for another platform does, and is longer than saying so."""
        if not self.item or not other.item or self.item.cut_from:
            return False
        return self.item.text == other.item.text and len(self.item.text) > _HEADING_CHARS + len(other.id)

    def name_only(self, why: str, stale: bool = False) -> None:
        self.item = ContextItem("match", self.path, *self.span, self.id, why, "", abridged=not stale, stale=stale)
        self.text = self.item.render()

    def _free_lines(self, share: int, taken: list[Span]) -> _Lines | None:
        """Return the lines around its match that it might show, or None if the match itself is taken."""
        low, high = self._lead, self.span[1]
        reach = LEAST_LINES + share // _SHORT_LINE_CHARS
        if taken or high - low > reach:
            anchor = self._find_anchor()
            if any(first <= anchor <= last for first, last in taken):
                return None
            low = max(low, anchor - reach, *(last + 1 for _, last in taken if last < anchor))
            high = min(high, anchor + reach, *(first - 1 for first, _ in taken if first > anchor))
        texts = lines_of(self._snapshot, self.ranked.file, low, high)
        return _Lines([text if len(text) <= LINE_CHARS else self._shortened(text) for text in texts], low)

    def _window(self, lines: _Lines, size: int, least: int) -> Span:
        """Choose lines from its top or from its name if they then reach the match, and else from just above that."""
        anchor = self._find_anchor()
        top = max(self.span[0], lines.low)
        for wanted in (top, self._name_line, anchor - _LINES_BEFORE, anchor):
            first = min(max(wanted, top), anchor)
            last = min(lines.high, max(lines.last_within(first, size), first + least - 1))
            if last >= min(anchor + 1, lines.high):
                break
        return max(top, min(first, lines.first_within(last, size), last - least + 1)), last

    def _item(self, first: int, last: int, lines: list[str], share: int) -> ContextItem:
        start, end = self.span
        item = ContextItem("match", self.path, first, last, self.id, self.why, "\n".join(lines))
        if self.symbol and self._lead < start <= first:
            item.comment = first_sentence(self.symbol.doc)
        if first > start or last < end or any(len(line) == LINE_CHARS and line[-1] == "…" for line in lines):
            item.cut_from = self.span
            if self.symbol and not first <= self._name_line <= last:
                item.signature = short_signature(self.symbol.signature)
            symbols = self._snapshot.symbols
            rest = [row for row in self._inner() if not first <= symbols.item("name_line", row) <= last]
            names = [symbols.string("name", row) for row in rest[:_MAX_MEMBERS]]
            item.members = listed(names, int(share * _MEMBERS_SHARE), len(rest))
        return item

    def _inner(self) -> list[int]:
        """List the rows of the symbols that a type, or a file that was asked for, defines directly."""
        has_members = self.symbol.kind not in ("function", "method") if self.symbol else self.ranked.named
        if not has_members:
            return []
        first, end = self._snapshot.first_symbol[self.ranked.file : self.ranked.file + 2].tolist()
        rows = np.arange(first, end)
        own = self.ranked.symbol - first if self.symbol else NO_SYMBOL
        inner: list[int] = rows[self._snapshot.symbols.take("parent", rows) == own].tolist()
        return inner

    def _find_anchor(self) -> int:
        """Return the line that has to be shown: by default, that of its best chunk with most of the query's words."""
        if self._anchor:
            return self._anchor
        text = self._snapshot.chunk_text(self.ranked.chunk).lower()
        first = self._snapshot.chunks.item("start_line", self.ranked.chunk)
        scores: dict[int, float] = {}
        for wanted, weight in self._highlights:
            line_end = -1
            for _ in range(_MAX_PLACES):
                at = text.find(wanted, line_end + 1)
                line_end = text.find(b"\n", at)
                if at < 0 or line_end < 0:
                    break
                line = first + text.count(b"\n", 0, at)
                if line in self._matched:
                    scores[line] = scores.get(line, 0) + weight
        fallback = min(self._matched, default=self._name_line)
        self._anchor = min(scores, key=lambda line: (-scores[line], line), default=fallback)
        return self._anchor

    def _shortened(self, line: str) -> str:
        """Cut a long line to the part with the weightiest of the query's words."""
        lower = line.lower()
        places = ((weight, lower.find(wanted.decode(errors="ignore"))) for wanted, weight in self._highlights)
        _, at = max((place for place in places if place[1] >= 0), default=(0, 0))
        start = min(at - LINE_CHARS // 3, len(line) - LINE_CHARS) if at > LINE_CHARS // 2 else 0
        part = line[start : start + LINE_CHARS + 1]
        return clipped(f"…{part}" if start else part, LINE_CHARS)


def _without_blank_ends(text: bytes, first: int) -> Span:
    if not text.strip():
        return first, first
    return first + text.count(b"\n", 0, len(text) - len(text.lstrip())), first + text.rstrip().count(b"\n")
