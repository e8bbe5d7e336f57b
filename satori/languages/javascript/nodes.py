"""Answers questions about the shape of a JavaScript or TypeScript syntax tree."""

import re

from tree_sitter import Node

from satori.extract.parsing import text_of

FUNCTIONS = frozenset(("arrow_function", "function_expression", "generator_function"))
_METHODS = FUNCTIONS | {"method_definition"}

# Unbounded walks up or down the tree, one for each match, are quadratic on generated code.
MAX_CLIMB = 16

_TRANSPARENT = frozenset(("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"))
_LEADS_WITH_OPERAND = _TRANSPARENT | {"call_expression", "member_expression", "await_expression"}
_LEADS_WITH_A_NAME = _TRANSPARENT | {"member_expression", "subscript_expression"}
_GLOBAL_OBJECTS = frozenset(("this", "exports", "window", "globalThis", "global"))

# Calls that return a function standing for their first argument. Syntax alone cannot tell `memo(f)` from `map(f)`.
WRAPPER = re.compile(
    r"memo|memoize|forwardRef|observer|use(?:Callback|Event|EffectEvent)|debounce|throttle|once|cache|curry|promisify"
    r"|deprecate|catchAsync|(?:async|define\w*)Handler|wrap\w*|with[A-Z]\w*"
)


def parts(node: Node | None) -> list[Node]:
    """Return a node's named children, without comments."""
    return [] if node is None else [part for part in node.named_children if not part.is_extra]


def operands(node: Node) -> list[Node]:
    """Return `a`, `b` and `c` for `a | b | c`, which the grammar nests."""
    found: list[Node] = []
    kind = node.type
    while node.type == kind and (pair := parts(node)):
        node, *rest = pair
        found += rest
    return [node, *reversed(found)]


def member_value(member: Node) -> Node:
    """Return the value of `key: value` in an object literal. A method or a shorthand is its own value."""
    return member.child_by_field_name("value") or member


def holds_code(value: Node) -> bool:
    """Tell whether a value is an object literal with a function, which makes it worth a scope. Most are plain data."""
    return value.type == "object" and any(member_value(member).type in _METHODS for member in value.named_children)


def unwrapped(value: Node) -> Node:
    """Return the value behind parentheses, casts, chained assignments and wrapping calls."""
    for _ in range(MAX_CLIMB):
        if (inner := _wrapped_by(value)) is None:
            break
        value = inner
    return value


def _wrapped_by(node: Node) -> Node | None:
    if node.type in _TRANSPARENT:
        return _first_operand(node)
    if node.type == "assignment_expression":
        return node.child_by_field_name("right")
    if node.type == "binary_expression":  # `supported && function () {}`, `native || function () {}`
        right = node.child_by_field_name("right")
        return right if right is not None and right.type in FUNCTIONS else None
    if node.type != "call_expression" or (callee := node.child_by_field_name("function")) is None:
        return None
    name = text_of(callee) if callee.type == "identifier" else ""
    if callee.type == "member_expression" and (member := callee.child_by_field_name("property")) is not None:
        name = text_of(member)
        if name == "bind":
            return callee.child_by_field_name("object")
    arguments = node.child_by_field_name("arguments")
    return _first_operand(arguments) if arguments is not None and WRAPPER.fullmatch(name) else None


def _first_operand(node: Node) -> Node | None:
    return next((child for child in node.named_children if child.type != "comment"), None)


def holder(value: Node) -> Node | None:
    """Return the node that receives a value. This reverses `unwrapped`, but stops at an assignment."""
    for _ in range(MAX_CLIMB):
        parent = value.parent
        if parent is None or parent.type == "assignment_expression":
            return parent
        outer = parent.parent if parent.type in ("arguments", "member_expression") else parent
        if outer is None or _wrapped_by(outer) != value:
            return parent
        value = outer
    return None


def is_import(value: Node | None) -> bool:
    """Tell whether a value is like `require("a")`, `require("a").b`, `require("a")("b")` or `await import("a")`."""
    while value is not None and value.type in _LEADS_WITH_OPERAND:
        is_call = value.type == "call_expression"
        value = _first_operand(value)
        if is_call and value is not None and not value.child_count and value.text == b"require":
            return True
    return value is not None and value.type == "import"


def path_of(target: Node | None) -> list[str] | None:
    """Return the names that a target such as `a.prototype.b` gives an id, or None if it is no plain chain of names."""
    names: list[str] = []
    while target is not None and target.type in _LEADS_WITH_A_NAME:
        member = target.child_by_field_name("property") or target.child_by_field_name("index")
        if member is not None and target.type == "subscript_expression" and member.type != "string":
            return None
        if member is not None and member.text != b"prototype":
            names.append(key_name(member))
        target = _first_operand(target)
    if target is None or target.type not in ("identifier", "this"):
        return None
    names.append(text_of(target))
    names.reverse()
    if names[:2] == ["module", "exports"]:
        return names[2:]
    return names[1:] if names[0] in _GLOBAL_OBJECTS else names


def key_name(key: Node) -> str:
    """Return a member's name. Dots separate the names of an id, so `[Symbol.iterator]` is `[iterator]`."""
    text = text_of(key)
    if key.type == "string":
        return text[1:-1]
    if key.type == "computed_property_name":
        return "[" + text[1:].rpartition(".")[2]
    return text
