"""Reads `tsconfig.json` and `jsconfig.json` with all that they extend, and finds the one that owns a file."""

import posixpath
import re
from collections.abc import Iterator

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join, upwards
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
        options = self._kept(self._options_for, source.folder)
        if len(options) == 1:
            return options[0]
        listing = (config for config in options if config.lists(source.path))
        beside = (config for config in options if config.folder == options[0].folder and config.maps_specifiers)
        return next(listing, None) or next(beside, None) or self.nearest(source.folder)

    def _options_for(self, folder: str) -> list[Config]:
        """Return the configs that may own the files of a folder, in the order in which they are tried."""
        usual = [config for above in upwards(folder) for config in self._kept(self._usual_in, above)]
        variants = [config for above in upwards(folder) for config in self._kept(self._variants_in, above)]
        return list(dict.fromkeys(usual + variants)) or [self._kept(self._default, self._packages.compiler(folder))]

    def nearest(self, folder: str) -> Config:
        """Return the config that a tool takes which reads no `include`."""
        paths = (join(above, name) for above in upwards(folder) for name in _NAMES)
        path = next(filter(self._files.at, paths), None)
        return self._kept(self._config, path) if path else self._kept(self._options_for, folder)[0]

    def _default(self, compiler: tuple[int, ...]) -> Config:
        return Config("", {}, compiler, is_whole=False)

    def _usual_in(self, folder: str) -> list[Config]:
        """Return a folder's own configs, each after those to which it refers, since their files are not its own."""
        found: list[Config] = []
        for path in filter(self._files.at, (join(folder, name) for name in _NAMES)):
            paths = [path]
            seen = {path}
            for referring in paths:
                new = [other for other in self._kept(self._references, referring) if other not in seen]
                paths += new
                seen.update(new)
            found += [self._kept(self._config, each) for each in (*paths[1:], path)]
        return found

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
        folders = [posixpath.dirname(path) for name in _NAMES for path in self._files.paths_called(name)]
        found = [config for folder in folders for config in self._kept(self._usual_in, folder)]
        found += [
            each for folder in folders + self._packages.folders() for each in self._kept(self._variants_in, folder)
        ]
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
