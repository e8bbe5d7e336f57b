"""Finds the class, the function or the file that a name means. Composer's autoloading decides between namesakes."""

import json
import posixpath
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from satori.extract.expressions import Import, last_name
from satori.extract.uses import CALLEE, CLASS, FUNCTION, TYPE, VALUE, Use
from satori.graph.file_index import Governed
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.resolving.project import ProjectModel, is_within, join, shared_parts
from satori.graph.resolving.values import Module, Values
from satori.languages.php.terms import CLOSURE, NAMESPACE

_MANIFEST = "composer.json"


class Autoload(NamedTuple):
    """One `autoload` or `autoload-dev`, with its paths from the manifest's folder."""

    psr4: list[tuple[str, str]]  # A namespace's prefix and a folder, the longest prefix first.
    psr0: list[tuple[str, str]]
    listed: list[str]  # The files and folders of `files` and `classmap`.
    excluded: list[str]


class PhpProject(ProjectModel):
    def find_module(self, written: str, importer: ParsedFile) -> Values:
        """Find what `require` names. A path whose start is not known must be the end of exactly one file's."""
        if not written.startswith("/") and (near := self.files.at(join(importer.folder, written))):
            return (Module(near.module),)
        ending = posixpath.normpath("/" + written.lstrip("/"))
        named = () if written.startswith(".") else self.files.paths_called(posixpath.basename(ending))
        fitting = [path for path in named if f"/{self.local(path)}".endswith(ending)]
        fitting = [path for path in fitting if is_within(importer.path, path[: -len(ending)])] or fitting
        source = self.files.at(fitting[0]) if len(fitting) == 1 else None
        return (Module(source.module),) if source else ()

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        named = (vertex.name for vertex in declared_in(source))
        return (*super().import_names(source), *named)

    def declarations(self, qualified: str, space: int) -> list[Vertex]:
        """Return every class, function or constant that has a full name. Only a constant's case matters."""
        namespace, _, name = qualified.rpartition("\\")
        found = self.kept(self._named, name.lower()).get((namespace.lower(), space), [])
        return [each for each in found if space != VALUE or each.name == name]

    def _named(self, name: str) -> dict[tuple[str, int], list[Vertex]]:
        found: dict[tuple[str, int], list[Vertex]] = {}
        for vertex in self.files.symbols_like(name):
            if vertex.source.language == "php" and vertex.name.lower() == name and (place := place_of(vertex)):
                found.setdefault((place[0].lower(), place[1]), []).append(vertex)
        return found

    def chosen(self, namesakes: list[Vertex], qualified: str, user: ParsedFile) -> list[Vertex]:
        """Choose what a file loads: its own, what it requires, or what the nearest autoloader that has one finds."""
        for paths in self._ways_to_load(namesakes, qualified, user):
            if found := [each for each in namesakes if each.source.path in paths]:
                return found
        return []

    def _ways_to_load(self, namesakes: list[Vertex], qualified: str, user: ParsedFile) -> Iterator[list[str]]:
        yield [user.path]
        required = (site.expression for site in user.sites(Use.IMPORT))
        modules = (each for path in required if type(path) is Import for each in self.find_module(path.module, user))
        yield [each.of.source.path for each in modules if isinstance(each, Module)]
        paths = [each.source.path for each in namesakes]
        own = [folder for folder in self.folders_above(user.folder) if self.files.at(join(folder, _MANIFEST))]
        for folder in own:
            yield from self._loaded_from(folder, 2, qualified, paths)
        # Another package is a dependency, whose `autoload-dev` does not count.
        others = (source.folder for source in self.files_called(_MANIFEST) if source.folder not in own)
        yield [path for folder in others for found in self._loaded_from(folder, 1, qualified, paths) for path in found]

    def _loaded_from(self, folder: str, sections: int, qualified: str, paths: list[str]) -> Iterator[list[str]]:
        """Try the first sections of a folder's manifest. One that is broken might load any of the files."""
        autoloads = self.kept(self._autoloads, folder)
        if autoloads is None:
            yield paths
        for autoload in (autoloads or [])[:sections]:
            yield from _loaded(autoload, folder, qualified, paths)

    def _autoloads(self, folder: str) -> list[Autoload] | None:
        manifest = self.files.at(join(folder, _MANIFEST))
        governed = Governed("php", folder and f"{folder}/")
        return self.parse(manifest, _read_manifest, governed) if manifest else []


def nearest(namesakes: list[Vertex], user: ParsedFile) -> list[Vertex]:
    """Return those whose paths have most in common with a file's."""
    shared = [shared_parts(each.source.path, user.path) for each in namesakes]
    return [each for each, count in zip(namesakes, shared, strict=True) if count == max(shared)]


def namespace_at(source: ParsedFile, at: int) -> str:
    declared = source.module.scope.names.get(NAMESPACE, ())
    return next((last_name(each.value) for each in declared if each.start <= at < each.end), "")


def qualified_name(of: Definition) -> str:
    return f"{namespace_at(of.source, of.scope.start)}\\{of.scope.name}".lstrip("\\")


def place_of(vertex: Vertex) -> tuple[str, int] | None:
    """Return the namespace and the space of a symbol that is no member. Its being nested makes no difference."""
    own, source = vertex.definition, vertex.source
    if own and own.scope.kind == CLASS:
        return namespace_at(source, own.scope.start), TYPE
    if own and own.scope.kind == FUNCTION:
        is_function = not own.scope.flags & CLOSURE and own.parent is not None and own.parent.scope.kind != CLASS
        return (namespace_at(source, own.scope.start), CALLEE) if is_function else None
    if vertex.kind != "constant" or source.parent_of(vertex.symbol) >= 0:
        return None
    if "define" in vertex.facts.signature.partition("(")[0].split("\\"):
        return "", VALUE
    return namespace_at(source, sum(map(len, source.text.splitlines(True)[: vertex.line])) - 1), VALUE


def declared_in(source: ParsedFile) -> list[Vertex]:
    """Return the classes, functions and constants of a file's top level."""
    top = (Vertex(source, symbol) for symbol in range(source.symbol_count) if source.parent_of(symbol) < 0)
    return [vertex for vertex in top if vertex.kind == "constant" or place_of(vertex)]


def _loaded(autoload: Autoload, folder: str, qualified: str, paths: list[str]) -> Iterator[list[str]]:
    """Yield the paths that each rule would load, in the order in which Composer tries them."""

    def is_among(path: str, listed: list[str]) -> bool:
        return any(fnmatchcase(f"{path}/", f"{join(folder, each.lstrip('/'))}/*".lstrip("/")) for each in listed)

    yield [path for path in paths if is_among(path, autoload.listed) and not is_among(path, autoload.excluded)]
    namespace, _, name = qualified.rpartition("\\")
    files = [(home, qualified.removeprefix(start)) for start, home in autoload.psr4 if qualified.startswith(start)]
    legacy = f"{namespace}\\{name.replace('_', '/')}"
    files += [(home, legacy) for start, home in autoload.psr0 if qualified.startswith(start)]
    for home, relative in files:
        if (path := join(folder, home, relative.replace("\\", "/").lstrip("/") + ".php")) in paths:
            yield [path]


def _read_manifest(text: bytes) -> list[Autoload]:
    manifest = _table(json.loads(text))
    return [_read_autoload(_table(manifest.get(key))) for key in ("autoload", "autoload-dev")]


def _read_autoload(section: dict[str, object]) -> Autoload:
    def folders(standard: str) -> list[tuple[str, str]]:
        pairs = [(start, home) for start, homes in _table(section.get(standard)).items() for home in _paths(homes)]
        return sorted(pairs, key=lambda pair: -len(pair[0]))

    listed = _paths(section.get("files")) + _paths(section.get("classmap"))
    return Autoload(folders("psr-4"), folders("psr-0"), listed, _paths(section.get("exclude-from-classmap")))


def _table(value: object) -> dict[str, object]:
    """Take `[]` for an empty object too, since PHP writes one so."""
    if value and not isinstance(value, dict):
        raise ValueError("an object was expected")
    return value if isinstance(value, dict) else {}


def _paths(value: object) -> list[str]:
    listed = [value] if isinstance(value, str) else value or []
    if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
        raise ValueError("paths were expected")
    return listed
