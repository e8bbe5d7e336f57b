"""Finds the bundlers' configs that speak for a folder, and rewrites a specifier by their aliases."""

import functools
import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from satori.graph.file_index import Governed
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import is_within, join, upwards
from satori.languages.javascript.specifiers.bundlers import Alias, BundlerConfig, Match
from satori.languages.javascript.specifiers.constants import ROOT, Constants
from satori.languages.javascript.specifiers.formats import is_relative
from satori.languages.javascript.specifiers.packages import Packages
from satori.languages.javascript.specifiers.tokens import Tokens

# In the order in which their aliases are tried.
_TOOLS = (
    *("svelte", "nuxt", "astro", "next", "vite", "electron.vite", "quasar", "vue", "craco", "webpack", "rspack"),
    *("rsbuild", "rollup", "rolldown", "babel", "vitest", "jest"),
)
_SUFFIXES = (".ts", ".js", ".mjs", ".cjs", ".mts", ".cts", ".json")
_USUAL_NAMES = {f"{tool}.config{suffix}": tool for tool in _TOOLS for suffix in _SUFFIXES}
_USUAL_NAMES |= {f".babelrc{suffix}": "babel" for suffix in ("", *_SUFFIXES)}
_VARIANT = re.compile(rf"({'|'.join(_TOOLS)})(?:[.-][\w.-]+)?\.(?:[cm]?[jt]s|json)")
_MARKS_A_CONFIG = re.compile(r"[.-](?:conf|config|common|base|shared|dev|development|prod|production)\b")
_CONFIG_FOLDERS = ("config", "configs", "build", "webpack", "scripts")
_SETTINGS = re.compile(rb"[aA]lias|module(?:NameMapper|Paths|Directories|-resolver)|\bmodules\b")
_IMPLY_ALIASES = ("svelte", "nuxt", "vite")
_GROUP = re.compile(r"\$(\d|&)")
_MAX_IMPORTED = 16  # The files from which one config takes constants.


class Rewritten(NamedTuple):
    """What one alias makes of a specifier."""

    targets: list[str] | None  # As an alias has them.
    alias: Alias
    config: str


class Aliases:
    def __init__(self, packages: Packages) -> None:
        self._packages = packages
        self._files = packages.files
        self._kept = packages.kept

    def rewritten(self, specifier: str, folder: str) -> Iterator[Rewritten]:
        """Yield what each alias that fits makes of a specifier, from the nearest config on."""
        for path, alias in self._kept(self._in_sight, folder):
            if _is_unread(alias):
                continue
            targets = [_rewritten(alias, specifier, target) for target in alias.targets or ("",)]
            if targets[0] is not None:
                known = [target for target in targets if target and alias.targets]
                yield Rewritten(None if alias.targets is None else known, alias, path)

    def unread(self, folder: str) -> list[str]:
        """Return the configs that have aliases of which it is not known what they fit."""
        return [path for path, alias in self._kept(self._in_sight, folder) if _is_unread(alias)]

    def nearest(self, folder: str) -> str:
        """Return the nearest folder that sets aliases or has one of its own, or else the root."""
        setting = [above for above in upwards(folder) if self._kept(self._set_in, above)]
        targets = [each for above in setting for rivals in self._kept(self._rivals, above).values() for each in rivals]
        return max((self._packages.root, *setting, *(each for each in targets if is_within(folder, each))), key=len)

    def every(self) -> list[Alias]:
        return [alias for folder in self._kept(self._configs) for _, alias in self._kept(self._set_in, folder)]

    def _in_sight(self, folder: str) -> list[tuple[str, Alias]]:
        """Return the aliases that hold in a folder. Of rivals, that is the one whose target holds the folder."""
        found = []
        for above in upwards(folder):
            rivals = self._kept(self._rivals, above)
            for path, alias in self._kept(self._set_in, above):
                around = [each for each in rivals.get(alias.key, ()) if is_within(folder, each)]
                if not around or _target_folder(alias) in (None, max(around, key=len)):
                    found.append((path, alias))
        return found

    def _rivals(self, folder: str) -> dict[str, set[str]]:
        """Return the targets of each key that has several, as `@` has for the main process and for the renderer."""
        targets: dict[str, set[str]] = {}
        for _, alias in self._kept(self._set_in, folder):
            if (target := _target_folder(alias)) is not None:
                targets.setdefault(alias.key, set()).add(target)
        return {key: folders for key, folders in targets.items() if len(folders) > 1}

    def _set_in(self, folder: str) -> list[tuple[str, Alias]]:
        """Return the aliases that hold in a folder and below it, each with its config."""
        found = []
        for path, tool in self._kept(self._configs).get(folder, {}).items():
            source = self._files.at(path)
            if source and (tool in _IMPLY_ALIASES or _SETTINGS.search(source.text)):
                read = functools.partial(self._read, source, tool, folder)
                found += [(path, each) for each in self._packages.parse(source, read, governed(folder)) or ()]
        return sorted(found, key=lambda pair: pair[1].match is Match.SEARCH)

    def _configs(self) -> dict[str, dict[str, str]]:
        """Return the configs and their tools, by the folder that they speak for."""
        found: dict[str, dict[str, str]] = {}
        for name, tool in _USUAL_NAMES.items():
            for path in self._files.paths_called(name):
                folder = posixpath.dirname(path)
                is_set_aside = posixpath.basename(folder) in _CONFIG_FOLDERS and not self._packages.manifest(folder)
                found.setdefault(posixpath.dirname(folder) if is_set_aside else folder, {})[path] = tool
        for home in dict.fromkeys((self._packages.root, *self._packages.folders())):
            own = found.setdefault(home, {})
            for folder in (home, *(join(home, name) for name in _CONFIG_FOLDERS)):
                for path in self._files.paths_in(folder):
                    name = posixpath.basename(path)
                    if (variant := _VARIANT.fullmatch(name)) and _MARKS_A_CONFIG.search(name):
                        own.setdefault(path, variant[1])
            manifest = self._packages.manifest(home)
            if isinstance(manifest.get("babel") or manifest.get("jest"), dict):
                own[join(home, "package.json")] = "babel" if "babel" in manifest else "jest"
        return found

    def _read(self, source: ParsedFile, tool: str, folder: str, _: bytes) -> list[Alias]:
        opened: dict[str, Constants] = {}
        try:
            return BundlerConfig(self._constants(source, folder, opened), tool, folder).aliases()
        finally:
            opened.clear()  # They refer to each other, and to the snapshot.

    def _constants(self, source: ParsedFile, cwd: str, opened: dict[str, Constants]) -> Constants:
        if source.path not in opened:
            imported = functools.partial(self._imported, source.folder, cwd, opened)
            opened[source.path] = Constants(Tokens(source.text.decode(errors="replace")), source.path, cwd, imported)
        return opened[source.path]

    def _imported(self, folder: str, cwd: str, opened: dict[str, Constants], specifier: str, name: str) -> object:
        """Return a constant that a config takes from another file of the repository."""
        if not is_relative(specifier):
            return None
        path = join(folder, specifier)
        paths = [path, *(stem + suffix for stem in (path.removesuffix(".js"), f"{path}/index") for suffix in _SUFFIXES)]
        source = next(filter(None, map(self._files.at, paths)), None)
        if source is None or (source.path not in opened and len(opened) > _MAX_IMPORTED):
            return None
        if source.path.endswith(".json"):
            return self._packages.json(source.path) if name == "default" else self._packages.json(source.path).get(name)
        return self._constants(source, cwd, opened).exported(name)


def governed(folder: str) -> Governed:
    return Governed("javascript", f"{folder}/" if folder else "")


def _target_folder(alias: Alias) -> str | None:
    """Return the one folder of the repository for which a bundler's alias stands, if there is one."""
    if alias.match is not Match.START or alias.for_tests or not alias.targets or len(alias.targets) > 1:
        return None
    return join(alias.targets[0].removeprefix(ROOT).lstrip("/")) if alias.targets[0].startswith(ROOT) else None


def _is_unread(alias: Alias) -> bool:
    return alias.match is Match.UNKNOWN or (alias.match in (Match.PART, Match.ANY) and _compiled(alias.key) is None)


def _rewritten(alias: Alias, specifier: str, target: str) -> str | None:
    """Return what a specifier becomes under one target of an alias, or None if the alias does not fit it."""
    key = alias.key
    if alias.match is Match.SEARCH:
        return f"{target}/{specifier}"
    if alias.match in (Match.WHOLE, Match.START):
        is_start = alias.match is Match.START and specifier.startswith(key if key.endswith("/") else f"{key}/")
        if key.endswith("/"):
            target = target.rstrip("/") + "/"
        return target + specifier[len(key) :] if is_start or specifier == key else None
    found = _compiled(key).search(specifier)
    if not found:
        return None
    groups = {"&": found[0], **{str(number): text or "" for number, text in enumerate((found[0], *found.groups()))}}
    filled = _GROUP.sub(lambda group: groups.get(group[1], ""), target)
    return filled if alias.match is Match.ANY else specifier[: found.start()] + filled + specifier[found.end() :]


@functools.lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    """Compile a repository's regular expression with RE2, which takes linear time. It has no look-around."""
    import re2  # Few repositories need it.

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error:
        return None
