"""Finds the method that a name means on a value."""

from collections.abc import Iterable

from satori.extract.uses import CALLEE
from satori.graph.files import Definition
from satori.graph.resolving import calls, names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Type,
    Value,
    Values,
    is_known,
    substitute,
    union,
)
from satori.languages.ruby import ancestry, constants, library, rails
from satori.languages.ruby.ancestry import Side
from satori.languages.ruby.terms import INSTANCE, IS_MODULE, LENT, OBJECT, SINGLETON, side_of

_MAX_GUESSES = 6
_OF_EVERY_OBJECT = (Side(OBJECT, INSTANCE), Side("Kernel", INSTANCE))
_OF_EVERY_CLASS = (Side("Class", INSTANCE), Side("Module", INSTANCE), *_OF_EVERY_OBJECT)


def own_value(engine: Engine, where: Definition) -> Value:
    """Return what `self` is in a scope."""
    holder = constants.holder_of(where)
    if holder.parent is None:
        return UNKNOWN
    of, side = constants.standing_for(engine, holder), side_of(where.scope)
    if side == INSTANCE:
        lender = _lender(engine, holder)
        return Instance(of, is_self=True) if lender is None else Type(lender, is_self=True)
    # A module has no subclass, so `is_self` says that it stands for whatever includes it.
    return Type(of, is_self=side == LENT or (where is not holder and not of.scope.flags & IS_MODULE))


def _lender(engine: Engine, body: Definition) -> Definition | None:
    """Return the module around a `ClassMethods`, if it lends those methods to whatever includes it."""
    if body.scope.name != ancestry.CLASS_METHODS or body.parent is None or not body.parent.scope.flags & IS_MODULE:
        return None
    lent = ancestry.chain(engine, Side(constants.path_of(engine, body.parent), LENT))
    is_lent = Side(constants.path_of(engine, body), INSTANCE) in lent
    return constants.standing_for(engine, body.parent) if is_lent else None


def side_of_value(engine: Engine, value: Instance | Type) -> Side:
    path = constants.path_of(engine, value.of)
    if isinstance(value, Instance):
        return Side(path, INSTANCE)
    return Side(path, LENT if value.is_self and value.of.scope.flags & IS_MODULE else SINGLETON)


def side_of_method(engine: Engine, method: Definition) -> Side:
    return Side(constants.path_of(engine, constants.holder_of(method)), side_of(method.scope))


def defined_on(engine: Engine, side: Side, name: str) -> Values:
    """Return the methods of a name that one table has, from all the bodies of its class."""
    holders = engine.once(tables, engine, side.path)
    bodies = holders[0].get(side.kind + name, ()) if holders else ()
    return union(names.bound(engine, body, side.kind + name, names.ANYWHERE, CALLEE) or () for body in bodies)


def tables(engine: Engine, path: constants.Path) -> tuple[dict[str, list[Definition]]]:
    """Index the bodies of a class by the names that they bind. A namespace may have thousands."""
    found: dict[str, list[Definition]] = {}
    for body in constants.bodies(engine, path):
        for name in body.scope.names:
            found.setdefault(name, []).append(body)
    return (found,)


def first_in(engine: Engine, sides: Iterable[Side], name: str) -> Values:
    return next(filter(None, (defined_on(engine, side, name) for side in sides)), ())


def inherited(engine: Engine, side: Side, name: str) -> Values:
    return engine.once(_inherited, engine, side, name)


def _inherited(engine: Engine, side: Side, name: str) -> Values:
    return first_in(engine, ancestry.chain(engine, side), name)


def method_of(engine: Engine, owner: Value, name: str) -> Values:
    """Return what calling a method of a value may call."""
    if isinstance(owner, Foreign):
        return _of_library_value(engine, owner, name)
    if not isinstance(owner, Instance | Type):
        return (owner,) if owner in (UNKNOWN, GUESSED) else ()
    if name == "new" and isinstance(owner, Type) and (owner.is_self or not owner.of.scope.flags & IS_MODULE):
        return (owner,)
    side = side_of_value(engine, owner)
    if found := inherited(engine, side, name):
        return substitute(found, {}, owner)
    return _missing(engine, owner, side, name)


def made_by_own_new(engine: Engine, owner: Type) -> Values:
    """Return what a class's `self.new` gives, if it has one. Where that is not known, it is mostly an instance."""
    own = substitute(inherited(engine, side_of_value(engine, owner), "new"), {}, owner)
    if not own:
        return ()
    made = calls.returned_by_any(engine, own)
    return made if is_known(made) else (GUESSED, *engine.policy.instance(owner))


def _missing(engine: Engine, owner: Instance | Type, side: Side, name: str) -> Values:
    """Find a method that no ancestor in the repository defines."""
    if is_defined(engine, name) and (found := _of_every(engine, side.kind == INSTANCE, name)):
        return substitute(found, {}, owner)
    if side.kind != INSTANCE and (run := rails.runs_on_instance(engine, side, name)):
        return calls.guessed(substitute(inherited(engine, Side(side.path, INSTANCE), run), {}, Instance(owner.of)))
    if known := rails.library_method(engine, owner, side, name) or library.method_of_any(owner, name):
        return known
    is_open = not owner.exact if isinstance(owner, Instance) else owner.is_self
    if not is_defined(engine, name):
        return NOT_KNOWN
    if mixed_in := engine.once(_from_macros, engine, side, name):
        return _guessed(substitute(mixed_in, {}, owner))
    in_hosts = engine.once(_in_hosts, engine, side, name) if is_open else ()
    return _guessed(in_hosts) or rails.among_helpers(engine, owner.of, name)


def _from_macros(engine: Engine, side: Side, name: str) -> Values:
    """Find a method in a module that a macro such as `acts_as_list` mixes into the class that calls it."""
    named = (each.definition for each in engine.kept(engine.files.symbols_named, name.removesuffix("=")))
    modules = {side_of_method(engine, each).path: None for each in named if each and each.source.language == "ruby"}
    mixed = (path for path in modules if ancestry.is_mixed_in_by_macro(engine, path, side))
    return first_in(engine, (Side(path, INSTANCE) for path in mixed), name)


def is_defined(engine: Engine, name: str) -> bool:
    """Tell whether anything has this name. That is quicker than asking every heir."""
    return bool(engine.kept(engine.files.symbols_named, name.removesuffix("=")) or name.endswith("="))


def _in_hosts(engine: Engine, side: Side, name: str) -> Values:
    return union(inherited(engine, host, name) for host in ancestry.hosts(engine, side))


def _guessed(found: Values) -> Values:
    return NOT_KNOWN if len(found) > _MAX_GUESSES else (GUESSED, *found) if found else ()


def _of_every(engine: Engine, is_instance: bool, name: str) -> Values:
    """Find a method that the repository adds to all objects, or to all classes. A library may come before it."""
    sides = _OF_EVERY_OBJECT if is_instance else _OF_EVERY_CLASS
    return _guessed(next(filter(None, (inherited(engine, side, name) for side in sides)), ()))


def at_top_level(engine: Engine, name: str, where: Definition) -> Values:
    """Find a method that is defined outside any class, or that all objects are given."""
    module = where.source.module
    if own := names.bound(engine, module, name, names.ANYWHERE, CALLEE):
        return own
    elsewhere = engine.kept(_top_level_methods, engine, name)
    if elsewhere and _has_library_superclass(engine, where):
        elsewhere = ()
    return _of_every(engine, True, name) or _guessed(elsewhere)


def _has_library_superclass(engine: Engine, where: Definition) -> bool:
    """Tell whether `self` inherits methods that cannot be seen. Tests do, and still lean on the top level's."""
    if where.vertex.is_test:
        return False
    sides = ancestry.chain(engine, Side(constants.path_of(engine, constants.holder_of(where)), SINGLETON))
    return any(
        each.kind == SINGLETON and each.path != OBJECT and not constants.bodies(engine, each.path) for each in sides
    )


def _top_level_methods(engine: Engine, name: str) -> tuple[Function, ...]:
    """Leave out the methods of executables and Rake's files, which nothing requires."""
    symbols = (each for each in engine.kept(engine.files.symbols_named, name) if each.source.path.endswith(".rb"))
    methods = (each.definition for each in symbols if each.kind == "function")
    return tuple(Function(each) for each in methods if each and constants.holder_of(each).parent is None)


def _of_library_value(engine: Engine, owner: Foreign, name: str) -> Values:
    """Find a method of a library's class or of its instance. What the repository adds to it may not be loaded."""
    if model := rails.model_of(owner):
        is_own = rails.rule_for(name) or library.is_of_collections(name)
        if not is_own and (scopes := union(_class_method(engine, each, name) for each in model)):
            return scopes
    elif owner.name and owner.owner is None and is_defined(engine, name):
        sides = (Side(owner.name, INSTANCE), Side(owner.name, SINGLETON))
        found = next(filter(None, (inherited(engine, side, name) for side in sides)), ())
        if found := _guessed(found) or _of_every(engine, True, name):
            return found
    return library.method_of_library(owner, name)


def _class_method(engine: Engine, record: Value, name: str) -> Values:
    if not isinstance(record, Instance):
        return ()
    model = Type(record.of, is_self=record.is_self)
    return substitute(inherited(engine, side_of_value(engine, model), name), {}, model)


def after(engine: Engine, where: Definition, name: str) -> Values:
    """Return what `super` calls. In a module, that depends on what the module is mixed into."""
    side, own = side_of_method(engine, where), own_value(engine, where)
    found = _next_in(engine, side, side, name)
    if name == "new" and not found:
        return (own,)
    if isinstance(own, Instance):
        found = substitute(found, {}, Instance(own.of, is_self=True, exact=True))
    if found or not ancestry.is_module(engine, side.path):
        return found or library.EXTERNAL_METHOD
    further = union(_next_in(engine, host, side, name) for host in ancestry.hosts(engine, side))
    return _guessed(further) or NOT_KNOWN


def _next_in(engine: Engine, host: Side, side: Side, name: str) -> Values:
    sides = ancestry.chain(engine, host)
    return first_in(engine, sides[sides.index(side) + 1 :], name) if side in sides else ()


def aliased(engine: Engine, holder: Definition, kind: str, name: str, at: int) -> Values:
    """Return what a method's name means where it is given an alias, which a later `def` does not change."""
    bindings = holder.scope.names.get(kind + name, [])
    earlier = [position for position, each in enumerate(bindings) if each.start < at and each.spaces & CALLEE]
    if earlier:
        return names.binding(engine, holder, kind + name, earlier[-1], CALLEE)
    side = Side(constants.path_of(engine, holder), kind)
    others = (body for body in constants.bodies(engine, side.path) if body is not holder)
    found = union(names.bound(engine, body, kind + name, names.ANYWHERE, CALLEE) or () for body in others)
    return found or _next_in(engine, side, side, name) or library.EXTERNAL_METHOD
