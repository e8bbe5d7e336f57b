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
                found[source] = Assembly(source, source.path.rpartition("/")[2][:-3].lower(), paths[source])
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
        referenced = self.kept(self._referenced, owners)
        # A file is most often compiled only where it lies, so its own owners are tried first.
        near = [each for each in self.owners(source) if each in referenced]
        providers = near or [each for each in referenced if source.path in each.files]
        if providers:
            return Reach(Way.REFERENCED, providers[0], any(self._befriends(each, owners) for each in providers))
        if any(each.is_open for each in (*owners, *referenced)):
            return Reach(Way.ASSUMED)
        others = self.owners(source)
        return Reach(Way.UNREFERENCED, None, not others or any(self._befriends(each, owners) for each in others))

    def _referenced(self, owners: Owners) -> dict[Assembly, None]:
        found: dict[Assembly, None] = {}
        for owner in owners:
            waiting = [each.project for each in owner.references]
            seen = set(waiting)
            for project in waiting:
                assembly = self._assembly(project)
                found[assembly] = None
                further = (each.project for each in assembly.references if each.is_handed_on and owner.is_transitive)
                waiting += [each for each in dict.fromkeys(further) if each not in seen]
                seen.update(waiting)
        return found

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
