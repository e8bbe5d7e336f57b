import re

from msgspec.structs import replace

from satori.extract.code import CodeExtractor
from satori.extract.rules import Rules
from satori.languages.c.declarators import refine
from satori.languages.c.defines import outline_defines
from satori.languages.c.expansion import made_definitions
from satori.languages.c.prepare import BLANKED_LINES, prepare, prepare_c, stray_defines
from satori.languages.c.reader import CppReader, CReader, HeaderReader
from satori.languages.c.respelling import for_grammar

RULES = Rules(
    "c",
    ("c/definitions.scm", "c/uses.scm"),
    CReader,
    wrappers=frozenset(("template_declaration", "linkage_specification", "friend_declaration")),
    shortcut=outline_defines,
    prepare=prepare_c,
    respell=for_grammar,
    gaps=BLANKED_LINES,
    expand=made_definitions,
    aside=stray_defines,
    refine=refine,
    annotation_line=re.compile(rb"[ \t]*+(?:[A-Z_][A-Z0-9_]++|__attribute__)(?:\(.*\))?[ \t\r]*+"),
)
CPP_RULES = replace(
    RULES,
    grammar="cpp",
    queries=(*RULES.queries, "cpp/definitions.scm", "cpp/uses.scm"),
    reader=CppReader,
    prepare=prepare,
    namespace_owners=True,
)

# A header may be in either language, and C++'s grammar reads both.
EXTRACTOR = CodeExtractor(RULES, dialects={".h": replace(CPP_RULES, reader=HeaderReader)})
