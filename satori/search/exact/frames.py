"""Finds a traceback's frame in the repository. Its folders may be another machine's, and its line out of date."""

import re

from msgspec import Struct

from satori.extract.facts import KINDS, NO_SYMBOL
from satori.languages import all_conventions, conventions_of
from satori.search.exact.definitions import definitions_of
from satori.search.exact.exported import is_package
from satori.search.exact.files import installed_part, same_named, slashed
from satori.search.exact.tracebacks import Frame, read_traceback
from satori.search.query.filters import Allowed
from satori.source.filetypes import OTHER, language_of, stem_of
from satori.store.snapshot import Snapshot
from satori.store.stacked import joined_path

MAX_FRAMES = 200  # Distinct ones, from the innermost.
_MAX_FILES = 20  # Of one name, that are read to tell which is meant.
_LINE_NUMBER = re.compile(r"(?::|line |\()\d")
_PACKAGE = re.compile(rb"^package ([\w.]+)", re.MULTILINE)


class LocatedFrame(Struct):
    file: int
    line: int
    symbol: int = NO_SYMBOL  # The function that the frame names.
    moved: bool = False  # That function no longer holds the frame's line.


def locate_frames(snapshot: Snapshot, allowed: Allowed, frames: list[Frame]) -> list[LocatedFrame]:
    """Find those of the frames that are the repository's, in their order."""
    distinct = {(frame.path or ".".join(frame.names), frame.line, frame.package): frame for frame in frames}
    found = []
    for frame in list(distinct.values())[:MAX_FRAMES]:
        located = _by_path(snapshot, frame) if frame.path else None
        located = located or _by_name(snapshot, allowed, frame)
        if located:
            root = slashed(frame.path).removesuffix(snapshot.path(located.file))
            is_sure = located.symbol != NO_SYMBOL or not frame.names or bool(frame.package)
            found.append((located, root, is_sure))
    # Frames whose function was found tell where the repository was. One from elsewhere only shares a file's name.
    roots = {root for _, root, is_sure in found if is_sure and root.endswith("/")}
    return [
        located
        for located, root, is_sure in found
        if allowed.files[located.file] and (is_sure or not roots or root in roots or root == "/")
    ]


def installed_frames(snapshot: Snapshot, text: str) -> list[Frame]:
    """Return the distinct frames that are not the repository's, and so may be a package's, innermost first."""
    if not _LINE_NUMBER.search(text):
        return []
    frames = read_traceback(text).frames
    distinct = {(frame.path, frame.line, frame.package): frame for frame in frames}.values()
    placed = [frame for frame in distinct if frame.package or _is_source_in_folder(slashed(frame.path))]
    return [frame for frame in placed[:MAX_FRAMES] if _by_path(snapshot, frame) is None]


def _is_source_in_folder(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return bool(folder) and language_of(name) != OTHER


def _by_name(snapshot: Snapshot, allowed: Allowed, frame: Frame) -> LocatedFrame | None:
    """Locate a frame with no file, as in a .NET release build, or one in compiled output, such as `dist/cart.js`."""
    written = slashed(frame.path)
    conventions = conventions_of(written)
    if (
        not frame.names
        or installed_part(written)
        or (frame.path and not written.endswith(conventions.compiled_suffixes))
    ):
        return None
    parts = frame.names[:2][::-1] if frame.path else frame.names[::-1]
    for found in sorted(definitions_of(snapshot, allowed, parts), key=lambda each: -each.fit):
        symbol = snapshot.symbol(found.symbol)
        file = snapshot.symbol_file(found.symbol)
        path = snapshot.path(file)
        same_holder = symbol.qualified.partition("#")[0].split(".")[-2:] == parts[-2:]
        if frame.path:
            fits = path.endswith(conventions.compiled_from) and (
                stem_of(path) == stem_of(written) or (same_holder and len(parts) > 1)
            )
        else:  # A library may have a class of the same name.
            fits = same_holder and ".".join(parts[:2] if len(parts) > 3 else parts[:1]).encode() in snapshot.file_text(
                file
            )
            fits = fits and not any(parts[0] in each.platform_packages for each in all_conventions())
        if fits and symbol.name == parts[-1]:
            return LocatedFrame(file, symbol.name_line, found.symbol, moved=True)
    return None


def _by_path(snapshot: Snapshot, frame: Frame) -> LocatedFrame | None:
    """Locate a frame in the file of its name that shares the most of its path, and that has its function."""
    written = slashed(f"{(frame.package or '').replace('.', '/')}/{frame.path}")
    shared = {
        file: _shared_ending(written, joined_path(snapshot, file))
        for file in same_named(snapshot, written, snapshot.live_files)
        if snapshot.files["chunks"][file]
    }
    best = None
    best_fit = 0, False, False, False
    for file in sorted(shared, key=lambda file: (-shared[file], snapshot.path(file).count("/")))[:_MAX_FILES]:
        if shared[file] < max(1, best_fit[0]):
            break
        located = _in_file(snapshot, file, frame)
        named = located.symbol != NO_SYMBOL
        fit = shared[file], named, not located.moved, written.endswith("/" + snapshot.path(file))
        if fit > best_fit and _is_ours(snapshot, frame, written, shared[file], located):
            best, best_fit = located, fit
    return best


def _shared_ending(written: str, path: str) -> int:
    """Count how many of the two paths' last parts are the same."""
    same = [*map(str.__eq__, reversed(written.split("/")), reversed(path.split("/"))), False]
    return same.index(False)


def _is_ours(snapshot: Snapshot, frame: Frame, written: str, shared: int, located: LocatedFrame) -> bool:
    """Tell whether the frame is in this file of the repository, and not in another of the same name."""
    path = "/" + snapshot.path(located.file)
    named = located.symbol != NO_SYMBOL
    if frame.package is not None:
        declared = _PACKAGE.search(snapshot.file_text(located.file))
        return frame.package == (declared[1].decode() if declared else "")
    if path == written:
        return True
    if tail := installed_part(written):
        # The repository may be that very package. If its path does not say so, both function and line must fit.
        if path.endswith(tail) and tail.count("/") > 1 and not is_package(snapshot, path.removesuffix(tail)[1:]):
            return True
        return tail.endswith(path) and named and not located.moved
    if not (written.endswith(path) or path.endswith(written)):
        return named and (shared > 1 or not located.moved)
    return named or shared > 1 or not frame.names or frame.names[0].encode() in snapshot.file_text(located.file)


def _in_file(snapshot: Snapshot, file: int, frame: Frame) -> LocatedFrame:
    """Locate a frame within a file: at its own line, or at its function if that has moved."""
    symbols = snapshot.symbols
    first, end = snapshot.first_symbol[file : file + 2].tolist()
    for at, name in enumerate(frame.names[:2]):
        rows = snapshot.symbols_named(name)
        fits = []
        for row in rows[(rows >= first) & (rows < end)].tolist():
            symbol = snapshot.symbol(row)
            if symbol.name == name:
                outer = symbol.qualified.split(".")[-2:-1]
                stranger = bool(outer and frame.names[at + 1 :]) and outer[0] not in frame.names[at + 1 :]
                distance = max(0, symbol.start_line - frame.line, frame.line - symbol.end_line)
                fits.append((stranger, symbol.prototype, distance, symbol.end_line - symbol.start_line, row))
        if fits:
            _, _, distance, _, row = min(fits)
            if not distance:
                return LocatedFrame(file, frame.line, row if at == 0 else NO_SYMBOL)
            if at == 0 and KINDS[symbols.item("kind", row)] in ("function", "method"):
                return LocatedFrame(file, symbols.item("name_line", row), row, moved=True)
    return LocatedFrame(file, frame.line)
