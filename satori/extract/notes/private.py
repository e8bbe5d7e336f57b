"""Removes `<private>` spans, which Satori neither saves nor shows."""

import re

from satori.extract.notes.front_matter import Broken

_TAG = re.compile(r"`</?private>`|<(/?)private(?:\s[^<>]{0,200})?>", re.IGNORECASE)


def without_private(text: str, instead: str = "") -> str:
    """Replace each private span with `instead`, and raise Broken if one is never closed.

    A tag alone between backticks is talk about the tag, and stays.
    """
    kept = []
    depth = position = 0
    opening = None
    for tag in _TAG.finditer(text):
        if tag[1] is None or (tag[1] and not depth):
            continue
        if not depth:
            opening = tag
        depth += -1 if tag[1] else 1
        if not depth and opening:
            kept += [text[position : opening.start()], instead]
            position = tag.end()
    is_a_type = opening and opening[0] == "<Private>" and depth == 1 and text[: opening.start()][-1:].isalnum()
    if depth and not is_a_type:
        raise Broken("has a <private> that is never closed. Add </private>, or put the tag between backticks")
    return "".join(kept) + text[position:]
