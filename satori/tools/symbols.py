"""Finds the one symbol that a `symbol` argument means."""

import difflib
import os
import re

from satori.errors import Ambiguous, NotFound
from satori.syntax.facts import Symbol
from satori.tools.call import Call
from satori.tools.files import OpenFile, open_file

MAX_CANDIDATES = 50

_AT_LINE = re.compile(r"(.+):([0-9]{1,9})")
_REPEAT = re.compile(r"#\d+$")


def find_symbol(call: Call, written: str, file: str = "") -> tuple[OpenFile, Symbol | None]:
    """None stands for the file's top level. `file` says where to look for a bare name."""
    path, separator, name = written.partition("::")
    if separator and (_is_file(call, path) or re.search(r"[./]", path)):
        return _in_file(call, open_file(call, path), name)
    if at_line := _AT_LINE.fullmatch(written):
        opened, line = open_file(call, at_line[1]), int(at_line[2])
        around = [symbol for symbol in opened.symbols if symbol.lead_line <= line <= symbol.end_line]
        if not 1 <= line <= (total := len(opened.lines)):
            raise NotFound(f"{opened.path} has {total} lines, so no line {line}. Give one within it.")
        return opened, around[-1] if around else None
    if _is_file(call, written):
        return open_file(call, written), None
    name = written.replace("::", ".").removesuffix("()")
    if file or not os.path.isdir(os.path.join(call.root, call.within)):
        return _in_file(call, open_file(call, file), name)
    path, qualified = _in_index(call, name)
    return (
        _in_file(call, open_file(call, os.path.join(call.root, path)), qualified)
        if path
        else (open_file(call, written), None)
    )


def _is_file(call: Call, path: str) -> bool:
    folders = (call.root, call.session.cwd) if call.session.command_line else (call.root,)
    return any(os.path.isfile(os.path.join(folder, path)) for folder in folders)


def _means(name: str, qualified: str) -> bool:
    return f".{qualified if _REPEAT.search(name) else _REPEAT.sub('', qualified)}".endswith(f".{name}")


def _in_file(call: Call, file: OpenFile, name: str) -> tuple[OpenFile, Symbol]:
    found = [symbol for symbol in file.symbols if symbol.qualified == name]
    found = found or [symbol for symbol in file.symbols if _means(name, symbol.qualified)]
    if not found:
        close = difflib.get_close_matches(name[:200], [symbol.qualified for symbol in file.symbols[:5000]], 5, 0.5)
        step = call.recommend("file_outline", file=file.path)
        candidates = [f"{file.path}::{qualified}" for qualified in close]
        raise NotFound(f"{file.path} defines no {name}. See what it has with {step}", candidates=candidates)
    _, qualified = _only(name, [(file.path, symbol.qualified, symbol.prototype) for symbol in found])
    return file, next(symbol for symbol in found if symbol.qualified == qualified)


def _in_index(call: Call, name: str) -> tuple[str, str]:
    """The path is empty if `name` looks like a path rather than a name."""
    snapshot = call.snapshot()
    parts = _REPEAT.sub("", name).split(".")[-8:]
    # A heading's own name can hold dots.
    rows = [row for at in range(len(parts)) for row in snapshot.symbols_named(".".join(parts[at:])).tolist()]
    found, similar = [], []
    for row in dict.fromkeys(rows):
        file = int(snapshot.first_symbol.searchsorted(row, "right")) - 1
        path, qualified = snapshot.paths[file], snapshot.symbols.string("qualified", row)
        if _means(name, qualified):
            found.append((snapshot.files["role"][file], path, row, qualified))
        else:
            similar.append(f"{path}::{qualified}")
    if not found and "/" in name:
        return "", ""
    if not found:
        step = call.recommend("search_codebase", query=name)
        raise NotFound(f"No symbol is called {name}. Look for it with {step}", candidates=sorted(similar)[:5])
    found = [entry for entry in found if call.within and entry[1].startswith(f"{call.within}/")] or found
    prototypes = snapshot.symbols["prototype"]
    return _only(name, [(path, qualified, bool(prototypes[row])) for _, path, row, qualified in sorted(found)])


def _only(name: str, found: list[tuple[str, str, bool]]) -> tuple[str, str]:
    """Of (path, qualified name, is a prototype). A definition and its own prototypes are one match."""
    defined = {_REPEAT.sub("", qualified) for _, qualified, prototype in found if not prototype}
    found = [entry for entry in found if not entry[2] or _REPEAT.sub("", entry[1]) not in defined]
    if len(found) > 1:
        shown = f"the first {MAX_CANDIDATES}" if len(found) > MAX_CANDIDATES else "these"
        raise Ambiguous(
            f"{len(found)} symbols are called {name}. Repeat the call with one of {shown} as `symbol`.",
            candidates=[f"{path}::{qualified}" for path, qualified, _ in found[:MAX_CANDIDATES]],
        )
    return found[0][:2]
