from satori.graph.language import Language
from satori.graph.plain.habits import Habits, Reach
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="bash",
    family="bash",
    extractor=lazy("bash.syntax:EXTRACTOR"),
    habits=Habits(Reach.NONE, all_global=True, import_finder=lazy("bash.imports:find_import")),
)
