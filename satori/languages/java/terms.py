"""What Java adds to the shared facts. The reader writes these, and the policy reads them."""

from __future__ import annotations

from typing import Any, TypeAlias

from msgspec import Struct

from satori.extract.expressions import OWN_TAGS, ExpressionWith, Node
from satori.extract.uses import OWN_FLAGS, Terms

# Flags of a scope.
STATIC = OWN_FLAGS
PRIVATE = OWN_FLAGS << 1
LEAVES_PACKAGE = OWN_FLAGS << 2  # It is public or protected.
ABSTRACT = OWN_FLAGS << 3  # It is a method with no body.
INTERFACE = OWN_FLAGS << 4

# Names of built-in types.
ARRAY = "[]"
NULL = "null"

CONSTRUCTOR = "new"  # A class binds its constructors to this name, which no method can have.

# Keys of EXTENDED references, by which all such places are found.
MODULE_KEY = "module {}"  # With a module's name. Its expression is what importing that module imports.
LOMBOK_CLASS = "lombok class"
LOMBOK_PREFIX = "lombok prefix"  # Its expression is a prefix that `@Accessors` takes off the names of fields.


class MethodReference(Node, tag=OWN_TAGS, frozen=True):
    """`A::f` or `A::new`."""

    named: Operand  # A `Member`, or for `A::new` a `TypeNamed`.


class ExpectedArgument(Node, tag=OWN_TAGS + 1, frozen=True):
    """A value of the type that a call takes at a position."""

    call: int  # Where the call ends.
    position: int
    target: Operand  # A value of the type that is expected of the call itself.


class LambdaParameter(Node, tag=OWN_TAGS + 2, frozen=True):
    """A parameter of a lambda that does not declare its type."""

    target: Operand  # A value of the interface that the lambda implements.
    position: int


class Arithmetic(Node, tag=OWN_TAGS + 3, frozen=True):
    """The result of a binary operator whose type depends on its operands."""

    left: Operand
    right: Operand


class QualifiedThis(Node, tag=OWN_TAGS + 4, frozen=True):
    """`A.this`."""

    type: Operand


class QualifiedSuper(Node, tag=OWN_TAGS + 5, frozen=True):
    """`A.super`."""

    type: Operand


class ValueNamed(Node, tag=OWN_TAGS + 6, frozen=True):
    """A value that stands where a type is read, as `a` does in `a.new B()`."""

    value: Operand


class Component(Node, tag=OWN_TAGS + 7, frozen=True):
    """What a record pattern takes out at a position."""

    record: Operand  # Its type, as the pattern writes it.
    position: int
    matched: Operand  # The value that is matched, which has the type arguments that the pattern leaves out.


class Given(Node, frozen=True):
    """Values that are known already. It is never stored: only generated members have one."""

    values: Any


Kinds = (
    MethodReference
    | ExpectedArgument
    | LambdaParameter
    | Arithmetic
    | QualifiedThis
    | QualifiedSuper
    | ValueNamed
    | Component
)
Operand: TypeAlias = ExpressionWith[Kinds]

Arguments = dict[str, list[str]]  # Of an annotation, by name. An array has several values.
Annotations = dict[str, Arguments]  # Only Lombok's, by simple name.


class Field(Struct, array_like=True, omit_defaults=True):
    """A field of a class that Lombok may add to, or a parameter that a builder sets."""

    name: str
    symbol: int
    value: Operand  # Of its declared type.
    annotations: Annotations
    is_static: bool = False
    is_final: bool = False
    has_value: bool = False


class Builder(Struct, array_like=True):
    """A `@Builder` on a method or a constructor."""

    scope: int
    arguments: Arguments
    parameters: list[Field]


class Annotated(Struct, array_like=True):
    """What Lombok reads of a class."""

    annotations: Annotations
    fields: list[Field]
    builders: list[Builder]
    tolerated: list[int]  # The scopes of the methods that it is told to overlook.


# A file's scope has the name of its package as its `extra`, and a class's may have its annotations.
TERMS = Terms(expressions=Kinds, extra=str | Annotated | None)
