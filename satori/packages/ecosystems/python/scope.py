"""Looks a name up in the environment of one folder, and compares what it finds with what that folder asks for."""

import functools
import os
import re
from collections.abc import Iterator

from satori.core.paths import is_inside
from satori.packages.ecosystems.python import requirements, stdlib
from satori.packages.ecosystems.python.distributions import SOURCE, Distribution, Site, module_of
from satori.packages.ecosystems.python.environments import Environment
from satori.packages.ecosystems.python.requirements import normalised
from satori.packages.records import Dependency, Editable, Found, Installed, Project, Tree, Unavailable, with_remark

_EXTENSION = re.compile(r"^[^/]+$|\.(?:cp|abi3|pypy)[^/]*$|\.pyd$")  # Unlike a C library, it can be imported.
_MAX_NAMED = 8  # Of the distributions that a message offers.


class Scope:
    """A folder with the environment in which its code runs."""

    def __init__(self, project: Project, folder: str, environment: Environment | None, sites: dict[str, Site]) -> None:
        self.environment = environment
        self.is_own = bool(environment and not environment.is_borrowed)
        self._project = project
        self.folder = folder
        folders = environment.sites if environment else ()
        sites.update({each: Site(each, project.root) for each in folders if each not in sites})
        self._sites = [sites[each] for each in folders]

    @functools.cached_property
    def wanted(self) -> requirements.Wanted:
        return requirements.wanted_by(self.folder, self._project.root)

    def has(self, path: str) -> bool:
        return any(is_inside(path, site.folder) for site in self._sites)

    def version_of(self, key: str) -> str:
        for site in self._sites:
            distribution = site.named(key)
            if version := site.identity(distribution)[1] if distribution else site.conda_version(key):
                return version if self.is_own or not self._unmet(key, version) else ""
        return ""

    def named(self, name: str) -> Found | None:
        if self.environment and name.lower() in stdlib.WHOLE:
            return stdlib.whole(self.environment)
        if standard := self.standard(name):
            return standard
        for site in self._sites:
            if distribution := site.named(name):
                return self._package(site, distribution)
        found = self.imported(name)
        return found if "." not in name or name == "os.path" or _has_module(found, name) else None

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
            if (files := site.unowned(top)) and self.is_own:
                version = site.conda_version(top) or "unknown"
                return Installed(Dependency(top, version, "python"), (Tree(site.folder, only=tuple(files)),))
        return None

    def asks_for(self, name: str) -> str:
        """Return the direct dependency that a name or an import means, judging by spelling alone."""
        wanted = self.wanted
        top = normalised(module_of(name))
        spellings = (normalised(name), top, f"py{top}", f"python-{top}", f"{top}-py", f"{top}-python")
        return next((key for key in spellings if key in wanted), "")

    def explain_absence(self, name: str) -> None:
        """Raise Unavailable if this folder asks for what was not found."""
        key = self.asks_for(name)
        if not key and not requirements.locked(self.folder, self._project.root, normalised(name)):
            return
        key = key or normalised(name)
        title = self.wanted.get(key, (key,))[0]
        if any(site.conda_version(key) for site in self._sites):
            raise Unavailable(f"conda installed {title}, but it has no Python source of its own.")
        if not any(site.named(key) for site in self._sites):
            where = f" in {self._where()}" if self.is_own else ", and no environment of the project was found"
            raise Unavailable(f"{title} is not installed{where}. {self._remedy(key)}")

    def _one_of(self, site: Site, owners: list[Distribution], path: str) -> Found:
        """Choose among distributions that have the same module, as `opencv-python` and its headless twin do."""
        is_namespace = "." not in path and not os.path.isfile(f"{site.folder}/{path}/__init__.py")
        if is_namespace and os.path.isdir(f"{site.folder}/{path}"):
            names = _some_of([site.identity(owner)[0] for owner in owners])
            raise Unavailable(f"{path.replace('/', '.')} is shared by {names}. Name one of them.")
        wanted = self.wanted
        return self._package(site, min(owners, key=lambda owner: (owner.key not in wanted, len(owner.key))))

    def _package(self, site: Site, distribution: Distribution) -> Found:
        name, version = site.identity(distribution)
        dependency = Dependency(name, version, "python")
        if folder := site.source_folder(distribution):
            return Editable(dependency, folder)
        package: Found = _with_source(site, distribution, dependency)
        if asked := self._unmet(distribution.key, version):
            mismatch = f"The project asks for {name} {asked}, but {self._where()} has {version}."
            if not self.is_own:
                raise Unavailable(f"{mismatch} {self._remedy(distribution.key)}")
            package = with_remark(package, f"{mismatch} {self._remedy(distribution.key)}")
        if not self.is_own:
            package = with_remark(
                package, f"The project has no environment of its own, so this is from {self._where()}."
            )
        return package

    def _unmet(self, key: str, version: str) -> str:
        """Return the versions that the project asks for, if this is not one of them."""
        if versions := requirements.locked(self.folder, self._project.root, key):
            return "" if {version, version.partition("+")[0]} & {*versions} else " or ".join(versions)
        specifier = self.wanted.get(key, ("", ""))[1]
        return specifier if specifier and not _admits(specifier, version) else ""

    def _where(self) -> str:
        prefix = self.environment.prefix if self.environment else ""
        return prefix.removeprefix(f"{self._project.root}/")

    def _remedy(self, key: str) -> str:
        command = requirements.install_command(self.folder, self._project.root, key)
        return self._project.command_in(self.folder, command)


def _some_of(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + more


def _has_module(found: Found | None, name: str) -> bool:
    """Tell `xml.etree`, which is a module, from `socket.io`, which is another ecosystem's package."""
    folders = [part.folder for part in found.parts if isinstance(part, Tree)] if isinstance(found, Installed) else []
    paths = (f"{folder}/{name.replace('.', '/')}{suffix}" for folder in folders for suffix in ("", *SOURCE))
    return isinstance(found, Editable) or any(map(os.path.exists, paths))


def _admits(specifier: str, version: str) -> bool:
    """Tell whether a specifier allows a version. What cannot be compared is given the benefit of the doubt."""
    from packaging.specifiers import SpecifierSet  # It is slow to import.
    from packaging.version import Version

    try:
        return SpecifierSet(specifier).contains(Version(version), prereleases=True)
    except ValueError:
        return True


def _with_source(site: Site, distribution: Distribution, dependency: Dependency) -> Installed:
    """Return a distribution's files, with the stubs of those modules that are compiled."""
    title = f"{dependency.name} {dependency.version}"
    trees = site.trees(distribution)
    if not trees:
        others = _some_of(site.required_by(distribution))
        reason = f"It brings in {others}. Name one of them." if others else "It has only programs or data."
        raise Unavailable(f"{title} installs no modules. {reason}")
    files = site.files(distribution) or site.tops(distribution)
    compiled = [module_of(file) for file in files if file.endswith((".so", ".pyd")) and _EXTENSION.search(file)]
    if compiled:  # mypyc and Cython may leave the source beside what they made of it.
        known = set(files)
        compiled = [each for each in compiled if f"{each}.py" not in known and not each.endswith("__mypyc")]
    if not compiled:
        return Installed(dependency, tuple(trees))
    stubs = list(_stubs_of(site, distribution, compiled))
    if not stubs and not any(file.endswith(SOURCE) or "." not in file for file in files):
        raise Unavailable(
            f"{title} is compiled, and no source was installed with it. To get that, run "
            f"`pip download --no-deps --no-binary :all: {distribution.key}=={dependency.version}`."
        )
    example = min(compiled, key=lambda each: ("/_" in each, len(each))).replace("/", ".")
    modules = f"{example} is" if len(compiled) == 1 else f"{example} and {len(compiled) - 1} more of its modules are"
    return Installed(dependency, (*trees, *stubs), f"{modules} compiled, without source in Python.")


def _stubs_of(site: Site, distribution: Distribution, modules: list[str]) -> Iterator[Tree]:
    """Yield the stubs that a distribution such as `types-lxml` has for some modules."""
    paths = [re.sub(r"^[^/]+", r"\g<0>-stubs", module) for module in modules]
    for top in sorted({path.partition("/")[0] for path in paths}):
        for owner in set(site.providing(top)) - {distribution}:
            candidates = (each for path in paths if is_inside(path, top) for each in (path, f"{path}.pyi"))
            if only := tuple(each for each in candidates if os.path.exists(f"{owner.store}/{each}")):
                yield Tree(owner.store, only=only)
