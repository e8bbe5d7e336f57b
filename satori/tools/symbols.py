"""Finds the one symbol that a `symbol` argument means."""

import difflib
import os
import re

import numpy as np
from msgspec.structs import replace

from satori.core.errors import Ambiguous, Denied, NotFound
from satori.extract.facts import Symbol, unnumbered
from satori.search.names import SEPARATOR, is_constructor, qualifiers_met, similar_names
from satori.source.ids import IsFile, files_in, split_id, symbol_id
from satori.tools.call import Call
from satori.tools.files import OpenFile, open_file

MAX_CANDIDATES = 50

_AT_LINE = re.compile(r"(.+):([0-9]{1,9})")
_SPAN = re.compile(r"(.+):([0-9]{1,18})-([1-9][0-9]{0,17})?")

Found = list[tuple[str, Symbol]]  # With each one's file.


def find_symbol(call: Call, written: str, file: str = "") -> tuple[OpenFile, Symbol | None]:
    """None stands for the file's top level. `file` says where to look for a bare name."""
    exists = files_of(call)
    is_file = exists(written)
    if is_file and not written.isidentifier():  # `server` may be a function as well as a program.
        return open_file(call, written), None
    at_line = _AT_LINE.fullmatch(written)
    path, name = split_id(written, exists)
    is_place = at_line and exists(at_line[1])
    if path != written and not is_place and (exists(path) or re.search(r"[./]", path)):
        try:
            return _in_file(call, open_file(call, path), name)
        except Denied:
            if not path.isidentifier():  # Else it is `server::run`, beside a program called `server`.
                raise
    if at_line:
        return _at_line(open_file(call, at_line[1]), int(at_line[2]))
    name = written.removesuffix("()")
    if file or not os.path.isdir(os.path.join(call.root, call.within)):
        return _in_file(call, open_file(call, file), name)
    found, similar = _in_index(call, name)
    if found:
        path, symbol = _only(name, found)
        return _in_file(call, open_file(call, os.path.join(call.root, path)), symbol.qualified)
    if is_file or "/" in written:
        return open_file(call, written), None
    raise _unknown(
        f"No symbol is called {name} in the index. Look for it with {call.recommend('search_codebase', query=name)}",
        similar,
    )


def files_of(call: Call) -> IsFile:
    """Make the test for a path that the caller wrote. A command's paths may start in the shell's folder."""
    return files_in(call.root, call.session.cwd) if call.session.command_line else files_in(call.root)


def trimmed_id(call: Call, written: str) -> str:
    """Drop the spaces around an id, unless they belong to its file's name."""
    exists = files_of(call)
    path, qualified = split_id(written, exists)
    return symbol_id(path, qualified.rstrip()) if exists(path) else written.strip()


def find_span(call: Call, written: str) -> tuple[str, int, int | None] | None:
    """Read `FILE:A-B` or `FILE:A-`. Return None for anything else, such as a file or a heading that ends so."""
    span, exists = _SPAN.fullmatch(written), files_of(call)
    if not span or exists(written) or split_id(span[1], exists)[1]:
        return None
    return span[1], max(1, int(span[2])), int(span[3]) if span[3] else None


def _at_line(file: OpenFile, line: int) -> tuple[OpenFile, Symbol | None]:
    around = [symbol for symbol in file.symbols if symbol.lead_line <= line <= symbol.end_line]
    if not 1 <= line <= (total := len(file.lines)):
        raise NotFound(f"{file.path} has {total} lines, so no line {line}. Give one within it.")
    if around and line < around[-1].start_line:  # It is in the comment above, which is then wanted too.
        return file, replace(around[-1], start_line=around[-1].lead_line)
    return file, around[-1] if around else None


def _means(name: str, symbol: Symbol) -> bool:
    qualified = "." + (symbol.qualified if unnumbered(name) != name else unnumbered(symbol.qualified))
    return qualified.endswith((f".{name}", f".{SEPARATOR.sub('.', name)}"))


def _in_file(call: Call, file: OpenFile, name: str) -> tuple[OpenFile, Symbol]:
    found = [symbol for symbol in file.symbols if symbol.qualified == name]
    if found := found or [symbol for symbol in file.symbols if _means(name, symbol)]:
        return file, _only(name, [(file.path, symbol) for symbol in found])[1]
    by_name = {symbol.qualified: symbol for symbol in file.symbols[:5000]}
    similar = [(file.path, by_name[close]) for close in difflib.get_close_matches(name[:200], by_name, 5, 0.5)]
    step = call.recommend("file_outline", file=file.path)
    raise _unknown(f"{file.path} defines no {name}. See what it has with {step}", similar)


def _in_index(call: Call, name: str) -> tuple[Found, Found]:
    """The symbols that it means, code before tests; and those with nearly its name."""
    snapshot = call.snapshot()
    bare = unnumbered(name)
    *outer, last = SEPARATOR.split(bare)
    # A heading's own name can hold dots.
    tails = {last, *(".".join(bare.split(".")[-count:]) for count in range(1, 9))}
    rows = np.unique(np.concatenate([snapshot.symbols_named(tail) for tail in tails]))
    files = snapshot.symbol_files(rows).tolist()
    order = sorted(zip(snapshot.files["role"][files], map(snapshot.path, files), rows.tolist(), strict=True))
    named = [(path, snapshot.symbol(row)) for _, path, row in order]
    found = [(path, symbol) for path, symbol in named if _means(name, symbol)]
    if not found and outer:  # With its module or package before it.
        found = [(p, s) for p, s in named if s.name == last and qualifiers_met(p, s.qualified, outer) == len(outer)]
        found = [(path, symbol) for path, symbol in found if "." not in symbol.qualified] or found
    nearby = [(path, symbol) for path, symbol in found if call.within and path.startswith(f"{call.within}/")]
    if not named:
        rows = np.array(
            [row for near in similar_names(snapshot, last) for row in snapshot.symbols_named(near)[:2]], int
        )
        named = list(zip(map(snapshot.path, snapshot.symbol_files(rows)), map(snapshot.symbol, rows), strict=True))
    return nearby or found, named[:5]


def _only(name: str, found: Found) -> tuple[str, Symbol]:
    """A definition stands for its own prototypes, and a type for its constructors."""
    defined = {unnumbered(symbol.qualified) for _, symbol in found if not symbol.prototype}
    found = [(p, s) for p, s in found if not s.prototype or unnumbered(s.qualified) not in defined]
    found = [(p, s) for p, s in found if s.kind != "method" or not is_constructor(s.qualified)] or found
    if len(found) > 1:
        shown = f"the first {MAX_CANDIDATES}" if len(found) > MAX_CANDIDATES else "these"
        message = f"{len(found)} symbols are called {name}. Repeat the call with the id of one of {shown} as `symbol`."
        raise Ambiguous(message, **_offer(found[:MAX_CANDIDATES]))
    return found[0]


def _unknown(message: str, similar: Found) -> NotFound:
    offer = _offer(similar)
    return NotFound(message, **offer | ({"choices": ["Similar names:", *offer["choices"]]} if similar else {}))


def _offer(found: Found) -> dict[str, list[str]]:
    return {
        "candidates": [f"{path}::{symbol.qualified}" for path, symbol in found],
        "choices": [f"{path}::{s.qualified}  ({s.start_line}: {s.signature[:100]})" for path, s in found],
    }
