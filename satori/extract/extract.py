"""The folder's entry point: one file's text to its facts."""

from bisect import bisect_left
from operator import itemgetter

from satori.extract.chunking import chunk
from satori.extract.facts import Facts
from satori.extract.outline import number_repeats, outline
from satori.extract.parsing import Parsed, parse
from satori.extract.rules import Rules
from satori.extract.unread import error_spans, merged
from satori.extract.uses import Insertion, with_insertions
from satori.languages import rules_for

_MAX_REPARSES = 3  # Each is without the insertions that spoiled the one before. Then all are left out.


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
    return _parse_with(text, rules.expand(text) if rules.expand else [], rules)


def _parse_with(text: bytes, insertions: list[Insertion], rules: Rules) -> tuple[Parsed | None, bytes, list[Insertion]]:
    """Leaves out the insertions that would spoil a clean parse."""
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
    sound, shift = [], 0
    for at, inserted in insertions:
        start, end = at + shift, at + shift + len(inserted)
        shift += len(inserted)
        nearest = bisect_left(errors, start, key=itemgetter(1))
        if nearest == len(errors) or errors[nearest][0] >= end:
            sound.append((at, inserted))
    return sound


def _left_out(wanted: list[Insertion], kept: list[Insertion]) -> list[Insertion]:
    """Returns the insertions that were not kept, at their offsets in the text that was parsed."""
    were_kept, found, shift = set(kept), [], 0
    for at, inserted in wanted:
        if (at, inserted) in were_kept:
            shift += len(inserted)
        else:
            found.append((at + shift, inserted))
    return found


def _read(text: bytes, lines: list[bytes], rules: Rules) -> Facts:
    if len(lines) == 1 and b"\r" in text:
        return Facts([], [], "cr_line_ends")
    if rules.outline:
        return Facts(rules.outline(lines), [])
    wanted = rules.expand(text) if rules.expand else []
    parsed, whole, insertions = _parse_with(text, wanted, rules)
    if parsed is None:
        return Facts([], [], "grammar_unavailable")
    symbols, layout, _ = outline(parsed, whole, lines, rules)
    if rules.adopt:
        rules.adopt(symbols)
    facts = Facts(symbols, [], "syntax_errors" if parsed.has_errors else "")
    if rules.reader:
        reader = rules.reader(whole, layout)
        reader.note_insertions(insertions)
        for at, made in _left_out(wanted, insertions):
            reader.note_unexpanded(at, made)
        if reader.relies_on_grammar:
            reader.unread += error_spans(parsed.root)
        facts.uses = reader.read(parsed.anchors, parsed.has_errors)
    return facts
