"""Tells the files that a runner can run from the helpers, fixtures and data beside them."""

import re
from functools import cached_property

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.language import Language
from satori.source.filetypes import ROLES, categories

_TEST = ROLES.index("test")
_ANY_LANGUAGE = Language(name="", family="")
_TEST_WORD = re.compile(r"(?<![A-Za-z])(?:test|spec)|Test|Spec|IT$")
_SUPPORT_WORD = re.compile(r"helper|util|setup|support|fixture", re.IGNORECASE)
_CASE_NAME = re.compile(r"test", re.IGNORECASE)


class Suite:
    def __init__(self, files: FileIndex) -> None:
        self._files = files
        self._runnable: dict[ParsedFile, bool] = {}

    @cached_property
    def files(self) -> list[ParsedFile]:
        """Return the files that hold nothing but tests. Where none can be told from a helper, all test code counts."""
        code = list(filter(_may_be_run, self._files.with_role(_TEST)))
        with_runnable = {source.top for source in code if self.is_runnable(source)}
        return [source for source in code if self.is_runnable(source) or source.top not in with_runnable]

    def of_repository(self, top: str) -> list[ParsedFile]:
        return [source for source in self.files if source.top == top]

    def below(self, setup: ParsedFile) -> list[ParsedFile]:
        """Return the test files in a file's folder and below it, in its family of languages."""
        prefix = f"{setup.folder}/" if setup.folder else ""
        own = self.of_repository(setup.top)
        return [source for source in own if source.path.startswith(prefix) and source.family == setup.family]

    def beside(self, source: ParsedFile) -> list[ParsedFile]:
        """Return the test files in a file's own folder."""
        others = filter(None, map(self._files.at, self._files.paths_in(source.folder)))
        return [other for other in others if other.family == source.family and self.is_runnable(other)]

    def runs(self, vertex: Vertex) -> bool:
        """Tell whether running a vertex's file as a test runs that vertex."""
        if vertex.source.role == _TEST:
            return self.is_runnable(vertex.source)
        return vertex.is_test

    def is_runnable(self, source: ParsedFile) -> bool:
        if source not in self._runnable:
            self._runnable[source] = source.role == _TEST and _holds_tests(source)
        return self._runnable[source]


def is_case(vertex: Vertex) -> bool:
    """Tell whether a vertex of a test file is a test or a route of its own, which nothing else calls."""
    if vertex.kind in ("function", "method"):
        return bool(_CASE_NAME.match(vertex.name))
    return vertex.kind in ("test", "route")


def is_fixture_file(source: ParsedFile) -> bool:
    names = source.spec.reach.fixture_files
    return bool(names and re.fullmatch(names, source.path.rpartition("/")[2]))


def _may_be_run(source: ParsedFile) -> bool:
    """Tell whether tests are written in a file's language, as they are not in that of a template or of data."""
    has_own_rules = source.spec.tests != _ANY_LANGUAGE.tests
    return categories()[source.language] == "source" and (source.spec.has_references or has_own_rules)


def _holds_tests(source: ParsedFile) -> bool:
    if is_fixture_file(source):
        return False
    if pattern := source.spec.reach.holds_tests:
        return _has_line(source, pattern)
    stem = source.path.rpartition("/")[2].rpartition(".")[0]
    if _TEST_WORD.search(stem) and not _SUPPORT_WORD.search(stem):
        return True
    defines = source.spec.tests.defines
    return bool(defines and _has_line(source, defines)) or source.find_symbol("main") is not None


def _has_line(source: ParsedFile, start: str) -> bool:
    return bool(re.search(rf"^[ \t]*+(?:{start})".encode(), source.text, re.MULTILINE))
