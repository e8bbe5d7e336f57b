"""Names that no outline has where they are asked for: inherited members, keys of objects, and other declarations."""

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
    """The offset at which it follows a keyword such as `const`, or starts a line that defines it. Otherwise -1."""
    at = -1
    while (at := text.find(name, at + 1)) >= 0:
        before, end = text[max(0, at - 200) : at].rpartition(b"\n")[2], at + len(name)
        if not _WORD_BYTE.match(text, end) and (
            _DECLARES.fullmatch(before) or (not before.strip(b" \t\"'") and _ASSIGNS.match(text, end))
        ):
            break
    return at


def ancestors(snapshot: Snapshot, holder: str) -> list[str]:
    """The types that its signature names, and theirs, nearest first."""
    names = [holder]
    for name in names:
        for row in _named(snapshot, name):
            if snapshot.symbols.item("kind", row) in _TYPES and len(names) <= _MAX_ANCESTORS:
                bases = _TYPE_ARGUMENTS.sub("", snapshot.symbols.string("signature", row).partition(name)[2])
                names += [base for base in dict.fromkeys(_TYPE_NAME.findall(bases)) if base not in names]
    return names[1:]


def entries_named(snapshot: Snapshot, holder: str, name: str) -> list[tuple[int, int]]:
    """The chunk and line at which each such holder sets it: a key of an object or a table, or an attribute."""
    found = []
    for row in _named(snapshot, holder):
        symbol = snapshot.symbol(row)
        file = snapshot.symbol_file(row)
        for chunk in range(snapshot.chunk_at(file, symbol.start_line), snapshot.chunk_at(file, symbol.end_line) + 1):
            text = snapshot.chunk_text(chunk)
            lines = (line_at(snapshot, chunk, at) for at in _settings(text, name.encode()))
            if line := next((line for line in lines if symbol.start_line <= line <= symbol.end_line), 0):
                found.append((chunk, line))
                break
    return found


def _settings(text: bytes, name: bytes) -> list[int]:
    if name not in text:
        return []
    setting = rb"""(?m)(?:^|[{,])\s*+(?:self\.|this\.|@|:)?["']?(%s)["']?\s*+(?::(?!:)|=(?!=)|,?$)""" % re.escape(name)
    return [found.start(1) for found in re.finditer(setting, text)]


def _named(snapshot: Snapshot, name: str) -> list[int]:
    rows = [row for row in snapshot.symbols_named(name).tolist() if snapshot.symbols.string("name", row) == name]
    return rows if len(rows) <= _MAX_HOLDERS else []
