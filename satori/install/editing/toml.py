"""Edits TOML. tomlkit only spells values: its own edits would change line endings, and delete comments with a table."""

import re
import textwrap
import tomllib
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from satori.install.editing import lines
from satori.install.editing.syntax import Key, Refused

_ONE_LINE = r""""(?:[^"\\]|\\.)*+"|'[^']*+\'"""
_STRING = rf'''"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{{3,5}}|\'\'\'[\s\S]*?'{{3,5}}|{_ONE_LINE}'''
_NAME = rf"(?:[\w-]+|{_ONE_LINE})"
_KEY = rf"{_NAME}(?:[ \t]*\.[ \t]*{_NAME})*"
_STATEMENT = re.compile(rf"\[\[?[ \t]*({_KEY})[ \t]*\]\]?|({_KEY})[ \t]*=[ \t]*")
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|[\w:.+-]+(?: \d[\w:.+-]*)?|[\s\S]")
_BETWEEN = re.compile(r"(?:[\s,]|#[^\n]*)*+")
_WIDTH = 100


class _Statement(NamedTuple):
    """A header or a pair, with the offsets of its start, its value's start and its end."""

    key: Key  # The whole key, from the root.
    table: Key  # The header or inline table that it is in. A header is in its own.
    start: int
    value: int
    end: int
    inline: bool


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text, parse_float=str)  # NaN would differ from itself when an edit is checked.
    except (ValueError, RecursionError) as error:
        where = re.search(r"at line \d+, column \d+(?=\)$)", str(error))
    try:
        return tomlkit.parse(text).unwrap()  # It knows TOML 1.1, as Codex does.
    except (TOMLKitError, ValueError, RecursionError):
        raise Refused(f"is not valid TOML {where[0] if where else 'at its end'}. Correct it") from None


def source(text: str, key: Key) -> str:
    found = _find(text, key)
    return text[found.value : found.end]


def rewrite(text: str, key: Key, source: str) -> str:
    found = _find(text, key)
    return text[: found.value] + source + text[found.end :]


def spell(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_spell_key((name,))} = {spell(item)}" for name, item in value.items())
        return f"{{ {pairs} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(spell, value))}]"
    return str(tomlkit.item(value).as_string())


def add(text: str, key: Key, value: Any) -> str:
    statements = _statements(text)
    parent = key[:-1]
    if holders := [s for s in statements if _within(parent, s.key) and s.value < s.end]:
        return _add_inline(text, holders[-1], statements, key, value)
    if isinstance(value, dict):
        pairs = [_line((name,), item) for name, item in value.items()]
        return lines.append(text, "\n".join([f"[{_spell_key(key)}]", *pairs]))
    if siblings := [s for s in statements if _within(s.key, parent) and _within(parent, s.table) and not s.inline]:
        last = siblings[-1]
        return lines.insert(text, _line_end(text, last.end), _line(key[len(last.table) :], value))
    if parent:
        return add(text, parent, {key[-1]: value})
    return lines.insert(text, 0, _line(key, value) + ("\n" if text else ""))


def extended(source: str, items: list[str]) -> str:
    """Add items to a list's source, and keep its comments."""
    ends = [token.end() for token in _TOKEN.finditer(source[:-1]) if token[0].strip(", \t\r\n")[:1] not in ("", "#")]
    at = ends[-1]
    separator = ", " if len(ends) > 1 else ""  # The first token is the bracket.
    return source[:at] + separator + spell(items)[1:-1] + source[at:]


def surroundings(text: str, key: Key) -> tuple[int, str]:
    return 0, ""  # A table's header implies its parents, so no container is ever added.


def remove(text: str, key: Key, containers: int, inside: str) -> str:
    while True:
        statements = _statements(text)
        found = [s for s in statements if _within(s.key, key) and not (s.inline and _within(s.table, key))]
        if not found:
            return text
        last = found[-1]
        if last.inline:
            text = _remove_inline(text, last, [s for s in statements if s.inline and s.table == last.table])
            continue
        start, end = text.rfind("\n", 0, last.start) + 1, _line_end(text, last.end)
        if (comment := text.find("#", last.end, end)) >= 0:
            text = text[: last.start] + text[comment:]
        else:
            text = lines.cut(text, start, end, paragraph=last.value == last.end)


def _add_inline(text: str, holder: _Statement, statements: list[_Statement], key: Key, value: Any) -> str:
    new = f"{_spell_key(key[len(holder.key) :])} = {spell(value)}"
    if members := [s for s in statements if s.inline and s.table == holder.key]:
        return f"{text[: members[-1].end]}, {new}{text[members[-1].end :]}"
    return text[: holder.value + 1] + new + text[holder.value + 1 :]


def _remove_inline(text: str, member: _Statement, members: list[_Statement]) -> str:
    index = members.index(member)
    if index > 0 and "#" not in text[members[index - 1].end : member.start]:
        return text[: members[index - 1].end] + text[member.end :]
    return text[: member.start] + re.sub(r"\A\s*,[ \t]*", "", text[member.end :])


def _statements(text: str, at: int = 0, table: Key = (), inline: bool = False) -> list[_Statement]:
    """List the headers and pairs in order. The pairs of an inline table follow the pair that holds it."""
    found = []
    while match := _STATEMENT.match(text, _next_statement(text, at)):
        names = tuple(map(_unquoted, re.findall(_NAME, match[1] or match[2])))
        if match[1]:
            table = names
            at = match.end()
            found.append(_Statement(table, table, match.start(), at, at, False))
            continue
        at = _value_end(text, match.end())
        found.append(_Statement(table + names, table, match.start(), match.end(), at, inline))
        if text[match.end()] == "{":
            found += _statements(text, match.end() + 1, table + names, True)
    return found


def _next_statement(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _unquoted(name: str) -> str:
    return str(parse(f"name = {name}")["name"]) if name[0] in "\"'" else name


def _value_end(text: str, at: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, at):
        if token[0] in ("[", "{"):
            depth += 1
        elif token[0] in ("]", "}"):
            depth -= 1
        if depth == 0:
            return token.end()
    return len(text)


def _find(text: str, key: Key) -> _Statement:
    found = [s for s in _statements(text) if s.key == key and s.value < s.end]
    if not found:
        raise Refused(f"has a table at `{_spell_key(key)}`, where a value belongs. Correct it")
    return found[0]


def _within(key: Key, table: Key) -> bool:
    return key[: len(table)] == table


def _line_end(text: str, at: int) -> int:
    return text.find("\n", at) + 1 or len(text)


def _spell_key(key: Key) -> str:
    return ".".join(tomlkit.key(str(name)).as_string() for name in key)


def _line(key: Key, value: Any) -> str:
    line = f"{_spell_key(key)} = {spell(value)}"
    if len(line) <= _WIDTH or not isinstance(value, list) or " " in "".join(map(spell, value)):
        return line
    items = textwrap.wrap(f"{spell(value)[1:-1]},", _WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n  ".join([f"{_spell_key(key)} = [", *items]) + "\n]"
