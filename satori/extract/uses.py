"""What one file binds and uses, in terms that every language shares. Positions are offsets into its text.

Nothing here is resolved: `satori.graph` does that when it is asked, so no other file's edit changes these facts.
"""

from enum import IntEnum
from typing import Any
from zlib import crc32

from msgspec import Struct

END = 2**31 - 1  # A position past any text.

# An expression is None if nothing is known of it; a string for a name; an integer for the result of the call that ends
# at that position; or else a sequence of one of the operators below and its operands.
Expression = Any

MEMBER = 0  # owner, name
DEFINITION = 1  # the number of a scope of this file
IMPORT = 2  # the module, as it is written
EITHER = 3  # any of several expressions
FIRST = 4  # the first of several expressions of which something is known
APPLY = 5  # a generic type or function, and its type arguments
TYPE_NAMED = 6  # an expression that is read as a type although it stands among values, as `A` in `A::new`
SELF_TYPE = 7  # the type around this place
SELF = 8  # an instance of that
SUPER = 9  # the same, seen from its bases
INSTANCE = 10  # a value of this type
FOREIGN = 11  # the name of a built-in type, and values for its type arguments: a literal, or the type of one
ELEMENT = 12  # what iterating over this gives
ITEM = 13  # what indexing this gives
NTH = 14  # a tuple, and a position in it
AWAIT = 15
CALLBACK_PARAMETER = 16  # the end of a call, the position of a function among its arguments, and of a parameter of that
GUESS = 17  # an expression that is only good evidence, as a parameter's default is
OWN_OPERATORS = 32  # A language numbers its own from here.

# Names for FOREIGN that mean the same everywhere.
TUPLE = "()"
FUNCTION_TYPE = "->"  # Its result, then its parameters.

# The spaces in which a name is bound or looked up.
VALUE, TYPE, CALLEE = 1, 2, 4
ANY = VALUE | TYPE | CALLEE

# Kinds of scope. An extension adds members to a type that is defined elsewhere, as Rust's `impl` does.
MODULE, CLASS, FUNCTION, EXTENSION = range(4)

# Flags of a scope.
GETTER = 1  # Naming it gives its result.
VARIADIC = 2
FINAL = 4  # Nothing overrides it.
OWN_FLAGS = 256  # A language numbers its own from here.


class Use(IntEnum):
    """What a row is. Stored: append only."""

    SCOPE = 0
    CALL = 1
    NEW = 2  # A call whose callee is a type.
    PASS = 3  # A name that is handed on, and is a callback if it is a function.
    IMPORT = 4
    BASE = 5  # Its scope inherits from it.
    EXTENDED = 6  # Its scope is an extension of it.
    ALIAS = 7  # It is keyed by one name, and its expression is another that may stand for the same thing.
    INSERTED = 8  # Its expression is text that was read as if the file had it. Every other offset counts that text.
    UNREAD = 9  # A name in a part of the file that could not be read. It may be a reference.
    UNEXPANDED = 10  # A name in what a macro makes here, which did not parse. It may be a definition.


class Binding(Struct, array_like=True, gc=False, omit_defaults=True):
    value: Expression
    at: int  # Its value is read as if it stood here.
    start: int  # It is seen from here. Of the bindings seen at a place, those that start last hide the others.
    end: int = END
    assigned: bool = False  # Past `end` it is not gone, but one possibility beside earlier ones: its branch is over.
    symbol: int = -1  # The field or constant that it is.
    spaces: int = ANY
    scope: int = -1  # Where its value is read, if not in the scope that holds it: `self.x = y` is written in a method.


class Scope(Struct, array_like=True, gc=False, omit_defaults=True):
    kind: int
    parent: int
    start: int  # Before this, as in its bases or its parameters' defaults, only its generics are seen.
    end: int
    name: str = ""
    names: dict[str, list[Binding]] = {}
    flags: int = 0
    results: list[tuple[int, Expression]] = []  # What it returns, and where.
    returns: Expression = None  # A value of its declared result type. It wins over `results`.
    bases: list[Expression] = []
    parameters: list[Expression] = []  # A value of each one's type, if the language has overloads or generics.
    required: int = 0  # How many of them have no default.
    generics: dict[str, Expression] = {}  # Its type parameters, each with a value of its bound.
    wildcards: list[Expression] = []  # Modules or types whose members it imports.
    subject: Expression = None  # The type that an extension extends.
    extra: Any = None  # The language's own.


class Reference(Struct, array_like=True, gc=False):
    scope: int
    at: int  # Within its name.
    expression: Expression
    arguments: list[Expression] | None = None  # None if they are not recorded.


class Uses(Struct, array_like=True, gc=False):
    """A file's scopes and then its references, as the buffers of the columns in which they are stored."""

    keys: bytes = b""  # `use_key` of the name by which it is found.
    kinds: bytes = b""
    ends: bytes = b""
    owners: bytes = b""  # A scope's own symbol; the innermost symbol around a reference.
    sizes: bytes = b""
    bodies: bytes = b""  # Each a Scope or a Reference, in MessagePack.


Insertion = tuple[int, bytes]  # An offset in the file, and text with no line end.


def with_insertions(text: bytes, insertions: list[Insertion]) -> bytes:
    parts: list[bytes] = []
    done = 0
    for at, inserted in insertions:
        parts += text[done:at], inserted
        done = at
    return b"".join((*parts, text[done:])) if parts else text


def use_key(name: str) -> int:
    return crc32(name.encode(errors="replace"))


def last_name(expression: Expression) -> str:
    """`c` for `c`, `a.b.c` and `a.c<T>`; else empty."""
    while expression.__class__ is not str:
        if not expression or expression.__class__ is int:
            return ""
        if expression[0] == MEMBER:
            return str(expression[2])
        if expression[0] not in (APPLY, TYPE_NAMED):
            return ""
        expression = expression[1]
    return expression
