"""Finds the file that a specifier names, as Node, TypeScript and the bundlers would."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from satori.graph.file_index import Governed
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import ProjectModel, is_within, join, upwards
from satori.graph.resolving.values import EXTERNAL, Module, Values
from satori.languages.javascript.config import Json, entry_points, mapped, parse_json, strings, table
from satori.languages.javascript.keys import module_key

_LANGUAGES = frozenset(("javascript", "typescript", "vue", "svelte"))
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue", ".d.ts")
_COMPILED_FROM = {"js": (".ts", ".tsx"), "jsx": (".tsx",), "mjs": (".mts",), "cjs": (".cts",)}
_BUILT = re.compile(
    r"(?:\./)?(?:dist|build|lib|out|esm?|cjs)/(?:(?:esm?|cjs|types|src)/)?(.+?)(?:\.d)?(?:\.[cm]?[jt]s)?"
)
# Frameworks set these in files that are generated, or are code.
_CUSTOMARY = {"@/*": ["src/*", "*"], "~/*": ["src/*", "app/*", "*"], "$lib": ["src/lib"], "$lib/*": ["src/lib/*"]}
_CONFIGS = ("tsconfig.json", "jsconfig.json")
_MAX_CONFIGS = 16


class _Paths(NamedTuple):
    """The `paths` and the `baseUrl` of a config."""

    patterns: Json
    folder: str  # The patterns' targets are relative to this.
    base: str | None


class JavaScriptProject(ProjectModel):
    def find_module(self, written: str, importer: ParsedFile) -> Values:
        source = self.kept(self._file_for, written.partition("?")[0], importer.folder)
        if source is not None:
            return (Module(source.module),)
        return () if written.startswith(".") and not written.endswith(".json") else EXTERNAL

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        own = module_key(source.path)
        keys = [own, *self.kept(self._configured_keys, source.folder)]
        if own == "index":
            keys += module_key(source.folder), "."
        return keys

    def _configured_keys(self, folder: str) -> list[str]:
        """Return the keys of the specifiers that may lead into a folder without naming a file of it."""
        written = []
        for above in upwards(folder):
            if manifest := self._manifest(above):
                written += [".", above, *strings(manifest.get("name"))]
                written += [*table(manifest.get("exports")), *table(manifest.get("imports"))]
        written += self.kept(self._all_patterns)
        return list(dict.fromkeys(module_key(specifier) for specifier in written if "*" not in specifier))

    def _all_patterns(self) -> list[str]:
        configs = (path for name in _CONFIGS for path in self.files.paths_called(name))
        found = (paths for config in configs for paths in self.kept(self._paths_from, config))
        return [*dict.fromkeys(pattern for paths in found for pattern in paths.patterns), *_CUSTOMARY]

    def _file_for(self, specifier: str, folder: str) -> ParsedFile | None:
        if specifier.partition("/")[0] in (".", ".."):
            path = join(folder, specifier)
            is_folder = specifier.endswith("/") or module_key(specifier) == "."
            return (None if is_folder else self._file(path)) or self._folder(path)
        for path in self._candidates(specifier, folder):
            if source := self._file(path) or self._folder(path):
                return source
        return None

    def _candidates(self, specifier: str, folder: str) -> Iterator[str]:
        """Yield the paths that a specifier which is not relative may name, the likeliest first."""
        for paths in self.kept(self._paths_for, folder):
            yield from (join(paths.folder, target) for target in mapped(paths.patterns, specifier))
            if paths.base is not None:
                yield join(paths.base, specifier)
        home = next((above for above in upwards(folder) if self._manifest(above)), "")
        own = mapped(table(self._manifest(home).get("imports")), specifier) + mapped(_CUSTOMARY, specifier)
        yield from _with_sources(home, own)
        words = specifier.split("/")
        count = 2 if specifier.startswith("@") else 1
        package = self._package("/".join(words[:count]), home)
        if package is not None:
            yield from _with_sources(package, entry_points(self._manifest(package), "/".join((".", *words[count:]))))

    def _file(self, path: str) -> ParsedFile | None:
        stem, _, suffix = path.rpartition(".")
        names = [path, *(path + other for other in _SUFFIXES)]
        if suffix in _COMPILED_FROM:
            names = [*(stem + other for other in _COMPILED_FROM[suffix]), *names, f"{stem}.d.ts"]
        for source in map(self.files.at, names):
            if source is not None and source.language in _LANGUAGES:
                return source
        return None

    def _folder(self, path: str) -> ParsedFile | None:
        """Return the file that importing a folder gives."""
        if manifest := self._manifest(path):
            for entry in _with_sources(path, entry_points(manifest, ".")):
                if entry != path and (source := self._file(entry)):
                    return source
        return self._file(join(path, "index"))

    def _manifest(self, folder: str) -> Json:
        return self.kept(self._json, join(folder, "package.json"))

    def _json(self, path: str) -> Json:
        """Read a build file. One that is missing or broken says nothing."""
        source = self.files.at(path)
        if source is None:
            return {}
        name = path.rpartition("/")[2]
        # A file of any other name may be extended by a config anywhere.
        prefix = path.removesuffix(name) if name in ("package.json", *_CONFIGS) else ""
        return self.parse(source, parse_json, Governed("javascript", prefix)) or {}

    def _package(self, name: str, home: str) -> str | None:
        """Return the folder of the repository's nearest package of this name, leaving out those among test data."""
        folders = self.kept(self._packages).get(name, ())
        for above in upwards(home):
            for folder in folders:
                if folder == above or (is_within(folder, above) and self._is_shared(folder, above)):
                    return folder
        return None

    def _is_shared(self, folder: str, above: str) -> bool:
        """Tell whether a package is in the workspace of a folder above it, or is ordinary source."""
        manifest = self.files.at(join(folder, "package.json"))
        listed = strings(self._manifest(above).get("workspaces"))
        in_workspace = any(folder.startswith(join(above, pattern.partition("*")[0])) for pattern in listed)
        return in_workspace or (manifest is not None and manifest.role == 0)

    def _packages(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.files.paths_called("package.json"):
            folder = path.rpartition("/")[0]
            name = self._manifest(folder).get("name")
            if isinstance(name, str):
                found.setdefault(name, []).append(folder)
        return found

    def _paths_for(self, folder: str) -> list[_Paths]:
        """Return the paths of the nearest config."""
        for above in upwards(folder):
            for name in _CONFIGS:
                path = join(above, name)
                if self.files.at(path):
                    return self.kept(self._paths_from, path)
        return []

    def _paths_from(self, path: str) -> list[_Paths]:
        """Return a config's own paths, and those of the projects that it refers to from the same folder."""
        references = self.kept(self._json, path).get("references")
        folder = path.rpartition("/")[0]
        beside = [join(folder, other) for other in strings(references) if other.endswith(".json")]
        return [self._paths(config) for config in (path, *beside[:_MAX_CONFIGS])]

    def _paths(self, path: str) -> _Paths:
        patterns = base = None
        folder = ""
        for config in self._extended(path):
            options = table(self.kept(self._json, config).get("compilerOptions"))
            own = config.rpartition("/")[0]
            if patterns is None and "paths" in options:
                patterns = table(options["paths"])
                folder = own
            if base is None and isinstance(options.get("baseUrl"), str):
                base = join(own, options["baseUrl"])
        return _Paths(patterns or {}, folder if base is None else base, base)

    def _extended(self, path: str) -> list[str]:
        """Return a config, and then those that it extends."""
        chain = [path]
        for config in chain:
            folder = config.rpartition("/")[0]
            for written in reversed(list(strings(self.kept(self._json, config).get("extends")))):
                other = self._config_named(written if written.endswith(".json") else f"{written}.json", folder)
                if other not in chain and len(chain) < _MAX_CONFIGS:
                    chain.append(other)
        return chain

    def _config_named(self, written: str, folder: str) -> str:
        name, _, file = written.rpartition("/")
        package = None if written.startswith(".") else self._package(name, folder)
        return join(folder, written) if package is None else join(package, file)


def _with_sources(package: str, targets: list[str]) -> Iterator[str]:
    """Yield each target and its likely source. A package points at what is built, which is seldom in the repository."""
    for target in targets:
        yield join(package, target)
        if built := _BUILT.fullmatch(target):
            yield join(package, f"src/{built[1]}")
        elif target == "src/.":
            yield join(package, "src/index")
