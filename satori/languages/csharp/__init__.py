from satori.extract.conventions import Conventions, TestRules
from satori.extract.digests.lexers import SLASH_COMMENT, PatternLexer
from satori.extract.digests.rules import DigestRules
from satori.extract.expressions import SELF, SUPER
from satori.graph.language import Language
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters, Template
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages.csharp.terms import TERMS
from satori.languages.lazy import lazy, lazy_function

LANGUAGE = Language(
    name="csharp",
    family="csharp",
    extractor=lazy("csharp.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("csharp.policy:CSharpPolicy"),
    linking=lazy("csharp.linking:CSharpLinking"),
    clients=lazy("csharp.clients:RULES"),
    mentions=MentionRules(
        delimiters=Delimiters(
            strings=(
                delimiters.RAW_TRIPLE_QUOTED,
                rb'@"(?:[^"]++|"")*+"?',
                delimiters.DOUBLE_QUOTED,
                delimiters.CHARACTER,
            ),
            templates=(
                Template(rb'\$"""', b'"""', rb"\{", rb"\{\{"),
                Template(rb'\$@"', b'"', rb"\{", rb'""|\{\{'),
                Template(rb'@\$"', b'"', rb"\{", rb'""|\{\{'),
                Template(rb'\$"', b'"', rb"\{", rb"\\.|\{\{", is_one_line=True),
            ),
        ),
        receivers={"this": SELF, "base": SUPER},
        writes_type_first=True,
        read_code=lazy_function("csharp.mentions:read_code"),
        has_overloads=True,
        checks_overrides=True,
    ),
    reach=ReachRules(
        implicit_methods=r"ToString|Equals|GetHashCode|CompareTo|GetEnumerator|MoveNext|Dispose(?:Async)?|operator.*"
    ),
    runner=lazy("csharp.runner:DotnetRunner"),
    tests=TestRules(
        folders=r"test|\w+Tests|[\w.]+\.Specs",
        defines=r"[\[<]+(?:Fact|Theory|Test|TestCase|TestFixture|TestMethod|TestClass|Tests)\b"
        r"|(?:using|open|Imports) (?:Xunit|NUnit|Expecto)\b",
    ),
    conventions=Conventions(
        generated=r"\.(?:g|[Dd]esigner)\.cs", platform_packages=("System", "Microsoft"), programs=r"Program\.cs"
    ),
    digests=DigestRules(
        lexer=PatternLexer(SLASH_COMMENT), rewrites=lazy("java.digests:REWRITES"), optional_semicolons=False
    ),
)
