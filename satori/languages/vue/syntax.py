from msgspec.structs import replace

from satori.extract.code import CodeExtractor
from satori.languages.javascript.components import scripts_alone
from satori.languages.javascript.reader import VueReader
from satori.languages.typescript import syntax as typescript

# One grammar reads a block whether its `lang` is js, jsx, ts or tsx.
RULES = replace(typescript.TSX_RULES, reader=VueReader, prepare=scripts_alone)
EXTRACTOR = CodeExtractor(RULES)
