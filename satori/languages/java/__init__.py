from satori.extract.conventions import Conventions, Manifest, TestRules
from satori.extract.digests.rules import DigestRules
from satori.extract.directives import AppliesTo, DirectivePattern
from satori.graph.language import Language
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages.java.terms import TERMS
from satori.languages.lazy import lazy

JBANG_LINE = DirectivePattern(AppliesTo.FILE, rb"^//(?:/usr/bin/env|DEPS|JAVA\w*+|KOTLIN|SOURCES|FILES|REPOS) .*")
USING_LINE = DirectivePattern(AppliesTo.FILE, rb"^//> using .*")

LANGUAGE = Language(
    name="java",
    family="java",
    extractor=lazy("java.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("java.policy:JavaPolicy"),
    linking=lazy("java.linking:JvmLinking"),
    tracing=lazy("java.tracing:JavaTracing"),
    clients=lazy("java.clients:RULES"),
    mentions=MentionRules(letters=b"$", writes_type_first=True, has_overloads=True, checks_overrides=True),
    reach=ReachRules(
        implicit_methods=r"toString|equals|hashCode|compareTo|compare|iterator|hasNext|next|close|run|call|apply|invoke"
    ),
    runner=lazy("java.runner:JvmRunner"),
    tests=TestRules(
        folders="",  # A package can be called `test`.
        defines=r"@(?:Test|ParameterizedTest)\b"
        r"|import (?:static )?(?:org\.(?:junit|testng|scalatest|specs2|scalacheck)|junit|kotlin\.test|io\.kotest|spock"
        r"|munit|utest|zio\.test)\b",
    ),
    conventions=Conventions(
        platform_packages=("java", "javax", "jdk", "sun"),
        package_docs=r"package-info\.java",
        manifests=(Manifest("pom.xml", entry_line=r"\s*<mainClass>"),),
    ),
    digests=DigestRules(rewrites=lazy("java.digests:REWRITES"), optional_semicolons=False),
    directives=(JBANG_LINE, USING_LINE),
)
