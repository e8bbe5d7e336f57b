"""Steps through a tree in the ways that route readers share."""

from tree_sitter import Node


def parts(node: Node | None, *types: str) -> list[Node]:
    """Return a node's named children without comments, and only those of these types if any are given."""
    children = [] if node is None else node.named_children
    return [child for child in children if not child.is_extra and (not types or child.type in types)]


def part(node: Node | None, *types: str) -> Node | None:
    return next(iter(parts(node, *types)), None)


def field(node: Node | None, name: str) -> Node | None:
    return None if node is None else node.child_by_field_name(name)


def enclosing(node: Node, *types: str) -> Node | None:
    outer = node.parent
    while outer is not None and outer.type not in types:
        outer = outer.parent
    return outer
