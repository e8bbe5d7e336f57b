from satori.graph.language import Language
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages import java
from satori.languages.kotlin.terms import TERMS
from satori.languages.lazy import lazy, lazy_function

LANGUAGE = Language(
    name="kotlin",
    family="java",
    extractor=lazy("kotlin.syntax:EXTRACTOR"),
    clients=lazy("java.clients:RULES"),
    mentions=MentionRules(
        delimiters=Delimiters(templates=delimiters.with_dollars(b'"""', b'"')),
        read_code=lazy_function("kotlin.mentions:read_code"),
        read_operand=lazy_function("kotlin.mentions:read_operand"),
        read_root=lazy_function("kotlin.mentions:read_root"),
        has_overloads=True,
        checks_overrides=True,
    ),
    terms=TERMS,
    policy=lazy("kotlin.policy:KotlinPolicy"),
    linking=lazy("java.linking:JvmLinking"),
    reach=ReachRules(
        constructors="constructor",
        implicit_methods=rf"{java.LANGUAGE.reach.implicit_methods}|[gs]et(?:Value)?|provideDelegate|component\d+|contains"
        r"|(?:plus|minus|times|div|rem)(?:Assign)?|range(?:To|Until)|unary(?:Plus|Minus)|not|inc|dec",
    ),
    runner=java.LANGUAGE.runner,
    tests=java.LANGUAGE.tests,
    directives=(java.JBANG_LINE,),
)
