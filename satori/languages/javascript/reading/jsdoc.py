# mypy: ignore-errors
"""The types that a JSDoc comment gives."""

import re

from msgspec import Struct

from satori.languages.javascript.reading.terms import NOTHING, VALUE_OF, instance_of
from satori.languages.javascript.reading.types import MAX_NESTING, either
from satori.legacy.uses import APPLY, FOREIGN, IMPORT, MEMBER, SELF_TYPE, Expression

_TAG = re.compile(r"@(param|arg|returns?|type|typedef|this)\s*\{([^{}]{1,400})\}\s*\[?([\w$.]*)")
_IMPORT = re.compile(r"""@import\s+\{([^{}]{1,2000})\}\s+from\s+["']([^"'\n]+)""")
_WORD = re.compile(r"""import\(["'][^"']*["']\)|[\w$]+|\[\]|=>|[<>(),|.]""")
_SAYS_NOTHING = frozenset(("any", "unknown", "object", "Object", "function", "Function"))


class Doc(Struct):
    """All but `types` hold values of the types that are written."""

    parameters: dict[str, Expression] = {}
    returns: Expression = None
    type: Expression = None
    this: Expression = None
    types: dict[str, Expression] = {}  # The names that it defines or imports.


def read_doc(comment: str) -> Doc:
    doc = Doc()
    for tag, written, name in _TAG.findall(comment):
        words = _WORD.findall(written)[::-1]
        meant = None if "=>" in words else _union(words, 0)
        match tag:
            case "param" | "arg":
                doc.parameters[name] = instance_of(meant)
            case "typedef":
                doc.types[name] = meant
            case "type":
                doc.type = instance_of(meant)
            case "this":
                doc.this = instance_of(meant)
            case _:
                doc.returns = instance_of(meant)
    for names, module in _IMPORT.findall(comment):
        for words in filter(None, (item.replace("*", "").split() for item in names.split(","))):
            doc.types[words[-1]] = MEMBER, (IMPORT, module), words[0]
    return doc


def _union(words: list[str], depth: int) -> Expression:
    """Takes what it reads off the end of `words`."""
    options = [_postfixed(words, depth)]
    while _take(words, "|"):
        options.append(_postfixed(words, depth))
    return either(options)


def _postfixed(words: list[str], depth: int) -> Expression:
    if not words or depth > MAX_NESTING:
        return None
    found = _primary(words, depth + 1)
    for _ in range(MAX_NESTING):
        if _take(words, "[]"):
            found = FOREIGN, "Array", instance_of(found)
        elif _take(words, "<"):
            arguments = [_union(words, depth + 1)]
            while _take(words, ","):
                arguments.append(_union(words, depth + 1))
            _take(words, ">")
            found = APPLY, found or "Record", *arguments
        elif not _take(words, "."):
            break
        elif words and words[-1] != "<":
            found = MEMBER, found, words.pop()
    return found


def _primary(words: list[str], depth: int) -> Expression:
    match word := words.pop():
        case "(":
            inner = _union(words, depth)
            _take(words, ")")
            return inner
        case "typeof":
            return VALUE_OF, _postfixed(words, depth)
        case "this":
            return (SELF_TYPE,)
        case "null" | "undefined" | "void":
            return NOTHING
    if word.startswith("import("):
        return IMPORT, word[8:-2]
    return None if word in _SAYS_NOTHING else word


def _take(words: list[str], word: str) -> bool:
    if found := bool(words) and words[-1] == word:
        words.pop()
    return found
