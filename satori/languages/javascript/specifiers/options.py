"""Says what the settings of one `tsconfig.json` mean, with the compiler's defaults for those that it lacks."""

import posixpath
import re
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from satori.graph.resolving.project import is_within, join
from satori.languages.javascript.specifiers.formats import Json, glob_matches, strings, substitutions, table
from satori.languages.javascript.specifiers.versions import Version

LISTS_FILES = ("files", "include", "exclude")

_OWN_FOLDER = "${configDir}"
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs")
_WILDCARD_ON = re.compile(r"(?:^|/)[^/*?]*+[*?].*")
_NEW_DEFAULTS = (6,)


class Strategy(Enum):
    """A value of `moduleResolution`."""

    CLASSIC = auto()
    NODE10 = auto()
    NODE16 = auto()
    BUNDLER = auto()


_STRATEGIES = {each.name.lower(): each for each in Strategy} | {"node": Strategy.NODE10, "nodenext": Strategy.NODE16}


class Setting(NamedTuple):
    value: object
    folder: str  # Of the config that has it, which a path is relative to.


class Config:
    def __init__(self, path: str, settings: dict[str, Setting], compiler: Version, is_whole: bool) -> None:
        self.path = path  # It is empty for the files that have no config.
        self.folder = posixpath.dirname(path)
        self.compiler = compiler
        self._settings = settings
        self._is_whole = is_whole  # All that it extends could be read.
        self.paths: Json = table(self.get("paths"))
        self.base_url = next(iter(self.places("baseUrl")), None)
        self.maps_specifiers = bool(self.paths) or self.base_url is not None

    def get(self, name: str) -> object:
        return self._settings[name].value if name in self._settings else None

    def places(self, name: str) -> list[str]:
        """Return the paths that a setting names, from the repository's root."""
        return [self._place(self._settings[name].folder, written) for written in strings(self.get(name))]

    def target(self, written: str) -> str:
        """Return the path that a target among `paths` names."""
        return self._place(self._settings["paths"].folder if self.base_url is None else self.base_url, written)

    def _place(self, folder: str, written: str) -> str:
        written = written.replace("\\", "/")
        if written.startswith(_OWN_FOLDER):
            return join(self.folder, "./" + written.removeprefix(_OWN_FOLDER))
        return join(folder, written)

    @cached_property
    def module(self) -> str:
        if written := self.get("module"):
            return str(written).lower()
        is_old = self.compiler < _NEW_DEFAULTS and self._is_whole
        return "commonjs" if is_old and str(self.get("target") or "es5").lower() in ("es3", "es5") else "esnext"

    @cached_property
    def strategy(self) -> Strategy:
        if written := _STRATEGIES.get(str(self.get("moduleResolution")).lower()):
            return written
        if self.module.startswith("node"):
            return Strategy.NODE16
        if self.module == "preserve" or not self._is_whole:
            return Strategy.BUNDLER
        if self.compiler < _NEW_DEFAULTS:
            return Strategy.NODE10 if self.module == "commonjs" else Strategy.CLASSIC
        return Strategy.CLASSIC if self.module in ("none", "amd", "umd", "system") else Strategy.BUNDLER

    def honours(self, switch: str) -> bool:
        """Tell whether `resolvePackageJsonExports` or `resolvePackageJsonImports` is on."""
        return self.strategy is Strategy.NODE16 or (self.strategy is Strategy.BUNDLER and self.get(switch) is not False)

    @cached_property
    def may_ignore_exports(self) -> bool:
        """Tell whether an import may reach past a package's `exports`. A base that is not indexed may allow that."""
        is_told = self._is_whole or self.get("moduleResolution") or self.strategy is Strategy.NODE16
        return not self.honours("resolvePackageJsonExports") if is_told else bool(self.path)

    def maps_within(self, specifier: str, folder: str) -> bool:
        """Tell whether `paths` that are set in a folder, or below it, have an entry other than `*` for a specifier."""
        own = {pattern: targets for pattern, targets in self.paths.items() if pattern != "*"}
        return bool(substitutions(own, specifier)) and is_within(self._settings["paths"].folder, folder)

    @cached_property
    def allows_scripts(self) -> bool:
        written = self.get("allowJs")
        return bool(self.get("checkJs") or self.path.endswith("jsconfig.json") if written is None else written)

    @cached_property
    def reads_json(self) -> bool:
        written = self.get("resolveJsonModule")
        is_default = self.strategy is Strategy.BUNDLER or self.module in ("node20", "nodenext")
        return is_default if written is None else bool(written)

    @cached_property
    def module_suffixes(self) -> list[str]:
        return list(strings(self.get("moduleSuffixes"))) or [""]

    def lists(self, path: str) -> bool:
        """Tell whether `files`, `include` and `exclude` make a file one of the project's."""
        if path in self._files:
            return True
        if path.endswith(_SCRIPTS) and not self.allows_scripts:
            return False
        if not any(glob_matches(glob, path) for glob in self._included):
            return False
        return not any(glob_matches(glob, path, or_above=True) for glob in self._excluded)

    @cached_property
    def _files(self) -> frozenset[str]:
        return frozenset(self.places("files"))

    @cached_property
    def _included(self) -> list[str]:
        is_listed = self.get("include") is not None or self.get("files") is not None
        globs = self.places("include") if is_listed else [self.folder]
        # A last name without a dot or a wildcard is a folder's.
        return [
            glob if set(posixpath.basename(glob)) & set(".*?") and is_listed else join(glob, "**/*") for glob in globs
        ]

    @cached_property
    def _excluded(self) -> list[str]:
        if self.get("exclude") is None:
            return self.places("outDir") + self.places("declarationDir")
        return self.places("exclude")

    @cached_property
    def source_roots(self) -> list[str]:
        """Return the folder whose layout the output repeats. If the files decide that, return those that it may be."""
        if written := self.places("rootDir"):
            return written
        if self.get("composite"):
            return [self.folder]
        inputs = (each for each in (*self._included, *self._files) if not each.endswith(".d.ts"))
        folders = [_WILDCARD_ON.sub("", each) if "*" in each else posixpath.dirname(each) for each in inputs]
        shared = "/".join(posixpath.commonprefix([folder.split("/") for folder in folders]))
        return list(dict.fromkeys((shared, join(shared, "src"), self.folder))) if folders else []
