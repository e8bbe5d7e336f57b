"""Python's expressions and annotations, in the shared terms."""

import re

from tree_sitter import Node

from satori.syntax.reader import Reader
from satori.syntax.uses import (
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

NOTHING = (EITHER,)
_MAX_PARTS = 6

_LITERALS: dict[str, Expression] = {
    **dict.fromkeys(("string", "concatenated_string"), (FOREIGN, "str")),
    **dict.fromkeys(("integer", "float", "true", "false", "comparison_operator", "not_operator"), (FOREIGN, "int")),
    **dict.fromkeys(("dictionary", "dictionary_comprehension"), (FOREIGN, "dict")),
    **dict.fromkeys(("set", "set_comprehension"), (FOREIGN, "set")),
    **dict.fromkeys(("list_comprehension", "generator_expression"), (FOREIGN, "list")),
    "none": NOTHING,
}
_WRAPPERS = frozenset(("parenthesized_expression", "type", "expression_statement"))
_TYPE_WORD = re.compile(r"[\w.]+|[][,|]")


class Expressions(Reader):
    def value(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind = node.type
        if kind == "call":
            return node.end_byte
        if kind == "identifier":
            return self.text(node)
        if kind == "attribute":
            parts = node.children
            return MEMBER, self.value(parts[0]), self.text(parts[-1])
        if kind in _LITERALS:
            return _LITERALS[kind]
        if kind == "lambda":
            return self.definition(node)
        return self._compound(kind, node)

    def _compound(self, kind: str, node: Node) -> Expression:
        if kind == "list":
            return FOREIGN, "list", self.value(node.named_child(0)) if node.named_child_count else None
        if node.named_child_count > _MAX_PARTS or not (parts := _parts(node)):
            return (FOREIGN, TUPLE) if kind == "tuple" else None
        match kind:
            case "tuple" | "expression_list":
                return FOREIGN, TUPLE, *map(self.value, parts)
            case "subscript" if parts[-1].type == "slice":
                return self.value(parts[0])
            case "subscript" if parts[-1].type in ("string", "integer"):
                return ITEM, self.value(parts[0])
            case "subscript":
                return SUBSCRIPT, self.value(parts[0]), *map(self.type, parts[1:])
            case "await":
                return AWAIT, self.value(parts[0])
            case "boolean_operator" | "conditional_expression":
                return EITHER, self.value(parts[0]), self.value(parts[-1])
            case "binary_operator" if parts[0].type == "string":
                return FOREIGN, "str"
            case "assignment" | "named_expression":
                return self.value(parts[-1])
        return self.value(parts[0]) if kind in _WRAPPERS else None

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
