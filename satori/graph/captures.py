"""Scans a segment's code for a pattern once, so that any number of names can then be looked up in it."""

import re
from collections import defaultdict

from satori.graph.language import LanguageLookup
from satori.store.segment import Segment

Captures = dict[str, list[int]]  # The rows of the files, by what the pattern's one group has captured in them.


def captures_in(segment: Segment, pattern: re.Pattern[bytes], family: str, languages: LanguageLookup) -> Captures:
    """Scan the files of one family of languages."""
    kept = segment.derived(_scans)
    if (pattern, family) not in kept:
        found = defaultdict(list)
        names = segment.strings("files", "language")
        starts = segment.offsets[segment.first_chunk].tolist()
        for row in range(len(segment.paths)):
            if languages(names[row]).family == family:
                for captured in set(pattern.findall(segment.text_between(starts[row], starts[row + 1]))):
                    found[captured.decode(errors="replace")].append(row)
        kept[pattern, family] = dict(found)
    return kept[pattern, family]


def _scans(_segment: Segment) -> dict[tuple[re.Pattern[bytes], str], Captures]:
    return {}
