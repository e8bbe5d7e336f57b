"""Spells what the grammar does not know as something that it knows, with every offset kept."""

import re

from tree_sitter import Node

_OPAQUE = rb'""".*?"""+|"(?:[^"\\\n]|\\.)*+"|\'(?:[^\\\n]|\\.)\'|`[^`\n]*+`|//[^\n]*+|/\*.*?\*/'
_BRACKETS = rb"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+\]"
_PARENTHESES = rb"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"

_NOT_CODE = re.compile(_OPAQUE, re.DOTALL)
_XML_START = rb"(?<=[\s({])<(?=[A-Za-z_][\w:.-]*+(?:/?>|\s++[\w:.-]++\s*+=|\s++/>))"
_MAY_HAVE_XML = re.compile(rb"</\w|/>")
_CODE = re.compile(_OPAQUE + rb"|[{}]|" + _XML_START, re.DOTALL)
_MARKUP = re.compile(
    rb"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|\{\{|</|/>|[<>{]|=\s*+(?:\"[^\"]*+\"|'[^']*+')", re.DOTALL
)
_VISIBLE = re.compile(rb"[^\r\n]")
_MAX_XML_DEPTH = 20

# An operator at the end or at the start of a line joins two lines, which the grammar takes for two statements.
_OPERATOR = rb"(?!(?:=|=>|<-|\?\?\?|\?=>|=>>|[<>]?:)\s|/[/*])[-+*/%&|^<>=!~?:]++"
_BREAK = rb" *+(?://[^\n]*+)?\r?\n *+"
_AFTER_OPERAND = rb'(?<=[\w)\]}"])'
_JOINT = re.compile(
    rb'%s(?: (?P<last>%s)(?P<after>%s)(?=[\w("!])|(?P<before>%s)(?=%s ++[^\s/]))|%s'
    % (_AFTER_OPERAND, _OPERATOR, _BREAK, _BREAK, _OPERATOR, _OPAQUE),
    re.DOTALL,
)
_HIDDEN_BREAK = b"/*\n*/"

_ARROWS = {"⇒".encode(): b"=> ", "←".encode(): b"<- "}
_ARROW = re.compile(b"|".join(_ARROWS))
# `class A @Inject() (b: B)`, whose parameters the grammar takes for more of the annotation's arguments.
_CONSTRUCTOR_ANNOTATION = re.compile(rb"\bclass \w++(?:%s)?\s*+((?:@[\w.]++ ?%s\s*+)++)" % (_BRACKETS, _PARENTHESES))
_PARAMETERS = re.compile(rb"\(\s*+(?:\w++\s++)*\w++\s*+:")  # Scala 3 lets them follow a bare `@Inject`.
_TYPED_LAMBDA = re.compile(rb"\{\s*?( |implicit )\w++ ?: ?(?:[\w.#]|%s)++( )=>" % _BRACKETS)
_TEMPLATE = re.compile(rb"\b(?:class|trait|object|new)\b[^{}=]*+\Z")
_SECOND_LIST = re.compile(rb"\bextends [\w.]++(?:%s)?%s(?=\()" % (_BRACKETS, _PARENTHESES))
_CONDITIONS = rb"((?:(?:[\w.]++(?:%s)?|%s)\s*+=>\s*+)*)" % (_BRACKETS, _PARENTHESES)
_GIVEN = re.compile(rb"\bgiven (?:\w++(:) *+)?%s\s*+(=>)\s*+%s" % (_BRACKETS, _CONDITIONS))
_SELECTED_MATCH = re.compile(rb"\.match\b")
# Scala 2 has none of these keywords.
_DISGUISES = {b"enum": b"enuM", b"given": b"giveN", b"export": b"exporT"}
_SOFT_NAME = re.compile(rb"\b(?:enum|given|export)(?=[(.)]|\s*+[:=])")

TRUE_NAMES = {disguise.decode(): name.decode() for name, disguise in _DISGUISES.items()}


def respell(source: bytes, root: Node) -> bytes:
    text = bytearray(source)
    if _MAY_HAVE_XML.search(source):
        _skip_code(source, text, 0, 0)
    text = bytearray(_JOINT.sub(_joined, text))
    if not root.has_error and b"@" not in source:
        return bytes(text)
    code = _NOT_CODE.sub(lambda found: b"~" * len(found[0]), text)
    for found in _CONSTRUCTOR_ANNOTATION.finditer(code):
        parameters = _PARAMETERS.search(code, *found.span(1))
        _blank(text, found.start(1), parameters.start() if parameters else found.end(1))
    if root.has_error:
        for found in _ARROW.finditer(code):
            text[found.start() : found.end()] = _ARROWS[found[0]]
        _respell_errors(_ARROW.sub(lambda found: _ARROWS[found[0]], code), text)
    return bytes(text)


def _joined(found: re.Match[bytes]) -> bytes:
    """Put the line break next to an operator into a comment, if the indentation leaves room for one."""
    gap = found["before"] or found["after"] or b""
    if len(gap) < len(_HIDDEN_BREAK):
        return found[0]
    if found["before"]:
        return _HIDDEN_BREAK.rjust(len(gap))
    space = b" " if len(gap) > len(_HIDDEN_BREAK) else b""
    return b"%s%s %s" % (space, found["last"], _HIDDEN_BREAK.ljust(len(gap) - len(space)))


def _respell_errors(code: bytes, text: bytearray) -> None:
    for found in _TYPED_LAMBDA.finditer(code):
        if not _TEMPLATE.search(code[max(0, found.start() - 300) : found.start()]):  # There it is a self type.
            text[found.start(1) : found.end(1)] = b"(".rjust(len(found[1]))
            text[found.start(2)] = ord(")")
    for found in _SECOND_LIST.finditer(code):
        text[found.end() - 1 : found.end() + 1] = b"  " if b"()" in (found[0][-2:], code[found.end() :][:2]) else b", "
    for found in _GIVEN.finditer(code):  # `given n: [A] => (b: B) => C` becomes `given n [A]: C`, with its `(b: B)`.
        if found[1]:
            text[found.start(1)] = ord(" ")
        is_named = re.fullmatch(rb"(%s)\s*+=>\s*+" % _PARENTHESES, found[3]) and b":" in found[3]
        colon = found.start(3) + found[3].rindex(b"=>") if is_named else found.start(2)
        _blank(text, found.start(2), found.end(2) if is_named else found.end(3))
        text[colon : colon + 2] = b": "
    for found in _SELECTED_MATCH.finditer(code):
        text[found.start()] = ord(" ")
    for found in _SOFT_NAME.finditer(code):
        text[found.start() : found.end()] = _DISGUISES[found[0]]


def _blank(text: bytearray, start: int, end: int) -> None:
    text[start:end] = _VISIBLE.sub(b" ", text[start:end])


def _skip_code(source: bytes, text: bytearray, at: int, depth: int) -> int:
    """Respell the XML literals in code, and return where the brace that is open ends. At depth 0 none is."""
    braces = 0
    while found := _CODE.search(source, at):
        at = found.end()
        if found[0] == b"<" and depth < _MAX_XML_DEPTH:
            at = _respell_xml(source, text, found.start(), depth)
        braces += (found[0] == b"{") - (found[0] == b"}")
        if braces < 0 < depth:
            return at
    return len(source)


def _respell_xml(source: bytes, text: bytearray, start: int, depth: int) -> int:
    """Turn an XML literal into a call whose arguments are its embedded code, and return its end."""
    embedded = []
    open_tags = 0
    is_closing = False
    at = start
    while found := _MARKUP.search(source, at):
        at = found.end()
        if found[0] == b"{":
            at = _skip_code(source, text, at, depth + 1)
            embedded.append((found.start(), at))
        open_tags += (found[0] == b"<") - (found[0] == b"/>" or (found[0] == b">" and is_closing))
        is_closing = found[0] == b"</"
        if not open_tags:
            break
    else:
        return len(source)
    is_pattern = source[max(0, start - 12) : start].rstrip().endswith(b"case")
    for before, (opening, closing) in zip([start, *(end for _, end in embedded)], [*embedded, (at, at)], strict=True):
        _blank(text, before, opening)
        gap = text.find(b" ", before, opening)
        if is_pattern and opening < at:
            text[opening] = text[closing - 1] = ord(" ")
        if start < before and opening < at and gap < 0:
            text[before - 1], text[opening] = ord("," if is_pattern else ";"), ord(" ")
        elif start < before and opening < at:
            text[gap] = ord(",")
    text[start : start + 2] = b"X("
    text[at - 1] = ord(")")
    return at
