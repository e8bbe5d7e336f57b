from satori.graph.language import Language
from satori.graph.plain.habits import Habits, Reach
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="haskell",
    family="haskell",
    extractor=lazy("haskell.syntax:EXTRACTOR"),
    habits=Habits(Reach.OPEN, values_are_called=True, import_finder=lazy("haskell.imports:find_import")),
)
