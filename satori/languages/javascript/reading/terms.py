# mypy: ignore-errors
"""What the reader and the resolver of JavaScript and TypeScript agree on, beyond the shared terms."""

import re

from satori.legacy.uses import EITHER, FOREIGN, INSTANCE, OWN_FLAGS, OWN_OPERATORS, Expression

VALUE_OF = OWN_OPERATORS  # A value that stands among types, as in `typeof a`.
EXPECTED = OWN_OPERATORS + 1  # The end of a call and a position: a value of the type that this argument should have.
PARAMETER_OF = OWN_OPERATORS + 2  # A value of a function type, and a position among its parameters.
GUARDED = OWN_OPERATORS + 3  # The end of a call such as `isLeaf(node)`: what its argument is where it holds.

NOTHING = (EITHER,)  # `null` and `undefined`

# Flags of a scope.
OBJECT = OWN_FLAGS  # A literal: it is its own only instance.
ALIAS = OWN_FLAGS << 1  # A type that is another name for its `returns`.
SIGNATURE = OWN_FLAGS << 2  # A function without a body.
CONSTRUCTS = OWN_FLAGS << 3  # A function that serves as a class.
ASYNC = OWN_FLAGS << 4
SEALED = OWN_FLAGS << 5  # A file that imports or exports. The names of any other are global.

# Members and exports are kept among a scope's names, behind a prefix that no identifier has.
OWN = "."  # Of an instance, an object or a module.
STATIC = ":"  # Of a class or a function itself.
WHOLE = ".="  # What `module.exports` is set to.
DEFAULT = ".default"
CALLED, CONSTRUCTED, INDEXED = "()", "new()", "[]"  # Members for the signatures of a type that have no name.

# Keys of a scope's `extra`.
OVERLOADS = "o"  # The scopes of a function's signatures.
HOLDER = "h"  # The scope of which a function is a member, if it is not written inside that.
GUARDS = "g"  # A value of `Leaf`, for a function that returns `node is Leaf`.

_SUFFIX = re.compile(r"(?:\.d)?\.(?:[cm]?[jt]sx?|vue|svelte)$")


def module_key(path: str) -> str:
    """By this the imports of a file are found: the last part of its path or of a specifier, without the suffix."""
    last = _SUFFIX.sub("", path.rstrip("/").rpartition("/")[2])
    return last if last.strip(".") else "."


def default_key(key: str) -> str:
    """Each importer names a default export as it likes, so those names are found by the key of the module."""
    return f"={key}"


def instance_of(written: Expression) -> Expression:
    """A value of this type. That of `typeof a` is `a` itself, even if it is a class."""
    operator = written[0] if isinstance(written, tuple | list) else None
    if written is None or written == NOTHING or operator == FOREIGN:
        return written
    return written[1] if operator == VALUE_OF else (INSTANCE, written)
