"""Finds the script that `source` names."""

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.plain.imports import script_file


def find_import(sources: FileIndex, importer: ParsedFile, path: str) -> list[Vertex]:
    """Find a script. An absolute path is outside the repository."""
    is_absolute = path.startswith("/")
    return [] if is_absolute else script_file(sources, importer, path)
