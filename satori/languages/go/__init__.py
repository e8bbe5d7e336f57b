from satori.graph.impact import prose
from satori.graph.language import Language, MentionRules
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="go",
    family="go",
    extractor=lazy("go.syntax:EXTRACTOR"),
    resolver=lazy("go.resolving:RESOLVER"),
    mentions=MentionRules(
        comments_and_strings=(prose.SLASH_COMMENT, prose.DOUBLE_QUOTED, prose.CHARACTER, rb"`[^`]*`?")
    ),
)
