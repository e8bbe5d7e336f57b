"""Reads `pom.xml` files, with their parents and properties."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from satori.graph.file_index import Governed
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import ProjectModel, join, shared_parts
from satori.graph.resolving.xml_files import parse_xml
from satori.languages.java.builds.dependencies import Dependency

POM = "pom.xml"

_PROPERTY = re.compile(r"\$\{([^${}]++)\}")
_MAX_EXPANSIONS = 8  # Of properties within properties.
_MAX_VALUE = 1000  # Characters. No coordinate is longer, and properties may double at each step.


class Pom(NamedTuple):
    lineage: list[Element]  # Its own root, and then each parent's.
    properties: dict[str, str]

    def value(self, element: Element, tag: str) -> str:
        """Return the text of a child, with properties put in. A child's properties hold in what it inherits too."""
        text = _text(element, tag)
        for _ in range(_MAX_EXPANSIONS if "${" in text else 0):
            text = _PROPERTY.sub(lambda found: self.properties.get(found[1], found[0]), text)[:_MAX_VALUE]
        return text

    def coordinates(self, element: Element) -> tuple[str, str]:
        group = self.value(element, "groupId") or self.value(element, "parent/groupId")
        return group, self.value(element, "artifactId")

    def listed(self, path: str) -> list[Element]:
        return [each for root in self.lineage for each in root.iterfind(path)]


def dependencies_of(project: ProjectModel, source: ParsedFile) -> list[Dependency]:
    """Return the modules of the repository that a POM depends on, in order."""
    pom = project.kept(_inherited, project, source)
    managed = {pom.coordinates(each): each for each in reversed(pom.listed("dependencyManagement/*/dependency"))}
    found = []
    for element in pom.listed("dependencies/dependency"):
        coordinates = pom.coordinates(element)
        defaults = managed.get(coordinates, element)
        scope = pom.value(element, "scope") or pom.value(defaults, "scope") or "compile"
        providers = project.kept(_by_coordinates, project).get(coordinates)
        if providers:
            provider = max(providers, key=lambda each: shared_parts(each.path, source.path))
            is_handed_on = scope == "compile" and pom.value(element, "optional") != "true"
            found.append(Dependency(provider.folder, is_handed_on, only_for_tests=scope in ("test", "runtime")))
    return found


def artifacts(project: ProjectModel) -> list[tuple[str, str]]:
    """Return the `group:artifact` and the folder of each module."""
    modules = project.kept(_by_coordinates, project)
    return [(":".join(coordinates), sources[0].folder) for coordinates, sources in modules.items()]


def required(project: ProjectModel) -> set[str]:
    """Return the `group:artifact` of all that any module depends on."""
    poms = (project.kept(_inherited, project, source) for source in project.files_called(POM))
    return {":".join(pom.coordinates(each)) for pom in poms for each in pom.listed("dependencies/dependency")}


def _by_coordinates(project: ProjectModel) -> dict[tuple[str, str], list[ParsedFile]]:
    found: dict[tuple[str, str], list[ParsedFile]] = {}
    for source in project.files_called(POM):
        pom = project.kept(_inherited, project, source)
        for root in pom.lineage[:1]:
            found.setdefault(pom.coordinates(root), []).append(source)
    return found


def _inherited(project: ProjectModel, source: ParsedFile) -> Pom:
    lineage: list[Element] = []
    following: ParsedFile | None = source
    while following and (root := project.kept(_root, project, following)) is not None and root not in lineage:
        lineage.append(root)
        following = _parent(project, following, root)
    return pom_of(lineage)


def pom_of(lineage: list[Element]) -> Pom:
    """Gather the properties of a POM's root and of each parent's."""
    listed = (each for root in reversed(lineage) for each in root.iterfind("properties/*"))
    properties = {each.tag: (each.text or "").strip() for each in listed}
    for root in lineage[:1]:
        for prefix in ("project.", "pom.", ""):
            for path in ("groupId", "artifactId", "version", "parent/groupId", "parent/artifactId", "parent/version"):
                properties[prefix + path.replace("/", ".")] = _text(root, path) or _text(root, f"parent/{path}")
    return Pom(lineage, properties)


def _parent(project: ProjectModel, source: ParsedFile, root: Element) -> ParsedFile | None:
    """Find the parent at its relative path, or else anywhere by its name."""
    if (parent := root.find("parent")) is None:
        return None
    path = join(source.folder, _text(parent, "relativePath") or "..")
    beside = project.files.at(path) or project.files.at(join(path, POM))
    wanted = _text(parent, "artifactId")
    above = project.kept(_root, project, beside) if beside else None
    if above is not None and wanted in ("", _text(above, "artifactId")):  # Maven 4 needs no name.
        return beside
    named = project.kept(_by_artifact, project).get(wanted, ())
    return max(named, key=lambda each: shared_parts(each.path, source.path), default=None)


def _by_artifact(project: ProjectModel) -> dict[str, list[ParsedFile]]:
    found: dict[str, list[ParsedFile]] = {}
    for source in project.files_called(POM):
        if (root := project.kept(_root, project, source)) is not None:
            found.setdefault(_text(root, "artifactId"), []).append(source)
    return found


def _root(project: ProjectModel, source: ParsedFile) -> Element | None:
    return project.parse(source, parse_xml, Governed("java", source.path.removesuffix(POM)))


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()
