"""What one file binds and uses, in terms that every language shares. Positions are offsets into its text.

Nothing here is resolved: `satori.graph` does that when it is asked, so no other file's edit changes these facts.
"""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar
from zlib import crc32

from msgspec import Struct

from satori.extract.expressions import Expression, HoldsExpressions, Own

END = 2**31 - 1  # A position past any text.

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
    """The kind of a row. The numbers are stored, so new kinds go at the end."""

    SCOPE = 0
    CALL = 1
    NEW = 2  # A call whose callee is a type.
    PASS = 3  # A name that is handed on, and is a callback if it is a function.
    IMPORT = 4  # With an empty list of arguments, it is only implied by other code, as by an autoloaded name.
    BASE = 5  # Its scope inherits from it.
    EXTENDED = 6  # Its scope is an extension of it.
    ALIAS = 7  # It is keyed by one name, and its expression is another that may stand for the same thing.
    INSERTED = 8  # Its expression is text that was read as if the file had it. Every other offset counts that text.
    UNREAD = 9  # A name in a part of the file that could not be read. It may be a reference.
    UNEXPANDED = 10  # A name in what a macro makes here, which did not parse. It may be a definition.
    ROUTES = 11  # Its expression is the file's `RouteFacts`, in JSON.
    HANDLER = 12  # Its owner is a route. Its arguments are the positions of that and of the handler in those facts.
    KEPT = 13  # A name whose value is returned or stored. It makes no edge, but unseen code may call it.
    WRITE = 14  # A `Member` that is assigned what may be a function, which is its only argument.


class Binding(Struct, HoldsExpressions, array_like=True, gc=False, omit_defaults=True):
    """One value that a name is given in a scope."""

    value: Expression
    at: int  # Its value is read as if it stood here.
    start: int  # It is seen from here. Of the bindings seen at a place, those that start last hide the others.
    end: int = END
    assigned: bool = False  # Past `end` it is not gone, but one possibility beside earlier ones: its branch is over.
    symbol: int = -1  # The field or constant that it is.
    spaces: int = ANY
    scope: int = -1  # Where its value is read, if not in the scope that holds it: `self.x = y` is written in a method.


# As with expressions, only a decoder sees that a scope is generic in what a language adds.
if TYPE_CHECKING:
    _Binding: TypeAlias = Binding
    _Extra: TypeAlias = Any
    _HoldsExtra = HoldsExpressions
else:
    _Binding = Binding[Own]
    _Extra = TypeVar("_Extra")
    _HoldsExtra = Generic[Own, _Extra]


class Scope(Struct, _HoldsExtra, array_like=True, gc=False, omit_defaults=True):
    """A module, a type, a function or an extension, with the names that it binds."""

    kind: int
    parent: int
    start: int  # Before this, as in its bases or its parameters' defaults, only its generics are seen.
    end: int
    name: str = ""
    names: dict[str, list[_Binding]] = {}
    flags: int = 0
    results: list[tuple[int, Expression]] = []  # What it returns, and where.
    returns: Expression = None  # A value of its declared result type. It wins over `results`.
    bases: list[Expression] = []
    parameters: list[Expression] = []  # A value of each one's type, if the language has overloads or generics.
    required: int = 0  # How many of them have no default.
    generics: dict[str, Expression] = {}  # Its type parameters, each with a value of its bound.
    wildcards: list[Expression] = []  # Modules or types whose members it imports.
    subject: Expression = None  # The type that an extension extends.
    extra: _Extra = None  # What else the language records, of the type that its `Terms` name.
    labels: list[str] = []  # The names of its parameters, if arguments may name them.


class Reference(Struct, HoldsExpressions, array_like=True, gc=False):
    """A place where a name is used."""

    scope: int
    at: int  # Within its name.
    expression: Expression
    arguments: list[Expression] | None = None  # None if they are not recorded.


class Terms(Struct, frozen=True):
    """The types that a language adds to its facts, which are decoded with them."""

    expressions: Any = None  # The union of its own kinds of expression.
    extra: Any = Any  # The type of `Scope.extra`, with None. It must be given if that holds expressions or records.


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
