"""Opens a repository's files as they are now, and only those that the index admits."""

import difflib
import functools
import os

from satori.api.actor import Actor
from satori.api.replies import Header, Place
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import Denied, Invalid, NotFound
from satori.core.ids import SymbolId
from satori.core.paths import is_inside
from satori.extract.facts import PROBLEMS, Symbol
from satori.index.wire import Extracted
from satori.source.admission import Admission, Folder
from satori.source.ids import files_in
from satori.source.reading import Content, SourceFile, read
from satori.source.reasons import Skip
from satori.store.snapshot import Snapshot

_MAX_PATHS_COMPARED = 1000


class Files:
    """The files of one place, for one call. It waits for the index only if `view` is asked for."""

    def __init__(
        self, workspace: Workspace, actor: Actor, place: Place, header: Header, view: RepoView | None = None
    ) -> None:
        self.place = place
        self.last_view = view
        self.guessed_encodings: dict[str, str] = {}  # Of the files that were read.
        self._workspace = workspace
        self._actor = actor
        self._header = header
        self._shell_folder = actor.folders.main if actor.folders.is_shell else None
        folders = [place.root] if self._shell_folder is None else [place.root, self._shell_folder]
        self.is_file = files_in(*folders)

    def view(self) -> RepoView:
        if self.last_view is None:
            self.last_view = self._workspace.view_one(self._actor, self.place, self._header)
        return self.last_view

    def path_from_root(self, file: str, follow_link: bool = True) -> str:
        """Links are resolved first, so that none leads outside the root or around a rule."""
        root = self.place.root
        written = self._from_shell(file) or os.path.join(root, file)
        folder, name = os.path.split(written)
        keeps_name = not follow_link and name not in ("", ".", "..")
        real = os.path.join(os.path.realpath(folder), name) if keeps_name else os.path.realpath(written)
        if not is_inside(real, root):
            raise Denied(f"{file} leads outside {root}. Give a file inside it, or pass another repository as `path`.")
        return real[len(root) + 1 :]

    def open(self, file: str) -> "OpenFile":
        """`file` may be empty if the place is a file."""
        root = self.place.root
        repository = self._workspace.repository(self._actor, self.place)
        if repository.snapshot is None and not repository.busy:
            repository.expect_search()  # The next call is likely one.
            repository.start_sync()
        if not file and self.is_folder:
            raise Invalid(f"{self.place.within or root} is a folder. Give `file`, from the repository's root.")
        path = self.path_from_root(file) if file else self.place.within
        verdict = Admission(root).explain(path)
        if isinstance(verdict, Skip):
            raise self._not_served(path, verdict)
        if isinstance(verdict, Folder):
            raise Invalid(f"{path or root} is a folder. Name a file in it, or search it.")
        if verdict is None:
            raise NotFound(f"{path} does not exist in {root}. {self.suggest(path)}")
        content = self.read(verdict)
        if content.skip:
            raise self._not_served(path, Skip(content.skip))
        return OpenFile(self, verdict, content)

    def read(self, file: SourceFile) -> Content:
        content = read(self.place.root, file)
        if content.encoding:
            self.guessed_encodings[file.path] = content.encoding
        return content

    def outline(self, file: SourceFile, content: Content) -> tuple[list[Symbol], Content]:
        """Return the symbols, and the content that they are of. If the index lacks it, it is read again and parsed."""
        snapshot = self._snapshot_at_hand()
        row = snapshot.live_row(file.path) if snapshot else None
        if snapshot and row is not None and snapshot.files.item("digest", row) == content.digest:
            symbols = snapshot.symbols_of(row)
            problem = snapshot.files.string("problem", row)
        else:
            parsed = self._parse(file)
            if parsed.skip:
                raise self._not_served(file.path, Skip(parsed.skip))
            content = Content(parsed.digest, parsed.text)
            symbols = parsed.facts.symbols
            problem = parsed.facts.problem
        if problem:
            message = f"The outline of {file.path} may lack definitions: {PROBLEMS[problem]}."
            self._header.warn("PARSE_INCOMPLETE", message)
        return symbols, content

    def as_indexed(self, symbol_id: SymbolId) -> SymbolId:
        """Return the id under which the index has a symbol that was found in these files."""
        return symbol_id

    def suggest(self, missing: str) -> str:
        """Return a sentence that names the indexed files with a similar path."""
        paths = self._known_paths()
        folder, name = os.path.split(missing)
        near = [path for path in paths if os.path.basename(path) == name]
        near = near or [path for path in paths if os.path.dirname(path) == folder]
        if close := difflib.get_close_matches(missing, near[:_MAX_PATHS_COMPARED], 3, 0.3):
            return f"Did you mean {' or '.join(close)}?"
        return self._how_files_are_named()

    @property
    def is_folder(self) -> bool:
        return os.path.isdir(os.path.join(self.place.root, self.place.within))

    def _snapshot_at_hand(self) -> Snapshot | None:
        return self._workspace.repository(self._actor, self.place).snapshot

    def _known_paths(self) -> list[str]:
        snapshot = self._snapshot_at_hand()
        return snapshot.paths(snapshot.live_files) if snapshot else []

    def _how_files_are_named(self) -> str:
        return "Give `file` from the root, as search results print it."

    def _parse(self, file: SourceFile) -> Extracted:
        return self._workspace.indexer.workers.outline(self.place.root, file)

    def _not_served(self, path: str, skip: Skip) -> Denied:
        return Denied(f"{path} is not indexed, so it is not served: {skip.explain()}.", reason=skip.reason)

    def _from_shell(self, file: str) -> str | None:
        """Return the file in the shell's folder, unless that is outside the root and the root has one too."""
        if self._shell_folder is None:
            return None
        path = os.path.join(self._shell_folder, file)
        if not os.path.lexists(path):
            return None
        root = self.place.root
        is_meant = is_inside(os.path.realpath(path), root) or not os.path.lexists(os.path.join(root, file))
        return path if is_meant else None


class OpenFile:
    def __init__(self, files: Files, source: SourceFile, content: Content) -> None:
        self.path = source.path
        self.language = source.language
        self._files = files
        self._source = source
        self._content = content

    @property
    def lines(self) -> list[str]:
        """Take them after `symbols`, which reads the file again if it has to be parsed."""
        return self._content.text.decode().split("\n")[:-1]

    @functools.cached_property
    def symbols(self) -> list[Symbol]:
        symbols, self._content = self._files.outline(self._source, self._content)
        return symbols


def files_of(workspace: Workspace, actor: Actor, place: Place, header: Header, view: RepoView | None = None) -> Files:
    """Return the files of a place that may be an installed package."""
    if place.installed:
        from satori.api.package_files import PackageFiles

        return PackageFiles(workspace, actor, place, header, view)
    return Files(workspace, actor, place, header, view)
