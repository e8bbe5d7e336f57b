"""Finds what a bare name means. A module does not see its parent's names, and globs give way to everything else."""

from operator import itemgetter
from typing import NamedTuple

from satori.extract.expressions import Defined
from satori.extract.uses import CLASS, EXTENSION, MODULE, TYPE, Binding
from satori.graph.files import Definition
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.names import ANYWHERE, binding, visible
from satori.graph.resolving.values import Foreign, Function, Generic, Module, Slot, Type, Values, union
from satori.languages.rust.project import RustProject, module_around
from satori.languages.rust.terms import MACROS, PUBLIC, ModuleFile, Reexport


class _Globbed(NamedTuple):
    holder: Definition  # A module or an enum whose names a glob brings in.
    sees_private: bool  # The holder is an ancestor of the importer.
    through: Definition  # The scope that has the glob.


class Names:
    def __init__(self, engine: Engine, project: RustProject) -> None:
        self.engine = engine
        self.project = project

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        """Look in each scope out to the nearest module, and then among the crates and the macros in sight."""
        scope: Definition | None = where
        while scope is not None:
            facts = scope.scope
            if facts.kind not in (CLASS, EXTENSION):
                found = self.bound(scope, name, space, max(at, 0))
                if not found and facts.wildcards and not (space == TYPE and name in self.project.crates(where.source)):
                    found = self.through_globs(scope, name, space)
                if found:
                    return found
            if space == TYPE and name in facts.generics:
                return (Generic(scope, name),)
            scope = None if facts.kind == MODULE else scope.parent
        return self.engine.once(self._unbound, name, module_around(where), space)

    def bound(self, scope: Definition, name: str, space: int, at: int = ANYWHERE) -> Values:
        """Return what a scope itself binds to a name. Of alternatives, those of the usual build come first."""
        bindings = scope.scope.names.get(name)
        if not bindings:
            return ()
        # A `use` binds every space, so in `mod spawn; use spawn::spawn;` the import must not be asked for the module.
        seen = [position for position in visible(bindings, at, space, late=False) if bindings[position].at != at]
        if len(seen) > 1 and space == TYPE:
            seen = [position for position in seen if _is_module(bindings[position], scope)] or seen
        if len(seen) > 1:
            seen.sort(key=lambda position: self.project.is_off(scope.source, bindings[position].at))
        found = union([binding(self.engine, scope, name, position, space) for position in seen])
        return (in_repository(found) or found) if len(seen) > 1 else found

    def in_module(self, module: Definition, name: str, space: int) -> Values:
        """Return what a module binds to a name, itself or through a glob."""
        return self.bound(module, name, space) or self.through_globs(module, name, space)

    def module_member(self, module: Definition, name: str, space: int) -> Values:
        """Return `module::name`. An exported macro has such a path wherever in the crate it is defined."""
        found = self.in_module(module, name, space)
        if not found and space == MACROS:
            return self._macros_of([self.project.crate_root(module)], name)
        return found

    # Globs

    def through_globs(self, scope: Definition, name: str, space: int) -> Values:
        """Return what a scope's globs bring in under a name. If two have it, they are under different `cfg`s."""
        return self.engine.once(self._through_globs, scope, name, space) if scope.scope.wildcards else ()

    def _through_globs(self, scope: Definition, name: str, space: int) -> Values:
        found: list[tuple[bool, Values]] = []
        hidden: set[Definition] = set()  # A module's own name hides those of its globs.
        for holder, sees_private, through in self.engine.once(self._globbed, scope):
            if through in hidden:
                hidden.add(holder)
                continue
            bindings = holder.scope.names.get(name)
            is_seen = bindings and (sees_private or is_public(bindings))
            if is_seen and (values := self.bound(holder, name, space)):
                hidden.add(holder)
                found.append((self.project.is_definition_off(holder), values))
        values = union(values for _, values in sorted(found, key=itemgetter(0)))
        return in_repository(values) or values

    def _globbed(self, scope: Definition) -> tuple[_Globbed, ...]:
        """Return all that a scope's globs reach, also through other globs, nearest first."""
        reached = [_Globbed(scope, True, scope)]
        seen = {scope}
        above = self.project.lineage(scope)
        for holder, sees_private, _ in reached:
            for position, glob in enumerate(holder.scope.wildcards):
                if sees_private or isinstance(glob, Reexport):
                    fresh = [other for other in self.engine.once(self._glob, holder, position) if other not in seen]
                    seen.update(fresh)
                    reached += [_Globbed(other, sees_private and other in above, holder) for other in fresh]
        return tuple(reached[1:])

    def with_reexported(self, module: Definition) -> list[Definition]:
        """Return a module and all that its `pub use` globs reach."""
        reached = [module]
        for holder in reached:
            for position, glob in enumerate(holder.scope.wildcards):
                if isinstance(glob, Reexport):
                    found = self.engine.once(self._glob, holder, position)
                    reached += [other for other in found if other not in reached]
        return reached

    def _glob(self, scope: Definition, position: int) -> tuple[Definition, ...]:
        found = self.engine.evaluate(scope.scope.wildcards[position], scope, scope.scope.end - 2, TYPE)
        return tuple(owner.of for owner in found if isinstance(owner, Module | Type))

    # Names that a module does not bind

    def _unbound(self, name: str, module: Definition, space: int) -> Values:
        if space == MACROS:
            return self._macro_in_sight(name, module) or (Foreign(name),)
        return self.crate_named(name, module) if space == TYPE else (Foreign(name),)

    def crate_named(self, name: str, where: Definition) -> Values:
        """Find a library, or else a name of this crate's root: `extern crate` binds there, and 2015's paths start."""
        crates = self.project.crates(where.source)
        if name in crates:
            library = crates[name]
            return (Module(library.module),) if library else (Foreign(name),)
        line = self.project.lineage(where)
        if len(line) > 1 and (name.islower() or self.project.is_edition_2015(where.source)):
            return self.bound(line[-1], name, TYPE) or (Foreign(name),)
        return (Foreign(name),)

    def _macro_in_sight(self, name: str, module: Definition) -> Values:
        """Find a macro in the modules above, or else where `#[macro_use]` may bring it from."""
        line = self.project.lineage(module)
        for above in line[1:]:
            if found := self.bound(above, name, MACROS):
                return found
        root = line[-1]
        libraries = [library.module for library in self.project.crates(module.source).values() if library]
        declared = [library for library in libraries if self._is_extern_crate(library, root)]
        return self._macros_of([root], name) or self._macros_of(declared, name)

    def _is_extern_crate(self, library: Definition, root: Definition) -> bool:
        crates = self.project.crates(root.source)
        return any(name in root.scope.names for name, source in crates.items() if source is library.source)

    def _macros_of(self, roots: list[Definition], name: str) -> Values:
        """Return the macros of this name in the crates that have these roots."""
        macros = self.project.macros_called(name)
        return tuple(Function(macro) for macro in macros if self.project.crate_root(macro) in roots)


def in_repository(values: Values) -> Values:
    """Return the values that the repository defines."""
    return tuple(value for value in values if hasattr(value, "of") or isinstance(value, Slot))


def is_public(bindings: list[Binding]) -> bool:
    return any(each.spaces & PUBLIC for each in bindings)


def _is_module(bound: Binding, scope: Definition) -> bool:
    if isinstance(bound.value, Defined):
        return scope.source.definition(bound.value.scope).scope.kind == MODULE
    return isinstance(bound.value, ModuleFile)
