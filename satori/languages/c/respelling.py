"""Spells recent C and C++ as their older forms, for the grammars and for the scan of tokens. Every offset is kept."""

import re
from typing import NamedTuple

from tree_sitter import Node

from satori.languages.c.directives import blank

_PARENTHESES = rb"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"


class _Respelling(NamedTuple):
    mark: bytes  # Looking for this is many times faster than the pattern.
    pattern: re.Pattern[bytes]  # Its first group is replaced.
    replacement: bytes = b""

    def applied(self, text: bytes) -> bytes:
        return self.pattern.sub(self._replaced, text) if self.mark in text else text

    def _replaced(self, match: re.Match[bytes]) -> bytes:
        before = match.string[match.start() : match.start(1)]
        return before + self.replacement + blank(match[1])[len(self.replacement) :]


_FOR_BOTH = (
    _Respelling(b"_BitInt", re.compile(rb"(_BitInt *+\([^()\n]*+\))"), b"int"),
    _Respelling(b"...[", re.compile(rb"(\.\.\.\[[^][]*+\])")),  # An index into a pack.
)
_FOR_GRAMMAR = (
    *_FOR_BOTH,
    _Respelling(b"enum", re.compile(rb"enum\b[\w ]*+(: *+\w++ [\w ]++)(?=\s*+\{)")),  # It takes one word as a base.
    _Respelling(b"...;", re.compile(rb"friend [\w:]++(\.\.\.)(?=;)")),
    _Respelling(b"template for", re.compile(rb"(template)(?= for\b)")),
    _Respelling(b"consteval", re.compile(rb"if ++(!? *+consteval)(?=\s*+\{)"), b"(1)"),
    _Respelling(b"^^", re.compile(rb"(\^\^)")),  # A reflection.
    _Respelling(b"[:", re.compile(rb"(\[:(?!:)[^][\n]*:\])"), b"T"),  # A splice.
    *(
        _Respelling(
            word + space + b"(",  # A contract.
            re.compile(
                rb"\)(?:\s*+(?:const|noexcept|override|final|->\s*+[\w:<>*&]++))*+\s*+((?:(?:pre|post) ?%b\s*+)++)"
                % _PARENTHESES
            ),
        )
        for word in (b"pre", b"post")
        for space in (b"", b" ")
    ),
)
_FOR_TOKENS = (
    *_FOR_BOTH,
    _Respelling(b"[[", re.compile(rb"(\[\[[^][]*+\]\])")),  # An attribute.
    _Respelling(b"typeof_unqual", re.compile(rb"(typeof_unqual)"), b"typeof"),
)


def for_grammar(prepared: bytes, root: Node) -> bytes:
    return _respelled(prepared, _FOR_GRAMMAR) if root.has_error else prepared


def for_tokens(code: bytes) -> bytes:
    return _respelled(code, _FOR_TOKENS)


def _respelled(text: bytes, respellings: tuple[_Respelling, ...]) -> bytes:
    for respelling in respellings:
        text = respelling.applied(text)
    return text
