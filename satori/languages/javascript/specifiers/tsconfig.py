"""Reads `tsconfig.json` and `jsconfig.json` with all that they extend, and finds the one that owns a file."""

import posixpath
import re
from collections.abc import Iterator

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import is_within, join, upwards
from satori.languages.javascript.specifiers import package_maps
from satori.languages.javascript.specifiers.formats import is_relative, split_package, strings, table
from satori.languages.javascript.specifiers.options import LISTS_FILES, Config, Setting
from satori.languages.javascript.specifiers.packages import Packages, governed_by

_NAMES = ("tsconfig.json", "jsconfig.json")
_VARIANT = re.compile(r"(?:.*/)?tsconfig[.-][^/]+\.json")
_MAX_EXTENDED = 100
_FOR_CONFIGS = frozenset(("node", "require", "types"))
_COMPILED_FROM = {".js": (".ts", ".tsx", ".js", ".jsx"), ".jsx": (".tsx", ".jsx"), ".mjs": (".mts", ".mjs")}
_COMPILED_FROM |= {".cjs": (".cts", ".cjs")}
_COMPILED_FROM |= {f".d.{kind}ts": _COMPILED_FROM[f".{kind}js"] for kind in ("", "m", "c")}
_OUTPUT = re.compile(r"(.+?)((?:\.d\.[cm]?ts|\.[cm]?js|\.jsx))")


class Configs:
    def __init__(self, packages: Packages) -> None:
        self._packages = packages
        self._files = packages.files
        self._kept = packages.kept

    def owner(self, source: ParsedFile) -> Config:
        """Return the config under which an editor compiles a file.

        That is the nearest one that lists it, or one to which that refers. A file that none lists may still be
        imported, and so gets the nearest that has a say on imports.
        """
        listing = (config for config in self._options_for(source.folder) if config.lists(source.path))
        return next(listing, None) or self._kept(self._for_unlisted, source.folder)

    def _for_unlisted(self, folder: str) -> Config:
        nearest = self.nearest(folder)
        beside = (each for each in self._options_for(folder) if each.folder == nearest.folder and each.maps_specifiers)
        return next(beside, nearest)

    def _options_for(self, folder: str) -> Iterator[Config]:
        """Yield the configs that may own the files of a folder, in the order in which they are tried."""
        for path in self._kept(self._above, folder):
            # The files of a reference are not the referrer's own. Few reach outside their folder, so those come last.
            references = self._kept(self._references, path)
            near = (other for other in references if is_within(folder, posixpath.dirname(other)))
            yield from (self._kept(self._config, each) for each in (*near, path))
            yield from (self._kept(self._config, each) for each in self._reached_from([path]))
        for above in upwards(folder):
            yield from self._kept(self._variants_in, above)

    def _above(self, folder: str) -> list[str]:
        """Return the configs of the usual names in a folder and above it, the nearest first."""
        paths = (f"{above}/{name}" if above else name for above in upwards(folder) for name in _NAMES)
        return list(filter(self._files.at, paths))

    def _reached_from(self, paths: list[str]) -> list[str]:
        """Return some configs, and all to which they refer at any distance."""
        found = list(paths)
        seen = set(paths)
        for referring in found:
            new = [other for other in self._kept(self._references, referring) if other not in seen]
            found += new
            seen.update(new)
        return found

    def nearest(self, folder: str) -> Config:
        """Return the config that a tool takes which reads no `include`."""
        above = self._kept(self._above, folder)
        return (
            self._kept(self._config, above[0]) if above else self._kept(self._default, self._packages.compiler(folder))
        )

    def _default(self, compiler: tuple[int, ...]) -> Config:
        return Config("", {}, compiler, is_whole=False)

    def _variants_in(self, folder: str) -> list[Config]:
        """Return the configs that only a command names, such as `tsconfig.test.json`."""
        if not any(self._files.at(join(folder, name)) for name in (*_NAMES, "package.json")):
            return []
        return [self._kept(self._config, path) for path in self._files.paths_in(folder) if _VARIANT.fullmatch(path)]

    def _references(self, path: str) -> list[str]:
        listed = self._packages.json(path).get("references")
        written = (table(entry).get("path") for entry in listed) if isinstance(listed, list) else ()
        paths = (join(posixpath.dirname(path), other.replace("\\", "/")) for other in written if isinstance(other, str))
        configs = (other if other.endswith(".json") else join(other, "tsconfig.json") for other in paths)
        return list(dict.fromkeys(filter(self._files.at, configs)))

    def every(self) -> list[Config]:
        """Return all configs that may own a file."""
        return self._kept(self._every)

    def _every(self) -> list[Config]:
        usual = [path for name in _NAMES for path in self._files.paths_called(name)]
        found = [self._kept(self._config, path) for path in self._reached_from(usual)]
        for folder in (*map(posixpath.dirname, usual), *self._packages.folders()):
            found += self._kept(self._variants_in, folder)
        return list(dict.fromkeys(found))

    # What a config extends

    def _config(self, path: str) -> Config:
        """Merge a config with those that it extends. Its own settings win, and then those of its last base."""
        settings: dict[str, Setting] = {}
        is_whole = True
        seen: set[str] = set()
        waiting: list[tuple[str, ...]] = [(path,)]  # Each is a config, after those that lead to it.
        while waiting:
            *heirs, current = chain = waiting.pop()
            if current in heirs or len(seen) > _MAX_EXTENDED:
                self._files.broken_project_files[path] = governed_by(path)
            elif current not in seen:
                seen.add(current)
                settings = self._kept(self._own_settings, current) | settings
                bases = self._kept(self._bases, current)
                is_whole = is_whole and None not in bases
                waiting += [(*chain, base) for base in bases if base]
        return Config(path, settings, self._packages.compiler(posixpath.dirname(path)), is_whole)

    def _own_settings(self, path: str) -> dict[str, Setting]:
        written = self._packages.json(path)
        own = {**table(written.get("compilerOptions"))}
        own |= {name: written[name] for name in LISTS_FILES if written.get(name) is not None}
        return {name: Setting(value, posixpath.dirname(path)) for name, value in own.items()}

    def _bases(self, path: str) -> list[str | None]:
        """Return the configs that one extends. None is one that is generated or installed."""
        folder = posixpath.dirname(path)
        written = (each.replace("\\", "/") for each in strings(self._packages.json(path).get("extends")))
        return [next(filter(self._files.at, self._base_paths(each, folder)), None) for each in written]

    def _base_paths(self, written: str, folder: str) -> Iterator[str]:
        written = written.rpartition("node_modules/")[2]  # A package of the workspace is linked there.
        if is_relative(written):
            yield from (join(folder, written), join(folder, f"{written}.json"))
            return
        name, rest = split_package(written)
        package = self._packages.linked(name, self._packages.home(folder))
        if package is None:
            return
        manifest = self._packages.manifest(package)
        if exports := package_maps.exports_of(manifest):
            conditions = package_maps.Conditions(_FOR_CONFIGS, self._packages.compiler(folder))
            targets = package_maps.targets(exports, f"./{rest}" if rest else ".", conditions)
            yield from (join(package, target) for target in targets if target.endswith(".json"))
            return
        for named in (rest,) if rest else (*strings(manifest.get("tsconfig")), ""):
            whole = join(package, named)
            yield from (f"{whole.removesuffix('.json')}.json",) if named else ()
            yield join(whole, "tsconfig.json")

    # What a config builds

    def source_of(self, path: str) -> ParsedFile | None:
        """Return the file from which the compiler would build this one."""
        folder, _, name = path.rpartition("/")
        sources = self._kept(self._sources_of_folder, folder, name.endswith("ts"))
        if not sources or not (output := _OUTPUT.fullmatch(name)):
            return None
        paths = (join(source, output[1] + suffix) for source in sources for suffix in _COMPILED_FROM[output[2]])
        return next(filter(None, map(self._files.at, paths)), None)

    def _sources_of_folder(self, folder: str, of_declarations: bool) -> list[str]:
        roots = self._kept(self._roots_by_output, of_declarations)
        below = ((above, folder[len(above) :].lstrip("/")) for above in upwards(folder))
        return [join(root, rest) for above, rest in below for root in roots.get(above, ())]

    def _roots_by_output(self, of_declarations: bool) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for config in self.every():
            for output in (of_declarations and config.places("declarationDir")) or config.places("outDir"):
                found.setdefault(output, []).extend(root for root in config.source_roots if root != output)
        return found
