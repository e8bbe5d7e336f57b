"""What Java adds to the shared facts. The reader writes these, and the policy reads them."""

from __future__ import annotations

from typing import TypeAlias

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


Kinds = MethodReference | ExpectedArgument | LambdaParameter | Arithmetic | QualifiedThis | QualifiedSuper | ValueNamed
Operand: TypeAlias = ExpressionWith[Kinds]
TERMS = Terms(expressions=Kinds, extra=str | None)  # Only a file's scope has an `extra`: the name of its package.
