"""What Swift adds to the shared facts. The reader writes these, and the policy reads them."""

from __future__ import annotations

from typing import TypeAlias

from satori.extract.expressions import OWN_TAGS, ExpressionWith, Node
from satori.extract.uses import ANY, OWN_FLAGS, Scope, Terms

# Flags of a scope.
PROTOCOL = OWN_FLAGS
ENUM = OWN_FLAGS << 1
ALIAS = OWN_FLAGS << 2  # It holds the type parameters of a `typealias`.
CLOSURE = OWN_FLAGS << 3
ASYNC = OWN_FLAGS << 4
ON_TYPE = OWN_FLAGS << 5  # It is `static` or `class`, or an enum's case.
DISFAVOURED = OWN_FLAGS << 6  # It is marked `@_disfavoredOverload`, or as unavailable.
ANY_PARAMETERS = OWN_FLAGS << 7  # A closure that does not list its parameters.

# A binding has these beside its spaces, so that a property needs no scope to hold them.
PRIVATE = ANY + 1  # Only its file sees it.
PUBLIC = PRIVATE << 1  # Other modules see it.
STATIC = PRIVATE << 2
CALLABLE = PRIVATE << 3  # It is declared with parameters, so that a call of it has labels.
DECLARED_OPTIONAL = PRIVATE << 4  # Its type is written with a `?`.

# Traits of a parameter.
HAS_DEFAULT = 1
COLLECTS = 2  # It is variadic.
TAKES_CLOSURE = 4
IS_OPTIONAL = 8

INIT = "init"
SUBSCRIPT = "subscript"
TRAILING = "{}"  # The label of a trailing closure that has none.
SLICE = "[..]"  # The member that a range in brackets gives.
NIL = "nil"
UNWRAPPED = "!"  # It stands before a name that is bound by `if let name`, which otherwise means what it meant.
REEXPORT = "@_exported"  # The key of such an import's second reference.
RESULT = "-> result"  # The key of a reference to the type that is expected of the call which ends at its place.
TESTABLE = "@testable "  # It stands before the name of a module that is imported so.


class TypeOf(Node, tag=OWN_TAGS, frozen=True):
    """The type of a value. `.name` is a member of the type of the value that is expected there."""

    value: Operand


class Expected(Node, tag=OWN_TAGS + 1, frozen=True):
    """A value of the type that a call wants for one of its arguments."""

    call: int  # Where the call ends.
    position: int


class ClosureParameter(Node, tag=OWN_TAGS + 2, frozen=True):
    """A parameter of a closure, given a value of the function type that is expected of it."""

    expected: Operand
    position: int
    is_one_of_several: bool  # If the type has only one, the closure takes that tuple apart.


class ResultOf(Node, tag=OWN_TAGS + 3, frozen=True):
    """What calling a value that has no name gives."""

    function: Operand


class Payload(Node, tag=OWN_TAGS + 4, frozen=True):
    """An associated value of an enum's case, which a pattern takes out."""

    of: Operand
    case: str
    position: int


class Mutable(Node, tag=OWN_TAGS + 5, frozen=True):
    """A `var`, which has the type of its first value, and may be given any other value of that type."""

    first: Operand


class Shorthand(Node, tag=OWN_TAGS + 6, frozen=True):
    """An argument that starts with `.name`. It has no type until the overload is chosen."""

    name: str


Kinds = TypeOf | Expected | ClosureParameter | ResultOf | Payload | Mutable | Shorthand
Operand: TypeAlias = ExpressionWith[Kinds]
TERMS = Terms(expressions=Kinds, extra=list[int] | None)


def traits(function: Scope) -> list[int]:
    """Return the traits of each of a function's parameters."""
    return function.extra or []


def tuple_name(labels: list[str]) -> str:
    """Return the name of a tuple's type, which holds the labels of its elements."""
    return f"({','.join(labels)})" if any(labels) else "()"


def tuple_labels(name: str) -> list[str]:
    return name[1:-1].split(",")
