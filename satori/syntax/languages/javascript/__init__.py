from satori.syntax.languages.javascript.bindings import refine
from satori.syntax.languages.javascript.reading.reader import JavaScriptReader
from satori.syntax.rules import Rules

_QUERIES = tuple(f"javascript/{name}.scm" for name in ("definitions", "fields", "uses", "jsx", "jsdoc"))

RULES = Rules("javascript", _QUERIES, JavaScriptReader, refine=refine)
