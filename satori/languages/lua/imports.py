"""Finds the file that `require` names."""

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.plain.imports import ANY_FOLDER, LOAD_PATH, files_under, relative_file


def find_import(files: FileIndex, importer: ParsedFile, module: str) -> list[Vertex]:
    path = module.replace(".", "/")
    root = ANY_FOLDER if "." in module else LOAD_PATH
    found = files_under(files, root, f"{path}.lua") or files_under(files, root, f"{path}/init.lua")
    return found or [
        vertex for vertex in relative_file(files, importer, f"{path}.lua") if vertex.source is not importer
    ]
