from satori.graph.language import Language
from satori.graph.plain.habits import Habits
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="zig",
    family="zig",
    extractor=lazy("zig.syntax:EXTRACTOR"),
    habits=Habits(builtins=frozenset(("std",)), capitals_are_types=False),
)
