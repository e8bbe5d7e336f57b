import re

from satori.extract.conventions import TestRules
from satori.extract.digests.lexers import HASH_COMMENT, PatternLexer
from satori.extract.digests.rules import DigestRules
from satori.graph.language import Language
from satori.graph.plain.habits import Habits, Reach
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters, Template
from satori.graph.references.rules import MentionRules
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="elixir",
    family="elixir",
    extractor=lazy("elixir.syntax:EXTRACTOR"),
    mentions=MentionRules(
        delimiters=Delimiters(
            comments=(delimiters.HASH_COMMENT,),
            strings=(delimiters.SINGLE_QUOTED,),
            templates=(Template(b'"""', b'"""', rb"#\{"), Template(b'"', b'"', rb"#\{", is_one_line=True)),
        ),
    ),
    habits=Habits(
        Reach.NEAREST,
        private=re.compile(r"^def(?:macro|guard|n)?p\b"),
        import_finder=lazy("elixir.imports:find_import"),
    ),
    tests=TestRules(names=r".*_test", ships_lib=True),
    digests=DigestRules(lexer=PatternLexer(HASH_COMMENT)),
)
