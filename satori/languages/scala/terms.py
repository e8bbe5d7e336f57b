"""What Scala adds to the shared facts. The reader writes these, and the policy reads them."""

from __future__ import annotations

from typing import TypeAlias

from satori.extract.expressions import OWN_TAGS, ExpressionWith, Node
from satori.extract.uses import CALLEE, OWN_FLAGS, VALUE, Terms

TERM = VALUE | CALLEE  # Methods, values and objects share one name space, and types have the other.

# Flags of a scope. It also has those of Java's that apply, since Java's policy reads them.
OBJECT = OWN_FLAGS << 8  # It is the class of a singleton, so naming it gives the instance.
CASE = OWN_FLAGS << 9
ENUM = OWN_FLAGS << 10
ALIAS = OWN_FLAGS << 11  # It is a `type` definition, whose scope `returns` a value of what it stands for.
PARAMETERLESS = OWN_FLAGS << 12  # It is a method with no list of explicit parameters, not even an empty one.
LAMBDA = OWN_FLAGS << 13
EXTENDS = OWN_FLAGS << 14  # It is an extension method, whose first parameter takes the receiver.

# A method's later parameter lists are part of its result, as function types. This is the type of an `implicit` list.
IMPLICIT_LIST = "?->"

SPREAD = "_*"  # The type of a sequence that is passed as repeated arguments.

WILDCARD = "_"  # A scope binds its wildcard imports and exports to this name.

# Keys of rows, which no name can be.
CONVERSIONS = "implicit "  # Of the EXTENDED row in each implicit class and implicit method.
RENAMED = " as "  # Of the EXTENDED row of each import that renames. Its argument is the new name.
CALLED = "(_)"  # Of the EXTENDED row whose arguments are the names that a file follows with a list.
APPLIED = "()"  # Of the ALIAS row of each member whose value may have an `apply` or an `unapply`.


def package_key(package: str) -> str:
    """Return the key of the EXTENDED row in each file that is in this package, or in one below it."""
    return f"package {package}"


def package_object_key(package: str) -> str:
    """Return the key of the EXTENDED row in a package's object, and in a file that exports all of something to it."""
    return f"package object {package}"


class Local(Node, tag=OWN_TAGS, frozen=True):
    """A parameter or a variable, which the reader has already found. It means the same wherever it is evaluated."""

    scope: int
    name: str
    at: int  # That of its binding.


class Applied(Node, tag=OWN_TAGS + 1, frozen=True):
    """A value whose `apply` or `unapply` is called without being named. A method may still wait for arguments."""

    value: Operand


class Branches(Node, tag=OWN_TAGS + 2, frozen=True):
    """The result of `if`, `match` or `try`, which has the nearest type that all the branches have."""

    options: tuple[Operand, ...]


class Expected(Node, tag=OWN_TAGS + 3, frozen=True):
    """A value of the type that a call takes as an argument."""

    call: int
    position: int


class LambdaParameter(Node, tag=OWN_TAGS + 4, frozen=True):
    """A parameter that does not declare its type."""

    target: Operand  # A value of the function type that is expected.
    position: int
    count: int  # How many the lambda has, or 0 if that is not known. The cases of `{ case ... }` match them as one.


class Extracted(Node, tag=OWN_TAGS + 5, frozen=True):
    """What a pattern such as `Some(x)` gives one of its parts. Position -1 is the whole, as in `x @ Some(_)`."""

    call: int  # Its site's one argument is the value that is matched.
    position: int
    count: int


class Yielded(Node, tag=OWN_TAGS + 6, frozen=True):
    """The result of `for` with `yield`."""

    first: Operand  # What its first generator draws from.
    body: Operand


class Wildcard(Node, tag=OWN_TAGS + 7, frozen=True):
    """The owner whose members a wildcard imports or exports."""

    owner: Operand
    hidden: tuple[str, ...]


class Qualified(Node, tag=OWN_TAGS + 8, frozen=True):
    """`A.this`, `A.super` or `super[B]`."""

    outer: str
    is_super: bool
    base: str = ""


Kinds = Local | Applied | Branches | Expected | LambdaParameter | Extracted | Yielded | Wildcard | Qualified
Operand: TypeAlias = ExpressionWith[Kinds]
# The scope of a file, of a package in braces and of a package object has the package's name as its `extra`, and
# the packages that it opens as its `wildcards`. A class's `subject` is its self type.
TERMS = Terms(expressions=Kinds, extra=str | None)
