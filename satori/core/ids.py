"""The typed names of repositories, symbols and places. Text becomes one of these once, where it enters the API."""

from typing import NamedTuple, NewType, Self

SEPARATOR = "::"

RepoId = NewType("RepoId", str)  # The absolute path of a root, with no links in it.


class SymbolId(str):
    """`FILE::Qualified.name`, or `FILE` alone for a file's top level.

    Both parts can hold `::` themselves, so an id keeps them apart instead of being split again.
    """

    file: str
    qualified: str

    def __new__(cls, file: str, qualified: str = "") -> Self:
        symbol_id = super().__new__(cls, f"{file}{SEPARATOR}{qualified}" if qualified else file)
        symbol_id.file = file
        symbol_id.qualified = qualified
        return symbol_id


class Lines(NamedTuple):
    """A range of lines. They count from 1, and the end is inclusive."""

    start: int
    end: int


# Where in its file a result is. A format that has no lines of its own adds its kind of place to this.
Locator = Lines
