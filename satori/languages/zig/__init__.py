from satori.extract.conventions import Conventions, TestRules
from satori.extract.digests.lexers import SLASH_COMMENT, PatternLexer
from satori.extract.digests.rules import DigestRules
from satori.graph.language import Language
from satori.graph.plain.habits import Habits
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters
from satori.graph.references.rules import MentionRules
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="zig",
    family="zig",
    extractor=lazy("zig.syntax:EXTRACTOR"),
    mentions=MentionRules(
        delimiters=Delimiters((rb"//[^\n]*+",), (rb"\\\\[^\n]*+", delimiters.DOUBLE_QUOTED, delimiters.CHARACTER)),
    ),
    habits=Habits(builtins=frozenset(("std",)), capitals_are_types=False),
    tests=TestRules(names=r"tests?|.*_test", defines=r'test "'),
    conventions=Conventions(fronts=r"root\.zig"),
    digests=DigestRules(lexer=PatternLexer(SLASH_COMMENT), optional_semicolons=False),
)
