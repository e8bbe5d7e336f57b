from satori.graph.language import Language
from satori.graph.plain.habits import PRIVATE_KEYWORD, Habits
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="swift",
    family="swift",
    extractor=lazy("swift.syntax:EXTRACTOR"),
    habits=Habits(constructor="init", private=PRIVATE_KEYWORD, members_are_methods=True),
)
