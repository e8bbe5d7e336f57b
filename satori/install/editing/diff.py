"""A unified diff that shows only our own text: the files hold other people's secrets."""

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
    """It has no context lines. Of a changed line it shows the words and strings that occur in `ours`."""
    known = _PUNCTUATION | set(_TOKEN.findall(ours))
    before, after = _lines(old), _lines(new)
    output = [f"--- {'/dev/null' if old is None else path}", f"+++ {'/dev/null' if new is None else path}"]
    for i, j, k, m in _hunks(before, after):
        output.append(f"@@ -{_range(i, j)} +{_range(k, m)} @@")
        gone, come = _TOKEN.findall("\n".join(before[i:j])), _TOKEN.findall("\n".join(after[k:m]))
        head, tail = _shared_ends(gone, come)
        for sign, tokens, count in (("-", gone, j - i), ("+", come, m - k)):
            text = "".join(tokens)
            if not known.issuperset(tokens):  # What both sides share is then not ours, whatever its words.
                own = range(head, len(tokens) - tail)
                text = "".join(
                    t if t in (known if n in own else _PUNCTUATION) else HIDDEN for n, t in enumerate(tokens)
                )
            text = re.sub(rf"{HIDDEN}(?:[ \t{{}}\[\],:=]*+{HIDDEN})+", HIDDEN, text)
            output += [sign + line for line in text.split("\n")[:count]]
    return "\n".join(output)


def _lines(text: str | None) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []


def _hunks(before: list[str], after: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """difflib is quadratic, so it sees only the lines between the first and the last change."""
    head, tail = _shared_ends(before, after)
    matcher = difflib.SequenceMatcher(None, before[head : len(before) - tail], after[head : len(after) - tail])
    for tag, i, j, k, m in matcher.get_opcodes():
        if tag != "equal":
            yield head + i, head + j, head + k, head + m


def _shared_ends(one: list[str], other: list[str]) -> tuple[int, int]:
    head = sum(itertools.takewhile(bool, map(operator.eq, one, other)))
    return head, sum(itertools.takewhile(bool, map(operator.eq, reversed(one[head:]), reversed(other[head:]))))


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
