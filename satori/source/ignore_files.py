"""Loads .gitignore, .satoriignore and git's exclude files."""

import codecs
import functools
import os

from msgspec import Struct

from satori.source.encoding import decode
from satori.source.patterns import Patterns
from satori.source.reading import read_bytes

MAX_IGNORE_BYTES = 1_000_000


class IgnoreFile(Struct, frozen=True):
    name: str  # As messages show it.
    base: str  # The absolute folder that its patterns start from, with a final slash.
    patterns: Patterns


class Rule(Struct, frozen=True, gc=False):
    """The pattern of an ignore file that decides about an entry."""

    ignores: bool  # False for a negated pattern.
    description: str  # The pattern, and where it is written.


def load_ignore_file(path: str, follow_links: bool, ignore_case: bool) -> tuple[Patterns | None, str]:
    """Return the file's patterns, and what is wrong with it. A flaw costs only the lines that have it."""
    try:
        return _parse(read_bytes(path, MAX_IGNORE_BYTES + 1, follow_links), ignore_case)
    except (FileNotFoundError, NotADirectoryError):
        return None, ""
    except OSError as error:
        if path == os.devnull:
            return None, ""
        cause = "git follows no link here" if os.path.islink(path) else error.strerror or error
        return None, f"cannot be read ({cause}), so its rules do not apply"


@functools.lru_cache(maxsize=512)
def _parse(raw: bytes, ignore_case: bool) -> tuple[Patterns, str]:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # What `echo >` writes in Windows PowerShell.
        raw = decode(raw) or b""
    lines = raw[:MAX_IGNORE_BYTES].removeprefix(codecs.BOM_UTF8).decode(errors="surrogateescape").split("\n")
    if len(raw) > MAX_IGNORE_BYTES:
        flaw = f"is over {MAX_IGNORE_BYTES:,} bytes; the rules past that do not apply"
        return Patterns(lines[:-1], ignore_case), flaw
    patterns = Patterns(lines, ignore_case)
    if len(lines) == 1 and "\r" in lines[0].rstrip():
        return patterns, "ends its lines in CR alone, which git reads as one line; convert them to LF"
    garbled = [
        number
        for number, line in enumerate(lines, 1)
        if not line.startswith("#") and any(char == "\0" or "\udc80" <= char <= "\udcff" for char in line)
    ]
    if bad := sorted({*patterns.bad_lines, *garbled}):
        numbers = ", ".join(map(str, bad[:5]))
        return patterns, f"has a NUL, bad UTF-8 or an unclosed pattern on line {numbers}; its other rules apply"
    return patterns, ""


def deciding_rule(files: tuple[IgnoreFile, ...], path: str, name: str, is_folder: bool) -> Rule | None:
    """Find the rule for an absolute path in `files`, of which the first is the strongest."""
    for file in files:
        if pattern := file.patterns.match(path[len(file.base) :], name, is_folder):
            return Rule(not pattern.negated, f"`{pattern.text}` in {file.name}:{pattern.line}")
    return None
