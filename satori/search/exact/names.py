"""Reads and compares qualified names, as people write them."""

import difflib
import re

from satori.extract.facts import KINDS
from satori.store.snapshot import Snapshot

SEPARATOR = re.compile(r"\.|::|#(?!\d)|->")
_BETWEEN_QUALIFIERS = re.compile(r"[./](?:[&*](?:mut |const )?|dyn )*")  # Rust's `&Pipe.read` is also `Pipe`'s.
_MAX_COMPARED = 20_000
_MAX_NAME_CHARS = 500

_PART = r"[#$~]?[^\W\d][\w$]*+"
_DECLARER = r"class|defp?|defmodule|fn|func?|function|struct|interface|enum|trait|type|impl|const|#define|macro_rules!"
_WRITTEN = re.compile(
    rf"(?:(?:{_DECLARER}) +)?(?:@|::|\\|&|(?:[\w.-]++/)++(?=\w++\.[A-Z(]))?"
    rf"((?:{_PART}(?:\.|::|#|->|\\|:))*{_PART}[?!=']?)(?:/\d|\((?:[^()]*+\))?)?"
)
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?:::)?<[\w\s,:'&*?]*+>|\.prototype(?=\.)")
_RECEIVER = re.compile(r"\(\*?(\w++)\)(?=\.)")
_BETWEEN = re.compile(r"::\$?|(?<=\w)#|->|[.\\:]|(?<=[a-z])\$(?=[A-Z])")


def name_parts(text: str) -> list[str]:
    """Split `a.B#c(int)`, `A\\B::$c`, `a.(*B).c`, `B<T>::c`, `A.c/2` and the like. A text that is no name has none."""
    if len(text) > _MAX_NAME_CHARS:
        return []
    found = _WRITTEN.fullmatch(_RECEIVER.sub(r"\1", _TYPE_ARGUMENTS.sub("", text)))
    return _BETWEEN.split(found[1]) if found else []


def qualifiers_met(path: str, qualified: str, outer: list[str]) -> int:
    """Count how many of `outer`, from the last, are in order among a symbol's folders, file and holders.

    The first ones may be missing: a root is often a package's own folder, and `crate` or `self` is no name.
    """
    names = reversed(_BETWEEN_QUALIFIERS.split(folded(f"{path.rpartition('.')[0]}/{qualified}"))[:-1])
    for met, name in enumerate(reversed(outer)):
        if folded(name) not in names:  # This uses up the iterator as far as the name, which keeps the order.
            return met
    return len(outer)


def folded(name: str) -> str:
    """Drop case, underscores and dashes: `BodyProxy` lives in `body_proxy`, and the crate `a_b` in `a-b`."""
    return name.lower().replace("_", "").replace("-", "")


def is_constructor(qualified: str) -> bool:
    *outer, name = qualified.partition("#")[0].split(".")
    return outer[-1:] == [name]


def similar_names(snapshot: Snapshot, name: str) -> list[str]:
    """List the symbols' names that this may be a slip for. They have about its length, and start or end as it does."""
    if not name:
        return []
    word = name.encode(errors="replace")
    names: set[str] = set()
    for segment in snapshot.segments:
        column = segment.strings("symbols", "name")
        rows = column.resembling(word, len(segment.symbols))[:_MAX_COMPARED]
        names.update(map(column.__getitem__, rows.tolist()))
    return difflib.get_close_matches(name, sorted(names), 8, 0.7)


def is_minor(snapshot: Snapshot, row: int) -> bool:
    """Tell whether someone who gives this symbol's name more likely means another symbol of that name."""
    symbols = snapshot.symbols
    kind = KINDS[symbols.item("kind", row)]
    if kind in ("field", "section", "module") or symbols.item("prototype", row):
        return True
    return kind == "method" and is_constructor(symbols.string("qualified", row))
