"""Takes a symbol or a range one step back: to the version of its file before a change, or to the file it came from."""

import os
from collections.abc import Callable
from typing import NamedTuple

from satori.core.ids import Lines
from satori.history.commits import Edit
from satori.history.line_diff import earlier_lines
from satori.history.matching import Definition, are_alike, counterpart, moved, only_in
from satori.history.versions import Version, Versions

_MAX_FILES_READ = 200  # Of those that a commit changed, in search of where code came from. The likeliest go first.
_MAX_FILES_PARSED = 8
_MIN_TELLING_BYTES = 12  # A shorter line can be anywhere.
_MIN_MOVED_BYTES = 40


class Spot(NamedTuple):
    """Some lines of a file. With a `name` they are that symbol's, and follow it wherever it goes."""

    path: str  # From the top level.
    lines: Lines
    name: str = ""


class Located(NamedTuple):
    spot: Spot
    version: Version

    @property
    def text(self) -> list[bytes]:
        return self.version.part(self.spot.lines)

    def definition(self) -> Definition | None:
        if not self.spot.name:
            return None
        named = (Definition(self.version, symbol) for symbol in self.version.symbols if symbol.name == self.spot.name)
        return next((each for each in named if each.lines == self.spot.lines), None)


def in_version(now: Located, path: str, old: Version) -> Located | None:
    """Find the lines in an earlier version of their file, which was then at `path`."""
    spot = now.spot
    if not spot.name and spot.lines == (1, len(now.version.lines)):
        return Located(Spot(path, Lines(1, len(old.lines))), old) if old.lines or not now.text else None
    if lines := _untouched(now, old):
        return Located(Spot(path, lines, spot.name), old)
    if known := now.definition():
        if found := counterpart(known, old):
            return _at(path, found)
        is_unreadable_there = old.outline.problem and spot.name.encode() in old.text
        if not is_unreadable_there:
            return None
    lines = earlier_lines(now.version.lines, old.lines, spot.lines)
    if lines is None and _block_in(now.text, now.version):  # They are no copy, so they may have moved in the file.
        lines = _block_in(now.text, old)
    return Located(Spot(path, lines, spot.name), old) if lines else None


def in_other_files(
    now: Located, edits: list[Edit], versions: Versions, read_after: Callable[[list[Edit]], list[Version | None]]
) -> Located | None:
    """Find the lines in another file that lost them in the same change. `read_after` gives the files after that."""
    donors = _likeliest(now, edits, versions)
    olds = versions.many([(edit.old_path, edit.old_blobs[0]) for edit in donors])
    telling = {line for line in map(bytes.strip, now.text) if len(line) >= _MIN_TELLING_BYTES}
    telling = telling or set(map(bytes.strip, now.text))
    sharing = [
        (edit, old)
        for edit, old in zip(donors, olds, strict=True)
        if old and not telling.isdisjoint(map(bytes.strip, old.lines))
    ]
    losing = []
    for (edit, old), after in zip(sharing, read_after([edit for edit, _ in sharing]), strict=True):
        lost = sum(old.text.count(line) > (after.text.count(line) if after else 0) for line in telling)
        if lost:
            losing.append((lost, edit.old_path, old, after))
    losing.sort(key=lambda each: -each[0])
    for _, path, old, after in losing[:_MAX_FILES_PARSED]:
        if found := _taken_from(now, path, old, after):
            return found
    return None


def _likeliest(now: Located, edits: list[Edit], versions: Versions) -> list[Edit]:
    name = os.path.basename(now.spot.path)
    suffix = os.path.splitext(name)[1]
    others = [edit for edit in edits if edit.old_blobs[0] not in ("", edit.blob) and edit.path != now.spot.path]
    others.sort(key=lambda edit: (os.path.basename(edit.old_path) != name, bool(edit.blob)))
    donors = []
    for edit in others:
        file = versions.admission.readable(edit.old_path)
        if file and (file.language == now.version.file.language or edit.old_path.endswith(suffix) or not edit.blob):
            donors.append(edit)
            if len(donors) == _MAX_FILES_READ:
                break
    return donors


def _taken_from(now: Located, path: str, old: Version, after: Version | None) -> Located | None:
    if after is None and are_alike(now.version.lines, old.lines):
        return in_version(now, path, old)
    if known := now.definition():
        found = moved(known, only_in(old, after))
        return _at(path, found) if found else None
    lines = _block_in(now.text, old)
    return Located(Spot(path, lines), old) if lines and not (after and _block_in(now.text, after)) else None


def _at(path: str, definition: Definition) -> Located:
    return Located(Spot(path, definition.lines, definition.symbol.name), definition.version)


def _untouched(now: Located, old: Version) -> Lines | None:
    """Find the lines without parsing, if they and their nearest neighbours are the same, and occur only once.

    The neighbours show that a symbol has not lost its first or last line.
    """
    lines = now.version.lines
    start, end = now.spot.lines
    if old.text == now.version.text:
        return now.spot.lines
    first = next((at for at in range(start - 2, -1, -1) if lines[at].strip()), None)
    last = next((at for at in range(end, len(lines)) if lines[at].strip()), None)
    block = b"\n%b\n" % b"\n".join(lines[first or 0 : None if last is None else last + 1])
    block = (b"\0" if first is None else b"") + block + (b"\0" if last is None else b"")
    text = _framed(old.text)
    if text.count(block) != 1 or _framed(now.version.text).count(block) != 1:
        return None
    shift = text.count(b"\n", 0, text.find(block)) - (first or 0)
    return Lines(start + shift, end + shift)


def _framed(text: bytes) -> bytes:
    """Mark the start and the end of a text, so that they can be searched for."""
    return b"\0\n%b\0" % text


def _block_in(lines: list[bytes], version: Version) -> Lines | None:
    """Find the only place that has these lines, however they are indented."""
    block = b"\n%b\n" % b"\n".join(map(bytes.strip, lines))
    text = b"\n%b\n" % b"\n".join(map(bytes.strip, version.lines))
    if len(block) < _MIN_MOVED_BYTES or text.count(block) != 1:
        return None
    start = text.count(b"\n", 0, text.find(block)) + 1
    return Lines(start, start + len(lines) - 1)
