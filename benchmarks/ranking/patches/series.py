"""Applies a package's patches in order, and says which functions of the unpatched tree each one modifies."""

import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.quality import Span
from benchmarks.ranking.patches.functions import LANGUAGES, Function, read_functions

_FILE = re.compile(r"^--- .*\n\+\+\+ [^/\s]*/+(\S+)", re.MULTILINE)
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@.*\n((?:[-+\\].*\n)*)", re.MULTILINE)
_NO_CODE = re.compile(r"\s*(?:$|//|/\*|\*(?:[\s/]|$)|#(?:\s|$))")
_NOT_PRODUCT = re.compile(
    r"(?:^|/)(?:\w*[Tt]ests?|testing|testsuite|spec|examples?|docs?|debian|vendor|node_modules|integration)/"
    r"|(?:^|/)(?:test[-_][^/]*|tst_[^/]*|tests?\.\w+|setup\.py|conftest\.py|build\.rs)$"
    r"|(?:[-_.](?:tests?|spec|min)|Tests?|TestCase)\.\w+$"
)


class Patch(NamedTuple):
    name: str
    text: str
    functions: list[Span]  # Empty too if it edits what an earlier patch added, which the unpatched tree lacks.


class _Edit(NamedTuple):
    start: int  # How many lines come before it.
    removed: list[str]
    added: list[str]


def apply_series(patched: Path, original: Path) -> Iterator[Patch]:
    """Apply the series in `patched`, which starts as a copy of `original` with a `debian` folder."""
    folder = patched / "debian" / "patches"
    functions_of = cache(read_functions)
    origins: dict[str, list[int | None]] = {}  # For each line of a patched file, its number in the original.
    for name in re.findall(r"^[ \t]*([^#\s]\S*)", (folder / "series").read_text(), re.MULTILINE):
        text = _read(folder / name)
        files = [file for file in dict.fromkeys(_FILE.findall(text)) if _is_product(original, file)]
        before = {file: (patched / file).read_bytes() for file in files if (patched / file).exists()}
        command = ["patch", "-p1", "--batch", "--fuzz=0", "--no-backup-if-mismatch", "--input", str(folder / name)]
        subprocess.run(command, cwd=patched, capture_output=True, check=True)
        spans = set[Span]()
        is_follow_up = False
        for file, old in before.items():
            origin = origins.setdefault(file, list(range(1, old.count(b"\n") + 2)))
            lines = _read(original / file).split("\n")
            for edit in reversed(_edits(old, patched / file)):
                if _changes_code(edit):
                    is_follow_up |= _is_follow_up(edit, origin)
                    modified = _modified(edit, origin, functions_of(original / file), lines, Path(file).suffix)
                    spans.update((file, *function) for function in modified)
                origin[edit.start : edit.start + len(edit.removed)] = [None] * len(edit.added)
        yield Patch(name, text, [] if is_follow_up else sorted(spans))


def _read(file: Path) -> str:
    return file.read_bytes().decode(errors="replace").replace("\r\n", "\n")


def _is_product(original: Path, file: str) -> bool:
    return Path(file).suffix in LANGUAGES and not _NOT_PRODUCT.search(file) and (original / file).is_file()


def _edits(old: bytes, new: Path) -> list[_Edit]:
    """Compare the file itself, because the line numbers in a patch may be off."""
    command = ["diff", "--text", "--unified=0", "--new-file", "-", str(new)]
    output = subprocess.run(command, input=old, capture_output=True).stdout.decode(errors="replace")
    edits = []
    for hunk in _HUNK.finditer(output):
        removed = re.findall(r"^-(.*)", hunk[4], re.MULTILINE)
        added = re.findall(r"^\+(.*)", hunk[4], re.MULTILINE)
        edits.append(_Edit(int(hunk[1]) - bool(removed), removed, added))
    return edits


def _changes_code(edit: _Edit) -> bool:
    removed = [line.strip() for line in edit.removed if not _NO_CODE.match(line)]
    added = [line.strip() for line in edit.added if not _NO_CODE.match(line)]
    return removed != added


def _is_follow_up(edit: _Edit, origin: list[int | None]) -> bool:
    """Say whether an edit lies wholly in lines that earlier patches added."""
    if edit.removed:
        return not any(origin[edit.start : edit.start + len(edit.removed)])
    return not any(origin[max(edit.start - 1, 0) : edit.start + 1])


def _modified(
    edit: _Edit, origin: list[int | None], functions: list[Function], lines: list[str], suffix: str
) -> Iterator[Function]:
    """Yield the function around each line that the edit removes, or around the place where it only adds."""
    removed = [number for number in origin[edit.start : edit.start + len(edit.removed)] if number]
    above = next((number for number in reversed(origin[: edit.start]) if number), 0)
    for number in removed or [above]:
        around = [function for function in functions if function.first <= number <= function.last]
        if not removed:
            around = [each for each in around if number < each.last or _extends(edit, lines[each.first - 1], suffix)]
        if around:
            # A script's outer function is often the whole module.
            yield around[-1] if LANGUAGES[suffix] in ("javascript", "typescript") else around[0]


def _extends(edit: _Edit, header: str, suffix: str) -> bool:
    """Say whether lines added after a function's last line belong to it, as they can in Python."""
    added = next(line for line in edit.added if not _NO_CODE.match(line))
    return suffix == ".py" and len(added) - len(added.lstrip()) > len(header) - len(header.lstrip())
