r"""Reads a pattern that RE2 has accepted, to learn what a match must hold and to give it Unicode's classes.

RE2's `\w`, `\d`, `\s` and `\b` know only ASCII, and ripgrep's know Unicode. `\d` and `\s` are simply widened. Unicode's
`\w` is too large to repeat, and its `\b` cannot be written in RE2, so those two are decided on *tagged* text: there
each character stands between two tags, `w` for a word character and a space for any other. RE2's own `\b` then holds
between two tagged characters exactly where Unicode's does.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct

# A match holds at least one text of each clause.
Clause = list[bytes]

_CLASS_ITEM = r"\[:\^?[a-z]+:\]|\\[pP]\{[^}]*\}|\\.|[^\]]"
_TOKEN = re.compile(
    rf"""
      \\Q(?P<quoted>.*?)(?:\\E|\Z)
    | (?P<flags>\(\?[a-zA-Z-]*\))
    | (?P<open>\((?:\?P?<[^>]*>|\?[a-zA-Z-]*:)?)
    | (?P<close>\))
    | (?P<bar>\|)
    | (?P<repeat>(?:[*+?]|\{{(?:0|[1-9][0-9]*)(?:,(?:0|[1-9][0-9]*)?)?\}})\??)
    | (?P<anchor>[$^]|\\[Az])
    | (?P<boundary>\\[bB])
    | (?P<set>\[\^?+\]?+(?:{_CLASS_ITEM})*+\]|\\[pPx]\{{[^}}]*\}}|\\[pP].|\\x..|\\[0-7]{{1,3}}|\\[a-zA-Z]|\.)
    | \\?(?P<literal>.)
    """,
    re.VERBOSE | re.DOTALL,
)
_NOT_ASCII = r"\x{80}-\x{10ffff}"
_NOTHING = r"\P{Any}"
_UNICODE_ITEMS = {
    r"\d": r"\p{Nd}",
    r"\D": r"\P{Nd}",
    r"\s": r"\t\v-\r\x{85}\p{Z}",  # With the line feed, `\s$` would make most texts candidates.
    r"\S": r"\x00-\x08\x0e-\x1f!-\x{84}\x{86}-\x{9f}\x{a1}-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}"
    r"\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{10ffff}",
}
# What stands for `\w` and `\W` in a class, so that it errs towards matching. A negated class must err the other way.
_GENEROUS_ITEMS = {r"\w": rf"\w{_NOT_ASCII}"}
_GENEROUS_NEGATED_ITEMS = {r"\W": r"\x00-/:-@\[-\^`{-\x7f"}
_ITEMS_BY_TAG = {"w": {r"\w": r"\p{Any}", r"\W": _NOTHING}, " ": {r"\w": _NOTHING, r"\W": r"\p{Any}"}}
_SHORTEST_USEFUL_BYTES = 4


class Kind(Enum):
    LITERAL = auto()  # One character, as itself.
    SET = auto()  # One character of several, or one given by its code.
    FLAGS = auto()
    OPEN = auto()
    CLOSE = auto()
    BAR = auto()
    REPEAT = auto()
    ANCHOR = auto()
    BOUNDARY = auto()


class Token(NamedTuple):
    kind: Kind
    text: str


def tokens_of(pattern: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(pattern):
        name = match.lastgroup
        assert name
        if name == "quoted":
            yield from (Token(Kind.LITERAL, character) for character in match[name])
        else:
            yield Token(Kind[name.upper()], match[name])


def asks_for_words(tokens: list[Token]) -> bool:
    """Tell whether a match depends on which characters are word characters."""
    sets = (token.text for token in tokens if token.kind is Kind.SET)
    items = {item for text in sets for item in re.findall(_CLASS_ITEM, text, re.DOTALL)}
    return has_boundary(tokens) or not items.isdisjoint((r"\w", r"\W"))


def has_boundary(tokens: list[Token]) -> bool:
    return any(token.kind is Kind.BOUNDARY for token in tokens)


def for_ascii(tokens: list[Token]) -> str:
    """Write the pattern that is exact for a line of ASCII."""
    return "".join(_generous_set(token.text) if token.kind is Kind.SET else _written(token) for token in tokens)


def for_candidates(tokens: list[Token]) -> str:
    """Write a pattern that matches every text that has a matching line, and few others."""
    kept = list(tokens)
    for at, token in enumerate(tokens):
        if token.kind is Kind.BOUNDARY and not _is_also_boundary_in_ascii(tokens, at):
            kept[at] = Token(Kind.FLAGS, "(?:)")
    return for_ascii(kept)


def _is_also_boundary_in_ascii(tokens: list[Token], at: int) -> bool:
    r"""Tell whether a `\b` follows a letter or digit of ASCII, so that RE2's holds wherever Unicode's does.

    One before a word would do too, but RE2 finds a pattern faster if it starts with a literal.
    """
    if at == 0 or tokens[at].text != r"\b":
        return False
    kind, text = tokens[at - 1]
    may_ignore_case = any(token.kind in (Kind.OPEN, Kind.FLAGS) and "i" in token.text for token in tokens)
    folds_out_of_ascii = may_ignore_case and text in "KkSs"  # To the Kelvin sign and the long s.
    return kind is Kind.LITERAL and text.isascii() and text.isalnum() and not folds_out_of_ascii


def for_tagged(tokens: list[Token]) -> str:
    """Write the pattern that is exact for a tagged line."""
    parts = []
    for token in tokens:
        if token.kind is Kind.SET and asks_for_words([token]):
            choices = (f"{tag}{_set_with(token.text, items)}." for tag, items in _ITEMS_BY_TAG.items())
            parts.append(f"(?:{'|'.join(choices)})")
        elif token.kind is Kind.SET:
            parts.append(f"(?:.{_set_with(token.text, {})}.)")
        else:
            parts.append(f"(?:.{_written(token)}.)" if token.kind is Kind.LITERAL else _written(token))
    return f"^(?:...)*(?:{''.join(parts)})"


def _written(token: Token) -> str:
    if token.kind is Kind.LITERAL:
        return token.text if token.text.isalnum() else rf"\x{{{ord(token.text):x}}}"
    if token.kind is Kind.ANCHOR:
        return "(?m:^)" if token.text in ("^", r"\A") else "(?m:$)"
    if token.kind is Kind.OPEN and not token.text.endswith(":"):
        return "(?:"
    return token.text


def _generous_set(text: str) -> str:
    return _set_with(text, _GENEROUS_NEGATED_ITEMS if text.startswith("[^") else _GENEROUS_ITEMS)


def _set_with(text: str, word_items: dict[str, str]) -> str:
    items = _UNICODE_ITEMS | word_items
    if text.startswith("["):
        return "[" + re.sub(_CLASS_ITEM, lambda item: items.get(item[0], item[0]), text[1:], flags=re.DOTALL)
    if text == r"\C":  # It is any one byte, which would split a character.
        return "."
    return f"[{items[text]}]" if text in items else text


class Needs(Struct):
    """What a pattern, or a part of one, asks of a line and of the engine."""

    clauses: list[Clause] = []
    states: int = 0  # About how many partial matches may have to be followed at once.


class _Group(Struct):
    """A group that is being read."""

    ignores_case: bool
    branches: list[list["Needs | str"]]  # A string is a character that has to be there as it is.


def needs_of(tokens: list[Token]) -> Needs:
    groups = [_Group(False, [[]])]
    for kind, text in tokens:
        group = groups[-1]
        branch = group.branches[-1]
        if kind is Kind.OPEN:
            groups.append(_Group(_ignores_case(text, group.ignores_case), [[]]))
        elif kind is Kind.CLOSE:
            groups.pop()
            groups[-1].branches[-1].append(_either(group.branches))
        elif kind is Kind.BAR:
            group.branches.append([])
        elif kind is Kind.FLAGS:
            group.ignores_case = _ignores_case(text, group.ignores_case)
        elif kind is Kind.REPEAT:
            branch[-1] = _repeated(branch[-1], text)
        elif kind is Kind.LITERAL and not (group.ignores_case and (text.isalpha() or not text.isascii())):
            branch.append(text)
        else:
            branch.append(Needs(states=int(kind is Kind.SET)))
    return _either(groups[0].branches)


def _ignores_case(opening: str, before: bool) -> bool:
    if "<" in opening:  # It has a name, and no flags.
        return before
    turned_on, _, turned_off = opening.partition("-")
    return "i" not in turned_off and (before or "i" in turned_on)


def _repeated(part: Needs | str, repeat: str) -> Needs:
    needs = Needs() if isinstance(part, str) else part
    counts = [int(count) for count in re.findall(r"\d+", repeat)] or [int(repeat[0] == "+")]
    return Needs(needs.clauses if counts[0] else [], max(needs.states, 1) * max(*counts, 1))


def _either(branches: list[list[Needs | str]]) -> Needs:
    each = [_in_a_row(branch) for branch in branches]
    if len(each) == 1:
        return each[0]
    states = sum(needs.states for needs in each)
    if not all(needs.clauses for needs in each):
        return Needs([], states)
    best = (max(needs.clauses, key=lambda clause: min(map(len, clause))) for needs in each)
    return Needs([[text for clause in best for text in clause]], states)


def _in_a_row(parts: list[Needs | str]) -> Needs:
    whole = Needs()
    run = b""
    for part in [*parts, Needs()]:
        if isinstance(part, str):
            run += part.encode()
            continue
        if len(run) >= _SHORTEST_USEFUL_BYTES:
            whole.clauses.append([run])
        run = b""
        whole.clauses += part.clauses
        whole.states += part.states
    return whole
