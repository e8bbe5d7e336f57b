# mypy: ignore-errors
"""C's and C++'s scopes, bindings and calls.

The grammars cannot read much that macros allow, so calls are found among tokens. A function's scope binds no locals:
each use of one has been replaced by its type. Functions and types at a file's top level are found by their symbols.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import TYPE_CHECKING

from satori.extract.facts import NO_SYMBOL, Layout
from satori.languages.c.conditions import Conditions
from satori.languages.c.directives import DIRECTIVE, blank
from satori.languages.c.prepare import without_prose
from satori.languages.c.statements import Statements
from satori.languages.c.top_level import MACRO, TAKES_ARGUMENTS, TopLevel
from satori.legacy import uses
from satori.legacy.reader import Reader
from satori.legacy.uses import Scope, Use

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_NESTING = 40  # Deeper scopes are children of the file's.

_ONLY_CPP = re.compile(rb"::(?<=\w::)[~\w]|\n[ \t]*+(?:class|namespace|using)\s++[\w{]|\ntemplate\s*+<")
_INCLUDED = re.compile(rb'[ \t]*+(?:"([^"\n]{1,300})"|<([^>\n]{1,300})>)')
_MACRO_HEAD = re.compile(rb"[ \t]++(\w++)(\([^)]*+\))?")
_MAY_CALL = re.compile(rb"\w\)?[\s\\]*+\(")
_RENAME = re.compile(rb"[\s\\]*+([A-Za-z_]\w*+)[\s\\]*+")
_DEFINE = re.compile(rb"#[ \t]*+define[ \t]++(\w++)([^\n]*+)")
_DEFAULT_WITHIN = 600  # Bytes.
_CONDITION = re.compile(rb"#[ \t]*+(?:el)?if(?:[^\n\\]++|\\\r?\n?)*+")
_WORD = re.compile(rb"\w++")


class CReader(Reader):
    relies_on_grammar = False
    is_cpp = False

    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.bodies: dict[int, tuple[int, int]] = {}  # By the offset of its `{`: a scope, and where its name starts.
        self.ends = dict(zip(layout.owners, layout.bounds, strict=False))  # By symbol.
        self._depths = {0: 0}
        self._tested: set[bytes] = set()  # The macros that an `#if` names.
        self._namespaces: list[tuple[int, int]] = []  # The start and the number of each.

    def on_class(self, node: Node, kind: int = uses.CLASS) -> None:
        written, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if body is None or (written is None and kind != uses.CLASS):
            return
        name = written
        while name is not None and name.named_child_count:
            name = name.child_by_field_name("name") or name.named_children[-1]
        scope = Scope(kind, 0, body.start_byte, body.end_byte, self.text(name) if name else "")
        symbol = self.layout.named.get(name.start_byte, NO_SYMBOL) if name else NO_SYMBOL
        self.bodies[body.start_byte] = self.add(scope, symbol), (written or body).start_byte

    def on_namespace(self, node: Node) -> None:
        self.on_class(node, uses.MODULE)
        if self.scopes[-1].end == node.end_byte and self.scopes[-1].kind == uses.MODULE:
            self._namespaces.append((self.scopes[-1].start, len(self.scopes) - 1))

    def _namespace_at(self, at: int) -> int:
        """A macro is taken to be used in the namespace in which it is defined."""
        before = bisect_left(self._namespaces, (at, 0))
        nearest = reversed(self._namespaces[max(0, before - MAX_NESTING) : before])
        return next((number for _, number in nearest if at < self.scopes[number].end), 0)

    def add(self, scope: Scope, symbol: int) -> int:
        self.scopes.append(scope)
        self._symbols.append(symbol)
        self.adopt(len(self.scopes) - 1, scope.parent)
        return len(self.scopes) - 1

    def adopt(self, number: int, parent: int) -> None:
        parent = parent if self._depths[parent] < MAX_NESTING else 0
        self.scopes[number].parent, self._depths[number] = parent, self._depths[parent] + 1

    def finish(self) -> None:
        text, conditions = without_prose(self.source), Conditions(self.is_cpp)
        self._tested = {word for line in _CONDITION.findall(text) for word in _WORD.findall(line)}
        code: list[bytes] = []
        position = 0
        for directive in DIRECTIVE.finditer(text):
            before = text[position : directive.start()]
            code += before if conditions.odds else blank(before), b" " * len(directive[0])
            position, word = directive.end(), directive[1]
            if word.startswith((b"if", b"el", b"endif")):
                conditions.read(word, directive[2], position, _default_after(text, directive))
            elif word == b"define" and conditions.odds:
                self._macro(text, directive, conditions)
            elif word in (b"include", b"import", b"include_next") and conditions.odds:
                self._include(directive.end(1))
        self.scopes[0].extra = conditions.branches[1:]
        TopLevel((b"".join(code) + text[position:]).decode("latin-1"), self).scan()

    def _include(self, at: int) -> None:
        if found := _INCLUDED.match(self.source, at):
            path = (found[1] or found[2]).decode(errors="replace").replace("\\", "/")
            fields = (0, found.end() - 2, (uses.IMPORT, path if found[1] else f"<{path}"))
            self.rows.append((path.rpartition("/")[2], Use.IMPORT, found.end(), fields))

    def _macro(self, text: bytes, directive: re.Match[bytes], conditions: Conditions) -> None:
        """One that is only a constant needs no scope, and some headers have thousands."""
        if (head := _MACRO_HEAD.match(text, directive.end(1), directive.end())) is None:
            return
        name, parameters, body = head[1], head[2], text[head.end() : directive.end()]
        is_number = not parameters and body.lstrip()[:1].isdigit()
        if not is_number or name in self._tested:
            conditions.define(name, body)
        if is_number:
            return
        renamed = None if parameters else _RENAME.fullmatch(body)
        symbol, may_call = self.layout.named.get(head.start(1), NO_SYMBOL), _MAY_CALL.search(body)
        if symbol == NO_SYMBOL or not (parameters or renamed or may_call or (body.strip() and not name.isupper())):
            return
        scope = Scope(uses.FUNCTION, self._namespace_at(head.end()), head.end(), directive.end(), name.decode())
        scope.flags = MACRO | (TAKES_ARGUMENTS if parameters else 0)
        number = self.add(scope, symbol)
        if renamed and renamed[1] != name:
            scope.extra = renamed[1].decode()
            self.rows.append((scope.extra, Use.ALIAS, scope.start, (number, scope.start, scope.name)))
        if may_call:
            statements = Statements(body.decode("latin-1"), head.end(), self.is_cpp, self.rows, number)
            statements.locals = dict.fromkeys(map(bytes.decode, _WORD.findall(parameters or b"")))
            statements.scan()


def _default_after(text: bytes, test: re.Match[bytes]) -> bytes | None:
    """What the lines after a conditional define the tested macro as. An include guard is defined at once."""
    tested = _WORD.findall(test[2])[-1:]
    for define in _DEFINE.finditer(text, test.end(), test.end() + _DEFAULT_WITHIN):
        if [define[1]] == tested:
            is_next = not text[test.end() : define.start()].strip(b" \t\r\n\\")
            return define[2].strip() if is_next else define[0]
    return None


class CppReader(CReader):
    is_cpp = True


class HeaderReader(CReader):
    """A `.h` file is read as C, which is cheaper, unless it shows that it is C++."""

    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.is_cpp = _ONLY_CPP.search(b"\n" + without_prose(source)) is not None
