from satori.extract.code import CodeExtractor
from satori.extract.rules import BlockRules, DefinitionMatch, Rules
from satori.languages.php.reader import PhpReader
from satori.languages.php.routes.reader import LaravelRoutes
from satori.languages.roles import holds_tests


def _refine(definition: DefinitionMatch) -> DefinitionMatch:
    definition.hoisted = definition.node.type == "property_promotion_parameter"
    return definition


RULES = Rules(
    "php",
    ("php/definitions.scm", "php/uses.scm"),
    PhpReader,
    line_comments=(b"//", b"#"),
    refine=_refine,
    blocks=BlockRules("php/blocks.scm", holds_tests("php")),
    routes=(LaravelRoutes,),
)
EXTRACTOR = CodeExtractor(RULES)
