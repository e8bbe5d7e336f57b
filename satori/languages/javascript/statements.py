"""Finds where a definition stands among statements. Shared with TypeScript."""

from tree_sitter import Node

_DECLARATIONS = frozenset(("lexical_declaration", "variable_declaration"))
_PREFIXES = frozenset(("export_statement", "ambient_declaration", "expression_statement"))
_NAMESPACES = frozenset(("internal_module", "module", "ambient_declaration"))


def statement_of(node: Node) -> Node:
    """Widen a node to its `export`, `declare` and `const`. Of several variables declared at once, each stays apart."""
    while (parent := node.parent) is not None and (
        parent.type in _PREFIXES or (parent.type in _DECLARATIONS and parent.named_child_count == 1)
    ):
        node = parent
    return node


def at_module_level(node: Node) -> bool:
    """Tell whether a variable or an expression is a statement of the file or of a namespace."""
    parent = node.parent
    while parent is not None and (parent.type in _PREFIXES or parent.type in _DECLARATIONS):
        parent = parent.parent
    if parent is None or parent.type in ("program", "ERROR"):
        return True
    return parent.type == "statement_block" and parent.parent is not None and parent.parent.type in _NAMESPACES
