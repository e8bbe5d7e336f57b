"""Spells out the definitions that a file's own macros make, so that they are read like any others.

Only their heads are kept. Each function's body becomes a use of the macro, which holds the real calls.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from satori.extract.uses import Insertion
from satori.languages.c.directives import blank, directive_lines, read_directives
from satori.languages.c.macros import past_block
from satori.languages.c.prepare import without_prose

MAX_DEPTH = 8  # Of macros within macros.
MAX_EXPANDED_BYTES = 400_000  # In one file, bodies included. The macros after that are left as they are.

_DEFINES_A_BLOCK = re.compile(rb"\n(?<!\\\n)(?<!\\\r\n)[ \t]*+#[ \t]*+define[ \t]++\w++\((?:[^\n\\{]++|\\\r?\n?)*+\{")
_HEAD = re.compile(rb"[ \t]++(\w++)\(([^)]*+)\)")
_STEP = re.compile(rb"[;{}]|\b(\w++)\s*+\(")
_CALL = re.compile(rb"\b(\w++)\s*+\(")
_COMMA_OR_PARENTHESIS = re.compile(rb"[(),]")
_WORD = re.compile(rb"(?:(?<!#)(#)(?!#)\s*+)?\b(\w++)")
_PASTE = re.compile(rb" ?## ?")
_LABEL = re.compile(rb"\s*+(?:(?:public|protected|private)\s*+:\s*+)?")
_ENDS_A_STATEMENT = re.compile(rb"[ \t\r]*+(?:(;)|\n\s*+(?:[\w}~]|\Z))")
_HOLDS_DECLARATIONS = re.compile(rb'\b(?:namespace|class|struct|union|enum|extern\s*+"")[^()=]*+\Z')
_IS_VALUE = re.compile(rb"(?:=\s*+|\A\s*+|,[\s\w]*+)\Z")
_MAX_HEAD_BYTES = 400


class _Macro(NamedTuple):
    parameters: list[bytes]
    body: bytes
    is_variadic: bool


def made_definitions(source: bytes) -> list[Insertion]:
    """Return the text to insert into a file so that it spells out what its macros define."""
    if not _DEFINES_A_BLOCK.search(b"\n" + source):
        return []
    text = without_prose(source)
    code = bytearray(text.replace(b"\\", b" "))
    for start, end in read_directives(text).hidden:
        code[start:end] = blank(text[start:end])
    return list(_Expander(text).insertions(bytes(code)))


class _Expander:
    def __init__(self, text: bytes) -> None:
        self._macros: dict[bytes, _Macro] = {}
        self._ahead = [match for match in directive_lines(text) if match[1] == b"define"][::-1]
        self._budget = MAX_EXPANDED_BYTES

    def insertions(self, code: bytes) -> Iterator[Insertion]:
        """Yield the definitions to insert before each use of a macro that is a whole statement outside functions."""
        statement = at = 0
        while self._budget > 0 and (step := _STEP.search(code, at)):
            at = step.end()
            if (name := step[1]) is None:
                if step[0] == b"{" and not _holds_declarations(code, statement, step.start()):
                    at = past_block(code, at)
                statement = at
            elif _LABEL.fullmatch(code, statement, step.start()):
                self._read_macros(step.start())
                arguments, at = _arguments(code, at)
                if not (ending := _ENDS_A_STATEMENT.match(code, at)):
                    continue
                statement = at
                if name in self._macros and b"{" in (made := self._expand(name, arguments, ())):
                    yield step.start(), b" ".join(_without_bodies(made, name).split()) + b" "
                    if not ending[1]:
                        yield at, b";"

    def _read_macros(self, until: int) -> None:
        while self._ahead and self._ahead[-1].start() < until:
            definition = self._ahead.pop()[2].replace(b"\\", b" ")
            if head := _HEAD.match(definition):
                parameters = [each.strip(b" \t\r\n.") or b"__VA_ARGS__" for each in head[2].split(b",")]
                body = b" ".join(definition[head.end() :].split())
                self._macros[head[1]] = _Macro(parameters, body, b"..." in head[2])

    def _expand(self, name: bytes, arguments: list[bytes], around: tuple[bytes, ...]) -> bytes:
        """Expand one use of a macro. Return nothing past the limit on depth or size."""
        parameters, body, is_variadic = self._macros[name]
        if is_variadic:
            arguments = [*arguments[: len(parameters) - 1], b", ".join(arguments[len(parameters) - 1 :])]
        if len(arguments) != len(parameters) or len(around) == MAX_DEPTH:
            return b""
        values = dict(zip(parameters, arguments, strict=True))
        self._budget -= len(body) + sum(body.count(parameter) * len(value) for parameter, value in values.items())
        if self._budget <= 0:
            return b""
        filled = _WORD.sub(lambda word: b'""' if word[1] else values.get(word[2], word[2]), body)
        text = _PASTE.sub(b"", filled)
        parts: list[bytes] = []
        done = 0
        for call in _CALL.finditer(text):
            if call.start() >= done and call[1] in self._macros and call[1] not in (name, *around):
                inner, end = _arguments(text, call.end())
                parts += text[done : call.start()], self._expand(call[1], inner, (name, *around))
                done = end
        return b"".join((*parts, text[done:])) if self._budget > 0 else b""


def _arguments(code: bytes, at: int) -> tuple[list[bytes], int]:
    """Read a call's arguments from just past its `(`. Also return where the call ends."""
    found = []
    depth = 1
    for mark in _COMMA_OR_PARENTHESIS.finditer(code, at):
        depth += (mark[0] == b"(") - (mark[0] == b")")
        if not depth or (depth == 1 and mark[0] == b","):
            found.append(code[at : mark.start()].strip())
            at = mark.end()
        if not depth:
            return found, at
    return [], len(code)


def _holds_declarations(code: bytes, statement: int, brace: int) -> bool:
    return _HOLDS_DECLARATIONS.search(code, max(statement, brace - _MAX_HEAD_BYTES), brace) is not None


def _without_bodies(made: bytes, macro: bytes) -> bytes:
    """Replace each function's body with a use of the macro. Return nothing unless the declarations are whole."""
    if made.count(b"{") != made.count(b"}") or made.count(b"(") != made.count(b")"):
        return b""
    parts = []
    done = 0
    while (brace := made.find(b"{", done)) >= 0:
        statement = max(done, made.rfind(b";", done, brace) + 1)
        parts.append(made[done : brace + 1])
        done = brace + 1
        if not _holds_declarations(made, statement, brace):
            is_value = _IS_VALUE.search(made[max(statement, brace - _MAX_HEAD_BYTES) : brace])
            parts.append(b"}" if is_value else b" %b(); }" % macro)
            done = past_block(made, done)
    text = b"".join((*parts, made[done:])).rstrip()
    return text if text.endswith((b";", b"(); }")) else text + b";"
