"""Works out which release of each artifact a module is built with, as Maven and Gradle each choose it."""

import os
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from satori.languages.java.builds.gradle import BUILDS, SETTINGS
from satori.languages.java.builds.maven import POM
from satori.packages.ecosystems.maven.catalogs import Catalogs
from satori.packages.ecosystems.maven.poms import Declared, Model, Poms
from satori.packages.ecosystems.maven.repositories import Key, Repositories, is_fixed, precedence
from satori.packages.ecosystems.maven.scripts import Script
from satori.packages.manifests import Reads, remembered
from satori.packages.paths import ancestors
from satori.packages.withheld import may_read

_LOCKED = re.compile(r"^([\w.-]++):([\w.-]++):([^=\s]++)=(.*+)", re.MULTILINE)
_BY_PROFILE = "A Maven profile may choose another version."
_BY_SCRIPT = "The version is worked out from Gradle's scripts without running them; a gradle.lockfile would settle it."


class Artifact(NamedTuple):
    key: Key
    version: str  # It is not fixed if the files do not tell it.
    is_direct: bool
    doubt: str = ""  # Why the build might use another version.
    folder: str = ""  # If it is a module of the project.


class Build(NamedTuple):
    folder: str
    is_gradle: bool
    artifacts: dict[Key, Artifact]


@remembered
def builds_of(reads: Reads, root: str, folders: tuple[str, ...], repositories: Repositories) -> list[Build]:
    """Return the builds in the folders, in their order."""
    poms = Poms(reads, repositories, root)
    models = {folder: poms.at(f"{folder}/{POM}") for folder in folders}
    poms.own = {model.key: model for model in reversed(models.values()) if model}
    gradle = _Gradle(reads, poms, root)
    found = []
    for folder, model in models.items():
        if model:
            found.append(Build(folder, False, _by_nearest(poms, model)))
        if any(reads.exists(f"{folder}/{name}") for name in BUILDS):
            found.append(Build(folder, True, gradle.artifacts(folder)))
    return found


def _by_nearest(poms: Poms, model: Model) -> dict[Key, Artifact]:
    """Choose as Maven does. The nearest declaration wins, and the module's managed versions overrule indirect ones."""
    chosen: dict[Key, Artifact] = {}
    waiting = deque((each, True) for each in (*model.dependencies, *model.in_profiles))
    while waiting:
        declared, is_direct = waiting.popleft()
        key = declared.key
        if key in chosen:
            continue
        managed = model.managed.get(key)
        versioned = managed if managed and managed.version and not is_direct else declared
        inner = poms.of(key, versioned.version)
        folder = inner.folder if inner and inner is poms.own.get(key) else ""
        doubt = _BY_PROFILE if versioned.varies and (is_direct or versioned is managed) else ""
        chosen[key] = Artifact(key, versioned.version, is_direct, doubt, folder)
        excluded = declared.excluded | versioned.excluded
        for each in _handed_on(inner):
            if excluded.isdisjoint((each.key, Key(each.key.group, "*"), Key("*", each.key.artifact), Key("*", "*"))):
                waiting.append((each._replace(excluded=each.excluded | excluded), False))
    return chosen


def _handed_on(model: Model | None) -> Iterator[Declared]:
    declared = model.dependencies if model else ()
    return (each for each in declared if each.scope in ("", "compile", "runtime") and not each.is_optional)


class _Gradle:
    """Chooses as Gradle does. A lock file decides, and otherwise the highest version that anything asks for wins."""

    def __init__(self, reads: Reads, poms: Poms, root: str) -> None:
        self._reads = reads
        self._poms = poms
        self._root = root
        self._scripts: dict[str, Script] = {}
        self._texts: dict[str, str] = {}
        self._catalogs: dict[str, Catalogs] = {}

    def artifacts(self, folder: str) -> dict[Key, Artifact]:
        scripts = [self._script(folder)]
        for script in scripts:  # It grows by the projects that each depends on.
            scripts += [other for other in map(self._script, dict.fromkeys(script.projects)) if other not in scripts]
        direct = {key for key, _ in scripts[0].direct}
        versions = self._by_highest(scripts)
        found = {key: Artifact(key, version, key in direct, _BY_SCRIPT) for key, version in versions.items()}
        found |= {key: Artifact(key, version, key in direct) for key, version in self._locked(folder).items()}
        if folder == self._top(folder):  # A convention plugin, which is not read, may use the rest of a catalog.
            for listed in self._catalogs[folder].libraries.values():
                for key, version in listed:
                    found.setdefault(key, Artifact(key, version.removesuffix("!!"), False, _BY_SCRIPT))
        return found

    def _by_highest(self, scripts: list[Script]) -> dict[Key, str]:
        own = scripts[0]
        forced = self._forced(own)
        least: dict[Key, str] = {}
        for script in scripts:
            managed = [each for platform in script.platforms for each in self._managed(*platform, {}).items()]
            for key, version in (*script.least, *managed):
                least[key] = _higher(least.get(key, ""), version)
        chosen: dict[Key, str] = {}
        waiting = deque(each for script in scripts for each in script.direct)
        while waiting:
            key, asked = waiting.popleft()
            version = forced.get(key) or _higher(_higher(chosen.get(key, ""), asked), least.get(key, ""))
            if chosen.get(key) != version:
                chosen[key] = version
                waiting += ((each.key, each.version) for each in _handed_on(self._poms.of(key, version)))
        return chosen

    def _forced(self, script: Script) -> dict[Key, str]:
        forced: dict[Key, str] = {}
        for bom in script.spring_boms:
            forced |= self._managed(*bom, {name: value for name, value in script.variables.items() if "." in name})
        forced |= {key: version for key, version in script.direct if version and key in forced}
        for platform in script.enforced_platforms:
            forced |= self._managed(*platform, {})
        return forced | script.forced

    def _managed(self, bom: Key, version: str, properties: dict[str, str]) -> dict[Key, str]:
        model = self._poms.of(bom, version)
        model = model.overridden(properties) if model and properties else model
        return {key: each.version for key, each in model.managed.items()} if model else {}

    def _locked(self, folder: str) -> dict[Key, str]:
        """Read a lock file. Where its configurations differ, the one that compiles the main code counts."""
        lines = _LOCKED.findall(self._reads.text(f"{folder}/gradle.lockfile"))
        lines.sort(key=lambda line: ("compileClasspath" in line[3], "Classpath" in line[3]))
        return {Key(group, artifact): version for group, artifact, version, _ in lines}

    def _script(self, folder: str) -> Script:
        if folder not in self._scripts:
            top = self._top(folder)
            if top not in self._catalogs:
                self._catalogs[top] = Catalogs(self._reads, top)
            self._scripts[folder] = Script(self._reads, self._admitted_text, folder, top, self._catalogs[top])
        return self._scripts[folder]

    def _admitted_text(self, path: str) -> str:
        """An ignored file of properties holds passwords, which a script could show as a version."""
        if path not in self._texts:
            self._texts[path] = self._reads.text(path) if may_read(self._reads, self._root, path) else ""
        return self._texts[path]

    def _top(self, folder: str) -> str:
        """Return the nearest folder of the project that has settings."""
        inside = ancestors(folder, self._root)
        found = (above for above in inside if any(self._reads.exists(os.path.join(above, name)) for name in SETTINGS))
        return next(found, folder)


def _higher(version: str, other: str) -> str:
    """Return the higher version. If one is not known, neither is the higher."""
    if not version or not other:
        return version or other
    return max(version, other, key=lambda each: (not is_fixed(each), precedence(each)))
