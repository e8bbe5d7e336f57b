import re

from satori.extract.conventions import TestRules
from satori.extract.digests.lexers import HASH_COMMENT, PatternLexer
from satori.extract.digests.rules import DigestRules
from satori.graph.language import Language
from satori.graph.plain.habits import Habits, Reach
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="elixir",
    family="elixir",
    extractor=lazy("elixir.syntax:EXTRACTOR"),
    habits=Habits(
        Reach.NEAREST,
        private=re.compile(r"^def(?:macro|guard|n)?p\b"),
        import_finder=lazy("elixir.imports:find_import"),
    ),
    tests=TestRules(names=r".*_test", ships_lib=True),
    digests=DigestRules(lexer=PatternLexer(HASH_COMMENT)),
)
