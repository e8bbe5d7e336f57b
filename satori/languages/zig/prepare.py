"""Hides the syntax that Zig gained after its grammar was written. Every offset is kept."""

import re

# `const a, const b = pair;` reads as a declaration of its last name. A line of enum tags ends in a comma.
_DESTRUCTURED = re.compile(
    rb'^[ \t]*+((?:[^\n,(){}=;"/]{1,120}+, ){1,16}+)(?=[^\n,(){}=;"]{1,120} =\s)(?![^\n]*,$)', re.MULTILINE
)
_SWITCH_LABEL = re.compile(rb"\b(\w++): (?=switch \()")
_JUMP = re.compile(rb"\b(?:continue|break) :(\w+)")
_CLOBBERS = re.compile(rb":\s{1,80}+(\.\{[^{}]{0,2000}+\})(?=\s{0,80}\))")
_FORMER_KEYWORD = re.compile(rb"(?<=\.)(?:async|await)\b|\b(?:async|await)(?=[(:,]| =)")
_DOC_MARK = re.compile(rb"^([ \t]*+)///", re.MULTILINE)  # The grammar makes a doc comment part of its field.
_NOT_A_LINE_END = re.compile(rb"[^\n]")

# How the grammar sees the names that it takes for keywords.
DISGUISES = {"async": "asyn_", "await": "awai_"}


def prepare(source: bytes) -> bytes:
    source = _DOC_MARK.sub(rb"\1// ", source)
    labels = set(_JUMP.findall(source))  # `x: switch (a) {...}` is otherwise a field and its type.
    source = _SWITCH_LABEL.sub(lambda match: b" " * len(match[0]) if match[1] in labels else match[0], source)
    source = _CLOBBERS.sub(_blank_group, _DESTRUCTURED.sub(_blank_group, source))
    return _FORMER_KEYWORD.sub(lambda match: DISGUISES[match[0].decode()].encode(), source)


def _blank_group(match: re.Match[bytes]) -> bytes:
    return match[0][: match.start(1) - match.start()] + _NOT_A_LINE_END.sub(b" ", match[1])
