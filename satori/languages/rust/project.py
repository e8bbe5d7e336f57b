"""Rust's tree of crates and modules, and which of its code the usual build leaves out."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from satori.extract.uses import MODULE, Use
from satori.graph.file_index import Governed
from satori.graph.files import Definition, ParsedFile, Site
from satori.graph.resolving.project import ProjectModel, join
from satori.languages.rust.cargo import Cargo, Crates, Manifest, manifest_of, parse_toml
from satori.languages.rust.terms import MACRO_RULES, TURNS_OFF, FileFacts, ModuleFile, ModuleFolder, module_key

_ROOTS = ("lib.rs", "main.rs", "build.rs")


class RustProject(ProjectModel):
    # Crates

    @cached_property
    def cargo(self) -> Cargo:
        return Cargo(self.files, [self._read_manifest(source) for source in self.files_called("Cargo.toml")])

    def _read_manifest(self, source: ParsedFile) -> Manifest:
        toml = self.parse(source, parse_toml, Governed("rust", source.path.removesuffix("Cargo.toml")))
        return manifest_of(source.folder, toml or {})

    def crates(self, source: ParsedFile) -> Crates:
        """Return the libraries that a file can name."""
        around = self.kept(self.cargo.around, source.folder)
        return self.kept(self.cargo.crates, around[0].folder if around else source.top[:-1])

    def is_edition_2015(self, source: ParsedFile) -> bool:
        around = self.kept(self.cargo.around, source.folder)
        return bool(around) and self.kept(self._is_edition_2015, around[0].folder)

    def _is_edition_2015(self, folder: str) -> bool:
        return self.cargo.is_edition_2015(self.cargo.around(folder)[0])

    def _is_crate_root(self, source: ParsedFile) -> bool:
        if source.path.rpartition("/")[2] in _ROOTS:
            return True
        return any(source.path in manifest.roots for manifest in self.kept(self.cargo.around, source.folder))

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        """Return the names of a file's module and of its items, since importing an item brings in its file."""
        declared = [site.expression for site in self._declarations(source)]
        own = [module.name for module in declared if isinstance(module, ModuleFile)] or self.cargo.names_of(source)
        items = (source.name_of(symbol) for symbol in range(source.symbol_count) if source.kind_of(symbol) != "method")
        return dict.fromkeys((module_key(source.path), ".", *own, *items))

    # Modules

    def module_files(self, where: Definition, module: ModuleFile) -> list[ParsedFile]:
        """Find the file to which a `mod` item points. There are several if `cfg_attr` gives each platform a path."""
        source = where.source
        inline = _inline_folders(where)
        # A crate's root may have any name, and keeps its modules beside it as `mod.rs` does.
        owns_folder = self._is_crate_root(source) or source.path.rpartition("/")[2] == "mod.rs"
        is_beside = owns_folder or (module.paths and not inline)
        for folder in (source.folder,) if is_beside else (source.path.removesuffix(".rs"), source.folder):
            for paths in (module.paths, (f"{module.name}.rs",), (f"{module.name}/mod.rs",)):
                found = (self.files.at(join(folder, *inline, path)) for path in paths)
                if others := [other for other in found if other is not None and other is not source]:
                    return others
        return []

    def lineage(self, where: Definition) -> list[Definition]:
        """Return the module around a place, and then each one above it up to the crate's root."""
        return self.kept(self._lineage, module_around(where))

    def crate_root(self, where: Definition) -> Definition:
        return self.lineage(where)[-1]

    def _lineage(self, module: Definition | None) -> list[Definition]:
        line: list[Definition] = []
        while module is not None and module not in line:
            line.append(module)
            module = module_around(module.parent) if module.parent else self.kept(self._parent_module, module.source)
        return line

    def _parent_module(self, source: ParsedFile) -> Definition | None:
        sites = self._declarations(source)
        return module_around(sites[0].where) if sites else self._parent_by_layout(source)

    def _parent_by_layout(self, source: ParsedFile) -> Definition | None:
        """Guess the parent of a file whose `mod` item is written by a macro."""
        folder, _, file = source.path.rpartition("/")
        if self._is_crate_root(source):
            return None
        if file == "mod.rs":
            folder = folder.rpartition("/")[0]
        paths = (f"{folder}.rs", *(join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs")))
        return next((found.module for found in map(self.files.at, paths) if found and found is not source), None)

    def _declarations(self, source: ParsedFile) -> list[Site]:
        """Return the `mod` items that point to a file."""
        return self.kept(self._declarations_keyed, module_key(source.path)).get(source, [])

    def _declarations_keyed(self, key: str) -> dict[ParsedFile, list[Site]]:
        found: dict[ParsedFile, list[Site]] = {}
        for site in self.files.sites_named(key, Use.IMPORT):
            if isinstance(site.expression, ModuleFile):
                for file in self.module_files(site.where, site.expression):
                    found.setdefault(file, []).append(site)
        return found

    def macros_called(self, name: str) -> list[Definition]:
        """Return the `macro_rules!` of this name that are defined outside functions, in any crate."""
        return self.kept(self._macros_called, name)

    def _macros_called(self, name: str) -> list[Definition]:
        macros = [each for each in self.files.definitions_named(name, "rust") if each.scope.flags & MACRO_RULES]
        return [macro for macro in macros if macro.parent and macro.parent.scope.kind == MODULE]

    # Conditional code. What is off is never dropped: it only comes after its alternatives.

    def is_off(self, source: ParsedFile, at: int) -> bool:
        """Tell whether the usual build leaves out the code at a position."""
        return self._is_off_within(source, at) or self.kept(self._is_file_off, source)

    def is_definition_off(self, of: Definition) -> bool:
        return self.is_off(of.source, of.scope.start)

    def _is_off_within(self, source: ParsedFile, at: int) -> bool:
        return bisect_right(self.kept(self._switches, source), at) % 2 == 1

    def _switches(self, source: ParsedFile) -> list[int]:
        """Return the offsets at which a file's code is turned off and on again."""
        facts: FileFacts | None = source.module.scope.extra
        switches: list[int] = []
        for code in facts.conditionals if facts else ():
            is_nested = switches and code.start < switches[-1]
            if not is_nested and (not code.macro or self._turns_off(code.macro)):
                switches += code.start, code.end
        return switches

    def _turns_off(self, name: str) -> bool:
        macros = self.macros_called(name)
        return bool(macros) and all(macro.scope.flags & TURNS_OFF for macro in macros)

    def _is_file_off(self, source: ParsedFile) -> bool:
        """Tell whether every `mod` item is off that points to this file, or to one of the files above it."""
        files = (module.source for module in self.lineage(source.module) if module.parent is None)
        declared = filter(None, map(self._declarations, files))
        return any(all(self._is_off_within(site.source, site.at) for site in sites) for sites in declared)


def module_around(where: Definition) -> Definition:
    while where.parent is not None and where.scope.kind != MODULE:
        where = where.parent
    return where


def _inline_folders(where: Definition) -> list[str]:
    """Return the folders that the inline modules around a place stand for, outermost first."""
    folders: list[str] = []
    while where.parent is not None:
        scope = where.scope
        if scope.kind == MODULE:
            folders.insert(0, scope.extra.path if isinstance(scope.extra, ModuleFolder) else scope.name)
        where = where.parent
    return folders
