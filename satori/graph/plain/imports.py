"""From an import to the file that it names, by each language's usual layout. No build file is read."""

import posixpath
import re
from collections.abc import Callable

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex

ImportFinder = Callable[
    [FileIndex, ParsedFile, str], list[Vertex]
]  # Takes the importing file, and the import as written.

LOAD_PATH = re.compile(r"(?:.*/)?(?:lib|src|lua|test|spec|\d\.\d)/|")
ANY_FOLDER = re.compile(r".*/|")
_VARIABLE_START = re.compile(r".*[$)}][^/]*/|/")


def find_import(files: FileIndex, importer: ParsedFile, module: str) -> list[Vertex]:
    """Return what an import names: the nearest of several files, and nothing if it is from outside."""
    load_finder = importer.habits.import_finder
    finder = load_finder() if load_finder else relative_file
    found = finder(files, importer, module)
    shared = [len(posixpath.commonpath((importer.path, vertex.source.path))) for vertex in found]
    most = max(shared, default=0)
    return [vertex for vertex, length in zip(found, shared, strict=True) if length == most]


def relative_file(files: FileIndex, importer: ParsedFile, path: str) -> list[Vertex]:
    source = files.at(posixpath.normpath(posixpath.join(importer.folder, path)))
    return [Vertex(source)] if source else []


def files_under(files: FileIndex, root: re.Pattern[str], path: str) -> list[Vertex]:
    named = files.paths_called(posixpath.basename(path))
    sources = filter(None, (files.at(each) for each in named if each.endswith(path)))
    fitting = (source for source in sources if source.local_path.endswith(path))
    return [Vertex(source) for source in fitting if root.fullmatch(source.local_path[: -len(path)])]


def script_file(files: FileIndex, importer: ParsedFile, path: str) -> list[Vertex]:
    """Find a script by a path that may start with a variable for the script's folder or the project's."""
    if start := _VARIABLE_START.match(path):
        path = path[start.end() :]
    return relative_file(files, importer, path) or files_under(files, ANY_FOLDER, path.removeprefix("./"))


def with_files(symbols: list[Vertex], importer: ParsedFile) -> list[Vertex]:
    own = [symbol for symbol in symbols if symbol.source.language == importer.language]
    return [*own, *(Vertex(symbol.source) for symbol in own)]
