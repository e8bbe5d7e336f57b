"""A few lines in the Markdown file that a client reads in every session."""

import re

from satori.install.editing import lines
from satori.install.editing.syntax import Refused
from satori.launcher.guidance import GUIDANCE

_END = "<!-- satori:end -->"
BLOCK = f"<!-- satori:begin (`satori install` rewrites this block) -->\n{GUIDANCE}\n{_END}"
_MARKER = re.compile(r"(?<![^\r\n])[ \t]*<!-- satori:(begin|end)\b[^\r\n]*?-->[ \t]*(\r*\n|\r|\Z)")


def has_guidance(text: str) -> bool:
    return bool(_MARKER.search(text))


def with_guidance(text: str) -> str:
    if not (blocks := _blocks(text)):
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


def _blocks(text: str) -> list[tuple[re.Match[str], re.Match[str]]]:
    markers = list(_MARKER.finditer(text))
    if [marker[1] for marker in markers] != ["begin", "end"] * (len(markers) // 2):
        raise Refused("has a `satori:begin` or `satori:end` marker without its partner. Remove it, and Satori's lines")
    return list(zip(markers[::2], markers[1::2], strict=True))
