"""Adding and cutting whole lines, so that the one undoes the other."""

import re

_NEWLINE = re.compile(r"\r*\n|\r")


def newline_of(text: str) -> str:
    return match[0] if (match := _NEWLINE.search(text)) else "\n"


def insert(text: str, at: int, lines: str) -> str:
    """`at` is a line's start, or the end. A text without a final newline stays without."""
    newline = newline_of(text)
    lines = lines.replace("\n", newline)
    if at and not text.endswith(("\n", newline), 0, at):
        return text + newline + lines
    return text[:at] + lines + newline + text[at:]


def append(text: str, paragraph: str) -> str:
    return insert(text, len(text), f"\n{paragraph}" if text else paragraph)


def cut(text: str, start: int, end: int, paragraph: bool = False) -> str:
    """`end` is past the last line's newline. A paragraph takes the empty line that set it apart."""
    before, after, newline = text[:start], text[end:], newline_of(text)
    if paragraph and not before:
        after = after.removeprefix(newline)
    elif paragraph and (shorter := _without_newline(before, newline)).endswith(("\n", newline)):
        before = shorter
    return before + after if text.endswith(("\n", newline), 0, end) else _without_newline(before, newline)


def _without_newline(text: str, newline: str) -> str:
    """Another program may have ended its lines otherwise than the first."""
    return text.removesuffix(next(filter(text.endswith, sorted({newline, "\r\n", "\n"}, key=len, reverse=True)), ""))
