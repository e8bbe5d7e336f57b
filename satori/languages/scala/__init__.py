from satori.graph.language import Language
from satori.graph.plain.habits import PRIVATE_KEYWORD, Habits
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="scala",
    family="java",  # They call each other, though only names connect them here.
    extractor=lazy("scala.syntax:EXTRACTOR"),
    habits=Habits(private=PRIVATE_KEYWORD),
)
