"""Reads the dependencies between Gradle's projects from its scripts, in Groovy or Kotlin. Nothing is run."""

import re
from collections.abc import Iterator

from satori.graph.resolving.project import ProjectModel, join, upwards
from satori.languages.java.builds.dependencies import Dependency

SETTINGS = ("settings.gradle", "settings.gradle.kts")
BUILDS = ("build.gradle", "build.gradle.kts")

_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')|//[^\r\n]*+|/\*.*?(?:\*/|\Z)""", re.DOTALL)
_PROJECT = r"""project\(\s*+(?:path\s*+[:=]\s*+)?["']([\w:.-]++)["']"""
_INCLUDE = re.compile(r"""\binclude\b[\s(]*+((?:["'][\w:.-]++["'][\s,]*+)++)""")
_MOVED = re.compile(_PROJECT + r"""\)\.projectDir\s*+=[^"'\n]*+["'](?:\$\{?\w++\}?/)?([^"'\n]++)""")
_ROOT_NAME = re.compile(r"""rootProject\.name\s*+=\s*+["']([\w.-]++)""")
_GROUP = re.compile(r"""^[ \t]*+(?:project\.)?(?:group|GROUP)[ \t=]++["']?([\w.-]++)["']?[ \t\r]*+$""", re.MULTILINE)
_COORDINATES = re.compile(r"""["']([\w.-]++)(?::|["']\s*+(?:,\s*+name\s*+[:=]|%++)\s*+["'])([\w.-]++)""")
_TOKEN = re.compile(
    rf"""(?P<block>(?:\b(?:sub|all)projects|{_PROJECT}\s*+\))\s*+)?\{{ | \}}
    | \b(?P<configuration>\w++)["']?(?:[ \t]|\(\s*+)++(?:testFixtures\()?(?:{_PROJECT}|projects\.([\w.]++))""",
    re.VERBOSE,
)


def projects_of(project: ProjectModel, root: str) -> dict[str, str]:
    """Return the folder of each project that the settings in a folder include, by its path without the first colon."""
    settings = _script(project, root, SETTINGS)
    listed = (name for found in _INCLUDE.findall(settings) for name in re.findall(r"[\w:.-]+", found))
    folders = {name.strip(":"): join(root, *name.split(":")) for name in listed}
    return folders | {name.strip(":"): join(root, folder) for name, folder in _MOVED.findall(settings)}


def root_of(project: ProjectModel, folder: str) -> str | None:
    """Return the nearest folder that has settings."""
    folders = project.folders_above(folder)
    found = (above for above in folders if any(project.files.at(join(above, name)) for name in SETTINGS))
    return next(found, None)


def dependencies_of(project: ProjectModel, folder: str) -> list[Dependency]:
    """Return the projects that the one in a folder depends on, by its own script or by one above it."""
    root = root_of(project, folder)
    if root is None:
        return []
    folders = project.kept(projects_of, project, root)
    by_accessor = {_squeezed(name): each for name, each in folders.items()}

    def folder_of(name: str) -> str:
        return folders.get(name.strip(":"), join(root, *name.split(":")))

    found = []
    for above in upwards(folder):
        for block, configuration, name, accessor in project.kept(_declared, project, above):
            is_for_all = block == "allprojects" or (block == "subprojects" and above != folder)
            if is_for_all or (folder_of(block) if block else above) == folder:
                provider = folder_of(name) if name else by_accessor.get(_squeezed(accessor))
                found += [] if provider is None else [_dependency(provider, configuration.lower())]
        if above == root:
            break
    return found


def artifacts(project: ProjectModel) -> Iterator[tuple[str, str]]:
    """Yield the `group:name` and the folder of each project whose group is spelled out, by it or above it."""
    scripts = (source for name in (*SETTINGS, *BUILDS) for source in project.files_called(name))
    for root in dict.fromkeys(root_of(project, source.folder) or source.folder for source in scripts):
        named = _ROOT_NAME.search(_script(project, root, SETTINGS))
        own = named[1] if named else root.rpartition("/")[2]
        for path, folder in {own: root, **projects_of(project, root)}.items():
            settings = (_script(project, each, (*BUILDS, "gradle.properties")) for each in (folder, root))
            if group := next(filter(None, map(_GROUP.search, settings)), None):
                yield f"{group[1]}:{path.rpartition(':')[2]}", folder


def required(project: ProjectModel) -> set[str]:
    """Return each `group:name` that a script, a version catalog or an sbt build spells out."""
    paths = (path for name in (*BUILDS, ".versions.toml", ".sbt") for path in project.files.paths_with_suffix(name))
    texts = (source.text.decode(errors="replace") for source in map(project.files.at, paths) if source)
    return {":".join(found) for text in texts for found in _COORDINATES.findall(text)}


def _dependency(folder: str, configuration: str) -> Dependency:
    only_for_tests = "test" in configuration or "runtime" in configuration
    return Dependency(folder, configuration.endswith(("api", "compile")) and not only_for_tests, only_for_tests)


def _declared(project: ProjectModel, folder: str) -> list[tuple[str, str, str, str]]:
    return list(_declarations(_script(project, folder, BUILDS)))


def _declarations(script: str) -> Iterator[tuple[str, str, str, str]]:
    """Yield each dependency's block of projects if any, its configuration, and its path or type-safe accessor."""
    blocks = [""]
    for token in _TOKEN.finditer(script):
        if token["configuration"]:
            yield blocks[-1], token["configuration"], token[4] or "", token[5] or ""
        elif token[0] != "}":
            blocks.append(token[2] or (token["block"] or "").strip() or blocks[-1])
        elif len(blocks) > 1:
            blocks.pop()


def _script(project: ProjectModel, folder: str, names: tuple[str, ...]) -> str:
    """Return the text of a folder's script, without comments."""
    sources = filter(None, (project.files.at(join(folder, name)) for name in names))
    return without_comments("\n".join(source.text.decode(errors="replace") for source in sources))


def without_comments(script: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or " ", script)


def _squeezed(name: str) -> str:
    """Spell `:core:data-api` and `core.dataApi` alike."""
    return re.sub(r"[-_:.]", "", name).lower()
