# mypy: ignore-errors
"""Reads the head of a declaration from tokens: a local's, a field's, a parameter's or a function's."""

from collections.abc import Container

from msgspec import Struct

from satori.languages.c.expressions import Expressions
from satori.languages.c.tokens import MAX_PARTS, PRIMITIVES, QUALIFIERS, TAGS
from satori.legacy.uses import FOREIGN, FUNCTION_TYPE, Expression

_INDIRECT = frozenset(("*", "&", "&&"))


class Head(Struct, gc=False):
    base: Expression  # The type that all its declarators share.
    type: Expression
    type_at: int  # The last identifier of `base`.
    name: int  # Zero if it has none.
    after: int


class Declarations(Expressions):
    named: Container[int] = ()  # The offsets of the names that the outline has.

    def body_type(self, opening: int) -> Expression:
        """The type whose body this `{` opens, if the outline has it."""
        return None

    def head(self, at: int) -> Head | None:
        """Of several words the last is the name, and the type is the last before it that is no macro."""
        words = self.words
        base: Expression = None
        pending: Expression = None  # The latest word: the name, unless another follows.
        pointers = type_at = name = 0
        for _ in range(MAX_PARTS * 2):
            word = words[at]
            if word in QUALIFIERS:
                at += 1
                continue
            is_word = self.is_name(at) or (word == "::" and self.is_cpp)
            if not is_word and not (word in _INDIRECT and (base or pending)):
                break
            if name and (base is None or not (pointers or is_macro(words[name]))):
                base, type_at = pending, name
            name = 0
            if not is_word:
                pointers, at = pointers + (word == "*"), at + 1
            elif word in PRIMITIVES:
                base, at = (FOREIGN, PRIMITIVES[word]), at + 1
            elif word in TAGS or (word == "class" and self.is_cpp):
                base, type_at, at = self._tagged(at)
            else:
                pending, name, at = self.name(at)
                if self.starts[name] in self.named:
                    break
        if name and base is None:
            base, type_at, name = pending, name, 0
        if base is None:
            return None
        declared = base
        for _ in range(pointers):
            declared = self.pointer(declared)
        if not name and (name := self.pointer_to_function(at)):
            return Head(base, (FOREIGN, FUNCTION_TYPE, declared), type_at, name, self.partner[at] + 1)
        return Head(base, self.pointer(declared) if words[at] == "[" else declared, type_at, name, at)

    def _tagged(self, at: int) -> tuple[Expression, int, int]:
        found, last, at = self.name(at + 1) if self.is_name(at + 1) else (None, at, at + 1)
        if self.words[at] == "{" and at in self.partner:
            return self.body_type(at) or (FOREIGN, "int"), last, self.partner[at] + 1
        return found, last, at

    def pointer_to_function(self, opening: int) -> int:
        """The name in `(*name)(`, `(CALLBACK *name)(` or `(*name[2])(`; else zero."""
        words, closing = self.words, self.partner.get(opening)
        if words[opening] != "(" or closing is None or words[closing + 1] != "(":
            return 0
        name = self.partner.get(closing - 1, closing) - 1 if words[closing - 1] == "]" else closing - 1
        is_pointer = words[name - 1] in ("*", "const") and name - opening < 6
        return name if is_pointer and self.is_name(name) else 0

    def next_declarator(self, head: Head) -> Head | None:
        """The `*b` of `int a = 1, *b;`."""
        words, at = self.words, self.statement_end(head.after)
        if words[at] != ",":
            return None
        declared, at = head.base, at + 1
        while words[at] in _INDIRECT:
            declared, at = self.pointer(head.base) if words[at] == "*" else declared, at + 1
        is_declarator = self.is_name(at) and words[at + 1] in "=,;[({:"
        return Head(head.base, declared, head.type_at, at, at + 1) if is_declarator else None

    def statement_end(self, at: int) -> int:
        """The first `;`, `,` or closing bracket that is not nested."""
        while (word := self.words[at]) not in ",;)}]":
            if word == "<" and self.is_cpp:
                at = self.closing_angle(at) or at
            at = self.partner.get(at, at) + 1
        return at


def is_macro(word: str) -> bool:
    return (word.isupper() and len(word) > 2) or word.startswith("__")
