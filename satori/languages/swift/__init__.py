from satori.extract.conventions import Conventions, TestRules
from satori.extract.digests.lexers import SLASH_COMMENT, PatternLexer
from satori.extract.digests.rules import DigestRules
from satori.extract.directives import AppliesTo, DirectivePattern
from satori.graph.language import Language
from satori.graph.references.delimiters import Delimiters, Template
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages.lazy import lazy, lazy_function
from satori.languages.swift.terms import TERMS

LANGUAGE = Language(
    name="swift",
    family="swift",
    extractor=lazy("swift.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("swift.policy:SwiftPolicy"),
    linking=lazy("swift.linking:SwiftLinking"),
    mentions=MentionRules(
        delimiters=Delimiters(
            strings=(),
            templates=(
                Template(b'"""', b'"""', rb"\\\(", rb"\\[^(]"),
                Template(b'"', b'"', rb"\\\(", rb"\\[^(]", is_one_line=True),
            ),
        ),
        read_root=lazy_function("swift.mentions:read_root"),
        separators=(b".",),
        read_operand=lazy_function("swift.mentions:read_operand"),
        read_code=lazy_function("swift.mentions:read_code"),
        has_overloads=True,
        checks_overrides=True,
    ),
    reach=ReachRules(constructors="init", implicit_methods=r"deinit|subscript|description|hash|encode|\W+"),
    runner=lazy("swift.runner:SwiftRunner"),
    tests=TestRules(
        folders=r"\w+Tests",  # @]import <?XCTest")
        defines=r"(?:@testable )?import (?:XCTest|Testing|Quick)\b|[#@]import <?XCTest",
    ),
    conventions=Conventions(generated=r"\.pb(?:\.\w+)?\.swift", programs=r"main\.swift"),
    digests=DigestRules(lexer=PatternLexer(SLASH_COMMENT)),
    directives=(DirectivePattern(AppliesTo.EVERY_SYMBOL, rb"^//[ \t]*+(swift-tools-version.*)"),),
)
