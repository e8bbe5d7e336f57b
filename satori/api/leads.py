"""Answers from a package although the request names none, if what it asks for is clearly there.

The request is made as it is. If the project has no answer, it is made again with the `package`, and with the name that
the thing has there.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from satori.api.access import locate
from satori.api.actor import Actor
from satori.api.files import files_of
from satori.api.package_names import Lead, NameLeads
from satori.api.package_paths import lead_by_path
from satori.api.replies import Header, OperationFailed, Reply
from satori.api.repos import locate_with
from satori.api.targets import Name, parse_target
from satori.api.workspace import Workspace
from satori.core.errors import Ambiguous, Denied, NotFound
from satori.core.ids import SymbolId
from satori.core.wording import first_few
from satori.extract.facts import unnumbered

R = TypeVar("R", bound=Reply)

_DOTTED = re.compile(r"[a-z]\w*(?:(?:\.|::)\w+)+")


class Leads:
    """The ways into a package for one request, whose `symbol` or `file` is `written`."""

    def __init__(self, workspace: Workspace, actor: Actor, path: str, package: str, written: str) -> None:
        self._workspace = workspace
        self._actor = actor
        self._path = path
        self._package = package
        self._written = written

    def answer(self, ask: Callable[[str, str], R], id_of: Callable[[R], SymbolId] | None, by_name: bool = True) -> R:
        """`ask` takes the `package` and the symbol or file. `id_of` says what a reply is about, if that is a symbol."""
        if self._package:
            return self._within_package(ask) if by_name else ask(self._package, self._written)
        try:
            reply = ask("", self._written)
        except (OperationFailed, Denied) as failed:
            error = failed.error if isinstance(failed, OperationFailed) else failed
            if isinstance(error, Ambiguous) and by_name:
                lead = self._past_namesakes(error.fields.get("candidates", []))
            else:
                lead = self._of_missing(by_name) if isinstance(error, NotFound | Denied) else None
            if lead is None:
                raise
            return _followed(ask, lead)
        lead = self._past_namesakes([id_of(reply)]) if id_of and by_name else None
        return _followed(ask, lead) if lead else reply

    @contextmanager
    def offering(self, tool: str, **arguments: object) -> Iterator[None]:
        """If the project lacks a symbol that is a library's, say so, and offer the same question within that."""
        try:
            yield
        except OperationFailed as failed:
            place = failed.header.place
            if place and not place.package and isinstance(failed.error, NotFound) and (lead := self._of_import()):
                call = place.call(tool, symbol=lead.target, **arguments, package=lead.package)
                message = f"{self._written} is in the package {lead.package}. find_references lists uses here."
                failed.error = NotFound(f"{message} To ask within the package: {call}", call)
            raise

    def _of_import(self) -> Lead | None:
        with suppress(OperationFailed), self._header() as header:
            names = self._names(header)
            if self._is_name(header) and names.is_imported(self._written):
                return names.from_project(self._written)
        return None

    def _within_package(self, ask: Callable[[str, str], R]) -> R:
        """Prefer where the package's exports lead to whatever else in it has that name."""
        with locate_with(self._actor, self._path, (), package=self._package) as header:
            names = self._names(header)
            lead = names.within_package(self._written) if self._is_name(header) else None
        if lead:
            return _followed(ask, lead)
        try:
            return ask(self._package, self._written)
        except OperationFailed as failed:
            if isinstance(failed.error, NotFound) and names.failure:
                failed.error = names.failure
            raise

    def _of_missing(self, by_name: bool) -> Lead | None:
        try:
            header = self._header()
        except Denied:  # The session has no project, as when it starts in the home folder.
            return None
        with header:
            lead = lead_by_path(self._workspace, self._actor, header, self._written)
            if lead or not (by_name and self._is_name(header)):
                return lead
            return self._names(header).from_project(self._written)

    def _past_namesakes(self, found: list[SymbolId]) -> Lead | None:
        """`requests.get` is the library's if the project imports that, though `shop/requests/views.py` has a `get`."""
        if not _DOTTED.fullmatch(self._written) or not all(isinstance(each, SymbolId) for each in found):
            return None
        dotted = self._written.replace("::", ".")
        if any(each.file.endswith(dotted) or f".{unnumbered(each.qualified)}".endswith(f".{dotted}") for each in found):
            return None
        with self._header() as header:
            names = self._names(header)
            return names.from_project(self._written) if names.is_imported(self._written) else None

    def _is_name(self, header: Header) -> bool:
        assert header.place
        files = files_of(self._workspace, self._actor, header.place, header)
        return isinstance(parse_target(self._written, files.is_file), Name)

    def _header(self) -> Header:
        return Header(locate(self._actor, self._path))

    def _names(self, header: Header) -> NameLeads:
        return NameLeads(self._workspace, self._actor, header, self._path)


def _followed(ask: Callable[[str, str], R], lead: Lead) -> R:
    reply = ask(lead.package, lead.target)
    if lead.overloads:
        others = first_few([str(each) for each in lead.overloads])
        reply.header.warn("OVERLOADED", f"This is the first of its overloads. The others are {others}.")
    return reply
