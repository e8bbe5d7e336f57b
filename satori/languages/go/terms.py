"""What Go adds to the shared facts. The reader writes these, and the policy reads them."""

from __future__ import annotations

import re
from typing import TypeAlias

from msgspec import Struct

from satori.extract.expressions import OWN_TAGS, ExpressionWith, Node
from satori.extract.uses import OWN_FLAGS, Terms

INTERFACE = OWN_FLAGS  # A flag of a type.

# Names of built-in types. An array is read as a slice.
SLICE = "[]"
MAP = "map"
CHANNEL = "chan"

_VERSION = re.compile(r"[/.]v\d+$")
_WORD = re.compile(r"\w+")


class RangeVariable(Node, tag=OWN_TAGS, frozen=True):
    """The first or the second variable of a `range` over a value."""

    of: Operand
    position: int


Operand: TypeAlias = ExpressionWith[RangeVariable]


class FileFacts(Struct, array_like=True, tag=0):
    """The `extra` of a file."""

    package: str = ""
    unnamed_imports: list[str] = []  # The paths that it imports under their packages' own names.
    constraint: str = ""  # In the syntax of `//go:build`.


class TypeFacts(Struct, array_like=True, tag=1):
    """The `extra` of `type T U`, where `U` is no struct or interface."""

    underlying: Operand  # A value of `U`.


class Signature(Struct, array_like=True, tag=2):
    """The `extra` of a method. Its types are spelled so that other packages spell them alike."""

    parameters: list[str]
    results: list[str]


TERMS = Terms(expressions=RangeVariable, extra=FileFacts | TypeFacts | Signature | None)


def usual_name(path: str) -> str:
    """Return what a package is called by custom: `yaml` for `gopkg.in/yaml.v3`, and `git` for `host/go-git/v5`."""
    last = _VERSION.sub("", path).rpartition("/")[2]
    return next((word for word in reversed(_WORD.findall(last)) if word != "go"), last)


def is_exported(name: str) -> bool:
    return name[:1].isupper()
