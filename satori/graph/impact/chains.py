"""Reads what a name in the text is a member of, backwards from the name and without a parser."""

import re

from satori.extract.expressions import Expression, Member, TypeNamed
from satori.graph.files import ParsedFile
from satori.graph.language import MentionRules

LETTER = rb"[\w$\x80-\xff]"

# In reversed text: a separator, and the name before that. Two dots are a range or a spread.
_LINK = re.compile(rb"(\.(?!\.)[?!]?|::|>-)\s*+(%b*+)" % LETTER)


def chain_before(source: ParsedFile, before: bytes, at: int, name: str) -> Expression:
    """Read the chain of members that ends in a name. It starts with a name, a call, or something unknown.

    `before` is some of the text up to `at`.
    """
    backwards = before[::-1]
    position = 0
    members: list[tuple[bytes, str]] = []  # Each with the separator before it, and the last one first.
    while link := _LINK.match(backwards, position):
        members.append((link[1], name))
        position = link.end()
        name = link[2][::-1].decode(errors="replace")
        if not name:
            break
    if not members:
        return name
    expression: Expression = None
    if name:
        first_separator = members[-1][0]
        expression = _root(source.spec.mentions, name, starts_path=first_separator == b"::")
    elif source.call_ending(at - position):
        expression = at - position
    for separator, member in reversed(members):
        owner = TypeNamed(expression) if separator == b"::" else expression
        expression = Member(owner, member)
    return expression


def _root(rules: MentionRules, word: str, starts_path: bool) -> Expression:
    """Return what the first word of a chain stands for. It may be a keyword such as `this` or `crate`."""
    if starts_path and word in rules.path_roots:
        return rules.path_roots[word]
    return rules.receivers.get(word, word)
