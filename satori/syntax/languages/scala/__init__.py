import re

from tree_sitter import Node

from satori.syntax.rules import Definition, Rules

_VALUES = frozenset(("val_definition", "var_definition", "val_declaration", "var_declaration"))
_TEMPLATES = frozenset(("template_body", "with_template_body", "enum_body"))
_SINGLETONS = frozenset(("object_definition", "package_object", "package_clause"))
_TYPE_NAME = re.compile(r"\w++(?!\.)")


def _refine(definition: Definition) -> Definition | None:
    node = definition.node
    definition.name = definition.name.strip("`")
    if node.type in _VALUES:
        return _value(definition)
    if node.type == "extension_definition":
        # Its methods are named for the type they extend.
        definition.name = next(iter(_TYPE_NAME.findall(definition.name)), "")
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


def _in_anonymous_class(node: Node) -> bool:
    block = node.parent
    return block is not None and block.parent is not None and block.parent.type == "instance_expression"


def _value(definition: Definition) -> Definition | None:
    block = definition.node.parent
    if block is None or (block.type not in _TEMPLATES and block.parent is not None):
        return None
    if block.parent is None or block.parent.type in _SINGLETONS:
        definition.kind = "constant"
    value = definition.node.child_by_field_name("value")
    if value is not None and value.type == "lambda_expression":
        definition.kind = "function"
    return definition


RULES = Rules("scala", ("scala/definitions.scm",), refine=_refine)
