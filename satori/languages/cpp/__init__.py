from msgspec.structs import replace

from satori.languages import c
from satori.languages.lazy import lazy

LANGUAGE = replace(
    c.LANGUAGE,
    name="cpp",
    mentions=replace(c.LANGUAGE.mentions, needs_receiver=False, has_overloads=True, checks_overrides=True),
    extractor=lazy("cpp.syntax:EXTRACTOR"),
)
