"""Finds a class's members in PHP's order: its own, its traits', its parent's, and last those that have no body."""

from satori.extract.uses import CALLEE, CLASS, TYPE
from satori.graph.files import Definition, Vertex
from satori.graph.resolving import members, names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.heirs import all_heirs
from satori.graph.resolving.targets import Target, is_in_subtype
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Type,
    Value,
    Values,
    given,
    substitute,
    union,
)
from satori.languages.php.project import qualified_name
from satori.languages.php.terms import ABSTRACT, PRIVATE, TRAIT


def own_member(engine: Engine, of: Definition, name: str, space: int) -> Values | None:
    if space == CALLEE and name not in of.scope.names:
        name = engine.kept(_by_lower_case, of).get(name.lower(), name)
    return names.bound(engine, of, name, names.ANYWHERE, space)


def _by_lower_case(of: Definition) -> dict[str, str]:
    return {name.lower(): name for name, bound in of.scope.names.items() if any(each.spaces & CALLEE for each in bound)}


def inherited_member(engine: Engine, of: Definition, name: str, space: int, only_parent: bool) -> Values:
    if not only_parent and (own := own_member(engine, of, name, space)) is not None:
        return own or NOT_KNOWN
    abstract: Values = ()
    parent = of.scope.extra.parent
    for base in engine.evaluate(parent, of, of.scope.start, TYPE) if only_parent else engine.policy.bases(of):
        if isinstance(base, Type) and (found := member_of(engine, base.of, name, space)):
            found = substitute(found, given(base.of, base.arguments))
            if not any(isinstance(each, Function) and each.of.scope.flags & ABSTRACT for each in found):
                return found
            abstract = abstract or found
    return abstract


def member_of(engine: Engine, of: Definition, name: str, space: int) -> Values:
    """Return an own or inherited member in terms of the class's own templates, with no receiver."""
    return engine.once(engine.policy.inherited_member, of, name, space, False)


def ancestor_names(engine: Engine, of: Definition) -> tuple[str, ...]:
    """Return the full names of a class's ancestors, whether or not they are the repository's."""
    return engine.once(_ancestor_names, engine, of)


def _ancestor_names(engine: Engine, of: Definition) -> tuple[str, ...]:
    above = [each for each in members.ancestors(engine, of) if isinstance(each, Type | Foreign)]
    return tuple(each.name if isinstance(each, Foreign) else qualified_name(each.of) for each in above)


def foreign_classes(engine: Engine, of: Definition) -> Values:
    """Return the parents and traits from outside, which may have any member. An interface brings no code."""
    found = []
    for each in members.lineage(engine, of):
        scope = each.scope
        for written in (scope.extra.parent, *scope.bases[: scope.extra.traits]):
            found += [base for base in engine.evaluate(written, each, scope.start, TYPE) if isinstance(base, Foreign)]
    return tuple(found)


def overridden(engine: Engine, method: Definition) -> Values:
    """Return the methods that a method replaces, in terms of its own class's templates."""
    holder = method.parent
    if holder is None or holder.scope.kind != CLASS or not method.scope.name:
        return ()
    found: list[Value] = []
    for above in members.ancestors(engine, holder):
        if isinstance(above, Type) and method.scope.name in above.of.scope.names:
            own = own_member(engine, above.of, method.scope.name, CALLEE) or ()
            found += substitute(own, given(above.of, above.arguments))
    return tuple(found)


def methods_named(engine: Engine, name: str) -> list[Definition]:
    named = engine.files.definitions_named(name, "php")
    return [each for each in named if each.scope.kind != CLASS and each.parent and each.parent.scope.kind == CLASS]


def member_below(engine: Engine, of: Definition, name: str, space: int, is_self: bool) -> Values:
    """Guess a member that a type lacks from its heirs. Unless `$this` is asked, only one may be in real use."""
    if of.scope.flags & TRAIT:
        users = all_heirs(engine, of)
        found = union(member_of(engine, user, name, space) for user in users)
        return union((found, (GUESSED,))) if found else ()
    named = engine.kept(methods_named, engine, name) if space == CALLEE else []
    below = [each for each in named if each.parent and members.is_subtype(engine, each.parent, of)]
    replacing = {each for each in below for above in overridden(engine, each) if getattr(above, "of", None) in below}
    roots = [each for each in below if each not in replacing and each.parent]
    if len(roots) > 1 and not is_self:
        roots = [each for each in roots if _is_instantiable(each)]
    if not roots or (len(roots) > 1 and not is_self):
        return ()
    return union(((GUESSED,), *((Function(each, Instance(each.parent)),) for each in roots if each.parent)))


def _is_instantiable(method: Definition) -> bool:
    """Tell whether production code can have an instance of a method's very class."""
    holder = method.parent
    return holder is not None and not (holder.scope.flags | method.scope.flags) & ABSTRACT and not method.vertex.is_test


def overrides(engine: Engine, method: Vertex, target: Target) -> bool:
    """Accept a subtype's own method, and one that a subtype takes from a trait or from an unrelated parent."""
    own, base, receiver = method.definition, target.vertex.definition, target.receiver
    if own is None or base is None or receiver is None or own is base or own.parent is None or base.parent is None:
        return False
    if own.parent.scope.kind != CLASS or (base.scope.flags & PRIVATE and not base.parent.scope.flags & TRAIT):
        return False
    if is_in_subtype(engine, method, target):
        return True
    if own.scope.flags & ABSTRACT or not (own.parent.scope.flags & TRAIT or base.scope.flags & ABSTRACT):
        return False
    heirs = (heir for heir in all_heirs(engine, own.parent) if members.is_subtype(engine, heir, receiver))
    found = (each for heir in heirs for each in member_of(engine, heir, own.scope.name, CALLEE))
    return any(isinstance(each, Function) and each.of is own for each in found)


def is_implemented_here(engine: Engine, library_type: str, name: str) -> bool:
    """Tell whether a class of the repository has a method for a library's class or interface."""
    holders = (each.parent for each in engine.kept(methods_named, engine, name))
    return any(library_type in ancestor_names(engine, holder) for holder in holders if holder)
