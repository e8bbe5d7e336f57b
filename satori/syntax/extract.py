"""The folder's entry point: one file's text to its facts."""

from satori.syntax.chunking import chunk
from satori.syntax.facts import Facts
from satori.syntax.languages import rules_for
from satori.syntax.outline import number_repeats, outline
from satori.syntax.parsing import Parsed, parse
from satori.syntax.rules import Rules
from satori.syntax.uses import Insertion, with_insertions


def extract(text: bytes, language: str, suffix: str = "") -> Facts:
    """`text` is UTF-8 and every line of it ends in LF. A language with no rules is chunked by lines."""
    lines = text.split(b"\n")[:-1]
    rules = rules_for(language, suffix)
    facts = _read(text, lines, rules) if rules else Facts([], [])
    number_repeats(facts.symbols)
    facts.chunks = chunk(lines, facts.symbols, rules.closing_word if rules else b"")
    return facts


def parse_expanded(text: bytes, rules: Rules) -> tuple[Parsed | None, bytes, list[Insertion]]:
    """With the text that was parsed, and what was inserted to make it."""
    insertions = rules.expand(text) if rules.expand else []
    parsed = parse(whole := with_insertions(text, insertions), rules)
    if insertions and parsed and parsed.has_errors and (plain := parse(text, rules)) and not plain.has_errors:
        return plain, text, []
    return parsed, whole, insertions


def _read(text: bytes, lines: list[bytes], rules: Rules) -> Facts:
    if len(lines) == 1 and b"\r" in text:
        return Facts([], [], "cr_line_ends")
    if rules.outline:
        return Facts(rules.outline(lines), [])
    parsed, whole, insertions = parse_expanded(text, rules)
    if parsed is None:
        return Facts([], [], "grammar_unavailable")
    symbols, layout, _ = outline(parsed, whole, lines, rules)
    facts = Facts(symbols, [], "syntax_errors" if parsed.has_errors else "")
    if rules.reader:
        reader = rules.reader(whole, layout)
        reader.note_insertions(insertions)
        facts.uses = reader.read(parsed.anchors, parsed.has_errors)
    return facts
