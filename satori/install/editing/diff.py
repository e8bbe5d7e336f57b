"""Makes a unified diff that shows only our own text, since the files hold other people's secrets."""

import difflib
import itertools
import operator
import re
from collections.abc import Iterator
from pathlib import Path

HIDDEN = "…"
_TOKEN = re.compile(r'"(?:[^"\\\r\n]|\\.)*+"|[^\s{}\[\],:="]++|[\s\S]')
_PUNCTUATION = frozenset(" \t\r\n{}[],:=")


def diff(path: Path, old: str | None, new: str | None, ours: str) -> str:
    """Return a diff without context lines. Of a changed line, show only the words and strings that occur in `ours`."""
    known = _PUNCTUATION | set(_TOKEN.findall(ours))
    before, after = _lines(old), _lines(new)
    output = [f"--- {'/dev/null' if old is None else path}", f"+++ {'/dev/null' if new is None else path}"]
    for old_start, old_end, new_start, new_end in _hunks(before, after):
        output.append(f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@")
        removed = _TOKEN.findall("\n".join(before[old_start:old_end]))
        added = _TOKEN.findall("\n".join(after[new_start:new_end]))
        head, tail = _shared_ends(removed, added)
        for sign, tokens, count in (("-", removed, old_end - old_start), ("+", added, new_end - new_start)):
            text = _masked(tokens, known, changed=range(head, len(tokens) - tail))
            output += [sign + line for line in text.split("\n")[:count]]
    return "\n".join(output)


def _masked(tokens: list[str], known: frozenset[str], changed: range) -> str:
    """Hide the tokens that are not ours. Beside foreign text, what did not change is not ours, whatever its words."""
    all_ours = known.issuperset(tokens)
    shown = []
    for index, token in enumerate(tokens):
        allowed = known if all_ours or index in changed else _PUNCTUATION
        shown.append(token if token in allowed else HIDDEN)
    return re.sub(rf"{HIDDEN}(?:[ \t{{}}\[\],:=]*+{HIDDEN})+", HIDDEN, "".join(shown))


def _lines(text: str | None) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []


def _hunks(before: list[str], after: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Yield the changed ranges. difflib is quadratic, so it gets only the lines from the first change to the last."""
    head, tail = _shared_ends(before, after)
    matcher = difflib.SequenceMatcher(None, before[head : len(before) - tail], after[head : len(after) - tail])
    for tag, i, j, k, m in matcher.get_opcodes():
        if tag != "equal":
            yield head + i, head + j, head + k, head + m


def _shared_ends(one: list[str], other: list[str]) -> tuple[int, int]:
    """Count the equal items at the start of both lists, and those at the end."""
    head = sum(itertools.takewhile(bool, map(operator.eq, one, other)))
    tail = sum(itertools.takewhile(bool, map(operator.eq, reversed(one[head:]), reversed(other[head:]))))
    return head, tail


def _range(start: int, end: int) -> str:
    first = start + 1 if end > start else start  # An empty range is named by the line before it.
    return f"{first},{end - start}"
