"""Applies `regex:` to commit messages, line by line as it is applied to files."""

import numpy as np

from satori.search.text.pattern import Pattern, column_of, lines_of, offsets_of, without_line_feeds
from satori.store.tables import Mask


def matching(pattern: Pattern, messages: list[bytes]) -> Mask:
    """Mark the messages that have a matching line."""
    found = np.zeros(len(messages), bool)
    starts = np.cumsum([0, *(len(message) + 1 for message in messages)])
    first = 0
    while first < len(messages):
        stop = max(first + 1, int(starts.searchsorted(starts[first] + pattern.batch_bytes, "right")) - 1)
        offsets = starts[first : stop + 1] - starts[first]
        lines = lines_of(column_of(b"\n".join(messages[first:stop]) + b"\n", offsets))
        line_starts = offsets_of(lines)[:-1][pattern.matching(without_line_feeds(lines))]
        found[first + offsets.searchsorted(line_starts, "right") - 1] = True
        first = stop
    return found


def first_match(pattern: Pattern, message: bytes) -> bytes:
    """Return the first matching line of a message that has one."""
    lines = message.split(b"\n")
    return lines[int(matching(pattern, lines).argmax())]
