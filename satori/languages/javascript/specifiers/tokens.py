"""Splits a config that is code into tokens. The host loads no grammar, and a config needs little of one."""

import re
from typing import NamedTuple

_MAX_CHARS = 300_000

_TOKEN = re.compile(
    r"""(?P<skip>\s++|//[^\n]*+|/\*.*?(?:\*/|\Z))
    |(?P<string>"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)
    |(?P<name>[\w$]++)
    |(?P<mark>=>|\.\.\.|\?\.|\?\?|&&|\|\||[=!]==?|.)""",
    re.S | re.X,
)
_PATTERN = re.compile(r"/(?!\*)((?:[^/\\\[\n]|\\.|\[(?:[^]\\\n]|\\.){0,200}+\]){1,500}+)/\w*+")
_TEMPLATE_TEXT = re.compile(r"((?:[^`\\$]|\\.|\$(?!\{))*+)(`|\$\{|)", re.S)
_ESCAPE = re.compile(r"\\(.)", re.S)
_CLOSERS = {")": ("(",), "]": ("[",), "}": ("{", "${")}
_OPENERS = frozenset(("(", "[", "{", "${", "`"))


class Token(NamedTuple):
    kind: str  # "name", "string", "pattern", or else the mark itself.
    text: str = ""


class Tokens:
    """A template is its strings and `${ }` brackets, between a "`" and a "``"."""

    def __init__(self, text: str) -> None:
        """Split a text. Raise ValueError if its brackets do not match."""
        self._tokens: list[Token] = []
        self._open: list[int] = []
        self.closing: dict[int, int] = {}  # By the position of a bracket, that of its partner.
        self.around: list[int] = []  # For each token, the position of the bracket that holds it, or -1.
        self.positions: dict[str, list[int]] = {}  # Of each name and string.
        if len(text) > _MAX_CHARS:
            raise ValueError("too long")
        at = 0
        while at < len(text):
            at = self._read(text, at)
        if self._open:
            raise ValueError("a bracket is not closed")

    def __len__(self) -> int:
        return len(self._tokens)

    def __getitem__(self, at: int) -> Token:
        return self._tokens[at] if 0 <= at < len(self._tokens) else Token(";")

    def kind(self, at: int) -> str:
        return self[at].kind

    def word(self, at: int) -> str:
        """Return the name at a position, and the empty string for any other token."""
        return self[at].text if self.kind(at) == "name" else ""

    def after(self, at: int) -> int:
        """Return the position after a token, or after all that it opens."""
        return self.closing.get(at, at) + 1

    def items(self, bracket: int) -> list[int]:
        """Return where each item of a list in brackets starts."""
        starts = []
        at = bracket + 1
        while at < self.closing[bracket]:
            if self.kind(at) != "," and (at == bracket + 1 or self.kind(at - 1) == ","):
                starts.append(at)
            at = self.after(at)
        return starts

    def _read(self, text: str, at: int) -> int:
        if text[at] == "/" and self._expects_operand() and (pattern := _PATTERN.match(text, at)):
            self._add("pattern", pattern[1])
            return pattern.end()
        found = _TOKEN.match(text, at)
        assert found
        written = found[0]
        if found.lastgroup == "name":
            self._add("name", written)
        elif found.lastgroup == "string":
            self._add("string", _ESCAPE.sub(r"\1", written[1:-1]))
        elif found.lastgroup == "mark":
            opened = self._close(written, _CLOSERS[written]) if written in _CLOSERS else self._add(written)
            if written == "`" or opened == "${":
                return self._template_text(text, found.end())
        return found.end()

    def _template_text(self, text: str, at: int) -> int:
        found = _TEMPLATE_TEXT.match(text, at)
        assert found
        self._add("string", _ESCAPE.sub(r"\1", found[1]))
        if found[2] == "`":
            self._close("``", ("`",))
        else:
            self._add("${")
        return found.end()

    def _expects_operand(self) -> bool:
        last = self[len(self) - 1]
        return last.text == "return" or last.kind not in ("name", "string", "pattern", ")", "]", "}", "``", "<")

    def _add(self, kind: str, text: str = "") -> str:
        self.around.append(self._open[-1] if self._open else -1)
        if text:
            self.positions.setdefault(text, []).append(len(self._tokens))
        elif kind in _OPENERS:
            self._open.append(len(self._tokens))
        self._tokens.append(Token(kind, text))
        return kind

    def _close(self, kind: str, partners: tuple[str, ...]) -> str:
        """Close the innermost bracket, and return its kind."""
        if not self._open or self.kind(self._open[-1]) not in partners:
            raise ValueError("a bracket has no partner")
        opening = self._open.pop()
        self.closing[opening] = len(self._tokens)
        self._add(kind)
        return self.kind(opening)
