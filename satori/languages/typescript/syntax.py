import re

from msgspec.structs import replace
from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.rules import DefinitionMatch, Rules
from satori.languages.javascript import symbols
from satori.languages.javascript.blocks import BLOCKS
from satori.languages.javascript.newer_syntax import respell
from satori.languages.javascript.nodes import MAX_CLIMB
from satori.languages.javascript.reader import TypeScriptReader
from satori.languages.javascript.routes import READERS

_QUERIES = ("javascript/definitions.scm", "typescript/definitions.scm", "javascript/uses.scm", "typescript/uses.scm")
_DECLARES_MEMBERS = frozenset(("interface_body", "class_body", "type_alias_declaration"))
_PART_OF_A_TYPE = frozenset(("object_type", "intersection_type", "parenthesized_type"))
# A line that ends a type, any comments, and an indented line that starts with `<T`.
_UNENDED = re.compile(rb"[\w>\])][ \t\r]*+\n(?:[ \t]*+(?://|/?\*)[^\n]*+\n|[ \t\r]*+\n){0,40}+([ \t])[ \t]*+<[A-Z]")
_INDENTED_BRACKET = re.compile(rb"\n[ \t]++<[A-Z]")


def _prepare(source: bytes) -> bytes:
    """End the member before a generic call signature, which the grammar would take for its type arguments."""
    if not _INDENTED_BRACKET.search(source):
        return source
    prepared = bytearray(source)
    for found in _UNENDED.finditer(source):
        start = source.rfind(b"\n", 0, found.start()) + 1
        line = source[start : found.start() + 1].strip()
        if not line.endswith((b"=>", b"return")) and not line.startswith((b"//", b"*", b"/*")):
            prepared[found.start(1)] = ord(";")
    return bytes(prepared)


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    if definition.node.type in ("required_parameter", "optional_parameter"):
        definition.hoisted = True
        return definition
    if definition.node.type in ("property_signature", "method_signature") and not _in_named_type(definition.node):
        return None
    refined = symbols.refine(definition)
    if refined is not None and refined.name_node.type == "nested_identifier":
        refined.owner, _, refined.name = refined.name.rpartition(".")
    return refined


def _in_named_type(member: Node) -> bool:
    """Tell whether a member is a symbol. Those of an inline type, such as a parameter's, are not."""
    outer = member.parent
    for _ in range(MAX_CLIMB):
        if outer is None or outer.type not in _PART_OF_A_TYPE:
            break
        outer = outer.parent
    return outer is not None and outer.type in _DECLARES_MEMBERS


RULES = Rules(
    "typescript",
    _QUERIES,
    TypeScriptReader,
    prepare=_prepare,
    respell=respell,
    refine=_refine,
    blocks=BLOCKS,
    routes=READERS,
)
TSX_RULES = replace(RULES, grammar="tsx", queries=(*_QUERIES, "javascript/jsx.scm"), prepare=None)
EXTRACTOR = CodeExtractor(RULES, dialects={".tsx": TSX_RULES})
