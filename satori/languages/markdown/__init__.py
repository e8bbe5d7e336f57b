from satori.graph.language import Language
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="markdown",
    family="markdown",
    extractor=lazy("markdown.syntax:EXTRACTOR"),
)
