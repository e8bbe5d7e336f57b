# mypy: ignore-errors
"""From a name to what it is bound to: lexical scopes, shadowing, and the members of modules."""

from bisect import bisect_right
from operator import attrgetter

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Generic,
    Package,
    Slot,
    Value,
    Values,
    is_known,
    union,
)
from satori.legacy.memory import Memory
from satori.legacy.uses import CALLEE, CLASS, END, EXTENSION, FUNCTION, TYPE, Binding, Expression

_MAX_BINDINGS = 12
_start = attrgetter("start")


class Names(Memory):
    def evaluate(self, expression: Expression, where: Definition, at: int, space: int) -> Values:
        raise NotImplementedError

    def member(self, owner: Value, name: str, space: int) -> Values:
        raise NotImplementedError

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        scope: Definition | None = where
        late = False  # A function runs after the code around it has bound all its names.
        while scope is not None:
            if at >= scope.scope.start:
                if scope.scope.kind in (CLASS, EXTENSION):
                    found = self.in_type(scope, name, at, space, scope is where)
                else:
                    found = self.in_scope(scope, name, at, space, late)
                if found is not None:
                    return found
                late = late or scope.scope.kind == FUNCTION
            if space & TYPE and name in scope.scope.generics:
                return (Generic(scope, name),)
            scope = scope.parent
        return self.unbound(name, where.source, space)

    def in_scope(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        """Its own binding of the name or a wildcard import's. None if it has neither."""
        found = self.bound(scope, name, at, space, late)
        if found is None and scope.scope.wildcards:
            return self.once(self.through_wildcards, scope, name, space) or None
        return found

    def bound(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        """What its own bindings of the name give at that position. None if none is in sight."""
        if not (bindings := scope.scope.names.get(name)) or not (seen := visible(bindings, at, space, late)):
            return None
        if len(seen) == 1:
            return self.once(self.binding_value, scope, name, seen[0], space)
        return union(self.once(self.binding_value, scope, name, position, space) for position in seen)

    def binding_value(self, scope: Definition, name: str, position: int, space: int) -> Values:
        binding = scope.scope.names[name][position]
        where = scope if binding.scope < 0 else scope.source.definition(binding.scope)
        values = self.evaluate(binding.value, where, binding.at, space)
        if space == CALLEE and binding.symbol != NO_SYMBOL:
            return Slot(Vertex(scope.source, binding.symbol)), *values
        return values

    def through_wildcards(self, scope: Definition, name: str, space: int) -> Values:
        for wildcard in reversed(scope.scope.wildcards):
            for owner in self.evaluate(wildcard, scope, scope.scope.start, TYPE):
                found = () if isinstance(owner, Foreign) else self.member(owner, name, space)
                if is_known(found) or (found and found != NOT_KNOWN):
                    return found
        return ()

    def in_type(self, scope: Definition, name: str, at: int, space: int, directly: bool) -> Values | None:
        """A bare name in a type or an extension: `directly`, or in one of its functions. None looks further out."""
        return None

    def unbound(self, name: str, source: ParsedFile, space: int) -> Values:
        """A name that the file does not bind. The language may know it from its package; else it is built in."""
        return (Foreign(name),)

    def import_module(self, written: str, where: Definition) -> Values:
        """A Module or a Package; Foreign if it is outside the repository; nothing if it should be inside and is not."""
        return EXTERNAL

    def module_member(self, module: Definition, name: str, space: int) -> Values:
        return self.in_scope(module, name, END - 1, space) or ()

    def package_member(self, package: Package, name: str, space: int) -> Values:
        return ()


def visible(bindings: list[Binding], at: int, space: int, late: bool) -> list[int]:
    """The positions of those that a name may mean there."""
    seen: list[int] = []
    settled = -1  # The start of one that is sure to hold.
    last = len(bindings) if late or len(bindings) < 8 else bisect_right(bindings, at, key=_start)
    for position in range(last - 1, -1, -1):
        binding = bindings[position]
        if binding.start < settled or (settled < 0 and len(seen) == _MAX_BINDINGS):
            break
        if not binding.spaces & space:
            continue
        if binding.start <= at < binding.end or (binding.assigned and late and binding.end == END):
            settled = binding.start
        elif not binding.assigned or not (late or binding.start <= at):
            continue
        seen.append(position)
    return seen[::-1]
