"""Runs a language's grammar and query. Grammars can crash or stall, so only workers import this."""

import functools
import heapq
import re
from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import chain, pairwise
from operator import itemgetter
from pathlib import Path

from msgspec import Struct
from tree_sitter import Node, Parser, Query, QueryCursor, QueryError, Range
from tree_sitter_language_pack import get_language

from satori.extract.blocks import title_of
from satori.extract.facts import KINDS
from satori.extract.reader import Anchor
from satori.extract.rules import DefinitionMatch, Rules

MAX_NESTED_PARSES = 4  # Each level reads its text once more.
_SHALLOW = 4  # Levels below the root. That reaches a decorated method, and few of the nodes in bodies.
_MAX_GAPS = 200  # The lexer goes through them all whenever it steps back.

_LANGUAGES = Path(__file__).parent.with_name("languages")
_DEFINING = frozenset((*KINDS, "scope"))

Match = tuple[int, dict[str, list[Node]]]  # A pattern's number, and its captures.


class Parsed(Struct):
    definitions: list[DefinitionMatch]
    attributes: list[Node]
    anchors: list[Anchor]  # What the reader is given.
    has_errors: bool
    root: Node
    first_root: Node  # Of the text before it was respelled.


@functools.cache
def compile_rules(rules: Rules) -> tuple[Parser, Query, Query | None] | None:
    """Return the parser, query and root query, or None if the grammar is missing or a query does not fit it."""
    try:
        language = get_language(rules.grammar)  # type: ignore[arg-type]
        query = Query(language, "\n".join(map(query_text, rules.queries)))
        root_query = Query(language, query_text(rules.root_query)) if rules.root_query else None
        return Parser(language), query, root_query
    except (LookupError, OSError, QueryError):
        return None


@functools.cache
def compile_blocks(rules: Rules) -> Query | None:
    """Return the query for test blocks. It is kept apart, so that only files of tests pay for it."""
    compiled = compile_rules(rules)
    if not (compiled and compiled[0].language and rules.blocks):
        return None
    return Query(compiled[0].language, query_text(rules.blocks.query))


def query_text(name: str) -> str:
    return (_LANGUAGES / name).read_text()


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def parts_of(node: Node | None) -> list[Node]:
    """Return a node's named children, without comments."""
    return [part for part in node.named_children if not part.is_extra] if node else []


def parse(source: bytes, rules: Rules) -> Parsed | None:
    """Find a file's definitions, attributes and references. Return None if its grammar cannot be used."""
    compiled = compile_rules(rules)
    if compiled is None:
        return None
    parser, query, root_query = compiled
    prepared = rules.prepare(source) if rules.prepare else source
    root = first_root = _root(prepared, parser, rules.gaps)
    if rules.respell and (respelled := rules.respell(prepared, root)) != prepared:
        prepared = respelled
        root = _root(prepared, parser, rules.gaps)
    matches: Iterable[Match]
    if rules.deep and rules.reader is None and not root.has_error:
        matches = _definitions_only(root, prepared, query, rules.deep)
    else:
        matches = _matches(root, prepared, parser, query)
    if rules.misread and (misread := rules.misread(root)):
        matches = _with_reread(matches, misread, prepared, parser, query)
    if root_query:
        cursor = QueryCursor(root_query)
        cursor.set_max_start_depth(0)
        matches = chain(matches, cursor.matches(root))
    if rules.aside and (aside := rules.aside(source)):
        matches = chain(matches, _matches(_root(aside, parser, rules.gaps), aside, parser, query))
    by_name: dict[int, tuple[int, DefinitionMatch]] = {}
    attributes: list[Node] = []
    anchors: list[Anchor] = []
    for pattern, captures in matches:
        if "name" not in captures:
            for capture, nodes in captures.items():
                if capture == "attribute":
                    attributes += nodes
                elif capture[:4] == "use.":
                    for node in nodes:
                        anchors.append((node.start_byte, capture, node))
            continue
        definition = _definition(captures, rules.refine)
        if definition is None or not definition.name:
            continue
        # Where several patterns match one name, the first in the query file wins.
        at = definition.name_node.start_byte
        if at not in by_name or pattern < by_name[at][0]:
            by_name[at] = pattern, definition
    anchors.sort(key=itemgetter(0))
    definitions = [definition for _, definition in by_name.values()]
    return Parsed(definitions, attributes, anchors, root.has_error, root, first_root)


def find_blocks(parsed: Parsed, source: bytes, path: str, rules: Rules) -> list[DefinitionMatch]:
    """Find a file's test blocks, each named by its title."""
    blocks = rules.blocks
    if not (blocks and blocks.applies_to(path, source) and (query := compile_blocks(rules))):
        return []
    own = {name.decode() for name in blocks.declared.findall(source)} if blocks.declared else set()
    found: dict[int, DefinitionMatch] = {}
    for _, captures in QueryCursor(query).matches(parsed.root):
        block = _definition(captures, blocks.refine)
        if block and block.owner not in own:
            block.name = title_of(block.name)
            found.setdefault(block.name_node.start_byte, block)
    return [block for block in found.values() if block.name.strip()]


def _root(source: bytes, parser: Parser, gaps: re.Pattern[bytes] | None) -> Node:
    """Parse a text without its longest gaps, which the lexer would read a character at a time."""
    spans = [gap.span(1) for gap in gaps.finditer(source)] if gaps else []
    if not spans:
        return parser.parse(source).root_node
    longest = sorted(heapq.nlargest(_MAX_GAPS, spans, key=lambda span: span[1] - span[0]))
    offsets = [0, *chain.from_iterable(longest), len(source)]
    points = [(0, 0)]
    for before, offset in pairwise(offsets):
        row = points[-1][0] + source.count(b"\n", before, offset)
        points.append((row, offset - source.rfind(b"\n", 0, offset) - 1))
    ranges = list(map(Range, points[::2], points[1::2], offsets[::2], offsets[1::2]))
    return Parser(parser.language, included_ranges=ranges).parse(source).root_node


def _matches(root: Node, source: bytes, parser: Parser, query: Query, depth: int = 0) -> Iterable[Match]:
    matches = QueryCursor(query).matches(root)
    return _unnested(matches, source, parser, query, depth) if _nests(query) else matches


@functools.cache
def _nests(query: Query) -> bool:
    return any(query.capture_name(at) == "nested" for at in range(query.capture_count))


def _definitions_only(
    root: Node, source: bytes, query: Query, deep: Callable[[Node, bytes, Container[int]], Iterable[Node]]
) -> list[Match]:
    """Match near the root, and then in the nodes that hold deeper definitions. Most nodes are never visited."""
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(_SHALLOW)
    matches = cursor.matches(root)
    found = {captures["name"][0].start_byte for _, captures in matches if "name" in captures}
    cursor = QueryCursor(query)
    for node in deep(root, source, found):
        matches += cursor.matches(node)
    return matches


def _with_reread(
    matches: Iterable[Match], misread: list[Range], source: bytes, parser: Parser, query: Query
) -> Iterator[Match]:
    """Replace the matches in these ranges with those of each range parsed alone. Digests still use the first tree."""
    bounds = [offset for part in misread for offset in (part.start_byte, part.end_byte)]
    for match in matches:
        captured = next(iter(match[1].values()))[0]
        if bisect_right(bounds, captured.start_byte) % 2 == 0:
            yield match
    for part in misread:
        tree = Parser(parser.language, included_ranges=[part]).parse(source)
        yield from _matches(tree.root_node, source, parser, query)


def _unnested(matches: list[Match], source: bytes, parser: Parser, query: Query, depth: int) -> Iterator[Match]:
    """Replace each `@nested` match with the matches between its brackets, parsed apart to contain their errors."""
    for match in matches:
        if "nested" not in match[1]:
            yield match
        elif depth < MAX_NESTED_PARSES:
            node = match[1]["nested"][0]
            opening, closing = node.children[0], node.children[-1]
            inside = Range(opening.end_point, closing.start_point, opening.end_byte, closing.start_byte)
            tree = Parser(parser.language, included_ranges=[inside]).parse(source)
            yield from _matches(tree.root_node, source, parser, query, depth + 1)


def _definition(
    captures: dict[str, list[Node]], refine: Callable[[DefinitionMatch], DefinitionMatch | None] | None
) -> DefinitionMatch | None:
    (kind,) = _DEFINING.intersection(captures)
    name = captures["name"][0]
    definition = DefinitionMatch(kind, captures[kind][0], name, text_of(name), prototype="prototype" in captures)
    if "body" in captures:
        definition.body = captures["body"][0]
    if "owner" in captures:
        definition.owner = ".".join(map(text_of, captures["owner"]))
    return refine(definition) if refine else definition
