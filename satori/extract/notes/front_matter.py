"""Reads and edits YAML front matter. Values are text, and an edit is a splice, so comments and unknown keys stay."""

import functools
import json
import re
from collections.abc import Iterator, Mapping

import yaml
from msgspec import Struct

from satori.extract.notes import hand_typed

MAX_CHARS = 100_000
_MAX_DEPTH = 20

_OPENING = re.compile(r"\s*---[ \t]*(?:\r*\n|\r)")
_CLOSING = re.compile(r"(?<![^\r\n])(?:---|\.\.\.)[ \t]*(?:\r*\n|\r|\Z)")
_PLAIN = re.compile(
    r"(?!(?i:yes|no|on|off|true|false|null|y|n)$)[^\W\d](?:[\w./@-]|[ :](?=[\w./@:]))*+|\d{4}-\d\d-\d\d(?:T[\d:]{8}Z)?"
)
# YAML ends a line at some of these, and refuses the rest.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_RAW_BYTE = re.compile("[\ud800-\udfff]")  # Of a legacy encoding, while the file is edited.
_CLOSE_COMMENT = re.compile(r" #+[ \t]+\S")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

Value = str | list[str]


class Bare(str):
    """Marks a value that is written without quotes, as a number is."""


class Broken(Exception):
    """Says why a note cannot be used: the cause, then the remedy. It follows the file's name, and quotes no text."""


class _Span(Struct):
    text: str
    start: int
    end: int


class _Entry(Struct):
    key: _Span
    items: list[_Span]
    end: int
    is_list: bool = False
    is_nested: bool = False
    was_merged: bool = False  # YAML takes several of its items for one value, so none can be replaced alone.


class FrontMatter:
    def __init__(self, text: str) -> None:
        if not (opening := _OPENING.match(text)):
            raise Broken("has no front matter. Start it with a `title:` between two lines of `---`")
        if not (closing := _CLOSING.search(text, opening.end())):
            raise Broken("has front matter that never ends. Close it with a line of `---`")
        self._text = text
        self._start, self._end = opening.end(), closing.start()
        self.source = text[self._start : self._end]
        self.body = text[closing.end() :]
        if len(self.source) > MAX_CHARS:
            raise Broken(f"has more than {MAX_CHARS:,} characters of front matter. Move some into its text")
        if control := _CONTROL.search(text, self._start, self._end):
            line = text.count("\n", 0, control.start()) + 1
            raise Broken(f"has a control character in its front matter, at line {line}. Remove it")
        try:
            self._entries = _read_entries(self.source)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            at = f" at line {mark.line + text.count(chr(10), 0, self._start) + 1}" if mark else ""
            raise Broken(
                f"has front matter that is not valid YAML{at}. Indent with spaces, and put a value that holds `: ` "
                "or starts with a sign in quotes"
            ) from None

    def __contains__(self, key: str) -> bool:
        return key in self._entries and any(item.text for item in self._entries[key].items)

    def one(self, key: str) -> str:
        if (entry := self._entries.get(key)) and entry.is_list and entry.items:
            raise Broken(f"has a list as its `{key}`. Give one value, in quotes if it starts with a bracket")
        return "".join(self.many(key))

    def many(self, key: str) -> list[str]:
        """Return a key's values. One value counts as a list of one."""
        if (entry := self._entries.get(key)) and entry.is_nested:
            raise Broken(f"has nested data in its `{key}`. Give plain text, in quotes if it holds `: `")
        return [item.text for item in entry.items if item.text] if entry else []

    def words(self, key: str) -> str:
        """Return all the text of a key's value, whatever its shape."""
        return " ".join(item.text for item in self._entries[key].items) if key in self else ""

    def may_be_cut(self, key: str) -> bool:
        """Say whether its unquoted value is followed by one space and a comment, which may be meant as its end."""
        if key not in self:
            return False
        last = self._entries[key].items[-1]
        return self.source[last.start] not in "\"'" and bool(_CLOSE_COMMENT.match(self.source, last.end))

    def with_values(self, values: Mapping[str, Value]) -> str:
        """Return the whole file with these values set. The result is checked by reading it again."""
        newline = "\r\n" if "\r\n" in self._text[: self._start] else self._text[self._start - 1]
        first = next(iter(self._entries.values()), None)
        indent = re.split("[\r\n]", self.source[: first.key.start])[-1] if first else ""
        splices = []
        added = ""
        for key, value in values.items():
            if entry := self._entries.get(key.lower()):
                splices += self._splices(entry, value)
            elif value and isinstance(value, str):
                added += f"{indent}{spell(key)}: {spell(value)}{newline}"
            elif value:
                added += "".join(
                    f"{indent}{line}{newline}" for line in (f"{key}:", *(f"  - {spell(v)}" for v in value))
                )
        source = self.source + added
        for start, end, new in sorted(splices, reverse=True):
            source = source[:start] + new + source[start + len(source[start:end].rstrip()) :]
        text = self._text[: self._start] + source + self._text[self._end :]
        edited = FrontMatter(text)
        wanted = self._plain() | {key.lower(): [v] if isinstance(v, str) else v for key, v in values.items()}
        if edited._plain() != {key: items for key, items in wanted.items() if any(items)} or edited.body != self.body:
            raise Broken("has front matter that cannot be edited safely. Write it as one `key: value` to a line")
        return text

    def _splices(self, entry: _Entry, value: Value) -> list[tuple[int, int, str]]:
        items = [value] if isinstance(value, str) else value
        held = [item for item in entry.items if item.text]
        if len(items) == len(held) and not entry.is_nested:
            changed = [(old, new) for old, new in zip(held, items, strict=True) if old.text != new]
            if not entry.was_merged or not changed:
                return [(old.start, old.end, self._spell_at(entry, new, old.end)) for old, new in changed]
        if isinstance(value, str):
            return [(entry.key.end, entry.end, f": {self._spell_at(entry, value, entry.end)}")]
        return [(entry.key.end, entry.end, f": [{', '.join(map(spell, items))}]")]

    def _spell_at(self, entry: _Entry, value: str, end: int) -> str:
        """Spell a value that will stand before `end`. It is quoted if a comment there would be read as more of it."""
        is_text = hand_typed.holds_text(entry.key.text.lower())
        takes_in_comment = hand_typed.end_of_text(value + self.source[end:], 0, len(value)) > len(value)
        return _quoted(value) if is_text and takes_in_comment else spell(value)

    def _plain(self) -> dict[str, list[str]]:
        values = {key: [item.text for item in entry.items if item.text] for key, entry in self._entries.items()}
        return {key: items for key, items in values.items() if items}


def spell(value: str) -> str:
    if isinstance(value, Bare) or _PLAIN.fullmatch(value):
        return value
    return _quoted(value)


def _quoted(value: str) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


@functools.lru_cache(2)  # An edit reads the old text and the new twice each: to splice, and as a note.
def _read_entries(source: str) -> Mapping[str, _Entry]:
    printable = hand_typed.with_plain_spaces(_RAW_BYTE.sub("_", _UNPRINTABLE.sub(" ", source)))
    return _entries(yaml.parse(hand_typed.without_hashes_in_lists(printable), _LOADER), printable)


def _entries(events: Iterator[yaml.Event], source: str) -> dict[str, _Entry]:
    """Read the entries, by key in lower case. Aliases are not expanded, so a small text stays small."""
    entries: dict[str, _Entry] = {}
    for event in events:
        if isinstance(event, yaml.MappingStartEvent):
            while not isinstance(key := next(events), yaml.MappingEndEvent):
                if not isinstance(key, yaml.ScalarEvent):
                    raise Broken("has a key that is not plain text. Write its front matter as `key: value` lines")
                if (name := key.value.strip().lower()) in entries:
                    raise Broken("has a key twice in its front matter. Keep one of them")
                entries[name] = _entry(_span(key), events, source)
        elif isinstance(event, yaml.NodeEvent):
            raise Broken("has front matter without keys. Write it as `key: value` lines")
    return entries


def _entry(key: _Span, events: Iterator[yaml.Event], source: str) -> _Entry:
    entry = _Entry(key, [], key.end)
    depth = 0
    name = key.text.lower()
    for event in events:
        assert event.start_mark and event.end_mark
        if isinstance(event, yaml.ScalarEvent):
            item = _as_typed(event, source) if hand_typed.holds_text(name) else _span(event)
            is_plain_item = name in hand_typed.LIST_KEYS and not event.style
            merged = hand_typed.merged_items(source, item.start, item.end) if is_plain_item else []
            entry.items += [_Span(source[start:end], start, end) for start, end in merged] or [item]
            entry.was_merged = entry.was_merged or bool(merged)
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        else:
            entry.is_list = entry.is_list or (not depth and isinstance(event, yaml.SequenceStartEvent))
            entry.is_nested = entry.is_nested or bool(depth) or not entry.is_list
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            if depth > _MAX_DEPTH:
                raise Broken(f"has front matter nested more than {_MAX_DEPTH} deep. Flatten it")
        # The end of a block has no text, and lies after the comments that follow the block.
        if isinstance(event, yaml.ScalarEvent):
            entry.end = entry.items[-1].end
        elif event.end_mark.index > event.start_mark.index:
            entry.end = event.end_mark.index
        if not depth:
            break
    return entry


def _as_typed(event: yaml.ScalarEvent, source: str) -> _Span:
    """Read a value of free text, with the words that YAML takes for a comment, a tag or an anchor."""
    read = _span(event)
    typed = source[read.start : read.end]
    if hand_typed.is_windows_path(typed):
        return _Span(typed[1:-1], read.start, read.end)
    lost_its_start = hand_typed.starts_with_a_word(source, read.start) and event.style not in ("|", ">")
    if not lost_its_start and (event.style or typed.startswith(("!", "&"))):
        return read
    end = hand_typed.end_of_text(source, read.start, read.end)
    typed = source[read.start : end]
    if not lost_its_start and "#" not in typed:
        return read
    text = re.sub(r"\s*[\r\n]\s*", " ", typed.strip())
    return _Span(text, end - len(typed.lstrip()), end)


def _span(event: yaml.ScalarEvent) -> _Span:
    assert event.start_mark and event.end_mark
    is_null = not event.style and event.value in ("~", "null", "Null", "NULL")
    return _Span("" if is_null else event.value.strip(), event.start_mark.index, event.end_mark.index)
