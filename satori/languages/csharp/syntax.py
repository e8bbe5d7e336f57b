"""How a C# file is prepared for the grammar, and how its definitions are named."""

import re

from satori.extract.code import CodeExtractor
from satori.extract.rules import DefinitionMatch, Rules
from satori.languages.c.directives import blank, read_directives
from satori.languages.csharp.reader import CSharpReader
from satori.languages.csharp.routes import READERS

_SPELLING = {
    "destructor_declaration": "~{}",
    "operator_declaration": "operator{}",
    "conversion_operator_declaration": "operator {}",
    "indexer_declaration": "{}[]",
}
_BODIES = frozenset(
    (
        "block",
        "arrow_expression_clause",
        "constructor_initializer",
        "accessor_list",
        "declaration_list",
        "enum_member_declaration_list",
    )
)
_CONDITIONAL = re.compile(rb"^[ \t]*+#[ \t]*+if\b", re.MULTILINE)
_COMMENT_OR_LITERAL = re.compile(
    rb"""//[^\n]*+ | /\*.*?(?:\*/|\Z) | \"{3}.*?(?:\"{3}|\Z) | @\$?"(?:[^"]|"")*+"?
    | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.){1,8}'""",
    re.DOTALL | re.VERBOSE,
)


def _prepare(source: bytes) -> bytes:
    """Hide the preprocessor's lines. The grammar reads `#if` only around whole members, and people put it anywhere."""
    if not _CONDITIONAL.search(source):
        return source
    prepared = bytearray(source)
    for start, end in read_directives(_COMMENT_OR_LITERAL.sub(lambda match: blank(match[0]), source)).hidden:
        prepared[start:end] = blank(source[start:end])
    return bytes(prepared)


def _refine(definition: DefinitionMatch) -> DefinitionMatch:
    """Tell constants from fields, name operators and indexers, and find a definition's body."""
    node = definition.node
    if node.type == "field_declaration":
        modifiers = {child.text for child in node.children if child.type == "modifier"}
        if b"const" in modifiers or {b"static", b"readonly"} <= modifiers:
            definition.kind = "constant"
        return definition
    if node.type in _SPELLING:
        name = definition.name if node.type == "operator_declaration" else definition.name.partition("<")[0]
        spelling = "operator {}" if name in ("true", "false") else _SPELLING[node.type]
        definition.name = spelling.format(name.rpartition(".")[2])
    definition.body = next((child for child in node.children if child.type in _BODIES), None)
    if definition.body is None and definition.kind == "method":
        definition.prototype = True
    elif definition.body is None and definition.kind == "class":
        definition.body = node.children[-1]  # The `;` of a positional record.
    return definition


RULES = Rules(
    "csharp",
    ("csharp/definitions.scm", "csharp/uses.scm"),
    CSharpReader,
    prepare=_prepare,
    refine=_refine,
    routes=READERS,
)
EXTRACTOR = CodeExtractor(RULES)
