"""Reads Gradle's version catalogs, such as `gradle/libs.versions.toml`."""

import re

from satori.graph.resolving.tables import Table, table_at, text_at
from satori.packages.ecosystems.maven.repositories import Key
from satori.packages.manifests import Reads, texts_at
from satori.packages.paths import below

_SUFFIX = ".versions.toml"


class Catalogs:
    """Has each entry under its accessor in scripts, such as `libs.okhttp.logging` or `libs.bundles.ktor`."""

    def __init__(self, reads: Reads, root: str) -> None:
        self.libraries: dict[str, list[tuple[Key, str]]] = {}
        self.versions: dict[str, str] = {}
        self.plugins: dict[str, tuple[str, str]] = {}  # The id and version of each.
        for name in reads.names(f"{root}/gradle"):
            if name.endswith(_SUFFIX) and (path := below(root, f"gradle/{name}")):
                self._add(name.removesuffix(_SUFFIX), reads.toml(path))

    def _add(self, catalog: str, toml: Table) -> None:
        versions = table_at(toml, "versions")
        for alias in versions:
            self.versions[_accessor(catalog, "versions", alias)] = _version(versions, alias, {})
        libraries = table_at(toml, "libraries")
        for alias in libraries:
            entry = table_at(libraries, alias)
            written = text_at(libraries, alias) or text_at(entry, "module")
            written = written or f"{text_at(entry, 'group')}:{text_at(entry, 'name')}"
            group, artifact, version = f"{written}::".split(":")[:3]
            version = version or _version(entry, "version", versions)
            self.libraries[_accessor(catalog, alias)] = [(Key(group, artifact), version)]
        bundles = table_at(toml, "bundles")
        for alias in bundles:
            members = (self.libraries.get(_accessor(catalog, member), [])[:1] for member in texts_at(bundles, alias))
            self.libraries[_accessor(catalog, "bundles", alias)] = [each for member in members for each in member]
        plugins = table_at(toml, "plugins")
        for alias in plugins:
            entry = table_at(plugins, alias)
            plugin, _, version = (text_at(plugins, alias) or text_at(entry, "id")).partition(":")
            self.plugins[_accessor(catalog, "plugins", alias)] = plugin, version or _version(entry, "version", versions)


def _version(table: Table, key: str, versions: Table) -> str:
    """Read a version in any of its forms. A strict one ends in `!!`, as in scripts."""
    rich = table_at(table, key)
    if reference := text_at(rich, "ref"):
        return _version(versions, reference, {})
    if strict := text_at(rich, "strictly"):
        return f"{text_at(rich, 'prefer') or strict}!!"
    return text_at(table, key) or text_at(rich, "require") or text_at(rich, "prefer")


def _accessor(*parts: str) -> str:
    return re.sub("[-_]", ".", ".".join(parts))
