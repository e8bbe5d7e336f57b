"""Keeps the last PHPDoc comment, for the declaration or the statement that follows it."""

import re

from tree_sitter import Node

from satori.extract.expressions import Expression, Guess
from satori.extract.reader import Reader
from satori.extract.uses import CLASS, END, VALUE, Binding
from satori.languages.php.phpdoc import tags, typed

_GAP = re.compile(rb"(?:\s++|//[^\n]*+)*+")
_IN_STATEMENT = re.compile(rb"[^;{}]{0,300}")
_TYPE_LAST = re.compile(r"(\$\w++)\s++([\w\\].*)")


class Comments:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.start = 0  # Of the comment that `before` last gave.
        self._last = "", 0, -1  # Its text, its start, and where the code after it starts.
        self._variables: dict[str, tuple[Expression, int]] = {}  # Each with the end of the statement's head.

    def on_comment(self, node: Node) -> None:
        source, start, end = self.reader.source, node.start_byte, node.end_byte
        if source[start + 1] != ord("*") or source.find(b"@", start, end) < 0:
            return
        text = self.reader.text(node)
        self._last = text, start, _end_of(_GAP, source, end)
        if self.reader.scope.kind != CLASS and "var " in text:
            for tag, written in tags(text):
                if tag == "var":
                    self._declare_variable(written, end)

    def _declare_variable(self, written: str, start: int) -> None:
        if swapped := _TYPE_LAST.match(written):
            name, value = swapped[1], typed(swapped[2]).value
        else:
            name, value = typed(written).variable, typed(written).value
        reader = self.reader
        value = value and Guess(value)  # Such a comment is often there to overrule a checker.
        self._variables[name] = value, _end_of(_IN_STATEMENT, reader.source, start)
        if name and value is not None:
            end = reader.block_end if reader.block_start else END
            reader.bind(name, Binding(value, start - 1, start, end, spaces=VALUE))

    def type_of(self, name: str, at: int) -> Expression:
        """Return the type that `@var` gives a variable which the next statement sets. A tag need not name it."""
        value, end = self._variables.get(name, (None, 0))
        if at >= end:
            value, end = self._variables.pop("", (None, 0))
        return value if at < end else None

    def before(self, declaration: Node) -> str:
        """Return a declaration's comment, which may stand before or after its attributes."""
        text, self.start, code_start = self._last
        if code_start == declaration.start_byte:
            return text
        first, second = declaration.child(0), declaration.child(1)
        if first and second and first.type == "attribute_list" and second.type == "comment":
            self.start = second.start_byte
            return self.reader.text(second)
        return ""


def _end_of(pattern: re.Pattern[bytes], source: bytes, start: int) -> int:
    found = pattern.match(source, start)
    return found.end() if found else start
