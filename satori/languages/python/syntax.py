from satori.extract.code import CodeExtractor
from satori.extract.rules import DefinitionMatch, Rules
from satori.languages.python.nested import nested_definitions
from satori.languages.python.reader import PythonReader
from satori.languages.python.respelling import respell
from satori.languages.python.routes import READERS


def _refine(definition: DefinitionMatch) -> DefinitionMatch:
    body = definition.body
    if body is None or body.type != "block":
        return definition
    # Comments and blank lines may part it from its decorators.
    if (parent := definition.node.parent) is not None and parent.type == "decorated_definition":
        definition.start_line = parent.start_point[0] + 1
    first = body.named_child(0) if body.named_child_count else None
    if first is not None and first.type == "string" and first.named_child_count > 2:
        definition.doc = first.named_child(1)
    # Comments between the colon and the first statement are outside the block, but no part of the signature.
    colon = definition.node.child(definition.node.child_count - 2)
    if colon is None or colon.type != ":":
        colon = next((child for child in definition.node.children if child.type == ":"), body)
    definition.body = colon
    # An `@overload` stub gives way to the implementation, as a prototype does.
    if first is not None and first.type == "ellipsis":
        definition.prototype = True
    return definition


RULES = Rules(
    "python",
    ("python/definitions.scm", "python/uses.scm"),
    PythonReader,
    root_query="python/top_level.scm",
    line_comments=(b"#",),
    block_comments=False,
    respell=respell,
    deep=nested_definitions,
    refine=_refine,
    routes=READERS,
)
EXTRACTOR = CodeExtractor(RULES)
