import re

from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.rules import BlockRules, DefinitionMatch, Rules
from satori.languages.php.reader import PhpReader
from satori.languages.php.routes.reader import LaravelRoutes
from satori.languages.php.routes.symfony import SymfonyRoutes
from satori.languages.roles import holds_tests

# What PHP 8.4 and 8.5 added and the grammar lacks. The groups are hidden.
_NEWER = re.compile(
    rb"\b(?:public|protected|private)(\s++(?:public|protected|private)\(set\))"
    rb"|\b(?:public|protected|private)(\(set\)\s++(?:public|protected|private))\b"
    rb"|[(,\]]\s*+(final)\s"
    rb"|[;{}:\n][ \t]*+(\(void\))"
)
_CLONE_WITH = re.compile(rb"(?<![\w$>:])clone(?=\s*+\((?:[^(),;]|\([^()]{0,400}\)){1,400}+,)")


def _respell(text: bytes, root: Node) -> bytes:
    """Hide modifiers of promoted properties and `(void)`, and have `clone($a, [...])` parsed as a call."""
    if not root.has_error:
        return text
    respelled = bytearray(_CLONE_WITH.sub(b"cl0ne", text))
    for found in _NEWER.finditer(text):
        start, end = found.span(found.lastindex or 0)
        respelled[start:end] = re.sub(rb"\S", b" ", text[start:end])
    return bytes(respelled)


def _refine(definition: DefinitionMatch) -> DefinitionMatch:
    definition.hoisted = definition.node.type == "property_promotion_parameter"
    return definition


RULES = Rules(
    "php",
    ("php/definitions.scm", "php/uses.scm"),
    PhpReader,
    line_comments=(b"//", b"#"),
    respell=_respell,
    refine=_refine,
    blocks=BlockRules("php/blocks.scm", holds_tests("php")),
    routes=(LaravelRoutes, SymfonyRoutes),
)
EXTRACTOR = CodeExtractor(RULES)
