"""Turns a query's matches into symbols: nesting, qualified names, line ranges and signatures."""

import re
from collections.abc import Callable, Hashable

from tree_sitter import Node

from satori.extract.blocks import MAX_DEPTH, Placed, with_blocks
from satori.extract.comments import clean_doc, comment_above
from satori.extract.facts import NO_SYMBOL, Layout, Symbol
from satori.extract.parsing import Parsed, find_blocks
from satori.extract.rules import DefinitionMatch, Rules
from satori.extract.unread import Span
from satori.extract.uses import END

MAX_SIGNATURE = 240
MAX_NAME = 200

_TOP_LEVEL = (None, "", "", NO_SYMBOL, END)
_HOLDS_METHODS = frozenset(("class", "interface", "type", "scope"))
_HOLDS_LOCALS = frozenset(("function", "method", "test"))
_VALUES = frozenset(("constant", "field"))
_LOOSE_BRACKETS = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")
_GAP = re.compile(rb"(?:\s++|//[^\n]*+|/\*.{0,400}?\*/)*+", re.DOTALL)

# A definition that is open: its node, kind, qualified name, position among the symbols, and end.
_Enclosing = tuple[Node, str, str, int, int]


def outline(
    parsed: Parsed, source: bytes, lines: list[bytes], path: str, rules: Rules
) -> tuple[list[Symbol], Layout, list[Span]]:
    """Return a file's symbols in source order, with their layout and the span of each."""
    attribute_start = _attribute_lines(parsed.attributes, source)
    attribute_end = {node.start_byte: node.end_byte for node in parsed.attributes}
    comments: dict[int, tuple[int, str]] = {}  # Any number of definitions may start on one line.
    symbols: list[Symbol] = []
    name_starts: list[int] = []
    extents: list[tuple[int, int]] = []
    spans: list[Span] = []  # Attributes that are a node's siblings are left out of these.
    enclosing: list[_Enclosing] = []
    definitions = sorted(parsed.definitions, key=_source_order)
    for definition in rules.combine(definitions) if rules.combine else definitions:
        node, kind = definition.node, definition.kind
        last_node = definition.last or node
        start_byte, end_byte = node.start_byte, last_node.end_byte
        # Names that one statement declares share its node, and are siblings.
        while enclosing and (enclosing[-1][4] <= start_byte or enclosing[-1][0] == node):
            enclosing.pop()
        outer, outer_kind, prefix, parent, _ = enclosing[-1] if enclosing else _TOP_LEVEL
        around = parent
        if definition.hoisted:
            _, outer_kind, prefix, parent, _ = enclosing[-2] if len(enclosing) > 1 else _TOP_LEVEL
        if (kind in _VALUES and outer_kind in _HOLDS_LOCALS) or len(enclosing) >= MAX_DEPTH:
            continue
        qualified = name = " ".join(definition.name.split())[:MAX_NAME]
        if prefix or definition.owner:
            qualified = ".".join(filter(None, (prefix, definition.owner[:MAX_NAME], name)))
        if kind == "scope":
            enclosing.append((node, kind, qualified, parent, end_byte))
            continue
        if kind == "function" and (definition.owner or outer_kind in _HOLDS_METHODS):
            kind = "method"
        whole = definition.first or _with_wrappers(node, rules)
        first_line = whole.start_point[0] + 1
        start = definition.start_line or first_line
        # What stands above a shared line belongs to the outer definition.
        if outer and around != NO_SYMBOL and start in (symbols[around].name_line, outer.start_point[0] + 1):
            lead, doc = start, ""
        else:
            while start - 1 in attribute_start:
                start = attribute_start[start - 1]
            if start not in comments:
                comments[start] = comment_above(lines, start, rules)
            lead, doc = comments[start]
        if definition.doc is not None:
            doc = clean_doc(source[definition.doc.start_byte : definition.doc.end_byte])
        signature = definition.signature[:MAX_SIGNATURE] or _signature(definition, whole, source, attribute_end)
        name_line = definition.name_node.start_point[0] + 1
        end = last_line = _last_line(last_node)
        if definition.end_line or not name_line <= end <= len(lines):
            end = max(name_line, min(definition.end_line or last_line, len(lines)))
        enclosing.append((node, kind, qualified, len(symbols), end_byte))
        name_starts.append(definition.name_node.start_byte)
        extent = span = whole.start_byte, end_byte
        if start != first_line or end != last_line:
            extent = _extent(span, first_line - start, end - last_line, source)
            # Past its node, an extent takes one byte of the next line.
            span = extent[0] if definition.start_line else span[0], max(end_byte, extent[1] - 1)
        extents.append(extent)
        spans.append(span)
        symbols.append(
            Symbol(name, qualified, kind, lead, start, name_line, end, signature, doc, parent, definition.prototype)
        )
    _adopt(symbols)
    if rules.namespace_owners:
        _adopt_into_namespaces(symbols)
    if blocks := sorted(find_blocks(parsed, source, path, rules), key=_source_order):
        definitions_placed = list(map(Placed, symbols, extents, spans, name_starts))
        return _outline_of(with_blocks(definitions_placed, _placed_blocks(blocks, source, lines, rules)))
    named = {start: at for at, start in enumerate(name_starts)}
    return symbols, layout_of(named, extents), spans


def _placed_blocks(blocks: list[DefinitionMatch], source: bytes, lines: list[bytes], rules: Rules) -> list[Placed]:
    placed: list[Placed] = []
    for block in blocks:
        node = block.node
        name = " ".join(block.name.split())[:MAX_NAME].rstrip()
        start, name_line = node.start_point[0] + 1, block.name_node.start_point[0] + 1
        shares_line = bool(placed) and placed[-1].symbol.start_line == start
        lead, doc = (start, "") if shares_line else comment_above(lines, start, rules)
        end = max(name_line, min(_last_line(node), len(lines)))
        symbol = Symbol(name, name, "test", lead, start, name_line, end, _signature(block, node, source, {}), doc)
        placed.append(Placed(symbol, node.byte_range, node.byte_range))
    return placed


def _outline_of(placed: list[Placed]) -> tuple[list[Symbol], Layout, list[Span]]:
    named = {each.name_at: at for at, each in enumerate(placed) if each.name_at is not None}
    layout = layout_of(named, [each.extent for each in placed])
    return [each.symbol for each in placed], layout, [each.span for each in placed]


def join_clauses(
    definitions: list[DefinitionMatch], identity: Callable[[DefinitionMatch], Hashable]
) -> list[DefinitionMatch]:
    """Merge neighbours that have one identity, other than None, into the first of them.

    A function that is written as several clauses is one definition. `definitions` must be in source order.
    """
    joined: list[DefinitionMatch] = []
    unfinished: list[DefinitionMatch] = []
    for definition in definitions:
        neighbour = None
        while unfinished and unfinished[-1].end_byte <= definition.node.start_byte:
            neighbour = unfinished.pop()
        if neighbour and identity(definition) is not None and identity(definition) == identity(neighbour):
            neighbour.last = definition.node
            neighbour.end_line = definition.end_line
            neighbour.prototype &= definition.prototype
            if definition.kind == "function":
                neighbour.kind = "function"
            unfinished.append(neighbour)
        else:
            joined.append(definition)
            unfinished.append(definition)
    return joined


def _extent(span: Span, above: int, beyond: int, source: bytes) -> Span:
    """Return the offsets of a definition that starts some lines `above` its node, or ends some `beyond` it."""
    start, end = span
    if above > 0:
        for _ in range(above + 1):
            start = max(0, source.rfind(b"\n", 0, start))
    if beyond > 0:
        for _ in range(beyond + 1):
            end = source.find(b"\n", end - 1) + 2
    elif beyond < 0:
        for _ in range(-beyond):
            end = source.rfind(b"\n", 0, end - 1) + 1
    return start, max(start, end)


def layout_of(named: dict[int, int], extents: list[tuple[int, int]]) -> Layout:
    """Lay out symbols, given the symbol of each name's offset and their extents in source order."""
    bound = 0
    bounds = [bound]
    owners = [NO_SYMBOL, NO_SYMBOL]
    around = [(END, NO_SYMBOL)]  # The end and the position of each symbol that is open.
    for symbol, (start, end) in enumerate([*extents, (END - 1, END)]):
        while around[-1][0] <= start:
            closed = around.pop()[0]
            bound = closed if closed > bound else bound
            bounds.append(bound)
            owners.append(around[-1][1])
        bound = start if start > bound else bound
        bounds.append(bound)
        owners.append(symbol)
        around.append((end, symbol))
    return Layout(named, bounds, owners)


def _adopt(symbols: list[Symbol]) -> None:
    """Make a method that is written outside its type that type's child, where the file has both."""
    types = {symbol.qualified: at for at, symbol in enumerate(symbols) if symbol.kind in _HOLDS_METHODS}
    for symbol in symbols if types else ():
        owner = symbol.qualified[: -len(symbol.name) - 1]
        if owner in types and (symbol.parent == NO_SYMBOL or symbols[symbol.parent].qualified != owner):
            symbol.parent = types[owner]


def _adopt_into_namespaces(symbols: list[Symbol]) -> None:
    """Make `void a::f() {}` a plain function where the file shows that `a` is a namespace."""
    namespaces: dict[str, int] = {}
    for at, symbol in enumerate(symbols):
        if symbol.kind == "module":
            namespaces[symbol.qualified] = at
            outer = symbol.qualified
            while outer := outer.rpartition(".")[0]:  # `namespace a::b` shows it of `a` too.
                namespaces.setdefault(outer, NO_SYMBOL)
        elif (owner := namespaces.get(symbol.qualified[: -len(symbol.name) - 1])) is not None:
            if symbol.kind == "method":
                symbol.kind = "function"
            if owner != NO_SYMBOL:
                symbol.parent = owner


def _source_order(definition: DefinitionMatch) -> tuple[int, int, int]:
    node = definition.node
    return node.start_byte, -(definition.last or node).end_byte, definition.name_node.start_byte


def _last_line(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else row


def _attribute_lines(attributes: list[Node], source: bytes) -> dict[int, int]:
    """Map the last line of each attribute to its first.

    An attribute that shares its line with a definition is left out, since it is not above the next one.
    """
    first_lines: dict[int, int] = {}
    alone: set[int] = set()
    for node in sorted(attributes, key=lambda node: -node.start_byte):
        after = source[node.end_byte : node.end_byte + 200].partition(b"\n")[0]
        rest = after.lstrip()
        is_comment = rest.startswith((b"//", b"#")) and not rest.startswith(b"#[")
        if not rest or is_comment or node.end_byte + len(after) - len(rest) in alone:
            alone.add(node.start_byte)
            first_lines[_last_line(node)] = node.start_point[0] + 1
    return first_lines


def _with_wrappers(node: Node, rules: Rules) -> Node:
    while rules.wrappers and (parent := node.parent) is not None and parent.type in rules.wrappers:
        node = parent
    return node


def _signature(definition: DefinitionMatch, whole: Node, source: bytes, attribute_end: dict[int, int]) -> str:
    start, name_end = whole.start_byte, definition.name_node.end_byte
    while attribute_end.get(start, name_end) < name_end:
        start = attribute_end[start]
        if gap := _GAP.match(source, start, name_end):
            start = gap.end()
    if definition.body is not None and definition.body.start_byte > start:
        end = definition.body.start_byte
    elif definition.prototype or (end := source.find(b"\n", name_end, definition.node.end_byte)) < 0:
        end = definition.node.end_byte
    return signature_of(source, start, end) or _cut(definition.name)


def signature_of(source: bytes, start: int, end: int) -> str:
    """Return a stretch of the source on one line."""
    if end - start > 8 * MAX_SIGNATURE:
        end = start + 8 * MAX_SIGNATURE
    raw = source[start:end].decode("utf-8", "replace")
    signature = " ".join(raw.split())
    if "\n" in raw and ("( " in signature or " )" in signature or "[ " in signature or " ]" in signature):
        signature = _LOOSE_BRACKETS.sub("", signature)
    return _cut(signature.rstrip(" ,:;{=\\"))


def _cut(signature: str) -> str:
    return signature if len(signature) <= MAX_SIGNATURE else signature[: MAX_SIGNATURE - 1] + "…"
