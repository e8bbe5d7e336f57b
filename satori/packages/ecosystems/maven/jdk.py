"""Finds a package of Java's own library in the JDK's `src.zip`."""

import os
import re

from satori.core.paths import is_inside
from satori.packages.ecosystems.maven import jars
from satori.packages.ecosystems.maven.repositories import ECOSYSTEM
from satori.packages.manifests import text_of
from satori.packages.paths import program
from satori.packages.records import Archive, Dependency, Installed, Project, Unavailable

_FOLDERS = ("java/", "javax/", "jdk/", "sun/", "com/sun/", "org/w3c/", "org/xml/", "org/ietf/")


def package(project: Project, folder: str) -> Installed | None:
    """Find one package, such as `java/util`, without those in the folders below it."""
    if not folder.startswith(_FOLDERS):
        return None
    home = _home(project)
    choices = (os.path.realpath(f"{home}/{path}") for path in ("lib/src.zip", "src.zip") if home)
    archive = next(filter(os.path.isfile, choices), None)
    if archive is None:
        if folder.startswith("java/"):
            raise Unavailable(
                "The JDK's source was not found. Set JAVA_HOME to a JDK that has lib/src.zip, "
                "or install your system's package of it, such as openjdk-21-source."
            )
        return None
    release = re.search(r'JAVA_VERSION="([\w.+-]+)"', text_of(os.path.realpath(f"{home}/release")))
    for path, files in jars.contents(archive).items():
        module = path.removesuffix(folder)  # Such as `java.base/`. Java 8 has none.
        if module != path and module.count("/") == module.endswith("/") and (not module or "." in module):
            only = tuple(f"{folder}/{file}" for file in files.strip("/").split("/"))
            dependency = Dependency(folder.replace("/", "."), release[1] if release else "unknown", ECOSYSTEM)
            remark = "This is one package of the JDK that JAVA_HOME or PATH names. Pass another's name as package."
            return Installed(dependency, (Archive(archive, folder=module, only=only),), remark)
    return None


def _home(project: Project) -> str:
    if os.path.isabs(home := project.variables.get("JAVA_HOME", "")):
        return home
    javac = program("javac", project.variables.get("PATH", ""))
    return os.path.dirname(os.path.dirname(javac)) if javac and not is_inside(javac, project.root) else ""
