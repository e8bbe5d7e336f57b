"""Opens a file for `file_outline` and `read_file`: as it is now, and only if the index admits it."""

import difflib
import functools
import os
from typing import Any

from satori.core.errors import Denied, Invalid, NotFound
from satori.extract.facts import NO_SYMBOL, PROBLEMS, Symbol
from satori.index.roots import is_inside
from satori.source.admission import Admission, Folder
from satori.source.reading import Content, SourceFile, read
from satori.source.reasons import Skip
from satori.tools.call import Call


class OpenFile:
    def __init__(self, call: Call, source: SourceFile, content: Content) -> None:
        self.path, self.language = source.path, source.language
        self._call, self._source, self._content = call, source, content

    @property
    def lines(self) -> list[str]:
        """Take them after `symbols`, which reads the file again if it has to be parsed."""
        return self._content.text.decode().split("\n")[:-1]

    @functools.cached_property
    def symbols(self) -> list[Symbol]:
        call = self._call
        snapshot = call.repository().writer.snapshot
        row = snapshot.live_row(self.path) if snapshot else None
        if snapshot and row is not None and snapshot.files.item("digest", row) == self._content.digest:
            symbols, problem = snapshot.symbols_of(row), snapshot.files.string("problem", row)
        else:
            found = call.session.library.workers.outline(call.root, self._source)
            self._content = _admitted(self.path, Content(found.digest, found.text, found.skip))
            symbols, problem = found.facts.symbols, found.facts.problem
        if problem:
            call.warn("PARSE_INCOMPLETE", f"The outline of {self.path} may lack definitions: {PROBLEMS[problem]}.")
        return symbols

    def describe(self, symbol: Symbol) -> dict[str, Any]:
        parent = None if symbol.parent == NO_SYMBOL else f"{self.path}::{self.symbols[symbol.parent].qualified}"
        return {
            "symbolId": f"{self.path}::{symbol.qualified}",
            "name": symbol.name,
            "kind": symbol.kind,
            "signature": symbol.signature,
            "startLine": symbol.start_line,
            "endLine": symbol.end_line,
            "parent": parent,
        }


def path_from_root(call: Call, file: str, follow_link: bool = True) -> str:
    """Links are resolved first, so that none leads outside the root or around a rule."""
    written = os.path.join(call.root, file)
    if call.session.command_line and os.path.lexists(from_shell := os.path.join(call.session.cwd, file)):
        inside = is_inside(os.path.realpath(from_shell), call.root)
        written = from_shell if inside or not os.path.lexists(written) else written
    folder, name = os.path.split(written)
    keep_name = not follow_link and name not in ("", ".", "..")
    real = os.path.join(os.path.realpath(folder), name) if keep_name else os.path.realpath(written)
    if not is_inside(real, call.root):
        raise Denied(f"{file} leads outside {call.root}. Give a file inside it, or pass another repository as `path`.")
    return real[len(call.root) + 1 :]


def open_file(call: Call, file: str) -> OpenFile:
    """`file` may be empty if the call's `path` is a file."""
    repository = call.repository()
    if repository.writer.snapshot is None and not repository.busy:
        repository.ask()  # The next call is likely a search.
    if not file and os.path.isdir(os.path.join(call.root, call.within)):
        raise Invalid(f"{call.within or call.root} is a folder. Give `file`, from the repository's root.")
    path = path_from_root(call, file) if file else call.within
    verdict = Admission(call.root).explain(path)
    if isinstance(verdict, Skip):
        raise _not_served(path, verdict)
    if isinstance(verdict, Folder):
        raise Invalid(f"{path or call.root} is a folder. Name a file in it, or search it.")
    if verdict is None:
        raise NotFound(f"{path} does not exist in {call.root}. {similar_files(call, path)}")
    content = _admitted(path, read(call.root, verdict))
    if content.encoding:
        call.guessed_encodings[path] = content.encoding
    return OpenFile(call, verdict, content)


def _admitted(path: str, content: Content) -> Content:
    if content.skip:
        raise _not_served(path, Skip(content.skip))
    return content


def _not_served(path: str, skip: Skip) -> Denied:
    return Denied(f"{path} is not indexed, so it is not served: {skip.explain()}.", reason=skip.reason)


def similar_files(call: Call, path: str) -> str:
    snapshot = call.repository().writer.snapshot
    paths, (folder, _, name) = snapshot.paths(snapshot.live_files) if snapshot else [], path.rpartition("/")
    near = [p for p in paths if p.rpartition("/")[2] == name] or [p for p in paths if p.rpartition("/")[0] == folder]
    close = difflib.get_close_matches(path, near[:1000], 3, 0.3)
    return f"Did you mean {' or '.join(close)}?" if close else "Give `file` from the root, as search results print it."


def check_range(start: int | None, end: int | None) -> None:
    if start and end and end < start:
        raise Invalid(f"`endLine` {end} is before `startLine` {start}. Swap them.")


def outline_line(file: OpenFile, symbol: Symbol) -> str:
    """Indented under the definitions around it, with its id where the signature does not make that plain."""
    depth, inner = 0, symbol
    while inner.parent != NO_SYMBOL and _encloses(file.symbols[inner.parent], inner):
        depth, inner = depth + 1, file.symbols[inner.parent]
    around = f"{file.symbols[symbol.parent].qualified}." if depth else ""
    own = symbol.qualified.removeprefix(around)
    plain = own in symbol.signature and symbol.qualified.startswith(around)
    lines = f"{symbol.start_line}-{symbol.end_line}" if symbol.end_line > symbol.start_line else symbol.start_line
    return f"{'  ' * depth}{lines} {symbol.signature}{'' if plain else f'  [{symbol.qualified}]'}"


def _encloses(outer: Symbol, inner: Symbol) -> bool:
    return outer.start_line <= inner.start_line and inner.end_line <= outer.end_line
