from satori.extract.conventions import TestRules
from satori.extract.digests.lexers import HASH_COMMENT, PatternLexer
from satori.extract.digests.rules import DigestRules
from satori.extract.directives import AppliesTo, DirectivePattern
from satori.graph.language import Language
from satori.graph.plain.habits import Habits, Reach
from satori.graph.references.delimiters import Delimiters, HereDocument, Template
from satori.graph.references.rules import MentionRules
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="bash",
    family="bash",
    extractor=lazy("bash.syntax:EXTRACTOR"),
    mentions=MentionRules(
        delimiters=Delimiters(
            comments=(rb"#(?<!\S#)[^\n]*+",),
            strings=(rb"'[^'\n]*+'",),
            templates=(Template(b'"', b'"', rb"\$[({]", variable=rb"(?<=\$)\w++"),),
            here_documents=(
                HereDocument(rb"""<<(?<!<<<)-?[ \t]*+(?:'\w++'|"\w++"|\\\w++)"""),
                HereDocument(rb"<<(?<!<<<)-?[ \t]*+[A-Za-z_]\w*+", rb"\$[({]", rb"(?<=\$)\w++"),
            ),
        ),
        separators=(),
    ),
    habits=Habits(Reach.NONE, all_global=True, import_finder=lazy("bash.imports:find_import")),
    tests=TestRules(names=r"test_.*|.*[_.]test|.*_spec"),
    digests=DigestRules(lexer=PatternLexer(HASH_COMMENT)),
    directives=(DirectivePattern(AppliesTo.FILE, rb"^#(?:SBATCH|PBS|BSUB|\$(?= -)|compdef|! ?nix(?:-shell)?) .*"),),
)
