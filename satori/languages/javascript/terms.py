"""What JavaScript and TypeScript add to the shared facts. The reader writes these, and the policy reads them."""

from __future__ import annotations

from typing import TypeAlias

from msgspec import Struct

from satori.extract.expressions import (
    NOTHING,
    OWN_TAGS,
    Builtin,
    Either,
    Expression,
    ExpressionWith,
    Import,
    InstanceOf,
    Node,
)
from satori.extract.uses import OWN_FLAGS, Scope, Terms

# Generated code has no bounds, so an expression that is kept nests only so deep, and has only so many parts.
MAX_NESTING = 10
MAX_PARTS = 8

# Flags of a scope.
OBJECT = OWN_FLAGS  # An object literal, which is its own only instance.
ALIAS = OWN_FLAGS << 1  # A type that is another name for its `returns`.
SIGNATURE = OWN_FLAGS << 2  # A function without a body.
CONSTRUCTS = OWN_FLAGS << 3  # A function that serves as a class.
ASYNC = OWN_FLAGS << 4
SEALED = OWN_FLAGS << 5  # A file that imports or exports. The names of any other are global.

# Members and exports are kept among a scope's names, behind a prefix that no identifier has.
OWN = "."  # Starts a member of an instance, an object or a module.
STATIC = ":"  # Starts a member of a class or a function itself.
WHOLE = ".="  # Holds what `module.exports` is set to.
DEFAULT = ".default"

# The signatures of a type that have no name are members under these.
CALLED = "()"
CONSTRUCTED = "new()"
INDEXED = "[]"

PRIMITIVE = Builtin("")


class ValueOf(Node, tag=OWN_TAGS, frozen=True):
    """A value that stands among types, as in `typeof a`."""

    value: Operand


class Expected(Node, tag=OWN_TAGS + 1, frozen=True):
    """A value of the type that an argument of a call should have."""

    call: int  # Where the call ends.
    argument: int


class ParameterOf(Node, tag=OWN_TAGS + 2, frozen=True):
    """A parameter of a value whose type is a function type."""

    function: Operand
    position: int


class Guarded(Node, tag=OWN_TAGS + 3, frozen=True):
    """What the argument of a call such as `isLeaf(node)` is where that call is true."""

    call: int


class Discriminated(Node, tag=OWN_TAGS + 31, frozen=True):
    """The members of a union that fit a literal with these quoted values. It is read from text, and never stored."""

    union: Expression
    properties: tuple[tuple[str, str], ...]


class FunctionFacts(Struct, array_like=True, omit_defaults=True, gc=False):
    """The `extra` of the scope of a function or of an object literal."""

    holder: int | None = None  # The scope of which it is a member, if it is not written inside that.
    overloads: list[int] = []  # The scopes of its signatures.
    guards: Operand = None  # A value of `Leaf`, if it returns `node is Leaf`.
    expected: Operand = None  # A value of the type that the place of an object literal asks for.


Kinds = ValueOf | Expected | ParameterOf | Guarded
Operand: TypeAlias = ExpressionWith[Kinds]
TERMS = Terms(expressions=Kinds, extra=FunctionFacts | None)

_NO_FACTS = FunctionFacts()


def facts_of(scope: Scope) -> FunctionFacts:
    """Return a function's facts, for reading only."""
    return scope.extra or _NO_FACTS


def writable_facts(scope: Scope) -> FunctionFacts:
    if scope.extra is None:
        scope.extra = FunctionFacts()
    return facts_of(scope)


def instance_of(written: Expression) -> Expression:
    """Return a value of a type. That of `typeof a` is `a` itself, even if it is a class."""
    if written is None or type(written) is Builtin or written == NOTHING:
        return written
    return written.value if type(written) is ValueOf else InstanceOf(written)


def type_name(written: str) -> Expression:
    """Return what a name among types means. The grammar is shown an `import("a")` that it cannot read as a name."""
    return Import(written[len('import("') : -len('")')]) if written.startswith("import(") else written


def array_of(item: Expression) -> Builtin:
    return Builtin("Array", (item,))


def either(options: list[Expression]) -> Expression:
    """Return any one of the options, leaving out `null` and `undefined`."""
    distinct = tuple(dict.fromkeys(option for option in options if option != NOTHING))
    if len(distinct) > MAX_PARTS:
        return Either((*distinct[:MAX_PARTS], None))
    return distinct[0] if len(distinct) == 1 else Either(distinct)
