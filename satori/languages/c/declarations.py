"""Reads the head of a declaration from tokens: a local's, a field's, a parameter's or a function's."""

from collections.abc import Container, Mapping

from msgspec import Struct

from satori.extract.expressions import FUNCTION_TYPE, Builtin, Defined, Expression
from satori.languages.c.tokens import INT, MAX_PARTS, PRIMITIVES, QUALIFIERS, TAGS, Tokens

_INDIRECT = frozenset(("*", "&", "&&"))
_PUNCTUATION = frozenset("*(),;=[")


class Body(Struct, gc=False):
    """The braces of a type or a namespace that the grammar has found."""

    scope: int
    name_start: int  # The offset of its name, or of the `{` if it has none.


class Head(Struct, gc=False):
    """A declaration up to its name. The numbers are positions of tokens."""

    base: Expression  # The type that all its declarators share.
    type: Expression
    type_at: int  # The last identifier of `base`.
    name: int  # Zero if it has none.
    after: int


class Declarations:
    def __init__(self, tokens: Tokens, outlined: Container[int], bodies: Mapping[int, Body]) -> None:
        self._tokens = tokens
        self.outlined = outlined  # The offsets of the names that the outline has.
        self._bodies = bodies  # By the offset of the `{`.

    def head(self, at: int) -> Head | None:
        """Read a head. Of several words the last is the name, and the type is the last before it that is no macro."""
        tokens = self._tokens
        words = tokens.words
        base: Expression = None
        pending: Expression = None  # The latest word, which is the name unless another follows.
        pointers = type_at = name = 0
        for _ in range(MAX_PARTS * 2):
            word = words[at]
            if word in QUALIFIERS:
                at += 1
                continue
            is_word = word not in _PUNCTUATION and (tokens.is_name(at) or (word == "::" and tokens.is_cpp))
            if not is_word and not (word in _INDIRECT and (base or pending)):
                break
            if name and (base is None or not (pointers or is_macro(words[name]))):
                base, type_at = pending, name
            name = 0
            if not is_word:
                if word == "*":
                    pointers += 1
                at += 1
            elif word in PRIMITIVES:
                base = PRIMITIVES[word]
                at += 1
            elif word in TAGS or (word == "class" and tokens.is_cpp):
                base, type_at, at = self._tagged(at)
            else:
                pending, name, at = tokens.name(at)
                if tokens.starts[name] in self.outlined:
                    break
        if name and base is None:
            base, type_at = pending, name
            name = 0
        if base is None:
            return None
        declared: Expression = base
        for _ in range(pointers):
            declared = tokens.pointer(declared)
        if not name and words[at] == "(" and (name := self.pointer_to_function(at)):
            return Head(base, Builtin(FUNCTION_TYPE, (declared,)), type_at, name, tokens.partner[at] + 1)
        return Head(base, tokens.pointer(declared) if words[at] == "[" else declared, type_at, name, at)

    def _tagged(self, at: int) -> tuple[Expression, int, int]:
        """Read `struct name`, with any body. Return the type, its last identifier and the token after it."""
        tokens = self._tokens
        found, last, at = tokens.name(at + 1) if tokens.is_name(at + 1) else (None, at, at + 1)
        if tokens.words[at] == "{" and at in tokens.partner:
            body = self._bodies.get(tokens.starts[at])
            return Defined(body.scope) if body else INT, last, tokens.partner[at] + 1
        return found, last, at

    def pointer_to_function(self, opening: int) -> int:
        """Find the name in `(*name)(`, `(CALLBACK *name)(` or `(*name[2])(`. Return zero for anything else."""
        tokens = self._tokens
        words = tokens.words
        closing = tokens.partner.get(opening)
        if words[opening] != "(" or closing is None or words[closing + 1] != "(":
            return 0
        name = tokens.partner.get(closing - 1, closing) - 1 if words[closing - 1] == "]" else closing - 1
        is_pointer = words[name - 1] in ("*", "const") and name - opening < 6
        return name if is_pointer and tokens.is_name(name) else 0

    def next_declarator(self, head: Head) -> Head | None:
        """Read the `*b` of `int a = 1, *b;`, given the head of `a`."""
        tokens = self._tokens
        words = tokens.words
        at = tokens.statement_end(head.after)
        if words[at] != ",":
            return None
        declared = head.base
        at += 1
        while words[at] in _INDIRECT:
            if words[at] == "*":
                declared = tokens.pointer(head.base)
            at += 1
        is_declarator = tokens.is_name(at) and words[at + 1] in "=,;[({:"
        return Head(head.base, declared, head.type_at, at, at + 1) if is_declarator else None


def is_macro(word: str) -> bool:
    """Tell whether a word is spelled as macros usually are."""
    return (word.isupper() and len(word) > 2) or word.startswith("__")
