"""Finds the file that `require` names, or the class that `use` does."""

import re

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.plain.imports import script_file, with_files

_NAMESPACE = re.compile(rb"^(?:<\?php\s+)?namespace\s+([\w\\]+)", re.MULTILINE)


def find_import(files: FileIndex, importer: ParsedFile, module: str) -> list[Vertex]:
    if module.endswith((".php", ".inc", ".phtml")):
        return script_file(files, importer, module)
    namespace, _, name = module.rpartition(".")
    named = [vertex for vertex in files.symbols_named(name) if vertex.qualified == name]
    return with_files([vertex for vertex in named if _namespace_of(vertex.source) == namespace], importer)


def _namespace_of(source: ParsedFile) -> str:
    found = _NAMESPACE.search(source.text)
    return found[1].decode().replace("\\", ".") if found else ""
