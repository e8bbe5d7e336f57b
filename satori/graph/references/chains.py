"""Reads what a name in the text is a member of, backwards from the name and without a parser."""

from satori.extract.expressions import Expression, Item, Member, TypeNamed
from satori.graph.references.passage import NOWHERE, Passage

_MAX_LINKS = 16
_SEPARATORS = (b"?.", b"!.", b"?->", b"->", b"::", b".")


def chain_ending(passage: Passage, start: int, name: str, depth: int = 0) -> Expression:
    """Return the expression that ends in a name, such as `a.b().name`, or the name if it stands alone."""
    end = passage.before(start)
    if not passage.code.endswith((b".", b"->", b"::"), passage.floor, end):
        return name
    separator = next(each for each in _SEPARATORS if passage.code.endswith(each, 0, end))
    if separator.lstrip(b"?!") not in passage.rules.separators or passage.code.endswith(b"..", 0, end):
        return name  # Two dots are a range or a spread.
    end = passage.before(end - len(separator))
    if separator != b"::":
        return Member(operand_ending(passage, end, depth + 1), name)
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
        return rules.receivers.get(word, word) if chain is word else chain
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
