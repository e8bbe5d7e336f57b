"""Qualified names, as people write them."""

import difflib
import re

from satori.store.snapshot import Snapshot
from satori.syntax.facts import KINDS

SEPARATOR = re.compile(r"\.|::|#(?!\d)|->")
_MAX_COMPARED = 20_000


def qualifiers_met(path: str, qualified: str, outer: list[str]) -> int:
    """How many of `outer`, from the last, are in order among a symbol's folders, file and enclosing definitions.

    The first ones may be missing: a root is often a package's own folder, and `crate` or `self` is no name.
    """
    names = reversed(re.split(r"[./]", f"{path.rpartition('.')[0]}/{qualified}".lower())[:-1])
    return next((met for met, name in enumerate(reversed(outer)) if name.lower() not in names), len(outer))


def is_constructor(qualified: str) -> bool:
    *outer, name = qualified.partition("#")[0].split(".")
    return outer[-1:] == [name]


def similar_names(snapshot: Snapshot, name: str) -> list[str]:
    """Those that it may be a slip for. They have about its length, and start or end as it does."""
    word, names = name.encode(errors="replace"), set[str]()
    for segment in snapshot.segments if word else ():
        column = segment.strings("symbols", "name")
        rows = column.resembling(word, len(segment.symbols))[:_MAX_COMPARED]
        names.update(map(column.__getitem__, rows.tolist()))
    return difflib.get_close_matches(name, sorted(names), 8, 0.7)


def is_minor(snapshot: Snapshot, row: int) -> bool:
    """Someone who gives its name more likely means another symbol of that name."""
    symbols = snapshot.symbols
    kind = KINDS[symbols.item("kind", row)]
    if kind in ("field", "section", "module") or symbols.item("prototype", row):
        return True
    return kind == "method" and is_constructor(symbols.string("qualified", row))
