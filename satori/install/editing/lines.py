"""Adds and cuts whole lines, so that the one undoes the other."""

import re

_NEWLINE = re.compile(r"\r*\n|\r")


def newline_of(text: str) -> str:
    match = _NEWLINE.search(text)
    return match[0] if match else "\n"


def insert(text: str, at: int, lines: str) -> str:
    """Insert lines at a line's start, or at the end. A text without a final newline stays without."""
    newline = newline_of(text)
    lines = lines.replace("\n", newline)
    if at and not text.endswith(("\n", newline), 0, at):
        return text + newline + lines
    return text[:at] + lines + newline + text[at:]


def append(text: str, paragraph: str) -> str:
    return insert(text, len(text), f"\n{paragraph}" if text else paragraph)


def cut(text: str, start: int, end: int, paragraph: bool = False) -> str:
    """Cut lines. `end` is past the last one's newline. A paragraph takes along the empty line that set it apart."""
    before, after = text[:start], text[end:]
    newline = newline_of(text)
    if paragraph and not before:
        after = after.removeprefix(newline)
    elif paragraph and (shorter := _without_newline(before, newline)).endswith(("\n", newline)):
        before = shorter
    return before + after if text.endswith(("\n", newline), 0, end) else _without_newline(before, newline)


def _without_newline(text: str, newline: str) -> str:
    """Remove a final newline of any kind, since another program may have ended its lines otherwise."""
    for ending in sorted({newline, "\r\n", "\n"}, key=len, reverse=True):
        if text.endswith(ending):
            return text.removesuffix(ending)
    return text
