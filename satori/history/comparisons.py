"""Remembers what edits did to their files' symbols, since a large commit is found by many queries."""

from typing import NamedTuple

from satori.extract.facts import Symbol
from satori.history.commits import Edit
from satori.history.recent import Recent
from satori.source.reading import SourceFile

_MAX_TOUCHES = 30_000


class Touch(NamedTuple):
    """A symbol as a commit left it, or as it was before the commit removed it."""

    path: str  # From the top level.
    file: SourceFile
    source: tuple[str, str] | None = None  # The path and the blob of the text that has the symbol.
    symbol: Symbol | None = None  # None stands for the file's top level, or for all of a file that was not compared.


class Question(NamedTuple):
    """All that a comparison depends on. A blob never changes, but the rules that admit it can."""

    top: str  # Another clone may lack the blobs.
    edit: Edit
    file: SourceFile
    old_file: SourceFile | None
    max_file_bytes: int


class Comparison(NamedTuple):
    touches: list[Touch]
    size: int  # Of the texts that were compared.


class Comparisons(Recent[Question, Comparison]):
    """All calls share it."""

    def __init__(self) -> None:
        super().__init__(_MAX_TOUCHES, lambda comparison: len(comparison.touches) + 1)
