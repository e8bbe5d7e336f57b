"""Reads an expression backwards from its last token. A local variable is replaced by what is known of it."""

from satori.extract.expressions import SELF, Apply, Expression, InstanceOf, Item, Member, TypeNamed
from satori.languages.c.terms import Address, Dereference, Pointer
from satori.languages.c.tokens import GLOBAL, INT, MAX_PARTS, PRIMITIVES, Tokens

CASTS = frozenset(("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"))

_THIS = Address(SELF)
_NULL = InstanceOf(Pointer(None))
_NUMBER = InstanceOf(INT)
_LITERALS = {
    '""': InstanceOf(Pointer(PRIMITIVES["char"])),
    "'0'": InstanceOf(PRIMITIVES["char"]),
    "true": InstanceOf(PRIMITIVES["bool"]),
    "false": InstanceOf(PRIMITIVES["bool"]),
    "nullptr": _NULL,
    "NULL": _NULL,
}


class Expressions:
    def __init__(self, tokens: Tokens, local_values: dict[str, Expression]) -> None:
        self._tokens = tokens
        self._locals = local_values  # Its owner keeps it up to date.

    def arguments(self, opening: int) -> list[Expression] | None:
        """Read the arguments of a call. C has no overloads to choose among, so it records none."""
        if not self._tokens.is_cpp:
            return None
        return [self.value(first, last) for first, last in self._tokens.parts(opening)]

    def value(self, first: int, last: int, depth: int = 0) -> Expression:
        """Read a run of tokens. One with a binary operator is unknown, and a conditional is its last branch."""
        if first > last or depth > MAX_PARTS:
            return None
        tokens = self._tokens
        words = tokens.words
        word = words[first]
        if word in ("*", "&"):
            operand = self.value(first + 1, last, depth + 1)
            if not (tokens.is_cpp and operand):
                return operand
            return Dereference(operand) if word == "*" else Address(operand)
        if word == "new" and tokens.is_cpp:
            return InstanceOf(tokens.pointer(tokens.type(first + 1)[0]))
        if word == "(" and (closing := tokens.partner.get(first, last)) < last:
            cast, after = tokens.type(first + 1)
            if after == closing and (tokens.is_name(closing + 1) or words[closing + 1] in ("(", "&")):
                return InstanceOf(cast)
        found, start = self.ending_at(last, depth)
        return found if start == first or words[start - 1] == ":" else None

    def ending_at(self, at: int, depth: int = 0) -> tuple[Expression, int]:
        """Read the chain of members, calls and subscripts that ends at a token. Also return its first token."""
        if depth > MAX_PARTS:
            return None, at
        tokens = self._tokens
        if tokens.is_name(at):
            return self._named(at, depth)
        word = tokens.words[at]
        if word == ">" and tokens.is_cpp and (opening := tokens.opening_angle(at)):
            generic, first = self._named(opening - 1, depth)
            return Apply(generic, tokens.type_arguments(opening, at, depth)), first
        if word == "]" and at in tokens.partner:
            indexed, first = self.ending_at(tokens.partner[at] - 1, depth + 1)
            return Item(indexed) if tokens.is_cpp and indexed else indexed, first
        if word == ")" and at in tokens.partner:
            return self._parenthesis(tokens.partner[at], at, depth)
        return _NUMBER if word[0].isdigit() else _LITERALS.get(word), at

    def _named(self, at: int, depth: int) -> tuple[Expression, int]:
        tokens = self._tokens
        words = tokens.words
        word, before = words[at], words[at - 1]
        if tokens.is_cpp and before in ("~", "template") and words[at - 2] in (".", "->", "::"):
            if before == "~":
                word = f"~{word}"
            at -= 1
            before = words[at - 1]
        if before in (".", "->"):
            owner, first = self.ending_at(at - 2, depth + 1)
            if tokens.is_cpp and before == "->" and owner:
                owner = Dereference(owner)
            return Member(owner, word), first
        if before == "::":
            if not (tokens.is_name(at - 2) or (words[at - 2] == ">" and tokens.opening_angle(at - 2))):
                return Member(GLOBAL, word), at - 1
            owner, first = self.ending_at(at - 2, depth + 1)
            return Member(TypeNamed(owner), word), first
        if tokens.is_cpp and word in ("this", "NULL"):
            return _THIS if word == "this" else _NULL, at
        return self._locals.get(word, word), at

    def _parenthesis(self, opening: int, closing: int, depth: int) -> tuple[Expression, int]:
        """Read a cast, a call or a value in parentheses."""
        tokens = self._tokens
        before = tokens.words[opening - 1]
        angle = tokens.opening_angle(opening - 1) if before == ">" and tokens.is_cpp else 0
        if angle and tokens.words[angle - 1] in CASTS:
            return InstanceOf(tokens.type(angle + 1)[0]), angle - 1
        if before == "auto":  # It makes a copy.
            return self.value(opening + 1, closing - 1, depth + 1), opening - 1
        if before in PRIMITIVES:
            return InstanceOf(tokens.type(opening - 1)[0]), opening - 1
        if angle or tokens.is_name(opening - 1):
            return tokens.starts[closing] + 1, self.ending_at(opening - 1, depth + 1)[1]
        return self.value(opening + 1, closing - 1, depth + 1), opening
