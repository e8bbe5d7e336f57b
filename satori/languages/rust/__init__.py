import re

from satori.graph.language import Language, MentionRules
from satori.languages.lazy import lazy
from satori.languages.rust import terms

LANGUAGE = Language(
    name="rust",
    family="rust",
    extractor=lazy("rust.syntax:EXTRACTOR"),
    resolver=lazy("rust.resolving:RESOLVER"),
    mentions=MentionRules(
        path_roots={"crate": [terms.CRATE], "self": [terms.HERE], "super": [terms.ABOVE, [terms.HERE]]}
    ),
    test_modules=re.compile(r"(?:^|\.)tests?\."),
)
