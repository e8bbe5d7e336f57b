from satori.extract.code import CodeExtractor
from satori.extract.rules import DefinitionMatch, Rules
from satori.languages.rust.impl_names import adopt_into_pointees, spelled
from satori.languages.rust.reader import RustReader


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    if definition.kind == "scope":
        definition.name = spelled(definition.name_node)
        return definition
    definition.name = definition.name.removeprefix("r#")
    return None if definition.name == "_" or definition.name.startswith("$") else definition


RULES = Rules("rust", ("rust/definitions.scm", "rust/uses.scm"), RustReader, refine=_refine, adopt=adopt_into_pointees)
EXTRACTOR = CodeExtractor(RULES)
