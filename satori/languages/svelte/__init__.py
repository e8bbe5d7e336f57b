from msgspec.structs import replace

from satori.languages import vue
from satori.languages.lazy import lazy, lazy_function

_MENTIONS = replace(vue.LANGUAGE.mentions, code_in_markup=lazy_function("javascript.components:svelte_expressions"))

LANGUAGE = replace(vue.LANGUAGE, name="svelte", extractor=lazy("svelte.syntax:EXTRACTOR"), mentions=_MENTIONS)
