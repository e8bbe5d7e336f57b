# mypy: ignore-errors
"""Reads an expression backwards from its last token. A local variable is replaced by what is known of it."""

from satori.languages.c.tokens import ADDRESS, GLOBAL, MAX_PARTS, POINTED, POINTER, PRIMITIVES, Tokens
from satori.legacy.uses import APPLY, FOREIGN, INSTANCE, ITEM, MEMBER, SELF, TYPE_NAMED, Expression

CASTS = frozenset(("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"))

_LITERALS = {
    '""': (INSTANCE, (POINTER, (FOREIGN, "char"))),
    "'0'": (INSTANCE, (FOREIGN, "char")),
    **dict.fromkeys(("true", "false"), (INSTANCE, (FOREIGN, "bool"))),
    **dict.fromkeys(("nullptr", "NULL"), (INSTANCE, (POINTER, None))),
}
_NUMBER = (INSTANCE, (FOREIGN, "int"))


class Expressions(Tokens):
    def __init__(self, text: str, offset: int, is_cpp: bool) -> None:
        super().__init__(text, offset, is_cpp)
        self.locals: dict[str, Expression] = {}

    def ending_at(self, at: int, depth: int = 0) -> tuple[Expression, int]:
        """A name, a literal or a parenthesis with the members, calls and subscripts after it; and its first token."""
        word = self.words[at]
        if depth > MAX_PARTS:
            return None, at
        if self.is_name(at):
            return self._named(at, depth)
        if word == ">" and self.is_cpp and (opening := self.opening_angle(at)):
            generic, first = self._named(opening - 1, depth)
            return (APPLY, generic, *self.type_arguments(opening, at, depth)), first
        if word == "]" and at in self.partner:
            indexed, first = self.ending_at(self.partner[at] - 1, depth + 1)
            return (ITEM, indexed) if self.is_cpp and indexed else indexed, first
        if word == ")" and at in self.partner:
            return self._parenthesis(self.partner[at], at, depth)
        return _NUMBER if word[0].isdigit() else _LITERALS.get(word), at

    def _named(self, at: int, depth: int) -> tuple[Expression, int]:
        word, before = self.words[at], self.words[at - 1]
        if self.is_cpp and before in ("~", "template") and self.words[at - 2] in (".", "->", "::"):
            word, at, before = "~" * (before == "~") + word, at - 1, self.words[at - 2]
        if before in (".", "->"):
            owner, first = self.ending_at(at - 2, depth + 1)
            return (MEMBER, (POINTED, owner) if self.is_cpp and before == "->" and owner else owner, word), first
        if before == "::":
            if not (self.is_name(at - 2) or (self.words[at - 2] == ">" and self.opening_angle(at - 2))):
                return (MEMBER, (GLOBAL,), word), at - 1
            owner, first = self.ending_at(at - 2, depth + 1)
            return (MEMBER, (TYPE_NAMED, owner), word), first
        if self.is_cpp and word in ("this", "NULL"):
            return _LITERALS.get(word, (ADDRESS, (SELF,))), at
        return self.locals.get(word, word), at

    def _parenthesis(self, opening: int, closing: int, depth: int) -> tuple[Expression, int]:
        words = self.words
        angle = self.opening_angle(opening - 1) if words[opening - 1] == ">" and self.is_cpp else 0
        if angle and words[angle - 1] in CASTS:
            return (INSTANCE, self.type(angle + 1)[0]), angle - 1
        if words[opening - 1] in PRIMITIVES:
            return (INSTANCE, self.type(opening - 1)[0]), opening - 1
        if angle or self.is_name(opening - 1):
            return self.starts[closing] + 1, self.ending_at(opening - 1, depth + 1)[1]
        return self.value(opening + 1, closing - 1, depth + 1), opening

    def value(self, first: int, last: int, depth: int = 0) -> Expression:
        """Nothing is known of what has a binary operator. A conditional is taken for its last branch."""
        word = self.words[first]
        if first > last or depth > MAX_PARTS:
            return None
        if word in ("*", "&"):
            operand = self.value(first + 1, last, depth + 1)
            return (POINTED if word == "*" else ADDRESS, operand) if self.is_cpp and operand else operand
        if word == "new" and self.is_cpp:
            return INSTANCE, self.pointer(self.type(first + 1)[0])
        if word == "(" and (closing := self.partner.get(first, last)) < last:
            cast, after = self.type(first + 1)
            if after == closing and (self.is_name(closing + 1) or self.words[closing + 1] in ("(", "&")):
                return INSTANCE, cast
        found, start = self.ending_at(last, depth)
        return found if start == first or self.words[start - 1] == ":" else None

    def arguments(self, opening: int) -> list[Expression] | None:
        return [self.value(first, last) for first, last in self.parts(opening)] if self.is_cpp else None
