"""Adds test blocks, such as `it("adds", ...)`, to an outline that was made without them.

A block lends its title only to the blocks inside it. Any other definition keeps the id that it would have with no
block around it, so a note on a helper outlasts the rewording of a title.
"""

import re
from heapq import merge
from typing import NamedTuple

from satori.extract.facts import NO_SYMBOL, Symbol, number_repeats, unnumbered
from satori.extract.unread import Span

MAX_DEPTH = 32  # Deeper definitions belong to their ancestor, which bounds the length of an id.

_QUOTED = re.compile(r"""[a-z]?("{3}|'{3}|["'`])(.*)\1""", re.DOTALL)
# What stands between two parts of one string: `+`, PHP's `.`, Lua's `..`, or only a line's end.
_JOINT = re.compile(r"""(?<!\\)["'`](?:\s++(?:\+|\.\.?)\s++|[ \\\r]*+\n\s*+)["'`]""")
_ESCAPED_SPACE = ("n", "r", "t")
_ESCAPE = re.compile(r"""\\([nrt"'`\\$])""")


class Placed(NamedTuple):
    """A symbol with its offsets."""

    symbol: Symbol
    extent: tuple[int, int]
    span: Span
    name_at: int | None = None  # A block has none, since its title declares nothing.


def title_of(written: str) -> str:
    """Return the text of a string, or of several that are joined. Any other expression stands for itself."""
    quoted = _QUOTED.fullmatch(_JOINT.sub("", written))
    if not quoted:
        return written
    return _ESCAPE.sub(lambda escape: " " if escape[1] in _ESCAPED_SPACE else escape[1], quoted[2])


def with_blocks(definitions: list[Placed], blocks: list[Placed]) -> list[Placed]:
    """Merge two lists that are in source order, and give each symbol its parent and each block its id."""
    number_repeats([each.symbol for each in definitions])  # They go first, so that no title takes their ids.
    merged: list[Placed] = []
    positions: list[int] = []  # Where each definition is in `merged`.
    around: list[int] = []
    in_blocks: dict[int, int] = {}
    for placed in merge(definitions, blocks, key=lambda each: (each.extent[0], -each.extent[1])):
        while around and merged[around[-1]].extent[1] <= placed.extent[0]:
            around.pop()
        outer = around[-1] if around else NO_SYMBOL
        if placed.name_at is not None:
            positions.append(len(merged))
        elif len(around) >= MAX_DEPTH:
            continue
        elif outer != NO_SYMBOL:
            placed.symbol.qualified = f"{_path(merged[outer])}.{placed.symbol.name}"
        if placed.name_at is None or (outer != NO_SYMBOL and merged[outer].name_at is None):
            in_blocks[len(merged)] = outer
        around.append(len(merged))
        merged.append(placed)
    for at, placed in enumerate(merged):
        symbol = placed.symbol
        if at in in_blocks and not _is_adopted(placed, definitions):
            symbol.parent = in_blocks[at]
        elif symbol.parent != NO_SYMBOL:
            symbol.parent = positions[symbol.parent]
    _number_blocks(merged)
    return merged


def _path(placed: Placed) -> str:
    return placed.symbol.qualified if placed.name_at is None else unnumbered(placed.symbol.qualified)


def _is_adopted(placed: Placed, definitions: list[Placed]) -> bool:
    """Tell whether it is a method that is written outside the type that is its parent."""
    if placed.symbol.parent == NO_SYMBOL:
        return False
    start, end = definitions[placed.symbol.parent].extent
    return not start <= placed.extent[0] < end


def _number_blocks(merged: list[Placed]) -> None:
    """Add `#2`, `#3` to each block whose id a definition or an earlier block has."""
    ids = {each.symbol.qualified for each in merged}
    counts = {each.symbol.qualified: 1 for each in merged if each.name_at is not None}
    for block in (each.symbol for each in merged if each.name_at is None):
        path = block.qualified
        counts[path] = counts.get(path, 0) + 1
        if counts[path] > 1:
            while f"{path}#{counts[path]}" in ids:  # A title can end with a number of its own.
                counts[path] += 1
            block.qualified = f"{path}#{counts[path]}"
