# mypy: ignore-errors
"""Evaluates the expressions of `satori.extract.uses`."""

from satori.graph.files import Definition
from satori.graph.resolving.values import (
    GUESSED,
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Module,
    Super,
    Type,
    Value,
    Values,
    given,
    is_known,
    union,
)
from satori.legacy import uses
from satori.legacy.calls import Calls
from satori.legacy.uses import CALLEE, TYPE, VALUE, Expression


class Evaluation(Calls):
    awaitables: frozenset[str] = frozenset()  # Foreign types whose last argument `await` takes out.

    def evaluate(self, expression: Expression, where: Definition, at: int, space: int) -> Values:
        """`space` is one of VALUE, TYPE and CALLEE."""
        if expression.__class__ is str:
            return self.look_up(expression, where, at, space)
        if expression is None:
            return NOT_KNOWN
        if expression.__class__ is int:
            site = where.source.call_ending(expression)
            found = self.once(self.result, site) if site else NOT_KNOWN
            return (INDIRECT, *found) if space == CALLEE else found
        operator, *operands = expression
        match operator:
            case uses.MEMBER:
                owners = self.evaluate(operands[0], where, at, TYPE if space == TYPE else VALUE)
                if len(owners) == 1:
                    return self.member(owners[0], operands[1], space)
                return union(self.member(owner, operands[1], space) for owner in owners)
            case uses.DEFINITION:
                return self.defined(where.source.definition(operands[0]))
            case uses.IMPORT:
                return self.once(self.import_module, operands[0], where)
            case uses.EITHER:
                return union(self.evaluate(operand, where, at, space) for operand in operands)
            case uses.FIRST:
                options = (self.evaluate(operand, where, at, space) for operand in operands)
                return next(filter(is_known, options), NOT_KNOWN)
            case uses.GUESS:
                return GUESSED, *self.evaluate(operands[0], where, at, space)
            case uses.APPLY:
                arguments = tuple(self.instances(self.evaluate(operand, where, at, TYPE)) for operand in operands[1:])
                return union(self.apply(generic, arguments) for generic in self.evaluate(operands[0], where, at, space))
            case uses.TYPE_NAMED:
                return self.evaluate(operands[0], where, at, TYPE)
            case uses.SELF_TYPE:
                return self.self_type(where)
            case uses.SUPER:
                return tuple(Super(own.of) if isinstance(own, Type) else own for own in self.self_type(where))
        if operator >= uses.OWN_OPERATORS:
            return self.evaluate_own(operator, operands, where, at, space)
        found = self._value(operator, operands, where, at)
        return (INDIRECT, *found) if space == CALLEE else found

    def _value(self, operator: int, operands: list[Expression], where: Definition, at: int) -> Values:
        match operator:
            case uses.SELF:
                return self.instances(self.self_type(where))
            case uses.INSTANCE:
                return self.instances(self.evaluate(operands[0], where, at, TYPE))
            case uses.FOREIGN:
                return (Foreign(operands[0], tuple(self.evaluate(part, where, at, VALUE) for part in operands[1:])),)
            case uses.CALLBACK_PARAMETER:
                site = where.source.call_ending(operands[0])
                return self.once(self.callback_parameter, site, operands[1], operands[2]) if site else NOT_KNOWN
        values = self.evaluate(operands[0], where, at, VALUE)
        if operator == uses.NTH:
            return union((v,) if isinstance(v, Mark) else self.nth(v, operands[1]) for v in values)
        take = {uses.ELEMENT: self.element, uses.ITEM: self.item, uses.AWAIT: self.awaited}[operator]
        return union((value,) if isinstance(value, Mark) else take(value) for value in values)

    def evaluate_own(self, operator: int, operands: list[Expression], where: Definition, at: int, space: int) -> Values:
        """An operator that the language has numbered itself."""
        raise NotImplementedError

    def defined(self, of: Definition) -> Values:
        kind = of.scope.kind
        return (Function(of) if kind == uses.FUNCTION else Module(of) if kind == uses.MODULE else Type(of),)

    def instances(self, types: Values) -> Values:
        return union(map(self.instance, types))

    def instance(self, of_type: Value) -> Values:
        if isinstance(of_type, Type):
            return (Instance(of_type.of, of_type.arguments, of_type.is_self),)
        return (of_type,) if isinstance(of_type, Foreign | Generic | Mark | Instance) else NOT_KNOWN

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        match generic:
            case Type():
                return (Type(generic.of, arguments),)
            case Foreign():
                return (Foreign(generic.name, arguments, generic.owner),)
            case Function():
                known = (*given(generic.of, arguments).items(), *generic.known)
                return (Function(generic.of, generic.receiver, known),)
        return (generic,)

    def element(self, value: Value) -> Values:
        return value.arguments[0] if isinstance(value, Foreign) and value.arguments else NOT_KNOWN

    def item(self, value: Value) -> Values:
        return value.arguments[-1] if isinstance(value, Foreign) and value.arguments else NOT_KNOWN

    def nth(self, value: Value, position: int) -> Values:
        if isinstance(value, Foreign) and value.name == uses.TUPLE:
            return value.arguments[position] if position < len(value.arguments) else NOT_KNOWN
        return self.element(value)

    def awaited(self, value: Value) -> Values:
        return self.item(value) if isinstance(value, Foreign) and value.name in self.awaitables else (value,)
