"""What PHP adds to the shared facts. The reader writes these, and the policy reads them.

A variable's name starts with `$`, and a property's does not. A qualified name is a `Member` of the `Import` of its
namespace, as written. A class binds its methods in the space CALLEE, and its properties and constants in VALUE.
"""

from __future__ import annotations

from typing import TypeAlias

from msgspec import Struct

from satori.extract.expressions import OWN_TAGS, Expression, ExpressionWith, Import, Member, Node
from satori.extract.uses import OWN_FLAGS, Terms, Use

# Flags of a scope.
ABSTRACT = OWN_FLAGS  # It is an abstract class, or a method with no body.
PRIVATE = OWN_FLAGS << 1
CLOSURE = OWN_FLAGS << 2  # It sees the variables around it.
TRAIT = OWN_FLAGS << 3
ENUM = OWN_FLAGS << 4
QUERY_SCOPE = OWN_FLAGS << 5  # It has Eloquent's attribute `#[Scope]`.

# Names of built-in types.
SCALAR = "scalar"  # A string, a number or anything else that has no members.
ARRAY = "array"
SHAPE = "{"  # An array whose keys follow in the name, with commas between them. It has an argument for each.
CLASS_STRING = "class-string"  # Its argument is an instance of the class.

OWN_TYPES = ("self", "static", "parent")
CONSTRUCTOR = "__construct"
INVOKE = "__invoke"
FACADE_ACCESSOR = "getFacadeAccessor"

# Keys that no name can be, or their prefixes.
NAMESPACE = "\\"  # A file binds this to the name of each of its namespaces.
ASSIGNED = "="  # A class binds this and a property's name to what its methods assign.
DOCUMENTED = "@"  # A class binds this and a name to the result of an `@method`.
SPELLING = "~"  # With a name in lower case, it keys a row that says how one file spells that name.
SERVICE = "&"  # With a key of Laravel's container, it keys a row that says what is bound to that.
HOOK = "!"  # With the name of one of WordPress's hooks, it stands for its callbacks, and keys a row for each.
HOOKED = "^"  # With a callback's name in lower case, it keys a row that names a hook of it.

SPELLED = (Use.CALL, Use.NEW, Use.PASS, Use.BASE, Use.IMPORT)  # The references whose spellings are recorded.


class Parameter(Node, tag=OWN_TAGS, frozen=True):
    """A parameter of the function in which this is read, whose declared type may say too little."""

    position: int
    passed: Operand = None  # What its callers pass.


class Documented(Node, tag=OWN_TAGS + 1, frozen=True):
    """A value that has both a PHPDoc type and a declared one."""

    documented: Operand
    declared: Operand


class Narrowed(Node, tag=OWN_TAGS + 2, frozen=True):
    """A value that has passed a test such as `instanceof`."""

    tested: Operand  # A value of the type that it was tested for.
    subject: Operand


class Entry(Node, tag=OWN_TAGS + 3, frozen=True):
    """`$a['key']` or `$a[1]`."""

    of: Operand
    key: str


class ClassOf(Node, tag=OWN_TAGS + 4, frozen=True):
    """An instance of the class that a string or an object stands for, as in `new $a` and `$a::f()`."""

    value: Operand


class Callback(Node, tag=OWN_TAGS + 5, frozen=True):
    """A function or a method as a value: `f(...)` or `[$a, 'f']`."""

    callee: Operand


class TraitMethod(Node, tag=OWN_TAGS + 6, frozen=True):
    """The method that `insteadof` or `as` takes from one of these traits."""

    traits: tuple[Operand, ...]
    name: str


class At(Node, tag=OWN_TAGS + 7, frozen=True):
    """A value that is read at a position of its own, where a test may have narrowed it."""

    value: Operand
    position: int


class Service(Node, tag=OWN_TAGS + 8, frozen=True):
    """What Laravel's container has under a key."""

    key: str


class ResultOf(Node, tag=OWN_TAGS + 9, frozen=True):
    """What a method gives that no call names, as a test's data provider."""

    callee: Operand


Kinds = ResultOf | Parameter | Documented | Narrowed | Entry | ClassOf | Callback | TraitMethod | At | Service
Operand: TypeAlias = ExpressionWith[Kinds]


class ClassFacts(Struct, array_like=True, gc=False, omit_defaults=True):
    """The `extra` of a class's scope. Its `bases` are its traits, then its parent, then its interfaces."""

    traits: int = 0  # How many.
    parent: Operand = None
    mixins: list[Operand] = []  # A value of each class to which it forwards calls.
    repository: Operand = None  # The class of a Doctrine entity's repository.


TERMS = Terms(expressions=Kinds, extra=ClassFacts | None)


def named(written: str) -> Expression:
    """Return the expression for the name of a class, a function or a constant, which may be qualified."""
    namespace, separator, last = written.rpartition("\\")
    return Member(Import(namespace or "\\"), last) if separator else written


def absolute(written: str) -> Expression:
    """Return the expression for a name that starts from the global namespace, as one in a string or a `use` does."""
    return named("\\" + written.lstrip("\\"))
