from msgspec.structs import replace

from satori.languages import javascript
from satori.languages.lazy import lazy

LANGUAGE = replace(javascript.LANGUAGE, name="svelte", extractor=lazy("svelte.syntax:EXTRACTOR"))
