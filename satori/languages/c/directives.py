"""Reads preprocessor lines. Grammars accept them only between declarations, so they are hidden from the parser."""

import functools
import re

from msgspec import Struct

Span = tuple[int, int]

_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_DIRECTIVE = re.compile(rb"[ \t]*+#[ \t]*+(\w*+)([^\n]*+(?:(?:(?<=\\)|(?<=\\\r))\n[^\n]*+)*+)")
_GUARD = re.compile(
    rb"[ \t]*+#[ \t]*+(?:ifndef|if[ \t]*+![ \t]*+defined)[ \t(]++(\w++)[ \t)]*+[\s\\]++"
    rb"(\#[ \t]*+define)[ \t]++\1(?:[ \t]++1)?[ \t\r]*+\n[\s\\]*+(?!#[ \t]*+(?:endif|else))"
)
_BLANKS = b" \t\r\n\f\\"
_NEVER = (b"0", b"false")


class Directives(Struct):
    hidden: list[Span]  # Every directive, and the branches that cannot be read along with the others.
    defines: list[Span]  # Those between declarations. Include guards are left out.
    stray_defines: list[Span]  # Those within one, such as among the members of an enum.
    has_code: bool = False  # Something is left where the directives and the branches are hidden.


class _Conditional(Struct):
    depth: int  # Of brackets, at its `#if`.
    runs: int  # How many runs of code came before it.
    outer_hidden: bool
    settled: bool = False  # A branch has left something open, so it is the only one that fits what follows.


def blank(text: bytes) -> bytes:
    return text.translate(_SPACES)


@functools.lru_cache(maxsize=1)
def directive_lines(code: bytes) -> list[re.Match[bytes]]:
    """Match each directive, with its word and the rest of it as the groups."""
    found = []
    at = code.find(b"#")
    while at >= 0:  # A search for the pattern would try it at every byte.
        match = _DIRECTIVE.match(code, code.rfind(b"\n", 0, at) + 1)
        if match:
            found.append(match)
        line_end = match.end() if match else code.find(b"\n", at)
        at = code.find(b"#", line_end) if line_end >= 0 else -1
    return found


@functools.lru_cache(maxsize=1)
def read_directives(code: bytes) -> Directives:
    """Find the preprocessor's lines in code with no comments and empty literals.

    All the branches of a conditional are kept where each is whole.
    """
    found = Directives([], [], [])
    conditionals: list[_Conditional] = []
    hiding = False
    depth = runs = position = 0
    last = b";"  # The last character of code.
    guard = -1  # Where the `#define` of an include guard ends.
    for match in directive_lines(code):
        if hiding:
            found.hidden.append((position, match.start()))
        elif run := code[position : match.start()].rstrip(_BLANKS):
            depth += run.count(b"{") + run.count(b"(") - run.count(b"}") - run.count(b")")
            runs += 1
            last = run[-1:]
        position = match.end()
        found.hidden.append(match.span())
        word = match[1]
        if word.startswith(b"if"):
            conditionals.append(_Conditional(depth, runs, hiding))
            hiding = hiding or match[2].strip() in _NEVER
            if guarded := _GUARD.match(code, match.start()):
                guard = guarded.end(2)
        elif word.startswith(b"el") and conditionals:
            current = conditionals[-1]
            current.settled |= depth != current.depth or (runs > current.runs and last not in b";},")
            hiding = current.outer_hidden or current.settled
        elif word == b"endif" and conditionals:
            hiding = conditionals.pop().outer_hidden
        elif word == b"define" and not hiding and match.end(1) != guard:
            (found.defines if last in b";}" else found.stray_defines).append(match.span())
    found.has_code = runs > 0 or bool(code[position:].rstrip(_BLANKS))
    return found
