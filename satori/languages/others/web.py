"""Finds what a digest counts in HTML, in the templates of components, and in CSS."""

import re
from collections.abc import Iterator

from satori.extract.digests.lexers import BLOCK_COMMENT, MARKUP_COMMENT, WORD
from satori.extract.digests.tokens import STRING, Token
from satori.extract.directives import REST_OF_BLOCK, AppliesTo, Directive
from satori.languages.others import OPTIONAL_IN_CSS

# In a template most quotes hold code or are apostrophes. Only the value of a plain attribute is a string.
_TEMPLATE = re.compile(
    rb"""(?P<skip>%b|(?<!\S)%b|,(?=\s*+[\]})])|;(?=\s*+")|%b|/(?=>))
    |(?<=\s)(?!v-|class=|style=|srcset=)(?P<name>[\w-]++)=(?:"(?P<double>[^"{\n]*+)"|'(?P<single>[^'{\n]*+)')
    |%b|\S"""
    % (MARKUP_COMMENT, BLOCK_COMMENT, OPTIONAL_IN_CSS, WORD),
    re.S | re.X,
)

_STYLE_ELEMENT = re.compile(rb"<style\b[^<>]*+>(.*?)(?:</style|\Z)", re.S)
_CSS_COMMENT_OR_STRING = re.compile(
    rb"""/\*%b|(?<![:(])//.*|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""" % REST_OF_BLOCK
)
_CSS_STATEMENT = re.compile(rb"((?:#\{[^{}]*+\}|[^;{}])*+)([;{}]|\Z)")
_DESCENDANT = re.compile(rb"(?<=[\w\])}*&\x80-\xff-])\s++(?=[.#:\[*&])|(?<=[\])}*&])\s++(?=[\w-])")


def lex_template(text: bytes, start: int, end: int) -> Iterator[Token]:
    for found in _TEMPLATE.finditer(text, start, end):
        if name := found["name"]:
            yield found.start(), found.end(), name + STRING + (found["double"] or found["single"] or b"")
        elif not found["skip"]:
            yield found.start(), found.end(), b'"' if found[0] == b"'" else found[0]


def selectors_in_style_elements(text: bytes) -> Iterator[Directive]:
    for style in _STYLE_ELEMENT.finditer(text):
        yield from descendant_selectors(style[1], style.start())


def descendant_selectors(css: bytes, start: int = 0) -> Iterator[Directive]:
    """Find the selectors with a space that tokens do not show, as `a .b` has. Each is told by its rule's number."""
    bare = _CSS_COMMENT_OR_STRING.sub(b"", css)
    selectors = (statement[1].strip() for statement in _CSS_STATEMENT.finditer(bare) if statement[2] == b"{")
    for number, selector in enumerate(selectors):
        parts = _DESCENDANT.split(selector)
        if len(parts) > 1 and not selector.startswith(b"@"):
            spelled = b" ".join(b"".join(part.split()) for part in parts)
            yield Directive(start, b"%d %b" % (number, spelled), AppliesTo.FILE)
