from satori.graph.language import Language
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="csharp",
    family="csharp",
    extractor=lazy("csharp.syntax:EXTRACTOR"),
    resolver=lazy("csharp.resolving:RESOLVER"),
)
