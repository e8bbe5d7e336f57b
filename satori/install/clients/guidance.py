"""Adds and removes our few lines in the Markdown file that a client reads in every session."""

import re

from satori.install.editing import lines
from satori.install.editing.syntax import Refused
from satori.launcher.guidance import GUIDANCE

_END = "<!-- satori:end -->"
_BEGIN = "<!-- satori:begin (`satori install` rewrites this block) -->"
BLOCK = f"{_BEGIN}\n{GUIDANCE}\n{_END}"
_FENCED = re.compile(r"(?s)(?<![^\r\n])[ \t]*+(`{3,}+|~{3,}+).*?[\r\n][ \t]*+\1")
_MARKER = re.compile(r"(?<![^\r\n])[ \t]*<!-- satori:(begin|end)\b[^\r\n]*?-->[ \t]*(\r*\n|\r|\Z)")


def has_guidance(text: str) -> bool:
    return bool(_markers(text))


def with_guidance(text: str) -> str:
    blocks = _blocks(text)
    if not blocks:
        return lines.append(text, BLOCK)
    begin, end = blocks[0]
    if text[begin.start() : end.end()].split() == BLOCK.split():  # A formatter may have wrapped it.
        return text
    return text[: begin.start()] + BLOCK.replace("\n", lines.newline_of(text)) + text[end.start(2) :]


def without_guidance(text: str) -> str:
    while blocks := _blocks(text):
        begin, end = blocks[-1]
        text = lines.cut(text, begin.start(), end.end(), paragraph=True)
    return text


def _markers(text: str) -> list[re.Match[str]]:
    """Find our markers, except in a fenced example. A fence that was left open may seem to enclose our own lines."""
    examples = [range(*fenced.span()) for fenced in _FENCED.finditer(text) if _BEGIN not in fenced[0]]
    return [marker for marker in _MARKER.finditer(text) if not any(marker.start() in each for each in examples)]


def _blocks(text: str) -> list[tuple[re.Match[str], re.Match[str]]]:
    markers = _markers(text)
    if [marker[1] for marker in markers] != ["begin", "end"] * (len(markers) // 2):
        raise Refused("has a `satori:begin` or `satori:end` marker without its partner. Remove it, and Satori's lines")
    return list(zip(markers[::2], markers[1::2], strict=True))
