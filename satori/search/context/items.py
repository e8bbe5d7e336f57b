"""What bundles and maps are made of. An item words itself, since choosing what fits needs its size."""

import re
from collections.abc import Iterable

from msgspec import Struct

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
    symbol_id: str
    why: str
    text: str
    abridged: bool = False  # `text` is one line that stands for these, such as a signature.
    cut_from: tuple[int, int] | None = None  # The symbol's lines, if `text` is not all of them.
    comment: str = ""  # The start of the one above it, if `text` does not have that.
    signature: str = ""  # If `text` does not have it.
    members: str = ""  # What is defined in the lines that were cut.
    stale: bool = False

    def render(self) -> str:
        indent = "  " * (self.abridged and self.part != "match")
        if self.stale:
            return printable(f"{indent}{self.symbol_id} [stale: the file has changed] {self.why}")
        if self.abridged:
            line = "" if self.start_line == 1 and self.symbol_id == self.file else f" ({self.start_line})"
            said = " | ".join(filter(None, (self.text, self.comment)))
            return printable(f"{indent}{self.symbol_id}{line} {self.why}{': ' * bool(said)}{said}")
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

    def mark_stale(self) -> None:
        """Of what stands around an owner, or is on a map."""
        self.stale, self.text, self.comment = True, "", ""


def signature_item(part: str, vertex: Vertex, why: str, line: int = 1) -> ContextItem:
    """`line` is for top-level text, which has no signature."""
    path = vertex.source.path
    if vertex.symbol == NO_SYMBOL:
        return ContextItem(part, path, line, line, path, why, "", abridged=True)
    facts = vertex.facts
    line, text = facts.name_line, short_signature(facts.signature)
    return ContextItem(part, path, line, line, f"{path}::{facts.qualified}", why, text, abridged=True)


def length_of(vertex: Vertex) -> int:
    """In lines. A file has none of its own."""
    return 0 if vertex.symbol == NO_SYMBOL else (facts := vertex.facts).end_line - facts.start_line + 1


def short_signature(signature: str) -> str:
    return clipped(signature, _SIGNATURE_CHARS)


def without_javadoc(text: str) -> str:
    return _JAVADOC.sub(r"\1", text)


def first_sentence(text: str) -> str:
    return clipped(_SENTENCE_END.split(without_javadoc(text), maxsplit=1)[0].strip(), _SENTENCE_CHARS)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def listed(names: list[str], most: int, total: int | None = None) -> str:
    """The first names that fit in about `most` characters, and how many more there are."""
    shown = []
    for name in names:
        if (most := most - len(name) - 2) < 0:
            break
        shown.append(name)
    rest = (len(names) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {rest} more" if shown and rest > 0 else "")


def size_of(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def lines_of(snapshot: Snapshot, file: int, first: int, last: int) -> list[str]:
    """As they were indexed. There are fewer if the file ends before `last`."""
    at, row = snapshot.files.locate(file)
    segment = snapshot.segments[at]
    low, high = segment.first_chunk[row : row + 2].tolist()
    begin, end = (segment.array("chunks", "end_line")[low:high].searchsorted((first, last)) + low).tolist()
    if begin >= high:
        return []
    text = segment.text[segment.offsets.item(begin) : segment.offsets.item(min(end + 1, high))]
    start = segment.array("chunks", "start_line").item(begin)
    return text.decode().split("\n")[:-1][first - start : last - start + 1]
