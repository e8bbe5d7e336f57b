"""Finds the code that a report points at: the symbols and files that it names, and its traceback's frames.

Alone, each of these would be an exact match. In a report it is only a clue, since the fault is often elsewhere.
"""

import re
from collections.abc import Iterable

import numpy as np

from satori.search.exact.files import files_named, modules_named
from satori.search.exact.frames import locate_frames
from satori.search.exact.tracebacks import read_traceback
from satori.search.query.filters import Allowed
from satori.search.query.passages import Passages
from satori.search.weights import WEIGHTS, Scores
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows, name_key

_MAX_PATHS, _MAX_NAMES = 20, 400
_PATH = re.compile(r"(?<![\w@./-])([\w@.-]*+(?:/[\w@.-]++)*+)(?<=\w)(?:(?::|#L|,? \(?line )(\d{1,9}))?")
_NAME = re.compile(r"[^\W\d]\w{2,}+")
_CALLED = re.compile(rb"(?<!\w)(?:\w{3,}+(?=\()|[A-Z][a-z]\w++)")


class Clues:
    """Has the `lines` that are pointed at and the `frames`, both by chunk, and the `files` that are named."""

    def __init__(self) -> None:
        self.frames: dict[int, float] = {}  # From 1 for the innermost.
        self.lines: dict[int, float] = {}
        self.files: dict[int, float] = {}  # Up to 1, if no other file can be meant.

    def add_frames(self, snapshot: Snapshot, allowed: Allowed, printed: str) -> None:
        for frame in locate_frames(snapshot, allowed, read_traceback(printed).frames):
            chunk = snapshot.chunk_at(frame.file, frame.line)
            self.frames.setdefault(chunk, 1 / (1 + len(self.frames)) ** 0.5)

    def add_files(self, snapshot: Snapshot, allowed: Allowed, passages: Passages) -> None:
        """Add what is written as a path, with its line if it has one, or as a module's dotted name."""
        tokens = [token for text in passages[:3] for token in text.split() if "." in token[:-1]]
        written = {found[1].rstrip("."): found[2] for found in _PATH.finditer(" ".join(tokens)) if "." in found[1]}
        by_promise = sorted(written, key=lambda path: -path.count(".") - 2 * path.count("/"))
        for path in by_promise[:_MAX_PATHS]:
            files = [file for file, _ in files_named(snapshot, path, allowed.files)]
            if not files and "/" not in path:
                files = _modules(snapshot, path.split("."), allowed)
            for file in files[: WEIGHTS.namesakes]:
                self.files[file] = max(1 / len(files), self.files.get(file, 0))
                if written[path] and len(files) == 1 and snapshot.files.item("chunks", file):
                    self.lines[snapshot.chunk_at(file, int(written[path]))] = 1


def _modules(snapshot: Snapshot, parts: list[str], allowed: Allowed) -> list[int]:
    """Find the module that a dotted name is, or is in."""
    for end in range(len(parts), max(1, len(parts) - 3), -1):
        if found := modules_named(snapshot, parts[:end], allowed.files):
            return found
    return []


def named_in(snapshot: Snapshot, passages: Passages) -> tuple[Rows, Scores]:
    """Find the chunks that define a name of the report, each with how sure that is."""
    return _defining(snapshot, _NAME.findall("\n".join(passages)))


def called_in(snapshot: Snapshot, chunks: Rows) -> tuple[Rows, Scores]:
    """Find the chunks that define what these chunks seem to call, each with how sure that is."""
    text = b"\n".join(map(snapshot.chunk_text, chunks.tolist()))
    return _defining(snapshot, map(bytes.decode, _CALLED.findall(text)))


def _defining(snapshot: Snapshot, names: Iterable[str]) -> tuple[Rows, Scores]:
    keys = np.array(sorted(set(map(name_key, list(dict.fromkeys(names))[:_MAX_NAMES]))), np.int64)
    symbols, which = snapshot.symbols_keyed_any(keys, WEIGHTS.namesakes)
    return snapshot.symbol_chunks(symbols), 1 / np.sqrt(np.bincount(which).take(which))
