"""Extracts source code with a grammar. Grammars can crash or stall, so only workers import this."""

from bisect import bisect_left
from collections.abc import Mapping
from operator import itemgetter
from typing import Literal

from satori.extract.extractor import Extraction, has_cr_line_ends, split_lines, with_chunks
from satori.extract.facts import Facts, Layout, Symbol
from satori.extract.outline import outline
from satori.extract.parsing import Parsed, compile_rules, parse
from satori.extract.routes.facts import RouteFacts
from satori.extract.routes.reader import RouteFile
from satori.extract.routes.symbols import add_route_rows, read_routes
from satori.extract.rules import Rules
from satori.extract.sketch import Sketch, for_outline, read_uses
from satori.extract.unread import error_spans, merged
from satori.extract.uses import Insertion, with_insertions
from satori.source.filetypes import suffix_of

_MAX_REPARSES = 3  # Each is without the insertions that spoiled the one before. Then all are left out.

When = Literal["now", "later", "never"]  # For "later", the facts have a sketch to read them from.


class CodeExtractor:
    """Extracts source code by the rules of its language, or of the dialect that the file's suffix names."""

    def __init__(self, rules: Rules, dialects: Mapping[str, Rules | None] | None = None) -> None:
        self.rules = rules
        self.dialects = dialects or {}  # A dialect without rules has no definitions.

    def rules_of(self, path: str) -> Rules | None:
        return self.dialects.get(suffix_of(path), self.rules)

    def extract(self, content: bytes, path: str, uses: When = "now") -> Extraction:
        lines = split_lines(content)
        rules = self.rules_of(path)
        if has_cr_line_ends(lines):
            facts = Facts([], [], "cr_line_ends")
        else:
            facts = _read(content, lines, path, rules, uses) if rules else Facts([], [])
        return Extraction(content, with_chunks(facts, lines, rules.closing_word if rules else b""))


def parse_expanded(text: bytes, rules: Rules) -> tuple[Parsed | None, bytes, list[Insertion]]:
    """Parse a file with its insertions. Also return the text that was parsed, and the insertions that it has."""
    return _parse_with(text, rules.expand(text) if rules.expand else [], rules)


def _parse_with(text: bytes, insertions: list[Insertion], rules: Rules) -> tuple[Parsed | None, bytes, list[Insertion]]:
    """Parse a file, leaving out the insertions that would spoil a clean parse."""
    whole = with_insertions(text, insertions)
    parsed = parse(whole, rules)
    if not insertions or parsed is None or not parsed.has_errors:
        return parsed, whole, insertions
    plain = parse(text, rules)
    if plain is None or plain.has_errors:
        return parsed, whole, insertions
    for _ in range(_MAX_REPARSES):
        sound = _clear_of_errors(insertions, parsed)
        if len(sound) in (0, len(insertions)):
            break
        insertions, whole = sound, with_insertions(text, sound)
        parsed = parse(whole, rules) or parsed
        if not parsed.has_errors:
            return parsed, whole, insertions
    return plain, text, []


def _clear_of_errors(insertions: list[Insertion], parsed: Parsed) -> list[Insertion]:
    errors = merged(error_spans(parsed.root))
    sound = []
    shift = 0
    for at, inserted in insertions:
        start, end = at + shift, at + shift + len(inserted)
        shift += len(inserted)
        nearest = bisect_left(errors, start, key=itemgetter(1))
        if nearest == len(errors) or errors[nearest][0] >= end:
            sound.append((at, inserted))
    return sound


def _left_out(wanted: list[Insertion], kept: list[Insertion]) -> list[Insertion]:
    """Return the insertions that were not kept, at their offsets in the text that was parsed."""
    were_kept = set(kept)
    found = []
    shift = 0
    for at, inserted in wanted:
        if (at, inserted) in were_kept:
            shift += len(inserted)
        else:
            found.append((at + shift, inserted))
    return found


def _without_tree(text: bytes, symbols: list[Symbol], layout: Layout, rules: Rules, uses: When) -> Facts:
    facts = Facts(symbols, [])
    sketch = Sketch(layout, [], [], [])
    if uses == "later":
        facts.sketch = sketch.encode()
    elif uses == "now" and rules.reader:
        facts.uses = sketch.reader(rules.reader, text).read([], has_errors=False)
    return facts


def _read(text: bytes, lines: list[bytes], path: str, rules: Rules, uses: When) -> Facts:
    if rules.shortcut and (outlined := rules.shortcut(text, lines, rules)):
        return _without_tree(text, *outlined, rules, uses)
    wanted = rules.expand(text) if rules.expand else []
    # A route's rows are made from the outline's own tree. An insertion may hold one too.
    if uses == "later" and any(wanted or each.wants(text, path) for each in rules.routes):
        uses = "now"
    parsed, whole, insertions = _parse_with(text, wanted, for_outline(rules) if uses == "later" else rules)
    if parsed is None:
        return Facts([], [], "grammar_unavailable")
    symbols, layout, _ = outline(parsed, whole, lines, path, rules)
    if rules.adopt:
        rules.adopt(symbols)
    routes = None
    readers = [each for each in rules.routes if uses != "later" and each.wants(whole, path)]
    if readers and (compiled := compile_rules(rules)):
        routes = RouteFile(path, whole, parsed.root, compiled[0], symbols, layout, RouteFacts())
        read_routes(routes, readers)
    facts = Facts(symbols, [], "syntax_errors" if parsed.has_errors else "")
    if rules.reader is None or uses == "never":
        return facts
    sketch = Sketch(layout, insertions, _left_out(wanted, insertions), rules.reader.marks_of(parsed.anchors))
    if uses == "later":
        facts.sketch = sketch.encode()
        return facts
    reader = sketch.reader(rules.reader, whole)
    facts.uses = read_uses(reader, parsed)
    if routes and routes.facts:
        add_route_rows(facts.uses, routes, reader.rows)
    return facts
