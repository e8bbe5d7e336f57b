"""Lists what a name may mean, in the order in which Kotlin tries it. The compiler calls that order the tower.

Locals come first. Then each implicit receiver offers its members, and the extensions that are in sight. What the file
imports and what its package declares come last, before the libraries.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from satori.extract.uses import CALLEE, CLASS, FUNCTION, VALUE, Use
from satori.graph.files import Definition
from satori.graph.resolving import names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import NOT_KNOWN, Function, Instance, Package, Type, Values, given, is_known
from satori.languages.kotlin import lambdas, library, packages, receivers
from satori.languages.kotlin.packages import Declared, Imported
from satori.languages.kotlin.receivers import Kind, Method, header_of, is_extension
from satori.languages.kotlin.subtyping import classes_of, is_opaque
from satori.languages.kotlin.terms import EXTENSION_KEY, HAS_IT, HIDDEN, LAMBDA, OVERRIDE


class Level(NamedTuple):
    """Meanings of equal rank."""

    functions: Sequence[Method] = ()  # In the VALUE space they are the getters of extension properties.
    variable: Values = ()  # A variable, a property or a type.
    receiver: Values = ()  # What an extension would be given.
    is_doubtful: bool = False  # A receiver before it may have a member of this name.
    is_unknown: bool = False  # It stands for the members of a receiver of which nothing is known.


class Tower:
    """Looks for one name at one place. A call tries functions and then variables, and a read only variables."""

    def __init__(self, engine: Engine, name: str, where: Definition, at: int, is_called: bool) -> None:
        self.engine = engine
        self.name = name
        self.where = where
        self.at = at
        self.spaces = (CALLEE, VALUE) if is_called else (VALUE,)

    def bare(self) -> Iterator[Level]:
        engine = self.engine
        yield from self._locals()
        is_doubtful = False
        for receiver in receivers.implicit(engine, self.where, self.at):
            is_static = any(type(each) is Type for each in receiver.values)
            for level in self._members(receiver.values) if is_static else self.of(receiver.values, is_implicit=True):
                yield level._replace(is_doubtful=True) if is_doubtful or receiver.kind is Kind.PERHAPS else level
            if receiver.kind is Kind.PERHAPS and receiver.scope.scope.flags & LAMBDA:
                is_doubtful = is_doubtful or self.name[:1].islower()
            elif receiver.kind is Kind.OWN and receiver.scope.scope.flags & LAMBDA:
                found = classes_of(engine, receiver.values)
                is_doubtful = is_doubtful or not found or any(is_opaque(engine, each) for each in found)
        is_imported = packages.is_imported(self.where.source, self.name)
        for imported in engine.once(packages.imports, engine, self.where.source, self.name):
            levels = list(self._imported(imported))
            yield from (level._replace(is_doubtful=is_doubtful and self.name[:1].islower()) for level in levels)
            if is_imported and not any(level.functions or level.variable for level in levels):
                if self.name[:1].isupper():  # A library's class hides those of the package.
                    break
                is_doubtful = True
        yield Level([each for each in self._library(self.spaces[0]) if not is_extension(each.function.of)])

    def of(self, receiver: Values, is_implicit: bool = False) -> Iterator[Level]:
        """Yield the meanings of `receiver.name`."""
        if qualifiers := tuple((each, self.name) for each in receiver if type(each) is Package):
            yield from self._imported(qualifiers)
            return
        yield from self._members(receiver)
        if not is_known(receiver):
            yield Level(is_unknown=True)
        elif not classes_of(self.engine, receiver):  # It names a class that has no companion, and so is no value.
            return
        for space in self.spaces:
            listed = self._library(space)
            yield Level([each for each in listed if each.function.of.scope.flags & OVERRIDE], receiver=receiver)
        for space in self.spaces:
            for extensions in self.engine.once(_extensions, self.engine, self.name, self.where, self.at, space):
                yield Level(extensions, receiver=receiver)
        if CALLEE in self.spaces and not is_implicit:  # As in `builder.block()`, with a variable of a function type.
            variable = next((each.variable for each in self._as_read().bare() if each.variable), ())
            if (shape := lambdas.shape_of(self.engine, variable, converts=False)) and shape.receiver:
                yield Level(variable=variable, receiver=receiver)
        yield Level([each for each in self._library(self.spaces[0]) if is_extension(each.function.of)], (), receiver)

    def _as_read(self) -> "Tower":
        return Tower(self.engine, self.name, self.where, self.at, is_called=False)

    def _locals(self) -> Iterator[Level]:
        engine, name = self.engine, self.name
        for scope in _outwards(self.where):
            facts = scope.scope
            if name in facts.names and facts.kind != CLASS:
                if CALLEE in self.spaces:
                    found = _local_functions(scope, name, self.at)
                    yield Level([each for each in found if not is_extension(each.function.of)])
                bindings = facts.names[name]
                seen = [Declared(scope, name, each) for each in names.visible(bindings, self.at, VALUE, False)]
                if facts.kind != FUNCTION:  # At the top level only a smart cast is local.
                    seen = [each for each in seen if each.binding.start]
                if seen:
                    yield Level(variable=tuple(chain(*(each.values(engine, VALUE) for each in seen))) or NOT_KNOWN)
            if name == "it" and facts.flags & HAS_IT:
                shape = lambdas.expected_shape(engine, scope)
                if shape is None or len(shape.parameters) == 1:
                    yield Level(variable=(shape and shape.parameters[0]) or NOT_KNOWN)

    def _members(self, receiver: Values) -> Iterator[Level]:
        engine, user = self.engine, self.where.source
        if CALLEE in self.spaces:
            found = receivers.methods(engine, receiver, self.name, user)
            yield Level([each for each in found if not is_extension(each.function.of)])
        if variable := receivers.property_of(engine, receiver, self.name, user):
            yield Level(variable=variable)

    def _imported(self, imported: Imported) -> Iterator[Level]:
        engine, user = self.engine, self.where.source
        functions = top_level(engine, imported, CALLEE, self.where) if CALLEE in self.spaces else []
        types: Values = ()
        properties = []
        for owner, name in imported:
            if type(owner) is Package:
                types += packages.types_in(engine, owner.name, name, user)
                found = packages.in_package(engine, owner.name, name, VALUE, user)
                properties += [each for each in found if each.definition is None]
            elif type(owner) is Type:
                types += receivers.property_of(engine, (owner,), name, user) or ()
        yield Level([each for each in functions if not is_extension(each.function.of)], types)
        seen = packages.project_of(engine).visible([each.scope for each in properties], user)
        for each in properties:
            if each.scope in seen:
                yield Level(variable=receivers.with_slot(engine, each))

    def _library(self, space: int) -> list[Method]:
        return [_method(of) for of in library.declared(self.name, space) if of.scope.kind == FUNCTION]


def _extensions(engine: Engine, name: str, where: Definition, at: int, space: int) -> tuple[list[Method], ...]:
    """Return the extensions that are in sight, by rank: locals, members of implicit receivers, and the top level."""
    if not engine.kept(_is_extension_name, engine, name) and name not in where.source.module.scope.names:
        return tuple(filter(None, _local_extensions(name, where, at, space)))
    levels = _local_extensions(name, where, at, space)
    for receiver in receivers.implicit(engine, where, at):
        levels.append(_member_extensions(engine, receiver.values, name, where, space))
    for imported in engine.once(packages.imports, engine, where.source, name):
        levels.append(top_level(engine, imported, space, where))
    return tuple(filter(None, ([each for each in level if is_extension(each.function.of)] for level in levels)))


def _is_extension_name(engine: Engine, name: str) -> bool:
    """Tell whether any file has an extension of this name. Most names have none, and need no search."""
    return len(engine.files.uses_named(EXTENSION_KEY.format(name), Use.EXTENDED)[0]) > 0


def _local_extensions(name: str, where: Definition, at: int, space: int) -> list[list[Method]]:
    found = (_local_functions(scope, name, at) for scope in _outwards(where) if space == CALLEE)
    return [[each for each in level if is_extension(each.function.of)] for level in found]


def _member_extensions(engine: Engine, receiver: Values, name: str, where: Definition, space: int) -> list[Method]:
    if space == CALLEE:
        return receivers.methods(engine, receiver, name, where.source)
    for holder, called_on in receivers.holders(engine, receiver):
        if isinstance(holder, Instance) and called_on:
            known = tuple(given(holder.of, holder.arguments).items())
            getters = [each.definition for each in packages.declared_in(holder.of, name, VALUE)]
            if found := [Method(Function(of, called_on, known), ()) for of in getters if of]:
                return found
    return []


def top_level(engine: Engine, imported: Imported, space: int, where: Definition) -> list[Method]:
    """Return the functions, or the getters, that some packages and objects offer to a place."""
    found = []
    for owner, name in imported:
        if type(owner) is Package:
            declared = (each.definition for each in packages.in_package(engine, owner.name, name, space, where.source))
            found += [
                _method(of) for of in declared if of and of.scope.kind == FUNCTION and not of.scope.flags & HIDDEN
            ]
        elif type(owner) is Type:
            found += _member_extensions(engine, (owner,), name, where, space)
    return found


def _local_functions(scope: Definition, name: str, at: int) -> list[Method]:
    if scope.scope.kind != FUNCTION:
        return []
    found = (Declared(scope, name, position) for position in range(len(scope.scope.names.get(name, ()))))
    in_sight = (each for each in found if each.binding.spaces == CALLEE and each.binding.start <= at < each.binding.end)
    return [_method(each.definition) for each in in_sight if each.definition]


def _method(of: Definition) -> Method:
    return Method(Function(of), tuple(header_of(of).optional))


def _outwards(where: Definition | None) -> Iterator[Definition]:
    while where is not None:
        yield where
        where = where.parent
