# mypy: ignore-errors
"""The tree of modules: from `mod name;` to its file, and from a file up to its crate. It evaluates nothing."""

from functools import cached_property

from satori.graph.files import Definition, ParsedFile, Site
from satori.languages.rust.resolving.cargo import Cargo, joined
from satori.languages.rust.terms import MODULE_FILE, module_key, operator_of
from satori.legacy.resolver import Resolver
from satori.legacy.uses import MODULE, Use

_ROOTS = ("lib.rs", "main.rs", "build.rs")


class Modules(Resolver):
    @cached_property
    def cargo(self) -> Cargo:
        return Cargo(self.files)

    def crates(self, source: ParsedFile) -> dict[str, ParsedFile | None]:
        around = self.kept(self.cargo.around, source.folder)
        return self.kept(self.cargo.crates, around[0].folder if around else "")

    def module_files(self, where: Definition, name: str, *paths: str) -> list[ParsedFile]:
        """Several, if `cfg_attr` gives a path for each platform."""
        source = where.source
        inline: list[str] = []
        while where.parent is not None:
            if where.scope.kind == MODULE:
                inline.insert(0, where.scope.extra or where.scope.name)
            where = where.parent
        # A crate's root may have any name, and keeps its modules beside it as `mod.rs` does.
        beside = source.path.rpartition("/")[2] in (*_ROOTS, "mod.rs") or (paths and not inline)
        for folder in (source.folder,) if beside else (source.path.removesuffix(".rs"), source.folder):
            for files in (paths, (f"{name}.rs",), (f"{name}/mod.rs",)):
                found = (self.files.at(joined(folder, *inline, file)) for file in files)
                if others := [other for other in found if other is not None and other is not source]:
                    return others
        return []

    def lineage(self, where: Definition) -> list[Definition]:
        """The module around a place, then each one above it up to the crate's root."""
        return self.kept(self._lineage, module_around(where))

    def _lineage(self, module: Definition | None) -> list[Definition]:
        line: list[Definition] = []
        while module is not None and module not in line:
            line.append(module)
            module = module_around(module.parent) if module.parent else self.kept(self._declarer, module.source)
        return line

    def declarations(self, source: ParsedFile) -> list[Site]:
        """The `mod` items that point to it."""
        sites = self.kept(self._module_items, module_key(source.path))
        return sites.get(source, [])

    def _module_items(self, key: str) -> dict[ParsedFile, list[Site]]:
        found: dict[ParsedFile, list[Site]] = {}
        for site in self.files.sites_named(key, Use.IMPORT):
            if site.source.language == "rust" and operator_of(site.expression) == MODULE_FILE:
                for file in self.module_files(site.where, *site.expression[1:]):
                    found.setdefault(file, []).append(site)
        return found

    def _declarer(self, source: ParsedFile) -> Definition | None:
        sites = self.declarations(source)
        return module_around(sites[0].where) if sites else self._by_convention(source)

    def _by_convention(self, source: ParsedFile) -> Definition | None:
        """For a file whose `mod` item a macro writes."""
        folder, _, file = source.path.rpartition("/")
        if file in _ROOTS:
            return None
        folder = folder.rpartition("/")[0] if file == "mod.rs" else folder
        paths = (f"{folder}.rs", *(joined(folder, name) for name in ("mod.rs", "lib.rs", "main.rs")))
        return next((found.module for path in paths if (found := self.files.at(path)) and found is not source), None)


def module_around(where: Definition) -> Definition:
    while where.parent is not None and where.scope.kind != MODULE:
        where = where.parent
    return where
