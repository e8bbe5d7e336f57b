from satori.extract.conventions import Conventions
from satori.graph.language import Language
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages import java
from satori.languages.lazy import lazy
from satori.languages.scala.terms import TERMS

LANGUAGE = Language(
    name="scala",
    family="java",
    extractor=lazy("scala.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("scala.policy:ScalaPolicy"),
    linking=lazy("java.linking:JvmLinking"),
    mentions=MentionRules(
        delimiters=Delimiters(
            strings=(delimiters.RAW_TRIPLE_QUOTED, delimiters.DOUBLE_QUOTED, delimiters.CHARACTER),
            templates=delimiters.with_dollars(b'"""', b'"', after=rb"\w"),
        ),
        has_overloads=True,
        reads_are_sites=True,
        checks_overrides=True,
    ),
    # `for` calls the last four without naming them.
    reach=ReachRules(implicit_methods=f"{java.LANGUAGE.reach.implicit_methods}|map|flatMap|withFilter|foreach"),
    runner=lazy("scala.runner:ScalaRunner"),
    tests=java.LANGUAGE.tests,
    conventions=Conventions(has_static_keyword=False),
    directives=(java.USING_LINE,),
)
