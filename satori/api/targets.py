"""Parses the text of a `symbol` or `file` argument into what it points at."""

import re

from msgspec import Struct

from satori.core.ids import SymbolId
from satori.source.ids import IsFile, split_id

_AT_LINE = re.compile(r"(.+):([0-9]{1,9})(?: in ([\w$]+[?!]?))?")
_RANGE = re.compile(r"(.+):([0-9]{1,18})-([1-9][0-9]{0,17})?")


class FileLine(Struct, frozen=True):
    """`FILE:LINE`, which stands for the symbol around that line."""

    file: str
    line: int
    function: str = ""  # As in `FILE:LINE in NAME`, a traceback's frame. It wins over the line, which may be old.


class FileRange(Struct, frozen=True):
    """`FILE:A-B`, or `FILE:A-` for the rest of the file."""

    file: str
    start: int
    end: int | None


class Name(Struct, frozen=True):
    """A name with no file, such as `Cart.total`. If no symbol has it, it may still be the path of a file."""

    text: str


Target = SymbolId | FileLine | Name


def parse_target(written: str, is_file: IsFile) -> Target:
    """The files that exist decide what is meant, since a path can look like any of the other forms."""
    if is_file(written) and not written.isidentifier():  # `server` may be a function as well as a program.
        return SymbolId(written)
    at_line = _AT_LINE.fullmatch(written)
    if at_line and is_file(at_line[1]):
        return FileLine(at_line[1], int(at_line[2]), at_line[3] or "")
    path, qualified = split_id(written, is_file)
    if path != written and (is_file(path) or re.search(r"[./]", path)):
        return SymbolId(path, qualified)
    return FileLine(at_line[1], int(at_line[2]), at_line[3] or "") if at_line else Name(written)


def parse_range(written: str, is_file: IsFile) -> FileRange | None:
    """Return None for anything else, such as a file or a heading whose name ends like a range."""
    found = _RANGE.fullmatch(written)
    if not found or is_file(written) or split_id(found[1], is_file)[1]:
        return None
    return FileRange(found[1], max(1, int(found[2])), int(found[3]) if found[3] else None)


def trimmed_target(written: str, is_file: IsFile) -> str:
    """Drop the spaces around an id, unless they belong to its file's name."""
    path, qualified = split_id(written, is_file)
    return str(SymbolId(path, qualified.rstrip())) if is_file(path) else written.strip()
