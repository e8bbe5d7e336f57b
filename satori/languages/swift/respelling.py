"""Hides, at the same offsets, the Swift that the grammar does not know.

Only the outline comes from the grammar, so code that declares nothing can be blanked whole.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from tree_sitter import Node

from satori.extract.unread import Span, merged
from satori.languages.swift.tokens import NO_BREAK_SPACE, Tokens

_UNKNOWN = re.compile(
    rb"""@_\w++(?:\([^()\n]*+\))?(?=[ ]++[_@]|[ ]\w++:|[ ]\w++[ ]\w++:)  # On a parameter.
    | @(?:retroactive|unchecked|concurrent|preconcurrency|isolated\(any\))(?=[ ]++[A-Z(@])
    | \bnonisolated(?:\(nonsending\)|[ ]++(?=let\b|var\b|[A-Z][\w.]*+[ ]*+[{,]))
    | (?<=[:>(,][ ])(?:sending|isolated|consuming|borrowing|__owned|__shared)[ ](?=[A-Z@(\[]|some[ ]|any[ ])
    | \bisolated[ ](?=deinit) | \b_const[ ] | \btry\?[ ]
    | (?<=[ (]\()(?<!\{[ ]\()_:  # In a function's type.
    | ^[ \t]*+\#(?:warning|error)\(.*
    | (?<=\])\.(?:Index|Element|SubSequence|Iterator)\b
    | \b(?:public|package|internal|private|fileprivate)[ ](?=import\b)
    | (?<=[<, ])let[ ](?=\w++:[ ]Int[,>])  # A count among type parameters.
    | (?<=<)\d++,  # The same among type arguments.
    | (?<=\[)\w++[ ]of[ ]
    | \b[A-Z]\w*+::
    | (?<=[ \[(])~(?=[A-Za-z])
    | (?<![<,(\[]),(?=(?:\s++|//[^\n]*+)*+(?:\)|>[\s(:]))
    | (?<=\});(?=[ ]*+\r?\n)""",
    re.VERBOSE | re.MULTILINE,
)
_ALIAS_CONSTRAINTS = re.compile(rb"(\btypealias [^\n=]++=[^\n]{1,200}?)( where [^\r\n]*+)")
_ATTRIBUTE_ARGUMENTS = re.compile(rb"(?<=@)(?:\w++\(\)|_specialize\([^\n]*\))")
_MACRO_DEFAULT = re.compile(rb"(?<== )#(?=\w++[,)\r\n])")
_RAW_NAME = re.compile(rb"\b(?:case|var|let|struct|class|enum|actor)[ ]`([^`\n\"]{1,200}+)`")
_NOT_IN_NAME = re.compile(rb"[^\w\x80-\xff]")
_NOT_LINE_END = re.compile(rb"[^\r\n]")
_TYPES = frozenset(("class", "struct", "enum", "actor", "protocol", "extension"))
_MEMBERS = frozenset(("func", "init", "deinit", "subscript", "var", "let", "import"))
_DECLARING = frozenset((*_TYPES, "func", "typealias", "willSet", "didSet"))


def respell(source: bytes, root: Node) -> bytes:
    """Blank what is unknown in the heads of declarations, and the code around an error."""
    if not root.has_error:
        return source
    text = _MACRO_DEFAULT.sub(b"_", source.replace(NO_BREAK_SPACE, b"  "))
    text = _ATTRIBUTE_ARGUMENTS.sub(lambda found: _NOT_IN_NAME.sub(b"_", found[0]), text)  # They join its name.
    text = _ALIAS_CONSTRAINTS.sub(lambda found: found[1] + _blank(found[2]), text)
    respelled = bytearray(_UNKNOWN.sub(lambda found: _blank(found[0]), text))
    for name in _RAW_NAME.finditer(source):
        respelled[name.start(1) : name.end(1)] = _NOT_IN_NAME.sub(b"_", name[1])
    errors = merged(_errors(root))
    for start, end in _plain_code(Tokens(source)):
        before = bisect_left(errors, (end + 1, 0))
        if before and errors[before - 1][1] >= start:
            respelled[start:end] = _blank(source[start:end])
    return bytes(respelled)


def _blank(text: bytes) -> bytes:
    return _NOT_LINE_END.sub(b" ", text)


def _errors(root: Node) -> Iterator[Span]:
    """Yield the spans of errors. A missing token may be hidden, and then the node that lacks it stands for it."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        waiting += inner
        if not inner:
            yield node.byte_range


def _plain_code(tokens: Tokens) -> Iterator[Span]:
    """Yield the insides of the outermost braces that hold no symbol."""
    words, partners = tokens.words, tokens.partners
    declaring = [at for at in range(len(words) - 1) if _declares(words, at)]
    is_type_next = False
    at = 0
    while at < len(words):
        word = words[at]
        if word in _TYPES or word in _MEMBERS:
            is_type_next = word in _TYPES and words[at - 1] != "."
        elif word == "{" and at in partners:
            holds_symbols = bisect_left(declaring, at) < bisect_left(declaring, partners[at])
            if not is_type_next and not holds_symbols and words[at + 1] != "get":
                yield tokens.starts[at] + 1, tokens.starts[partners[at]]
                at = partners[at]
            is_type_next = False
        at += 1


def _declares(words: list[str], at: int) -> bool:
    """Tell whether a symbol starts at a token. A variable that is a closure is one."""
    if words[at] == "=":
        return words[at + 1] == "{"
    return words[at] in _DECLARING and words[at - 1] != "."
