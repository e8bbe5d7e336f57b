from satori.graph.language import Language
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters
from satori.graph.references.rules import MentionRules
from satori.languages import java
from satori.languages.kotlin.terms import TERMS
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="kotlin",
    family="java",
    extractor=lazy("kotlin.syntax:EXTRACTOR"),
    mentions=MentionRules(delimiters=Delimiters(templates=delimiters.with_dollars(b'"""', b'"')), has_overloads=True),
    terms=TERMS,
    policy=lazy("kotlin.policy:KotlinPolicy"),
    reach=java.LANGUAGE.reach,
    runner=java.LANGUAGE.runner,
    tests=java.LANGUAGE.tests,
    directives=(java.JBANG_LINE,),
)
