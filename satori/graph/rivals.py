"""Where several repositories provide one package, as a fork does, nothing tells which of them a third one uses.

Its code is resolved against one. Each edge then holds for the same symbol in the others too, and none is exact.
"""

from collections.abc import Iterator

from satori.extract.facts import NO_SYMBOL
from satori.graph.edges import Confidence
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.resolving.project import shared_parts
from satori.graph.resolving.targets import Resolution, Target, at_most


def is_in_doubt(files: FileIndex, user: ParsedFile, used: ParsedFile) -> bool:
    """Tell whether a file may be using another repository in place of that of the second file."""
    return user.top != used.top and used.top in files.sight_of(user).doubtful


def with_rivals(files: FileIndex, user: ParsedFile, resolution: Resolution) -> Resolution:
    found = []
    for target in resolution.targets:
        if is_in_doubt(files, user, target.vertex.source):
            twins = twins_of(files, user, target.vertex)
            others = (Target(twin, target.confidence, implied=target.implied) for twin in twins)
            found += at_most((target, *others), Confidence.LIKELY)
        else:
            found.append(target)
    return resolution._replace(targets=tuple(found))


def twins_of(files: FileIndex, user: ParsedFile, symbol: Vertex) -> Iterator[Vertex]:
    """Yield what a file would mean in place of a symbol if it used one of the rivals."""
    if user.top != symbol.source.top:
        for top in sorted(files.sight_of(user).rivals.get(symbol.source.top, ())):
            yield from _same_in(files, top, symbol)


def as_seen_by(files: FileIndex, user: ParsedFile, symbol: Vertex) -> Vertex:
    """Return a symbol, or its twin in the rival against which a file is resolved."""
    if user.top == symbol.source.top or symbol.source.top in files.sight_of(user).tops:
        return symbol
    picked = (top for top, others in files.sight_of(user).rivals.items() if symbol.source.top in others)
    return next((twin for top in picked for twin in _same_in(files, top, symbol)), symbol)


def _same_in(files: FileIndex, top: str, symbol: Vertex) -> list[Vertex]:
    """Find a symbol in another repository by its file's name and its own. A fork may have moved the folders above."""

    def backwards(source: ParsedFile) -> str:
        return "/".join(reversed(source.local_path.split("/")))

    paths = files.paths_called(symbol.source.path.rpartition("/")[2])
    found = []
    for source in filter(None, (files.at(path) for path in paths if files.top_of(path) == top)):
        at = NO_SYMBOL if symbol.symbol == NO_SYMBOL else source.find_symbol(symbol.qualified)
        if at is not None:
            found.append(Vertex(source, at))
    if not found and symbol.symbol != NO_SYMBOL:  # It may be in another module, which the package exports.
        named = (each for each in files.only(top).symbols_named(symbol.name) if each.qualified == symbol.qualified)
        found = [each for each in named if each.source.family == symbol.source.family and not each.is_test]
    own = backwards(symbol.source)
    return sorted(found, key=lambda each: (-shared_parts(backwards(each.source), own), len(each.source.path)))[:1]
