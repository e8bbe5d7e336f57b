"""Holds what an oracle says about the references of a sample of symbols."""

from typing import NamedTuple

from msgspec import Struct

SEED = 1
SAMPLE_SIZE = 150


class Place(NamedTuple):
    """The start of a name. Lines and columns count from 1, and a column counts characters."""

    file: str
    line: int
    column: int


class Symbol(Struct):
    name: str  # Qualified within its file, as in `Cart.total`.
    kind: str
    at: Place


class Case(Struct):
    symbol: Symbol
    references: set[Place]  # In code, without the symbol's own definition.
    in_comments: set[Place]  # References in documentation comments, such as `{@link total}`.
    related: set[Place]  # The name, bound to a relative of the symbol.
    unbound: set[Place]  # The name, bound to nothing.


class Truth(Struct):
    oracle: str  # With its version.
    files: set[str]  # Those of its program.
    cases: list[Case]
