"""Finds names that no outline has where they are asked for: inherited members, keys of objects, other declarations."""

import re

from satori.extract.facts import KINDS
from satori.search.exact.files import line_at
from satori.store.snapshot import Snapshot

_MAX_HOLDERS = 8  # Of one name.
_MAX_ANCESTORS = 24
_TYPES = [KINDS.index(kind) for kind in ("class", "interface", "type")]
_TYPE_NAME = re.compile(r"\b[A-Z]\w*+")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*+>|\[[^\[\]]*+\]|\w++=[\w.]++")
_DECLARES = re.compile(
    rb"[ \t]*+(?:(?![#/*])[^\n]{0,60}?\b"
    rb"(?:class|c?p?def|fn|func|function|struct|enum|type|message|const|let|var|val|local|TABLE) "
    rb"|# ?define |export |ENV |ARG |set\(|option\()"
)
_ASSIGNS = re.compile(rb"""["']?\s*+(?:[:?]?=(?!=)|:(?!:)|\(\) ?\{)""")
_WORD_BYTE = re.compile(rb"[\w-]")


def declaration_of(name: bytes, text: bytes) -> int:
    """Return the offset at which the name follows a keyword such as `const`, or starts a line that sets it, or -1."""
    at = -1
    while (at := text.find(name, at + 1)) >= 0:
        end = at + len(name)
        if _WORD_BYTE.match(text, end):
            continue
        before = text[max(0, at - 200) : at].rpartition(b"\n")[2]
        starts_line = not before.strip(b" \t\"'")
        if _DECLARES.fullmatch(before) or (starts_line and _ASSIGNS.match(text, end)):
            return at
    return -1


def ancestors(snapshot: Snapshot, holder: str) -> list[str]:
    """List the types that the holder's signature names, and those that theirs name, the nearest first."""
    names = [holder]
    for name in names:
        for row in _holders_named(snapshot, name):
            if snapshot.symbols.item("kind", row) in _TYPES and len(names) <= _MAX_ANCESTORS:
                bases = _TYPE_ARGUMENTS.sub("", snapshot.symbols.string("signature", row).partition(name)[2])
                names += [base for base in dict.fromkeys(_TYPE_NAME.findall(bases)) if base not in names]
    return names[1:]


def entries_named(snapshot: Snapshot, holder: str, name: str) -> list[tuple[int, int]]:
    """Find the chunk and line at which each holder of that name sets `name`, as a key or as an attribute."""
    found = []
    for row in _holders_named(snapshot, holder):
        symbol = snapshot.symbol(row)
        file = snapshot.symbol_file(row)
        for chunk in range(snapshot.chunk_at(file, symbol.start_line), snapshot.chunk_at(file, symbol.end_line) + 1):
            text = snapshot.chunk_text(chunk)
            lines = (line_at(snapshot, chunk, at) for at in _offsets_setting(text, name.encode()))
            if line := next((line for line in lines if symbol.start_line <= line <= symbol.end_line), 0):
                found.append((chunk, line))
                break
    return found


def _offsets_setting(text: bytes, name: bytes) -> list[int]:
    if name not in text:
        return []
    setting = rb"""(?m)(?:^|[{,])\s*+(?:self\.|this\.|@|:)?["']?(%s)["']?\s*+(?::(?!:)|=(?!=)|,?$)""" % re.escape(name)
    return [found.start(1) for found in re.finditer(setting, text)]


def _holders_named(snapshot: Snapshot, name: str) -> list[int]:
    """List the symbols of exactly this name, or none if there are too many to tell which is meant."""
    rows = [row for row in snapshot.symbols_named(name).tolist() if snapshot.symbols.string("name", row) == name]
    return rows if len(rows) <= _MAX_HOLDERS else []
