"""Says which assemblies compile a file, and how the code in one file can reach that in another."""

from enum import IntEnum
from typing import NamedTuple

from satori.extract.expressions import last_name
from satori.extract.uses import Use
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join, upwards
from satori.languages.csharp.builds import unity
from satori.languages.csharp.builds.assembly import EVERYONE, Assembly, Reference, friend_named
from satori.languages.csharp.builds.files import IMPORTED, BuildFiles
from satori.languages.csharp.builds.paths import FileSet
from satori.languages.csharp.builds.projects import read_project
from satori.languages.csharp.terms import FRIEND, PROGRAM_DIRECTIVE

Owners = tuple[Assembly, ...]  # Those that compile one file. The files that have none count as one assembly.


class Way(IntEnum):
    """How a file comes to see another's names. The lowest hides the others."""

    OWN = 0
    REFERENCED = 1
    ASSUMED = 2  # The references are not all known.
    UNREFERENCED = 3


class Reach(NamedTuple):
    way: Way
    through: Assembly | None = None  # The assembly that compiles the other file.
    sees_internals: bool = True


class _Projects:
    """Indexes the projects that references have led to so far."""

    def __init__(self) -> None:
        self.handed_on: dict[str, list[str]] = {}  # By path.
        self.by_folder: dict[str, list[Assembly]] = {}  # By the folders whose files they may compile.
        self.open: set[str] = set()

    def add(self, assembly: Assembly) -> None:
        self.handed_on[assembly.path] = [each.project for each in assembly.references if each.is_handed_on]
        for folder in assembly.files.folders:
            self.by_folder.setdefault(folder, []).append(assembly)
        if assembly.is_open:
            self.open.add(assembly.path)


class Assemblies(BuildFiles):
    """Projects are evaluated only as questions lead to them, since a repository may have thousands."""

    def owners(self, source: ParsedFile) -> Owners:
        """Return the assemblies in the nearest folder that compile a file, or else all that link to it."""
        return self.kept(self._owners, source)

    def _owners(self, source: ParsedFile) -> Owners:
        if definition := unity.definition_above(self, source.folder):
            return (self._assembly(definition),)
        projects = self.kept(self._projects_by_folder)
        for folder in upwards(source.folder):
            assemblies = map(self._assembly, projects.get(folder, ()))
            if found := tuple(each for each in assemblies if source.path in each.files):
                return found
        programs = self.kept(self._programs)
        if source in programs:
            return (programs[source],)
        everywhere = (*map(self._assembly, self.with_suffix(".csproj")), *programs.values())
        return tuple(each for each in everywhere if source.path in each.files)

    def _projects_by_folder(self) -> dict[str, list[ParsedFile]]:
        found: dict[str, list[ParsedFile]] = {}
        for source in self.with_suffix(".csproj"):
            found.setdefault(source.folder, []).append(source)
        return found

    def _assembly(self, source: ParsedFile) -> Assembly:
        return self.kept(
            unity.read_definition if source.path.endswith(unity.DEFINITION) else read_project, self, source
        )

    def _programs(self) -> dict[ParsedFile, Assembly]:
        """Return the file-based programs, which say in `#:` lines what a project would."""
        found: dict[ParsedFile, Assembly] = {}
        paths: dict[ParsedFile, FileSet] = {}
        for site in self.files.sites_named(PROGRAM_DIRECTIVE, Use.EXTENDED):
            source = site.source
            if source not in found:
                paths[source] = FileSet()
                paths[source].change([source.path], is_included=True)
                found[source] = Assembly(source.path, source.path.rpartition("/")[2][:-3].lower(), paths[source])
            kind, _, written = last_name(site.expression).partition(" ")
            path = join(source.folder, written.strip().strip('"').replace("\\", "/"))
            if kind in ("include", "exclude"):
                paths[source].change([path], kind == "include")
            elif kind == "project":
                projects = self.matching(path) or self.matching(join(path, "*.csproj"))
                found[source].references += map(Reference, projects)
                found[source].is_open |= not projects
        return found

    def compile_together(self, owners: Owners, source: ParsedFile) -> bool:
        """Tell whether a file is in one of these assemblies."""
        return any(source.path in each.files for each in owners) if owners else not self.owners(source)

    def reach(self, user: ParsedFile, source: ParsedFile) -> Reach:
        return self.reach_from(self.owners(user), source)

    def reach_from(self, owners: Owners, source: ParsedFile) -> Reach:
        return self.kept(self._reach, owners, source)

    def _reach(self, owners: Owners, source: ParsedFile) -> Reach:
        if not owners:
            return Reach(Way.ASSUMED)
        for owner in owners:
            if source.path in owner.files:
                return Reach(Way.OWN, owner)
        others = self.owners(source)
        # A file is most often used where it lies, by a direct reference. Then no further project is evaluated.
        direct = self.kept(self._direct_references, owners)
        providers = [each for each in others if each.path in direct]
        if not providers or len(providers) < len(others):
            referenced = self.kept(self._referenced, owners)
            providers = [each for each in others if each.path in referenced] or self._linking(source, referenced)
        if providers:
            return Reach(Way.REFERENCED, providers[0], any(self._befriends(each, owners) for each in providers))
        if self.kept(self._sees_open, owners):
            return Reach(Way.ASSUMED)
        return Reach(Way.UNREFERENCED, None, not others or any(self._befriends(each, owners) for each in others))

    def _direct_references(self, owners: Owners) -> set[str]:
        return {each.project for owner in owners for each in owner.references}

    def _referenced(self, owners: Owners) -> set[str]:
        """Return the paths of the projects that some assemblies see. All of those are evaluated by then."""
        projects = self.kept(_Projects)
        found = self._direct_references(tuple(each for each in owners if each.is_transitive))
        newest = set(found)
        while newest:
            self._evaluate(newest)
            newest = set().union(*map(projects.handed_on.__getitem__, newest)) - found
            found |= newest
        found |= self._direct_references(owners)
        self._evaluate(found)
        return found

    def _evaluate(self, paths: set[str]) -> None:
        projects = self.kept(_Projects)
        for source in filter(None, map(self.files.at, paths.difference(projects.handed_on))):
            projects.add(self._assembly(source))

    def _linking(self, source: ParsedFile, referenced: set[str]) -> list[Assembly]:
        """Return the referenced assemblies that compile a file."""
        by_folder = self.kept(_Projects).by_folder
        near = {each for folder in upwards(source.folder.lower()) for each in by_folder.get(folder, ())}
        found = (each for each in near if each.path in referenced and source.path in each.files)
        return sorted(found, key=lambda each: each.path)

    def _sees_open(self, owners: Owners) -> bool:
        referenced = self.kept(self._referenced, owners)
        return any(each.is_open for each in owners) or not referenced.isdisjoint(self.kept(_Projects).open)

    def _befriends(self, provider: Assembly, owners: Owners) -> bool:
        friends = self.kept(self._friends, provider)
        return EVERYONE in friends or any(each.name in friends or (friends and each.is_open) for each in owners)

    def _friends(self, assembly: Assembly) -> set[str]:
        sites = self.kept(self.files.sites_named, FRIEND, Use.EXTENDED)
        in_code = (friend_named(last_name(site.expression)) for site in sites if site.source.path in assembly.files)
        return assembly.friends.union(in_code)

    def aliases_of(self, name: str) -> list[str]:
        """Return the aliases that the `<Using>` items of any project give to a type of this name."""
        return self.kept(self._aliases).get(name, [])

    def _aliases(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for source in (each for suffix in (".csproj", *IMPORTED) for each in self.with_suffix(suffix)):
            root = self.root_of(source) if b"Alias" in source.text else None
            for using in () if root is None else root.iter("Using"):
                if alias := using.get("Alias") or using.findtext("Alias"):
                    found.setdefault(using.get("Include", "").rpartition(".")[2], []).append(alias.strip())
        return found
