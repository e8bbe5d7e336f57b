"""Keeps a change to its own repository and to those that depend on it, where a snapshot holds several."""

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex


def can_depend(files: FileIndex, tail: Vertex, head: Vertex) -> bool:
    """Tell whether a change to `head` can reach `tail`. Any repository can send a request to a route.

    A library does not depend on a service that overrides its method, and so neither do the library's other users.
    """
    return head.kind == "route" or files.can_refer(tail.source, head.source)


def own_path(source: ParsedFile) -> str:
    """Return a file's path from the top of its repository."""
    return source.path[len(source.top) :]
