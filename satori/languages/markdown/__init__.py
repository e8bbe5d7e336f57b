from satori.extract.digests.rules import DigestRules
from satori.graph.language import Language
from satori.languages.lazy import lazy, lazy_function

LANGUAGE = Language(
    name="markdown",
    family="markdown",
    extractor=lazy("markdown.syntax:EXTRACTOR"),
    digests=DigestRules(lexer=lazy_function("markdown.lexer:lex")),
)
