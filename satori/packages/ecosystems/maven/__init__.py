"""Finds the source jars of Maven's and Gradle's dependencies. Files are named as in `com/google/gson/Gson.java`."""

import os
import re

from msgspec.structs import replace

from satori.core.errors import Ambiguous
from satori.core.wording import first_few
from satori.packages.ecosystems.maven import jars, jdk
from satori.packages.ecosystems.maven.builds import Artifact, Build, builds_of
from satori.packages.ecosystems.maven.repositories import ECOSYSTEM, Key, Repositories, is_fixed, repositories_of
from satori.packages.manifests import Reads, remembered
from satori.packages.records import Archive, Dependency, Editable, Found, Installed, Project, Unavailable

NAME = ECOSYSTEM

_IMPORT = re.compile(r"[a-z]\w*+(?:\.[\w$]++)++(?:\.\*)?")
_SOURCE_FILE = re.compile(r"(?:(?P<jar>.*)-sources\.jar!?/)?(?P<file>(?:\w+/)+\w+\.(?:java|kt|scala|groovy))")

Use = tuple[Build, Artifact]


def dependencies(project: Project) -> list[Dependency]:
    repositories = repositories_of(project)
    builds = builds_of(project.root, project.folders, repositories)
    direct = (artifact for _, artifact in _uses(builds) if artifact.is_direct and not artifact.folder)
    releases = dict.fromkeys((artifact.key, artifact.version) for artifact in direct if artifact.key.is_valid)
    return [
        Dependency(str(key), version if _jar(repositories, key, version) else "", NAME) for key, version in releases
    ]


def named(project: Project, name: str) -> Found | None:
    """Find an artifact by `group:artifact`, with or without `:version`, by its own name, or by a package in it."""
    repositories = repositories_of(project)
    builds = builds_of(project.root, project.folders, repositories)
    if name.count(":") == 2:
        name, _, version = name.rpartition(":")
        project = replace(project, version=version)
    group, _, own_name = name.rpartition(":")
    matching = [use for use in _uses(builds) if use[1].key.artifact == own_name and group in ("", use[1].key.group)]
    direct = [use for use in matching if use[1].is_direct]
    keys = sorted({str(artifact.key) for _, artifact in direct or matching})
    if len(keys) > 1:
        raise Ambiguous(f"Several artifacts are called {name}. Pass one as package: {first_few(keys, 10)}.")
    if not keys:
        return _by_import(project, repositories, builds, name)
    return _chosen(project, repositories, [use for use in (*direct, *matching) if str(use[1].key) == keys[0]])


def imported(project: Project, written: str) -> Found | None:
    repositories = repositories_of(project)
    try:
        return _by_import(project, repositories, builds_of(project.root, project.folders, repositories), written)
    except Ambiguous:
        return None


def holding(project: Project, path: str) -> tuple[Installed, str] | None:
    """Find a file that is named from its package, as in `com/google/gson/Gson.java`, or within a source jar."""
    written = _SOURCE_FILE.fullmatch(path.replace("\\", "/"))
    if written is None:
        return None
    file = written["file"]
    found = imported(project, file.rpartition(".")[0].replace("/", "."))
    if not isinstance(found, Installed):
        return None
    has = found.dependency
    if written["jar"] and not written["jar"].endswith(f"-{has.version}"):
        raise Unavailable(
            f"That file is of {os.path.basename(written['jar'])}, but this project has {has.version}, whose lines "
            f"may differ. Check out the commit that was built, or pass package {has.name} to read this version."
        )
    return found, file


def _uses(builds: list[Build]) -> list[Use]:
    return [(build, artifact) for build in builds for artifact in build.artifacts.values()]


def _by_import(project: Project, repositories: Repositories, builds: list[Build], written: str) -> Found | None:
    if not builds or not _IMPORT.fullmatch(written):
        return None
    folder, name = jars.package_and_class(written)
    if folder.startswith("java/"):
        return jdk.package(project, folder)
    uses = _uses(builds)
    releases = dict.fromkeys((artifact.key, artifact.version) for _, artifact in uses if not artifact.folder)
    compiled = {release: _compiled(repositories, *release) for release in releases}
    holders = _holders(compiled, folder, name)
    if not holders and (found := jdk.package(project, folder)):
        return found
    if not holders and not name:  # Kotlin imports a function as `package.function`.
        holders = _holders(compiled, folder.rpartition("/")[0], "")
    if not holders:  # It may be in a jar that is not downloaded, and then the reply says how to get that.
        absent = {key for (key, _), jar in compiled.items() if not jar and written.startswith(f"{key.group}.")}
        holders = list(absent) if len(absent) == 1 else []
    if len(holders) > 1:
        choices = first_few([str(key) for key in holders], 10)
        raise Ambiguous(f"Several artifacts have that package. Pass one as package: {choices}.")
    return _chosen(project, repositories, [use for use in uses if use[1].key in holders]) if holders else None


def _holders(compiled: dict[tuple[Key, str], str | None], folder: str, name: str) -> list[Key]:
    """Find the artifact with a class, or else those with its package. The likeliest jars are opened first."""
    words = set(folder.split("/"))
    found: dict[Key, None] = {}
    for key, version in sorted(compiled, key=lambda each: -len(words.intersection(re.split("[.:-]", str(each[0]))))):
        jar = compiled[key, version]
        if files := jars.contents(jar).get(folder) if jar else None:
            if name and f"/{name}." in files:
                return [key]
            found[key] = None
    return list(found)


def _chosen(project: Project, repositories: Repositories, uses: list[Use]) -> Found:
    """Open an artifact at the version that the request names, or else at that of the likeliest module."""
    ranked = sorted(uses, key=lambda use: (not project.accepts(use[1].version), not use[1].version))
    build, artifact = ranked[0]
    key, version, remark = artifact.key, artifact.version, artifact.doubt
    if artifact.folder:
        return Editable(Dependency(str(key), version, NAME), artifact.folder)
    is_open = artifact.doubt or not is_fixed(version)
    if project.version and not project.accepts(version):
        if not is_open or project.version not in repositories.versions(key):
            raise Unavailable(f"This project has {key} {version or 'at no known version'}, and not {project.version}.")
        version = project.version
        remark = "This is the version that was asked for. The build's files do not show that it uses this one."
    jar = _jar(repositories, key, version)
    if jar is None or not jar.endswith("-sources.jar"):
        raise Unavailable(_why_absent(repositories, build, artifact._replace(version=version), has_jar=bool(jar)))
    others = [
        f"{os.path.relpath(other.folder, project.root)} has {each.version}"
        for other, each in uses
        if is_fixed(each.version) and each.version != artifact.version
    ]
    remark += f" Other modules of this project differ: {first_few(list(dict.fromkeys(others)))}." if others else ""
    return Installed(Dependency(str(key), version, NAME), (Archive(jar),), remark.strip())


def _why_absent(repositories: Repositories, build: Build, artifact: Artifact, has_jar: bool) -> str:
    key, version = artifact.key, artifact.version
    if not key.is_valid:
        return "The build gives this artifact a name that is not valid."
    tree = "gradle dependencies" if build.is_gradle else "mvn dependency:tree"
    present = first_few(repositories.versions(key)[::-1], 10)
    choose = f"Run `{tree}` to see which version is used, and pass package {key}@VERSION."
    choose += f" Downloaded: {present}." if present else ""
    if not is_fixed(version):
        return f"The build's files do not fix the version of {key}. {choose}"
    state = "is installed without its source" if has_jar else "is not downloaded"
    fetch = f"Run `mvn dependency:get -Dartifact={key}:{version}:jar:sources -Dtransitive=false`"
    fetch += ", or have your IDE download sources." if build.is_gradle else ", or `mvn dependency:sources` for all."
    return f"{key} {version} {state}. {fetch}" + (f" {choose}" if artifact.doubt and present and not has_jar else "")


@remembered
def _jar(reads: Reads, repositories: Repositories, key: Key, version: str) -> str | None:
    return repositories.jar(reads, key, version)


@remembered
def _compiled(reads: Reads, repositories: Repositories, key: Key, version: str) -> str | None:
    """Return the jar whose folders are packages. Those of Kotlin's source need not be."""
    return repositories.file(reads, key, version, ".jar") or repositories.jar(reads, key, version)
