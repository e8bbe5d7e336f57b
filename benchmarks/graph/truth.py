"""Holds what a compiler says about a repository. Paths are from its root, and a line is the one that has the name."""

from typing import Literal

from msgspec import Struct

Place = tuple[str, int]


class Subject(Struct, frozen=True):
    """A real repository, as a package registry has it."""

    name: str
    language: str
    registry: Literal["pypi", "npm", "deb", "debsrc"]  # A Debian package is NAME/SUITE.
    package: str
    version: str
    subfolder: str = "."  # The root, within the download. A `*` stands for the version.
    held_out: bool = False  # Nothing was changed after reading its misses.


class Site(Struct, omit_defaults=True):
    file: str
    line: int
    name: str  # As written.
    # Every place that defines or declares what it is bound to. Empty if that is outside the repository.
    targets: list[Place] = []
    bound: bool = True  # False if the compiler cannot tell, or if it calls a local variable: no edge here is judged.
    call: bool = True  # False for a function that is named but not called. It counts for precision alone.


class Defined(Struct):
    file: str
    line: int
    name: str
    kind: Literal["function", "type"]


class Truth(Struct):
    oracle: str  # With its version.
    files: list[str]  # Those that it read. Edges from others are not judged.
    sites: list[Site]
    defined: list[Defined]
    overrides: list[tuple[Place, Place]]  # A method, and one that it overrides or implements, at any distance.
    unseen: list[tuple[str, int, int]] = []  # Lines that it did not compile, such as the other side of an `#if`.
    fits: list[tuple[Place, Place]] = []  # As `overrides`, for types that are assignable without naming each other.
