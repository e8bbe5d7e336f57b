"""Finds the type that an object literal should have, from where it stands in the text."""

import re

from satori.extract.expressions import Apply, Await, Either, Element, Expression, InstanceOf, Item, Member, last_name
from satori.extract.uses import FUNCTION
from satori.graph.references.chains import operand_ending
from satori.graph.references.passage import NOWHERE, Passage
from satori.languages.javascript.terms import MAX_NESTING, Discriminated, Expected, ParameterOf, ValueOf, instance_of
from satori.languages.javascript.written_types import opening_angle, type_at

_CAST = re.compile(rb"[ \t]*+(?:as|satisfies)\s")
_BEFORE_A_LITERAL = (b"(", b",", b"=", b":", b"[", b"?", b"...", b"||", b"&&", b"{")
_WORDS_BEFORE_A_LITERAL = frozenset(("return", "const", "let", "var", "default", "yield", "await"))
_ADDS_AN_ITEM = frozenset(("push", "unshift", "add", "set"))
_GIVES_ITS_ARGUMENT = frozenset(("resolve", "freeze", "assign"))
_QUOTED_PROPERTY = re.compile(rb'[{,]\s*+(\w++):\s*+("++)(?=\s*+[,}]| as const)')
_TAG = re.compile(rb"<([\w$.]++)(?:<[^<>]*+>)?(?=\s)")
_MAX_BYTES_BACK = 2000
_MAX_ANNOTATION_BYTES = 400


def is_literal(passage: Passage, brace: int) -> bool:
    """Tell the brace of an object or a pattern from that of a block, or of code within markup."""
    if brace == NOWHERE or passage.code[brace] != ord("{") or _is_attribute_value(passage, brace):
        return False
    if _cast_before(passage, brace) is not None:
        return True
    return passage.follows(brace, *_BEFORE_A_LITERAL) or passage.word_before(brace) in _WORDS_BEFORE_A_LITERAL


def expected_of(passage: Passage, bracket: int, depth: int = 0) -> Expression:
    """Return a value of the type that the expression in a pair of brackets should have."""
    closing = passage.partner(bracket)
    expected = _expected(passage, bracket, closing + 1, depth + 1)
    if expected is None or passage.code[bracket] != ord("{"):
        return expected
    quoted = _QUOTED_PROPERTY.finditer(passage.code, bracket, min(closing + 1, bracket + _MAX_BYTES_BACK))
    properties = tuple(
        (passage.between(*each.span(1)), passage.between(*each.span(2))[1:-1])
        for each in quoted
        if passage.opening(each.start(1)) == bracket
    )
    return Discriminated(expected, properties) if properties else expected


def props_around(passage: Passage, at: int) -> Expression:
    """Return the props of the JSX element in whose opening tag an offset is. Return None if it is in none."""
    code = passage.code
    position = at - 1
    while position >= max(0, at - _MAX_BYTES_BACK) and code[position] not in b"([{;,)]":
        if code[position] == ord("}"):
            position = passage.partner(position)
        elif code[position] in b"<>":
            tag = _TAG.match(code, position)
            if tag is None or passage.word_start(position) < position:
                return None
            return ParameterOf(operand_ending(passage, tag.end(1)), 0)
        position -= 1
    return None


def _expected(passage: Passage, start: int, end: int, depth: int) -> Expression:
    if depth > MAX_NESTING:
        return None
    if end and (cast := _CAST.match(passage.code, end)) and (written := type_at(passage, cast.end())[0]):
        return instance_of(written)
    if (asserted := _cast_before(passage, start)) is not None:
        return instance_of(type_at(passage, asserted)[0])
    start = _start_of_choice(passage, start)
    before = passage.before(start)
    around = passage.opening(start)
    if passage.follows(start, b"=>") or passage.word_before(start) == "return":
        return _result(passage, before - 1, depth)
    if passage.follows(start, b"="):
        return _target(passage, before - 1)
    if around == NOWHERE:
        return None
    if passage.follows(start, b"..."):
        return expected_of(passage, around, depth)
    if passage.follows(start, b":"):
        return _member(passage, around, passage.word_before(before - 1), depth)
    if passage.code[around] == ord("["):
        items = expected_of(passage, around, depth)
        return Element(items) if items else None
    if passage.code[around] == ord("("):
        return _argument(passage, around, start, depth)
    if _is_attribute_value(passage, around) and (props := props_around(passage, around)):
        return Member(props, passage.word_before(around - 1))
    return None


def _cast_before(passage: Passage, at: int) -> int | None:
    """Return where the type starts in `<Type>{}`. In a file with JSX, that is a tag."""
    if not passage.follows(at, b">") or passage.follows(at, b"=>") or not passage.source.path.endswith("ts"):
        return None
    angle = opening_angle(passage, passage.before(at) - 1)
    is_operand = passage.follows(angle, b"(", b",", b"=", b":", b"[") or passage.word_before(angle) == "return"
    return angle + 1 if angle != NOWHERE and is_operand else None


def _member(passage: Passage, brace: int, key: str, depth: int) -> Expression:
    literal = expected_of(passage, brace, depth) if is_literal(passage, brace) else None
    if literal is None:
        return None
    return Member(literal, key) if key else Item(literal)


def _argument(passage: Passage, bracket: int, start: int, depth: int) -> Expression:
    end = passage.partner(bracket) + 1
    site = passage.source.call_ending(end)
    if site is None:
        return _expected(passage, bracket, end, depth + 1)
    expected = Expected(end, passage.position_within(bracket, start))
    callee = site.expression
    if type(callee) is Member and callee.name in _ADDS_AN_ITEM:
        return Either((expected, Item(callee.owner)))
    if type(callee) is Member and callee.owner in ("Object", "Promise") and callee.name in _GIVES_ITS_ARGUMENT:
        whole = _expected(passage, bracket - len(f"{callee.owner}.{callee.name}"), end, depth + 1)
        first = site.arguments[0] if site.arguments and last_name(site.arguments[0]) else None
        return Either((whole, first)) if whole and first else whole or first
    return expected


def _result(passage: Passage, at: int, depth: int) -> Expression:
    """Return what the function around an offset should give: by its own annotation, or by the type of its place."""
    function = passage.scope_at(at)
    while function.parent and function.scope.kind != FUNCTION:
        function = function.parent
    scope = function.scope
    if scope.returns is not None or function.parent is None:
        return scope.returns and Await(scope.returns)
    start = scope.start
    word = passage.word_before(start)
    if word and word not in ("async", "function", "return"):
        expected = _member(passage, passage.opening(start), word, depth + 1)
    else:
        while (word := passage.word_before(start)) in ("async", "function"):
            start = passage.before(start) - len(word)
        expected = _expected(passage, start, 0, depth + 1)
    return expected and Await(InstanceOf(Apply("ReturnType", (ValueOf(expected),))))


def _target(passage: Passage, equals: int) -> Expression:
    """Return a value of the type of what is assigned to: its annotation, or else itself."""
    first = max(0, equals - _MAX_ANNOTATION_BYTES)
    colon = equals
    while (colon := passage.code.rfind(b":", first, colon)) >= 0:
        if passage.opening(colon) == passage.opening(equals):
            written, end = type_at(passage, colon + 1)
            if passage.after(end) == equals:
                return instance_of(written)
            break
    end = passage.before(equals)
    if passage.code[end - 1] in b"?|&":
        end = passage.before(end - len("??"))
    return operand_ending(passage, end)


def _start_of_choice(passage: Passage, start: int) -> int:
    """If an expression is a branch of `?:`, `||`, `&&` or `??`, return the start of all of that."""
    if not passage.follows(start, b"?", b"||", b"&&", b":") or _follows_key(passage, start):
        return start
    code = passage.code
    position = start
    while position > max(0, start - _MAX_BYTES_BACK):
        last = code[position - 1]
        if last in b")]}":
            position = passage.partner(position - 1)
            continue
        is_assignment = last == ord("=") and code[position - 2] not in b"=!<>" and code[position] not in b"=>"
        if last in b"([{,;" or is_assignment or code.endswith((b"=>", b"return", b"..."), 0, position):
            return position
        if last == ord(":") and _follows_key(passage, position):
            return position
        position -= 1
    return start


def _follows_key(passage: Passage, at: int) -> bool:
    if not passage.follows(at, b":"):
        return False
    end = passage.before(passage.before(at) - 1)
    if passage.code[end - 1] == ord("]"):
        return passage.follows(passage.partner(end - 1), b"{", b",")
    start = passage.string_around(end - 1)[0] if passage.code[end - 1] == ord('"') else passage.word_start(end)
    return passage.follows(start, b"{", b",")


def _is_attribute_value(passage: Passage, brace: int) -> bool:
    is_tight = passage.code[brace - 1] == ord("=") and passage.word_start(brace - 1) < brace - 1
    return is_tight and props_around(passage, brace) is not None
