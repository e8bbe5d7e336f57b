"""Finds the C code that cgo reads from the comment above `import "C"`."""

import re
from collections.abc import Iterator

from satori.extract.directives import REST_OF_BLOCK, AppliesTo, Directive

_COMMENTS = re.compile(rb"(?:^[ \t]*+(?://.*+|/\*%b)[ \t]*+\n?)++" % REST_OF_BLOCK, re.M)
_IMPORT_C = re.compile(rb'[ \t]*+(?:import[ \t]*+(?:\(\s*+)?)?"C"')


def preambles(text: bytes) -> Iterator[Directive]:
    if b'"C"' not in text:
        return
    for comments in _COMMENTS.finditer(text):
        if _IMPORT_C.match(text, comments.end()):
            yield Directive(comments.start(), b" ".join(comments[0].split()), AppliesTo.FILE)
