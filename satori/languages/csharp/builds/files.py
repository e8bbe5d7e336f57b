"""Finds and parses the build files of a snapshot."""

import posixpath
from xml.etree.ElementTree import Element

from satori.graph.file_index import Governed
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import ProjectModel
from satori.graph.resolving.xml_files import parse_xml
from satori.languages.csharp.builds.paths import is_glob, matches

PROJECTS = (".csproj", ".fsproj")
IMPORTED = (".props", ".targets", ".projitems")


class BuildFiles(ProjectModel):
    def matching(self, written: str) -> list[str]:
        """Return the paths of the build files that a path or a glob names."""
        if self.files.at(written):
            return [written]
        suffix = posixpath.splitext(written)[1].lower()
        suffixes = (*PROJECTS, *IMPORTED) if is_glob(suffix) or not suffix else (suffix,)
        if not is_glob(written):
            return self.kept(self._by_lower_path, suffix).get(written.lower(), [])
        paths = (each.path for suffix in suffixes for each in self.with_suffix(suffix))
        return [path for path in paths if matches(written, path)]

    def projects_called(self, name: str) -> list[str]:
        """Return the projects whose file has a name, which is given without its suffix."""
        found = [path for suffix in PROJECTS for path in self.files.paths_called(name + suffix)]
        own = [path for path in found if self.files.top_of(path) == self.files.top]
        offer = self.files.taken_in(self.root).get(name.lower())
        return own or ([offer.path] if offer else found)

    def with_suffix(self, suffix: str) -> list[ParsedFile]:
        return self.kept(self._with_suffix, suffix)

    def _with_suffix(self, suffix: str) -> list[ParsedFile]:
        return list(filter(None, map(self.files.at, self.files.paths_with_suffix(suffix))))

    def _by_lower_path(self, suffix: str) -> dict[str, list[str]]:
        return {each.path.lower(): [each.path] for each in self.with_suffix(suffix)} if suffix else {}

    def exists(self, path: str) -> bool:
        """Tell whether the index has a file or a folder."""
        return not self.local(path) or path in self.kept(self._paths_called, path.rpartition("/")[2])

    def _paths_called(self, name: str) -> set[str]:
        return {*self.files.paths_called(name), *self.files.folders_called(name)}

    def root_of(self, source: ParsedFile) -> Element | None:
        return self.kept(self._root_of, source)

    def _root_of(self, source: ParsedFile) -> Element | None:
        return self.parse(source, parse_xml, governed_by(source))


def governed_by(source: ParsedFile) -> Governed:
    """Return what a build file speaks for: a project its folder, and one that is imported anything."""
    is_local = source.folder and not source.path.endswith(IMPORTED)
    return Governed("csharp", f"{source.folder}/" if is_local else source.top)
