from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.parsing import text_of
from satori.extract.rules import BlockRules, DefinitionMatch, Rules
from satori.languages.kotlin.ktor import KtorRoutes
from satori.languages.kotlin.misread import misread_declarations
from satori.languages.kotlin.reading.reader import KotlinReader
from satori.languages.kotlin.respelling import respell
from satori.languages.kotlin.routes import KotlinSpringRoutes
from satori.languages.roles import holds_tests

_BODIES = frozenset(("class_body", "enum_class_body", "function_body", "{"))
_CLASS_BODIES = frozenset(("class_body", "enum_class_body"))
_SINGLETONS = frozenset(("object_declaration", "companion_object"))
_FUNCTION_VALUES = frozenset(("lambda_literal", "anonymous_function"))
_ACCESSORS = frozenset(("getter", "setter"))
_AROUND_A_TYPE = frozenset(("receiver_type", "nullable_type", "parenthesized_type"))


def _refine(definition: DefinitionMatch) -> DefinitionMatch:
    node = definition.node
    definition.name = definition.name.strip("`")
    definition.body = next((child for child in node.children if child.type in _BODIES), None)
    is_member = node.parent is not None and node.parent.type in _CLASS_BODIES
    if not is_member:  # An extension that is a member belongs to its class, where alone it can be called.
        definition.owner = _extended_type(node)
    if node.type == "function_declaration":
        definition.prototype = definition.body is None
        definition.kind = "method" if is_member else "function"
    elif node.type == "property_declaration":
        _refine_property(definition)
    return definition


def _extended_type(declaration: Node) -> str:
    node = declaration.child_by_field_name("receiver")
    while node is not None and node.type in _AROUND_A_TYPE:
        node = next((child for child in node.named_children if child.type != "type_modifiers"), None)
    if node is None or node.type != "user_type":
        return ""
    name = ".".join(text_of(child) for child in node.children if child.type == "type_identifier")
    return "" if name in _type_parameters(declaration) else name


def _type_parameters(declaration: Node) -> set[str]:
    lists = (child for child in declaration.children if child.type == "type_parameters")
    parts = (part for listed in lists for parameter in listed.children for part in parameter.children)
    return {text_of(part) for part in parts if part.type == "type_identifier"}


def _refine_property(definition: DefinitionMatch) -> None:
    node = definition.node
    holder = node.parent and node.parent.parent
    if definition.owner:
        definition.kind = "field"
    elif node.children[-1].type in _FUNCTION_VALUES:
        definition.kind = "function"
    elif holder is not None and holder.type in _SINGLETONS:
        definition.kind = "constant"
    # An accessor on a line of its own is parsed as the property's sibling.
    while (following := node.next_named_sibling) is not None and following.type in _ACCESSORS:
        node = following
        definition.end_line = node.end_point[0] + 1


RULES = Rules(
    "kotlin",
    ("kotlin/definitions.scm",),
    KotlinReader,
    misread=misread_declarations,
    respell=respell,
    refine=_refine,
    blocks=BlockRules("kotlin/blocks.scm", holds_tests("kotlin")),
    routes=(KotlinSpringRoutes, KtorRoutes),
)
EXTRACTOR = CodeExtractor(RULES)
