"""Reads what a word does in Python's text: in imports, parameters, keyword arguments and the strings that name code."""

import re

from satori.extract.expressions import SELF_TYPE, Await, Builtin, Expression, Import, Member
from satori.graph.references.chains import chain_ending, operand_ending
from satori.graph.references.delimiters import STRING
from satori.graph.references.passage import NOWHERE, Passage
from satori.graph.references.reading import VARIABLE, read_label
from satori.graph.references.records import Reading, Role

_IMPORT = re.compile(rb"(?:^|[;:])\s*+(?:lazy\s++)?(?:from\s++([\w.]*+)(\s++import\b)?|import\s)[\w\s.,(*\\]*+\Z")
_LISTED_ALONE = re.compile(rb"[\w\s,]*+")
_ENDS_AN_ITEM = re.compile(rb"\s*+(?:[,)]|as\s)")
_DOTTED_END = re.compile(rb"[\w.]*+\Z")
_KEYWORD = re.compile(rb"\s*+=(?!=)")
_DEFINITION = re.compile(rb"\bdef\s++\w++(?:\[.*\])?\s*+\Z")
_LAMBDA = re.compile(rb"\blambda\b[^:]*+\Z")
_OTHER_TARGETS = re.compile(rb"(?:(?:,\s*+[\w.]++)++\s*+|:[^=\n]++)=(?!=)")
_ANNOTATED = re.compile(rb"\s*+[\w.]++\s*+:[^=]*+\Z")
_BLOCK = re.compile(rb"\s*+(?:else|try|finally|except)\b")
_TYPE = re.compile(rb"""(["'])[\w.\[\], |]++\1""")
_GENERIC = re.compile(r"[A-Z][a-z]\w*|list|dict|set|frozenset|tuple|type")
_LISTED_NAMES = re.compile(rb"\s*+(__all__|__slots__)\b")
_QUEUED = re.compile(rb"\.(?:(?:delay|apply_async)(?:_on_commit)?|si?)\(")
_REFLECTING = frozenset(("getattr", "setattr", "hasattr", "delattr", "object"))


def read_code(passage: Passage, start: int, end: int) -> Reading | None:
    line = passage.line_before(start)
    name = passage.between(start, end)
    if imported := _read_import(passage, start, line, name):
        return imported
    if passage.follows(start, b"(", b",", b"*") or line.endswith(b"lambda "):
        if b"lambda" in line and _LAMBDA.search(line):
            return VARIABLE
        if _is_in_parameters(passage, start):
            return VARIABLE
        if _KEYWORD.match(passage.code, end) and passage.is_in(start, b"("):
            return read_label(passage, start, name)
    if _OTHER_TARGETS.match(passage.code, end) and passage.opening(start) == NOWHERE and b"=" not in line:
        return Reading(Role.WRITE, chain_ending(passage, start, name))
    if _QUEUED.match(passage.code, end) and name.islower() and not line.endswith(b"self."):  # It is Celery's task.
        return Reading(Role.CALL, chain_ending(passage, start, name))
    if line.endswith((b"for ", b" as ", b"del ")):
        return Reading(Role.WRITE, name) if not passage.precedes(end, b".", b"[") else None
    return None


def read_string(passage: Passage, start: int, end: int) -> Reading | None:
    """Read a quoted annotation, an entry of `__all__`, or the name that `getattr` and its like are given."""
    opening, closing = passage.string_around(start)
    if not _TYPE.fullmatch(passage.text, opening, closing):
        return None
    name = passage.between(start, end)
    bracket = passage.opening(opening)
    if closing - opening == end - start + 2 and bracket != NOWHERE:
        if listed := _LISTED_NAMES.match(passage.line_before(bracket)):
            return Reading(Role.STRING, name if listed[1] == b"__all__" else Member(SELF_TYPE, name))
        if passage.word_before(bracket) in _REFLECTING and passage.position_within(bracket, opening) == 1:
            return Reading(Role.STRING, Member(operand_ending(passage, passage.before(opening) - 1), name))
    if not _is_annotation(passage, opening, bracket):
        return None
    expression: Expression = None
    for part in _dotted_ending(passage.text[opening:end]).split("."):
        expression = Member(expression, part) if expression else part
    return Reading(Role.TYPE, expression)


def read_operand(passage: Passage, end: int) -> Expression:
    """Read a string, or a chain in round brackets that may be awaited."""
    last = passage.code[end - 1]
    if last == STRING:
        return Builtin("str")
    opening = passage.partner(end - 1) if last == ord(")") else NOWHERE
    if opening == NOWHERE or not passage.precedes(opening + 1, b"await "):
        return None
    return Await(operand_ending(passage, passage.before(end - 1)))


def _read_import(passage: Passage, start: int, line: bytes, name: str) -> Reading | None:
    if b"import" not in line and b"from" not in line:
        if not _LISTED_ALONE.fullmatch(line) or not _ENDS_AN_ITEM.match(passage.code, start + len(name.encode())):
            return None
        bracket = passage.opening(start)
        if bracket == NOWHERE or passage.word_before(bracket) != "import":
            return None
        line = passage.line_before(bracket)
    statement = _IMPORT.search(line)
    if statement is None:
        return None
    end = start + len(name.encode())
    if passage.word_before(start) == "as":
        end = passage.before(passage.before(start) - len("as"))
    written = _dotted_ending(passage.line_before(end))
    return Reading(Role.IMPORT, Member(Import(statement[1].decode()), written) if statement[2] else Import(written))


def _dotted_ending(text: bytes) -> str:
    found = _DOTTED_END.search(text)
    return found[0].decode() if found else ""


def _is_in_parameters(passage: Passage, at: int) -> bool:
    bracket = passage.opening(at)
    if bracket == NOWHERE or passage.code[bracket] != ord("("):
        return False
    line = passage.line_before(bracket)
    return b"def" in line and bool(_DEFINITION.search(line))


def _is_annotation(passage: Passage, opening: int, bracket: int) -> bool:
    if bracket == NOWHERE:
        line = passage.line_before(opening)
        return b"->" in line or (bool(_ANNOTATED.match(line)) and not _BLOCK.match(line))
    if passage.code[bracket] == ord("["):
        generic = passage.word_before(bracket)
        if not generic and passage.follows(bracket, b"["):  # The parameters of a `Callable`.
            generic = passage.word_before(passage.before(bracket) - 1)
        return generic != "Literal" and bool(_GENERIC.fullmatch(generic))
    if _is_in_parameters(passage, opening):
        return passage.follows(opening, b":", b"|")
    is_cast = passage.word_before(bracket) == "cast" and passage.follows(opening, b"(")
    return is_cast or passage.follows(opening, b"bound=")
