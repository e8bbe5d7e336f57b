from satori.extract.code import CodeExtractor
from satori.extract.rules import DefinitionMatch, Rules
from satori.languages.java.reader import JavaReader
from satori.languages.java.routes import SpringRoutes


def _refine(definition: DefinitionMatch) -> DefinitionMatch:
    """Count a field that is `static final` as a constant."""
    if definition.node.type == "field_declaration":
        modifiers = definition.node.child(0)
        if modifiers is not None and {"static", "final"} <= {child.type for child in modifiers.children}:
            definition.kind = "constant"
    return definition


RULES = Rules("java", ("java/definitions.scm", "java/uses.scm"), JavaReader, refine=_refine, routes=(SpringRoutes,))
EXTRACTOR = CodeExtractor(RULES)
