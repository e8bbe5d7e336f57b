"""Finds the declarations that the grammar reads right only by themselves."""

from tree_sitter import Node, Parser, Range

from satori.extract.routes.reader import RouteFile


def misread_declarations(root: Node) -> list[Range]:
    """Find the declarations whose annotations were taken for an expression's, as happens if more code follows.

    `@A @B class C {}` is then a call of an infix function, and in `@A("a") class C` the arguments are an expression.
    """
    found = []
    first = None
    for child in root.named_children:
        operand = child
        while operand.type == "prefix_expression" and operand.children[0].type == "annotation":
            first = first or child
            operand = operand.children[-1]
        if first and not child.is_extra and operand.type != "parenthesized_expression":
            found.append(Range(first.start_point, child.end_point, first.start_byte, child.end_byte))
            first = None
    return found


def top_level(file: RouteFile) -> list[Node]:
    """Return a file's top-level nodes in source order, with each misread declaration parsed again."""
    root = file.root
    misread = misread_declarations(root)
    respelled = file.source[: root.start_byte] + (root.text or b"")
    found = [
        node
        for node in root.named_children
        if not any(part.start_byte <= node.start_byte < part.end_byte for part in misread)
    ]
    for part in misread:
        found += Parser(file.parser.language, included_ranges=[part]).parse(respelled).root_node.named_children
    return sorted(found, key=lambda node: node.start_byte)
