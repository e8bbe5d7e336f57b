from satori.extract.conventions import Conventions
from satori.graph.language import Language
from satori.graph.plain.habits import PRIVATE_KEYWORD, Habits
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters
from satori.graph.references.rules import MentionRules
from satori.languages import java
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="scala",
    family="java",  # They call each other, though only names connect them here.
    extractor=lazy("scala.syntax:EXTRACTOR"),
    mentions=MentionRules(
        delimiters=Delimiters(
            strings=(delimiters.RAW_TRIPLE_QUOTED, delimiters.DOUBLE_QUOTED, delimiters.CHARACTER),
            templates=delimiters.with_dollars(b'"""', b'"', after=rb"\w"),
        ),
        has_overloads=True,
    ),
    habits=Habits(private=PRIVATE_KEYWORD),
    reach=java.LANGUAGE.reach,
    runner=java.LANGUAGE.runner,
    tests=java.LANGUAGE.tests,
    conventions=Conventions(has_static_keyword=False),
    directives=(java.USING_LINE,),
)
