"""Go's extractor, and what it corrects in the definitions that the query finds."""

import re

from satori.extract.code import CodeExtractor
from satori.extract.rules import BlockRules, DefinitionMatch, Rules
from satori.languages.go.reader import GoReader
from satori.languages.go.respelling import respell
from satori.languages.go.routes.reader import GoRoutes
from satori.languages.roles import holds_tests

_WORD = re.compile(r"\w+")
_DECLARATIONS = frozenset(("const_declaration", "var_declaration", "type_declaration"))
# What go/ast takes for a directive, and the linters' bare `//nolint`.
_DIRECTIVE = re.compile(rb"[ \t]*+//(?:[a-z0-9]++:[a-z0-9]|line |extern |export |nolint\b).*")


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    if definition.name == "_":
        return None
    if receiver := _WORD.search(definition.owner):  # `Ring` in `*Ring[T]` and `(*Ring)`.
        definition.owner = receiver[0]
    node = definition.node
    if not node.type.endswith(("_spec", "_alias")):
        return definition
    declaration = node.parent
    if declaration is not None and declaration.type == "var_spec_list":
        declaration = declaration.parent
    if declaration is None or declaration.type not in _DECLARATIONS:
        return definition
    # The extractor knows the locals of a named function, but not those of a function literal.
    if definition.kind == "constant" and (outer := declaration.parent) is not None and outer.type == "statement_list":
        return None
    # Outside a parenthesised group, the keyword belongs to the definition.
    if declaration.child(1) == node:
        definition.node = declaration
    return definition


RULES = Rules(
    "go",
    ("go/definitions.scm", "go/uses.scm"),
    GoReader,
    respell=respell,
    refine=_refine,
    blocks=BlockRules("go/blocks.scm", holds_tests("go")),
    annotation_line=_DIRECTIVE,
    routes=(GoRoutes,),
)
EXTRACTOR = CodeExtractor(RULES)
