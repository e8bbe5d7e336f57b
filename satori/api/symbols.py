"""Finds the one symbol that a `symbol` argument means."""

import difflib
import os
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from satori.api.files import Files, OpenFile
from satori.api.routes import is_request, routes_meant
from satori.api.targets import FileLine, Name, parse_target
from satori.api.view import RepoView
from satori.core.errors import Ambiguous, Denied, NextCall, NotFound
from satori.core.ids import SymbolId
from satori.extract.facts import Symbol, unnumbered
from satori.search.exact.exported import exported_as, is_qualified_by
from satori.search.exact.names import SEPARATOR, folded, is_constructor, similar_names
from satori.store.snapshot import Snapshot
from satori.store.tables import title_key

MAX_CANDIDATES = 50
_MAX_SIMILAR = 5
_MAX_NAMES_COMPARED = 5000
_MAX_DOTS_IN_A_HEADING = 8
_MEMBER_KINDS = ("method", "field")


class Located(NamedTuple):
    file: OpenFile
    symbol: Symbol | None  # None stands for the file's top level.

    @property
    def id(self) -> SymbolId:
        return SymbolId(self.file.path, self.symbol.qualified if self.symbol else "")


class _Candidate(NamedTuple):
    path: str
    symbol: Symbol


def find_symbol(files: Files, written: str, file: str = "") -> Located:
    """`file` says where to look for a bare name."""
    if is_request(written) and not files.is_file(written):
        return _route(files, written, file)
    target = parse_target(written, files.is_file)
    if isinstance(target, SymbolId):
        try:
            opened = files.open(target.file)
            return _in_file(files, opened, target.qualified) if target.qualified else Located(opened, None)
        except Denied:
            if not (target.qualified and target.file.isidentifier()):
                raise
            target = Name(written)  # It is `server::run`, beside a program called `server`.
    if isinstance(target, FileLine):
        opened = files.open(target.file)
        return _in_function(opened, target) or _at_line(opened, target.line)
    if file or not files.is_folder:
        return _in_file(files, files.open(file), target.text.removesuffix("()"))
    return _in_repository(files, target.text)


def _route(files: Files, written: str, file: str) -> Located:
    """Find the route that a method and a path, or a URL, fit best."""
    meant = routes_meant(files.view(), written)
    within = files.path_from_root(file) if file else files.place.within
    meant = [each for each in meant if f"{each.file}/".startswith(f"{within}/")] or meant
    found = [
        _in_file(files, files.open(os.path.join(files.place.root, each.file)), each.qualified)
        for each in meant[: MAX_CANDIDATES + 1]
    ]
    if len(found) == 1:
        return found[0]
    if not found:
        call = files.place.call("search_codebase", query="kind:route")
        raise _unknown(f"No route that Satori knows serves {written}. List the routes with {call}", call, [])
    path, symbol = _only(written, [_Candidate(each.file.path, each.symbol) for each in found if each.symbol])
    return Located(files.open(os.path.join(files.place.root, path)), symbol)


def _in_function(file: OpenFile, frame: FileLine) -> Located | None:
    """Find the function of a frame's name that is nearest to its line, and of those around it the innermost."""
    named = [symbol for symbol in file.symbols if symbol.name == frame.function]
    named = [symbol for symbol in named if not symbol.prototype] or named

    def distance(symbol: Symbol) -> int:
        return max(0, symbol.lead_line - frame.line, frame.line - symbol.end_line)

    return Located(file, min(reversed(named), key=distance)) if named else None


def _at_line(file: OpenFile, line: int) -> Located:
    around = [symbol for symbol in file.symbols if symbol.lead_line <= line <= symbol.end_line]
    total = len(file.lines)
    if not 1 <= line <= total:
        raise NotFound(f"{file.path} has {total} lines, so no line {line}. Give one within it.")
    if not around:
        return Located(file, None)
    innermost = around[-1]
    if line < innermost.start_line:  # It is in the comment above, which is then wanted too.
        innermost = replace(innermost, start_line=innermost.lead_line)
    return Located(file, innermost)


def _in_file(files: Files, file: OpenFile, name: str) -> Located:
    found = [symbol for symbol in file.symbols if symbol.qualified == name]
    found = found or [symbol for symbol in file.symbols if _means(name, symbol)]
    if found:
        return Located(file, _only(name, [_Candidate(file.path, symbol) for symbol in found]).symbol)
    by_name = {symbol.qualified: symbol for symbol in file.symbols[:_MAX_NAMES_COMPARED]}
    close = difflib.get_close_matches(name[:200], by_name, _MAX_SIMILAR, 0.5)
    similar = [_Candidate(file.path, by_name[each]) for each in close]
    call = files.place.call("file_outline", file=file.path)
    raise _unknown(f"{file.path} defines no {name}. See what it has with {call}", call, similar)


def _in_repository(files: Files, written: str) -> Located:
    name = written.removesuffix("()")
    snapshot = files.view().snapshot
    named = _named_like(snapshot, name)
    if meant := _meant(files.view(), name, named):
        opened = files.open(os.path.join(files.place.root, meant.file))
        return _in_file(files, opened, meant.qualified) if meant.qualified else Located(opened, None)
    if not files.is_file(written) and (titled := _titled(snapshot, written, files.place.within)):
        path, symbol = _only(written, titled)
        return _in_file(files, files.open(os.path.join(files.place.root, path)), symbol.qualified)
    if files.is_file(written) or "/" in written:
        return Located(files.open(written), None)
    similar = named or _named_nearly(snapshot, name)
    call = files.place.call("search_codebase", query=name)
    raise _unknown(f"No symbol is called {name} in the index. Look for it with {call}", call, similar[:_MAX_SIMILAR])


def _named_like(snapshot: Snapshot, name: str) -> list[_Candidate]:
    """Return the symbols whose own name is the last part of this one, code before tests."""
    bare = unnumbered(name)
    words = bare.split(".")  # A heading's own name can hold dots.
    tails = {SEPARATOR.split(bare)[-1], *(".".join(words[-size:]) for size in range(1, _MAX_DOTS_IN_A_HEADING + 1))}
    rows = np.unique(np.concatenate([snapshot.symbols_named(tail) for tail in tails]))
    files = snapshot.symbol_files(rows).tolist()
    order = sorted(zip(snapshot.files["role"][files], map(snapshot.path, files), rows.tolist(), strict=True))
    return [_Candidate(path, snapshot.symbol(row)) for _, path, row in order]


def _titled(snapshot: Snapshot, title: str, within: str) -> list[_Candidate]:
    """Return the test blocks that have this title, which may follow those of the blocks around them."""
    words = title.split(".")
    keys = {title_key(".".join(words[-size:])) for size in range(1, _MAX_DOTS_IN_A_HEADING + 1)}
    rows = np.unique(np.concatenate([snapshot.symbols_keyed(key) for key in keys]))
    paths = map(snapshot.path, snapshot.symbol_files(rows))
    found = [_Candidate(path, snapshot.symbol(row)) for path, row in zip(paths, rows, strict=True)]
    return _nearby([each for each in sorted(found, key=lambda each: each.path) if _means(title, each.symbol)], within)


def _named_nearly(snapshot: Snapshot, name: str) -> list[_Candidate]:
    last = SEPARATOR.split(unnumbered(name))[-1]
    rows = np.array([row for near in similar_names(snapshot, last) for row in snapshot.symbols_named(near)[:2]], int)
    paths = map(snapshot.path, snapshot.symbol_files(rows))
    return [_Candidate(path, snapshot.symbol(row)) for path, row in zip(paths, rows, strict=True)]


def _meant(repo: RepoView, name: str, named: list[_Candidate]) -> SymbolId | None:
    """Choose among those that the whole name fits. Code comes before headings, and the request's folder first."""
    fitting = [each for each in named if _means(name, each.symbol)]
    found = [each for each in fitting if each.symbol.kind != "section"]
    parts = SEPARATOR.split(name)
    names_a_member = any(each.symbol.kind in _MEMBER_KINDS for each in found)
    if len(parts) > 1 and not names_a_member and unnumbered(name) == name:
        exported = exported_as(repo.snapshot, repo.name, repo.place.within, parts)
        if len(exported) == 1:
            return exported[0]
        found = _candidates(repo.snapshot, exported) or found
    if len(parts) > 1 and not found:
        found = _under_path(repo, name, named)
    found = [each for each in found if each.symbol.kind != "section"] or fitting or found
    if package := repo.place.installed:
        found = [each for each in found if each.path not in package.derived] or found
    return _ids([_only(name, _nearby(found, repo.place.within))])[0] if found else None


def _nearby(found: list[_Candidate], within: str) -> list[_Candidate]:
    """Keep those within the folder, if it has any."""
    return [each for each in found if within and each.path.startswith(f"{within}/")] or found


def _candidates(snapshot: Snapshot, ids: list[SymbolId]) -> list[_Candidate]:
    rows = {each.file: snapshot.live_row(each.file) or 0 for each in ids}
    found = (_Candidate(path, symbol) for path, row in rows.items() for symbol in snapshot.symbols_of(row))
    return [each for each in found if SymbolId(each.path, each.symbol.qualified) in ids]


def _under_path(repo: RepoView, name: str, named: list[_Candidate]) -> list[_Candidate]:
    """Keep those whose package, folders, file and holders have the name's qualifiers. A field needs its type's name."""
    *outer, last = SEPARATOR.split(unnumbered(name))
    by_fit: dict[tuple[bool, ...], list[_Candidate]] = defaultdict(list)
    for each in named:
        *holders, _ = unnumbered(each.symbol.qualified).split(".")
        skips_holder = bool(holders) and folded(holders[-1]) != folded(outer[-1])
        if each.symbol.name != last or (skips_holder and each.symbol.kind == "field"):
            continue
        fits = is_qualified_by(repo.snapshot, repo.name, SymbolId(each.path, each.symbol.qualified), outer)
        if any(fits):
            by_fit[each.symbol.kind != "section", not skips_holder, fits[0], any(fits[:2]), not holders].append(each)
    return by_fit[max(by_fit)] if by_fit else []


def _means(name: str, symbol: Symbol) -> bool:
    is_numbered = unnumbered(name) != name
    qualified = symbol.qualified if is_numbered else unnumbered(symbol.qualified)
    return f".{qualified}".endswith((f".{name}", f".{SEPARATOR.sub('.', name)}"))


def _only(name: str, found: list[_Candidate]) -> _Candidate:
    """Raise Ambiguous if several are left. A definition stands for its prototypes, and a type for its constructors."""
    defined = {unnumbered(each.symbol.qualified) for each in found if not each.symbol.prototype}
    found = [each for each in found if not each.symbol.prototype or unnumbered(each.symbol.qualified) not in defined]
    found = [each for each in found if not _is_constructor(each.symbol)] or found
    found = [each for each in found if each.symbol.kind != "test"] or found
    if len(found) > 1:
        shown = f"the first {MAX_CANDIDATES}" if len(found) > MAX_CANDIDATES else "these"
        message = f"{len(found)} symbols are called {name}. Repeat the call with the id of one of {shown} as `symbol`."
        offered = found[:MAX_CANDIDATES]
        raise Ambiguous(message, candidates=_ids(offered), choices=_choices(offered))
    return found[0]


def _is_constructor(symbol: Symbol) -> bool:
    return symbol.kind == "method" and is_constructor(symbol.qualified)


def _unknown(message: str, call: NextCall, similar: list[_Candidate]) -> NotFound:
    choices = ["Similar names:", *_choices(similar)] if similar else []
    return NotFound(message, call, candidates=_ids(similar), choices=choices)


def _ids(found: list[_Candidate]) -> list[SymbolId]:
    return [SymbolId(path, symbol.qualified) for path, symbol in found]


def _choices(found: list[_Candidate]) -> list[str]:
    """Word the candidates for a reader."""
    return [
        f"{SymbolId(path, symbol.qualified)}  ({symbol.start_line}: {symbol.signature[:100]})" for path, symbol in found
    ]
