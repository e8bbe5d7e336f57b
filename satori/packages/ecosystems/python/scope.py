"""Looks a name up in the environment of one folder, and compares what it finds with what that folder asks for."""

import os

from msgspec.structs import replace

from satori.packages.ecosystems.python import requirements, stdlib
from satori.packages.ecosystems.python.distributions import COMPILED, SOURCE, Distribution, Site, module_of
from satori.packages.ecosystems.python.environments import Environment
from satori.packages.ecosystems.python.requirements import normalised
from satori.packages.parsing import is_within, remarked, upwards
from satori.packages.records import Dependency, Editable, Found, Installed, Project, Tree, Unavailable

_MAX_NAMED = 8  # Of the distributions that share a namespace.


class Scope:
    """A folder with the environment in which its code runs."""

    def __init__(self, project: Project, folder: str, environment: Environment | None, sites: dict[str, Site]) -> None:
        self.environment = environment
        self._project = project
        self._folder = folder
        folders = environment.sites if environment else ()
        sites.update({each: Site(each, project.root) for each in folders if each not in sites})
        self._sites = [sites[each] for each in folders]

    def wanted(self) -> requirements.Wanted:
        return requirements.wanted_by(self._folder, self._project.root)

    def has(self, path: str) -> bool:
        return any(is_within(path, site.folder) for site in self._sites)

    def version_of(self, key: str) -> str:
        for site in self._sites:
            distribution = site.named(key)
            if version := site.identity(distribution)[1] if distribution else site.conda_version(key):
                is_borrowed = self.environment and self.environment.is_borrowed
                return "" if is_borrowed and self._unmet(key, version) else version
        return ""

    def named(self, name: str) -> Found | None:
        if self.environment and name.lower() in stdlib.WHOLE:
            return stdlib.whole(self.environment)
        if found := self.standard(name):
            return found
        for site in self._sites:
            if distribution := site.named(name):
                return self._package(site, distribution)
        return self.imported(name)

    def imported(self, written: str) -> Found | None:
        path = written.replace(".", "/")
        top, slash, rest = path.partition("/")
        return self.standard(top) or self.in_sites(path) or self.in_sites(f"{top}-stubs{slash}{rest}")

    def standard(self, name: str) -> Installed | None:
        return stdlib.module(self.environment, name) if self.environment else None

    def in_sites(self, path: str) -> Found | None:
        top = module_of(path.partition("/")[0])
        for site in self._sites:
            owners = site.providing(path)
            if len(owners) == 1:
                return self._package(site, owners[0])
            if owners:
                return self._one_of(site, owners, path)
            if (files := site.unowned(top)) and self.environment and not self.environment.is_borrowed:
                version = site.conda_version(top) or "unknown"
                return Installed(Dependency(top, version, "python"), (Tree(site.folder, only=tuple(files)),))
        return None

    def explain_absence(self, name: str) -> None:
        """Raise Unavailable if this folder asks for what was not found."""
        wanted = self.wanted()
        top = normalised(module_of(name))
        # An import's name is often not the distribution's, but these spellings cover most.
        for key in (normalised(name), top, f"py{top}", f"python-{top}", f"{top}-py", f"{top}-python"):
            if key not in wanted:
                continue
            if any(site.conda_version(key) for site in self._sites):
                raise Unavailable(f"conda installed {wanted[key][0]}, but it has no Python source of its own.")
            is_own = self.environment and not self.environment.is_borrowed
            where = f"in {self._where()}" if is_own else "and no environment of the project was found"
            raise Unavailable(f"{wanted[key][0]} is not installed {where}. {self._remedy(key)}")

    def _one_of(self, site: Site, owners: list[Distribution], path: str) -> Found:
        """Choose among distributions that have the same module, as `opencv-python` and its headless twin do."""
        is_namespace = "." not in path and not os.path.isfile(f"{site.folder}/{path}/__init__.py")
        if is_namespace and os.path.isdir(f"{site.folder}/{path}"):
            names = ", ".join(site.identity(owner)[0] for owner in owners[:_MAX_NAMED])
            more = f" and {len(owners) - _MAX_NAMED} more" if len(owners) > _MAX_NAMED else ""
            raise Unavailable(f"{path.replace('/', '.')} is shared by {names}{more}. Name one of them.")
        wanted = self.wanted()
        return self._package(site, min(owners, key=lambda owner: (owner.key not in wanted, len(owner.key))))

    def _package(self, site: Site, distribution: Distribution) -> Found:
        name, version = site.identity(distribution)
        dependency = Dependency(name, version, "python")
        if folder := site.source_folder(distribution):
            return Editable(dependency, folder)
        package = self._with_source(site, distribution, Installed(dependency, tuple(site.trees(distribution))))
        is_borrowed = self.environment and self.environment.is_borrowed
        if asked := self._unmet(distribution.key, version):
            mismatch = f"The project asks for {name} {asked}, but {self._where()} has {version}."
            if is_borrowed:
                raise Unavailable(f"{mismatch} {self._remedy(distribution.key)}")
            package = remarked(package, f"{mismatch} {self._remedy(distribution.key)}")
        if is_borrowed:
            package = remarked(package, f"The project has no environment of its own, so this is from {self._where()}.")
        return package

    def _with_source(self, site: Site, distribution: Distribution, package: Installed) -> Installed:
        """Say what is compiled, and add the stubs that describe it."""
        title = f"{package.dependency.name} {package.dependency.version}"
        files = site.files(distribution) or site.tops(distribution)
        compiled = [file for file in files if file.endswith(COMPILED)]
        if not package.parts:
            raise Unavailable(f"{title} installs no modules. It is a program, or only brings in other packages.")
        if not compiled:
            return package
        stubs = [each for top in site.tops(distribution) for each in site.providing(f"{module_of(top)}-stubs")]
        trees = [tree for each in dict.fromkeys(stubs) if each != distribution for tree in site.trees(each)]
        if not trees and not any(file.endswith(SOURCE) or "." not in file for file in files):
            raise Unavailable(
                f"{title} is compiled, and no source was installed with it. To get that, run "
                f"`pip download --no-deps --no-binary :all: {distribution.key}=={package.dependency.version}`."
            )
        example = module_of(compiled[0]).replace("/", ".")
        modules = f"{example} is" if len(compiled) == 1 else f"{example} and {len(compiled) - 1} more modules are"
        return replace(package, parts=(*package.parts, *trees), remark=f"{modules} compiled, and cannot be read.")

    def _unmet(self, key: str, version: str) -> str:
        """Return the versions that the project asks for, if this is not one of them."""
        from packaging.specifiers import SpecifierSet

        for folder in upwards(self._folder):
            if is_within(folder, self._project.root) and (versions := requirements.locked(folder, key)):
                return "" if {version, version.partition("+")[0]} & {*versions} else " or ".join(versions)
        specifier = self.wanted().get(key, ("", ""))[1]
        try:
            return "" if not specifier or SpecifierSet(specifier).contains(version, prereleases=True) else specifier
        except ValueError:
            return ""

    def _where(self) -> str:
        prefix = self.environment.prefix if self.environment else ""
        return prefix.removeprefix(f"{self._project.root}/")

    def _remedy(self, key: str) -> str:
        command = requirements.install_command(self._folder, self._project.root, key)
        folder = os.path.relpath(self._folder, self._project.root)
        return f"Run `{command}`." if folder == "." else f"Run `{command}` in {folder}."
