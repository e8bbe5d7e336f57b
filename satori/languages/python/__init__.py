import builtins

from satori.graph.impact import prose
from satori.graph.language import Language, MentionRules
from satori.languages.lazy import lazy

LANGUAGE = Language(
    name="python",
    family="python",
    extractor=lazy("python.syntax:EXTRACTOR"),
    resolver=lazy("python.resolving:RESOLVER"),
    mentions=MentionRules(
        comments_and_strings=(
            rb"#[^\n]*",
            prose.TRIPLE_QUOTED,
            rb"'''.*?(?:'''|\Z)",
            prose.DOUBLE_QUOTED,
            prose.SINGLE_QUOTED,
        ),
        receivers={},  # `self` is an ordinary parameter.
        is_builtin=lambda name: hasattr(builtins, name),
    ),
)
