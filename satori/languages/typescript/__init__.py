from msgspec.structs import replace

from satori.languages import javascript
from satori.languages.lazy import lazy

LANGUAGE = replace(javascript.LANGUAGE, name="typescript", extractor=lazy("typescript.syntax:EXTRACTOR"))
