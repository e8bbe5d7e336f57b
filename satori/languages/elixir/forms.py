"""Takes apart a macro call, which is what every definition in Elixir is."""

from tree_sitter import Node

from satori.extract.parsing import text_of


def unguarded(head: Node) -> Node:
    """Return the `f(x)` of `f(x) when a`, or of `f(x) :: t`."""
    while head.type == "binary_operator" and head.children[1].type in ("when", "::"):
        head = head.children[0]
    return head


def name_in(head: Node) -> Node | None:
    """Return the name in a function's head, or None where a macro computes it."""
    if head.type.endswith("_operator"):
        return head.child_by_field_name("operator")
    name = head.children[0] if head.type == "call" else head
    return name if name.type == "identifier" and name.text != b"unquote" else None


def form_of(call: Node) -> str:
    return text_of(call.children[0])


def arguments_of(call: Node) -> list[Node]:
    listed = call.named_child(1) if call.type == "call" and call.named_child_count > 1 else None
    return (
        [part for part in listed.named_children if not part.is_extra] if listed and listed.type == "arguments" else []
    )


def option(call: Node, key: str) -> Node | None:
    pairs = [pair for part in arguments_of(call) if part.type == "keywords" for pair in part.named_children]
    return next((pair for pair in pairs if pair.type == "pair" and form_of(pair).strip() == f"{key}:"), None)
