"""The operators of untyped expressions, beside the terms that have not changed."""

# ruff: noqa: F401
from typing import Any

from satori.extract.uses import (
    ANY,
    CALLEE,
    CLASS,
    END,
    EXTENSION,
    FINAL,
    FUNCTION,
    GETTER,
    MODULE,
    OWN_FLAGS,
    TYPE,
    VALUE,
    VARIADIC,
    Binding,
    Insertion,
    Reference,
    Scope,
    Use,
    Uses,
    use_key,
    with_insertions,
)

# An expression is None if nothing is known of it; a string for a name; an integer for the result of the call that ends
# at that position; or else a sequence of one of the operators below and its operands.
Expression = Any

MEMBER = 0  # owner, name
DEFINITION = 1  # the number of a scope of this file
IMPORT = 2  # the module, as it is written
EITHER = 3  # any of several expressions
FIRST = 4  # the first of several expressions of which something is known
APPLY = 5  # a generic type or function, and its type arguments
TYPE_NAMED = 6  # an expression that is read as a type although it stands among values, as `A` in `A::new`
SELF_TYPE = 7  # the type around this place
SELF = 8  # an instance of that
SUPER = 9  # the same, seen from its bases
INSTANCE = 10  # a value of this type
FOREIGN = 11  # the name of a built-in type, and values for its type arguments: a literal, or the type of one
ELEMENT = 12  # what iterating over this gives
ITEM = 13  # what indexing this gives
NTH = 14  # a tuple, and a position in it
AWAIT = 15
CALLBACK_PARAMETER = 16  # the end of a call, the position of a function among its arguments, and of a parameter of that
GUESS = 17  # an expression that is only good evidence, as a parameter's default is
OWN_OPERATORS = 32  # A language numbers its own from here.

# Names for FOREIGN that mean the same everywhere.
TUPLE = "()"
FUNCTION_TYPE = "->"  # Its result, then its parameters.


def last_name(expression: Expression) -> str:
    """`c` for `c`, `a.b.c` and `a.c<T>`; else empty."""
    while expression.__class__ is not str:
        if not expression or expression.__class__ is int:
            return ""
        if expression[0] == MEMBER:
            return str(expression[2])
        if expression[0] not in (APPLY, TYPE_NAMED):
            return ""
        expression = expression[1]
    return expression
