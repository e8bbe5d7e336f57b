"""Defines what is known about one file. Lines count from 1 and ends are inclusive."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from satori.extract.uses import Uses

# Stored as positions in this tuple: append only.
KINDS = (
    "function",
    "method",
    "class",
    "interface",
    "type",
    "module",
    "constant",
    "field",
    "macro",
    "section",
    "file",
    "test",
    "route",
)

# Raise this when the same file would give other facts or terms. Older indexes are then rebuilt, reusing their vectors.
EXTRACTION_VERSION = 4

NO_SYMBOL = -1
_REPEAT = re.compile(r"#\d+$")

# Why an outline may be incomplete. All but the first leave the file with none, searchable as text.
PROBLEMS = {
    "syntax_errors": "the grammar could not read all of it",
    "grammar_unavailable": "the grammar for its language is missing or does not fit; reinstall Satori",
    "grammar_crashed": "the grammar crashed on it",
    "grammar_stalled": "the grammar took too long on it",
    "cr_line_ends": "its lines end in CR alone, which makes it one line; convert them to LF",
}


class Symbol(Struct, array_like=True, gc=False):
    name: str
    qualified: str  # The part of its id after `::`, with `#2` on a repeat.
    kind: str
    lead_line: int  # Where the comment above it starts; `start_line` without one.
    start_line: int  # Decorators and attributes count.
    name_line: int
    end_line: int
    signature: str
    doc: str = ""
    parent: int = NO_SYMBOL  # A position among the file's symbols.
    prototype: bool = False


def number_repeats(symbols: list[Symbol]) -> None:
    """Add `#2`, `#3` to repeated names. Definitions come before prototypes, and fields after their accessors."""
    if len({symbol.qualified for symbol in symbols}) == len(symbols):
        return
    seen: Counter[str] = Counter()
    taken = {symbol.qualified for symbol in symbols if "#" in symbol.qualified}  # A heading can be `Step#2` itself.
    for symbol in sorted(symbols, key=lambda symbol: (symbol.kind == "field", symbol.prototype)):
        name = symbol.qualified
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}#{seen[name]}" in taken:
                seen[name] += 1
            symbol.qualified = f"{name}#{seen[name]}"


def unnumbered(qualified: str) -> str:
    """Remove the number of a repeat from a qualified name."""
    return _REPEAT.sub("", qualified) if "#" in qualified else qualified


def line_owners(symbols: Sequence[Symbol], line_count: int) -> list[int]:
    """Return the innermost symbol on each line, indexed by the line's number."""
    owners = [NO_SYMBOL] * (line_count + 1)
    longest_first = sorted(enumerate(symbols), key=lambda pair: pair[1].lead_line - pair[1].end_line)
    for at, symbol in longest_first:
        owners[symbol.lead_line : symbol.end_line + 1] = [at] * (symbol.end_line + 1 - symbol.lead_line)
    return owners


class Chunk(Struct, array_like=True, gc=False):
    """Holds a run of whole lines with one owner. A file's chunks follow each other and cover all of it."""

    start_line: int
    end_line: int
    size: int  # In bytes.
    owner: int  # A position among the file's symbols; NO_SYMBOL for top-level text.


class Layout(Struct):
    """Says where the symbols are, by offset. It is stored only in a `Sketch`."""

    named: dict[int, int]  # From the start of a name to its symbol.
    bounds: list[int]  # Sorted: where the innermost symbol changes.
    owners: list[int]  # That symbol, up to each bound and after the last.


class Facts(Struct, array_like=True, gc=False):
    symbols: list[Symbol]
    chunks: list[Chunk]
    problem: str = ""  # A key of PROBLEMS.
    uses: Uses = field(default_factory=Uses)
    sketch: bytes = b""  # In place of the uses, if they are to be read later: a `Sketch`, in MessagePack.

    def chunk_texts(self, text: bytes) -> Iterator[tuple[str, bytes]]:
        """Yield the qualified name of each chunk's owner, and the chunk's text."""
        start = 0
        for chunk in self.chunks:
            owner = "" if chunk.owner == NO_SYMBOL else self.symbols[chunk.owner].qualified
            yield owner, text[start : start + chunk.size]
            start += chunk.size
