from msgspec.structs import replace

from satori.languages import vue
from satori.languages.lazy import lazy, lazy_function

LANGUAGE = replace(
    vue.LANGUAGE,
    name="astro",
    extractor=lazy("astro.syntax:EXTRACTOR"),
    mentions=replace(vue.LANGUAGE.mentions, code_in_markup=lazy_function("astro.template:code_spans")),
    # Notes were anchored in these files before they had a tree, so the lexer alone gives their tokens.
    digests=replace(vue.LANGUAGE.digests, walks_tree=False),
)
