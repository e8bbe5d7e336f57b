"""Finds what a call, a callable reference or the name of a property means."""

from collections.abc import Iterable

from satori.extract.expressions import Apply, Expression, Member
from satori.extract.uses import ANY, CLASS, GETTER, TYPE, VALUE, Use
from satori.graph.files import Site
from satori.graph.resolving import evaluation
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import NEVER, UNLIKELY
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Slot,
    Type,
    Values,
    is_known,
)
from satori.languages.java.platform import OBJECT as OBJECT_TYPE
from satori.languages.java.terms import INTERFACE, Given
from satori.languages.kotlin import lambdas, library, overloading, receivers, subtyping
from satori.languages.kotlin.choice import Choice, constructors, extension_property, unspelled
from satori.languages.kotlin.receivers import Method, header_of, is_extension
from satori.languages.kotlin.terms import OBJECT
from satori.languages.kotlin.tower import Level, Tower


def levels_of(engine: Engine, callee: Expression, site: Site, is_called: bool = True) -> tuple[Iterable[Level], Values]:
    """Return the meanings of a name or a member, and its explicit receiver."""
    if type(callee) is str:
        return Tower(engine, callee, site.where, site.at, is_called).bare(), ()
    if type(callee) is not Member:
        return (), (UNKNOWN,)
    receiver = engine.evaluate(callee.owner, site.where, site.at, VALUE)
    receiver = tuple(each for each in receiver if type(each) is not Slot) or (UNKNOWN,)
    levels = Tower(engine, callee.name, site.where, site.at, is_called).of(receiver)
    if callee.name == "invoke" and is_called and not any(type(each) is Instance for each in receiver):
        return [Level(variable=tuple(map(subtyping.as_value, receiver))), *levels], receiver
    return levels, receiver


def called(engine: Engine, site: Site) -> Values:
    """Return what a call or a construction means."""
    written = site.expression
    callee, type_arguments = (written.generic, written.arguments) if type(written) is Apply else (written, ())
    explicit = tuple(evaluation.value_of_type(engine, each, site.where, site.at) for each in type_arguments)
    if site.kind == Use.NEW:
        return _constructed(engine, engine.evaluate(site.expression, site.where, site.at, TYPE), site)
    levels, receiver = levels_of(engine, callee, site)
    choice = Choice(engine, site, explicit)
    found = choice.among(levels)
    name = callee.name if type(callee) is Member else callee if type(callee) is str else ""
    marks = (GUESSED,) if GUESSED in receiver else ()
    if receiver and not is_known(receiver):
        return (UNKNOWN,) if _has_rivals(engine, found, name) else (*found, UNKNOWN)
    if found:
        return *found, *marks
    if choice.met_unknown and not name[:1].isupper():
        return (UNKNOWN,)
    classes = subtyping.classes_of(engine, receiver)
    is_closed = bool(classes) and not any(subtyping.is_opaque(engine, each) for each in classes)
    if is_closed and choice.closest:
        return *choice.closest, GUESSED
    is_ours = is_closed and all(type(each) is Instance or each == OBJECT_TYPE for each in classes)
    is_elsewhere = library.declared(name, ANY) or receivers.generated_result(engine, receiver, name)
    if (is_ours or marks) and not is_elsewhere:  # The code compiles, so more must be known of the receiver.
        return (UNKNOWN, Foreign(name, explicit)) if explicit else (UNKNOWN,)
    return (Foreign(name, explicit, _owner(engine, receiver)),)


def _owner(engine: Engine, receiver: Values) -> Foreign | None:
    """Return something from outside that holds all that a receiver holds."""
    return Foreign("", (receiver,)) if receiver else None


def _has_rivals(engine: Engine, found: Values, name: str) -> bool:
    """Tell whether a receiver of unknown type may have a member that would win over these extensions."""
    if all(library.is_library(each.of) for each in found if isinstance(each, Function)):
        return False
    named = (symbol.definition for symbol in engine.files.symbols_named(name) if symbol.source.family == "java")
    is_member = any(of and of.parent and of.parent.scope.kind == CLASS and not is_extension(of) for of in named)
    return is_member or bool(library.declared(name, ANY))


def _constructed(engine: Engine, types: Values, site: Site) -> Values:
    """Return the constructor of a supertype, an enum's entry or an annotation."""
    made = tuple(each for each in types if type(each) is Type)
    if not made or site.arguments is None or made[0].of.scope.flags & INTERFACE:
        return types
    found = Choice(engine, site, ()).among([Level(variable=made)])
    return found or made


def read(engine: Engine, name: Expression, site: Site) -> Values:
    """Return the value of a variable or a property, with its `Slot` last, or nothing if it is not the repository's."""
    levels, receiver = levels_of(engine, name, site, is_called=False)
    guess: Values = ()
    for level in levels:
        found = level.variable or (
            extension_property(engine, level.functions, level.receiver, site) if level.functions else ()
        )
        if found and (level.variable or GUESSED not in found or GUESSED in level.receiver):
            return (GUESSED, *found) if GUESSED in receiver else found
        guess = guess or found
    return guess


def referenced(engine: Engine, site: Site) -> Values:
    """Return the functions that a callable reference may mean. Its expected type picks among overloads."""
    levels, receiver = levels_of(engine, site.expression, site)
    for level in levels:
        found = [each.function for each in level.functions if not each.function.of.scope.flags & GETTER]
        for made in (each for each in level.variable if type(each) is Type):
            found += (each.function for each in constructors(engine, made, site))
        found = [each for each in found if _takes_receiver(engine, each, level.receiver)]
        if found:
            return tuple(_suited(engine, found, site) if len(found) > 1 else found)
    return NOT_KNOWN if receiver and not is_known(receiver) else EXTERNAL


def _takes_receiver(engine: Engine, function: Function, receiver: Values) -> bool:
    if not is_extension(function.of):
        return True
    return subtyping.fit(engine, receiver, overloading.parameter(engine, function, 0)) > UNLIKELY


def _suited(engine: Engine, functions: list[Function], site: Site) -> list[Function]:
    target = engine.evaluate(site.arguments[0], site.where, site.at, VALUE) if site.arguments else ()
    shape = lambdas.shape_of(engine, target)
    if shape is None:
        return functions
    passed = [*filter(None, [shape.receiver]), *shape.parameters]
    owner = engine.evaluate(getattr(site.expression, "owner", None), site.where, site.at, VALUE)
    is_unbound = any(type(each) is Type and not each.of.scope.flags & OBJECT for each in owner)
    for arguments in (passed[1:], passed) if is_unbound else (passed,):
        call = unspelled(None, map(Given, arguments), site.where, site.at)
        methods = (Method(each, tuple(header_of(each.of).optional)) for each in functions)
        weighed = (overloading.weigh(engine, each, (UNKNOWN,), call) for each in methods)
        if fitting := [each for each in weighed if each and each.fit > NEVER]:
            return [each.function for each in overloading.best(engine, fitting, call)]
    return functions
