"""Makes a note of Markdown or of a row from elsewhere."""

import re

from satori.extract.notes.front_matter import Bare, Broken, FrontMatter, Value
from satori.extract.notes.note import FIRST_FORMAT, ID, KINDS, STATUSES, as_choice, spell_time
from satori.extract.notes.private import without_private
from satori.notes.incoming import Incoming
from satori.notes.writing import parse_file

IMPORTED = "imported from "  # The source of one that names none.
ORIGIN = "imported_from"

_HAS_KEYS = re.compile(
    r"\s*---[ \t]*\n(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:---|[\w\"' -]{1,100}:)"
)  # Else it opens with a rule.
_OUR_KEYS = {  # What each must look like, and its default.
    "format": (r"\d+", Bare(FIRST_FORMAT)),
    "id": (ID.pattern, ""),
    "kind": ("|".join(KINDS), "claim"),
    "status": ("|".join(STATUSES), "candidate"),
}


def adopted(text: str, item: Incoming, author: str) -> FrontMatter:
    """With our keys, but maybe no id. Its own values for them stay, under other keys, if they do not fit."""
    front = FrontMatter(without_private(text if _HAS_KEYS.match(text) else f"---\n---\n\n{text}"))
    values: dict[str, Value] = {ORIGIN: item.origin}
    for key, (pattern, default) in _OUR_KEYS.items():
        if (value := front.one(key)) and not re.fullmatch(pattern, value if key == "id" else as_choice(value)):
            values[f"imported_{key}"], value = value, ""
        values[key] = value or default
    note, body = parse_file(front.with_values(values).encode(), item.origin)
    if not front.one("title"):
        if not body:
            raise Broken("has no title and no text. Remove it")
        values["title"] = body.strip().partition("\n")[0].lstrip("# ")[:80] if item.is_row else note.title
    values |= {key: value for key, value in (("author", author), ("created", spell_time())) if key not in front}
    return FrontMatter(front.with_values(values | ({} if note.sources else {"sources": [IMPORTED + item.origin]})))
