"""Reads a POM as Maven does: with its parents, its properties and the BOMs that it imports."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from satori.core.paths import is_inside
from satori.graph.resolving.xml_files import parse_xml
from satori.languages.java.builds.maven import POM, pom_of
from satori.packages.ecosystems.maven.repositories import Key, Repositories
from satori.packages.manifests import Reads
from satori.packages.paths import resolved
from satori.packages.withheld import may_read

_MAX_NESTING = 30  # Of parents, and of BOMs that import BOMs. Real ones reach about six.
_BY_DEFAULT = "profiles/profile/activation[activeByDefault='true']/.."


class Declared(NamedTuple):
    key: Key
    version: str  # As it is written, so it may be a range or be missing.
    scope: str = ""
    is_optional: bool = False
    excluded: frozenset[Key] = frozenset()
    varies: bool = False  # A profile may change its version.


class Poms:
    """Reads the POMs of one project and of what it depends on, each once."""

    def __init__(self, reads: Reads, repositories: Repositories, root: str) -> None:
        self._reads = reads
        self._repositories = repositories
        self._root = root
        self._elements: dict[str, Element | None] = {}
        self._released: dict[tuple[Key, str], Model | None] = {}
        self.own: dict[Key, Model] = {}  # The project's modules.
        self.importing: list[Model] = []  # Those whose BOMs are being read.

    def at(self, path: str) -> "Model | None":
        lineage: list[Element] = []
        following: str | None = path
        while following and len(lineage) < _MAX_NESTING and (element := self._element(following)) is not None:
            lineage.append(element)
            following = self._parent(following, element)
        return Model(self, os.path.dirname(path), lineage) if lineage else None

    def of(self, key: Key, version: str) -> "Model | None":
        own = self.own.get(key)
        if own and own.version == version:
            return own
        if (key, version) not in self._released:
            path = self._repositories.file(self._reads, key, version, ".pom")
            self._released[key, version] = self.at(path) if path else None
        return self._released[key, version]

    def _parent(self, path: str, element: Element) -> str | None:
        """Find the parent at its relative path, within the project or right above it, or else among the releases."""
        parent = element.find("parent")
        if parent is None:
            return None
        group, artifact, version = (parent.findtext(tag, "").strip() for tag in ("groupId", "artifactId", "version"))
        folder = os.path.dirname(path)
        beside = resolved(folder, parent.findtext("relativePath", "..").strip())
        beside = beside if beside.endswith(".xml") else f"{beside}/{POM}"
        may_be_parent = beside != path and not path.endswith(".pom")
        above = self._element(beside) if may_be_parent and self._may_read(beside, folder) else None
        if above is not None and artifact in ("", above.findtext("artifactId", "").strip()):
            has = (above.findtext("version") or above.findtext("parent/version") or "").strip()
            if version in ("", has) or "${" in version + has:
                return beside
        return self._repositories.file(self._reads, Key(group, artifact), version, ".pom")

    def _may_read(self, parent: str, folder: str) -> bool:
        """Any XML file may have properties, which a version could then show."""
        is_above = os.path.basename(parent) == POM and is_inside(folder, os.path.dirname(parent))
        return is_above or parent in self._elements or may_read(self._reads, self._root, parent)

    def _element(self, path: str) -> Element | None:
        if path not in self._elements:
            try:
                self._elements[path] = parse_xml(self._reads.text(path).encode())
            except ValueError:
                self._elements[path] = None
        return self._elements[path]


class Model:
    """One POM, with all that it inherits."""

    def __init__(self, poms: Poms, folder: str, lineage: list[Element]) -> None:
        self._poms = poms
        self._lineage = lineage
        self._pom = pom_of(lineage)
        self.folder = folder
        for root in reversed(lineage):
            self._pom.properties.update(_properties(root, "properties/*"))
            self._pom.properties.update(_properties(root, f"{_BY_DEFAULT}/properties/*"))
        self.key = Key(*self._pom.coordinates(lineage[0]))
        self.version = self._pom.value(lineage[0], "version") or self._pom.value(lineage[0], "parent/version")

    def overridden(self, properties: Mapping[str, str]) -> "Model":
        model = Model(self._poms, self.folder, self._lineage)
        model._pom.properties.update(properties)
        return model

    @cached_property
    def dependencies(self) -> list[Declared]:
        return [self._completed(each) for each in self._listed("dependencies/dependency")]

    @property
    def in_profiles(self) -> list[Declared]:
        """Return the dependencies that hold only if some profile is active."""
        elements = self._pom.listed("profiles/profile/dependencies/dependency")
        return [self._completed(self._declared(each))._replace(varies=True) for each in elements]

    @cached_property
    def managed(self) -> dict[Key, Declared]:
        """Return what `dependencyManagement` says. Its own entries come before the BOMs', and the first BOM wins."""
        importing = self._poms.importing
        if self in importing or len(importing) > _MAX_NESTING:
            return {}
        entries = self._listed("dependencyManagement/dependencies/dependency")
        found: dict[Key, Declared] = {}
        importing.append(self)
        for entry in reversed(entries):
            if entry.scope == "import" and (bom := self._poms.of(entry.key, entry.version)):
                found |= bom.managed
        importing.pop()
        return found | {entry.key: entry for entry in entries if entry.scope != "import"}

    def _listed(self, path: str) -> list[Declared]:
        """Return one entry for each artifact. A child's entry hides its parent's."""
        found: dict[Key, Declared] = {}
        for root in self._lineage:
            for element in (*root.iterfind(f"{_BY_DEFAULT}/{path}"), *root.iterfind(path)):
                declared = self._declared(element)
                found.setdefault(declared.key, declared)
        return list(found.values())

    def _declared(self, element: Element) -> Declared:
        pom = self._pom
        version = pom.value(element, "version")
        if version.startswith("[") and "," not in version:
            version = version.strip("[]")
        excluded = frozenset(Key(*pom.coordinates(each)) for each in element.iterfind("exclusions/exclusion"))
        is_optional = pom.value(element, "optional") == "true"
        varies = element.findtext("version", "").strip()[2:-1] in self._set_by_profiles
        key = Key(*pom.coordinates(element))
        return Declared(key, version, pom.value(element, "scope"), is_optional, excluded, varies)

    def _completed(self, declared: Declared) -> Declared:
        default = self.managed.get(declared.key, declared)
        versioned = declared if declared.version else default
        excluded = declared.excluded | default.excluded
        scope = declared.scope or default.scope
        return declared._replace(version=versioned.version, varies=versioned.varies, scope=scope, excluded=excluded)

    @cached_property
    def _set_by_profiles(self) -> set[str]:
        return {each.tag for each in self._pom.listed("profiles/profile/properties/*")}


def _properties(root: Element, path: str) -> dict[str, str]:
    return {each.tag: (each.text or "").strip() for each in root.iterfind(path)}
