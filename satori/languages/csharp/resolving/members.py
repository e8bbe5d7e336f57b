# mypy: ignore-errors
"""The members of C#'s types: partial types, overloads along the line of bases, and overriding."""

from satori.graph.files import Definition, Vertex
from satori.graph.resolving.values import (
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Super,
    Type,
    Value,
    Values,
    given,
    substitute,
)
from satori.languages.csharp.declarations import INTERFACE, INVOKE, OVERRIDE, PRIVATE, STATIC, VALUE_TYPE
from satori.languages.csharp.resolving import library
from satori.languages.csharp.resolving.usings import Usings
from satori.legacy.resolver import Target
from satori.legacy.uses import CALLEE, VALUE


class Members(Usings):
    implicit_self = True

    def find_member(self, owner: Instance | Type | Super, name: str, space: int) -> Values | None:
        """Unlike other values, a method's overloads are all kept, however many they are."""
        if not (found := self.once(self.inherited, owner.of, name, space, isinstance(owner, Super))):
            return None
        if isinstance(owner, Super):
            return each_substituted(found, {}, Instance(owner.of, (), True, True))
        return each_substituted(found, given(owner.of, owner.arguments), owner)

    def inherited(self, of: Definition, name: str, space: int, only_bases: bool) -> Values:
        found: list[Value] = []
        signatures: set[object] = set()
        for holder in (*(() if only_bases else (Type(of),)), *self.ancestors(of)):
            if not isinstance(holder, Type) or self._only_promises(holder.of, of):
                continue
            own = each_substituted(self.own_member(holder.of, name, space) or (), given(holder.of, holder.arguments))
            methods = {each: self.signature(each) for each in own if isinstance(each, Function)}
            if own and not found and (not methods or space != CALLEE):
                return own
            found += [each for each, signature in methods.items() if signature not in signatures]
            signatures.update(methods.values())
        return tuple(found)

    def _only_promises(self, base: Definition, of: Definition) -> bool:
        """A class does not inherit from its interfaces."""
        return bool(base.scope.flags & INTERFACE and not of.scope.flags & INTERFACE)

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        found: list[Value] = []
        for part in self.parts(of):
            renamed = given(part, tuple((Generic(of, each),) for each in of.scope.generics)) if part is not of else {}
            for position, binding in enumerate(part.scope.names.get(name, ())):
                if binding.spaces & space:
                    values = self.once(self.binding_value, part, name, position, space)
                    found += each_substituted(values, renamed) or NOT_KNOWN
        return tuple(dict.fromkeys(found)) or None

    def missing_member(self, owner: Instance | Type | Super, name: str, space: int) -> Values:
        if name == "Value" and isinstance(owner, Instance) and owner.of.scope.flags & VALUE_TYPE:
            return (owner,)  # It was written `T?`.
        base = self.foreign_base(owner)
        if base is None and name not in library.OBJECT_MEMBERS:
            return NOT_KNOWN
        return self.foreign_member(base or Foreign("object"), name, space)

    def foreign_base(self, owner: Instance | Type | Super) -> Foreign | None:
        """A generic one if it has any, since that says what it holds."""
        found = [each for each in self.ancestors(owner.of) if isinstance(each, Foreign)]
        generic = (each for each in found if each.arguments and not each.name.startswith(("IEquatable", "IComparable")))
        if (base := next(generic, found[0] if found else None)) is None:
            return None
        known = {} if isinstance(owner, Super) else given(owner.of, owner.arguments)
        return Foreign(base.name, tuple(substitute(values, known) for values in base.arguments))

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        if space == VALUE and (found := library.property_of(owner, name)):
            return found
        return (owner,) if name == INVOKE and owner.arguments else super().foreign_member(owner, name, space)

    def signature(self, method: Function) -> tuple[object, ...]:
        """Equal for a method and one that it hides or overrides."""
        scope = method.of.scope
        numbered: Known = {Generic(method.of, name): (Foreign(str(at)),) for at, name in enumerate(scope.generics)}
        declared = (self.evaluate(written, method.of, scope.start, VALUE) for written in scope.parameters)
        return len(numbered), *(substitute(values, dict(method.known) | numbered) for values in declared)

    def overrides(self, method: Vertex, target: Target) -> bool:
        own, other = (each.source.definition_of(each.symbol) for each in (method, target.vertex))
        if own is None or other is None or target.receiver is None or own.scope.flags & (STATIC | PRIVATE):
            return False
        holder, base = self.holder(method), self.holder(target.vertex)
        if holder is None or base is None or holder is target.receiver or holder.scope.flags & INTERFACE:
            return False
        if not (own.scope.flags & OVERRIDE or base.scope.flags & INTERFACE) or not self.is_subtype(
            holder, target.receiver
        ):
            return False
        seen = next((each for each in self.ancestors(holder) if isinstance(each, Type) and each.of is base), Type(base))
        wanted = Function(other, None, tuple(given(base, seen.arguments).items()))
        return self.signature(Function(own)) == self.signature(wanted)


def each_substituted(values: Values, known: Known, receiver: Value | None = None) -> Values:
    return tuple(each for value in values for each in substitute((value,), known, receiver))
