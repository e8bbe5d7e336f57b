"""What C and C++ add to the shared facts. The reader writes these, and the policy reads them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from msgspec import Struct

from satori.extract.expressions import OWN_TAGS, Expression, ExpressionWith, Node
from satori.extract.uses import OWN_FLAGS, Scope, Terms, Use

# Flags of a function. A macro that has a scope is a function too.
STATIC = OWN_FLAGS  # No other file can link to it.
PROTOTYPE = OWN_FLAGS << 1
VIRTUAL = OWN_FLAGS << 2
CONST = OWN_FLAGS << 3
EXPLICIT = OWN_FLAGS << 4
MACRO = OWN_FLAGS << 5
TAKES_ARGUMENTS = OWN_FLAGS << 6  # The macro has a list of parameters.

CONSTRUCTOR = "()"  # The name under which a class binds its constructors.

# A callback that is stored gets a second row, keyed by the field that holds it. C has no extensions to need this kind.
STORE = Use.EXTENDED

# A C++ module is imported under its name after this prefix. The file that declares it has a row with the same key.
NAMED_MODULE = "module "
INTERFACE = Use.EXTENDED

# The odds that an ordinary build compiles a piece of code.
CERTAIN = 1000
EVEN = CERTAIN // 2
RARE = CERTAIN // 10


class Pointer(Node, tag=OWN_TAGS, frozen=True):
    """The type `T*`."""

    to: Operand


class Dereference(Node, tag=OWN_TAGS + 1, frozen=True):
    """`*value`, which `value->member` also starts with."""

    of: Operand


class Address(Node, tag=OWN_TAGS + 2, frozen=True):
    """`&value`."""

    of: Operand


class GlobalNamespace(Node, tag=OWN_TAGS + 3, frozen=True):
    """The namespace that a leading `::` names."""


class Branch(Struct, array_like=True, gc=False):
    """The text that an `#if`, an `#elif` or an `#else` governs."""

    start: int
    end: int
    odds: int
    outer: int  # The number of the branch around it, counted from one. Zero is the whole file.


class FileFacts(Struct, array_like=True, gc=False, tag=0):
    """The `extra` of a file that has conditionals."""

    branches: list[Branch]  # In the order of their starts.


class Renaming(Struct, array_like=True, gc=False, tag=1):
    """The `extra` of a macro whose body is just another name."""

    to: str


class Specialization(Struct, array_like=True, gc=False, tag=2):
    """The `extra` of a class that specializes a template."""

    arguments: tuple[Operand, ...]


Kinds = Pointer | Dereference | Address | GlobalNamespace
Operand: TypeAlias = ExpressionWith[Kinds]
TERMS = Terms(expressions=Kinds, extra=FileFacts | Renaming | Specialization | None)


def branches_of(file: Scope) -> Sequence[Branch]:
    return file.extra.branches if type(file.extra) is FileFacts else ()


def renamed_to(macro: Scope) -> str:
    """Return `new` for `#define old new`, and the empty string for any other macro."""
    return macro.extra.to if type(macro.extra) is Renaming else ""


def specialized_for(scope: Scope) -> tuple[Expression, ...]:
    """Return the type arguments for which a class specializes a template, if it does."""
    return scope.extra.arguments if type(scope.extra) is Specialization else ()
