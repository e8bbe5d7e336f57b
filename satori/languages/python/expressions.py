"""Python's expressions and annotations, in the shared terms."""

import re

from tree_sitter import Node

from satori.extract.reader import Reader
from satori.extract.uses import (
    APPLY,
    AWAIT,
    EITHER,
    FOREIGN,
    INSTANCE,
    ITEM,
    MEMBER,
    OWN_OPERATORS,
    TUPLE,
    Expression,
)

ENTERED = OWN_OPERATORS  # What `with` makes of a value.
SUBSCRIPT = OWN_OPERATORS + 1  # Outside an annotation, `a[b]` may be an item or a generic type.
NARROWED = OWN_OPERATORS + 2  # A value, and one of the declared type of the variable that it is given to.
WITHOUT = OWN_OPERATORS + 3  # A value, and one of a type that it is known not to have.
FIXTURE_NAMED = OWN_OPERATORS + 4

NOTHING = (EITHER,)
NAMED = frozenset(("identifier", "attribute"))
_MAX_PARTS = 6

_LITERALS: dict[str, Expression] = {
    **dict.fromkeys(("string", "concatenated_string"), (FOREIGN, "str")),
    **dict.fromkeys(("integer", "float", "true", "false", "comparison_operator", "not_operator"), (FOREIGN, "int")),
    "none": NOTHING,
}
_CONTAINERS = {
    **dict.fromkeys(("dictionary", "dictionary_comprehension"), "dict"),
    **dict.fromkeys(("set", "set_comprehension"), "set"),
    **dict.fromkeys(("list", "list_comprehension", "generator_expression"), "list"),
}
_WRAPPERS = frozenset(("parenthesized_expression", "type", "expression_statement"))
_TYPE_WORD = re.compile(r"[\w.]+|[][,|]")
_DOTTED = re.compile(rb"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+){0,8}")
_MAX_CACHED = 50_000


class _Dotted(dict[bytes, Expression]):
    """From `a.b.c` to its expression, and from any other text to None. Code repeats these; nodes are slow to read."""

    def __missing__(self, text: bytes) -> Expression:
        if not _DOTTED.fullmatch(text):
            return None
        if len(self) > _MAX_CACHED:
            self.clear()
        owner, _, name = text.rpartition(b".")
        found = self[text] = (MEMBER, self[owner], name.decode()) if owner else name.decode()
        return found


DOTTED = _Dotted()


class Expressions(Reader):
    def value(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind = node.type
        if kind == "call":
            return node.end_byte
        if kind in NAMED:
            if dotted := DOTTED[self.source[node.start_byte : node.end_byte]]:
                return dotted
            if not (parts := node.children):
                return self.text(node)
            return MEMBER, self.value(parts[0]), self.text(parts[-1])
        if kind in _LITERALS:
            return _LITERALS[kind]
        if kind == "lambda":
            return self.definition(node)
        return self._compound(kind, node)

    def _compound(self, kind: str, node: Node) -> Expression:
        if kind in _CONTAINERS:
            content = self._content(kind, node)
            return (FOREIGN, "dict", None, content) if kind[0] == "d" else (FOREIGN, _CONTAINERS[kind], content)
        if node.named_child_count > _MAX_PARTS or not (parts := _parts(node)):
            return (FOREIGN, TUPLE) if kind == "tuple" else None
        match kind:
            case "tuple" | "expression_list":
                return FOREIGN, TUPLE, *map(self.value, parts)
            case "subscript" if parts[-1].type == "slice":
                return self.value(parts[0])
            case "subscript" if parts[-1].type in ("string", "integer") and self.text(parts[0]) != "Optional":
                return ITEM, self.value(parts[0])
            case "subscript":
                return SUBSCRIPT, self.value(parts[0]), *map(self.type, parts[1:])
            case "await":
                return AWAIT, self.value(parts[0])
            case "boolean_operator" | "conditional_expression":
                return EITHER, self.value(parts[0]), self.value(parts[-1])
            case "binary_operator" if parts[0].type == "string":
                return FOREIGN, "str"
            case "binary_operator" if node.children[1].type == "|":
                return EITHER, self.value(parts[0]), self.value(parts[-1])
            case "assignment" | "named_expression":
                return self.value(parts[-1])
        return self.value(parts[0]) if kind in _WRAPPERS else None

    def _content(self, kind: str, node: Node) -> Expression:
        """What a container's literal holds. The first items stand for all."""
        if not (count := node.named_child_count) or (first := node.named_child(0)) is None:
            return None
        first = _item(first)
        if kind not in ("list", "set", "dictionary"):  # Its own variables are not in sight where this is read.
            return first.end_byte if first.type == "call" else None
        if count == 1 or (first.type != "call" and first.type not in NAMED):
            return _LITERALS.get(first.type) if count > 1 else self.value(first)
        items = (self.value(_item(item)) for item in node.named_children[:_MAX_PARTS] if not item.is_extra)
        return EITHER, *items, *([None] if count > _MAX_PARTS else [])

    def any_instance(self, types: Node) -> Expression:
        """Of the class or the tuple of classes that `isinstance` or `except` takes."""
        options = _parts(types) if types.type in ("tuple", "parenthesized_expression") else [types]
        if not options or len(options) > _MAX_PARTS or any(option.type not in NAMED for option in options):
            return None
        return INSTANCE, (EITHER, *map(self.type, options))

    def instance(self, annotation: Node | None) -> Expression:
        return None if annotation is None else (INSTANCE, self.type(annotation))

    def type(self, node: Node) -> Expression:
        """From its text, since an annotation may be written as a string or hold one."""
        text = self.text(node)
        if text.isidentifier() and text != "None":
            return text
        words = _TYPE_WORD.findall(re.sub(r"#.*", "", text[:2000]))
        words.reverse()
        return _union(words)


def _parts(node: Node) -> list[Node]:
    return [part for part in node.named_children if not part.is_extra]


def _item(node: Node) -> Node:
    return node.children[-1] if node.type == "pair" else node


def _union(words: list[str]) -> Expression:
    """Takes what it reads off the end of `words`."""
    options = [_applied(words)]
    while words and words[-1] == "|":
        words.pop()
        options.append(_applied(words))
    return options[0] if len(options) == 1 else (EITHER, *options)


def _applied(words: list[str]) -> Expression:
    named: Expression = None
    if words and words[-1] not in "[],|":
        named, *members = words.pop().split(".")
        for member in members:
            named = MEMBER, named, member
    if not words or words[-1] != "[":
        return NOTHING if named == "None" else named
    arguments = []
    while words and words.pop() != "]":
        if words and words[-1] != "]":
            arguments.append(_union(words))
    return (APPLY, named, *arguments) if named else (FOREIGN, TUPLE)
