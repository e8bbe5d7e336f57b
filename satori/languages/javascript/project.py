"""Finds the file that a specifier names, as TypeScript, Node and the bundlers would."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile
from satori.graph.resolving.memo import Memo
from satori.graph.resolving.project import ProjectModel, is_within, join
from satori.graph.resolving.values import EXTERNAL, Module, Values
from satori.languages.javascript.keys import module_key
from satori.languages.javascript.specifiers.aliases import Aliases, Rewritten, governed
from satori.languages.javascript.specifiers.bundlers import Match
from satori.languages.javascript.specifiers.constants import ROOT
from satori.languages.javascript.specifiers.formats import is_relative, split_package, strings, substitutions
from satori.languages.javascript.specifiers.guessing import BUNDLED, Guessing
from satori.languages.javascript.specifiers.options import Config, Strategy
from satori.languages.javascript.specifiers.package_maps import Conditions
from satori.languages.javascript.specifiers.packages import Packages
from satori.languages.javascript.specifiers.platforms import PLATFORMS, platforms_of, variants_of
from satori.languages.javascript.specifiers.search import COMPONENTS, DECLARATIONS, SCRIPTS, TYPED, Search, suffix_of
from satori.languages.javascript.specifiers.spellings import Spellings
from satori.languages.javascript.specifiers.tsconfig import Configs
from satori.source.filetypes import ROLES

_TEST = ROLES.index("test")
# Frameworks set these in files that are generated or installed.
_CUSTOMARY = {"@/*": ["src/*", "*"], "~/*": ["src/*", "app/*", "*"], "$lib": ["src/lib"], "$lib/*": ["src/lib/*"]}
_SOURCE_CONDITIONS = frozenset(("source", "development", "module", "node", "import", "require", "types"))
_CALLED = re.compile(rb"""(require|import)\s*+\(\s*+["']([^"'.\n][^"'\n]*+)""")
_MODE_ATTRIBUTE = re.compile(rb"""["']([^"'\n]++)["'][\s,{:]*+with[\s:{]*+["']resolution-mode["']:\s*+["'](\w++)""")
_DESCRIBES = {".d.ts": (".js", ".jsx", ""), ".d.mts": (".mjs",), ".d.cts": (".cjs",)}


class Found(NamedTuple):
    """What a specifier names."""

    code: ParsedFile | None = None
    types: ParsedFile | None = None  # The declarations that the compiler reads in place of that code.
    is_inside: bool = False  # It should be in the repository, whether or not it was found.


class _Import(NamedTuple):
    """All that decides where an import leads."""

    specifier: str
    folder: str
    config: Config
    mode: str  # "import" or "require".
    in_test: bool
    is_mode_written: bool = False


class JavaScriptProject(ProjectModel):
    def __init__(self, files: FileIndex, memo: Memo) -> None:
        super().__init__(files, memo)
        self._packages = Packages(files, memo)
        self._configs = Configs(self._packages)
        self._aliases = Aliases(self._packages)
        self._spellings = Spellings(self._packages, self._configs, self._aliases)

    def find_module(self, written: str, importer: ParsedFile) -> Values:
        found = self.found(written, importer)
        if found.code is not None and found.code.family == importer.family:
            return tuple(Module(each.module) for each in (found.code, *self._variants(written, found.code)))
        return () if found.is_inside and found.code is None else EXTERNAL

    def _variants(self, written: str, code: ParsedFile) -> list[ParsedFile]:
        """Return the files that stand in for one on other platforms, unless a specifier names the platform."""
        return [] if suffix_of(module_key(written)) in PLATFORMS else self.kept(variants_of, self._packages, code)

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        return self.kept(self._spellings.of, source)

    def found(self, written: str, importer: ParsedFile) -> Found:
        """Return what a specifier names. Only code that the compiler checks depends on declarations."""
        config = self.kept(self._configs.owner, importer)
        found = self.kept(self._found, self._asked(written, importer, config))
        nearest = config if found.code else self.kept(self._configs.nearest, importer.folder)
        if nearest is not config and substitutions(nearest.paths, written):  # Test runners take that one.
            found = self.kept(self._found, self._asked(written, importer, nearest))
        is_unchecked = found.types and importer.language == "javascript" and not config.allows_scripts
        return found._replace(types=None) if is_unchecked else found

    def _asked(self, written: str, importer: ParsedFile, config: Config) -> _Import:
        specifier = written.partition("?")[0]
        if is_relative(specifier):
            return _Import(specifier, importer.folder, config, "require", False)
        named = self.kept(_written_modes, importer).get(written)
        mode = named or self.kept(self._modes, importer).get(written) or self.kept(self._usual_mode, importer)
        # Only the oldest strategy looks for a name in every folder above.
        is_classic = config.strategy is Strategy.CLASSIC
        folder = importer.folder if is_classic else self.kept(self._deciding_folder, importer.folder)
        return _Import(specifier, folder, config, mode, importer.role == _TEST, bool(named))

    def declarations_beside(self, source: ParsedFile) -> ParsedFile | None:
        """Return the `a.d.ts` of an `a.js`."""
        suffix = suffix_of(source.path)
        paths = (source.path.removesuffix(suffix) + own for own, kinds in _DESCRIBES.items() if suffix in kinds)
        return next(filter(None, map(self.files.at, paths)), None)

    def _deciding_folder(self, folder: str) -> str:
        """Return the nearest folder with a manifest or with aliases. A name means the same anywhere below it."""
        return max(self._packages.home(folder), self._aliases.nearest(folder), key=len)

    def _modes(self, importer: ParsedFile) -> dict[str, str]:
        """Return how a file asks for each specifier that it does not simply import."""
        found = {specifier: mode for mode, specifier in _CALLED.findall(importer.text)}
        if self.kept(self._configs.owner, importer).strategy is Strategy.BUNDLER:
            found = {specifier: mode for specifier, mode in found.items() if mode == b"require"}
        return {specifier.decode(errors="replace"): mode.decode() for specifier, mode in found.items()}

    def _usual_mode(self, importer: ParsedFile) -> str:
        """Return what a file's `import` statements are compiled to."""
        config = self.kept(self._configs.owner, importer)
        if importer.path.endswith((".mts", ".mjs", ".cts", ".cjs")):
            return "import" if importer.path[-3] == "m" else "require"
        if config.strategy is not Strategy.NODE16:
            reads_maps = config.honours("resolvePackageJsonExports") or config.honours("resolvePackageJsonImports")
            return "require" if config.module == "commonjs" and reads_maps else "import"
        manifest = self._packages.manifest(self._packages.home(importer.folder))
        return "import" if manifest.get("type") == "module" else "require"

    def _found(self, asked: _Import) -> Found:
        specifier, folder, config = asked.specifier, asked.folder, asked.config
        if is_relative(specifier):
            return self._searched(asked)._replace(is_inside=not specifier.endswith(".json"))
        if substitutions(config.paths, specifier) and (found := self._searched(asked)).code:
            return found
        home = self._packages.home(folder)
        rewritten = list(self._aliases.rewritten(specifier, folder))
        if asked.in_test:
            rewritten.sort(key=lambda each: not each.alias.for_tests)
        own = [each for each in rewritten if is_within(each.config, home)]
        outer = [each for each in rewritten if not is_within(each.config, home)]
        if (aliased := self._aliased(asked, own)) and (aliased.code or not aliased.is_inside):
            return aliased
        if (found := self._searched(asked)).code:
            return found
        is_mapped = config.maps_within(specifier, home) or any(each.targets and each.alias.key for each in own)
        for path in () if is_mapped else self._usual_places(asked, home):
            if source := self._at(path, asked):
                return Found(source)
        return aliased or self._aliased(asked, outer) or self._not_found(specifier, folder)

    def _usual_places(self, asked: _Import, home: str) -> Iterable[str]:
        """Yield where a specifier leads by custom. Unlike the compiler, bundlers try `baseUrl` when `*` fails."""
        specifier, config = asked.specifier, asked.config
        yield from (join(home, target) for _, target in substitutions(_CUSTOMARY, specifier) or ())
        is_searched = config.base_url is not None and "*" in config.paths
        if is_searched and not self._packages.is_installed(split_package(specifier)[0], home):
            yield join(config.base_url or "", specifier)

    def _not_found(self, specifier: str, folder: str) -> Found:
        name, home = split_package(specifier)[0], self._packages.home(folder)
        if suffix_of(specifier) not in ("", *BUNDLED, *COMPONENTS):  # It is a style sheet, an image or data.
            return Found()
        unread = [] if self._packages.is_installed(name, home) else self._aliases.unread(folder)
        self.files.broken_project_files |= dict.fromkeys(unread, governed(folder))
        return Found(is_inside=bool(unread) or self._packages.linked(name, home) is not None)

    def _aliased(self, asked: _Import, rewritten: list[Rewritten]) -> Found | None:
        """Follow the first alias that leads somewhere. Return None if none has a say."""
        missing = None
        for targets, alias, config in rewritten:
            # A test runner's alias often repeats a bundler's. Outside tests it must not put a double in place.
            is_borrowed = alias.for_tests and not asked.in_test
            package = split_package(asked.specifier)[0]
            if is_borrowed and self._packages.is_installed(package, self._packages.home(asked.folder)):
                continue
            if targets is None:
                self.files.broken_project_files[config] = governed(asked.folder)
                missing = Found(is_inside=True)
            for target in targets or ():
                if target.startswith(ROOT):
                    source = self._at(join(target.removeprefix(ROOT).lstrip("/")), asked)
                else:
                    source = self._searched(asked._replace(specifier=target)).code
                if source and not (is_borrowed and (source.role == _TEST or "mock" in source.local_path.lower())):
                    return Found(source)
            leaves = targets is not None and not any(ROOT in each and "node_modules" not in each for each in targets)
            if leaves and not is_borrowed and alias.match is not Match.SEARCH:
                return missing or Found()
        return missing

    def _at(self, path: str, asked: _Import) -> ParsedFile | None:
        search = self._guessing(asked, None)
        return search.first(search.at(path, BUNDLED))

    def _searched(self, asked: _Import) -> Found:
        """Search as the compiler does. Calls lead to code, so look behind declarations for what they describe."""
        specifier, folder = asked.specifier, asked.folder
        source = self._search(asked, "types").find(specifier, folder) or self._guessed(asked, BUNDLED)
        if source is None or suffix_of(source.path) not in DECLARATIONS:
            return Found(source)
        suffix = suffix_of(source.path)
        beside = (self.files.at(source.path.removesuffix(suffix) + other) for other in _DESCRIBES[suffix])
        code = next(filter(None, beside), None)
        if code is None and not (is_relative(specifier) and module_key(specifier) == module_key(source.path)):
            code = self._search(asked).find(specifier, folder, (TYPED | SCRIPTS) - DECLARATIONS)
            code = code or self._guessed(asked, BUNDLED - DECLARATIONS)
        if code is None or self._packages.home(code.folder) != self._packages.home(source.folder):
            return Found(source)
        return Found(code, source)

    def _search(self, asked: _Import, *conditions: str) -> Search:
        config = asked.config
        names = {asked.mode, *conditions, *strings(config.get("customConditions"))}
        if config.strategy is not Strategy.BUNDLER or not config.path:
            names.add("node")
        needs_suffix = config.strategy is Strategy.NODE16 and asked.mode == "import"
        holding = Conditions(frozenset(names), config.compiler)
        search = Search(self._packages, self._configs, config, holding, needs_suffix)
        search.reads_all_maps = asked.is_mode_written and config.strategy is Strategy.NODE10
        return search

    def _guessed(self, asked: _Import, kinds: frozenset[str]) -> ParsedFile | None:
        usual = _SOURCE_CONDITIONS.union(strings(asked.config.get("customConditions")))
        searches = (self._guessing(asked, names) for names in (usual, None))
        return next(filter(None, (search.find(asked.specifier, asked.folder, kinds) for search in searches)), None)

    def _guessing(self, asked: _Import, conditions: frozenset[str] | None) -> Guessing:
        search = Guessing(self._packages, self._configs, asked.config, Conditions(conditions, asked.config.compiler))
        search.platforms = self.kept(platforms_of, self._packages, asked.folder)
        return search


def _written_modes(importer: ParsedFile) -> dict[str, str]:
    """Return the `resolution-mode` of each import that has one."""
    text = importer.text
    found = _MODE_ATTRIBUTE.findall(text) if b"resolution-mode" in text else ()
    return {specifier.decode(errors="replace"): mode.decode() for specifier, mode in found}
