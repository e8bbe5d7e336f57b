"""Scans a segment's code for a pattern once, so that any number of names can then be looked up in it."""

import re
import sys
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from satori.graph.language import LanguageLookup
from satori.store.segment import Segment
from satori.store.tables import Rows


class Captures(NamedTuple):
    """What a pattern's one group has captured in a segment's files."""

    by_row: dict[int, tuple[str, ...]]
    rows: dict[str, Rows]


def captures_in(segment: Segment, pattern: re.Pattern[bytes], family: str, languages: LanguageLookup) -> Captures:
    """Scan the files of one family of languages."""
    kept = segment.derived(_scans)
    if (pattern, family) not in kept:
        names = segment.strings("files", "language")
        rows = [row for row in range(len(segment.paths)) if languages(names[row]).family == family]
        kept[pattern, family] = _scanned(segment, pattern, rows)
    return kept[pattern, family]


def _scanned(segment: Segment, pattern: re.Pattern[bytes], rows: list[int]) -> Captures:
    starts = segment.offsets[segment.first_chunk].tolist()
    by_row = {}
    by_text = defaultdict(list)
    for row in rows:
        if found := set(pattern.findall(segment.text_between(starts[row], starts[row + 1]))):
            by_row[row] = tuple(sys.intern(each.decode(errors="replace")) for each in found)
            for text in by_row[row]:
                by_text[text].append(row)
    return Captures(by_row, {text: np.array(each, np.int64) for text, each in by_text.items()})


def _scans(_segment: Segment) -> dict[tuple[re.Pattern[bytes], str], Captures]:
    return {}
