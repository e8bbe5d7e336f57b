"""The expressions that readers record and the resolver evaluates.

An expression is None if nothing is known of it, a string for a name, an integer for the result of the call that ends at
that position, or else a `Node`. The kinds of node that are defined here mean the same in every language. A language
adds its own in its `terms.py`, with tags from `OWN_TAGS` on. Tags and the order of fields are stored.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

OWN_TAGS = 32

# Names of built-in types that mean the same everywhere.
TUPLE = "()"
FUNCTION_TYPE = "->"  # Its arguments are its result and then its parameters.

# A decoder must be told every kind that an operand may have, and that depends on the language. So at run time each
# shared kind is generic in the union of a language's own kinds. To a type checker an operand is simply any node.
Own = TypeVar("Own")
if TYPE_CHECKING:

    class HoldsExpressions:
        __slots__ = ()

else:
    HoldsExpressions = Generic[Own]


class Node(Struct, array_like=True, frozen=True, tag_field="_kind"):
    """The base of every kind of compound expression."""


class Member(Node, HoldsExpressions, tag=0, frozen=True):
    """`owner.name`."""

    owner: Expression
    name: str


class Defined(Node, tag=1, frozen=True):
    """The function, type or module that opens the scope of this number in the same file."""

    scope: int


class Import(Node, tag=2, frozen=True):
    """A module, named as the import writes it."""

    module: str


class Either(Node, HoldsExpressions, tag=3, frozen=True):
    """Any one of several expressions."""

    options: tuple[Expression, ...]


class First(Node, HoldsExpressions, tag=4, frozen=True):
    """The first of several expressions of which something is known."""

    options: tuple[Expression, ...]


class Apply(Node, HoldsExpressions, tag=5, frozen=True):
    """A generic type or function with its type arguments."""

    generic: Expression
    arguments: tuple[Expression, ...]


class TypeNamed(Node, HoldsExpressions, tag=6, frozen=True):
    """An expression that is read as a type although it stands among values, as `A` does in `A::new`."""

    type: Expression


class SelfType(Node, tag=7, frozen=True):
    """The type around this place."""


class SelfValue(Node, tag=8, frozen=True):
    """An instance of the type around this place: `self` or `this`."""


class SuperValue(Node, tag=9, frozen=True):
    """`self`, with its members looked up from its bases on."""


class InstanceOf(Node, HoldsExpressions, tag=10, frozen=True):
    """A value of a type."""

    type: Expression


class Builtin(Node, HoldsExpressions, tag=11, frozen=True):
    """A value of a built-in type, such as a literal. Each argument is a value of one of its type arguments."""

    name: str
    arguments: tuple[Expression, ...] = ()


class Element(Node, HoldsExpressions, tag=12, frozen=True):
    """What iterating over a value gives."""

    of: Expression


class Item(Node, HoldsExpressions, tag=13, frozen=True):
    """What indexing a value gives."""

    of: Expression


class Nth(Node, HoldsExpressions, tag=14, frozen=True):
    """The part of a tuple at a position."""

    of: Expression
    position: int


class Await(Node, HoldsExpressions, tag=15, frozen=True):
    """What awaiting a value gives."""

    of: Expression


class CallbackParameter(Node, tag=16, frozen=True):
    """A parameter of a function that is written as an argument of a call."""

    call: int  # Where the call ends.
    argument: int  # The position of the function among the call's arguments.
    position: int  # The position of the parameter.


class Guess(Node, HoldsExpressions, tag=17, frozen=True):
    """An expression that is only good evidence, as a parameter's default is."""

    value: Expression


class NamedArgument(Node, HoldsExpressions, tag=18, frozen=True):
    """An argument that names its parameter, which is among the `labels` of the function's scope."""

    label: str
    value: Expression


class Passed(Node, HoldsExpressions, tag=19, frozen=True):
    """What the callers of a function pass for one of its parameters. It is read in that function's scope."""

    position: int  # Among the arguments that have no label, or -1 if it must be named.
    label: str = ""  # The name by which a `NamedArgument` means it, if one can.
    is_optional: bool = False
    default: Expression = None


if TYPE_CHECKING:
    Expression: TypeAlias = Node | str | int | None
    ExpressionWith: TypeAlias = Expression | Own
else:
    _LEAVES = Defined | Import | SelfType | SelfValue | SuperValue | CallbackParameter | str | int | None
    _NAMING = Member[Own] | Apply[Own] | TypeNamed[Own] | InstanceOf[Own] | Builtin[Own] | NamedArgument[Own]
    _DERIVING = Either[Own] | First[Own] | Guess[Own] | Element[Own] | Item[Own] | Nth[Own] | Await[Own]
    Expression = ExpressionWith = _NAMING | _DERIVING | Passed[Own] | _LEAVES | Own

SELF = SelfValue()
SELF_TYPE = SelfType()
SUPER = SuperValue()
NOTHING = Either(())  # `None`, `null` or `undefined`: it has no members, and cannot be called.
SPREAD = NamedArgument("*", None)  # Stands among a call's arguments for any number of them, as `*rest` does.


def last_name(expression: Expression) -> str:
    """Return `c` for `c`, `a.b.c` and `a.c<T>`, and the empty string for what ends in no name."""
    if type(expression) is str:
        return expression
    if type(expression) is Member:
        return expression.name
    if type(expression) is Apply:
        return last_name(expression.generic)
    if type(expression) is TypeNamed:
        return last_name(expression.type)
    return ""


def first_operand(expression: Expression) -> Expression:
    """Return the first thing that a node of any kind is made of, and None if there is none."""
    operand: Expression | tuple[Expression, ...] = astuple(expression) if isinstance(expression, Node) else None
    while isinstance(operand, tuple):
        operand = operand[0] if operand else None
    return operand


def first_name(expression: Expression) -> str:
    """Return `a` for `a`, `a.b.c` and `a<T>.c`, and the empty string for what starts with no name."""
    while True:
        if isinstance(expression, Member):
            expression = expression.owner
        elif isinstance(expression, Apply):
            expression = expression.generic
        elif isinstance(expression, TypeNamed):
            expression = expression.type
        else:
            return expression if isinstance(expression, str) else ""
