from msgspec.structs import replace

from satori.extract.code import CodeExtractor
from satori.languages.javascript.components import scripts_alone
from satori.languages.javascript.reader import SvelteReader
from satori.languages.typescript import syntax as typescript

RULES = replace(typescript.RULES, reader=SvelteReader, prepare=scripts_alone)
EXTRACTOR = CodeExtractor(RULES)
