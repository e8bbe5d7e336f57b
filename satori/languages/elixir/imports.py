"""Finds the module that `alias`, `import` or `use` names."""

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.plain.imports import with_files


def find_import(files: FileIndex, importer: ParsedFile, module: str) -> list[Vertex]:
    named = files.symbols_named(module.rpartition(".")[2])
    return with_files([vertex for vertex in named if vertex.qualified == module], importer)
