"""Turns an evaluated project into its assembly."""

import posixpath
from collections.abc import Callable, Iterator

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join
from satori.languages.csharp.builds.assembly import EVERYONE, Assembly, Reference, Using, friend_named
from satori.languages.csharp.builds.files import BuildFiles, governed_by
from satori.languages.csharp.builds.inputs import Answers, Inputs, still_hold
from satori.languages.csharp.builds.msbuild import Evaluation, Item
from satori.languages.csharp.builds.paths import UNKNOWN, FileSet, is_glob, matches

Metadata = dict[str, str]


def read_project(files: BuildFiles, source: ParsedFile) -> Assembly:
    """Read a project, unless nothing that it rests on has changed since an earlier snapshot.

    A broken one is taken to compile its folder, and to see everything.
    """
    earlier: tuple[Assembly, Answers] | None = source.lasting.get(Assembly)
    if earlier and still_hold(earlier[1], files):
        return earlier[0]
    inputs = Inputs(files)
    # Nesting that is too deep to evaluate counts as broken too.
    assembly = files.parse(source, lambda _: _evaluated(inputs, source.path), governed_by(source))
    if assembly is None:
        folder = FileSet()
        folder.change([join(source.folder, "**")], is_included=True)
        return Assembly(source.path, UNKNOWN, folder, friends={EVERYONE}, is_open=True)
    if not inputs.has_broken_file:  # Else each snapshot must meet that file, to warn of it.
        source.lasting[Assembly] = assembly, inputs.answers
    return assembly


def _evaluated(files: Inputs, path: str) -> Assembly | None:
    if (root := files.root_of(path)) is None:
        return None
    project = Evaluation(files, path, root)
    properties = project.properties
    assembly = Assembly(path, properties["AssemblyName"].lower(), _compiled(project))
    assembly.usings = list(_usings(project))
    assembly.friends = set(_friends(project))
    assembly.is_transitive = bool(project.sdks) and properties["DisableTransitiveProjectReferences"].lower() != "true"
    assembly.references = list(_references(files, project))
    assembly.is_open = project.is_incomplete or "projectreference" in project.target_items or _has_gaps(project)
    return assembly


def _compiled(project: Evaluation) -> FileSet:
    found = FileSet()
    for item in project.items("Compile"):
        if item.action == "include" or (item.action == "remove" and item.is_certain):
            paths, excepted = (filter(None, map(project.path_of, each)) for each in (item.listed, item.excluded))
            found.change(paths, item.action == "include", excepted)
    return found


def _left(items: list[Item], names_in: Callable[[str], list[str]] = lambda name: [name]) -> list[tuple[str, Metadata]]:
    """Return each name that a run of items leaves, with its metadata. One that may be removed stays."""
    found: list[tuple[str, Metadata]] = []
    for item in items:
        names = [name for written in item.listed for name in names_in(written)]
        if item.action == "include":
            excluded = {name for written in item.excluded for name in names_in(written)}
            found += ((name, item.metadata) for name in names if name not in excluded)
        elif item.is_certain:
            named = [any(matches(glob, name) for glob in names) for name, _ in found]
            found = [
                (name, metadata | item.metadata if is_named else metadata)
                for (name, metadata), is_named in zip(found, named, strict=True)
                if not (is_named and item.action == "remove")
            ]
    return found


def _references(files: Inputs, project: Evaluation) -> Iterator[Reference]:
    listed = _left(project.items("ProjectReference"), lambda written: _projects_at(files, project, written))
    for path, metadata in listed:
        aliases = metadata.get("aliases") or "global"
        is_seen = metadata.get("referenceoutputassembly", "").lower() != "false" and "global" in aliases
        if is_seen:
            yield Reference(path, not _names_compile(metadata.get("privateassets", "")))
    # A library or a package that has the name of one of the repository's projects is that project, built earlier.
    for kind in ("Reference", "PackageReference"):
        for name, _ in _left(project.items(kind)):
            stem = _file_name(name.partition(",")[0]).removesuffix(".dll")
            yield from (Reference(path, kind == "PackageReference") for path in files.projects_called(stem))


def _projects_at(files: Inputs, project: Evaluation, written: str) -> list[str]:
    """Find a referenced project. If the path rests on a property that a solution or an SDK sets, its name is enough."""
    path = project.path_of(written)
    found = files.matching(path) if path else []
    return found or files.projects_called(posixpath.splitext(_file_name(written))[0])


def _has_gaps(project: Evaluation) -> bool:
    """Tell whether an item names references or files that cannot be told."""
    references, compiled = (
        [written for item in project.items(kind) if item.action == "include" for written in item.listed]
        for kind in ("ProjectReference", "Compile")
    )
    is_lost = (UNKNOWN in each and (UNKNOWN in _file_name(each) or is_glob(each)) for each in references)
    return any(is_lost) or any(UNKNOWN in each for each in compiled)


def _usings(project: Evaluation) -> Iterator[Using]:
    for name, metadata in _left(project.items("Using")):
        yield Using(
            name.removeprefix("global::"), metadata.get("alias", ""), metadata.get("static", "").lower() == "true"
        )


def _friends(project: Evaluation) -> Iterator[str]:
    names = [name for name, _ in _left(project.items("InternalsVisibleTo"))]
    for name, metadata in _left(project.items("AssemblyAttribute")):
        if "InternalsVisibleTo" in name:
            names.append(metadata.get("_parameter1", ""))
    yield from (EVERYONE if UNKNOWN in name or "%(" in name else name for name in map(friend_named, names))
    if project.is_incomplete or project.target_items & {"assemblyattribute", "internalsvisibleto"}:
        yield EVERYONE


def _names_compile(assets: str) -> bool:
    return not {"all", "compile"}.isdisjoint(map(str.strip, assets.lower().split(";")))


def _file_name(written: str) -> str:
    return written.replace("\\", "/").rpartition("/")[2]
