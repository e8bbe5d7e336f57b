"""Reads the scopes, bindings and calls of C and C++.

The grammars cannot read much that macros allow, so calls are found among tokens. A function's scope binds no locals:
each use of one has been replaced by its type. Functions and types at a file's top level are found by their symbols.
"""

from __future__ import annotations

import re
from bisect import bisect_left

from satori.extract.expressions import Import
from satori.extract.facts import NO_SYMBOL, Layout
from satori.extract.reader import Anchor, Mark, Reader
from satori.extract.uses import CLASS, FUNCTION, MODULE, Scope, Use
from satori.languages.c.conditions import Conditions
from satori.languages.c.declarations import Body
from satori.languages.c.directives import blank, directive_lines
from satori.languages.c.modules import may_have_modules, module_lines, without_modules
from satori.languages.c.prepare import without_prose
from satori.languages.c.respelling import for_tokens
from satori.languages.c.statements import read_macro_body
from satori.languages.c.terms import INTERFACE, MACRO, NAMED_MODULE, TAKES_ARGUMENTS, FileFacts, Renaming
from satori.languages.c.tokens import Tokens
from satori.languages.c.top_level import TopLevel

MAX_NESTING = 40  # Deeper scopes are children of the file's.

_NO_NAME = (-1, -1)
_QUALIFIED_NAME = re.compile(rb"::(?<=\w::)[~\w]")
_CPP_LINE = re.compile(rb"\n(?:[ \t]*+(?:class|namespace|using)\s++[\w{]|template\s*+<)")
_INCLUDED = re.compile(rb'[ \t]*+(?:"([^"\n]{1,300})"|<([^>\n]{1,300})>)')
_MACRO_HEAD = re.compile(rb"[ \t]++(\w++)(\([^)]*+\))?")
_NUMBER = re.compile(rb"[ \t]++(\w++)\s*+\d")  # Such a macro matters only to the conditions that name it.
_MAY_CALL = re.compile(rb"\w\)?[\s\\]*+\(")
_RENAME = re.compile(rb"[\s\\]*+([A-Za-z_]\w*+)[\s\\]*+")
_DEFINE = re.compile(rb"#[ \t]*+define[ \t]++(\w++)([^\n]*+)")
_DEFAULT_WITHIN = 600  # Bytes.
_CONDITION = re.compile(rb"#[ \t]*+(?:el)?if(?:[^\n\\]++|\\\r?\n?)*+")
_WORD = re.compile(rb"\w++")


class CReader(Reader):
    """Takes the bodies of types and namespaces from the tree, and then reads the directives and the tokens."""

    relies_on_grammar = False
    is_cpp = False

    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.bodies: dict[int, Body] = {}  # By the offset of the `{`.
        self.ends = dict(zip(layout.owners, layout.bounds, strict=False))  # Where each symbol ends.
        self._depths = {0: 0}  # How deep each scope is nested.
        self._tested: set[bytes] = set()  # The macros that an `#if` names.
        self._namespaces: list[tuple[int, int]] = []  # The start and the number of each.

    @staticmethod
    def marks_of(anchors: list[Anchor]) -> list[Mark]:
        """Return for each body its kind, where its whole name starts, and the spans of its last name and of itself."""
        marks: list[Mark] = []
        for _, capture, node in anchors:
            kind = MODULE if capture == "use.namespace" else CLASS
            name = written = node.child_by_field_name("name")
            body = node.child_by_field_name("body")
            if body is None or (kind == MODULE and written is None):
                continue
            while name is not None and name.named_child_count:
                name = name.child_by_field_name("name") or name.named_children[-1]
            marks.append(
                (kind, (written or body).start_byte, *(name.byte_range if name else _NO_NAME), *body.byte_range)
            )
        return marks

    def take_marks(self, marks: list[Mark]) -> None:
        for kind, written_start, name_start, name_end, start, end in marks:
            name = self.source[name_start:name_end].decode(errors="replace")
            number = self.add(Scope(kind, 0, start, end, name), self.layout.named.get(name_start, NO_SYMBOL))
            self.bodies[start] = Body(number, written_start)
            if kind == MODULE:
                self._namespaces.append((start, number))

    def add(self, scope: Scope, symbol: int) -> int:
        """Add a scope, and return its number."""
        number = len(self.scopes)
        self.scopes.append(scope)
        self._symbols.append(symbol)
        self.set_parent(number, scope.parent)
        return number

    def set_parent(self, number: int, parent: int) -> None:
        if self._depths[parent] >= MAX_NESTING:
            parent = 0
        self.scopes[number].parent = parent
        self._depths[number] = self._depths[parent] + 1

    def finish(self) -> None:
        code = self._read_directives(without_prose(self.source))
        if self.is_cpp and may_have_modules(code):
            self._read_modules(code)
            code = without_modules(code)
        TopLevel(Tokens(for_tokens(code), 0, self.is_cpp), self).read()

    def _read_modules(self, code: bytes) -> None:
        for name, at, declares in module_lines(code):
            if name:
                key = NAMED_MODULE + name
                self.rows.append((key, INTERFACE if declares else Use.IMPORT, at + 1, (0, at, Import(key))))
            else:
                self._include(at)

    def _read_directives(self, text: bytes) -> bytes:
        """Record the includes, macros and branches. Return the text with directives and dead branches blanked."""
        conditions = Conditions(self.is_cpp)
        self._tested = {word for line in _CONDITION.findall(text) for word in _WORD.findall(line)}
        code: list[bytes] = []
        position = 0
        for directive in directive_lines(text):
            start, end = directive.span()
            is_live = conditions.odds > 0
            before = text[position:start]
            code += before if is_live else blank(before), b" " * (end - start)
            position = end
            word = directive[1]
            if word == b"define" and is_live:
                number = _NUMBER.match(text, directive.end(1), end)
                if number is None or number[1] in self._tested:
                    self._macro(text, directive, conditions)
            elif word.startswith((b"if", b"el", b"endif")):
                conditions.read(word, directive[2], position, _default_after(text, directive))
            elif word in (b"include", b"import", b"include_next") and is_live:
                self._include(directive.end(1))
        if branches := conditions.branches[1:]:
            self.scopes[0].extra = FileFacts(branches)
        return b"".join(code) + text[position:]

    def _include(self, at: int) -> None:
        if found := _INCLUDED.match(self.source, at):
            path = (found[1] or found[2]).decode(errors="replace").replace("\\", "/")
            fields = (0, found.end() - 2, Import(path if found[1] else f"<{path}"))
            self.rows.append((path.rpartition("/")[2], Use.IMPORT, found.end(), fields))

    def _macro(self, text: bytes, directive: re.Match[bytes], conditions: Conditions) -> None:
        """Read a `#define`. A mere constant gets no scope, since some headers have thousands."""
        head = _MACRO_HEAD.match(text, directive.end(1), directive.end())
        if head is None:
            return
        name, parameters = head.groups()
        body = text[head.end() : directive.end()]
        conditions.define(name, body)
        if not parameters and body.lstrip()[:1].isdigit():
            return
        renamed = None if parameters else _RENAME.fullmatch(body)
        may_call = _MAY_CALL.search(body)
        symbol = self.layout.named.get(head.start(1), NO_SYMBOL)
        if symbol == NO_SYMBOL or not (parameters or renamed or may_call or (body.strip() and not name.isupper())):
            return
        scope = Scope(FUNCTION, self._namespace_at(head.end()), head.end(), directive.end(), name.decode())
        scope.flags = MACRO | TAKES_ARGUMENTS if parameters else MACRO
        number = self.add(scope, symbol)
        if renamed and renamed[1] != name:
            new_name = renamed[1].decode()
            scope.extra = Renaming(new_name)
            self.rows.append((new_name, Use.ALIAS, scope.start, (number, scope.start, scope.name)))
        if may_call:
            tokens = Tokens(body, head.end(), self.is_cpp)
            read_macro_body(tokens, map(bytes.decode, _WORD.findall(parameters or b"")), number, self.rows)

    def _namespace_at(self, at: int) -> int:
        """Find the namespace around an offset. A macro is taken to be used in the one in which it is defined."""
        before = bisect_left(self._namespaces, (at, 0))
        nearest = reversed(self._namespaces[max(0, before - MAX_NESTING) : before])
        return next((number for _, number in nearest if at < self.scopes[number].end), 0)


def _default_after(text: bytes, test: re.Match[bytes]) -> bytes | None:
    """Return what the lines after a conditional define the tested macro as. An include guard is defined at once."""
    tested = _WORD.findall(test[2])[-1:]
    for define in _DEFINE.finditer(text, test.end(), test.end() + _DEFAULT_WITHIN):
        if [define[1]] == tested:
            is_next = not text[test.end() : define.start()].strip(b" \t\r\n\\")
            return define[2].strip() if is_next else define[0]
    return None


class CppReader(CReader):
    is_cpp = True


class HeaderReader(CReader):
    """Reads a `.h` file as C, which is cheaper, unless it shows that it is C++."""

    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        code = b"\n" + without_prose(source)
        self.is_cpp = bool(_QUALIFIED_NAME.search(code) or _CPP_LINE.search(code))
