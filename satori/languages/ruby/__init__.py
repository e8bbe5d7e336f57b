import re

from satori.graph.language import Language
from satori.graph.plain.habits import Habits, Reach
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="ruby",
    family="ruby",
    extractor=lazy("ruby.syntax:EXTRACTOR"),
    habits=Habits(
        Reach.NEAREST,
        "initialize",
        static=re.compile(r"^def \w+\."),
        members_are_methods=True,
        import_finder=lazy("ruby.imports:find_import"),
    ),
)
