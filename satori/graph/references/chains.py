"""Reads what a name in the text is a member of, backwards from the name and without a parser."""

from satori.extract.expressions import Expression, Item, Member, TypeNamed
from satori.graph.references.passage import NOWHERE, Passage

_MAX_LINKS = 16


def chain_ending(passage: Passage, start: int, name: str, depth: int = 0) -> Expression:
    """Return the expression that ends in a name, such as `a.b().name`, or the name if it stands alone."""
    code = passage.code
    end = passage.before(start)
    if not code.endswith(passage.rules.separators, passage.floor, end) or code.endswith(b"..", 0, end):
        return name  # Two dots are a range or a spread.
    separator = b"." if code.endswith(b".", 0, end) else passage.text[end - 2 : end]
    end -= len(separator)
    end = passage.before(end - 1 if code.endswith((b"?", b"!"), 0, end) else end)
    if separator != b"::":
        return passage.rules.member_of(operand_ending(passage, end, depth + 1), separator, name)
    word = passage.word_before(end)
    if word in passage.rules.path_roots and not passage.follows(end - len(word), b"::"):
        return Member(TypeNamed(passage.rules.path_roots[word]), name)
    return Member(TypeNamed(operand_ending(passage, end, depth + 1)), name)


def operand_ending(passage: Passage, end: int, depth: int = 0) -> Expression:
    """Return the expression that ends at an offset: a chain of names, calls and items. Anything else is unknown."""
    if depth > _MAX_LINKS or end <= passage.floor:
        return None
    rules = passage.rules
    start = passage.word_start(end)
    if start < end:
        word = passage.between(start, end)
        chain = chain_ending(passage, start, word, depth)
        if chain is not word:
            return chain
        return rules.read_root(passage, start, word) if rules.read_root else rules.receivers.get(word, word)
    last = passage.code[end - 1 : end]
    if last == b")" and passage.source.call_ending(end):
        return end
    if rules.read_operand and (operand := rules.read_operand(passage, end)) is not None:
        return operand
    opening = passage.partner(end - 1) if last in b")]" else NOWHERE
    if opening == NOWHERE:
        return None
    if last == b"]":
        indexed = operand_ending(passage, opening, depth + 1)
        return None if indexed is None else Item(indexed)
    return None
