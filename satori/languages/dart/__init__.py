from satori.graph.language import Language
from satori.graph.plain.habits import Habits
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="dart",
    family="dart",
    extractor=lazy("dart.syntax:EXTRACTOR"),
    habits=Habits(import_finder=lazy("dart.imports:find_import")),
)
