"""Lists every occurrence of a symbol's name in the work tree, with how sure it is that each means the symbol."""

import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from msgspec import Meta

from satori.api.access import locate
from satori.api.actor import Actor, Permission
from satori.api.edges import open_graph
from satori.api.files import Files
from satori.api.mentions import Shown, mention_notes
from satori.api.replies import Header, Record, Reply
from satori.api.requests import MAX_LINE, MAX_PATH_CHARS, PathArgument, Request
from satori.api.subjects import find_wanted
from satori.api.unindexed import texts_outside, warn_of_unsearched
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import NextCall
from satori.core.ids import Lines, SymbolId
from satori.core.wording import count
from satori.extract.facts import NO_SYMBOL
from satori.graph.references.finder import Finder
from satori.graph.references.records import Certainty, Reference, Role
from satori.graph.references.subject import Subject
from satori.graph.references.words import masked_file_count, word_offsets
from satori.search.query.parsing import Query

DEFAULT_LIMIT = 100
MAX_LIMIT = 5000
MAX_TEXT_CHARS = 160
RESOLVE_SECONDS = 5  # Past this, the remaining occurrences are listed as `possible`, and the reply says so.

_SYMBOL = "An id, Class.member, FILE:LINE or any name."


class ReferencesRequest(Request):
    symbol: Annotated[str, Meta(min_length=1, max_length=MAX_PATH_CHARS, description=_SYMBOL)]
    limit: Annotated[int, Meta(ge=1, le=MAX_LIMIT, description="Default 100.")] = DEFAULT_LIMIT
    offset: Annotated[int, Meta(ge=0, le=MAX_LINE, description="References to skip.")] = 0
    include_others: Annotated[bool, Meta(description="Also list the same word bound to something else.")] = False
    path: PathArgument = "."


class ListedReference(Record):
    file: str
    line: int
    column: int  # In characters, from 1.
    symbol_id: SymbolId
    text: str
    role: str
    confidence: str
    alias: str = ""  # The word at this place, if it is not the symbol's name.


class ReferencesReply(Reply):
    request: ReferencesRequest
    name: str
    symbol_id: SymbolId | None  # None for a name that is not known to be declared.
    heading: str  # The line and the signature of its definition.
    references: list[ListedReference]  # The page that was asked for.
    counts: dict[str, int]  # Of all that were found, by confidence.
    unsearched: dict[str, int]

    @property
    def other_count(self) -> int:
        return self.counts.get("other", 0)

    @property
    def listed_count(self) -> int:
        """Count those on all pages."""
        return sum(self.counts.values()) - (0 if self.request.include_others else self.other_count)

    def count_after(self, shown: int) -> int:
        """Count the references that come after that many of this page."""
        return max(0, self.listed_count - self.request.offset - shown)

    def call_for_more(self, shown: int) -> NextCall | None:
        left = self.count_after(shown)
        return self._call(self.request.offset + shown, left, self.request.include_others) if left else None

    def call_for_others(self) -> NextCall | None:
        if self.request.include_others or not self.other_count:
            return None
        return self._call(self.listed_count, self.other_count, include_others=True)

    def _call(self, offset: int, expected: int, include_others: bool) -> NextCall:
        args: dict[str, object] = {"symbol": self.symbol_id or self.request.symbol}
        if include_others:
            args["includeOthers"] = True
        if offset:
            args["offset"] = offset
        if expected > DEFAULT_LIMIT:
            args["limit"] = min(expected, MAX_LIMIT)
        return self.place.call("find_references", **args)


def find_references(workspace: Workspace, actor: Actor, request: ReferencesRequest) -> ReferencesReply:
    actor.require(Permission.READ)
    place = locate(actor, request.path, request.symbol)
    with Header(place) as header:
        repo = workspace.view_one(actor, place, header)
        wanted = find_wanted(Files(workspace, actor, place, header, repo), request.symbol)
        with open_graph(repo, header) as graph:
            graph.deadline = time.monotonic() + RESOLVE_SECONDS
            subject = wanted.subject(graph)
            found = Finder(graph).find(subject)
            outside = Outside(repo, subject.name, header)
            if wanted.unknown and not found.references and not outside.count:
                raise wanted.unknown
            symbol_id = _id_of(subject) or (None if wanted.name else wanted.symbol_id)
            page = _page(found.references, outside, subject.name, request)
            counts = _counts(found.references, outside)
            reply = ReferencesReply(
                header, request, subject.name, symbol_id, _heading(subject), page, counts, outside.unsearched
            )
            shown = _shown(subject, page)

        if found.unresolved_count:
            unresolved = count(found.unresolved_count, "occurrence")
            message = f"Resolving stopped after {RESOLVE_SECONDS} s, so {unresolved} may be ranked wrongly."
            header.warn("GRAPH_PARTIAL", f"{message} Repeat the call to go on.")
        header.warn_of_guesses(repo.guessed_encodings(reference.file for reference in page))
        header.next_call = reply.call_for_more(len(page))
        mention_notes(workspace, actor, request, header, shown, repo)
        return reply


class Outside:
    """The occurrences of a word in the files that the index leaves out, and what could not be searched."""

    def __init__(self, repo: RepoView, name: str, header: Header) -> None:
        word = name.encode()
        self._texts, rest = texts_outside(repo, word, header)
        self._offsets = {path: list(word_offsets(self._texts[path], word)) for path in sorted(self._texts)}
        self.count = sum(map(len, self._offsets.values()))
        self.unsearched = dict(sorted(Counter((rest.unread | rest.withheld).values()).items()))
        if masked := masked_file_count(repo.snapshot):
            self.unsearched["masked"] = masked
        warn_of_unsearched(repo.place, Query(must=[word]), rest, header)

    def listed(self, start: int, end: int) -> Iterator[ListedReference]:
        """Describe the occurrences at these positions among all."""
        places = ((path, offset) for path, offsets in self._offsets.items() for offset in offsets)
        last_path, counted, line = "", 0, 1
        for path, offset in islice(places, max(0, start), max(0, end)):
            text = self._texts[path]
            if path != last_path:
                last_path, counted, line = path, 0, 1
            line += text.count(b"\n", counted, offset)
            counted = offset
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


def _page(found: list[Reference], outside: Outside, name: str, request: ReferencesRequest) -> list[ListedReference]:
    """What is not indexed comes after the index's own text, and before the words that mean something else."""
    start, end = request.offset, request.offset + request.limit
    first_other = next((at for at, each in enumerate(found) if each.certainty is Certainty.OTHER), len(found))
    page = [describe(each, name) for each in found[start : min(end, first_other)]]
    page += outside.listed(start - first_other, end - first_other)
    if request.include_others:
        others = found[max(first_other, start - outside.count) : max(first_other, end - outside.count)]
        page += (describe(each, name) for each in others)
    return page


def _counts(found: list[Reference], outside: Outside) -> dict[str, int]:
    counts = Counter(each.certainty for each in found) + Counter({Certainty.TEXT: outside.count})
    return {certainty.name.lower(): counts[certainty] for certainty in sorted(counts, reverse=True)}


def _excerpt(line: bytes, byte: int) -> tuple[int, str]:
    """Return the column of a byte, and the line or, of a long one, the part around that."""
    before = line[:byte].decode(errors="replace")
    rest = line[byte : byte + 4 * MAX_TEXT_CHARS].decode(errors="ignore").rstrip()
    kept = before.lstrip()
    room = max(MAX_TEXT_CHARS // 2, MAX_TEXT_CHARS - len(rest))
    text = (f"…{kept[-room:]}" if len(kept) > room else kept) + rest
    return len(before) + 1, text if len(text) <= MAX_TEXT_CHARS + 1 else f"{text[:MAX_TEXT_CHARS]}…"


def _id_of(subject: Subject) -> SymbolId | None:
    if subject.symbols:
        return subject.symbols[0].id
    if subject.holder is None:
        return None
    outer = subject.holder.vertex.id
    return SymbolId(outer.file, f"{outer.qualified}.{subject.name}".removeprefix("."))


def _heading(subject: Subject) -> str:
    if not subject.symbols or subject.kind == "file":
        return ""
    return f"{subject.symbols[0].line}: {subject.symbols[0].facts.signature}"


def _shown(subject: Subject, page: list[ListedReference]) -> list[Shown]:
    """The notes on the symbol come first, and then those on the code that surely uses it."""
    own = [Shown(each.source.path, Lines(each.line, each.line), each.id) for each in subject.symbols[:1]]
    sure = (each for each in page if each.confidence in ("exact", "likely"))
    return own + [Shown(each.file, Lines(each.line, each.line), each.symbol_id) for each in sure]
