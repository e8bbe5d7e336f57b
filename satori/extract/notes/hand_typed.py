"""Reads a value as a person meant it, where YAML would silently drop or merge a part of it."""

import re

# These hold a keyword, an id or a time. None has a `#` or starts with a sign, so YAML's reading of them is right.
_KEYWORD_KEYS = frozenset(("format", "id", "kind", "status", "created", "updated", "due", "supersedes"))
LIST_KEYS = frozenset(("sources", "source", "anchors", "anchor", "supersedes", "tags"))

# A comment is a `#`, a space and words. `#42`, `# 42`, `#urgent` and a last `#` are text.
_HASH_IN_TEXT = re.compile(r"[ \t]+#(?:[^\s#]|#+[^\s#]| \d|(?<=\S #)(?=[ \t]*[\r\n]))")
_COMMENT_OR_LINE_END = re.compile(r"[ \t]#+[ \t]+[^\s\d]|[\r\n]")
_PINNED = re.compile(r" @[0-9a-f]{16}\.\S+\Z")
_QUOTED_ITEM = r"""(?<=[\[,])[ \t]*+(?:"(?:[^"\\\r\n]|\\.)*+"|'(?:[^'\r\n]|'')*+')"""
_ONE_LINE_LIST = re.compile(rf"(?<![^\r\n])([ \t]*)([\w-]+):[ \t]+\[(?:{_QUOTED_ITEM}|[^\]\r\n])*+\]")
_FIRST_KEY = re.compile(r"(?<![^\r\n])([ \t]*)[^\s#]")
_QUOTED_OR_HASH = re.compile(rf"{_QUOTED_ITEM}|(#)")
_LINE_START = re.compile(r"(?<![^\r\n])[ \xa0]*+(?:(?:-|[\w-]++:)[ \xa0]++)?")
_STANDARD_TAG = re.compile(r"!![a-z]+\s")
_ANCHOR_NAME = re.compile(r"&([\w-]+)")
_WINDOWS_PATH = re.compile(r'"[A-Za-z]:(?:\\[^\\"\r\n]+)+"')
_ITEM = re.compile(r"(?:\A-?|[\r\n][ \t]*-)[ \t]*([^\r\n]*[^\s])")
_NEXT_ITEM = re.compile(r"[\r\n][ \t]*-")


def holds_text(key: str) -> bool:
    return key not in _KEYWORD_KEYS


def with_plain_spaces(source: str) -> str:
    """Replace the no-break spaces that pasting leaves in a line's indentation, and after its dash or its key."""
    return _LINE_START.sub(lambda start: start[0].replace("\xa0", " "), source)


def without_hashes_in_lists(source: str) -> str:
    """Hide each `#` of a list such as `[PR #42, #urgent]` from YAML. Every offset stays as it is."""
    first_key = _FIRST_KEY.search(source)
    indent = first_key[1] if first_key else ""

    def hide(line: re.Match[str]) -> str:
        if line[1] != indent or line[2].lower() not in LIST_KEYS:
            return line[0]
        return _QUOTED_OR_HASH.sub(lambda found: "_" if found[1] else found[0], line[0])

    return _ONE_LINE_LIST.sub(hide, source)


def end_of_text(source: str, start: int, end: int) -> int:
    """Return where an unquoted value really ends. YAML says `end`, since it takes any ` #` for a comment."""
    if not _HASH_IN_TEXT.match(source, end) or _PINNED.search(source, start, end):
        return end
    stop = _COMMENT_OR_LINE_END.search(source, end)
    return end + len(source[end : stop.start() if stop else None].rstrip())


def starts_with_a_word(source: str, start: int) -> bool:
    """Say whether a first word such as `!important` or `&mut` is text, which YAML takes for a tag or an anchor."""
    if name := _ANCHOR_NAME.match(source, start):
        return not re.search(rf"[\s\[,]\*{name[1]}(?![\w-])", source)
    return source.startswith("!", start) and not _STANDARD_TAG.match(source, start)


def is_windows_path(typed: str) -> bool:
    r"""Say whether this is a quoted path such as `"C:\new\table"`, in which a backslash escapes nothing."""
    return bool(_WINDOWS_PATH.fullmatch(typed))


def merged_items(source: str, start: int, end: int) -> list[tuple[int, int]]:
    """Find the items that YAML reads as one, because their dashes are not aligned or have no space after them."""
    typed = source[start:end]
    items = [(start + item.start(1), start + item.end(1)) for item in _ITEM.finditer(typed)]
    lines = [line for line in re.split("[\r\n]", typed) if line.strip()]
    return items if _NEXT_ITEM.search(typed) and len(items) == len(lines) else []
