"""Python's scopes and classes."""

from satori.extract.uses import (
    APPLY,
    CALLEE,
    CLASS,
    EITHER,
    END,
    FUNCTION,
    ITEM,
    TYPE,
    VALUE,
    Expression,
    Use,
    last_name,
)
from satori.graph.files import Definition, Site
from satori.graph.resolving.resolver import Confidence, Resolution, Target
from satori.graph.resolving.values import (
    INDIRECT,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Mark,
    Slot,
    Super,
    Type,
    Value,
    Values,
    is_known,
    union,
)
from satori.languages.python import expressions
from satori.languages.python.definitions import CONTEXT_MANAGER
from satori.languages.python.resolving.protocols import Protocols

_EMPTY_BASES = frozenset(("object", "ABC", "Generic", "Protocol"))
_GENERIC_BUILTINS = ("list", "dict", "set", "frozenset", "tuple", "type")


class PythonResolver(Protocols):
    constructor_name = "__init__"

    def resolve(self, site: Site) -> Resolution:
        if INDIRECT in (values := self.callees(site)):
            if site.kind == Use.PASS:  # It is a property's value that is handed on.
                return Resolution()
            slots = [value for value in values if isinstance(value, Slot)]
            if slots == [values[0]] and slots[0].vertex.kind == "constant":  # However little is known of its value.
                return Resolution((Target(slots[0].vertex, Confidence.EXACT),))
        return super().resolve(site)

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        return self.self_type(where) if name == "Self" and space == TYPE else super().look_up(name, where, at, space)

    def in_type(self, scope: Definition, name: str, at: int, space: int, directly: bool) -> Values | None:
        return self.bound(scope, name, at, space, late=False) if directly else None

    def in_scope(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        found = super().in_scope(scope, name, at, space, late)
        if found is None and not late and (scope.scope.kind == FUNCTION or space != CALLEE):
            return self.bound(scope, name, at, space)  # It is bound further down a loop, or is a forward reference.
        return found

    def binding_value(self, scope: Definition, name: str, position: int, space: int) -> Values:
        if scope.scope.kind != CLASS and scope.scope.names[name][position].value == [EITHER]:
            return ()  # A constant that is None, as after an import that failed, is not what is called.
        return super().binding_value(scope, name, position, space)

    def member(self, owner: Value, name: str, space: int) -> Values:
        if name == "__class__" and isinstance(owner, Instance):
            own_type = Type(owner.of, owner.arguments, True)
            return (INDIRECT, own_type) if space == CALLEE else (own_type,)
        if isinstance(owner, Function) and not name.startswith("__"):  # A decorator has made something else of it.
            return NOT_KNOWN
        return super().member(owner, name, space)

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        declared, assigned = (self.bound(of, key, END - 1, space) for key in (name, f".{name}"))
        if declared is None or assigned is None:
            return assigned if declared is None else declared
        is_firm = any(isinstance(value, Instance | Function) for value in declared)
        return declared if is_firm else union((declared, assigned))

    def inherited(self, of: Definition, name: str, space: int, only_bases: bool) -> Values:
        """An attribute that is set to who knows what keeps the type that a base gives it."""
        found = super().inherited(of, name, space, only_bases)
        if found and not is_known(found) and not any(isinstance(value, Slot) for value in found):
            for above in self.ancestors(of):
                if isinstance(above, Type) and is_known(typed := self.own_member(above.of, name, space) or ()):
                    return union((typed, found))
        return found

    def alias_values(self, alias: Site) -> Values:
        attribute = self.bound(alias.where, f".{alias.expression}", END - 1, CALLEE)
        return *super().alias_values(alias), *(attribute or ())

    def bases(self, of: Definition) -> Values:
        return tuple(base for base in super().bases(of) if getattr(base, "name", "") not in _EMPTY_BASES)

    def evaluate_own(self, operator: int, operands: list[Expression], where: Definition, at: int, space: int) -> Values:
        match operator:
            case expressions.NARROWED:
                return self._narrowed(self.evaluate(operands[0], where, at, space), operands[1], where, at, space)
            case expressions.WITHOUT:
                excluded = self.evaluate(operands[1], where, at, VALUE)
                values = self.evaluate(operands[0], where, at, space)
                return tuple(v for v in values if not any(self._is_a(v, other) for other in excluded)) or NOT_KNOWN
            case expressions.FIXTURE_NAMED:
                found = self.fixture(operands[0], where)
            case expressions.ENTERED:
                found = union(map(self.entered, self.evaluate(operands[0], where, at, VALUE)))
            case _ if self._is_generic_type(operands[0], where, at):
                return self.evaluate((APPLY, *operands), where, at, space)
            case _:
                found = self.evaluate((ITEM, operands[0]), where, at, VALUE)
        return (INDIRECT, *found) if space == CALLEE else found

    def _narrowed(self, values: Values, declared: Expression, where: Definition, at: int, space: int) -> Values:
        """What is assigned says more than the annotation only if all of it is known, and ours."""
        if is_known(values) and not any(value is UNKNOWN or isinstance(value, Foreign) for value in values):
            return values
        typed = self.evaluate(declared, where, at, space)
        return typed if is_known(typed) else values or typed

    def _is_a(self, value: Value, other: Value) -> bool:
        if isinstance(value, Instance) and isinstance(other, Instance):
            return self.is_subtype(value.of, other.of)
        return isinstance(value, Foreign) and isinstance(other, Foreign) and value.name.lower() == other.name.lower()

    def _is_generic_type(self, subscripted: Expression, where: Definition, at: int) -> bool:
        values = self.evaluate(subscripted, where, at, VALUE)
        bare = (value.name for value in values if isinstance(value, Foreign) and not value.arguments)
        return any(isinstance(value, Type) for value in values) or any(
            name[:1].isupper() or (name == subscripted and name in _GENERIC_BUILTINS) for name in bare
        )

    def instance(self, of_type: Value) -> Values:
        return NOT_KNOWN if isinstance(of_type, Foreign) and of_type.name == "Self" else super().instance(of_type)

    def results(self, of: Definition) -> Values:
        declared = of.scope.returns
        if declared and last_name(declared[1]) == "Self":
            return self.instances(self.self_type(of))
        found = super().results(of)
        if of.scope.flags & CONTEXT_MANAGER:
            yielded = union((value,) if isinstance(value, Mark) else self.element(value) for value in found)
            return (Foreign("ContextManager", (yielded,)),)
        return found

    def call(self, callee: Value, site: Site) -> Values:
        return (callee,) if isinstance(callee, Super) else super().call(callee, site)


RESOLVER = PythonResolver
