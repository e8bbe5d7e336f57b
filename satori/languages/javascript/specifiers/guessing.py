"""Looks further where the compiler finds nothing: as bundlers do, and where the source of a build usually is."""

import re
from collections.abc import Iterator

from satori.graph.resolving.project import join
from satori.languages.javascript.specifiers import package_maps
from satori.languages.javascript.specifiers.formats import Json, strings
from satori.languages.javascript.specifiers.options import Strategy
from satori.languages.javascript.specifiers.search import SCRIPTS, TYPED, Kinds, Search

BUNDLED = TYPED | SCRIPTS | {".vue"}

_BUILT = re.compile(
    r"(?:\./)?(?:dist|build|lib|out|esm?|cjs)/(?:(?:esm?|cjs|types|src)/)?(.+?)(?:\.d)?(?:\.[cm]?[jt]s)?"
)


class Guessing(Search):
    added_suffixes = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue", ".d.ts")
    fixed_strategy = Strategy.BUNDLER
    platforms: tuple[str, ...] = ()  # A module may have files only for these.

    def file(self, path: str, kinds: Kinds) -> Iterator[str]:
        yield from super().file(path, kinds)
        for platform in self.platforms:
            yield from super().file(path + platform, kinds)

    def honours(self, switch: str) -> bool:
        return self.config.get(switch) is not False

    def in_package(self, package: str, rest: str, kinds: Kinds) -> Iterator[str]:
        yield from super().in_package(package, rest, kinds)
        exports = package_maps.exports_of(self.packages.manifest(package))
        is_offered = any(package_maps.targets(exports, f"./{rest}" if rest else ".", self.conditions))
        if is_offered or not exports or self.config.may_ignore_exports:
            yield from self._source_of(package, rest, kinds)
            yield from self.at(join(package, rest), kinds, is_folder=not rest)
            yield from self.at(join(package, "src", rest), kinds, is_folder=not rest)

    def named_by_package(self, package: str, target: str, kinds: Kinds) -> Iterator[str]:
        yield from self.file(join(package, target), kinds)
        yield from self.file(join(package, target, "index"), kinds)
        yield from self._source_of(package, target, kinds)

    def _source_of(self, package: str, target: str, kinds: Kinds) -> Iterator[str]:
        """Yield the likely source of a target. A package points at what is built, which is seldom in the repository."""
        if built := _BUILT.fullmatch(target):
            for folder in ("src", "src/lib"):
                yield from self.file(join(package, folder, built[1]), kinds)
                yield from self.file(join(package, folder, built[1], "index"), kinds)

    def entry_points(self, manifest: Json, kinds: Kinds) -> list[str]:
        exported = package_maps.targets(package_maps.exports_of(manifest), ".", self.conditions)
        fields = strings([manifest.get(field) for field in ("source", "svelte", "module", "main", "types")])
        return [*exported, *fields, *(["src/index"] if manifest else [])]
