from satori.extract.code import CodeExtractor
from satori.extract.rules import Rules
from satori.languages.javascript.blocks import BLOCKS
from satori.languages.javascript.newer_syntax import respell
from satori.languages.javascript.reader import JavaScriptReader
from satori.languages.javascript.routes import READERS
from satori.languages.javascript.symbols import refine

_QUERIES = tuple(f"javascript/{name}.scm" for name in ("definitions", "fields", "uses", "jsx", "jsdoc"))

RULES = Rules("javascript", _QUERIES, JavaScriptReader, respell=respell, refine=refine, blocks=BLOCKS, routes=READERS)
EXTRACTOR = CodeExtractor(RULES)
