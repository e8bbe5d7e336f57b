"""Finds the file that an import's URI names, in a package of the repository or beside the importer."""

import re

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.plain.imports import relative_file


def find_import(files: FileIndex, importer: ParsedFile, uri: str) -> list[Vertex]:
    if not uri.startswith("package:"):
        return relative_file(files, importer, uri)
    package, _, path = uri.removeprefix("package:").partition("/")
    named = re.compile(rf"^name:\s*['\"]?{re.escape(package)}\b".encode(), re.MULTILINE)
    manifests = filter(None, map(files.at, files.paths_called("pubspec.yaml")))
    return [
        vertex for each in manifests if named.search(each.text) for vertex in relative_file(files, each, f"lib/{path}")
    ]
