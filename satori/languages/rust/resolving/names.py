# mypy: ignore-errors
"""Rust's rules for a bare name: modules do not see each other's, and globs give way to everything else."""

from operator import itemgetter
from typing import NamedTuple

from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving.values import Foreign, Function, Generic, Module, Slot, Type, Values, union
from satori.languages.rust.resolving.builds import Builds
from satori.languages.rust.resolving.modules import module_around
from satori.languages.rust.terms import MACROS, MODULE_FILE, PUBLIC, REEXPORT, operator_of
from satori.legacy.names import visible
from satori.legacy.uses import CLASS, DEFINITION, END, EXTENSION, MODULE, TYPE, Binding

_ANYWHERE = END - 1


class Globbed(NamedTuple):
    holder: Definition  # A module or an enum whose names a glob brings in.
    sees_private: bool  # It is an ancestor of the importer.
    through: Definition  # The scope that has the glob.


class Names(Builds):
    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        scope: Definition | None = where
        while scope is not None:
            if scope.scope.kind not in (CLASS, EXTENSION):
                if found := self.bound(scope, name, max(at, 0), space):
                    return found
                has_globs = scope.scope.wildcards and not (space == TYPE and name in self.crates(where.source))
                if has_globs and (found := self.once(self.through_wildcards, scope, name, space)):
                    return found
            if space == TYPE and name in scope.scope.generics:
                return (Generic(scope, name),)
            scope = None if scope.scope.kind == MODULE else scope.parent
        return self.once(self._outside, name, module_around(where), space)

    def bound(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        """A `use` binds every space, so `mod spawn; use spawn::spawn;` must not ask the import for the module."""
        if not (bindings := scope.scope.names.get(name)):
            return None
        seen = [position for position in visible(bindings, at, space, False) if bindings[position].at != at]
        if len(seen) > 1 and space == TYPE:
            seen = [position for position in seen if _is_module(bindings[position], scope)] or seen
        if len(seen) > 1:
            seen.sort(key=lambda position: self.is_off(scope.source, bindings[position].at))
        found = union(self.once(self.binding_value, scope, name, position, space) for position in seen)
        return (ours(found) or found) if len(seen) > 1 else found

    def binding_value(self, scope: Definition, name: str, position: int, space: int) -> Values:
        binding = scope.scope.names[name][position]
        if operator_of(binding.value) == DEFINITION:
            return self.defined(scope.source.definition(binding.value[1]))
        return super().binding_value(scope, name, position, space)

    def in_scope(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        return self.bound(scope, name, at, space) or self.once(self.through_wildcards, scope, name, space) or None

    def module_member(self, module: Definition, name: str, space: int) -> Values:
        found = self.in_scope(module, name, _ANYWHERE, space)
        return found or (self._macros_named(name, [self.lineage(module)[-1]]) if space == MACROS else ())

    def through_wildcards(self, scope: Definition, name: str, space: int) -> Values:
        """Two globs that bring in one name are under different `cfg`s. A module's own name hides those of its globs."""
        found: list[tuple[bool, Values]] = []
        hidden: set[Definition] = set()
        for holder, sees_private, through in self.once(self.globbed, scope) if scope.scope.wildcards else ():
            is_seen = any(sees_private or binding.spaces & PUBLIC for binding in holder.scope.names.get(name, ()))
            if through in hidden:
                hidden.add(holder)
            elif is_seen and (values := self.bound(holder, name, _ANYWHERE, space)):
                hidden.add(holder)
                found.append((self.is_definition_off(holder), values))
        values = union(values for _, values in sorted(found, key=itemgetter(0)))
        return ours(values) or values

    def globbed(self, scope: Definition) -> tuple[Globbed, ...]:
        reached, seen = [Globbed(scope, True, scope)], {scope}
        above = self.lineage(scope)
        for holder, sees_private, _ in reached:
            for position, wildcard in enumerate(holder.scope.wildcards):
                if sees_private or operator_of(wildcard) == REEXPORT:
                    fresh = [other for other in self.once(self._glob, holder, position) if other not in seen]
                    seen.update(fresh)
                    reached += [Globbed(other, sees_private and other in above, holder) for other in fresh]
        return tuple(reached[1:])

    def reexported(self, module: Definition) -> list[Definition]:
        """Those that its `pub use` globs reach."""
        reached = [module]
        for holder in reached:
            for position, wildcard in enumerate(holder.scope.wildcards):
                if operator_of(wildcard) == REEXPORT:
                    reached += [other for other in self.once(self._glob, holder, position) if other not in reached]
        return reached[1:]

    def _glob(self, scope: Definition, position: int) -> tuple[Definition, ...]:
        found = self.evaluate(scope.scope.wildcards[position], scope, scope.scope.end - 2, TYPE)
        return tuple(owner.of for owner in found if isinstance(owner, Module | Type))

    def _outside(self, name: str, module: Definition, space: int) -> Values:
        if space == MACROS:
            return self._macro_in_sight(name, module) or (Foreign(name),)
        return self.crate_named(name, module) if space == TYPE else (Foreign(name),)

    def crate_named(self, name: str, where: Definition) -> Values:
        """Or a name of this crate's root, where `extern crate` binds it, and where paths of the 2015 edition start."""
        if name in (crates := self.crates(where.source)):
            return (Module(library.module),) if (library := crates[name]) else (Foreign(name),)
        line = self.lineage(where)
        from_root = len(line) > 1 and (name.islower() or self.is_edition_2015(where.source))
        return (from_root and self.bound(line[-1], name, _ANYWHERE, TYPE)) or (Foreign(name),)

    def is_edition_2015(self, source: ParsedFile) -> bool:
        return any(manifest.edition_2015 for manifest in self.kept(self.cargo.around, source.folder)[:1])

    def _macro_in_sight(self, name: str, module: Definition) -> Values:
        """`macro_rules!` is seen by the modules below it, and through `#[macro_use]` by those beside it."""
        line = self.lineage(module)
        for above in line[1:]:
            if found := self.bound(above, name, _ANYWHERE, MACROS):
                return found
        libraries = [library.module for library in self.crates(module.source).values() if library]
        declared = [library for library in libraries if self._is_extern_crate(library, line[-1])]
        return self._macros_named(name, [line[-1]]) or self._macros_named(name, declared)

    def _is_extern_crate(self, library: Definition, root: Definition) -> bool:
        crates = self.crates(root.source)
        return any(name in root.scope.names for name, source in crates.items() if source is library.source)

    def _macros_named(self, name: str, roots: list[Definition]) -> Values:
        return tuple(
            Function(macro) for macro in self.kept(self.macros_called, name) if self.lineage(macro)[-1] in roots
        )


def ours(values: Values) -> Values:
    """Those that the repository defines."""
    return tuple(value for value in values if hasattr(value, "of") or isinstance(value, Slot))


def _is_module(binding: Binding, scope: Definition) -> bool:
    if operator_of(binding.value) == DEFINITION:
        return scope.source.definition(binding.value[1]).scope.kind == MODULE
    return operator_of(binding.value) == MODULE_FILE
