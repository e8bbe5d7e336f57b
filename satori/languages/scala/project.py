"""Finds what packages hold, and which of several definitions of one name a file is compiled with."""

import re
from collections.abc import Iterable

from satori.extract.uses import CLASS, Use
from satori.graph.file_index import Governed
from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving.project import ProjectModel, is_within, join, upwards
from satori.graph.resolving.values import Package
from satori.languages.java.builds.class_path import first_on_class_path
from satori.languages.scala.builds import Module, mill_modules, sbt_modules
from satori.languages.scala.terms import package_key, package_object_key

_BUILDS = {
    "build.sbt": sbt_modules,
    "build.mill": mill_modules,
    "build.mill.scala": mill_modules,
    "build.sc": mill_modules,
    "package.mill": mill_modules,
}
_VERSION = re.compile(r"(?:^|/)(?:scala|src)[-_]([23](?:\.\d+)?)(?:\.x)?([+-]?)/")
_PLATFORM = re.compile(r"(?:^|/)(?:\.|src-)?(jvm|js|native)/")
_TESTS = re.compile(r"(?:^|/)(?:src/(?:test|it)|test/src)/")


class ScalaProject(ProjectModel):
    """A `Package` has its dotted name. A file is in the package that it declares, whatever its folder."""

    def has_package(self, package: str) -> bool:
        """Tell whether a package is the repository's. Java records none above its own, so a root's folder counts."""
        return self.kept(self._has_package, package)

    def _has_package(self, package: str) -> bool:
        if len(self.files.uses_named(package_key(package), Use.EXTENDED)[0]):
            return True
        return bool(self._files_in(package) if "." in package else self.files.folders_called(package))

    def scopes_binding(self, package: str, name: str) -> list[Definition]:
        """Return the scopes of Scala files that give a package a member of this name."""
        return self.kept(self._scopes_binding, name).get(package, [])

    def _scopes_binding(self, name: str) -> dict[str, list[Definition]]:
        found: dict[str, list[Definition]] = {}
        sites = self.files.sites_named(name, Use.EXTENDED)
        for scope in dict.fromkeys(site.where for site in sites if site.source.language == "scala"):
            found.setdefault(scope.scope.extra or "", []).append(scope)
        return found

    def package_objects(self, package: str) -> list[Definition]:
        return self.kept(self._package_objects, package)

    def _package_objects(self, package: str) -> list[Definition]:
        return [site.where for site in self.files.sites_named(package_object_key(package), Use.EXTENDED)]

    def files_of(self, package: Package) -> Iterable[ParsedFile]:
        return self._files_in(package.name)

    def _files_in(self, package: str) -> list[ParsedFile]:
        own = self.files.sites_named(package_key(package), Use.EXTENDED)
        sites = (*own, *self.files.sites_named(package, Use.EXTENDED))
        declaring = (site for site in sites if site.source.family == "java" and site.where.scope.extra == package)
        return list(dict.fromkeys(site.source for site in declaring))

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        """Return the last name of each package, and all that the file defines outside its methods."""
        for of in source.definitions():
            if of.scope.extra is not None or of.parent is None:
                yield (of.scope.extra or "").rpartition(".")[2]
                yield from of.scope.names
            elif of.scope.kind == CLASS:
                yield of.scope.name

    def nearest(self, sources: list[ParsedFile], user: ParsedFile) -> list[ParsedFile]:
        """Choose among files that define one name. Several are left if the user is compiled with each in turn."""
        if len(sources) < 2:
            return sources
        ranks = [self._rank(source, user) for source in sources]
        best = max(ranks)
        left = [source for source, rank in zip(sources, ranks, strict=True) if rank == best]
        return first_on_class_path(self, left, user) if len(left) > 1 else left  # Maven or Gradle may know more.

    def _rank(self, source: ParsedFile, user: ParsedFile) -> tuple[int, ...]:
        seen = self.kept(self._folders_seen_by, user.folder)
        module = self.kept(self._folders_seen_by, source.folder)[:1]
        platforms = {found[1] for each in (source, user) if (found := _PLATFORM.search(each.local_path))}
        return (
            source is user,
            source.top == user.top,
            _share_version(source.local_path, user.local_path),
            module[0] in seen if module else False,
            not _TESTS.search(source.local_path) or bool(_TESTS.search(user.local_path)),
            len(platforms) < 2,
        )

    def _folders_seen_by(self, folder: str) -> list[str]:
        """Return the folder of the module that holds a folder, and then those of all that the module depends on."""
        modules = self.kept(self._modules)
        holding = [name for name, module in modules.items() if is_within(folder, module.folder)]
        found = [max(holding, key=lambda name: len(modules[name].folder))] if holding else []
        for name in found:
            found += [need for need in dict.fromkeys(modules[name].needs) if need in modules and need not in found]
        return [modules[name].folder for name in found]

    def _modules(self) -> dict[str, Module]:
        """Return the modules of every build, under names that start with the build's folder."""
        found = {}
        for name, parser in _BUILDS.items():
            for build in self.files_called(name):
                governed = Governed("java", f"{build.folder}/" if build.folder else "")
                for own, module in (self.parse(build, parser, governed) or {}).items():
                    # A Mill package may also name a module from any folder above.
                    starts = list(upwards(build.folder)) if name == "package.mill" else [build.folder]
                    needs = [_named(start, need) for need in module.needs for start in starts]
                    found[_named(build.folder, own)] = Module(join(build.folder, module.folder), needs)
        return found


def _named(folder: str, module: str) -> str:
    return join(folder, module.replace(".", "/"))


def _share_version(path: str, other: str) -> bool:
    """Tell whether some version of Scala compiles both files. A folder such as `scala-2.13+` stands for a range."""
    (first, last), (other_first, other_last) = _versions(path), _versions(other)
    return first <= other_last and other_first <= last


def _versions(path: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    found = _VERSION.search(path)
    if found is None:
        return (0,), (99,)
    version = tuple(map(int, found[1].split(".")))
    return (0,) if found[2] == "-" else version, (99,) if found[2] == "+" else (*version, 99)
