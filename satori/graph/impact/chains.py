"""Reads what a name in the text is a member of, backwards from the name and without a parser."""

import re

from satori.extract import uses
from satori.extract.uses import Expression
from satori.graph.files import ParsedFile

LETTER = rb"[\w$\x80-\xff]"

# In reversed text: a separator, and the name before that. Two dots are a range or a spread.
_LINK = re.compile(rb"(\.(?!\.)[?!]?|::|>-)\s*+(%b*+)" % LETTER)
_RECEIVERS = {"this": [uses.SELF], "self": [uses.SELF], "Self": [uses.SELF_TYPE], "super": [uses.SUPER]}


def chain_before(source: ParsedFile, before: bytes, at: int, name: str) -> Expression:
    """`before` is some of the text up to `at`. The chain starts with a name, a call, or something unknown."""
    backwards, position = before[::-1], 0
    members: list[tuple[bytes, str]] = []
    while link := _LINK.match(backwards, position):
        members.append((link[1], name))
        position, name = link.end(), link[2][::-1].decode(errors="replace")
        if not name:
            break
    if not members:
        return name
    expression: Expression
    if name:
        expression = _root(source.language, name, members[-1][0] == b"::")
    else:
        expression = at - position if source.call_ending(at - position) else None
    for separator, member in reversed(members):
        expression = [uses.MEMBER, [uses.TYPE_NAMED, expression] if separator == b"::" else expression, member]
    return expression


def _root(language: str, word: str, starts_path: bool) -> Expression:
    if language == "rust" and starts_path:
        from satori.languages.rust import terms  # A language is loaded only where it is used.

        modules = {"crate": [terms.CRATE], "self": [terms.HERE], "super": [terms.ABOVE, [terms.HERE]]}
        if word in modules:
            return modules[word]
    return word if language == "python" else _RECEIVERS.get(word, word)
