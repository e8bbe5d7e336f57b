"""What Rust adds to the shared facts. The reader writes these, and the policy reads them."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import TypeAlias

from msgspec import Struct

from satori.extract.expressions import OWN_TAGS, ExpressionWith, Node
from satori.extract.uses import ANY, CALLEE, OWN_FLAGS, VALUE, Terms

# The spaces of a binding.
MACROS = ANY + 1
PUBLIC = MACROS << 1  # No name is looked up in it. It marks a binding that is `pub` in any degree.
LOCAL = VALUE | CALLEE  # Those of a variable or a function.

# Flags of a scope.
TRAIT = OWN_FLAGS
VARIANT = OWN_FLAGS << 1
METHOD = OWN_FLAGS << 2  # It takes `self`.
ASYNC = OWN_FLAGS << 3
ALIAS = OWN_FLAGS << 4  # `type A<T> = B` opens a scope for its generics, whose subject is `B`.
CLOSURE = OWN_FLAGS << 5
MACRO_RULES = OWN_FLAGS << 6
TURNS_OFF = OWN_FLAGS << 7  # A macro that puts the items it is given under a `cfg` that is usually off.

# Names of built-in types.
SLICE = "[]"
ARRAY = "[;]"  # Its arguments are its element, and then its length if that is written as a number.
CONST_POINTER = "*const"
MUT_POINTER = "*mut"

BLANKET = "*"  # The key under which `impl<T> Trait for T` is found.


# Paths and types


class CrateRoot(Node, tag=OWN_TAGS, frozen=True):
    """`crate` in a path."""


class ExternCrate(Node, tag=OWN_TAGS + 1, frozen=True):
    """`::name`, or what `extern crate name` binds."""

    name: str


class ThisModule(Node, tag=OWN_TAGS + 2, frozen=True):
    """`self` in a path."""


class ParentModule(Node, tag=OWN_TAGS + 3, frozen=True):
    """`super` in a path."""

    of: Operand


class ModuleFile(Node, tag=OWN_TAGS + 4, frozen=True):
    """The file to which `mod name;` points."""

    name: str
    paths: tuple[str, ...]  # The values of its `#[path]` attributes.


class Reexport(Node, tag=OWN_TAGS + 5, frozen=True):
    """The glob of `pub use module::*`."""

    module: Operand


class Bounds(Node, tag=OWN_TAGS + 6, frozen=True):
    """The traits of `dyn A + B`, of `impl A` or of a type parameter."""

    traits: tuple[Operand, ...]


class Qualified(Node, tag=OWN_TAGS + 7, frozen=True):
    """`<Type as Trait>`."""

    type: Operand
    trait: Operand


# The owners of a `Member`. With any other owner, a `Member` is the path `owner::name`.


class Receiver(Node, tag=OWN_TAGS + 8, frozen=True):
    """The value on which a method is called."""

    value: Operand


class Macro(Node, tag=OWN_TAGS + 9, frozen=True):
    """The whole path of a macro that is invoked."""

    path: Operand


# Values


class Field(Node, tag=OWN_TAGS + 10, frozen=True):
    """`owner.name` where it is not called. A method may have the same name."""

    owner: Operand
    name: str


class Payload(Node, tag=OWN_TAGS + 11, frozen=True):
    """What the pattern `Path(x)` or `Path { field: x }` binds."""

    matched: Operand
    path: Operand
    field: str  # A name or a position.


class Try(Node, tag=OWN_TAGS + 12, frozen=True):
    """`x?`."""

    of: Operand


class Deref(Node, tag=OWN_TAGS + 13, frozen=True):
    """`*x`, which differs from `x` only for a raw pointer."""

    of: Operand


class Sliced(Node, tag=OWN_TAGS + 14, frozen=True):
    """`x[a..b]`, which differs from `x` only for an array."""

    of: Operand


class ReadAt(Node, tag=OWN_TAGS + 15, frozen=True):
    """A value that sees the variables of another position, as the tail of a block does."""

    position: int
    value: Operand


_Paths = CrateRoot | ExternCrate | ThisModule | ParentModule | ModuleFile | Reexport | Bounds | Qualified
Kinds = _Paths | Receiver | Macro | Field | Payload | Try | Deref | Sliced | ReadAt
Operand: TypeAlias = ExpressionWith[Kinds]

CRATE_ROOT = CrateRoot()
THIS_MODULE = ThisModule()
PATH_ROOTS = {"crate": CRATE_ROOT, "self": THIS_MODULE, "super": ParentModule(THIS_MODULE)}


class Conditional(Struct, array_like=True, gc=False):
    """A stretch of code that the usual build leaves out."""

    start: int
    end: int
    macro: str  # If a macro wraps it, it is left out only if that macro has the flag TURNS_OFF.


class FileFacts(Struct, array_like=True, tag=0):
    """The `extra` of a file that has conditional code."""

    conditionals: list[Conditional]


class ModuleFolder(Struct, array_like=True, tag=1):
    """The `extra` of an inline module that has a `#[path]`."""

    path: str


class OuterBounds(Struct, array_like=True, tag=2):
    """The `extra` of an item whose `where` clause bounds the type parameters of an item around it."""

    by_name: dict[str, Operand]


TERMS = Terms(expressions=Kinds, extra=FileFacts | ModuleFolder | OuterBounds | None)


def module_key(path: str) -> str:
    """Return the key of the `mod` items that may point to a file."""
    file = PurePosixPath(path)
    return f"mod {file.parent.name if file.stem == 'mod' else file.stem}"
