"""Finds where a key is set in TOML, YAML, JSON, INI, properties and env files, which have no symbols."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask

Keys = Iterator[tuple[str, int]]  # Each with the keys around it, joined by dots, and its line.

_MAX_PARSED_BYTES = 2_000_000  # For one query. Small files go first: the large ones are data.
_MAX_DEPTH = 32
_MAX_KEY_CHARS = 300

_WRITTEN = re.compile(r"\[{0,2}(?:\$\{?)?([\w@.$/*-]\S*?)(?:\]{1,2}|\}| ?[:=])?")
_INDEX = re.compile(r"\[\d*\]")
_JSON = re.compile(r'"((?:[^"\\\n]|\\.)*+)"(\s*+:)?|//.*|([{}\n])')
_YAML = re.compile(r"""((?: *+- )*+ *+)("[^"]*+"|'[^']*+'|[^\s#"'{\[][^#]*?) ?:(?:\s++(.*)|$)""")
_SECTION = re.compile(r"\s*+\[++([^\]=,]++)\]++\s*+(?:[#;].*)?$")
_SETTING = re.compile(r"""\s*+(?:export )?((?:[\w@$/*.-]++|"[^"]*+"|'[^']*+')++)\s*+[=:]\s*+(.*)""")
_INLINE = re.compile(r"""([\w-]++|"[^"]*+"|'[^']*+')(\s*+[=:])?|([{}])""")


def keys_named(snapshot: Snapshot, text: str, allowed: Mask) -> Iterator[tuple[int, int, bool]]:
    """Yield the file and line of each key that ends with what is written, and whether that is the whole key."""
    found = _WRITTEN.fullmatch(_INDEX.sub("", text)) if len(text) <= _MAX_KEY_CHARS else None
    if not found:
        return
    written = found[1]
    parts = sorted((part.encode() for part in written.split(".")), key=len, reverse=True)
    files = np.flatnonzero(snapshot.gathered(lambda segment: segment.derived(_has_keys)) & allowed).tolist()
    holding = []
    for file in files:
        source = snapshot.file_text(file)
        if parts[0] in source and all(part in source for part in parts[1:]):
            holding.append((len(source), snapshot.path(file), file))
    budget = _MAX_PARSED_BYTES
    for size, _, file in sorted(holding):
        budget -= size
        if budget < 0:
            return
        keys = _READERS[snapshot.files.string("language", file)](snapshot.file_text(file).decode())
        # A table that is only implied, as `tool` is by `[tool.ruff]`, counts where it first appears.
        fits = [
            (not f"{key}.".startswith(f"{written}."), not key.endswith(written), line)
            for key, line in keys
            if f".{written}." in f".{key}."
        ]
        if fits:
            partial, _, line = min(fits)
            yield file, line, not partial


def _json_keys(text: str) -> Keys:
    outer: list[str] = []
    key = ""
    line = 1
    for token in _JSON.finditer(text):
        if token[2]:
            key = token[1]
            yield ".".join(filter(None, (*outer[:_MAX_DEPTH], key))), line
            line += token[2].count("\n")
        elif token[3] == "\n":
            line += 1
        elif token[3] == "{":
            outer.append(key)
        elif token[3] and outer:
            key = outer.pop()


def _yaml_keys(text: str) -> Keys:
    outer: list[tuple[int, str]] = []
    in_text = False
    for number, line in enumerate(text.split("\n"), 1):
        if in_text and (not line.strip() or len(line) - len(line.lstrip()) > outer[-1][0]):
            continue
        in_text = False
        if found := _YAML.match(line):
            while outer and outer[-1][0] >= len(found[1]):
                outer.pop()
            outer.append((len(found[1]), found[2].strip("\"'")))
            in_text = (found[3] or "").startswith(("|", ">"))
            yield from _with_inline(".".join(key for _, key in outer[:_MAX_DEPTH]), found[3] or "", number)
        elif outer and (item := line.lstrip(" -")).startswith("{"):
            holder = ".".join(key for depth, key in outer[:_MAX_DEPTH] if depth < len(line) - len(item))
            yield from _with_inline(holder, item, number)


def _section_keys(text: str) -> Keys:
    """Yield the keys of a TOML, INI or env file."""
    section = key = quotes = ""
    for number, line in enumerate(text.split("\n"), 1):
        if quotes:  # Within a string of several lines.
            quotes = "" if quotes in line else quotes
        elif found := _SECTION.match(line):
            section = _bare(found[1]) + "."
            yield section[:-1], number
        elif found := _SETTING.match(line):
            key = section + _bare(found[1])
            value = found[2]
            yield from _with_inline(key, value, number)
            if value.startswith(('"""', "'''")) and value[:3] not in value[3:]:
                quotes = value[:3]
        elif line.lstrip().startswith("{"):  # An item of a list.
            yield from _with_inline(key, line.lstrip(), number)


def _with_inline(key: str, value: str, line: int) -> Keys:
    """Yield a key, and the keys of any tables within its value, such as `{a = 1}`."""
    yield key, line
    if not value.startswith(("{", "[")):
        return
    outer: list[str] = []
    for token in _INLINE.finditer(value):
        if token[2] and outer:
            key = _bare(token[1])
            yield ".".join((*outer[:_MAX_DEPTH], key)), line
        elif token[3] == "{":
            outer.append(key)
        elif token[3] and outer:
            key = outer.pop()


def _bare(key: str) -> str:
    return key.strip().replace('"', "").replace("'", "")


_READERS: dict[str, Callable[[str], Keys]] = {"json": _json_keys, "yaml": _yaml_keys}
_READERS |= dict.fromkeys(("toml", "ini", "dotenv"), _section_keys)


def _has_keys(segment: Segment) -> Mask:
    return np.array([language in _READERS for language in segment.files["language"].to_pylist()], bool)
