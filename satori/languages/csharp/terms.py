"""What C# adds to the shared facts. The reader writes these, and the policy reads them."""

from __future__ import annotations

from typing import TypeAlias

from satori.extract.expressions import OWN_TAGS, ExpressionWith, Node
from satori.extract.uses import OWN_FLAGS, Scope, Terms

# Flags of a type or a function.
PARTIAL = OWN_FLAGS
INTERFACE = OWN_FLAGS << 1
PRIVATE = OWN_FLAGS << 2  # A method that only its type sees, or a type that only its file sees.
OVERRIDE = OWN_FLAGS << 3  # It says `override`, or implements an interface's method explicitly.
EXTENDS = OWN_FLAGS << 4  # An extension method.
CONVERTS = OWN_FLAGS << 5  # A type that declares an implicit conversion.
VALUE_TYPE = OWN_FLAGS << 6
STATIC = OWN_FLAGS << 7
CONDITIONAL = OWN_FLAGS << 8  # An extension method under an `#if`.
EXPRESSION_BODY = OWN_FLAGS << 9  # A lambda that may be given to a delegate with a result or without.
ANY_PARAMETERS = OWN_FLAGS << 10  # `delegate { }`, which may be given to a delegate with any parameters.
INTERNAL = OWN_FLAGS << 11  # Only its assembly and the friends of that see it.
ON_TYPE = OWN_FLAGS << 12  # A static member of an extension block.
BODILESS = OWN_FLAGS << 13  # The part of a partial method or constructor that only declares it.

# Names of members and types that the source does not spell.
CONSTRUCTOR = ".ctor"
INDEXER = "this[]"
INVOKE = "Invoke"
ARRAY = "[]"
NULL = "null"
COLLECTION = "[..]"  # A collection expression, which has the type that is expected of it.

# Keys of references.
GLOBAL_USING = "global using"  # Its one argument is its alias, `static`, or else the empty string.
EXTENSION_PROPERTY = "extension property"  # Its expression is the property's name.
FRIEND = "internals visible to"  # Its expression is what the attribute names.
PROGRAM_DIRECTIVE = "#:"  # Its expression is the rest of the line.
UNNAMED_TYPE = "new"  # A construction whose file does not say which type it makes.

# For these, `T?` is recorded as another type than `T`, since an overload may tell them apart.
COMMON_VALUE_TYPES = frozenset(
    ("bool", "byte", "sbyte", "char", "short", "ushort", "int", "uint", "long", "ulong", "float", "double", "decimal",
     "DateTime", "DateTimeOffset", "TimeSpan", "Guid")
)  # fmt: skip


class Arithmetic(Node, tag=OWN_TAGS, frozen=True):
    """The result of an operator such as `+`."""

    left: Operand
    right: Operand


class LabelledTuple(Node, tag=OWN_TAGS + 1, frozen=True):
    """A value of a tuple type, whose elements may have names."""

    elements: tuple[Operand, ...]
    labels: str  # With spaces between them, and `_` for an element that has none.


class OutArgument(Node, tag=OWN_TAGS + 2, frozen=True):
    """What a call puts in an `out` variable."""

    call: int  # Where the call ends.
    position: int


class TypeOf(Node, tag=OWN_TAGS + 3, frozen=True):
    """The type of a value, which `new()` makes when it is assigned to that value."""

    value: Operand


class BaseClass(Node, tag=OWN_TAGS + 4, frozen=True):
    """The class from which the type around this place inherits."""


class DelegateParameter(Node, tag=OWN_TAGS + 5, frozen=True):
    """A parameter of a lambda that is assigned to a delegate."""

    delegate: Operand
    position: int


class ExpectedArgument(Node, tag=OWN_TAGS + 6, frozen=True):
    """A value of the type that a method of the repository takes at a position."""

    call: int  # Where the call ends.
    position: int


class Reassigned(Node, tag=OWN_TAGS + 7, frozen=True):
    """A `var` that is assigned again. It keeps the type of its first value, but may hold any other of that type."""

    first: Operand


Kinds = (
    Arithmetic | LabelledTuple | OutArgument | TypeOf | BaseClass | DelegateParameter | ExpectedArgument | Reassigned
)
Operand: TypeAlias = ExpressionWith[Kinds]
TERMS = Terms(expressions=Kinds, extra=list[str] | None)


def usings(scope: Scope) -> list[str]:
    """Return the namespaces that a file or a namespace uses, as they are written."""
    return scope.extra or []


def with_arity(name: str, count: int) -> str:
    """Add the number of its type parameters to a type's name, since `List` and `List<T>` are different types."""
    return f"{name}`{count}" if count else name


def namespace_key(name: str) -> str:
    """Return the key of a namespace's declarations, and of the usings that may mean it."""
    return f"namespace {name.rpartition('.')[2]}"
