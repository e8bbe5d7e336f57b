"""Says what a word does where it stands. A language's `MentionRules` may know better, and are asked first."""

import re

from satori.extract.expressions import Expression, InstanceOf, Member
from satori.extract.uses import FUNCTION
from satori.graph.references.chains import chain_ending, operand_ending
from satori.graph.references.delimiters import COMMENT, MARKUP, STRING
from satori.graph.references.passage import NOWHERE, Passage
from satori.graph.references.records import Form, Reading, Role

VARIABLE = Reading(Role.DEFINITION, form=Form.VARIABLE)

_PART_OF_A_NAME = Reading(Role.READ, form=Form.VARIABLE)
_OUTSIDE_CODE = {
    COMMENT: Reading(Role.COMMENT, form=Form.WORD),
    MARKUP: Reading(Role.TEXT, form=Form.WORD),
    STRING: Reading(Role.STRING, form=Form.WORD),
}
_ASSIGNMENT = re.compile(rb"[ \t]*+(?:(?:[-+*/%&|^:]|\*\*|//|<<|>>|&&|\|\||\?\?)?=(?![=>~])|\+\+|--)")
_CALL = re.compile(rb"[ \t]*+(?:\?\.|!)?\(")
_IMPORT_LINE = re.compile(rb"\s*+(?:(?:pub(?:\(\w+\))?|global)\s+)?(?:import|use|using(?! *\(| var)|alias|require)\s")
_LABEL = re.compile(rb"\s*+(?:=(?![=>])|:(?![:=]))")
_SHORT_DECLARATION = re.compile(rb"(?:\s*+,\s*+\w++)*+\s*+:=")
_DECLARATOR_END = re.compile(rb"\s*+(?:=(?!=)|[;,)\[]|:(?!:)|in\s)")
_TYPE_BEFORE = re.compile(rb"\b(\w++)(?:\[\])*+(>*+[ \t*&]++)\Z")
_OPENS = re.compile(rb"[({]")
_ENDS_A_HEADING = re.compile(rb"[;{}]")
# A name that follows any other word is being declared, as in `let a` and `int a`.
_OPERATORS = frozenset((
    "return", "yield", "await", "throw", "raise", "new", "delete", "typeof", "sizeof", "in", "of", "is", "as", "not",
    "and", "or", "if", "else", "while", "do", "case", "match", "switch", "range", "go", "defer", "instanceof", "assert",
    "goto", "struct", "enum", "union", "class", "out", "ref", "extends", "implements", "throws", "co_return",
))  # fmt: skip


def read_word(passage: Passage, start: int, end: int, name: str) -> Reading:
    passage.reach(start)
    rules = passage.rules
    mark = passage.code[start]
    if mark in _OUTSIDE_CODE:
        special = rules.read_string(passage, start, end) if mark == STRING and rules.read_string else None
        return special or _OUTSIDE_CODE[mark]
    if passage.code[max(0, start - 1)] in rules.letters or passage.code[end] in rules.letters:
        return _PART_OF_A_NAME
    if rules.read_code and (special := rules.read_code(passage, start, end)):
        return special
    expression = chain_ending(passage, start, name)
    if expression is name and not rules.reads_all_labels:
        if _is_label(passage, start, end):
            return read_label(passage, start, name)
        if _declares_variable(passage, start, end, name):
            return VARIABLE
    if _IMPORT_LINE.match(passage.line_before(start)):
        return Reading(Role.IMPORT, expression)
    return Reading(role_of(passage, start, end), expression)


def role_of(passage: Passage, start: int, end: int) -> Role:
    """Tell a call, a write and a read apart."""
    if _CALL.match(passage.code, end):
        return Role.CALL
    is_stepped = passage.code.endswith((b"++", b"--"), 0, start)
    return Role.WRITE if is_stepped or _ASSIGNMENT.match(passage.code, end) else Role.READ


def read_label(passage: Passage, start: int, name: str) -> Reading:
    """Read the name of a keyword argument, or a key of a literal whose type is not known."""
    opening = passage.opening(start)
    if opening == NOWHERE or passage.code[opening] != ord("("):
        return key_of(None, name)
    return Reading(Role.WRITE, operand_ending(passage, opening), Form.KEYWORD)


def key_of(literal: Expression, name: str, form: Form = Form.KEY, role: Role = Role.WRITE) -> Reading:
    """Return the reading of a key, given a value of the type that its literal should have."""
    return Reading(role, Member(literal, name), form)


def value_of_type_ending(passage: Passage, end: int) -> Expression:
    """Return a value of the type whose name ends at an offset, as that of a struct's literal does."""
    named = operand_ending(passage, passage.before(end))
    return None if named is None else InstanceOf(named)


def _is_label(passage: Passage, start: int, end: int) -> bool:
    if b"case " in passage.line_before(start) and not passage.is_in(start, b"("):
        return False
    if not _LABEL.match(passage.code, end) or not passage.follows(start, b"(", b",", b"{"):
        return False
    is_first_statement = passage.follows(start, b"{") and passage.precedes(end, b"=")
    return not is_first_statement and passage.opening(start) != NOWHERE and not _is_parameter(passage, start, end)


def _is_parameter(passage: Passage, start: int, end: int) -> bool:
    """Tell whether a name is declared in the round brackets of a function, whose scope starts before or after them."""
    if not passage.is_in(start, b"(") or passage.follows(start, b"=", b":"):
        return False
    if passage.rules.writes_type_first and not _DECLARATOR_END.match(passage.code, end):
        return False
    code, name, opening = passage.code, passage.between(start, end), passage.opening(start)
    around = passage.scope_at(start).scope
    if around.kind == FUNCTION and around.start <= opening and not _OPENS.search(code, around.start, opening):
        return passage.precedes(end, b":") or any(each.at == start for each in around.names.get(name, ()))
    following = passage.scope_after(start)
    if following is None or following.scope.kind != FUNCTION or name not in following.scope.names:
        return False
    return not _ENDS_A_HEADING.search(code, passage.partner(opening), following.scope.start)


def _declares_variable(passage: Passage, start: int, end: int, name: str) -> bool:
    rules = passage.rules
    line = passage.line_before(start)
    if (rules.is_declarator and rules.is_declarator(line, passage.text, end)) or _is_parameter(passage, start, end):
        return True
    scope = passage.scope_at(start).scope
    if scope.kind != FUNCTION or not _DECLARATOR_END.match(passage.code, end):
        return False
    if _SHORT_DECLARATION.match(passage.code, end):
        return True
    typed = _TYPE_BEFORE.search(line)
    if typed is None or typed[1].decode() in _OPERATORS or line.lstrip().startswith(b"#"):
        return False
    if any(start < each.start for each in scope.names.get(name, ())):
        return True
    # A reader need not bind a variable of a plain type. With a sign between them, the words may be operands.
    return rules.writes_type_first and typed[2].isspace() and not passage.precedes(end, b":")
