"""Finds what stands around an owner: its callers, callees and tests, and the docs that name it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.graph.routes.table import RouteTable, route_table
from satori.search.context.items import ContextItem, clipped, interleaved, signature_item
from satori.search.neighbours import Neighbour, neighbours, possible_callers
from satori.search.paths import files_within, is_changelog
from satori.search.query.filters import Allowed
from satori.search.retrieval.lexical import LexicalRetriever
from satori.source.filetypes import ROLES
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask
from satori.store.terms import terms_of

_DOCS, _TEST = ROLES.index("docs"), ROLES.index("test")
_MENTIONS_READ = 8  # Chunks that hold a name's terms.
_NAMESAKES_READ = 8
_DOC_LINES, _DOC_CHARS = 5, 420
_HEADING = re.compile(r"#+ |\s*\.\. [\w:]+:: ")


class _Mention(NamedTuple):
    """A chunk that names a symbol."""

    vertex: Vertex  # The chunk's owner.
    first_line: int
    lines: list[str]
    at: int  # Which of the lines has the name, from 0.


def routes_in(graph: Graph, snapshot: Snapshot) -> RouteTable:
    return route_table(snapshot, graph.files.root_name, graph.files.languages)


def around(graph: Graph, snapshot: Snapshot, owner: Vertex, most: int) -> list[ContextItem]:
    """List an owner's neighbours, the nearest of each kind first, so that any start of the list is the best."""
    found = neighbours(graph, snapshot, owner, most)
    name = "it" if owner.kind == "route" else owner.name

    def calling(part: str, verb: str, neighbour: Neighbour, how: str = "") -> ContextItem:
        line = neighbour.site.source.line_at(neighbour.site.at)[0]
        if neighbour.vertex.kind == "route":
            item = signature_item(part, neighbour.vertex, f"leads to {name}")
            item.text = routes_in(graph, snapshot).full_name(item.symbol_id)
            return item
        return signature_item(part, neighbour.vertex, f"{verb} {name}{how} on line {line}", line)

    callers = [calling("caller", "calls", each) for each in found.callers]
    tests = [calling("test", "tests", each) for each in found.tests]
    if not callers or not owner.source.spec.is_resolved:
        other_callers, other_tests = possible_callers(graph, snapshot, owner, most)
        sure = {each.vertex for each in found.callers}
        callers += [calling("caller", "possibly calls", each) for each in other_callers if each.vertex not in sure]
        tests = tests or [calling("test", "may test", each, ", named") for each in other_tests]
    kinds = (
        callers[:most],
        [signature_item("callee", each.vertex, f"called by {name}") for each in found.callees],
        tests,
    )
    return interleaved(kinds)


def doc_naming(graph: Graph, snapshot: Snapshot, owner: Vertex) -> ContextItem | None:
    """Find a paragraph in which a page speaks of the owner as code, at best under a heading of its own."""
    mentions = list(_mentions(graph, snapshot, owner, _DOCS))
    if not mentions:
        return None
    vertex, number, lines, at = next((each for each in mentions if _HEADING.match(each.lines[each.at])), mentions[0])
    first = last = at
    while first > max(0, at - _DOC_LINES // 2) and lines[first - 1].strip():
        first -= 1
    # A heading or a signature says nothing without the text below it.
    while last + 1 < min(len(lines), first + _DOC_LINES) and (lines[last + 1].strip() or last == at == first):
        last += 1
    while last > at and (not lines[last].strip() or len("".join(lines[first : last + 1])) > _DOC_CHARS):
        last -= 1
    text = "\n".join(clipped(line, _DOC_CHARS) for line in lines[first : last + 1])
    why = f"names {owner.name}"
    return ContextItem("doc", vertex.source.path, number + first, number + last, vertex.id, why, text)


def test_naming(graph: Graph, snapshot: Snapshot, owner: Vertex) -> ContextItem | None:
    """Find a test that names the owner. It serves where no test's call is resolved, as in a language with no graph."""
    for vertex, number, _, at in _mentions(graph, snapshot, owner, _TEST):
        if vertex.kind == "test" or vertex.name != owner.name:
            return signature_item("test", vertex, f"may test {owner.name}, named on line {number + at}", number + at)
    return None


def _mentions(graph: Graph, snapshot: Snapshot, owner: Vertex, role: int) -> Iterator[_Mention]:
    """Yield the chunks of its repository's other files with this role that name the owner.

    A member needs its type's name too, unless no other symbol of its kind has its own name.
    """
    files = snapshot.derived(_by_role)[role]
    if top := owner.source.top:
        files = files & files_within(snapshot, top.rstrip("/"))
    if not files.any() or owner.symbol == NO_SYMBOL or owner.kind in ("section", "test"):
        return
    *outer, _ = owner.qualified.split(".")
    name = owner.name
    holder = outer[-1] if outer else ""
    if graph.resolver(owner.source).is_constructor(owner):
        name, holder = holder, ""
    is_plain = name.strip("_").isalpha() and name[1:].islower()  # In prose it may be just a word.
    kinds = [snapshot.symbol(row).kind for row in snapshot.symbols_named(name)[:_NAMESAKES_READ].tolist()]
    holder = holder if is_plain or len(kinds) == _NAMESAKES_READ or kinds.count(owner.kind) > 1 else ""
    terms = [term for word in (name, holder) for term in terms_of(word.encode()).split()[-1:]]
    if not terms:
        return
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    retriever = LexicalRetriever(snapshot, Allowed(snapshot, files), False)
    for row in retriever.holding_all(terms, _MENTIONS_READ).tolist():
        file = snapshot.chunk_file(row)
        text = snapshot.chunk_text(row).decode()
        if file == snapshot.live_row(owner.source.path) or is_changelog(snapshot, file):
            continue
        places = (match for match in word.finditer(text) if not is_plain or _is_code(text, *match.span()))
        if holder in text and (match := next(places, None)):
            vertex = Vertex(graph.files.open(file), snapshot.chunks.item("owner", row))
            at = text.count("\n", 0, match.start())
            yield _Mention(vertex, snapshot.chunks.item("start_line", row), text.split("\n"), at)


def _is_code(text: str, start: int, end: int) -> bool:
    return text[end : end + 1] in ("(", "`") or text[start - 1 : start] in (".", "`", "#")


def _by_role(snapshot: Snapshot) -> dict[int, Mask]:
    return {role: snapshot.live_files & (snapshot.files["role"] == role) for role in (_DOCS, _TEST)}
