"""Finds an artifact's files in Maven's local repository and in Gradle's cache. A release is the same in both."""

import os
import re
from typing import NamedTuple

from satori.packages.manifests import Reads, text_of
from satori.packages.paths import below
from satori.packages.records import Project

ECOSYSTEM = "maven"

_PART = re.compile(r"\w[\w+-]*+(?:\.[\w+-]++)*+", re.ASCII)
_MOVING = re.compile(r"LATEST|RELEASE|latest\..*|.*\+")


class Key(NamedTuple):
    group: str
    artifact: str

    def __str__(self) -> str:
        return f"{self.group}:{self.artifact}"

    @property
    def is_valid(self) -> bool:
        return all(map(_PART.fullmatch, self))


class Repositories(NamedTuple):
    maven: str
    gradle: str

    def file(self, reads: Reads, key: Key, version: str, suffix: str) -> str | None:
        """Return a release's file that ends in a suffix such as `.pom` or `-sources.jar`."""
        if not key.is_valid or not is_fixed(version):
            return None
        name = f"{key.artifact}-{version}{suffix}"
        in_maven = f"{key.group.replace('.', '/')}/{key.artifact}/{version}/{name}"
        if reads.exists(f"{self.maven}/{in_maven}"):
            return below(self.maven, in_maven)
        # Gradle keeps each file in a folder named by its hash. A snapshot may have several.
        release = f"{key.group}/{key.artifact}/{version}"
        files = (below(self.gradle, f"{release}/{digest}/{name}") for digest in reads.names(f"{self.gradle}/{release}"))
        return max(filter(None, files), key=os.path.getmtime, default=None)

    def versions(self, key: Key) -> list[str]:
        """Return the versions of which there is a jar."""
        if not key.is_valid:
            return []
        reads = Reads()
        listed = reads.names(f"{self.maven}/{key.group.replace('.', '/')}/{key.artifact}")
        listed += reads.names(f"{self.gradle}/{key.group}/{key.artifact}")
        return sorted((version for version in set(listed) if self.jar(reads, key, version)), key=precedence)

    def jar(self, reads: Reads, key: Key, version: str) -> str | None:
        """Return a release's source, or else what was compiled from it."""
        files = (self.file(reads, key, version, suffix) for suffix in ("-sources.jar", ".jar", ".aar"))
        return next(filter(None, files), None)


def repositories_of(project: Project) -> Repositories:
    """Follow the session's variables and the user's settings. The project's own `.mvn` is not trusted with this."""
    variables = project.variables
    settings = re.sub(r"(?s)<!--.*?-->", "", text_of(os.path.realpath(f"{project.home}/.m2/settings.xml")))
    written = re.search(r"<localRepository>([^<]+)<", settings)
    maven = written[1].strip().replace("${user.home}", project.home) if written else ""
    known = {**variables, "HOME": project.home}
    maven = re.sub(r"\$\{env\.(\w+)\}", lambda found: known.get(found[1], found[0]), maven)
    maven = re.sub("^~(?=/)", lambda _: project.home, maven)
    gradle = variables.get("GRADLE_USER_HOME") or f"{project.home}/.gradle"
    return Repositories(
        maven if os.path.isabs(maven) else f"{project.home}/.m2/repository", f"{gradle}/caches/modules-2/files-2.1"
    )


def is_fixed(version: str) -> bool:
    """Tell a version from a range, a property that is not known, and a version that moves, such as `1.+`."""
    return bool(_PART.fullmatch(version)) and not _MOVING.fullmatch(version)


def precedence(version: str) -> list[tuple[int, str]]:
    """Order versions: `1.9` comes before `1.10-rc1`, that before `1.10`, and that before `1.10.1`."""
    words = [word for word in re.findall(r"\d+|[a-z]+", version.lower()) if word not in ("final", "ga", "release")]
    return [*((2, word.zfill(20)) if word.isdigit() else (0, word) for word in words), (1, "")]
