from msgspec.structs import replace

from satori.languages import vue
from satori.languages.lazy import lazy

LANGUAGE = replace(vue.LANGUAGE, name="svelte", extractor=lazy("svelte.syntax:EXTRACTOR"))
