"""What Ruby adds to the shared facts. The reader writes these, and the policy reads them."""

from __future__ import annotations

import re
from typing import TypeAlias

from msgspec import Struct

from satori.extract.expressions import OWN_TAGS, Builtin, Expression, ExpressionWith, Member, Node
from satori.extract.uses import CLASS, EXTENSION, OWN_FLAGS, Scope, Terms

# A class has three sides. Each is the prefix under which its scope binds the methods and variables of that side.
INSTANCE = ""
SINGLETON = "."
LENT = ":"  # The class methods that a module gives to whatever includes it.
SIDES = (INSTANCE, SINGLETON, LENT)

# Flags of a scope.
IS_MODULE = OWN_FLAGS
ANONYMOUS = OWN_FLAGS << 1  # A class that a block defines. It is not among the nesting in which constants are found.
BLOCK = OWN_FLAGS << 2  # It sees the variables around it.
ON_SINGLETON = OWN_FLAGS << 3
ON_LENT = OWN_FLAGS << 4
EXAMPLE = OWN_FLAGS << 5  # A test. No other test sees the instance variables that it sets.
REFINES = OWN_FLAGS << 6  # It adds to a class only for the files that say `using`.
FLAGS_OF_SIDE = {INSTANCE: 0, SINGLETON: ON_SINGLETON, LENT: ON_LENT}

SUPERCLASS = "<"  # Beside `include`, `prepend` and `extend`, the way in which a base is named.
BLOCK_RESULT = "&"  # The label of the argument that holds what a call's block gives.

OBJECT = "Object"  # It holds the constants and methods of the top level.
TOP_LEVEL = Builtin(OBJECT)
ARRAY, HASH, PROC, RELATION = "Array", "Hash", "Proc", "ActiveRecord::Relation"
# A project that opens one of these only adds to it.
CORE_CLASSES = frozenset((
    "Array", "Hash", "String", "Symbol", "Integer", "Float", "Regexp", "Range", "Proc", "Time", "File", "Dir", "IO",
    "Class", "Module", "Object", "Kernel", "Struct", "Thread", "StandardError", "ArgumentError", "RuntimeError",
    "Numeric", "NilClass", "TrueClass", "FalseClass", "Exception",
))  # fmt: skip
TEST_FILE = re.compile(r"(?:_(?:spec|test)|(?:^|/)(?:spec|test)_(?!helper)[^/]*)\.rb$")
EXAMPLE_GROUP = "#describe"  # The superclass of a `describe` block, in RSpec and in Minitest.


class Base(Node, tag=OWN_TAGS, frozen=True):
    """A superclass or a mixin."""

    how: str
    module: Operand
    at: int
    is_lent: bool = False  # It extends whatever includes the module.
    is_first: bool = False  # It comes before the class's own methods.


class BlockSelf(Node, tag=OWN_TAGS + 1, frozen=True):
    """`self` in a block, which the method that takes the block may run on another object."""

    call: int
    outer: Operand


class BlockParameter(Node, tag=OWN_TAGS + 2, frozen=True):
    """One of the `count` parameters of a call's block."""

    call: int
    position: int
    count: int


class Aliased(Node, tag=OWN_TAGS + 3, frozen=True):
    """The method that a name means at the place where it is given an alias."""

    side: str
    name: str


class Record(Node, tag=OWN_TAGS + 4, frozen=True):
    """An instance of the model that an association names, if the repository has that."""

    model: Operand


class Autoloaded(Node, tag=OWN_TAGS + 5, frozen=True):
    """A constant whose use may load a file."""

    constant: Operand
    is_listed: bool = False  # ActiveSupport's `autoload` names it, so its file need not be under a root.


Kinds = Base | BlockSelf | BlockParameter | Aliased | Record | Autoloaded
Operand: TypeAlias = ExpressionWith[Kinds]


class BlockUse(Struct, array_like=True, gc=False):
    """What a method does with its block, and where."""

    yields: list[tuple[int, list[Operand]]] = []
    selves: list[tuple[int, Operand]] = []  # The objects on which it runs the block.
    passes: list[int] = []  # The calls to which it hands the block on.


TERMS = Terms(expressions=Kinds, extra=BlockUse | None)


def side_of(scope: Scope) -> str:
    """Return the side of its class on which the code of a scope runs."""
    if scope.flags & ON_LENT:
        return LENT
    return SINGLETON if scope.flags & ON_SINGLETON or scope.kind in (CLASS, EXTENSION) else INSTANCE


def is_constant(name: str) -> bool:
    return name[:1].isupper()


def constant_written(text: str) -> Expression:
    """Return the constant that a string such as `::Shop::Cart` names, or None if it names none."""
    names = text.removeprefix("::").split("::")
    if not all(name.isidentifier() and is_constant(name) for name in names):
        return None
    found: Expression = TOP_LEVEL if text.startswith("::") else names.pop(0)
    for name in names:
        found = Member(found, name)
    return found


def is_constant_path(expression: Expression) -> bool:
    while type(expression) is Member:
        if not is_constant(expression.name):
            return False
        expression = expression.owner
    return expression == TOP_LEVEL or (type(expression) is str and is_constant(expression))
