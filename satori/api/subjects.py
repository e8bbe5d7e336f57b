"""Finds what the `symbol` of a request for references means. That need not be a symbol of the index."""

import re

from msgspec import Struct

from satori.api.actor import Actor
from satori.api.edges import vertex_of
from satori.api.files import Files, files_of
from satori.api.replies import Header
from satori.api.repos import find_across
from satori.api.symbols import find_symbol
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import Ambiguous, NotFound
from satori.core.ids import SymbolId
from satori.extract.facts import unnumbered
from satori.graph.graph import Graph
from satori.graph.references.subject import Subject, subject_of, subject_within
from satori.languages import load_language

_LAST_NAME = re.compile(r"(?:(.+?)(?:::|\.|#))?([\w$][\w$-]*[?!]?)(?:\(\))?")


class Wanted(Struct):
    """A symbol; a name within one, such as a parameter; or a name alone."""

    symbol_id: SymbolId | None
    name: str = ""
    unknown: NotFound | None = None  # What to raise if the name occurs nowhere.

    def subject(self, graph: Graph) -> Subject:
        if self.symbol_id is None:
            return Subject(self.name)
        symbol = vertex_of(graph, self.symbol_id)
        if not self.name:
            return subject_of(graph, symbol)
        return subject_within(graph, symbol, self.name) or Subject(self.name)


def find_wanted(workspace: Workspace, actor: Actor, header: Header, repo: RepoView, written: str) -> Wanted:
    def symbol_id(name: str) -> SymbolId:
        return find_across(workspace, actor, header, repo, lambda files: _symbol_id(files, name))

    try:
        return Wanted(symbol_id(written))
    except NotFound as unknown:
        parts = _LAST_NAME.fullmatch(written)
        if parts is None:
            raise
        try:
            return Wanted(symbol_id(parts[1]) if parts[1] else None, parts[2], unknown)
        except NotFound:  # It may be `settings.DEBUG`, or a key of a config file.
            files = (files_of(workspace, actor, part.place, header, part) for part in repo.repositories)
            if "/" in written and not any(each.is_file(written.partition("::")[0]) for each in files):
                raise unknown from None
            return Wanted(None, parts[2], unknown)


def _symbol_id(files: Files, written: str) -> SymbolId:
    """A getter and its setter, or a type and a value that share a name in one file, are asked for as one."""
    try:
        return find_symbol(files, written).id
    except Ambiguous as ambiguous:
        candidates: list[SymbolId] = ambiguous.fields["candidates"]
        if len({(each.file, unnumbered(each.qualified)) for each in candidates}) > 1:
            raise
        first = find_symbol(files, str(candidates[0]))
        if load_language(first.file.language).mentions.has_overloads:
            raise
        return first.id
