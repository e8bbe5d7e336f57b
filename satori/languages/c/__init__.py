import re

from satori.graph.language import Language, MentionRules
from satori.languages.lazy import lazy

_POINTER_TYPE = re.compile(rb"\b(?!return\b|else\b|do\b)\w+[\s*]*\([\s*]*\*\s*\Z")
_POINTER_END = re.compile(rb"\s*\)\s*\(")


def _declares_function_pointer(before: bytes, text: bytes, end: int) -> bool:
    """Tell whether a name is the `f` of `int (*f)(void)`."""
    return bool(_POINTER_END.match(text, end) and _POINTER_TYPE.search(before))


LANGUAGE = Language(
    name="c",
    family="c",
    extractor=lazy("c.syntax:EXTRACTOR"),
    resolver=lazy("c.resolving:RESOLVER"),
    mentions=MentionRules(is_declarator=_declares_function_pointer),
    has_preprocessor=True,
)
