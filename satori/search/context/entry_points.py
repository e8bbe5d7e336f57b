"""Finds where a program starts and where a library is entered, by what manifests declare and by convention."""

import functools
import re
from collections.abc import Callable, Iterator
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from satori.extract.conventions import Manifest
from satori.graph.graph import Graph
from satori.languages import all_conventions, any_language, conventions_of
from satori.search.context.items import ContextItem, clipped, file_item, interleaved, length_of, listed, signature_item
from satori.search.context.subtree import Subtree
from satori.search.exact.names import folded
from satori.search.neighbours import vertex_of_rows

_MANIFEST_LINES = 400
_MOST_OF_A_KIND = 5
_MOST_EXPORTS = 300  # That are looked at. The longest are listed.
_EXPORTS_CHARS = 170

_COMMAND = re.compile(r"""\s*["']?(?!path\b|required-|test\b|doc\b|bench\b)[\w.-]+["']?\s*[=:]\s*\S""")
_PROGRAM_LINES = 2000

# Folders whose code illustrates the project. These are more than a file's role goes by, which also affects search.
_DOCS = re.compile(r"(?i)(?:^|/)[_.]?(?:docs?|docs?[-_]src|documentation|guides?|tutorials?|snippets?)/")
_SAMPLES = re.compile(
    r"(?i)(?:^|/)(?:\w+[-_])?_?(?:docs|website|examples?|samples?|demos?|fixtures?|playground|cookbook)(?:[-_]\w+)?/"
)
_PACKAGE_PATH = re.compile(r"(?<=src/main/).*/")  # `com/example/` is a package.


def entry_points(graph: Graph, subtree: Subtree) -> list[ContextItem]:
    """List the project's own entry points, or else those of its examples and fixtures. Those of docs never count."""

    def is_in(folders: re.Pattern[str], path: str) -> bool:
        return bool(folders.search(_PACKAGE_PATH.sub("", path.removeprefix(subtree.prefix))))

    own = _entry_points(graph, subtree, lambda path: not is_in(_DOCS, path) and not is_in(_SAMPLES, path))
    return own or _entry_points(graph, subtree, lambda path: not is_in(_DOCS, path))


def _entry_points(graph: Graph, subtree: Subtree, counts: Callable[[str], bool]) -> list[ContextItem]:
    """List the entry points, one of each kind first. Within a kind, the shallowest comes first."""
    paths = [path for path, row in subtree.rows.items() if subtree.main[row] and counts(path)]
    paths.sort(key=lambda path: path.count("/"))
    mains = [item for item in _mains(graph, subtree) if counts(item.file)]
    with_main = {item.file for item in mains}
    programs = (path for path in paths if path not in with_main and _is_program(subtree, path))
    kinds = (
        (item for item in _declared(subtree) if counts(item.file)),
        mains,
        _fronts(graph, subtree, [path for path in paths if path not in with_main]),
        (file_item("entry", path, 1, "is run as a program") for path in programs),
    )
    return interleaved([list(islice(kind, _MOST_OF_A_KIND)) for kind in kinds])


class _Patterns(NamedTuple):
    """Holds the conventions of all languages, joined so that each path is matched once."""

    program: re.Pattern[str]
    likely_program: re.Pattern[str]
    front: re.Pattern[str]
    folder_fronts: frozenset[str]
    manifests: dict[str, Manifest]  # Those that can declare an entry point, by name.


@functools.cache
def _patterns() -> _Patterns:
    manifests = (manifest for each in all_conventions() for manifest in each.manifests)
    return _Patterns(
        re.compile(rf"(?:^|/)(?:{any_language(attrgetter('programs'))}|(?:bin|exe)/[^/]+)$"),
        re.compile(rf"(?:^|/){any_language(attrgetter('likely_programs'))}$"),
        re.compile(any_language(attrgetter("fronts"))),
        frozenset(each.folder_front for each in all_conventions() if each.folder_front),
        {manifest.name: manifest for manifest in manifests if manifest.command_list or manifest.entry_line},
    )


def _is_program(subtree: Subtree, path: str) -> bool:
    if _patterns().likely_program.search(path):
        starts = re.compile(conventions_of(path).program_line)
        return any(map(starts.match, subtree.head(subtree.rows[path], _PROGRAM_LINES)))
    return bool(_patterns().program.search(path))


def _declared(subtree: Subtree) -> Iterator[ContextItem]:
    """Yield the lines of manifests that declare a command or an entry file."""
    manifests = _patterns().manifests
    for folder in sorted(subtree.by_folder, key=lambda folder: folder.count("/")):
        for name in sorted(manifests.keys() & subtree.by_folder[folder].keys()):
            if folder != subtree.prefix and not subtree.is_production(subtree.by_folder[folder][name]):
                continue
            opener, alone = manifests[name].command_list, manifests[name].entry_line
            path = folder + name
            in_list = False
            for number, line in enumerate(subtree.head(subtree.rows[path], _MANIFEST_LINES), 1):
                if (in_list and _COMMAND.match(line)) or (alone and re.match(alone, line)):
                    text = clipped(line.strip().rstrip(","), 130)
                    yield file_item("entry", path, number, "declares", text)
                elif not line.lstrip().startswith("#"):
                    in_list = bool(opener and re.match(opener, line.strip()))


def _mains(graph: Graph, subtree: Subtree) -> Iterator[ContextItem]:
    snapshot = subtree.snapshot
    rows = snapshot.symbols_named("main")
    files = snapshot.symbol_files(rows)
    places = zip(files[subtree.main[files]].tolist(), rows[subtree.main[files]].tolist(), strict=True)
    by_path = {snapshot.path(file): (file, row) for file, row in reversed(list(places))}
    for path in sorted(by_path, key=lambda path: (path.count("/"), path)):
        vertex = vertex_of_rows(graph, snapshot, *by_path[path])
        conventions = vertex.source.spec.conventions
        is_static = vertex.kind == "method" and (
            "static" in vertex.facts.signature or not conventions.has_static_keyword
        )
        if (
            vertex.name in ("main", "Main")
            and not (conventions.build_script and path.endswith(conventions.build_script))
            and (vertex.kind == "function" or is_static)
            and not vertex.is_test
        ):
            yield signature_item("entry", vertex, "starts a program")


def _fronts(graph: Graph, subtree: Subtree, paths: list[str]) -> Iterator[ContextItem]:
    """Yield the front files: the outermost ones that gather a package's exports, or that have its name."""
    names = {folded(name) for name in (subtree.name, *re.split(r"[-_.]", subtree.name))}
    patterns = _patterns()
    found: list[str] = []
    for path in paths:
        folder, _, name = path.rpartition("/")
        has_its_name = folded(name.partition(".")[0]) in names and subtree.snapshot.files.item(
            "uses", subtree.rows[path]
        )
        is_folder_front = name in patterns.folder_fronts and path == subtree.prefix + name
        is_front = has_its_name or patterns.front.fullmatch(name) or is_folder_front
        is_inner = any(folder.startswith(outer) and path.count("/") > outer.count("/") for outer in found)
        if is_front and not is_inner and not patterns.program.search(path):
            found.append(path[: -len(name)])
            source = graph.files.open(subtree.rows[path])
            exports = dict(islice(graph.resolver(source).exports(source), _MOST_EXPORTS))
            longest = sorted(exports, key=lambda name: -length_of(exports[name]))
            text = listed([name for name in longest if name != "default"], _EXPORTS_CHARS, 0)
            if len(", ".join(longest)) > _EXPORTS_CHARS:
                text += ", …"
            why = "is the package's front" + (", and exports" if text else "")
            yield file_item("entry", path, 1, why, text)
