"""What a repository's layout and build files say: which files an import names, and which imports name a file."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from satori.graph.file_index import FileIndex, Governed
from satori.graph.files import ParsedFile
from satori.graph.resolving.memo import Memo
from satori.graph.resolving.values import EXTERNAL, Package, Values

T = TypeVar("T")


class ProjectModel:
    """The only part of a language that reads build files. It has no engine, so it evaluates no expression."""

    def __init__(self, files: FileIndex, memo: Memo) -> None:
        self.files = files
        self.kept = memo.kept
        self.root = files.top[:-1]  # The repository's own folder. It is empty unless the snapshot holds several.

    def find_module(self, written: str, importer: ParsedFile) -> Values:
        """Return the `Module` or `Package` that an import names.

        It is `Foreign` if it is outside the repository, and nothing if it should be inside and is not.
        """
        return EXTERNAL

    def files_of(self, package: Package) -> Iterable[ParsedFile]:
        """Return the files that importing a package brings in."""
        return ()

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        """Return the keys of the IMPORT references that may name a file."""
        return (source.path.rpartition("/")[2].partition(".")[0],)

    def files_called(self, name: str) -> list[ParsedFile]:
        """Return the files of this name in any folder, such as every `go.mod`."""
        return [source for source in map(self.files.at, self.files.paths_called(name)) if source]

    def folders_above(self, folder: str) -> Iterator[str]:
        """Yield a folder, and each one above it up to the root of its repository."""
        top = self.files.top_of(f"{folder}/")
        for each in upwards(folder):
            yield each
            if len(each) < len(top):
                return

    def local(self, path: str) -> str:
        """Return a path from the root of its repository, so that what lies above that plays no part."""
        return path[len(self.files.top_of(f"{path}/")) :]

    def parse(self, source: ParsedFile, parser: Callable[[bytes], T], governed: Governed) -> T | None:
        """Parse a build file. If it is broken, return None, and have the replies that it bears on say so."""
        try:
            return parser(source.text)
        except (ValueError, RecursionError):
            self.files.broken_project_files[source.path] = governed
            return None


def join(*parts: str) -> str:
    """Join and normalize paths within the repository, whose root is the empty string."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def upwards(path: str, separator: str = "/") -> Iterator[str]:
    """Yield a path or a dotted name, then each shorter one above it, and last the empty string."""
    while path:
        yield path
        path = path.rpartition(separator)[0]
    yield ""


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def shared_parts(path: str, other: str) -> int:
    """Count the leading parts that two paths have in common."""
    return len(set(upwards(path)).intersection(upwards(other))) - 1
