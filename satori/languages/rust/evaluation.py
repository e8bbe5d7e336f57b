"""Evaluates Rust's own kinds of expression, and the shared kinds that mean something else in Rust."""

from itertools import chain

from satori.extract.expressions import Await, Element, Expression, First, Item, Member
from satori.extract.uses import CALLEE, TYPE, VALUE
from satori.graph.files import Definition
from satori.graph.resolving import calls
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import EVALUATORS, Evaluator, computed, instances
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Generic,
    Instance,
    Mark,
    Module,
    Type,
    Value,
    Values,
    is_known,
    substitute,
    union,
)
from satori.languages.rust import library, terms
from satori.languages.rust.calls import Calls, owner_of_callee
from satori.languages.rust.impls import PROJECTION, Impls, constructed, is_trait, type_arguments
from satori.languages.rust.methods import Methods
from satori.languages.rust.names import Names, in_repository
from satori.languages.rust.project import RustProject, module_around
from satori.languages.rust.terms import ALIAS, MACROS

_MAX_TYPE_SIZE = 64


def with_unit_values(engine: Engine, found: Values) -> Values:
    """Replace each type by a value of it. Among values, a type's name is that of a unit struct or a unit variant."""
    return union(constructed(engine, value) if isinstance(value, Type) else (value,) for value in found)


def _first(engine: Engine, node: First, where: Definition, at: int, space: int) -> Values:
    """Doubt a callee that only stands for a variable's type: a `fn()` may be set to another function later."""
    found = EVALUATORS[First](engine, node, where, at, space)
    return (GUESSED, *found) if space == CALLEE else found


def _checked(evaluator: Evaluator) -> Evaluator:
    """Make an evaluator give no type where a value is wanted, and give up on a type that has grown too large."""

    def evaluate(engine: Engine, node: Expression, where: Definition, at: int, space: int) -> Values:
        found = evaluator(engine, node, where, at, space)
        if space == VALUE and found and type(found[0]) is Type:
            return with_unit_values(engine, found)
        return NOT_KNOWN if _is_huge(found) else found

    return evaluate


def _is_huge(values: Values) -> bool:
    """Tell whether a type has too many parts. Each `let b = (a, a)` doubles them."""
    parts = list(values)
    for part in parts:
        if len(parts) > _MAX_TYPE_SIZE:
            return True
        for argument in getattr(part, "arguments", ()):
            parts += argument
    return False


class Evaluation:
    def __init__(self, project: RustProject, names: Names, impls: Impls, methods: Methods, calls: Calls) -> None:
        self.project = project
        self.names = names
        self.impls = impls
        self.methods = methods
        self.calls = calls

    def evaluators(self) -> dict[type, Evaluator]:
        own: dict[type, Evaluator] = {
            terms.CrateRoot: self._crate_root,
            terms.ExternCrate: self._extern_crate,
            terms.ThisModule: self._this_module,
            terms.ParentModule: self._parent_module,
            terms.ModuleFile: self._module_file,
            terms.Reexport: self._reexport,
            terms.Bounds: self._bounds,
            terms.Qualified: self._qualified,
            Member: self._member,
            First: _first,
            int: self._call_result,
            terms.ReadAt: self._read_at,
            terms.Field: self._field,
            terms.Payload: self._payload,
            terms.Try: self._try,
            terms.Deref: self._pointee,
            terms.Sliced: self._pointee,
            Element: self._taken_out,
            Item: self._taken_out,
            Await: self._taken_out,
        }
        return {kind: _checked(evaluator) for kind, evaluator in (EVALUATORS | own).items()}

    # Modules and types

    def _crate_root(self, engine: Engine, node: terms.CrateRoot, where: Definition, at: int, space: int) -> Values:
        return (Module(self.project.crate_root(where)),)

    def _extern_crate(self, engine: Engine, node: terms.ExternCrate, where: Definition, at: int, space: int) -> Values:
        return self.names.crate_named(node.name, where)

    def _this_module(self, engine: Engine, node: terms.ThisModule, where: Definition, at: int, space: int) -> Values:
        return (Module(module_around(where)),)

    def _parent_module(
        self, engine: Engine, node: terms.ParentModule, where: Definition, at: int, space: int
    ) -> Values:
        modules = [own.of for own in engine.evaluate(node.of, where, at, TYPE) if isinstance(own, Module)]
        return tuple(Module(parent) for module in modules for parent in self.project.lineage(module)[1:2])

    def _module_file(self, engine: Engine, node: terms.ModuleFile, where: Definition, at: int, space: int) -> Values:
        return tuple(Module(file.module) for file in self.project.module_files(where, node))

    def _reexport(self, engine: Engine, node: terms.Reexport, where: Definition, at: int, space: int) -> Values:
        return engine.evaluate(node.module, where, at, space)

    def _bounds(self, engine: Engine, node: terms.Bounds, where: Definition, at: int, space: int) -> Values:
        return union(engine.evaluate(trait, where, at, TYPE) for trait in node.traits) or NOT_KNOWN

    def _qualified(self, engine: Engine, node: terms.Qualified, where: Definition, at: int, space: int) -> Values:
        """Take `<Type as Trait>` for the type if its impl can be found, and else for the trait."""
        types = engine.evaluate(node.type, where, at, TYPE)
        traits = in_repository(engine.evaluate(node.trait, where, at, TYPE))
        if in_repository(types) or not traits:
            return types
        return types if self._has_impl(instances(engine, types), instances(engine, traits), where) else traits

    def _has_impl(self, values: Values, traits: Values, where: Definition) -> bool:
        """Tell whether a type from outside, such as a tuple, has an impl of one of these traits that is in sight."""
        in_sight = {trait.of for trait in traits if is_trait(trait) and self.methods.sees_trait(trait.of, where)}
        return any(
            self.impls.applies_to(impl, value)
            for value in values
            if isinstance(value, Foreign)
            for impl in self.impls.for_value(value)
            if in_sight.intersection(self.impls.own_traits(impl))
        )

    # Methods, macros and paths

    def _member(self, engine: Engine, node: Member, where: Definition, at: int, space: int) -> Values:
        owner = node.owner
        if type(owner) is terms.Receiver:
            return self.methods.method(self._value(engine, owner.value, where, at), node.name, where)
        if type(owner) is terms.Macro:
            return engine.evaluate(owner.path, where, at, MACROS)
        owners = engine.evaluate(owner, where, at, TYPE)
        found = union([self._in_path(engine, each, node.name, where, space) for each in owners])
        return in_repository(found) or found

    def _in_path(self, engine: Engine, owner: Value, name: str, where: Definition, space: int) -> Values:
        """Return `owner::name`."""
        if isinstance(owner, Module):
            return engine.once(self.names.module_member, owner.of, name, space)
        found: list[Values] = []
        for value in engine.policy.instance(owner):
            is_abstract = isinstance(value, Generic) or (isinstance(value, Instance) and value.is_self)
            if space == TYPE and is_abstract:
                found.append(library.of(PROJECTION + name, (value,)))
            else:
                found += [self._in_type(each, name, where, space) for each in self.methods.normalized((value,), where)]
        return union(found)

    def _in_type(self, value: Value, name: str, where: Definition, space: int) -> Values:
        """Return a variant or an associated item of a value's type."""
        is_capitalized = name[:1].isupper()
        if is_capitalized and isinstance(value, Instance) and not is_trait(value):
            variants = self.names.bound(value.of, name, TYPE)
            if variants:
                return variants
        if found := self.methods.associated(value, name, space, where):
            return found
        if isinstance(value, Foreign):
            is_type_in_module = is_capitalized and value.name.islower()
            return (Foreign(name, (), None if is_type_in_module else value),)
        if isinstance(value, Mark):
            return (value,)
        return library.of(name, (value,)) if name in library.DERIVED else NOT_KNOWN

    # Values

    def _value(self, engine: Engine, operand: Expression, where: Definition, at: int) -> Values:
        return self.methods.normalized(engine.evaluate(operand, where, at, VALUE), where) or NOT_KNOWN

    def _call_result(self, engine: Engine, end: int, where: Definition, at: int, space: int) -> Values:
        site = where.source.call_ending(end)
        if site is None:
            return computed(NOT_KNOWN, space)
        if type(owner_of_callee(site)) is terms.Macro:
            return computed(engine.once(self.calls.macro_result, site), space)
        return computed(engine.once(calls.result, engine, site), space)

    def _read_at(self, engine: Engine, node: terms.ReadAt, where: Definition, at: int, space: int) -> Values:
        return computed(engine.evaluate(node.value, where, node.position, VALUE), space)

    def _field(self, engine: Engine, node: terms.Field, where: Definition, at: int, space: int) -> Values:
        return computed(self.methods.field(self._value(engine, node.owner, where, at), node.name, where), space)

    def _try(self, engine: Engine, node: terms.Try, where: Definition, at: int, space: int) -> Values:
        values = self._value(engine, node.of, where, at)
        found = union(library.tried(value) if isinstance(value, Foreign) else NOT_KNOWN for value in values)
        return computed(found, space)

    def _pointee(
        self, engine: Engine, node: terms.Deref | terms.Sliced, where: Definition, at: int, space: int
    ) -> Values:
        changes = library.is_raw_pointer if type(node) is terms.Deref else library.is_array
        values = self._value(engine, node.of, where, at)
        return computed(union(library.pointee(value) if changes(value) else (value,) for value in values), space)

    def _payload(self, engine: Engine, node: terms.Payload, where: Definition, at: int, space: int) -> Values:
        matched = self._value(engine, node.matched, where, at)
        for pattern in engine.evaluate(node.path, where, at, TYPE):
            if isinstance(pattern, Foreign):
                found = union(library.payload(value, pattern.name) for value in matched if isinstance(value, Foreign))
                return computed(found, space)
            if isinstance(pattern, Type) and not pattern.of.scope.flags & ALIAS:
                for made in constructed(engine, pattern):
                    if isinstance(made, Instance):
                        declared = self.names.bound(pattern.of, node.field, VALUE) or NOT_KNOWN
                        return computed(substitute(declared, type_arguments(self._behind(matched, made, where))), space)
        return computed(self.methods.field(matched, node.field, where), space)

    def _behind(self, matched: Values, made: Instance, where: Definition) -> Instance:
        """Find the value of a pattern's type behind the matched value, which has the type arguments."""
        reached = chain.from_iterable(self.methods.autoderef(matched, where))
        return next((value for value in reached if isinstance(value, Instance) and value.of is made.of), made)

    def _taken_out(
        self, engine: Engine, node: Element | Item | Await, where: Definition, at: int, space: int
    ) -> Values:
        """Return what a loop, an index or an `await` takes out of a value."""
        is_loop = type(node) is Element
        projection = PROJECTION + ("Item" if is_loop else "Output")
        for value in chain.from_iterable(self.methods.autoderef(self._value(engine, node.of, where, at), where)):
            if isinstance(value, Foreign):
                is_marker = not value.arguments and value.name in library.MARKERS
                if not is_marker and not library.is_pointer(value):
                    return computed(library.element(value) if is_loop else library.item(value), space)
            elif isinstance(value, Instance | Generic):
                found = self.methods.normalized(library.of(projection, (value,)), where)
                if is_known(found):
                    return computed(found, space)
        return computed(NOT_KNOWN, space)
