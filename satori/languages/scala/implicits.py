"""Finds the members that a value gains from extension methods, implicit classes and implicit conversions."""

from satori.extract.uses import CALLEE, CLASS, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import CONVERTED, SAME
from satori.graph.resolving.values import (
    EXTENDED,
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Known,
    Type,
    Values,
    own_generics,
    substitute,
)
from satori.languages.scala import conformance, hierarchy, type_names
from satori.languages.scala.library_types import settled
from satori.languages.scala.terms import CONVERSIONS, EXTENDS, OBJECT


def gained(engine: Engine, receiver: Values, name: str, site: Site) -> Values:
    """Return the member that is added to a receiver which has none of this name, or nothing."""
    taking = engine.once(_taking, engine, receiver, name) if engine.kept(_providers, engine, name) else ()
    in_sight = (each for each in taking if _is_in_sight(engine, each, site))
    in_implicit_scope = (each for each in taking if _is_in_implicit_scope(engine, each, receiver))
    chosen = [each for each in in_sight if _provided(engine, each, receiver, name)]
    chosen = chosen or [each for each in in_implicit_scope if _provided(engine, each, receiver, name)]
    marks: Values = ()
    if not chosen:  # A type class's method and a `Conversion` come with a given, and givens are not searched.
        givens = (each for each in taking if _is_of_type_class(each) or not each.scope.name)
        chosen, marks = [each for each in givens if _provided(engine, each, receiver, name)], (GUESSED,)
        chosen = [each for each in chosen if hierarchy.is_abstract(each)] or chosen
    chosen = [one for one in chosen if not any(_is_narrower(engine, other, one) for other in chosen)]
    if any(type(each) is Foreign for each in receiver):  # The library's type may have that member itself.
        is_familiar = all(conformance.is_familiar(each) for each in receiver if type(each) is Foreign)
        converts = [each for each in chosen if each.scope.kind != CLASS and not hierarchy.has_flag(each, EXTENDS)]
        if converts and not is_familiar:
            return NOT_KNOWN
        marks = (GUESSED,) if converts or not is_familiar else marks
    found = tuple(dict.fromkeys(value for each in chosen for value in _provided(engine, each, receiver, name)))
    return found and (*found, *marks)


def _taking(engine: Engine, receiver: Values, name: str) -> tuple[Definition, ...]:
    """Return what takes a receiver and may give it a member of this name, in sight or not."""
    own = type_names.of_parts(engine, conformance.typed_parts(engine, receiver))
    found = []
    for provider in engine.kept(_providers, engine, name):
        wanted = engine.kept(type_names.class_taken_by, engine, provider)
        if (not own or not wanted or wanted in own) and _takes(engine, provider, receiver):
            found.append(provider)
    return tuple(found)


def _providers(engine: Engine, name: str) -> tuple[Definition, ...]:
    """Return the extension methods of a name, and the conversions to the types that may have a member of it."""
    symbols = [symbol for symbol in engine.files.symbols_named(name) if symbol.source.family == "java"]
    found = [own for symbol in symbols if (own := symbol.definition) and hierarchy.has_flag(own, EXTENDS)]
    holders = [holder.scope.name for symbol in symbols if (holder := members.holder(engine, symbol))]
    for holder_name in dict.fromkeys((*holders, type_names.UNTOLD)) if holders else ():
        found += engine.kept(_conversions, engine).get(holder_name, ())
    return tuple(dict.fromkeys(found))


def _conversions(engine: Engine) -> dict[str, list[Definition]]:
    """Index the conversions by the name of each type that their result may have."""
    found: dict[str, list[Definition]] = {}
    for site in engine.files.sites_named(CONVERSIONS, Use.EXTENDED):
        own = site.where
        if own.scope.kind == CLASS:
            names = type_names.of_class(engine, own)
        else:
            names = type_names.of_value(engine, own.scope.returns, own.source)
        for name in names:
            found.setdefault(name, []).append(own)
    return found


def _converted(engine: Engine, conversion: Definition) -> Values:
    if conversion.scope.kind == CLASS:
        return (Instance(conversion, own_generics(conversion)),)
    return settled(calls.returned(engine, Function(conversion)))


def _extended(engine: Engine, provider: Definition) -> Values:
    return overloads.parameter(engine, Function(provider), 0)


def _takes(engine: Engine, provider: Definition, receiver: Values) -> bool:
    return conformance.fit(engine, receiver, _extended(engine, provider)) > CONVERTED


def _is_narrower(engine: Engine, one: Definition, other: Definition) -> bool:
    own, theirs = _extended(engine, one), _extended(engine, other)
    if conformance.fit(engine, own, theirs) != SAME:
        return False
    is_in_heir = one.parent and other.parent and one.parent is not other.parent
    if is_in_heir and one.parent and other.parent and members.is_subtype(engine, one.parent, other.parent):
        return True
    return conformance.fit(engine, theirs, own) != SAME


def _is_in_sight(engine: Engine, provider: Definition, site: Site) -> bool:
    named = engine.evaluate(provider.scope.name, site.where, site.at, CALLEE)
    return any(isinstance(each, Function | Type) and each.of is provider for each in named)


def _is_in_implicit_scope(engine: Engine, provider: Definition, receiver: Values) -> bool:
    """Tell whether it is in the companion of one of the receiver's types, or beside the receiver's opaque type."""
    holder = provider.parent
    parts = [*receiver, *(each for value in receiver for inner in getattr(value, "arguments", ()) for each in inner)]
    for own in (of for part in parts if (of := getattr(part, "of", None))):
        for of in (own, *(each.of for each in members.ancestors(engine, own) if type(each) is Type)):
            companion = hierarchy.companion(of)
            if holder and (holder is of.parent or (companion and members.is_subtype(engine, companion, holder))):
                return True
    return False


def _is_of_type_class(provider: Definition) -> bool:
    holder = provider.parent
    if holder is None or holder.scope.kind != CLASS or not hierarchy.has_flag(provider, EXTENDS):
        return False
    return not hierarchy.has_flag(holder, OBJECT) or bool(holder.scope.bases)


def _provided(engine: Engine, provider: Definition, receiver: Values, name: str) -> Values:
    known: Known = {}
    calls.unify(engine, _extended(engine, provider), receiver, known)
    if hierarchy.has_flag(provider, EXTENDS):
        return (Function(provider, EXTENDED, tuple(known.items())),)
    return hierarchy.select(engine, substitute(_converted(engine, provider), known), name, CALLEE)
