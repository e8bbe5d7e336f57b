"""Tells which npm packages a repository provides, and which it takes from the others."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from satori.graph.linking import Linking, Offer
from satori.languages.javascript.project import JavaScriptProject
from satori.languages.javascript.specifiers import versions
from satori.languages.javascript.specifiers.formats import split_package
from satori.languages.javascript.specifiers.packages import Packages, published_name

_IMPORTED = tuple(
    re.compile(start + rb"""\s*+\(?\s*+["']([\w@][^"'\s]*+)["']""") for start in (b"from", b"require", b"import")
)
_FROM_REGISTRY = re.compile(r"(?:npm:|catalog:)|[^:/]*+\Z")
# What a project may well call itself, and also a folder that its bundler lets it import by name.
_COMMON = frozenset(("app", "src", "lib", "api", "web", "client", "server", "frontend", "backend", "config", "utils"))


class JavaScriptLinking(Linking):
    manifests = ("package.json", "tsconfig.json", "jsconfig.json", "tsconfig.base.json", "pnpm-workspace.yaml")

    @cached_property
    def _packages(self) -> Packages:
        return Packages(self.files, self.memo)

    def offers(self) -> Iterable[Offer]:
        for folder in sorted(self._packages.folders(), key=lambda folder: folder.count("/")):
            manifest = self._packages.manifest(folder)
            name = manifest.get("name")
            if isinstance(name, str) and name and self._packages.is_no_test_data(folder):
                is_published = name.startswith("@") or not manifest.get("private")
                yield Offer(name, folder, name if is_published else "")

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        declared: dict[str, list[str]] = {}
        for name, wanted in self._declared():
            declared.setdefault(name, []).append(wanted)
        for offer in offered:
            if offer.name in declared:
                if any(self._is_meant(offer, wanted) for wanted in declared[offer.name]):
                    yield offer
            elif offer.published_as and offer.name not in _COMMON and self._imports(offer.name):
                yield offer

    def names(self, offered: list[Offer]) -> Iterable[Offer]:
        declared = {name for name, _ in self._declared()}
        imported = (offer for offer in offered if offer.name in self._specifiers)
        return [offer for offer in imported if offer.name in declared or self._imports(offer.name)]

    def _is_meant(self, offer: Offer, wanted: str) -> bool:
        """A private package, or one of a common name, may only be the namesake of one in the registry.

        Any other is meant whatever its version, since a library's checkout is often ahead of its users.
        """
        if not _FROM_REGISTRY.match(wanted) or (offer.published_as and offer.name not in _COMMON):
            return True
        manifest = Packages(self.files.only(self.files.top_of(f"{offer.path}/")), self.memo).manifest(offer.path)
        version = versions.lowest(manifest.get("version"))
        return offer.name not in _COMMON if version is None else versions.admits(wanted, version) is not False

    def _declared(self) -> Iterator[tuple[str, str]]:
        """Yield the real name of each dependency that is not one of the repository's own, and what is asked of it."""
        for home in self._packages.folders():
            for name, wanted in self._packages.dependencies(home):
                if self._packages.linked(name, home) is None:
                    yield published_name(name, wanted), wanted

    def _imports(self, name: str) -> bool:
        """Tell whether some import names a package, and leads nowhere in the repository."""
        if self._packages.is_installed(name, self._packages.root):  # It is one of Node's modules, or an alias.
            return False
        for pattern, specifier in self._specifiers.get(name, ()):
            for source in self.files.capturing(pattern, "javascript", specifier):
                found = self._project.found(specifier, source)
                if found.code is None and not found.is_inside:
                    return True
        return False

    @cached_property
    def _project(self) -> JavaScriptProject:
        return JavaScriptProject(self.files, self.memo)

    @cached_property
    def _specifiers(self) -> dict[str, list[tuple[re.Pattern[bytes], str]]]:
        """Return what the code imports, by the name of the package."""
        found: dict[str, list[tuple[re.Pattern[bytes], str]]] = {}
        for pattern in _IMPORTED:
            for specifier in self.files.captured(pattern, "javascript"):
                found.setdefault(split_package(specifier)[0], []).append((pattern, specifier))
        return found
