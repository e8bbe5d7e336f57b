"""Undoes what formatters do to punctuation. `styles.py` says which node gets which."""

import re

from tree_sitter import Node

from satori.extract.digests.literals import script_string
from satori.extract.digests.tokens import STRING, Token
from satori.extract.digests.walk import Part, Rewrite

_JSX_TEXT = frozenset(("jsx_text", "html_character_reference"))
_JSX_SPACE = re.compile(rb"""\{\s*+(?:" "|' ')\s*+\}""")
_JSX_EDGES = re.compile(rb"\A[ \t]*+\n\s*+|(?<!\s)[ \t]*+\n\s*+\Z")
_SPACE = re.compile(rb"\s++")
_ASSOCIATIVE = frozenset(("&&", "||", "??"))
_SIMPLE_STRING = re.compile(rb'"[^\n]*"')
_ACCESSES = frozenset(("member_expression", "subscript_expression", "call_expression"))
_JUMPS = frozenset(("return_expression", "break_expression", "continue_expression"))


def _dropped(node: Node) -> Token:
    return node.start_byte, node.end_byte, b""


def _content(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def _operator(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


def _without(node: Node, kinds: tuple[str, ...]) -> list[Part]:
    return [_dropped(child) if child.type in kinds else child for child in node.children]


def nothing(node: Node, outer: str, text: bytes) -> list[Part]:
    return [_dropped(node)]


def without(*kinds: str) -> Rewrite:
    return lambda node, outer, text: _without(node, kinds)


def ungrouped(node: Node, outer: str, text: bytes) -> list[Part]:
    """Empty parentheses are a value, and stay."""
    return _without(node, ("(", ")")) if _content(node) else [*node.children]


def script_parentheses(node: Node, outer: str, text: bytes) -> list[Part]:
    """`(a?.b).c` may throw where `a?.b.c` does not, though the two nest alike."""
    ends_chain = outer in _ACCESSES and any(
        child.type in ("optional_chain", "?.") for inner in _content(node) for child in inner.children
    )
    return [*node.children] if ends_chain else ungrouped(node, outer, text)


def inside(parent: str, rewrite: Rewrite) -> Rewrite:
    return lambda node, outer, text: rewrite(node, outer, text) if outer == parent else node.children


def if_not_empty(node: Node, outer: str, text: bytes) -> list[Part]:
    """`class A():` and `new A()`."""
    return [*node.children] if _content(node) else [_dropped(node)]


def no_leading_operator(node: Node, outer: str, text: bytes) -> list[Part]:
    first, *rest = node.children
    return [_dropped(first) if first.type in ("|", "&") else first, *rest]


def python_arguments(node: Node, outer: str, text: bytes) -> list[Part]:
    if outer == "class_definition":
        return if_not_empty(node, outer, text)
    content = _content(node)
    is_generator = len(content) == 1 and content[0].type == "generator_expression"
    return _without(node, ("(", ")")) if is_generator else [*node.children]


def subscript(node: Node, outer: str, text: bytes) -> list[Part]:
    """`x[(a, b)]` as `x[a, b]`. In an annotation the grammar has other nodes for the same thing."""
    first, *rest = node.children
    if rest and rest[-1].type == "type_parameter":
        rest[-1:] = rest[-1].children
    if any(child.type == "," for child in rest):
        return [first, *rest]
    return [first, *(part for child in rest for part in _items(child))]


def if_chain(node: Node, outer: str, text: bytes) -> list[Part]:
    """An `else` that holds only an `if` as `elif`."""
    parts: list[Part] = []
    pending = node.children[::-1]
    while pending:
        child = pending.pop()
        body = child.child_by_field_name("body") if child.type == "else_clause" else None
        if body and len(content := _content(body)) == 1 and content[0].type == "if_statement":
            keyword, *rest = content[0].children
            parts.append((child.start_byte, keyword.end_byte, b"elif"))
            pending += reversed(rest)
        else:
            parts += child.children if child.type in ("elif_clause", "else_clause") else [child]
    return parts


def except_clause(node: Node, outer: str, text: bytes) -> list[Part]:
    """`except (A, B):` as `except A, B:`."""
    parts = (part for child in node.children for part in _items(child))
    return [_dropped(part) if isinstance(part, Node) and part.type == "," else part for part in parts]


def _items(node: Node) -> list[Part]:
    inner = node.children[0] if node.type == "type" else node
    return _without(inner, ("(", ")")) if inner.type == "tuple" and _content(inner) else [node]


def python_operation(node: Node, outer: str, text: bytes) -> list[Part]:
    """The grammar reads `a ^ b & c` as `(a ^ b) & c`, so there the parentheses must stay."""
    if (operator := _operator(node)) != "&":
        return union(node, outer, text) if operator == "|" else [*node.children]
    parts: list[Part] = []
    for child in node.children:
        stays = child.type == "parenthesized_expression" and any(_operator(each) == "^" for each in _content(child))
        parts += child.children if stays else [child]
    return parts


def union(node: Node, outer: str, text: bytes) -> list[Part]:
    """`a | b | c` as one group. The grammar nests it to the left, but to the right in some annotations."""
    parts: list[Part] = []
    pending: list[Part] = [*reversed(node.children)]
    is_leftmost = True
    while pending:
        if isinstance(part := pending.pop(), Node) and not part.is_extra:
            if part.type in ("type", "union_type") or _operator(part) == "|":
                pending += reversed(part.children)
                continue
            if part.type == "parenthesized_expression" and is_leftmost:
                pending += reversed(_without(part, ("(", ")")))
                continue
            is_leftmost = False
        parts.append(part)
    return parts


def bare_key(node: Node, outer: str, text: bytes) -> list[Part]:
    key = node.child_by_field_name("key") or node.child_by_field_name("name") or node.child_by_field_name("property")
    if key is None or key.type != "string":
        return [*node.children]
    ((start, end, value),) = (part for part in script_string(key, outer, text) if isinstance(part, tuple))
    return [(start, end, value[1:] or value) if child == key else child for child in node.children]


def logical_chain(node: Node, outer: str, text: bytes) -> list[Part]:
    """`a && (b && c)` as `a && b && c`."""
    if (operator := _operator(node)) not in _ASSOCIATIVE:
        return [*node.children]
    parts: list[Part] = []
    pending: list[Part] = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, Node) and part.type == "parenthesized_expression":
            pending += reversed(ungrouped(part, outer, text))
        elif isinstance(part, Node) and _operator(part) == operator:
            pending += reversed(part.children)
        else:
            parts.append(part)
    return parts


def joined_strings(node: Node, outer: str, text: bytes) -> list[Part]:
    """`a + "b" + "c"` as `a + "bc"`: where strings cannot be adjacent, that is how a long one is split."""
    reversed_parts: list[Node] = []
    while _operator(node) == "+" and node.child_count > 2:
        node, *rest = node.children
        reversed_parts += reversed(rest)
    if not reversed_parts:
        return [*node.children]
    parts: list[Part] = []
    run: list[Node] = []  # Strings with only `+` and comments between them.
    pending: list[Node] = []  # What follows the last of those.
    for part in (node, *reversed(reversed_parts), None):
        if part and part.type == "string_literal" and _SIMPLE_STRING.fullmatch(part.text or b""):
            run.append(part)
            pending = []
        elif run and part and (part.type == "+" or part.is_extra):
            pending.append(part)
        else:
            if run:
                value = b"".join(text[each.start_byte + 1 : each.end_byte - 1] for each in run)
                parts += (run[0].start_byte, run[-1].end_byte, STRING + b'"%b"' % value), *pending
            parts += [] if part is None else [part]
            run, pending = [], []
    return parts


def jsx_children(node: Node, outer: str, text: bytes) -> list[Part]:
    """Text as it renders: white space at its edge is nothing if it holds a line's end, and `{" "}` is a space."""
    parts: list[Part] = []
    pieces: list[bytes] = []
    start = done = node.start_byte
    for child in node.children:
        if child.type in _JSX_TEXT:
            continue
        pieces.append(_JSX_EDGES.sub(b"", text[done : child.start_byte]))
        done = child.end_byte
        if not _JSX_SPACE.fullmatch(text, child.start_byte, done):
            words = _SPACE.sub(b" ", b" ".join(pieces))
            parts += (start, child.start_byte, words and STRING + words), child
            start, pieces = done, []
    return parts


def rust_block(node: Node, outer: str, text: bytes) -> list[Part]:
    """An arm or a closure has braces around its one expression only if that is long."""
    content = _content(node)
    if outer in ("match_arm", "closure_expression") and len(content) == 1:
        last = content[0].children[-1:]
        if not last or last[0].type != ";" or content[0].children[0].type in _JUMPS:
            return _without(node, ("{", "}"))
    return [*node.children]


def rust_statement(node: Node, outer: str, text: bytes) -> list[Part]:
    children = node.children
    return _without(node, (";",)) if children and children[0].type in _JUMPS else [*children]
