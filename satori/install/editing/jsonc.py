"""Edits JSON with comments and trailing commas. `json` reads a copy in which those are blanked out."""

import functools
import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from satori.install.editing import lines
from satori.install.editing.syntax import Key, Refused

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*[\s\S]*?\*/)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_BLANK = " \t\r\n"
_NOT_BLANK = re.compile(r"[^ \t\r\n]|\Z")
_DECODER = json.JSONDecoder(parse_constant=str)  # NaN would differ from itself when an edit is checked.


class _Member(NamedTuple):
    """A key or an item, with the offsets of its start, its value's start and its end."""

    name: str | int
    start: int
    value: int
    end: int


def parse(text: str) -> dict[str, Any]:
    plain = _plain(text)
    if not plain.strip(_BLANK):
        return {}
    try:
        document = _DECODER.decode(plain)
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Refused(f"is not valid JSON{where}. Correct it") from None
    if not isinstance(document, dict):
        raise Refused("holds no JSON object. Correct it")
    return document


def source(text: str, key: Key) -> str:
    member = _walk(text, key)[-1]
    return text[member.value : member.end]


def rewrite(text: str, key: Key, source: str) -> str:
    member = _walk(text, key)[-1]
    return text[: member.value] + source + text[member.end :]


def spell(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def add(text: str, key: Key, value: Any) -> str:
    way = _walk(text, key)
    if not way:
        return add(lines.append(text, "{}"), key, value)
    for name in reversed(key[len(way) :]):
        value = [value] if isinstance(name, int) else {name: value}
    parent = way[-1]
    name = key[len(way) - 1]
    newline = lines.newline_of(text)
    members = _members(text, parent)
    outermost = _members(text, way[0])
    close = parent.end - 1
    at = len(text[:close].rstrip(_BLANK))
    unit = (outermost and _own_line(text, outermost[0].start)) or "  "
    # The new member is laid out like its neighbours. With no indent, it stays on their line.
    if members:
        indent = _own_line(text, members[-1].start)
    elif outermost and _own_line(text, outermost[0].start) is None:
        indent = None
    else:
        indent = _margin(text, parent.start) + unit
    if indent is None and _ends_in_line_comment(text, at):
        indent = _margin(text, parent.start) + unit
    head = "" if isinstance(name, int) else f"{spell(name)}: "
    if indent is None:
        new = (" " if members else "") + head + spell(value)
    else:
        new = f"\n{head}{json.dumps(value, ensure_ascii=False, indent=unit)}".replace("\n", newline + indent)
        at = close - len(text[at:close].lstrip(" \t")) if newline in text[at:close] else at
    if not members:
        tail = text[at:close] if indent is None or newline in text[at:close] else newline + _margin(text, parent.start)
        return text[:at] + new + tail + text[close:]
    last = members[-1].end
    if _comma_after(text, last):
        return f"{text[:at]}{new},{text[at:]}"
    return f"{text[:last]},{text[last:at]}{new}{text[at:]}"


def surroundings(text: str, key: Key) -> tuple[int, str]:
    way = _walk(text, key[:-1])
    if not way or _members(text, way[-1]):
        return len(way), ""
    inside = text[way[-1].value + 1 : way[-1].end - 1]
    return len(way), inside[len(inside.rstrip(_BLANK)) :]


def remove(text: str, key: Key, containers: int, inside: str) -> str:
    *_, parent, member = _walk(text, key)
    members = _members(text, parent)
    start = len(text[: member.start].rstrip(_BLANK))
    end = member.end
    comma = _comma_after(text, end)
    if comma:
        text = text[:comma] + text[comma + 1 :]
    if text[end:].lstrip(" \t")[:1] not in "\r\n" and (_ends_in_line_comment(text, start) or member != members[-1]):
        start, end = member.start, _skip(text, end)  # What follows on the line takes the member's place.
    elif breaks := re.match(r"[ \t]+[\r\n]", text[start : member.start]):
        start += breaks.end() - 1
    text = text[:start] + text[end:]
    if not comma and len(members) > 1:
        comma = _comma_after(text, members[-2].end)
        text = text[:comma] + text[comma + 1 :]
    return text if len(members) > 1 else _close_up(text, key[:-1], containers, inside)


def _close_up(text: str, key: Key, containers: int, inside: str) -> str:
    """Remove the emptied container at `key` if we added it, or else give it back the blanks that it had."""
    emptied = _walk(text, key)[-1]
    at = len(text[: emptied.end - 1].rstrip(_BLANK))
    was_there = len(key) + 1 == containers
    if at > emptied.value + 1 and (not was_there or (_ends_in_line_comment(text, at) and "\n" not in inside)):
        return text  # It holds a comment.
    if key and len(key) >= containers:
        return remove(text, key, containers, inside)
    text = text[:at] + (inside if was_there else "") + text[emptied.end - 1 :]
    if containers == 0 and text[emptied.value :] in ("{}", "{}" + lines.newline_of(text)):
        return lines.cut(text, emptied.value, len(text), paragraph=True)
    return text


def _walk(text: str, key: Key) -> list[_Member]:
    """List the root, and the members along `key` as far as they exist."""
    plain = _plain(text)
    start = _skip(plain, 0)
    if start == len(plain):
        return []
    way = [_Member("", start, start, len(plain.rstrip(_BLANK)))]
    for name in key:
        found = [member for member in _members(text, way[-1]) if member.name == name]
        if len(found) > 1:
            raise Refused(f"has the key `{name}` twice. Merge the two")
        if not found:
            break
        way += found
    return way


def _members(text: str, container: _Member) -> list[_Member]:
    plain = _plain(text)
    found: list[_Member] = []
    at = _skip(plain, container.value + 1)
    while at < container.end - 1:
        name = len(found)
        value = at
        if plain[container.value] == "{":
            name, colon = _DECODER.raw_decode(plain, at)
            value = _skip(plain, _skip(plain, colon) + 1)
        found.append(_Member(name, at, value, _DECODER.raw_decode(plain, value)[1]))
        at = _skip(plain, _skip(plain, found[-1].end) + 1)
    return found


@functools.lru_cache(maxsize=4)
def _is_strict(text: str) -> bool:
    """Say whether it is plain JSON. Claude Code's can have megabytes, which `json` reads far faster than a pattern."""
    with suppress(ValueError, RecursionError):
        _DECODER.decode(text)
        return True
    return False


@functools.lru_cache(maxsize=4)
def _uncommented(text: str) -> str:
    if _is_strict(text):
        return text
    return _COMMENT.sub(lambda match: re.sub(r"[^\n]", " ", match[0]) if match[1] else match[0], text)


@functools.lru_cache(maxsize=4)
def _plain(text: str) -> str:
    """Blank out comments and trailing commas. Every offset stays the same."""
    text = _uncommented(text)
    if _is_strict(text):
        return text
    return _TRAILING_COMMA.sub(lambda match: " " if match[1] else match[0], text)


def _skip(text: str, at: int) -> int:
    match = _NOT_BLANK.search(text, at)
    return match.start() if match else at


def _comma_after(text: str, end: int) -> int:
    """Return the offset of the comma that follows a value, or 0 if there is none."""
    at = _skip(_uncommented(text), end)
    return at if text[at] == "," else 0


def _ends_in_line_comment(text: str, at: int) -> bool:
    return not _is_strict(text) and _uncommented(text[:at] + "x")[-1] != "x"


def _line_before(text: str, at: int) -> str:
    return text[max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1 : at]


def _margin(text: str, at: int) -> str:
    line = _line_before(text, at)
    return line[: len(line) - len(line.lstrip(" \t"))]


def _own_line(text: str, at: int) -> str | None:
    """Return the indent before `at`, or None if something else is before it on its line."""
    line = _line_before(text, at)
    return None if line.strip(" \t") else line
