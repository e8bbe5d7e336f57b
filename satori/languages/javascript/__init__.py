from satori.graph.impact import prose
from satori.graph.language import Language, MentionRules
from satori.languages.lazy import lazy

_TEMPLATE_STRING = rb"`(?:[^`\\]++|\\.)*+`?"

LANGUAGE = Language(
    name="javascript",
    family="javascript",
    extractor=lazy("javascript.syntax:EXTRACTOR"),
    resolver=lazy("javascript.resolving:RESOLVER"),
    mentions=MentionRules(
        comments_and_strings=(prose.SLASH_COMMENT, prose.DOUBLE_QUOTED, prose.SINGLE_QUOTED, _TEMPLATE_STRING)
    ),
)
