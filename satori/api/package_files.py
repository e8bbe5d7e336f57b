"""Opens the files of an installed package as they are now. That needs no index."""

import functools
import os
import posixpath
from contextlib import suppress

from satori.api.actor import Actor
from satori.api.files import Files, OpenFile
from satori.api.replies import Header, Place
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import Denied, Invalid, NotFound, NotReady
from satori.core.ids import SymbolId
from satori.extract.facts import unnumbered
from satori.index.failures import WriteFailed
from satori.index.package_indexes import giving
from satori.index.wire import Extracted
from satori.packages.listing import COPY, TEST, source_file
from satori.source.reading import Content, SourceFile
from satori.source.reasons import REASONS, Skip
from satori.store.snapshot import Snapshot

_SERVED_THOUGH_NOT_INDEXED = (COPY, TEST, "profile")
_LOADING_SECONDS = 0.05  # Enough to open a usual index that is stored.


class PackageFiles(Files):
    """Only what the package's listing holds can be opened, so no `file` leads anywhere else."""

    def __init__(self, workspace: Workspace, actor: Actor, place: Place, header: Header, view: RepoView | None) -> None:
        super().__init__(workspace, actor, place, header, view)
        assert place.installed
        self._listing = place.installed
        self.is_file = self._is_listed

    @property
    def is_folder(self) -> bool:
        return True

    def view(self) -> RepoView:
        """Finding a symbol by its name seldom needs references, so a first build may leave them for later."""
        if self.last_view is None:
            self.last_view = self._workspace.view_one(self._actor, self.place, self._header, for_search=True)
        return self.last_view

    def path_from_root(self, file: str, follow_link: bool = True) -> str:
        """Take a file by its name in the package, by where it is on disk, or by an end that no other file has."""
        listing = self._listing
        path = posixpath.normpath(file.removeprefix(f"{self.place.root}/"))
        if path in listing.members or path in listing.left_out:
            return path
        if on_disk := self._names_by_place.get(os.path.realpath(os.path.join(self.place.root, file))):
            return on_disk
        ending = [each for each in listing.members if each.endswith(f"/{path}")]
        shortest = min(ending, key=len, default=path)
        is_below_own_folder = all(each.startswith(shortest.removesuffix(path)) for each in listing.members)
        return shortest if len(ending) == 1 or is_below_own_folder else path

    def open(self, file: str) -> OpenFile:
        listing = self._listing
        if not file:
            raise Invalid(f"Give the `file` or the `symbol` to read. {listing.naming}")
        path = self.path_from_root(file)
        skip = listing.left_out.get(path)
        if skip and skip.reason not in _SERVED_THOUGH_NOT_INDEXED:
            raise self._not_served(path, skip)
        if path not in listing.members:
            if any(each.startswith(f"{path}/") for each in listing.members):
                raise Invalid(f"{path} is a folder. Name a file in it, or search it with path:{path}.")
            raise NotFound(f"{listing.name} has no source file {file}. {self.suggest(path)}")
        source = source_file(path)
        content = self.read(source)
        if content.skip:
            raise self._not_served(path, Skip(content.skip))
        return OpenFile(self, source, content)

    def read(self, file: SourceFile) -> Content:
        content = self._listing.content(file.path)
        if content.encoding:
            self.guessed_encodings[file.path] = content.encoding
        return content

    def as_indexed(self, symbol_id: SymbolId) -> SymbolId:
        """A duplicate's symbol is that of its original, as when a traceback names the built file."""
        path = self._listing.originals.get(symbol_id.file, symbol_id.file)
        snapshot = self.view().snapshot
        row = snapshot.live_row(path)
        names = ["", *(symbol.qualified for symbol in snapshot.symbols_of(row))] if row is not None else []
        for qualified in (symbol_id.qualified, unnumbered(symbol_id.qualified)):
            if qualified in names:
                return SymbolId(path, qualified)
        call = self.place.call("read_file", symbol=symbol_id)
        raise Invalid(f"{symbol_id.file} is not indexed, so it is not in the graph. Read it with {call}", call)

    def _is_listed(self, file: str) -> bool:
        path = self.path_from_root(file)
        return path in self._listing.members or path in self._listing.left_out

    @functools.cached_property
    def _names_by_place(self) -> dict[str, str]:
        return {member.path: path for path, member in self._listing.members.items() if not member.entry}

    def _snapshot_at_hand(self) -> Snapshot | None:
        """Start the index for the calls to come. Until it is there, each file is parsed when it is asked for."""
        if self.last_view:
            return self.last_view.snapshot
        with suppress(NotReady, WriteFailed):
            return self._workspace.package_snapshot(self._actor, self._listing, _LOADING_SECONDS, for_search=True)
        return None

    def _known_paths(self) -> list[str]:
        return list(self._listing.members)

    def _how_files_are_named(self) -> str:
        return self._listing.naming

    def _parse(self, file: SourceFile) -> Extracted:
        return self._workspace.indexer.workers.outline("", file, giving(self._listing))

    def _not_served(self, path: str, skip: Skip) -> Denied:
        cause = "it is over the limit for one file" if skip.reason == "too_large" else REASONS[skip.reason][0]
        return Denied(f"{path} is not served: {cause}. Search the package for its other files.", reason=skip.reason)
