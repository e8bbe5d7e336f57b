from msgspec.structs import replace

from satori.languages import javascript
from satori.languages.lazy import lazy, lazy_function

LANGUAGE = replace(
    javascript.LANGUAGE,
    name="vue",
    extractor=lazy("vue.syntax:EXTRACTOR"),
    digests=replace(javascript.LANGUAGE.digests, lexer=lazy_function("others.web:lex_template")),
    directives=(*javascript.LANGUAGE.directives, lazy_function("others.web:selectors_in_style_elements")),
)
