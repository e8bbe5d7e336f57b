"""From an import to the file that it names, by each language's usual layout. No build file is read."""

import posixpath
import re
from collections.abc import Callable

from satori.graph.source import Source, Vertex
from satori.graph.sources import Sources

_LOAD_PATH = re.compile(r"(?:.*/)?(?:lib|src|lua|test|spec|\d\.\d)/|")
_SOURCE_FOLDER = re.compile(r"(?:.*/)?[^A-Z/][^/]*/|")  # One with a capital would be part of the module's name.
_ANYWHERE = re.compile(r".*/|")
_VARIABLE_START = re.compile(r".*[$)}][^/]*/|/")
_NAMESPACE = re.compile(rb"^(?:<\?php\s+)?namespace\s+([\w\\]+)", re.MULTILINE)


def find_import(sources: Sources, importer: Source, module: str) -> list[Vertex]:
    """Nothing if it is from outside. Of several files, those nearest to the importer."""
    found = _FINDERS.get(importer.language, _relative)(sources, importer, module)
    shared = [len(posixpath.commonpath((importer.path, vertex.source.path))) for vertex in found]
    most = max(shared, default=0)
    return [vertex for vertex, length in zip(found, shared, strict=True) if length == most]


def _relative(sources: Sources, importer: Source, path: str) -> list[Vertex]:
    source = sources.at(posixpath.normpath(posixpath.join(importer.folder, path)))
    return [Vertex(source)] if source else []


def _under(sources: Sources, root: re.Pattern[str], path: str) -> list[Vertex]:
    named = sources.paths_called(posixpath.basename(path))
    fitting = (each for each in named if each.endswith(path) and root.fullmatch(each[: -len(path)]))
    return [Vertex(source) for source in map(sources.at, fitting) if source]


def _script(sources: Sources, importer: Source, path: str) -> list[Vertex]:
    """It mostly starts with a variable that holds the script's folder, or the project's."""
    if start := _VARIABLE_START.match(path):
        if path.startswith("/") and importer.language == "bash":
            return []
        path = path[start.end() :]
    return _relative(sources, importer, path) or _under(sources, _ANYWHERE, path.removeprefix("./"))


def _dart(sources: Sources, importer: Source, uri: str) -> list[Vertex]:
    if not uri.startswith("package:"):
        return _relative(sources, importer, uri)
    package, _, path = uri.removeprefix("package:").partition("/")
    named = re.compile(rf"^name:\s*['\"]?{re.escape(package)}\b".encode(), re.MULTILINE)
    manifests = filter(None, map(sources.at, sources.paths_called("pubspec.yaml")))
    return [
        vertex for each in manifests if named.search(each.text) for vertex in _relative(sources, each, f"lib/{path}")
    ]


def _elixir(sources: Sources, importer: Source, module: str) -> list[Vertex]:
    named = sources.symbols_named(module.rpartition(".")[2])
    return _with_files([vertex for vertex in named if vertex.facts.qualified == module], importer)


def _haskell(sources: Sources, importer: Source, module: str) -> list[Vertex]:
    path = module.replace(".", "/")
    return _under(sources, _SOURCE_FOLDER, f"{path}.hs") or _under(sources, _SOURCE_FOLDER, f"{path}.lhs")


def _lua(sources: Sources, importer: Source, module: str) -> list[Vertex]:
    path = module.replace(".", "/")
    root = _ANYWHERE if "." in module else _LOAD_PATH
    found = _under(sources, root, f"{path}.lua") or _under(sources, root, f"{path}/init.lua")
    return found or [vertex for vertex in _relative(sources, importer, f"{path}.lua") if vertex.source is not importer]


def _php(sources: Sources, importer: Source, module: str) -> list[Vertex]:
    if module.endswith((".php", ".inc", ".phtml")):
        return _script(sources, importer, module)
    namespace, _, name = module.rpartition(".")
    named = [vertex for vertex in sources.symbols_named(name) if vertex.facts.qualified == name]
    return _with_files([vertex for vertex in named if _namespace_of(vertex.source) == namespace], importer)


def _namespace_of(source: Source) -> str:
    found = _NAMESPACE.search(source.text)
    return found[1].decode().replace("\\", ".") if found else ""


def _ruby(sources: Sources, importer: Source, path: str) -> list[Vertex]:
    path = path.removesuffix(".rb") + ".rb"
    if path.startswith("."):
        return _relative(sources, importer, path)
    return _under(sources, _LOAD_PATH, path)


def _with_files(symbols: list[Vertex], importer: Source) -> list[Vertex]:
    own = [symbol for symbol in symbols if symbol.source.language == importer.language]
    return [*own, *(Vertex(symbol.source) for symbol in own)]


_FINDERS: dict[str, Callable[[Sources, Source, str], list[Vertex]]] = {
    "bash": _script,
    "dart": _dart,
    "elixir": _elixir,
    "haskell": _haskell,
    "lua": _lua,
    "php": _php,
    "ruby": _ruby,
}
