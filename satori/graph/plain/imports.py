"""From an import to the file that it names, by each language's usual layout. No build file is read."""

import posixpath
import re
from collections.abc import Callable

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex

_LOAD_PATH = re.compile(r"(?:.*/)?(?:lib|src|lua|test|spec|\d\.\d)/|")
_SOURCE_FOLDER = re.compile(r"(?:.*/)?[^A-Z/][^/]*/|")  # One with a capital would be part of the module's name.
_ANYWHERE = re.compile(r".*/|")
_VARIABLE_START = re.compile(r".*[$)}][^/]*/|/")
_NAMESPACE = re.compile(rb"^(?:<\?php\s+)?namespace\s+([\w\\]+)", re.MULTILINE)


def find_import(files: FileIndex, importer: ParsedFile, module: str) -> list[Vertex]:
    """Nothing if it is from outside. Of several files, those nearest to the importer."""
    found = _FINDERS.get(importer.language, _relative)(files, importer, module)
    shared = [len(posixpath.commonpath((importer.path, vertex.source.path))) for vertex in found]
    most = max(shared, default=0)
    return [vertex for vertex, length in zip(found, shared, strict=True) if length == most]


def _relative(files: FileIndex, importer: ParsedFile, path: str) -> list[Vertex]:
    source = files.at(posixpath.normpath(posixpath.join(importer.folder, path)))
    return [Vertex(source)] if source else []


def _under(files: FileIndex, root: re.Pattern[str], path: str) -> list[Vertex]:
    named = files.paths_called(posixpath.basename(path))
    fitting = (each for each in named if each.endswith(path) and root.fullmatch(each[: -len(path)]))
    return [Vertex(source) for source in map(files.at, fitting) if source]


def _script(files: FileIndex, importer: ParsedFile, path: str) -> list[Vertex]:
    """It mostly starts with a variable that holds the script's folder, or the project's."""
    if start := _VARIABLE_START.match(path):
        if path.startswith("/") and importer.language == "bash":
            return []
        path = path[start.end() :]
    return _relative(files, importer, path) or _under(files, _ANYWHERE, path.removeprefix("./"))


def _dart(files: FileIndex, importer: ParsedFile, uri: str) -> list[Vertex]:
    if not uri.startswith("package:"):
        return _relative(files, importer, uri)
    package, _, path = uri.removeprefix("package:").partition("/")
    named = re.compile(rf"^name:\s*['\"]?{re.escape(package)}\b".encode(), re.MULTILINE)
    manifests = filter(None, map(files.at, files.paths_called("pubspec.yaml")))
    return [vertex for each in manifests if named.search(each.text) for vertex in _relative(files, each, f"lib/{path}")]


def _elixir(files: FileIndex, importer: ParsedFile, module: str) -> list[Vertex]:
    named = files.symbols_named(module.rpartition(".")[2])
    return _with_files([vertex for vertex in named if vertex.facts.qualified == module], importer)


def _haskell(files: FileIndex, importer: ParsedFile, module: str) -> list[Vertex]:
    path = module.replace(".", "/")
    return _under(files, _SOURCE_FOLDER, f"{path}.hs") or _under(files, _SOURCE_FOLDER, f"{path}.lhs")


def _lua(files: FileIndex, importer: ParsedFile, module: str) -> list[Vertex]:
    path = module.replace(".", "/")
    root = _ANYWHERE if "." in module else _LOAD_PATH
    found = _under(files, root, f"{path}.lua") or _under(files, root, f"{path}/init.lua")
    return found or [vertex for vertex in _relative(files, importer, f"{path}.lua") if vertex.source is not importer]


def _php(files: FileIndex, importer: ParsedFile, module: str) -> list[Vertex]:
    if module.endswith((".php", ".inc", ".phtml")):
        return _script(files, importer, module)
    namespace, _, name = module.rpartition(".")
    named = [vertex for vertex in files.symbols_named(name) if vertex.facts.qualified == name]
    return _with_files([vertex for vertex in named if _namespace_of(vertex.source) == namespace], importer)


def _namespace_of(source: ParsedFile) -> str:
    found = _NAMESPACE.search(source.text)
    return found[1].decode().replace("\\", ".") if found else ""


def _ruby(files: FileIndex, importer: ParsedFile, path: str) -> list[Vertex]:
    path = path.removesuffix(".rb") + ".rb"
    if path.startswith("."):
        return _relative(files, importer, path)
    return _under(files, _LOAD_PATH, path)


def _with_files(symbols: list[Vertex], importer: ParsedFile) -> list[Vertex]:
    own = [symbol for symbol in symbols if symbol.source.language == importer.language]
    return [*own, *(Vertex(symbol.source) for symbol in own)]


_FINDERS: dict[str, Callable[[FileIndex, ParsedFile, str], list[Vertex]]] = {
    "bash": _script,
    "dart": _dart,
    "elixir": _elixir,
    "haskell": _haskell,
    "lua": _lua,
    "php": _php,
    "ruby": _ruby,
}
