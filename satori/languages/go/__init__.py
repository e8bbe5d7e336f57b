from satori.extract.conventions import Conventions, TestRules
from satori.extract.digests.rules import DigestRules
from satori.extract.directives import AppliesTo, DirectivePattern
from satori.graph.language import Language
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages.go.terms import TERMS
from satori.languages.lazy import lazy, lazy_function

LANGUAGE = Language(
    name="go",
    family="go",
    extractor=lazy("go.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("go.policy:GoPolicy"),
    linking=lazy("go.linking:GoLinking"),
    tracing=lazy("go.tracing:GoTracing"),
    clients=lazy("go.clients:RULES"),
    mentions=MentionRules(
        delimiters=Delimiters(strings=(delimiters.DOUBLE_QUOTED, delimiters.CHARACTER, rb"`[^`]*+`?")),
        separators=(b".",),
        receivers={},
        needs_receiver=True,
        checks_overrides=True,
        read_code=lazy_function("go.mentions:read_code"),
    ),
    reach=ReachRules(
        implicit_methods=r"String|GoString|Error|Unwrap|Is|As|Format|Len|Less|Swap|Push|Pop|Read|Write|Close|Seek|Flush"
        r"|ReadFrom|WriteTo|WriteString|WriteHeader|Header|ServeHTTP|RoundTrip|Scan|Value|(?:M|Unm)arshal\w+",
        initializers=r"init(?:#\d+)?",
        type_context=r"(?:(?<!return \()(?<!= \()\*|\.\(|\bcase )(?:\w+\.)?$",  # `(*T)(p)` makes a `T`.
        holds_tests=r"func (?:\(.*\) )?(?:Test(?!Main\()|Example|Fuzz|Benchmark)|var _ = \w*\.?Describe\(",
        shared_setup=r"func (?:TestMain|init)\(",
    ),
    runner=lazy("go.runner:GoRunner"),
    tests=TestRules(
        names=r".*_test",
        folders="",
        defines=r"""(?:import )?(?:[\w.]+ )?"(?:testing|github\.com/onsi/ginkgo[/\w]*)"$""",
    ),
    conventions=Conventions(generated=r"\.pb(?:\.\w+)?\.go", package_docs=r"doc\.go"),
    digests=DigestRules(declaring=(b"const", b"var")),
    directives=(
        DirectivePattern(AppliesTo.EVERY_SYMBOL, rb"^//(?:go:build| ?\+build) .*"),
        DirectivePattern(AppliesTo.FILE, rb"^//(?:go:generate|go:debug|sys|sysnb)[ \t].*"),
        DirectivePattern(
            AppliesTo.NEXT_CODE, rb"^[ \t]*+//(?:go:(?!build |generate |debug )[a-z]|export |extern |line \S+:\d).*"
        ),
        DirectivePattern(AppliesTo.ITS_SYMBOL, rb"^[ \t]++// ?(?i:(?:unordered )?output):.*(?:\n[ \t]*+//.*)*+"),
        lazy_function("go.cgo:preambles"),
    ),
)
