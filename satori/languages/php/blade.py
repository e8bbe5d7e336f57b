"""Finds the PHP in a Blade template, which the grammar takes for markup, and records the calls in it."""

import re
from collections.abc import Iterator

from satori.extract.expressions import SPREAD, Expression, Member, TypeNamed, last_name
from satori.extract.reader import Reader
from satori.extract.uses import Use
from satori.languages.php.terms import named

_PLAIN_PHP = re.compile(rb"(?:#![^\n]*+)?[^\w<]*+<\?php")
# Other templates have double braces too, but not around PHP's variables.
_ONLY_IN_BLADE = re.compile(rb"\{\{[^{}$]{0,200}+\$\w++(?!\()|\{!!|@(?:end\w++|extends|include|props)\b|<x-\w")
_ARGUMENTS = rb"(?:[^()]++|\(" * 6 + rb"[^()]*+" + rb"\))*+" * 6
_CODE = re.compile(
    rb"<\?.*?(?:\?>|\Z)|\{\{--.*?(?:--\}\}|\Z)|@verbatim.*?(?:@endverbatim|\Z)|@\{\{|@@"  # These hide what they hold.
    rb"|\{\{(.*?)(?:\}\}|\Z)"
    rb"|\{!!(.*?)(?:!!\}|\Z)"
    rb"|@php\s(?!\s*+\()(.*?)(?:\s@endphp|\Z)"
    rb"|(?<!\w)@(?!media|supports|container)\w++[ \t]*+\((" + _ARGUMENTS + rb")\)",
    re.DOTALL,
)
_CALL = re.compile(
    rb"""'(?:[^'\\]++|\\.)*+'?|"(?:[^"\\]++|\\.)*+"?"""
    rb"|(?:(?P<member>->\s*+|(?<=[\w)])::)|(?P<new>\bnew\s++)|(?<![\w$\\])(?:(?P<owner>[\w\\]++)::)?)"
    rb"(?P<name>[\w\\]++)(?=\s*+\()"
)


def code_spans(text: bytes) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each echo, each directive's arguments and each `@php` block."""
    if _PLAIN_PHP.match(text) or not _ONLY_IN_BLADE.search(text):
        return
    for found in _CODE.finditer(text):
        if found.lastindex and found.end(found.lastindex) < len(text):
            yield found.span(found.lastindex)


class Template:
    """A template's variables come from elsewhere, so neither receivers nor arguments are known."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    def finish(self) -> None:
        source = self.reader.source
        for start, end in code_spans(source):
            for call in _CALL.finditer(source, start, end):
                callee = _callee(call) if call["name"] else None
                if name := last_name(callee):
                    fields = (0, call.end() - len(name), callee, [SPREAD])
                    self.reader.rows.append((name, Use.NEW if call["new"] else Use.CALL, call.end(), fields))


def _callee(call: re.Match[bytes]) -> Expression:
    name = call["name"].decode()
    if call["owner"]:
        return Member(TypeNamed(named(call["owner"].decode())), name)
    return Member(None, name) if call["member"] else named(name)
