# mypy: ignore-errors
"""What Java adds to the shared terms. The resolver reads these too."""

from satori.legacy.uses import OWN_FLAGS, OWN_OPERATORS

METHOD_REFERENCE = OWN_OPERATORS  # The MEMBER that it names; for `A::new`, a TYPE_NAMED.
EXPECTED = OWN_OPERATORS + 1  # What a call takes: its end, the position, and what is expected of the call itself.
LAMBDA_PARAMETER = OWN_OPERATORS + 2  # A value of the interface that the lambda implements, and a position.
ARITHMETIC = OWN_OPERATORS + 3  # two operands
QUALIFIED_THIS = OWN_OPERATORS + 4  # The type `A` of `A.this`.
QUALIFIED_SUPER = OWN_OPERATORS + 5  # The type `A` of `A.super`.
VALUE_NAMED = OWN_OPERATORS + 6  # A value that stands where a type is read, as `a` does in `a.new B()`.

# Names for FOREIGN.
ARRAY = "[]"
NULL = "null"

CONSTRUCTOR = "new"  # A class binds its constructors to this name, which no method can have.

# Flags of a scope.
STATIC = OWN_FLAGS
PRIVATE = OWN_FLAGS << 1
LEAVES_PACKAGE = OWN_FLAGS << 2  # It is public or protected.
ABSTRACT = OWN_FLAGS << 3  # A method with no body.
INTERFACE = OWN_FLAGS << 4
