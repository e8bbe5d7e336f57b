"""Finds the file of an imported module, by its name."""

import re

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.plain.imports import files_under

_SOURCE_FOLDER = re.compile(r"(?:.*/)?[^A-Z/][^/]*/|")  # One with a capital would be part of the module's name.


def find_import(files: FileIndex, importer: ParsedFile, module: str) -> list[Vertex]:
    path = module.replace(".", "/")
    return files_under(files, _SOURCE_FOLDER, f"{path}.hs") or files_under(files, _SOURCE_FOLDER, f"{path}.lhs")
