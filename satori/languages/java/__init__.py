from satori.graph.language import Language
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="java",
    family="java",
    extractor=lazy("java.syntax:EXTRACTOR"),
    resolver=lazy("java.resolving:RESOLVER"),
)
