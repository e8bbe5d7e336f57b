"""Reads what a word does in the text of JavaScript and TypeScript: in imports, literals, patterns, JSX and types."""

import re

from satori.extract.expressions import (
    SELF,
    Await,
    Builtin,
    Defined,
    Expression,
    First,
    Import,
    InstanceOf,
    Member,
    first_operand,
)
from satori.extract.uses import CLASS, FUNCTION, Scope
from satori.graph.references.chains import operand_ending
from satori.graph.references.delimiters import STRING
from satori.graph.references.passage import NOWHERE, Passage
from satori.graph.references.reading import VARIABLE, key_of, role_of
from satori.graph.references.records import Form, Reading, Role
from satori.languages.javascript.contexts import expected_of, is_literal, props_around
from satori.languages.javascript.terms import CONSTRUCTS, OBJECT, facts_of, instance_of
from satori.languages.javascript.written_types import opening_angle, type_at, type_ending

_CLAUSE = re.compile(rb"\b(?:import|export)\s*+(?:type\s*+|[\w$]++\s*+,\s*+)?\Z")
_SOURCE = re.compile(rb'\s*+from\s*+("++)')
_REQUIRE = re.compile(rb'\(\s*+("++)\s*+\)')
_ASSIGNED = re.compile(rb'\s*+=(?![=>])\s*+(?:(?:require|await\s++import)\(\s*+("++)\s*+\)(?!\s*+[.(\[]))?')
_BOUND_NAME = re.compile(rb"(?:\s*+:[\s{\[.]*+([\w$]++))++")
_ATTRIBUTE_END = re.compile(rb"""=["{]|\s*+/?>|\s++[\w{]""")
_CAST = re.compile(rb"\sas\s")
_THIS_PARAMETER = re.compile(rb"\(\s*+this\s*+:")
_ARROW = re.compile(rb"\s*+(?::[^{;=]*+)?=>")
_MODIFIERS = ("async", "get", "set")
_PICKING = ("Pick", "Omit")


def read_code(passage: Passage, start: int, end: int) -> Reading | None:
    if passage.follows(start, b".") and not passage.follows(start, b"..."):
        return None
    name = passage.between(start, end)
    keyword = passage.word_before(start)
    if keyword == "infer":
        return VARIABLE
    if keyword == "function":  # Unless it is a symbol's, it is a function expression's own name.
        return key_of(None, name, role=Role.DEFINITION)
    bracket = passage.opening(start)
    is_in_braces = bracket != NOWHERE and passage.code[bracket] == ord("{")
    if is_in_braces and _CLAUSE.search(passage.line_before(bracket)):
        return _read_specifier(passage, start, name, bracket)
    is_first = passage.follows(start, b"{", b",") or keyword in _MODIFIERS
    if is_in_braces and _is_member_of_type(passage, start, end, bracket, is_first):
        around = passage.scope_at(start)
        return key_of(InstanceOf(Defined(around.number)) if around.scope.start == bracket else None, name)
    if is_in_braces and is_first and is_literal(passage, bracket):
        return _read_key(passage, start, end, name, bracket)
    if not is_in_braces and passage.precedes(end, b":", b"?:") and passage.follows(start, b"(", b",", b"[", b"..."):
        return VARIABLE  # It may be a parameter of a function type, which has no scope.
    if passage.code[start - 1] in b" \t\n" and _ATTRIBUTE_END.match(passage.code, end):
        props = props_around(passage, start)
        return key_of(props, name) if props else None
    return None


def read_string(passage: Passage, start: int, end: int) -> Reading | None:
    """Read a quoted key: of a literal, in an index, before `in`, or among those that `Pick` and `Omit` take."""
    opening, closing = passage.string_around(start)
    if closing - opening != end - start + 2:
        return None
    name = passage.between(start, end)
    bracket = passage.opening(opening)
    if passage.precedes(closing, b":") and passage.follows(opening, b"{", b",") and is_literal(passage, bracket):
        return _read_key(passage, start, closing, name, bracket)
    if passage.follows(opening, b"[") and passage.precedes(closing, b"]") and passage.code[bracket - 1] not in b" \n([":
        return _read_index(passage, bracket, name)
    angle = opening_angle(passage, opening) if passage.follows(opening, b",", b"|") else NOWHERE
    if angle != NOWHERE and passage.word_before(angle) in _PICKING:
        return Reading(Role.TYPE, Member(instance_of(type_at(passage, angle + 1)[0]), name))
    return None


def read_operand(passage: Passage, end: int) -> Expression:
    """Read a string, `a!`, `require("a")`, or a chain in round brackets that may be awaited or cast."""
    code = passage.code
    if code[end - 1] == STRING:
        return Builtin("string")
    if code[end - 1] == ord("!") or code.endswith(b"?.", 0, end):
        return operand_ending(passage, end - (1 if code[end - 1] == ord("!") else len("?.")))
    opening = passage.partner(end - 1) if code[end - 1] == ord(")") else NOWHERE
    if opening == NOWHERE:
        return None
    if passage.word_before(opening) in ("require", "import") and (module := _REQUIRE.match(code, opening)):
        return Import(passage.between(module.start(1) + 1, module.end(1) - 1))
    casts = [cast for cast in _CAST.finditer(code, opening, end) if passage.opening(cast.start()) == opening]
    if casts:
        return instance_of(type_at(passage, casts[-1].end())[0])
    if passage.precedes(opening + 1, b"await "):
        return Await(operand_ending(passage, passage.before(end - 1)))
    return None


def read_root(passage: Passage, at: int, word: str) -> Expression:
    """Read `this` as what its function declares, the object that holds that function, or else the class."""
    if word != "this":
        return passage.rules.receivers.get(word, word)
    function = passage.scope_at(at)
    while function.parent and (function.scope.flags & OBJECT or _is_arrow(passage, function.scope)):
        function = function.parent
    scope = function.scope
    if scope.kind != FUNCTION:
        return SELF
    if declared := _THIS_PARAMETER.match(passage.code, scope.start):
        return instance_of(type_at(passage, declared.end())[0])
    holder = facts_of(scope).holder
    if holder is not None:
        return InstanceOf(Defined(holder)) if holder else "exports"
    is_method = function.parent is not None and function.parent.scope.kind == CLASS
    return SELF if is_method or scope.flags & CONSTRUCTS else None


def _is_arrow(passage: Passage, scope: Scope) -> bool:
    if scope.kind != FUNCTION:
        return False
    return passage.code[scope.start] != ord("(") or bool(_ARROW.match(passage.code, passage.partner(scope.start) + 1))


def _is_member_of_type(passage: Passage, start: int, end: int, brace: int, is_first: bool) -> bool:
    """Tell whether a name in braces declares a member of a type. Members of a type need no commas between them."""
    if passage.precedes(end, b"?:"):
        return True
    if not passage.precedes(end, b":") or passage.follows(start, b"?", b"case"):
        return False
    if not is_first:
        return passage.follows(start, b";", b"readonly") or not passage.line_before(start).strip()
    around = passage.scope_at(start).scope
    return around.start == brace and around.kind == CLASS and not around.flags & OBJECT


def _read_specifier(passage: Passage, start: int, name: str, brace: int) -> Reading:
    """Read a name in the braces of an import or an export. After `as` it stands for the name before that."""
    if passage.word_before(start) == "as":
        name = passage.word_before(passage.before(start) - len("as"))
    source = _SOURCE.match(passage.code, passage.partner(brace) + 1)
    if source is None:
        return Reading(Role.IMPORT, name)
    return Reading(Role.IMPORT, Member(Import(passage.between(source.start(1) + 1, source.end(1) - 1)), name))


def _read_key(passage: Passage, start: int, end: int, name: str, brace: int) -> Reading | None:
    is_shorthand = passage.precedes(end, b",", b"}", b"=")
    if not is_shorthand and not passage.precedes(end, b":", b"(", b"<"):
        return None
    bound = None if is_shorthand else _BOUND_NAME.match(passage.code, end)
    at, variable = (bound.start(1), bound[1].decode()) if bound else (start, name)
    for binding in passage.scope_at(start).scope.names.get(variable, ()):
        if binding.at == at:
            return key_of(
                _destructured(binding.value, name), name, Form.SHORTHAND if is_shorthand else Form.KEY, Role.READ
            )
    if assigned := _ASSIGNED.match(passage.code, passage.partner(brace) + 1):  # As in `({ a } = b)`.
        taken_from = Import(passage.between(assigned.start(1) + 1, assigned.end(1) - 1)) if assigned[1] else None
        return key_of(taken_from, name, Form.SHORTHAND if is_shorthand else Form.KEY, Role.READ)
    return key_of(expected_of(passage, brace), name, Form.SHORTHAND if is_shorthand else Form.KEY)


def _destructured(value: Expression, key: str) -> Expression:
    """Return the object out of which a pattern takes a key, given the value of a variable within that key's part."""
    while value is not None and not (type(value) is Member and value.name == key):
        value = value.options[0] if type(value) is First else first_operand(value)
    return value.owner if type(value) is Member else None


def _read_index(passage: Passage, bracket: int, name: str) -> Reading:
    """Read `value["name"]` or `Type["name"]`. Only the capital tells them apart."""
    indexed = type_ending(passage, bracket)
    root = indexed
    while root is not None and type(root) is not str:
        root = first_operand(root)
    if type(root) is str and root[:1].isupper() and (len(root) == 1 or not root.isupper()):
        return Reading(Role.TYPE, Member(instance_of(indexed), name))
    role = role_of(passage, bracket, passage.partner(bracket) + 1)
    return Reading(role, Member(operand_ending(passage, bracket), name))
