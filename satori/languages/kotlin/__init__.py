from satori.graph.language import Language
from satori.graph.plain.habits import PRIVATE_KEYWORD, Habits
from satori.languages import java
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="kotlin",
    family="java",  # They call each other, though only names connect them here.
    extractor=lazy("kotlin.syntax:EXTRACTOR"),
    habits=Habits(private=PRIVATE_KEYWORD),
    reach=java.LANGUAGE.reach,
    runner=java.LANGUAGE.runner,
    tests=java.LANGUAGE.tests,
    directives=(java.JBANG_LINE,),
)
