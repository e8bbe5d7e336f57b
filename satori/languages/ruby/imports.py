"""Finds the file that `require` or `require_relative` names."""

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.plain.imports import LOAD_PATH, files_under, relative_file


def find_import(files: FileIndex, importer: ParsedFile, path: str) -> list[Vertex]:
    path = path.removesuffix(".rb") + ".rb"
    if path.startswith("."):
        return relative_file(files, importer, path)
    return files_under(files, LOAD_PATH, path)
