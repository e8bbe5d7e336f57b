"""Reads the fields in Rust's struct literals and patterns, the names in a `use`, and those in a format string."""

import re

from satori.extract.expressions import Expression
from satori.graph.references.chains import operand_ending
from satori.graph.references.passage import NOWHERE, Passage
from satori.graph.references.reading import value_of_type_ending
from satori.graph.references.records import Form, Reading, Role
from satori.languages.rust.terms import Field

_BEFORE_A_BLOCK = re.compile(
    rb"(?:\b(?:struct|enum|union|impl|trait|fn|where|match|in|while|if(?! let))\b|->)[^=;{]*+\Z"
)
_KEY_END = re.compile(rb"\s*+(?::(?!:)|([,}]))")
_PATTERN_END = re.compile(rb"[\s)]*+(?:=(?!=)|\||:|in\b|if\b)")


def read_code(passage: Passage, start: int, end: int) -> Reading | None:
    key = _KEY_END.match(passage.code, end)
    if key is None or not passage.follows(start, b"{", b",", b" ref", b" mut") or not passage.is_in(start, b"{"):
        return None
    brace = passage.opening(start)
    if not passage.word_before(brace)[:1].isupper() or _BEFORE_A_BLOCK.search(passage.line_before(brace)):
        return None
    closing = passage.partner(brace)
    is_pattern = closing != NOWHERE and _PATTERN_END.match(passage.code, closing + 1)
    form = Form.SHORTHAND if key[1] and not is_pattern else Form.KEY
    name = passage.between(start, end)
    return Reading(Role.READ if is_pattern else Role.WRITE, Field(value_of_type_ending(passage, brace), name), form)


def read_string(passage: Passage, start: int, end: int) -> Reading | None:
    """Read `{name}` in a string that a macro formats."""
    text = passage.text
    if not text.endswith(b"{", 0, start) or text.endswith(b"{{", 0, start) or text[end] not in b"}:":
        return None
    bracket = passage.opening(start)
    is_in_macro = bracket != NOWHERE and passage.follows(bracket, b"!")
    return Reading(Role.READ, passage.between(start, end)) if is_in_macro else None


def read_operand(passage: Passage, end: int) -> Expression:
    """Read a path with type arguments, such as `Vec::<u8>`, as the path alone."""
    if passage.code[end - 1] != ord(">"):
        return None
    line = passage.line_before(end)
    turbofish = line.rfind(b"::<")
    return None if turbofish < 0 else operand_ending(passage, end - len(line) + turbofish)
