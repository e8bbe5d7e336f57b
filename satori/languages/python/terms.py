"""What Python adds to the shared facts. The reader writes these, and the policy reads them."""

from __future__ import annotations

from typing import TypeAlias

from satori.extract.expressions import OWN_TAGS, ExpressionWith, Node
from satori.extract.uses import OWN_FLAGS, Terms

# Flags of a function. The reader has more, for itself.
CONTEXT_MANAGER = OWN_FLAGS
FIXTURE = OWN_FLAGS << 1  # pytest hands its result to each test that has a parameter of its name.
STATIC = OWN_FLAGS << 2
ON_CLASS = OWN_FLAGS << 3

ATTRIBUTE = "."  # Starts the name under which a class binds `self.name`, since the class's body does not see that.


class Entered(Node, tag=OWN_TAGS, frozen=True):
    """What `with` makes of a value."""

    manager: Operand


class Subscript(Node, tag=OWN_TAGS + 1, frozen=True):
    """`a[b]` outside an annotation, where it may be an item or a generic type."""

    of: Operand
    arguments: tuple[Operand, ...]


class Narrowed(Node, tag=OWN_TAGS + 2, frozen=True):
    """A value that is assigned to a variable with an annotation."""

    value: Operand
    declared: Operand  # A value of the annotated type.


class Without(Node, tag=OWN_TAGS + 3, frozen=True):
    """A value that has failed an `isinstance` test."""

    value: Operand
    excluded: Operand  # A value of the type that it does not have.


class Fixture(Node, tag=OWN_TAGS + 4, frozen=True):
    """The value of the pytest fixture of this name."""

    name: str


Kinds = Entered | Subscript | Narrowed | Without | Fixture
Operand: TypeAlias = ExpressionWith[Kinds]
TERMS = Terms(expressions=Kinds)
