from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.rules import Definition, Rules
from satori.languages.javascript import bindings
from satori.languages.javascript.expressions import MAX_CLIMB
from satori.languages.javascript.reading.reader import TypeScriptReader
from satori.languages.typescript.prepare import prepare

_QUERIES = ("javascript/definitions.scm", "typescript/definitions.scm", "javascript/uses.scm", "typescript/uses.scm")
_DECLARES_MEMBERS = frozenset(("interface_body", "class_body", "type_alias_declaration"))
_PART_OF_A_TYPE = frozenset(("object_type", "intersection_type", "parenthesized_type"))


def _refine(definition: Definition) -> Definition | None:
    if definition.node.type in ("required_parameter", "optional_parameter"):
        definition.hoisted = True
        return definition
    if definition.node.type in ("property_signature", "method_signature") and not _in_named_type(definition.node):
        return None
    refined = bindings.refine(definition)
    if refined is not None and refined.name_node.type == "nested_identifier":
        refined.owner, _, refined.name = refined.name.rpartition(".")
    return refined


def _in_named_type(member: Node) -> bool:
    """The members of an inline type, such as a parameter's, are not symbols."""
    outer = member.parent
    for _ in range(MAX_CLIMB):
        if outer is None or outer.type not in _PART_OF_A_TYPE:
            break
        outer = outer.parent
    return outer is not None and outer.type in _DECLARES_MEMBERS


RULES = Rules("typescript", _QUERIES, TypeScriptReader, prepare=prepare, refine=_refine)
TSX_RULES = Rules("tsx", (*_QUERIES, "javascript/jsx.scm"), TypeScriptReader, refine=_refine)
EXTRACTOR = CodeExtractor(RULES, dialects={".tsx": TSX_RULES})
