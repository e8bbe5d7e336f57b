"""Reads the types that JSDoc comments give."""

import re

from msgspec import Struct
from tree_sitter import Node

from satori.extract.expressions import NOTHING, SELF_TYPE, Apply, Expression, First, Import, Member
from satori.extract.reader import Reader
from satori.extract.uses import TYPE, Binding
from satori.languages.javascript.nodes import key_name
from satori.languages.javascript.terms import MAX_NESTING, OWN, ValueOf, array_of, either, instance_of

_TAG = re.compile(r"@(param|arg|returns?|type|typedef|this)\s*\{([^{}]{1,400})\}\s*\[?([\w$.]*)")
_IMPORT = re.compile(r"""@import\s+\{([^{}]{1,2000})\}\s+from\s+["']([^"'\n]+)""")
_WORD = re.compile(r"""import\(["'][^"']*["']\)|[\w$]+|\[\]|=>|[<>(),|.]""")
_SAYS_NOTHING = frozenset(("any", "unknown", "object", "Object", "function", "Function"))
_MAX_GAP = 200  # The bytes between a comment and what it describes.


class Doc(Struct):
    """What one comment says. All fields but `types` hold values of the types that are written."""

    parameters: dict[str, Expression] = {}
    returns: Expression = None
    type: Expression = None
    this: Expression = None
    types: dict[str, Expression] = {}  # The names that it defines or imports.


_NO_DOC = Doc()


class Comments:
    """Remembers the last JSDoc comment, for the declaration that follows it."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._last = _NO_DOC
        self._last_end = 0

    def on_comment(self, node: Node) -> None:
        if self.reader.source.startswith(b"/**", node.start_byte):
            self._last = _parse(self.reader.text(node))
            self._last_end = node.end_byte
            for name, meant in self._last.types.items():
                self.reader.bind(name, Binding(meant, node.start_byte, 0, spaces=TYPE))

    def on_documented_field(self, node: Node) -> None:
        """Give a field its documented type. Its class has bound it before the comment was met."""
        declared = self.doc_of(node).type
        if declared and (name := node.child_by_field_name("property")) is not None:
            for binding in self.reader.scope.names.get(OWN + key_name(name), ()):
                binding.value = First((declared, binding.value))

    def doc_of(self, node: Node) -> Doc:
        """Return the comment right above a node's first line, unless the node is inside something else on that line."""
        if self._last_end and 0 <= node.start_byte - self._last_end < _MAX_GAP:
            gap = self.reader.source[self._last_end : node.start_byte].lstrip()
            if not any(mark in gap for mark in b"\n({;"):
                return self._last
        return _NO_DOC


def _parse(comment: str) -> Doc:
    doc = Doc()
    for tag, written, name in _TAG.findall(comment):
        words = _WORD.findall(written)[::-1]
        meant = None if "=>" in words else _union(words, 0)
        match tag:
            case "param" | "arg":
                doc.parameters[name] = instance_of(meant)
            case "typedef":
                doc.types[name] = meant
            case "type":
                doc.type = instance_of(meant)
            case "this":
                doc.this = instance_of(meant)
            case _:
                doc.returns = instance_of(meant)
    for names, module in _IMPORT.findall(comment):
        for item in names.split(","):
            if words := item.replace("*", "").split():
                doc.types[words[-1]] = Member(Import(module), words[0])
    return doc


def _union(words: list[str], depth: int) -> Expression:
    """Read a type. The words are in reverse order, and those that are read are taken off the end."""
    options = [_postfixed(words, depth)]
    while _take(words, "|"):
        options.append(_postfixed(words, depth))
    return either(options)


def _postfixed(words: list[str], depth: int) -> Expression:
    if not words or depth > MAX_NESTING:
        return None
    found = _primary(words, depth + 1)
    for _ in range(MAX_NESTING):
        if _take(words, "[]"):
            found = array_of(instance_of(found))
        elif _take(words, "<"):
            arguments = [_union(words, depth + 1)]
            while _take(words, ","):
                arguments.append(_union(words, depth + 1))
            _take(words, ">")
            found = Apply(found or "Record", tuple(arguments))
        elif not _take(words, "."):
            break
        elif words and words[-1] != "<":
            found = Member(found, words.pop())
    return found


def _primary(words: list[str], depth: int) -> Expression:
    word = words.pop()
    match word:
        case "(":
            inner = _union(words, depth)
            _take(words, ")")
            return inner
        case "typeof":
            return ValueOf(_postfixed(words, depth))
        case "this":
            return SELF_TYPE
        case "null" | "undefined" | "void":
            return NOTHING
    if word.startswith("import("):
        return Import(word[len('import("') : -len('")')])
    return None if word in _SAYS_NOTHING else word


def _take(words: list[str], word: str) -> bool:
    if not words or words[-1] != word:
        return False
    words.pop()
    return True
