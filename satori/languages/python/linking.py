"""Tells which Python packages a repository provides, and which it takes from the others."""

import re
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import basename, dirname

from satori.extract.expressions import Import, Member
from satori.extract.uses import Use
from satori.graph.files import ParsedFile
from satori.graph.linking import Linking, Offer
from satori.graph.resolving.project import join
from satori.graph.resolving.values import Module
from satori.languages.python.layouts import PARSERS, Root
from satori.languages.python.project import SOURCE_FOLDERS, PythonProject
from satori.languages.python.requirements import normalized, required_names

# What many projects call a folder of their own. It is another's only by a declared dependency.
_PRIVATE = frozenset(
    ("app", "src", "test", "tests", "testing", "conftest", "setup", "docs", "examples", "scripts", "migrations", "main")
)
# A project that is named so is meant, too.
_INTERNAL = frozenset(("utils", "util", "config", "settings", "helpers", "constants", "apps", "server", "backend"))
# So is a project that has nothing else.
_COMMON = frozenset(
    ("common", "core", "shared", "lib", "libs", "models", "schemas", "api", "db", "services", "tools", "cli", "data")
)
_BESIDE_A_LIBRARY = _PRIVATE - {"app", "main", "src"} | {"benchmarks"}
_IMPORTED = (
    re.compile(rb"from (\w++)[\w.]*+ ++import\b"),
    re.compile(rb"import (?<!\w import )(\w++(?:[\w. ]*+, *+\w++)*+)"),
)
_EXTENDS_PATH = re.compile(rb"\b(?:extend_path|declare_namespace)\(")


class PythonLinking(Linking):
    """An offer is a regular package or a module, by its dotted name. Several repositories may share a namespace."""

    manifests = ("pyproject.toml", "requirements.txt", "requirements.in", "dev.txt", "base.txt", "Pipfile")

    @cached_property
    def _project(self) -> PythonProject:
        return PythonProject(self.files, self.memo)

    def offers(self) -> Iterable[Offer]:
        found: dict[str, Offer] = {}
        for offer in self._all_offers():
            if offer.name.partition(".")[0] not in sys.stdlib_module_names:
                found.setdefault(offer.name, offer)
        is_alone = len({name.partition(".")[0] for name in found} - _BESIDE_A_LIBRARY) == 1
        is_packaged = bool(self._project.ordinary_homes())
        return [offer._replace(is_alone=is_alone, is_packaged=is_packaged) for offer in found.values()]

    def unoffered(self) -> Iterable[Offer]:
        packages = set(self._packages())
        paths = [path for path in sorted(packages) if dirname(path) not in packages]
        for folder in {join(self._project.root, name) for name in ("", *SOURCE_FOLDERS)} - packages:
            paths += (path[:-3] for path in self.files.paths_in(folder) if path.endswith(".py"))
        return [Offer(basename(path), path) for path in paths if basename(path) not in sys.stdlib_module_names]

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        mentioned = [offer for offer in offered if offer.name.partition(".")[0] in self._imported_words]
        required = required_names(self.files) if mentioned else set()
        declared = [offer for offer in mentioned if _is_declared(offer, required)]
        settled = {offer.name for offer in declared}
        meant = [offer for offer in mentioned if offer.name not in settled and _is_meant(offer, required)]
        return [offer for offer in (*declared, *self._likeliest(meant)) if self.memo.kept(self._lacks, offer.name)]

    def names(self, offered: list[Offer]) -> Iterable[Offer]:
        mentioned = [offer for offer in offered if offer.name.partition(".")[0] in self._imported_words]
        required = required_names(self.files) if mentioned else set()
        unsettled = (offer for offer in mentioned if normalized(offer.name) not in required)
        return [offer for offer in unsettled if self.memo.kept(self._lacks, offer.name)]

    def _likeliest(self, offers: list[Offer]) -> Iterator[Offer]:
        """Of packages with one name, keep those that have the most of what is imported, and then can be installed."""
        by_name: dict[str, list[Offer]] = {}
        for offer in offers:
            by_name.setdefault(offer.name, []).append(offer)
        for rivals in by_name.values():
            fits = {offer: (self._count_modules(offer), offer.is_packaged) for offer in rivals if len(rivals) > 1}
            yield from (offer for offer in rivals if not fits or fits[offer] == max(fits.values()))

    def _count_modules(self, offer: Offer) -> int:
        """Count the modules within another's package that this repository imports."""
        theirs = PythonProject(self.files.only(self.files.top_of(f"{offer.path}/")), self.memo)
        wanted = {each[len(offer.name) + 1 :] for _, names in self._importers(offer.name) for each in names}
        return sum(bool(theirs.submodule(offer.path, each.replace(".", "/"))) for each in wanted if each)

    def _all_offers(self) -> Iterator[Offer]:
        """Go by the build files, and else by the packages at the top and in `src`."""
        own = self._project.root
        for home in self._project.ordinary_homes():
            layouts = self._project.layouts(home)
            published = next((normalized(layout.name) for layout in layouts if layout.name), "")
            for root in self._project.roots(home):
                if root.is_installed:
                    yield from self._in_root(root, published, has_modules=True)
            if published or home == own:
                yield from self._guessed(home, published)
        if not any(self.files.at(join(own, name)) for name in PARSERS):
            yield from self._guessed(own, "")

    def _guessed(self, home: str, published: str) -> Iterator[Offer]:
        name = basename(home) or self.files.root_name
        published = published or normalized(name)
        if self.files.at(join(home, "__init__.py")):
            yield Offer(name, home, published)
        for folder in ("", *SOURCE_FOLDERS):
            root = join(home, folder)
            if not folder or not self.files.at(join(root, "__init__.py")):
                yield from self._in_root(Root(root), published, has_modules=False)

    def _in_root(self, root: Root, published: str, has_modules: bool) -> Iterator[Offer]:
        """Without `has_modules`, a single file counts only if the project is named after it."""
        prefix = f"{root.folder}/" if root.folder else ""
        packages = {path for path in self.memo.kept(self._packages) if f"{path}/".startswith(prefix)}
        paths = [path for path in sorted(packages) if not _is_below(path, packages)]
        folders = {root.folder, *(dirname(path) for path in paths if path != root.folder)} - packages
        if has_modules:
            folders |= self._namespaces(root, packages)
        for folder in sorted(folders):
            modules = (path[:-3] for path in self.files.paths_in(folder) if path.endswith(".py"))
            for path in modules:
                is_meant = has_modules or folder != root.folder or normalized(basename(path)) == published
                if is_meant and basename(path) != "__init__":
                    paths.append(path)
        for path in paths:
            name = ".".join(filter(None, (root.package, *path[len(prefix) :].split("/"))))
            is_in_sources = not has_modules and "." in name and name.partition(".")[0] in SOURCE_FOLDERS
            if all(map(str.isidentifier, name.split("."))) and root.path_of(name) == path and not is_in_sources:
                yield Offer(name, path, published)

    def _packages(self) -> list[str]:
        """Return the folders of the regular packages. One that extends its path is a namespace."""
        fronts = self._project.files_called("__init__.py")
        folders = {source.folder for source in fronts}
        outermost = (source for source in fronts if not source.folder or dirname(source.folder) not in folders)
        return sorted(folders.difference(each.folder for each in outermost if _EXTENDS_PATH.search(each.text)))

    def _namespaces(self, root: Root, packages: set[str]) -> set[str]:
        """Return the folders below a declared root that have modules, and are in no package."""
        prefix = f"{root.folder}/" if root.folder else ""
        folders = {dirname(path) for path in self.memo.kept(self.files.paths_with_suffix, ".py")} - packages
        return {each for each in folders if each.startswith(prefix) and not _is_below(each, packages)}

    @cached_property
    def _imported_words(self) -> dict[str, list[tuple[re.Pattern[bytes], str]]]:
        """Return the words that may start an import, each with the captures that lead to its files."""
        found: dict[str, list[tuple[re.Pattern[bytes], str]]] = {}
        for pattern in _IMPORTED:
            for captured in self.files.captured(pattern, "python"):
                for word in re.findall(r"\w+", captured):
                    found.setdefault(word, []).append((pattern, captured))
        return found

    def _lacks(self, name: str) -> bool:
        """Tell whether some import names a module, or a part of it, that the repository does not have itself."""
        top = name.partition(".")[0]
        importers = self._importers(name)
        return any(not any(self._has(each, source) for each in (top, *wanted)) for source, wanted in importers)

    def _importers(self, name: str) -> Iterator[tuple[ParsedFile, list[str]]]:
        """Yield the files that import a module or parts of it, each with the dotted names of those."""
        for pattern, captured in self._imported_words[name.partition(".")[0]]:
            for source in self.files.capturing(pattern, "python", captured):
                if wanted := [each for each in _imported_by(source) if f"{each}.".startswith(f"{name}.")]:
                    yield source, wanted

    def _has(self, name: str, importer: ParsedFile) -> bool:
        found = self._project.find_module(name, importer)
        return any(isinstance(each, Module) and not _EXTENDS_PATH.search(each.of.source.text) for each in found)


def _is_declared(offer: Offer, required: set[str]) -> bool:
    """A project's tests and scripts are not installed with it."""
    is_installed = offer.published_as in required and offer.name.partition(".")[0] not in _BESIDE_A_LIBRARY
    return is_installed or offer.is_reached_by_path


def _is_meant(offer: Offer, required: set[str]) -> bool:
    """Tell whether an import means an offer on whose project no dependency is declared."""
    top = offer.name.partition(".")[0]
    if top in _PRIVATE:
        return False
    if normalized(top) == offer.published_as:
        return True
    is_from_index = normalized(offer.name) in required
    return top not in _INTERNAL and (offer.is_alone or not (top in _COMMON or is_from_index))


def _is_below(path: str, folders: set[str]) -> bool:
    while path:
        path = dirname(path)
        if path in folders:
            return True
    return False


def _imported_by(source: ParsedFile) -> Iterator[str]:
    """Yield the dotted names of what a file imports."""
    for site in source.sites(Use.IMPORT):
        match site.expression:
            case Import(module):
                yield module
            case Member(Import(module), name):
                yield f"{module}.{name}"
