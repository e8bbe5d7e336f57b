"""Lists the keys of the specifiers that may lead to a file, which undoes every mapping that renames it.

A key is a specifier's last part. Too many keys only cost time, while one too few loses an importer.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from satori.extract.expressions import Import, last_name
from satori.extract.uses import Use
from satori.graph.files import ParsedFile
from satori.languages.javascript.keys import default_key, module_key
from satori.languages.javascript.specifiers import package_maps
from satori.languages.javascript.specifiers.aliases import Aliases
from satori.languages.javascript.specifiers.bundlers import Alias, Match
from satori.languages.javascript.specifiers.formats import Json, starred, strings, table
from satori.languages.javascript.specifiers.packages import Packages
from satori.languages.javascript.specifiers.platforms import PLATFORMS
from satori.languages.javascript.specifiers.tsconfig import Configs
from satori.languages.javascript.terms import OWN

_WORD = re.compile(r"[\w@~#$.-]+")
_GROUPS = re.compile(r"\(.*\)\??|\.[*+]")
_GROUP = re.compile(r"\$[\d&]")
_DECLARES_OTHER_KIND = re.compile(r"(.+)\.d(\.\w+)\.ts")
_CUSTOMARY = ("$lib", "@", "~")


class _Renaming(NamedTuple):
    """How a pattern with a star changes a name. Both sides are one part of a path."""

    written: str
    target: str
    is_last: bool  # The star of the target is in its last part.


class _Rules(NamedTuple):
    fixed: dict[str, list[str]]  # The keys that may lead to a file, by a key of that file. Under "", to any file.
    renamings: list[_Renaming]


class Spellings:
    def __init__(self, packages: Packages, configs: Configs, aliases: Aliases) -> None:
        self._packages = packages
        self._configs = configs
        self._aliases = aliases
        self._kept = packages.kept

    def of(self, source: ParsedFile) -> list[str]:
        own = [module_key(source.path)]
        if other_kind := _DECLARES_OTHER_KIND.fullmatch(source.path):
            own.append(module_key(other_kind[1] + other_kind[2]))
        own += [own[0].removesuffix(middle) for middle in (*PLATFORMS, *self._kept(self._module_suffixes))]
        own += [f"{own[0]}.d"] if source.path.endswith(".d.ts") else []
        own += [module_key(key) for key in own]  # That of `a.svelte.ts` is written `a.svelte`.
        if "index" in own:
            own += module_key(source.folder), "."
            own += self._kept(self._outputs_by_root).get(source.folder, ())
        packages = self._packages.around(source.folder)
        for package in packages:
            own += self._kept(self._names_of_package, package)
        keys = list(own)
        for rules in (self._kept(self._shared_rules), *(self._kept(self._rules_of, each) for each in packages)):
            for key in ("", *own):
                keys += rules.fixed.get(key, ())
            for renaming in rules.renamings:
                keys += _renamed(renaming, own if renaming.is_last else source.folder.split("/"))
        for key in (own[0], module_key(source.folder)) if own[0] == "index" else own[:1]:
            keys += self._exported_as(key)
        return list(dict.fromkeys(keys))

    def _exported_as(self, key: str) -> Iterator[str]:
        """Yield the names under which other modules export a whole module. Importing such a name imports it."""
        for site in self._packages.files.sites_named(default_key(key), Use.ALIAS):
            name, bound = last_name(site.expression), site.where.scope.names
            is_whole = any(type(binding.value) is Import for binding in bound.get(name, ()))
            if is_whole and (name.startswith(OWN) or OWN + name in bound):
                yield name.removeprefix(OWN)

    def _outputs_by_root(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for config in self._configs.every():
            if outputs := config.places("outDir") + config.places("declarationDir"):
                for root in config.source_roots:
                    found.setdefault(root, []).extend(map(module_key, outputs))
        return found

    def _module_suffixes(self) -> set[str]:
        return {middle for config in self._configs.every() for middle in config.module_suffixes if middle}

    def _names_of_package(self, folder: str) -> list[str]:
        names = [*strings(self._packages.manifest(folder).get("name"))]
        names += [name.rpartition("__")[2] for name in names if name.startswith("@types/")]
        names += self._kept(self._packages.other_names).get(folder, ())
        # Its entry point may be any of its files, and a subfolder with a manifest is a package of its own.
        return [".", module_key(folder), *map(module_key, names)]

    def _rules_of(self, package: str) -> _Rules:
        """Return the rules of a package's own maps. A target is often built, so its name says nothing."""
        manifest = self._packages.manifest(package)
        maps = [package_maps.exports_of(manifest), table(manifest.get("imports"))]
        maps += map(table, table(manifest.get("typesVersions")).values())
        pairs = [pair for entries in maps for pair in _pairs(entries)]
        fixed = [module_key(pattern) for pattern, _ in pairs if "*" not in pattern.rpartition("/")[2]]
        return _Rules({"": list(dict.fromkeys(fixed))}, _rules(pairs).renamings)

    def _shared_rules(self) -> _Rules:
        pairs = [pair for config in self._configs.every() for pair in _pairs(config.paths)]
        pairs += [pair for alias in self._aliases.every() for pair in _pairs_of_alias(alias)]
        for folder in self._packages.folders():
            redirects = _pairs(table(self._packages.manifest(folder).get("imports")))
            pairs += [(pattern, target) for pattern, target in redirects if not target.startswith(".")]
        return _rules([*dict.fromkeys(pairs), *((name, "index") for name in _CUSTOMARY)])


def _pairs(entries: Json) -> Iterator[tuple[str, str]]:
    return ((pattern, target) for pattern, targets in entries.items() for target in strings(targets))


def _pairs_of_alias(alias: Alias) -> Iterator[tuple[str, str]]:
    """Spell an alias as patterns with a star, as well as that can be done for a regular expression."""
    for target in alias.targets or ():
        if alias.match in (Match.WHOLE, Match.START):
            yield alias.key, target
        elif alias.match is not Match.SEARCH:
            plain = re.sub(r"\\(\W)", r"\1", alias.key.removeprefix("^").removesuffix("$"))
            yield from ((word, "") for word in _WORD.findall(plain))
            pattern, target = _GROUPS.sub("*", plain), _GROUP.sub("*", target)
            yield pattern, target
            if alias.match is Match.PART:
                yield f"{pattern}*", f"{target}*"
            yield from (("*", f"{part}/") for part in target.split("/")[:-1] if "*" in part)


def _rules(pairs: list[tuple[str, str]]) -> _Rules:
    fixed: dict[str, dict[str, None]] = {}
    renamings: dict[_Renaming, None] = {}
    for pattern, target in pairs:
        written = pattern.rstrip("/").rpartition("/")[2]
        *folders, last = target.split("/")
        if "*" not in written or "*" not in target:
            name = module_key(target)
            is_told = name not in (".", "src", "dist", "index") and "*" not in name
            fixed.setdefault(name if is_told else "", {})[module_key(written)] = None
        elif "*" in last:
            renamings[_Renaming(written, module_key(last), True)] = None
        else:
            renamings[_Renaming(written, next(part for part in folders[::-1] if "*" in part), False)] = None
    renamings.pop(_Renaming("*", "*", True), None)
    return _Rules({name: list(keys) for name, keys in fixed.items()}, list(renamings))


def _renamed(renaming: _Renaming, names: list[str]) -> Iterator[str]:
    # A star may stand for several parts. What comes before it is then not in the last of them.
    sides = {(renaming.written, renaming.target), (_from_star(renaming.written), _from_star(renaming.target))}
    for written, target in sorted(sides):
        for name in names:
            if middle := starred(target, name):
                yield module_key(written.replace("*", middle))


def _from_star(pattern: str) -> str:
    return pattern[pattern.rfind("*") :]
