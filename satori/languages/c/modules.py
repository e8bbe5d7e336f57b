"""Finds the lines that declare and import C++ modules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from satori.languages.c.directives import blank

# Literals have been emptied, so a quoted header is `""` and then spaces.
_LINE = re.compile(rb'^[ \t]*+(export[ \t]++)?(module|import)\b[ \t]*+([\w.:]*+|""|<[^>\n]*+>)[ \t]*+;', re.MULTILINE)
_EXPORTED_BLOCK = re.compile(rb"\bexport(?=\s*+\{)")
_EXPORT = re.compile(rb"\bexport\b")


class ModuleLine(NamedTuple):
    name: str  # With its partition. It is empty if a header is imported.
    at: int
    declares: bool  # Else it imports, as the file that implements a module does with its interface.


def may_have_modules(code: bytes) -> bool:
    return b"module " in code or b"import " in code


def module_lines(code: bytes) -> Iterator[ModuleLine]:
    own = ""
    for line in _LINE.finditer(code):
        is_exported, word, written = line.groups()
        name = written.decode()
        if name.startswith(('"', "<")):
            yield ModuleLine("", line.start(3), declares=False)
        elif word == b"import":
            yield ModuleLine(own + name if name.startswith(":") else name, line.start(3), declares=False)
        elif name not in ("", ":private"):
            own, _, partition = name.partition(":")
            yield ModuleLine(name, line.start(3), declares=bool(is_exported or partition))


def without_modules(code: bytes) -> bytes:
    """Blank those lines, and the `export` of each declaration."""
    code = _LINE.sub(lambda line: blank(line[0]), code)
    code = _EXPORTED_BLOCK.sub(b'    ""', code)  # Like `extern "C" {`, it opens no scope.
    return _EXPORT.sub(lambda word: blank(word[0]), code)
