"""Python's classes and protocols."""

from satori.graph.languages.python.library import Library
from satori.graph.sources import Def, Site, Source
from satori.graph.values import (
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Super,
    Type,
    Value,
    Values,
    union,
)
from satori.syntax.languages.python.expressions import ENTERED
from satori.syntax.languages.python.reader import CONTEXT_MANAGER
from satori.syntax.uses import APPLY, CALLEE, END, FUNCTION, IMPORT, ITEM, MEMBER, VALUE, Expression, last_name

_EMPTY_BASES = frozenset(("object", "ABC", "Generic", "Protocol"))


class PythonResolver(Library):
    constructor_name = "__init__"

    def in_type(self, scope: Def, name: str, at: int, space: int, directly: bool) -> Values | None:
        return self.bound(scope, name, at, space, late=False) if directly else None

    def in_scope(self, scope: Def, name: str, at: int, space: int, late: bool = True) -> Values | None:
        found = super().in_scope(scope, name, at, space, late)
        if found is None and not late and (scope.scope.kind == FUNCTION or space != CALLEE):
            return self.bound(scope, name, at, space)  # It is bound further down a loop, or is a forward reference.
        return found

    def own_member(self, of: Def, name: str, space: int) -> Values | None:
        declared, assigned = (self.bound(of, key, END - 1, space) for key in (name, f".{name}"))
        if declared is None or assigned is None:
            return assigned if declared is None else declared
        is_firm = any(isinstance(value, Instance | Function) for value in declared)
        return declared if is_firm else union((declared, assigned))

    def alias_values(self, alias: Site) -> Values:
        attribute = self.bound(alias.where, f".{alias.expression}", END - 1, CALLEE)
        return *super().alias_values(alias), *(attribute or ())

    def bases(self, of: Def) -> Values:
        return tuple(base for base in super().bases(of) if getattr(base, "name", "") not in _EMPTY_BASES)

    def evaluate_own(self, operator: int, operands: list[Expression], where: Def, at: int, space: int) -> Values:
        values = self.evaluate(operands[0], where, at, VALUE)
        if operator == ENTERED:
            found = union(map(self._entered, values))
        elif any(isinstance(value, Type) or getattr(value, "name", "")[:1].isupper() for value in values):
            return self.evaluate((APPLY, *operands), where, at, space)
        else:
            found = self.evaluate((ITEM, operands[0]), where, at, VALUE)
        return (INDIRECT, *found) if space == CALLEE else found

    def instance(self, of_type: Value) -> Values:
        return NOT_KNOWN if isinstance(of_type, Foreign) and of_type.name == "Self" else super().instance(of_type)

    def results(self, of: Def) -> Values:
        declared = of.scope.returns
        if declared and last_name(declared[1]) == "Self":
            return self.instances(self.self_type(of))
        found = super().results(of)
        if of.scope.flags & CONTEXT_MANAGER:
            return (Foreign("ContextManager", (union(map(self.element, found)),)),)
        return found

    def call(self, callee: Value, site: Site) -> Values:
        return (callee,) if isinstance(callee, Super) else super().call(callee, site)

    def call_instance(self, callee: Instance | Generic, site: Site) -> Values:
        return self._special(callee, "__call__")

    def element(self, value: Value) -> Values:
        if not isinstance(value, Instance):
            return super().element(value)
        iterators = self._special(value, "__iter__", "__aiter__")
        return union(
            self._special(each, "__next__", "__anext__") if isinstance(each, Instance) else Library.element(self, each)
            for each in iterators
        )

    def item(self, value: Value) -> Values:
        return self._special(value, "__getitem__") if isinstance(value, Instance) else super().item(value)

    def _entered(self, value: Value) -> Values:
        if isinstance(value, Foreign):
            return self.element(value) if "ContextManager" in value.name else (value,)
        return (value,) if isinstance(value, Mark) else self._special(value, "__enter__", "__aenter__")

    def _special(self, value: Value, *names: str) -> Values:
        """The result of the first of these methods that it has."""
        for name in names if isinstance(value, Instance) else ():
            if methods := [method for method in self.member(value, name, VALUE) if isinstance(method, Function)]:
                return union(map(self.returned, methods))
        return NOT_KNOWN

    def is_exported(self, source: Source, name: str) -> bool:
        """What a plain module only imports is not its own."""
        value = source.module.scope.names[name][-1].value
        while isinstance(value, list) and value[0] == MEMBER:
            value = value[1]
        imports = isinstance(value, list) and value[0] == IMPORT
        return not name.startswith("_") and (not imports or source.path.endswith("__init__.py"))


RESOLVER = PythonResolver
