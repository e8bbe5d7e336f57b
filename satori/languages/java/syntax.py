from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.rules import DefinitionMatch, Rules
from satori.languages.java.newer_syntax import respell
from satori.languages.java.reader import JavaReader
from satori.languages.java.routes import SpringRoutes


def _is_compact(file: Node | None) -> bool:
    """Tell whether a file is a class's body. A syntax error may leave statements at the top level of any other."""
    return file is not None and not file.has_error


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    """Count a field that is `static final` as a constant."""
    if definition.node.type == "local_variable_declaration" and not _is_compact(definition.node.parent):
        return None
    if definition.node.type in ("field_declaration", "local_variable_declaration"):
        modifiers = definition.node.child(0)
        if modifiers is not None and {"static", "final"} <= {child.type for child in modifiers.children}:
            definition.kind = "constant"
    return definition


RULES = Rules(
    "java",
    ("java/definitions.scm", "java/uses.scm"),
    JavaReader,
    respell=respell,
    refine=_refine,
    routes=(SpringRoutes,),
)
EXTRACTOR = CodeExtractor(RULES)
