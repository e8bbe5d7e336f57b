from satori.graph.language import Language
from satori.graph.plain.habits import Habits, Reach
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="php",
    family="php",
    extractor=lazy("php.syntax:EXTRACTOR"),
    habits=Habits(Reach.NONE, "__construct", members_are_methods=True, import_finder=lazy("php.imports:find_import")),
)
