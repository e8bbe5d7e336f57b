"""Finds the parts of the single-file components of Vue and Svelte: their scripts, and the code in their markup."""

import re
from collections.abc import Iterator

# The last group that matches is an expression within the markup.
_VUE_CODE = re.compile(rb"""\{\{((?:[^{}]|\{[^{}]*+\})*+)\}\}|\s(?:[@:]|v-)[\w.:\[\]-]*+=(?:"([^"]*+)"|'([^']*+)')""")
_BRACE_OR_STRING = re.compile(rb"""[{}]|'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|/\*[^*]*+\*/|(?<=\s)//[^\n]*+""")
_SVELTE_DIRECTIVE = re.compile(rb"\s(?:use|transition|in|out|animate):([\w$.]++)")
_VUE_SHORTHAND = re.compile(rb"\s(?:v-bind)?:([\w$]++)(?=[\s/>])")
_TAG = re.compile(rb"<([A-Z][\w$.]*+|[a-z][\w$]*+(?:[.-][\w$]++)++)(?=[\s/>])")
_SNIPPET = re.compile(rb"[#/]snippet\b")

# An attribute's value may hold `>`, as in `generic="T extends Box<U>"`. A comment that never ends takes the rest.
_OPENING = re.compile(rb"""<!--.*?(?:-->|\Z)|<(script|style)(?=[\s>])((?:"[^"]*+"|'[^']*+'|[^"'<>]++){0,64}+)>""", re.S)
_NOT_CODE = re.compile(rb"""\btype\s*=\s*["']?(?!module|(?:text|application)/(?:java|type)script)\w""")
_BLOCK_KEYWORD = re.compile(rb"\s*+[#:/@](?:else if|\w++)\s?")
BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

Span = tuple[int, int]


def vue_expressions(source: bytes) -> Iterator[Span]:
    """Yield the span of each expression in a Vue template. That of `:name` alone is the name."""
    markup = _markup_alone(source)
    found = (*_VUE_CODE.finditer(markup), *_VUE_SHORTHAND.finditer(markup))
    return iter(sorted(each.span(each.lastindex or 0) for each in found))


def svelte_expressions(source: bytes) -> Iterator[Span]:
    """Yield the span of each expression in Svelte's markup, without a block's keyword. An action's is its name."""
    markup = _markup_alone(source)
    spans = [found.span(1) for found in _SVELTE_DIRECTIVE.finditer(markup)]
    for start, end in _braces(markup):
        keyword = _BLOCK_KEYWORD.match(markup, start, end)
        spans.append((keyword.end() if keyword else start, end))
    return iter(sorted(spans))


def svelte_snippets(source: bytes) -> bytes:
    """Spell each `{#snippet name(a)}` as an empty function at the same offsets, and blank out all else."""
    if b"{#snippet" not in source:
        return b""
    markup = _markup_alone(source)
    kept = bytearray(source.translate(BLANK))
    opened = []
    for start, end in _braces(markup):
        if keyword := _SNIPPET.match(markup, start, end):
            if keyword[0].startswith(b"#"):
                opened.append((start - 1, b"function " + markup[keyword.end() : end] + b"{"))
            elif opened:
                at, head = opened.pop()
                kept[at : at + len(head)] = head
                kept[end] = ord("}")
    return bytes(kept)


def tags(source: bytes) -> Iterator[Span]:
    """Yield the span of the name of each element that may be a component."""
    return (found.span(1) for found in _TAG.finditer(_markup_alone(source)))


def _braces(markup: bytes) -> Iterator[Span]:
    """Yield the inside of each outermost pair of braces."""
    at = 0
    while start := markup.find(b"{", at) + 1:
        depth = 1
        for found in _BRACE_OR_STRING.finditer(markup, start):
            depth += (found[0] == b"{") - (found[0] == b"}")
            if not depth:
                yield start, found.start()
                at = found.end()
                break
        else:
            yield start, len(markup) - 1
            return


def blocks(source: bytes, at: int = 0) -> Iterator[tuple[bool, int, int]]:
    """Yield whether it is code, its start and its end, for each comment and the inside of each script and style."""
    while found := _OPENING.search(source, at):
        at = found.end()
        if found[1] is None:
            yield False, found.start(), at
        elif not found[2].endswith(b"/"):
            start = at
            end = source.find(b"</" + found[1], start)
            at = len(source) if end < 0 else end
            yield found[1] == b"script" and not _NOT_CODE.search(found[2]), start, at


def scripts_alone(source: bytes) -> bytes:
    """Blank out all but the scripts, so that every offset and line stays the same."""
    kept = bytearray(source.translate(BLANK))
    for is_code, start, end in blocks(source):
        if is_code:
            kept[start:end] = source[start:end]
    return bytes(kept)


def _markup_alone(source: bytes) -> bytes:
    kept = bytearray(source)
    for _, start, end in blocks(source):
        kept[start:end] = source[start:end].translate(BLANK)
    return bytes(kept)
