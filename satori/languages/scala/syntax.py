import re

from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.parsing import text_of
from satori.extract.rules import BlockRules, DefinitionMatch, Rules
from satori.languages.roles import holds_tests
from satori.languages.scala.reading.reader import ScalaReader
from satori.languages.scala.reading.respelling import TRUE_NAMES, respell

_VALUES = frozenset(("val_definition", "var_definition", "val_declaration", "var_declaration"))
_TEMPLATES = frozenset(("template_body", "with_template_body", "enum_body"))
_SINGLETONS = frozenset(("object_definition", "package_object", "package_clause"))
_COMMENTS = frozenset(("comment", "block_comment"))
_NAMELESS = frozenset(("tuple_type", "named_tuple_type", "function_type", "infix_type", "structural_type"))
_TYPE_NAME = re.compile(r"\w++(?!\.)")


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    node = definition.node
    definition.name = TRUE_NAMES.get(definition.name, definition.name.strip("`"))
    definition.end_line = _last_line_of_code(node)
    if node.type in _VALUES:
        return _value(definition)
    if node.type == "extension_definition":
        # Its methods are named for the type they extend.
        definition.name = _extended_type(definition.name_node)
        return definition
    definition.body = node.child_by_field_name("body")
    if definition.kind == "function" and _in_anonymous_class(node):
        definition.kind = "method"
    if node.type == "given_definition":
        if node.child_by_field_name("name") is None:
            # As the compiler names it: `given Show[Int]` is `given_Show_Int`.
            definition.name = "_".join(("given", *_TYPE_NAME.findall(definition.name)))
        if definition.body is not None and definition.body.type in _TEMPLATES:
            definition.kind = "class"
    return definition


def _extended_type(written: Node) -> str:
    """Name the type of an extension. One with no name of its own, such as a tuple or a function, is spelled out."""
    while written.type == "tuple_type" and written.named_child_count == 1:
        written = written.named_children[0]
    text = text_of(written)
    if written.type in _NAMELESS:
        return text if text.startswith(("(", "{")) and written.type != "function_type" else f"({text})"
    return next(iter(_TYPE_NAME.findall(text)), "")


def _last_line_of_code(node: Node) -> int:
    """Find where code ends. An indented block's node runs on over blank lines and the next statement's comment."""
    if (marker := node.next_sibling) is not None and marker.type == "end":  # `end name` is outside the node.
        return marker.start_point[0] + 1
    text = (node.text or b"").rstrip()
    while comment := _comment_at(node, node.start_byte + len(text) - 1):
        text = text[: comment.start_byte - node.start_byte].rstrip()
    return node.start_point[0] + 1 + text.count(b"\n")


def _comment_at(node: Node, offset: int) -> Node | None:
    found = node.named_descendant_for_byte_range(offset, offset + 1) if offset > node.start_byte else None
    return found if found is not None and found.type in _COMMENTS else None


def _in_anonymous_class(node: Node) -> bool:
    block = node.parent
    return block is not None and block.parent is not None and block.parent.type == "instance_expression"


def _value(definition: DefinitionMatch) -> DefinitionMatch | None:
    block = definition.node.parent
    if block is not None and (outer := block.parent) is not None and outer.type == "lambda_expression":
        block = outer.parent if outer.parent and outer.parent.type in _TEMPLATES else block  # It is `self =>`.
    if block is None or (block.type not in _TEMPLATES and block.parent is not None):
        return None
    if block.parent is None or block.parent.type in _SINGLETONS:
        definition.kind = "constant"
    value = definition.node.child_by_field_name("value")
    if value is not None and value.type == "lambda_expression":
        definition.kind = "function"
    return definition


RULES = Rules(
    "scala",
    ("scala/definitions.scm", "scala/uses.scm"),
    ScalaReader,
    respell=respell,
    refine=_refine,
    blocks=BlockRules("scala/blocks.scm", holds_tests("scala")),
)
EXTRACTOR = CodeExtractor(RULES)
