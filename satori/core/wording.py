"""Small pieces of wording that several folders need."""

import json
from collections.abc import Iterable, Sequence

from satori.core.printable import printable


def count(number: int, noun: str) -> str:
    """Return the number with its noun, as in `1 file` and `2,000 indexes`."""
    if number != 1:
        noun += "es" if noun.endswith("x") else "s"
    return f"{number:,} {noun}"


def first_few(items: Sequence[str], shown: int = 3) -> str:
    """List the first items and count the rest, as in `a, b, c and 2 more`."""
    listed = ", ".join(items[:shown])
    return f"{listed} and {len(items) - shown:,} more" if len(items) > shown else listed


def fitting(blocks: Iterable[str], budget: int) -> list[str]:
    """Return the first blocks of text that fit into that many characters, made printable."""
    kept = []
    for block in map(printable, blocks):
        budget -= len(block) + 1
        if budget < 0:
            break
        kept.append(block)
    return kept


def size_of(lines: Iterable[str]) -> int:
    """Count the characters, with a line feed for each line."""
    return sum(len(line) + 1 for line in lines)


def quote(text: str, limit: int = 160) -> str:
    """Quote somebody's text on one line, cut to the limit."""
    return json.dumps(text if len(text) <= limit else f"{text[: limit - 1]}…", ensure_ascii=False)
