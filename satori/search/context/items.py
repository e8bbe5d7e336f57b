"""Defines the items that bundles and maps are made of. An item renders itself, since choosing needs its size."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from satori.core.ids import SymbolId
from satori.core.printable import printable
from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Vertex
from satori.store.snapshot import Snapshot

_SIGNATURE_CHARS, _SENTENCE_CHARS = 130, 110
_JAVADOC = re.compile(r"\{@\w+ (?:[a-z]+\.)*([^{}]*)\}|</?(?:a|p|b|i|em|code|strong)(?: [^<>]*)?>")
_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=\.) | @(?:param|return)")


class ContextItem(Struct, rename="camel", omit_defaults=True):
    """A run of a file's lines. Its fields are the tool's JSON."""

    part: str
    file: str
    start_line: int
    end_line: int
    symbol_id: SymbolId
    why: str
    text: str
    abridged: bool = False  # `text` is one line that stands for these, such as a signature.
    cut_from: tuple[int, int] | None = None  # The symbol's lines, if `text` is not all of them.
    comment: str = ""  # The start of the one above it, if `text` does not have that.
    signature: str = ""  # If `text` does not have it.
    members: str = ""  # What is defined in the lines that were cut.
    stale: bool = False

    def render(self) -> str:
        indent = "  " if self.abridged and self.part != "match" else ""
        if self.stale:
            return printable(f"{indent}{self.symbol_id} [stale: the file has changed] {self.why}")
        if self.abridged:
            line = "" if self.start_line == 1 and self.symbol_id == self.file else f" ({self.start_line})"
            said = " | ".join(filter(None, (self.text, self.comment)))
            heading = f"{indent}{self.symbol_id}{line} {self.why}"
            return printable(f"{heading}: {said}" if said else heading)
        whole = " of {}-{}".format(*self.cut_from) if self.cut_from else ""
        lines = [f"{self.symbol_id} ({self.start_line}-{self.end_line}{whole}) {self.why}"]
        if self.comment:
            lines.append(f"documented as: {self.comment}")
        if self.signature:
            lines.append(f"in {self.signature}")
        lines += (f"{number}\t{line}" for number, line in enumerate(self.text.split("\n"), self.start_line))
        if self.members:
            lines.append(f"also defines {self.members}")
        return printable("\n".join(lines))

    def at(self, address: str) -> "ContextItem":
        """Return a copy that has this for its file's path."""
        return replace(self, file=address, symbol_id=SymbolId(address, self.symbol_id.qualified))

    def mark_stale(self) -> None:
        """Drop what it quotes, since its file has changed. This is for related items and those of a map."""
        self.stale = True
        self.text = self.comment = ""


def file_item(part: str, path: str, line: int, why: str, text: str = "") -> ContextItem:
    """Make a one-line item for a file's top level."""
    return ContextItem(part, path, line, line, SymbolId(path), why, text, abridged=True)


def signature_item(part: str, vertex: Vertex, why: str, line: int = 1) -> ContextItem:
    """Make a one-line item of a symbol's signature. Top-level text has none, so it is placed at `line`."""
    path = vertex.source.path
    if vertex.symbol == NO_SYMBOL:
        return file_item(part, path, line, why)
    facts = vertex.facts
    text = short_signature(facts.signature)
    return ContextItem(part, path, facts.name_line, facts.name_line, vertex.id, why, text, abridged=True)


def length_of(vertex: Vertex) -> int:
    """Count a symbol's lines. A file has none of its own."""
    if vertex.symbol == NO_SYMBOL:
        return 0
    facts = vertex.facts
    return facts.end_line - facts.start_line + 1


def short_signature(signature: str) -> str:
    return clipped(signature, _SIGNATURE_CHARS)


def without_javadoc(text: str) -> str:
    return _JAVADOC.sub(r"\1", text)


def first_sentence(text: str) -> str:
    return clipped(_SENTENCE_END.split(without_javadoc(text), maxsplit=1)[0].strip(), _SENTENCE_CHARS)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def listed(names: list[str], most: int, total: int | None = None) -> str:
    """Join the first names that fit in about `most` characters, and say how many more of the `total` there are."""
    shown = []
    for name in names:
        most -= len(name) + 2
        if most < 0:
            break
        shown.append(name)
    rest = (len(names) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {rest} more" if shown and rest > 0 else "")


def interleaved(kinds: Sequence[list[ContextItem]]) -> list[ContextItem]:
    """List the first item of each kind, then the second of each, and so on."""
    return [item for row in zip_longest(*kinds) for item in row if item]


def lines_of(snapshot: Snapshot, file: int, first: int, last: int) -> list[str]:
    """Return a file's lines as they were indexed. There are fewer if the file ends before `last`."""
    at, row = snapshot.files.locate(file)
    segment = snapshot.segments[at]
    low, high = segment.first_chunk[row : row + 2].tolist()
    begin, end = (segment.array("chunks", "end_line")[low:high].searchsorted((first, last)) + low).tolist()
    if begin >= high:
        return []
    text = segment.text[segment.offsets.item(begin) : segment.offsets.item(min(end + 1, high))]
    start = segment.array("chunks", "start_line").item(begin)
    return text.decode().split("\n")[:-1][first - start : last - start + 1]
