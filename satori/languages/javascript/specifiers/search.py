"""Looks for a specifier's file in the places, and in the order, in which the TypeScript compiler does."""

import re
from collections.abc import Iterable, Iterator

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import is_within, join, upwards
from satori.languages.javascript.specifiers import package_maps
from satori.languages.javascript.specifiers.formats import Json, is_relative, split_package, substitutions, table
from satori.languages.javascript.specifiers.options import Config, Strategy
from satori.languages.javascript.specifiers.package_maps import Conditions
from satori.languages.javascript.specifiers.packages import Packages
from satori.languages.javascript.specifiers.tsconfig import Configs

Kinds = frozenset[str]  # The suffixes of the files that are looked for.

DECLARATIONS = frozenset((".d.ts", ".d.mts", ".d.cts"))
TYPED = DECLARATIONS | {".ts", ".tsx", ".mts", ".cts"}
SCRIPTS = frozenset((".js", ".jsx", ".mjs", ".cjs"))
COMPONENTS = (".vue", ".svelte", ".astro")

_PLAIN = (".ts", ".tsx", ".d.ts", ".js", ".jsx")
# By the suffix that a specifier has, those that its file may have.
_STANDS_FOR = {
    **dict.fromkeys((".js", ".ts", ".d.ts"), _PLAIN),
    **dict.fromkeys((".jsx", ".tsx"), (".tsx", ".ts", ".d.ts", ".jsx", ".js")),
    **dict.fromkeys((".mjs", ".mts", ".d.mts"), (".mts", ".d.mts", ".mjs")),
    **dict.fromkeys((".cjs", ".cts", ".d.cts"), (".cts", ".d.cts", ".cjs")),
}
_SUFFIX = re.compile(r"\.d\.[cm]?ts\Z|\.[^./]*+\Z")


class Search:
    """Holds the rules for one import. Each method yields the paths to try, so the first that exists is the answer."""

    added_suffixes: tuple[str, ...] = _PLAIN  # For a specifier that has none.
    fixed_strategy: Strategy | None = None  # It holds whatever the config says.

    def __init__(
        self, packages: Packages, configs: Configs, config: Config, conditions: Conditions, needs_suffix: bool = False
    ) -> None:
        self.packages = packages
        self.configs = configs
        self.config = config
        self.strategy = self.fixed_strategy or config.strategy
        self.conditions = conditions
        self.reads_all_maps = False  # The import has a `resolution-mode`, for which the oldest Node reads them too.
        self.needs_suffix = needs_suffix  # It is an import of Node's ES modules, which adds no suffix and no `index`.

    def find(self, specifier: str, folder: str, kinds: Kinds = TYPED | SCRIPTS) -> ParsedFile | None:
        """Return the file that a specifier names. One that is built stands for its source."""
        if self.config.reads_json:
            kinds |= {".json"}
        # Knowing what is built takes every config of the repository, which most imports can do without.
        is_plain = is_relative(specifier) and not self.packages.manifest(join(folder, specifier))
        if is_plain and (source := self.first(self.paths(specifier, folder, kinds), built=False)):
            return source
        return self.first(self.paths(specifier, folder, kinds))

    def first(self, paths: Iterable[str], built: bool = True) -> ParsedFile | None:
        for path in paths:
            if source := (built and self.configs.source_of(path)) or self.packages.files.at(path):
                return source
        return None

    def paths(self, specifier: str, folder: str, kinds: Kinds, may_redirect: bool = True) -> Iterator[str]:
        is_old = self.strategy in (Strategy.CLASSIC, Strategy.NODE10)
        for some in _typed_first(kinds) if is_old else (kinds,):
            if is_relative(specifier):
                yield from self._relative(specifier, folder, some)
            else:
                yield from self._configured(specifier, some)
                yield from self._by_name(specifier, folder, some, may_redirect)

    # What the config says

    def _relative(self, specifier: str, folder: str, kinds: Kinds) -> Iterator[str]:
        path = join(folder, specifier)
        is_folder = specifier.rpartition("/")[2] in ("", ".", "..")
        yield from self.at(path, kinds, is_folder)
        roots = self.config.places("rootDirs")
        if around := [root for root in roots if is_within(path, root) and path != root]:
            below = path[len(max(around, key=len)) :].lstrip("/")
            for root in roots:
                yield from self.at(join(root, below), kinds, is_folder)

    def _configured(self, specifier: str, kinds: Kinds) -> Iterator[str]:
        config = self.config
        mapped = substitutions(config.paths, specifier)
        if mapped is None and config.base_url is not None:
            yield from self.at(join(config.base_url, specifier), kinds, specifier.endswith("/"))
        for written, target in mapped or ():
            if suffix_of(written) in _STANDS_FOR and suffix_of(written) in kinds | SCRIPTS:
                yield from self._spelled(config.target(target))
            yield from self.at(config.target(target), kinds, target.endswith("/"))

    # Packages

    def _by_name(self, specifier: str, folder: str, kinds: Kinds, may_redirect: bool) -> Iterator[str]:
        if self.strategy is Strategy.CLASSIC:
            for above in upwards(folder):
                yield from self.file(join(above, specifier), kinds)
        else:
            yield from self._in_packages(specifier, self.packages.home(folder), kinds, may_redirect)
        for root in self.config.places("typeRoots"):
            yield from self.file(join(root, specifier), kinds & DECLARATIONS)
            yield from self._folder(join(root, specifier), kinds & DECLARATIONS)

    def _in_packages(self, specifier: str, home: str, kinds: Kinds, may_redirect: bool) -> Iterator[str]:
        own = self.packages.manifest(home)
        if specifier.startswith("#") and self.honours("resolvePackageJsonImports"):
            for target in package_maps.targets(table(own.get("imports")), specifier, self.conditions):
                if target.startswith("./"):
                    yield from self.named_by_package(home, target, kinds)
                elif may_redirect:
                    yield from self.paths(target, home, kinds, may_redirect=False)
        name, rest = split_package(specifier)
        if name == own.get("name") and (self.strategy is not Strategy.NODE10 or self.reads_all_maps):
            for some in (kinds,) if self.config.allows_scripts else _typed_first(kinds):
                yield from self._exported(home, rest, some)
        typed, untyped = _typed_first(kinds)
        types = "@types/" + name.removeprefix("@").replace("/", "__")
        for wanted, some in ((name, typed), (types, kinds & DECLARATIONS), (name, untyped)):
            if some and (package := self.packages.linked(wanted, home)) is not None:
                yield from self.in_package(package, rest, some)

    def honours(self, switch: str) -> bool:
        return self.reads_all_maps or self.config.honours(switch)

    def in_package(self, package: str, rest: str, kinds: Kinds) -> Iterator[str]:
        manifest = self.packages.manifest(package)
        if manifest.get("exports") and self.honours("resolvePackageJsonExports"):
            yield from self._exported(package, rest, kinds)
        elif not rest:
            yield from self._folder(package, kinds)
            yield from self.file(join(package, "index.js"), kinds) if self.needs_suffix else ()
        else:
            mapped = substitutions(self._versioned(manifest), rest)
            for written, target in [("", rest)] if mapped is None else mapped:
                if suffix_of(written) in _STANDS_FOR:
                    yield from self._spelled(join(package, target))
                yield from self.file(join(package, target), kinds)
                yield from () if self.needs_suffix else self._folder(join(package, target), kinds, manifest)

    def _exported(self, package: str, rest: str, kinds: Kinds) -> Iterator[str]:
        exports = package_maps.exports_of(self.packages.manifest(package))
        for target in package_maps.targets(exports, f"./{rest}" if rest else ".", self.conditions):
            if target.startswith("./"):
                yield from self.named_by_package(package, target, kinds)

    def named_by_package(self, package: str, target: str, kinds: Kinds) -> Iterator[str]:
        path = join(package, target)
        return iter((path,)) if suffix_of(path) in kinds & TYPED else self._in_place_of(path, kinds)

    def entry_points(self, manifest: Json, kinds: Kinds) -> list[str]:
        fields = ("typings", "types", "main") if kinds & DECLARATIONS else ("main",)
        return [entry for field in fields if isinstance(entry := manifest.get(field), str) and entry][:1]

    def _versioned(self, manifest: Json) -> Json:
        is_for_types = "types" in (self.conditions.names or ())
        return package_maps.versioned_paths(manifest, self.config.compiler) if is_for_types else {}

    # Files and folders

    def at(self, path: str, kinds: Kinds, is_folder: bool = False) -> Iterator[str]:
        """Yield the file of this path, and then that of the folder."""
        if not is_folder:
            yield from self.file(path, kinds)
        if self.strategy is not Strategy.CLASSIC and not self.needs_suffix:
            yield from self._folder(path, kinds)

    def _folder(self, path: str, kinds: Kinds, outer: Json | None = None) -> Iterator[str]:
        """Yield the files that stand for a folder. The `typesVersions` of an `outer` package hold in it too."""
        entries = self.entry_points(self.packages.manifest(path), kinds)
        manifest = self.packages.manifest(path) or outer or {}
        mapped = substitutions(self._versioned(manifest), join(*entries[:1] or ["index"])) if manifest else None
        lenient = self
        if self.needs_suffix and manifest.get("type") != "module":
            lenient = Search(self.packages, self.configs, self.config, self.conditions)
        for entry in entries if mapped is None else [target for _, target in mapped]:
            yield from self.named_by_package(path, entry, kinds)
            wider = TYPED if kinds == DECLARATIONS else kinds
            yield from lenient.file(join(path, entry), wider)
            yield from () if lenient.needs_suffix else lenient.file(join(path, entry, "index"), wider)
        if mapped is None:
            yield from self.file(join(path, "index"), kinds)

    def file(self, path: str, kinds: Kinds) -> Iterator[str]:
        yield from self._in_place_of(path, kinds)
        if not self.needs_suffix:
            yield from self._with(path, self.added_suffixes, kinds)

    def _in_place_of(self, path: str, kinds: Kinds) -> Iterator[str]:
        """Yield the files that a path with a suffix may stand for, as `a.js` does for `a.ts`."""
        suffix = suffix_of(path)
        stem = path.removesuffix(suffix)
        if suffix in _STANDS_FOR:
            yield from self._with(stem, _STANDS_FOR[suffix], kinds)
        elif suffix:
            if suffix in COMPONENTS:  # The frameworks' own checkers read these.
                yield path
            if kinds & DECLARATIONS:
                yield from self._spelled(f"{stem}.d{suffix}.ts")
            yield from self._with(stem, (suffix,), kinds)

    def _with(self, stem: str, suffixes: tuple[str, ...], kinds: Kinds) -> list[str]:
        return [
            stem + middle + suffix for suffix in suffixes if suffix in kinds for middle in self.config.module_suffixes
        ]

    def _spelled(self, path: str) -> Iterator[str]:
        suffix = suffix_of(path)
        return (path.removesuffix(suffix) + middle + suffix for middle in self.config.module_suffixes)


def suffix_of(path: str) -> str:
    found = _SUFFIX.search(path, path.rfind("/") + 1)
    return found[0] if found else ""


def _typed_first(kinds: Kinds) -> tuple[Kinds, Kinds]:
    return kinds & TYPED, kinds - TYPED
