"""The folder's entry point: one file's text to its facts."""

from satori.syntax.chunking import chunk
from satori.syntax.facts import Facts, Symbol
from satori.syntax.languages import rules_for
from satori.syntax.outline import number_repeats, outline
from satori.syntax.parsing import parse
from satori.syntax.rules import Rules


def extract(text: bytes, language: str, suffix: str = "") -> Facts:
    """`text` is UTF-8 and every line of it ends in LF. A language with no rules is chunked by lines."""
    lines = text.split(b"\n")[:-1]
    rules = rules_for(language, suffix)
    symbols, problem = _symbols(text, lines, rules) if rules else ([], "")
    number_repeats(symbols)
    return Facts(symbols, chunk(lines, symbols, rules.closing_word if rules else b""), problem)


def _symbols(text: bytes, lines: list[bytes], rules: Rules) -> tuple[list[Symbol], str]:
    if len(lines) == 1 and b"\r" in text:
        return [], "cr_line_ends"
    if rules.outline:
        return rules.outline(lines), ""
    parsed = parse(text, rules)
    if parsed is None:
        return [], "grammar_unavailable"
    return outline(parsed, text, lines, rules), "syntax_errors" if parsed.has_errors else ""
