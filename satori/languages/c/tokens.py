"""Splits C and C++ into tokens with matched brackets, and reads the names and types that are written in them."""

import re
from itertools import accumulate, compress, count, repeat

from satori.extract.expressions import Apply, Builtin, Expression, Member
from satori.languages.c.terms import GlobalNamespace, Pointer

MAX_TEMPLATE_TOKENS = 100
MAX_PARTS = 12  # Limits a qualified name, a chain of members, and how deep template arguments nest.
PADDING = 4  # This many `;` stand at both ends, so that looking around needs no checks.
_MAX_SPECIFIERS = 24

GLOBAL = GlobalNamespace()
INT = Builtin("int")
AUTO = Builtin("auto")
PRIMITIVES = {
    **dict.fromkeys(("int", "short", "long", "signed", "unsigned", "size_t", "ssize_t"), INT),
    **{f"{sign}int{bits}_t": INT for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{name: Builtin(name) for name in ("float", "char", "bool", "void")},
    "double": Builtin("float"),
    "auto": AUTO,
}
QUALIFIERS = frozenset(
    "const volatile static inline extern register constexpr consteval mutable typename virtual explicit friend "  # noqa: SIM905
    "thread_local restrict __restrict typedef".split()
)
TAGS = frozenset(("struct", "union", "enum"))
KEYWORDS = frozenset(
    "if else for while do switch case default return goto break continue sizeof defined typeof __typeof__ __typeof "  # noqa: SIM905
    "asm __asm __asm__ __volatile__ __attribute__ __declspec __extension__ _Static_assert static_assert alignof "
    "_Alignof alignas _Generic _Pragma true false".split()
)
CPP_KEYWORDS = KEYWORDS | frozenset(
    "new delete throw try catch using namespace template decltype noexcept typeid nullptr public protected private "  # noqa: SIM905
    "co_return co_await co_yield requires and or not".split()
)

_PLAIN = r'[(),;{}*.\[\]]|[a-zA-Z0-9_\x80-\xff]++|-[>=]|::|&&|\|\||[+=!]=|\#\#|""|\'0\'|[^\s\\]'
_OPERATOR = r"operator\b\s*+(?:\(\s*+\)|[^\w\s(]{1,3}+|[\w: *&\[\]]{1,60}+)(?=\s*+\()|"
_TOKEN_AND_GAP = re.compile(f"(?:{_PLAIN}) *+", re.ASCII)
_CPP_TOKEN = re.compile(f"({_OPERATOR}{_PLAIN})", re.ASCII)
_GAPS_AS_SPACES = bytes.maketrans(b"\t\n\r\f\v\\", b" " * 6)
_OPENERS = {")": "(", "]": "[", "}": "{"}
_BRACKETS = frozenset("()[]{}")
_ENDS_TEMPLATE = frozenset((";", "{", "}", ")", "]", "||", "?", "==", "!="))


def _split(text: bytes, offset: int) -> tuple[list[str], list[int]]:
    """Return the tokens, and their offsets with that of the end. As Latin-1, a character is a byte."""
    spaced = text.translate(_GAPS_AS_SPACES).lstrip()
    pieces = _TOKEN_AND_GAP.findall(spaced.decode("latin-1"))
    starts = list(accumulate(map(len, pieces), initial=offset + len(text) - len(spaced)))
    return list(map(str.rstrip, pieces, repeat(" "))), starts


def _split_cpp(text: bytes, offset: int) -> tuple[list[str], list[int]]:
    """Split as `_split` does but more slowly, and keep an operator's name whole, with any white space in it."""
    pieces = _CPP_TOKEN.split(text.decode("latin-1"))
    return pieces[1::2], list(accumulate(map(len, pieces), initial=offset))[1::2]


def _partners(words: list[str]) -> dict[int, int]:
    partner: dict[int, int] = {}
    opened: list[int] = []
    for at in compress(count(), map(_BRACKETS.__contains__, words)):
        word = words[at]
        if word not in _OPENERS:
            opened.append(at)
        elif opened and words[opened[-1]] == _OPENERS[word]:
            partner[at] = first = opened.pop()
            partner[first] = at
    return partner


class Tokens:
    """A token is known by its position in `words`."""

    def __init__(self, text: bytes, offset: int, is_cpp: bool) -> None:
        found, starts = _split_cpp(text, offset) if is_cpp and b"operator" in text else _split(text, offset)
        self.is_cpp = is_cpp
        self.keywords = CPP_KEYWORDS if is_cpp else KEYWORDS
        self.words = words = [*";" * PADDING, *found, *";" * PADDING]
        self.starts = [offset] * PADDING + starts + starts[-1:] * PADDING
        if not text.isascii():
            words[:] = (word.encode("latin-1").decode(errors="replace") for word in words)
        self.partner = _partners(words)  # From each bracket to the one that matches it.

    def is_name(self, at: int) -> bool:
        word = self.words[at]
        return (word.isidentifier() or word.startswith("operator")) and word not in self.keywords

    def parts(self, opening: int) -> list[tuple[int, int]]:
        """Split what a bracket holds at its commas, and return the first and last token of each part."""
        words, partner = self.words, self.partner
        end = partner.get(opening, opening)
        found: list[tuple[int, int]] = []
        at = first = opening + 1
        while at < end:
            if (word := words[at]) == ",":
                found.append((first, at - 1))
                first = at + 1
            elif word == "<" and self.is_cpp:
                at = self.closing_angle(at) or at
            else:
                at = partner.get(at, at)
            at += 1
        return [*found, (first, end - 1)] if first < end else found

    def statement_end(self, at: int) -> int:
        """Find the next `;`, `,` or closing bracket that is not nested."""
        while (word := self.words[at]) not in ",;)}]":
            if word == "<" and self.is_cpp:
                at = self.closing_angle(at) or at
            at = self.partner.get(at, at) + 1
        return at

    def specifiers(self, name: int) -> list[str]:
        """Return the words of a statement that come before a name, such as `static`."""
        found = []
        for at in range(name - 1, max(0, name - _MAX_SPECIFIERS), -1):
            if (word := self.words[at]) in ";{}":
                break
            found.append(word)
        return found

    def closing_angle(self, at: int) -> int:
        """Find the `>` that closes a `<`. Return zero if the `<` compares."""
        words = self.words
        depth = 0
        for _ in range(MAX_TEMPLATE_TOKENS):
            word = words[at]
            if word in _ENDS_TEMPLATE or (word == "&&" and words[at + 1] not in (">", ",", ".")):
                break
            if word == "<":
                depth += 1
            elif word == ">":
                depth -= 1
            if not depth:
                return at
            at = self.partner.get(at, at) + 1
        return 0

    def opening_angle(self, closing: int) -> int:
        """Find the `<` that a `>` closes. Return zero if the `>` compares."""
        limit = max(PADDING, closing - MAX_TEMPLATE_TOKENS)
        at = closing
        depth = 0
        while at > limit and (word := self.words[at]) not in ";{}([":
            if word == ">":
                depth += 1
            elif word == "<":
                depth -= 1
            if not depth:
                return at if self.is_name(at - 1) and self.closing_angle(at) == closing else 0
            at = self.partner.get(at, at) - 1
        return 0

    def name(self, at: int, depth: int = 0) -> tuple[Expression, int, int]:
        """Read a name such as `a::b<c>`. Return its expression, its last identifier and the token after it."""
        words = self.words
        if not self.is_cpp:
            return words[at], at, at + 1
        found: Expression = None
        if words[at] == "::":
            found = GLOBAL
            at += 1
        for _ in range(MAX_PARTS):
            if words[at] == "template":
                at += 1
            word = words[at]
            if word == "~":
                at += 1
                word += words[at]
            found = Member(found, word) if found else word
            last = at
            at += 1
            if words[at] == "<" and (closing := self.closing_angle(at)):
                found = Apply(found, self.type_arguments(at, closing, depth))
                at = closing + 1
            if words[at] != "::" or not (self.is_name(at + 1) or words[at + 1] in ("~", "template")):
                break
            at += 1
        return found, last, at

    def type_arguments(self, at: int, closing: int, depth: int) -> tuple[Expression, ...]:
        found = []
        while at < closing and depth < MAX_PARTS:
            argument, at = self.type(at + 1, depth + 1)
            found.append(argument)
            while at < closing and self.words[at] != ",":
                at = self.partner.get(at, at) + 1
        return tuple(found)

    def type(self, at: int, depth: int = 0) -> tuple[Expression, int]:
        """Read a type that has no declarator, as in a cast. Also return the token after it."""
        found: Expression = None
        for _ in range(MAX_PARTS):
            word = self.words[at]
            if word in PRIMITIVES:
                found = PRIMITIVES[word]
            elif word == "*" and found:
                found = self.pointer(found)
            elif found is None and word not in QUALIFIERS and word not in TAGS and (self.is_name(at) or word == "::"):
                found, _, at = self.name(at, depth)
                continue
            elif word not in QUALIFIERS and word not in TAGS and word not in ("&", "&&"):
                break
            at += 1
        return found, at

    def pointer(self, to: Expression) -> Expression:
        """Return a pointer type. C has no overloads and no `operator->`, so there it is as good as its target."""
        return Pointer(to) if self.is_cpp and to else to
