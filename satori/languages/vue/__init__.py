from msgspec.structs import replace

from satori.languages import javascript
from satori.languages.lazy import lazy, lazy_function

_UNTIL_A_SCRIPT = rb".*?(?:<script\b[^>]*+>|\Z)"
_MENTIONS = javascript.LANGUAGE.mentions
_DELIMITERS = replace(_MENTIONS.delimiters, markup=(b"</script>" + _UNTIL_A_SCRIPT,), leading_markup=_UNTIL_A_SCRIPT)

LANGUAGE = replace(
    javascript.LANGUAGE,
    name="vue",
    is_component=True,
    extractor=lazy("vue.syntax:EXTRACTOR"),
    mentions=replace(
        _MENTIONS, delimiters=_DELIMITERS, code_in_markup=lazy_function("javascript.components:vue_expressions")
    ),
    digests=replace(javascript.LANGUAGE.digests, lexer=lazy_function("others.web:lex_template")),
    directives=(*javascript.LANGUAGE.directives, lazy_function("others.web:selectors_in_style_elements")),
)
