"""Describes the occurrences of a name for a reply: those in the index, and those in the files that it leaves out."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from satori.api.replies import Header, Record
from satori.api.unindexed import pieces_outside
from satori.api.view import RepoView
from satori.core.ids import SymbolId
from satori.core.wording import first_few
from satori.extract.facts import NO_SYMBOL
from satori.graph.references.records import Reference, Role
from satori.graph.references.words import masked_file_count, word_offsets

MAX_TEXT_CHARS = 160

_MAX_PATH_CHARS = 100
_NOT_QUOTABLE = re.compile(r'["\\]')


class ListedReference(Record):
    file: str
    line: int
    column: int  # In characters, from 1.
    symbol_id: SymbolId
    text: str
    role: str
    confidence: str
    alias: str = ""  # The word at this place, if it is not the symbol's name.
    route: str = ""  # The full name of the route around it. An id lacks other files' prefixes.


class Outside:
    """The occurrences of a word in the files that the index leaves out, and what could not be searched."""

    def __init__(self, repo: RepoView, name: str, header: Header) -> None:
        self._repo, self._name, self._header = repo, name, header
        word = name.encode()
        self._pieces, self._rest = pieces_outside(repo, word, header)
        # Each piece ends in a line feed, so all can be searched at once.
        self._offsets = word_offsets(b"".join([piece.text for piece in self._pieces]), word)
        self.count = len(self._offsets)

    def unsearched(self) -> dict[str, int]:
        """Count the paths by reason. A folder counts once."""
        reasons = Counter((self._rest.unread | self._rest.withheld).values())
        return dict(sorted((reasons + Counter(masked=masked_file_count(self._repo.snapshot))).items()))

    def warn(self) -> None:
        """Name what was not searched, with the call that searches all of it that may be read."""
        paths = {
            self._repo.address(path): reason
            for path, reason in (self._rest.unread | self._rest.withheld).items()
            if reason != "notes"
        }
        if not paths:
            return
        plainest = sorted(paths, key=lambda path: (path.startswith("."), not path.endswith("/"), len(path)))
        message = f"Not searched: {first_few([f'{path[-_MAX_PATH_CHARS:]} ({paths[path]})' for path in plainest])}."
        call = None
        if self._rest.unread and not _NOT_QUOTABLE.search(self._name):
            call = self._repo.place.call("search_codebase", query=f'must:"{self._name}" files:all', groupBy="line")
            message += (
                f" For those that are not withheld: {call}" if self._rest.withheld else f" To search there: {call}"
            )
        self._header.warn("NOT_SEARCHED", message, call)

    def listed(self, start: int, end: int) -> Iterator[ListedReference]:
        """Describe the occurrences at these positions among all."""
        starts = list(accumulate((len(piece.text) for piece in self._pieces), initial=0))
        for position in self._offsets[max(0, start) : max(0, end)]:
            number = bisect_right(starts, position) - 1
            piece, offset = self._pieces[number], position - starts[number]
            path, text = piece.path, piece.text
            line = piece.first_line + text.count(b"\n", 0, offset)
            first = text.rfind(b"\n", 0, offset) + 1
            column, excerpt = _excerpt(text[first : text.find(b"\n", offset)], offset - first)
            yield ListedReference(path, line, column, SymbolId(path), excerpt, Role.TEXT.value, "text")


def describe(reference: Reference, name: str) -> ListedReference:
    """`name` is the subject's own."""
    source = reference.source
    line, byte, text = reference.place()
    column, excerpt = _excerpt(text, byte)
    around = source.symbol_around(line)
    symbol_id = SymbolId(source.path, "" if around == NO_SYMBOL else source.qualified_of(around))
    alias = "" if reference.name == name else reference.name
    confidence = reference.certainty.name.lower()
    return ListedReference(source.path, line, column, symbol_id, excerpt, reference.role.value, confidence, alias)


def address_references(repo: RepoView, references: list[ListedReference]) -> None:
    """Respell the paths of a joined view as addresses."""
    for reference in references if repo.parts else ():
        reference.file = repo.address(reference.file)
        reference.symbol_id = repo.address_of(reference.symbol_id)


def _excerpt(line: bytes, byte: int) -> tuple[int, str]:
    """Return the column of a byte, and the line or, of a long one, the part around that."""
    before = line[:byte].decode(errors="replace")
    rest = line[byte : byte + 4 * MAX_TEXT_CHARS].decode(errors="ignore").rstrip()
    kept = before.lstrip()
    room = max(MAX_TEXT_CHARS // 2, MAX_TEXT_CHARS - len(rest))
    text = (f"…{kept[-room:]}" if len(kept) > room else kept) + rest
    return len(before) + 1, text if len(text) <= MAX_TEXT_CHARS + 1 else f"{text[:MAX_TEXT_CHARS]}…"
