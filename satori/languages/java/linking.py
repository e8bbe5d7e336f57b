"""Tells which repositories the code of the JVM takes artifacts or classes from."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from satori.extract.facts import NO_SYMBOL
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile
from satori.graph.linking import Linking, Offer
from satori.graph.resolving.project import ProjectModel, upwards
from satori.languages.java.builds import gradle, maven
from satori.languages.java.builds.class_path import is_in_tests

_PACKAGE = re.compile(rb"package ++([\w.]++)(?=[ \t]*+[;{:\r\n])")
_IMPORT = re.compile(rb"import ++(?:static ++)?(\w++\.[\w.]*+(?:\{[^{}]*+\})?)")
_FULL_NAME = rb"(%s(?<![\w.]%s)(?:\.[a-z_]\w*+)++\.[A-Z]\w*+)(?=[.(<]|::| \w)"  # A literal start makes the scan fast.
_SELECTED = re.compile(r"[{,]\s*+(\w++)")
_PLATFORM = ("java.", "kotlin.", "scala.")


class JvmLinking(Linking):
    """It offers artifacts by their coordinates, and packages. Of a package, each imported class is taken by itself.

    Repositories often share a package, so its name starts with the repository's top, and it has no rival.
    """

    manifests = (maven.POM, *gradle.SETTINGS, *gradle.BUILDS, "build.sbt")

    @cached_property
    def _project(self) -> ProjectModel:
        return ProjectModel(self.files, self.memo)

    def offers(self) -> Iterable[Offer]:
        for coordinates, folder in (*maven.artifacts(self._project), *gradle.artifacts(self._project)):
            yield Offer(coordinates, folder, coordinates)
        for package in sorted(self.files.captured(_PACKAGE, "java")):
            yield Offer(self.files.top + package, self._project.root)

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        required = {*maven.required(self._project), *gradle.required(self._project)}
        declared = [offer for offer in offered if offer.published_as in required]
        yield from declared
        known = {self.files.top, *(self.files.top_of(f"{offer.path}/") for offer in declared)}
        tops_by_package: dict[str, list[str]] = {}
        for offer in offered:
            if not offer.published_as:
                top = self.files.top_of(f"{offer.path}/")
                tops_by_package.setdefault(offer.name.removeprefix(top), []).append(top)
        for imported in (*self._imported(), *self._spelt_out(tops_by_package)) if tops_by_package else ():
            yield from self._providers(imported, tops_by_package, known)

    def _imported(self) -> Iterator[str]:
        """Yield the dotted names that are imported. Those of a wildcard end in a dot."""
        for written in sorted(self.files.captured(_IMPORT, "java")):
            path, _, selected = written.partition("{")
            if not path.startswith(_PLATFORM):
                for name in _SELECTED.findall(f"{{{selected}") or [""]:
                    yield re.sub(r"\._\Z", ".", path + name)

    def _spelt_out(self, packages: Iterable[str]) -> Iterator[str]:
        """Yield the full names of classes that start as one of these packages does. They need no import."""
        for first in sorted({package.partition(".")[0] for package in packages}):
            if not f"{first}.".startswith(_PLATFORM):
                start = re.escape(first.encode())
                yield from sorted(self.files.captured(re.compile(_FULL_NAME % (start, start)), "java"))

    def _providers(self, imported: str, tops_by_package: dict[str, list[str]], known: set[str]) -> list[Offer]:
        """Return an offer for each repository that has an imported class, unless one that is `known` has it too."""
        package = next((each for each in upwards(imported, ".") if each in tops_by_package), "")
        tops = set(tops_by_package.get(package, ())) - known
        name = imported[len(package) + 1 :].partition(".")[0]
        if not tops or any(self.memo.kept(self._has, top, package, name) for top in known):
            return []
        having = (top for top in sorted(tops) if self.memo.kept(self._has, top, package, name))
        return [Offer(f"{package}.{name}", top[:-1]) for top in having]

    def _has(self, top: str, package: str, name: str) -> bool:
        """Tell whether a repository has a package, and in that a name if one is given. Another's tests do not count."""
        sources = self.memo.kept(self._files_in, top, package)
        if not name or not sources:
            return bool(sources)
        named = self.memo.kept(self._index, top).symbols_named(name)
        return any(each.source in sources and _is_top_level(each.source, each.symbol) for each in named)

    def _files_in(self, top: str, package: str) -> set[ParsedFile]:
        sources = self.memo.kept(self._index, top).capturing(_PACKAGE, "java", package)
        return {source for source in sources if top == self.files.top or not is_in_tests(source)}

    def _index(self, top: str) -> FileIndex:
        return self.files.only(top)


def _is_top_level(source: ParsedFile, symbol: int) -> bool:
    parent = source.parent_of(symbol)
    return parent == NO_SYMBOL or source.kind_of(parent) == "module"
