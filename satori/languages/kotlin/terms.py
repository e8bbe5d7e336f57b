"""What Kotlin adds to the shared facts. The reader writes these, and the policy reads them.

The two languages call each other, so Kotlin's facts follow Java's wherever they can: the same flags, the same name for
constructors, and Java's names for the types that both have. An extension takes its receiver as its first parameter.
"""

from __future__ import annotations

from typing import TypeAlias

from msgspec import Struct

from satori.extract.expressions import OWN_TAGS, ExpressionWith, Node
from satori.extract.uses import OWN_FLAGS, Terms

# Flags of a scope, beside Java's.
EXTENDS = OWN_FLAGS << 10  # Its first parameter is its receiver.
OBJECT = OWN_FLAGS << 11  # Its name is also its only instance.
LAMBDA = OWN_FLAGS << 12  # Its `subject` is a value of the type that is expected of it.
HAS_IT = OWN_FLAGS << 13  # It is a lambda that lists no parameters.
OVERRIDE = OWN_FLAGS << 14
EXPECT = OWN_FLAGS << 15
ACTUAL = OWN_FLAGS << 16
DATA = OWN_FLAGS << 17
ENUM = OWN_FLAGS << 18
ALIAS = OWN_FLAGS << 19  # It is a `typealias`, whose `subject` is the type that it stands for.
HIDDEN = OWN_FLAGS << 20  # It is deprecated so far that no source can call it.
JVM_STATIC = OWN_FLAGS << 21
DELEGATES = OWN_FLAGS << 22  # It hands the members of an interface on to a value.

# Keys of bindings that no name can have.
THIS = "this"  # What smart casts say of `this`.
COMPANION = "companion object"

EXTENSION_KEY = "extension {}"  # With a name, the key of an EXTENDED reference at each extension that is not local.
INVOKE = "invoke"  # Whatever may be called through this operator has an ALIAS reference with this key.

TRAILING = "{"  # The label of a lambda that follows a call's parentheses.
WITH_RECEIVER = ".->"  # A function type, whose arguments are its result, its receiver and its parameters.


class Expected(Node, tag=OWN_TAGS, frozen=True):
    """A value of the type that a call takes at a position."""

    call: int  # Where the call ends.
    position: int


class LambdaParameter(Node, tag=OWN_TAGS + 1, frozen=True):
    """A parameter that does not declare its type, of the lambda in whose scope it is read."""

    position: int


class LabeledThis(Node, tag=OWN_TAGS + 2, frozen=True):
    """`this@label`."""

    label: str


class SuperOf(Node, tag=OWN_TAGS + 3, frozen=True):
    """`super<A>`."""

    type: Operand


class SmartCast(Node, tag=OWN_TAGS + 4, frozen=True):
    """A value that is known to be of another type too."""

    value: Operand
    also: Operand  # A value of that type.


class Operation(Node, tag=OWN_TAGS + 5, frozen=True):
    """The result of a call that the source does not spell, as `a[0]` calls `get`."""

    receiver: Operand
    name: str
    arguments: tuple[Operand, ...] = ()


class CallableReference(Node, tag=OWN_TAGS + 6, frozen=True):
    """`::f` or `A::f`."""

    named: Operand


class Placed(Node, tag=OWN_TAGS + 7, frozen=True):
    """The value of a branch, which is read where the branch's own variables are in sight."""

    value: Operand
    at: int


class Property(Node, tag=OWN_TAGS + 8, frozen=True):
    """The value of a member or top-level property, with what its modifiers say."""

    value: Operand
    flags: int = 0
    jvm_name: str = ""  # Of its getter.


Kinds = (
    Expected | LambdaParameter | LabeledThis | SuperOf | SmartCast | Operation | CallableReference | Placed | Property
)
Operand: TypeAlias = ExpressionWith[Kinds]


class Header(Struct, array_like=True, gc=False, omit_defaults=True):
    """What few functions have. Positions count an extension's receiver."""

    optional: list[int] = []  # The parameters that have a default.
    nullable: list[int] = []  # Those whose type ends in `?`.
    vararg: int = -1
    jvm_name: str = ""
    contexts: list[Operand] = []  # A value of each context receiver. Context parameters are plain variables.


# A file's `extra` is the name of its package, as in Java, and its `name` is what `@file:JvmName` says.
TERMS = Terms(expressions=Kinds, extra=str | Header | None)
