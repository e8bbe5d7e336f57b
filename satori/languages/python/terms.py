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
TASK = OWN_FLAGS << 7  # A queue such as Celery runs it. Its `extra` is any name that its decorator gives it.
OWN_BASE = OWN_FLAGS << 8  # That decorator names a class for the task.

REBOUND = OWN_FLAGS << 9  # A flag of any scope: a function within assigns one of its variables.

ATTRIBUTE = "."  # Starts the name under which a class binds `self.name`, since the class's body does not see that.

# These start the keys of WRITE references that declare a name, so that it can be found from any file.
TASK_KEY = "task "
RELATED_KEY = "related "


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


class Relation(Node, tag=OWN_TAGS + 5, frozen=True):
    """The value of a field of a Django model that leads to another model."""

    target: Operand
    label: str  # Stands for the target, if that is named by a string.
    to_many: bool
    from_many: bool


class TaskNamed(Node, tag=OWN_TAGS + 6, frozen=True):
    """The Celery task that is registered under this name."""

    name: str


Kinds = Entered | Subscript | Narrowed | Without | Fixture | Relation | TaskNamed
Operand: TypeAlias = ExpressionWith[Kinds]
TERMS = Terms(expressions=Kinds)
