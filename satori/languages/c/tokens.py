# mypy: ignore-errors
"""C and C++ as tokens with matched brackets, and the types that are written in them."""

import re
from itertools import accumulate, compress, count

from satori.legacy.uses import APPLY, FOREIGN, MEMBER, OWN_OPERATORS, Expression

POINTER = OWN_OPERATORS  # to this type
POINTED = OWN_OPERATORS + 1  # what this value points to
ADDRESS = OWN_OPERATORS + 2  # of this value
GLOBAL = OWN_OPERATORS + 3  # the namespace before a leading `::`

MAX_TEMPLATE_TOKENS = 100
MAX_PARTS = 12  # Of a qualified name or a chain of members; and how deep template arguments nest.
PADDING = 4  # Tokens of `;` at both ends, so that looking around needs no checks.

PRIMITIVES = {
    **dict.fromkeys(("int", "short", "long", "signed", "unsigned", "size_t", "ssize_t"), "int"),
    **{f"{sign}int{bits}_t": "int" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{name: name for name in ("float", "char", "bool", "void", "auto")},
    "double": "float",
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

_PLAIN = r'[\w\x80-\xff]++|->|::|&&|\|\||[-+=!]=|\#\#|""|\'0\'|[^\s\\]'
_OPERATOR = r"operator\b\s*+(?:\(\s*+\)|[^\w\s(]{1,3}+|[\w: *&\[\]]{1,60}+)(?=\s*+\()|"
_TOKEN = re.compile(f"({_PLAIN})", re.ASCII)
_CPP_TOKEN = re.compile(f"({_OPERATOR}{_PLAIN})", re.ASCII)
_OPENERS = {")": "(", "]": "[", "}": "{"}
_BRACKETS = frozenset("()[]{}")
_ENDS_TEMPLATE = frozenset((";", "{", "}", ")", "]", "||", "?", "==", "!="))


class Tokens:
    """A token is known by its position in `words`. The text is Latin-1, so that offsets are those of its bytes."""

    def __init__(self, text: str, offset: int, is_cpp: bool) -> None:
        pieces = (_CPP_TOKEN if is_cpp else _TOKEN).split(text)
        self.is_cpp = is_cpp
        self.keywords = CPP_KEYWORDS if is_cpp else KEYWORDS
        self.words = words = [*";" * PADDING, *pieces[1::2], *";" * PADDING]
        starts = list(accumulate(map(len, pieces), initial=offset))[1::2]
        self.starts = [offset] * PADDING + starts + starts[-1:] * PADDING
        self.partner: dict[int, int] = {}
        if not text.isascii():
            words[:] = (word.encode("latin-1").decode(errors="replace") for word in words)
        opened: list[int] = []
        for at in compress(count(), map(_BRACKETS.__contains__, words)):
            if (opener := _OPENERS.get(words[at])) is None:
                opened.append(at)
            elif opened and words[opened[-1]] == opener:
                self.partner[at] = first = opened.pop()
                self.partner[first] = at

    def is_name(self, at: int) -> bool:
        word = self.words[at]
        return (word.isidentifier() or word.startswith("operator")) and word not in self.keywords

    def parts(self, opening: int) -> list[tuple[int, int]]:
        """The first and last token of what is between the commas of a bracket."""
        words, partner, end = self.words, self.partner, self.partner.get(opening, opening)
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

    def closing_angle(self, at: int) -> int:
        """Zero if this `<` compares."""
        depth, words = 0, self.words
        for _ in range(MAX_TEMPLATE_TOKENS):
            word = words[at]
            if word in _ENDS_TEMPLATE or (word == "&&" and words[at + 1] not in (">", ",", ".")):
                break
            if not (depth := depth + (word == "<") - (word == ">")):
                return at
            at = self.partner.get(at, at) + 1
        return 0

    def opening_angle(self, closing: int) -> int:
        depth, at = 0, closing
        while at > max(PADDING, closing - MAX_TEMPLATE_TOKENS) and (word := self.words[at]) not in ";{}([":
            if not (depth := depth + (word == ">") - (word == "<")):
                return at if self.is_name(at - 1) and self.closing_angle(at) == closing else 0
            at = self.partner.get(at, at) - 1
        return 0

    def name(self, at: int, depth: int = 0) -> tuple[Expression, int, int]:
        """`a::b<c>`: its expression, its last identifier and the token after it."""
        words = self.words
        if not self.is_cpp:
            return words[at], at, at + 1
        found: Expression = (GLOBAL,) if words[at] == "::" else None
        at += words[at] == "::"
        for _ in range(MAX_PARTS):
            at += words[at] == "template"
            word = "~" + words[at := at + 1] if words[at] == "~" else words[at]
            found, last, at = (MEMBER, found, word) if found else word, at, at + 1
            if words[at] == "<" and (closing := self.closing_angle(at)):
                found, at = (APPLY, found, *self.type_arguments(at, closing, depth)), closing + 1
            if words[at] != "::" or not (self.is_name(at + 1) or words[at + 1] in ("~", "template")):
                break
            at += 1
        return found, last, at

    def type_arguments(self, at: int, closing: int, depth: int) -> list[Expression]:
        found = []
        while at < closing and depth < MAX_PARTS:
            argument, at = self.type(at + 1, depth + 1)
            found.append(argument)
            while at < closing and self.words[at] != ",":
                at = self.partner.get(at, at) + 1
        return found

    def type(self, at: int, depth: int = 0) -> tuple[Expression, int]:
        """A type with no declarator, as in a cast, and the token after it."""
        words, found = self.words, None
        for _ in range(MAX_PARTS):
            if (word := words[at]) in PRIMITIVES:
                found = FOREIGN, PRIMITIVES[word]
            elif word == "*" and found:
                found = self.pointer(found)
            elif found is None and word not in QUALIFIERS and word not in TAGS and (self.is_name(at) or word == "::"):
                found, _, at = self.name(at, depth)
                continue
            elif word not in QUALIFIERS and word not in TAGS and word not in ("&", "&&"):
                break
            at += 1
        return found, at

    def pointer(self, pointed: Expression) -> Expression:
        """C has no overloads and no `operator->`, so there a pointer is as good as what it points to."""
        return (POINTER, pointed) if self.is_cpp and pointed else pointed
