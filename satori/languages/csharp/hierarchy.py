"""What a C# type has from its parts and its bases, and which of its methods override others."""

from satori.extract.uses import CALLEE
from satori.graph.files import Definition, Vertex
from satori.graph.resolving import members, names, overloads, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.members import Owner
from satori.graph.resolving.targets import Target
from satori.graph.resolving.values import (
    NOT_KNOWN,
    Foreign,
    Function,
    Super,
    Type,
    Value,
    Values,
    given,
    own_generics,
    substitute,
    substitute_each,
)
from satori.languages.csharp.terms import BODILESS, CONSTRUCTOR, INTERFACE, OVERRIDE, PARTIAL, PRIVATE, STATIC


def own_member(engine: Engine, of: Definition, name: str, space: int) -> Values | None:
    """Return all that the parts of a type bind to a name, in terms of the first part's type parameters."""
    found: list[Value] = []
    for part in engine.policy.parts(of):
        if name in part.scope.names:
            renamed = {} if part is of else given(part, own_generics(of))
            for values in names.every_binding(engine, part, name, space):
                found += substitute_each(values, renamed) or NOT_KNOWN
    return tuple(dict.fromkeys(found)) or None


def declaring_and_implementing(engine: Engine, method: Definition) -> tuple[Definition, Definition]:
    """Return the two parts of a partial method or constructor. Any other is both, as is a part that has no fellow."""
    holder = engine.policy.holder(method.vertex) if method.scope.flags & PARTIAL else None
    if holder is None:
        return method, method
    name = CONSTRUCTOR if method.scope.name == holder.scope.name else method.scope.name
    found = [each for each in engine.policy.own_member(holder, name, CALLEE) or () if isinstance(each, Function)]
    wanted = [overloads.signature(engine, each) for each in found if each.of is method]
    alike = [each.of for each in found if each.of.scope.flags & PARTIAL and overloads.signature(engine, each) in wanted]
    declaring = next((each for each in alike if each.scope.flags & BODILESS), method)
    return declaring, next((each for each in alike if not each.scope.flags & BODILESS), method)


def inherited_from(engine: Engine, of: Definition) -> list[Type]:
    """Return the ancestors whose members a type has. A class has none from its interfaces."""
    above = [each for each in members.ancestors(engine, of) if isinstance(each, Type)]
    return above if of.scope.flags & INTERFACE else [each for each in above if not each.of.scope.flags & INTERFACE]


def foreign_base(engine: Engine, owner: Owner) -> Foreign | None:
    """Return an ancestor from outside the repository. Prefer a generic one, since that says what the type holds."""
    found = [each for each in members.ancestors(engine, owner.of) if isinstance(each, Foreign)]
    if not found:
        return None
    generic = (each for each in found if each.arguments and not each.name.startswith(("IEquatable", "IComparable")))
    base = next(generic, found[0])
    known = {} if isinstance(owner, Super) else given(owner.of, owner.arguments)
    return Foreign(base.name, tuple(substitute(values, known) for values in base.arguments))


def overrides(engine: Engine, method: Vertex, target: Target) -> bool:
    """Tell whether a method of a subtype overrides or implements the target, which needs the same signature."""
    own, other = method.definition, target.vertex.definition
    if own is None or other is None or own.scope.flags & (STATIC | PRIVATE):
        return False
    if not targets.is_in_subtype(engine, method, target):
        return False
    holder, base = engine.policy.holder(method), engine.policy.holder(target.vertex)
    if holder is None or base is None or holder.scope.flags & INTERFACE:
        return False
    if not own.scope.flags & OVERRIDE and not base.scope.flags & INTERFACE:
        return False
    above = members.ancestors(engine, holder)
    arguments = next((each.arguments for each in above if isinstance(each, Type) and each.of is base), ())
    inherited = Function(other, None, tuple(given(base, arguments).items()))
    return overloads.signature(engine, Function(own)) == overloads.signature(engine, inherited)
