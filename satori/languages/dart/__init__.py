from satori.extract.conventions import Conventions, Manifest, TestRules
from satori.extract.digests.lexers import SLASH_COMMENT, PatternLexer
from satori.extract.digests.rules import DigestRules
from satori.extract.directives import AppliesTo, DirectivePattern
from satori.graph.language import Language
from satori.graph.plain.habits import Habits
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters
from satori.graph.references.rules import MentionRules
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="dart",
    family="dart",
    extractor=lazy("dart.syntax:EXTRACTOR"),
    mentions=MentionRules(
        delimiters=Delimiters(strings=(), templates=delimiters.with_dollars(b'"""', b"'''", b'"', b"'"))
    ),
    habits=Habits(import_finder=lazy("dart.imports:find_import")),
    tests=TestRules(names=r".*_test", folders="test|test_driver", ships_lib=True),
    conventions=Conventions(
        generated=r"\.pb(?:\.\w+)?\.dart|\.(?:g|freezed)\.dart",
        manifests=(Manifest("pubspec.yaml", description_rank=7),),
    ),
    digests=DigestRules(
        lexer=PatternLexer(SLASH_COMMENT),
        either_quote=("string_literal",),
        optional_semicolons=False,
        tuples=("record_literal",),
    ),
    directives=(DirectivePattern(AppliesTo.EVERY_SYMBOL, rb"^//[ \t]*+(@dart[ \t]*+=.*)"),),
)
