import re

from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.plain import PlainReader
from satori.extract.rules import BlockRules, DefinitionMatch, Rules
from satori.languages.roles import holds_tests

_MAX_HEADING = 16  # Nodes before a name, such as `external const a.B<C>?`.
_COMMENTS = frozenset(("comment", "documentation_comment"))
_HEADING = frozenset(
    ("external", "late", "const_builtin", "final_builtin", "inferred_type", "void_type", "type_identifier")
) | frozenset((".", "type_arguments", "nullable_type", "function_type", "record_type"))
_HOLDERS = frozenset(
    ("method_signature", "declaration", "static_final_declaration_list", "initialized_identifier_list")
)
_UNKNOWN_SYNTAX = re.compile(
    rb"^library;|^[ \t]++abstract(?= )|^[ \t]++(?!default)\w++:(?=\s*+(?:for|while) \()", re.MULTILINE
)


def _prepare(source: bytes) -> bytes:
    """Hide what the grammar does not know: a library without a name, an abstract field and a loop's label."""
    return _UNKNOWN_SYNTAX.sub(lambda found: b" " * len(found[0]), source)


def _refine(definition: DefinitionMatch) -> DefinitionMatch:
    if definition.kind not in ("function", "constant", "field"):
        return definition
    whole = definition.node
    while (parent := whole.parent) is not None and parent.type in _HOLDERS:
        whole = parent
    definition.first = _start_of(whole)
    if definition.node.type.endswith("_signature"):
        body = _next_code(whole)
        if body is not None and body.type == "function_body":
            definition.body = definition.last = body
        else:
            definition.last = whole
            definition.prototype = "constructor" not in definition.node.type
        if definition.body is None or whole.children[-1].type == "initializers":
            definition.body = definition.node.next_sibling or body
    return definition


def _start_of(node: Node) -> Node:
    """Find a definition's first node. At the top of a file, none holds a name with its modifiers and type."""
    for _ in range(_MAX_HEADING):
        if (before := node.prev_sibling) is None or before.type not in _HEADING:
            break
        node = before
    return node


def _next_code(node: Node) -> Node | None:
    after = node.next_sibling
    while after is not None and after.type in _COMMENTS:
        after = after.next_sibling
    return after


RULES = Rules(
    "dart",
    ("dart/definitions.scm", "dart/uses.scm"),
    PlainReader,
    prepare=_prepare,
    refine=_refine,
    blocks=BlockRules("dart/blocks.scm", holds_tests("dart")),
)
EXTRACTOR = CodeExtractor(RULES)
