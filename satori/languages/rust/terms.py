# mypy: ignore-errors
"""What Rust adds to the shared terms. The reader writes them and the resolver reads them."""

from pathlib import PurePosixPath

from satori.legacy.uses import ANY, CALLEE, OWN_FLAGS, OWN_OPERATORS, VALUE, Expression

BOUNDS = OWN_OPERATORS  # The traits of `dyn A + B`, `impl A` or a type parameter.
TRY = OWN_OPERATORS + 1  # `x?`
PAYLOAD = OWN_OPERATORS + 2  # What a pattern binds: the matched value, the pattern's path, and a field of that.
AT = OWN_OPERATORS + 3  # A position and an expression that is read there: the tail of a block.
MACRO = OWN_OPERATORS + 4  # The owner of a MEMBER that is a macro. It holds the whole path.
QUALIFIED = OWN_OPERATORS + 5  # `<Type as Trait>`
FIELD = OWN_OPERATORS + 6  # `owner.name` where it is not called. A method may have the same name.
CRATE = OWN_OPERATORS + 7  # The root of this crate, or with a name, of another.
HERE = OWN_OPERATORS + 8  # `self` in a path.
ABOVE = OWN_OPERATORS + 9  # `super`, of a module.
MODULE_FILE = OWN_OPERATORS + 10  # `mod name;`: its name, then the values of its `#[path]`s.
RECEIVER = OWN_OPERATORS + 11  # The owner of a MEMBER that is called as a method. Any other is a path.
REEXPORT = OWN_OPERATORS + 12  # A wildcard of `pub use`.
DEREF = OWN_OPERATORS + 13  # `*x`, which matters only for a raw pointer.
SLICED = OWN_OPERATORS + 14  # `x[a..b]`, which matters only for an array.

MACROS = ANY + 1  # A space of names.
PUBLIC = MACROS << 1  # Among the spaces of a binding that is `pub` in any degree.
LOCAL = VALUE | CALLEE  # The spaces of a variable or a function.

TRAIT = OWN_FLAGS
VARIANT = OWN_FLAGS << 1
METHOD = OWN_FLAGS << 2  # It takes `self`.
ASYNC = OWN_FLAGS << 3
ALIAS = OWN_FLAGS << 4  # `type A<T> = B`: a scope for its generics, whose subject is `B`.
CLOSURE = OWN_FLAGS << 5
MACRO_RULES = OWN_FLAGS << 6
TURNS_OFF = OWN_FLAGS << 7  # A macro that puts the items it is given under a `cfg` that is usually off.

# Names for FOREIGN.
SLICE = "[]"
ARRAY = "[;]"  # Its element, then its length if that is written as a number.
CONST_POINTER, MUT_POINTER = RAW_POINTERS = "*const", "*mut"

BLANKET = "*"  # The key of `impl<T> Trait for T`.


def operator_of(expression: Expression) -> int | None:
    return expression[0] if isinstance(expression, list) else None


def module_key(path: str) -> str:
    """The name under which the `mod` items that may point to this file are found."""
    file = PurePosixPath(path)
    return f"mod {file.parent.name if file.stem == 'mod' else file.stem}"
