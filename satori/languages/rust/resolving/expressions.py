# mypy: ignore-errors
"""Evaluates Rust's paths and its own operators."""

from satori.graph.files import Definition
from satori.graph.resolving.values import (
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Generic,
    Instance,
    Mark,
    Module,
    Type,
    Value,
    Values,
    is_known,
    substitute,
    union,
)
from satori.languages.rust import terms
from satori.languages.rust.resolving import library
from satori.languages.rust.resolving.impls import PROJECTION, arguments_of, is_trait
from satori.languages.rust.resolving.methods import Methods
from satori.languages.rust.resolving.names import ours
from satori.languages.rust.terms import ALIAS, MACROS, VARIANT, operator_of
from satori.legacy import uses
from satori.legacy.uses import CALLEE, END, TYPE, VALUE, Expression

_MAX_TYPE_SIZE = 64


class Expressions(Methods):
    def evaluate(self, expression: Expression, where: Definition, at: int, space: int) -> Values:
        operator = operator_of(expression)
        if operator == uses.MEMBER:
            found = self._member(expression[1], expression[2], where, at, space)
        elif operator in (uses.ELEMENT, uses.ITEM, uses.AWAIT):
            found = self._taken_out(operator, self.value(expression[1], where, at), where)
            found = (INDIRECT, *found) if space == CALLEE else found
        else:
            found = super().evaluate(expression, where, at, space)
        if space == VALUE and found and isinstance(found[0], Type):  # A unit struct or variant.
            return union(self.made(value) if isinstance(value, Type) else (value,) for value in found)
        return found if isinstance(expression, str) or not _is_huge(found) else NOT_KNOWN

    def value(self, expression: Expression, where: Definition, at: int) -> Values:
        return self.settled(self.evaluate(expression, where, at, VALUE), where) or NOT_KNOWN

    def made(self, written: Type) -> Values:
        """The value of a literal."""
        holder = written.of.parent
        return (Instance(holder),) if holder and written.of.scope.flags & VARIANT else self.instance(written)

    def _member(self, owner: Expression, name: str, where: Definition, at: int, space: int) -> Values:
        if operator_of(owner) == terms.RECEIVER:
            return self.method(self.value(owner[1], where, at), name, where)
        if operator_of(owner) == terms.MACRO:
            return self.evaluate(owner[1], where, at, MACROS)
        found = union(self._in_path(each, name, where, space) for each in self.evaluate(owner, where, at, TYPE))
        return ours(found) or found

    def _in_path(self, owner: Value, name: str, where: Definition, space: int) -> Values:
        if isinstance(owner, Module):
            return self.once(self.module_member, owner.of, name, space)
        found: list[Values] = []
        for value in self.instance(owner):
            if space == TYPE and _is_abstract(value):
                found.append((Foreign(PROJECTION + name, ((value,),)),))
            else:
                found += [self._in_type(each, name, where, space) for each in self.settled((value,), where)]
        return union(found)

    def _in_type(self, value: Value, name: str, where: Definition, space: int) -> Values:
        if isinstance(value, Instance) and not is_trait(value) and name[:1].isupper():
            variants = self.bound(value.of, name, END - 1, TYPE)
            if variants:
                return variants
        if found := self.associated(value, name, space, where):
            return found
        if isinstance(value, Foreign):
            return (Foreign(name, (), None if name[:1].isupper() and value.name.islower() else value),)
        if isinstance(value, Mark):
            return (value,)
        return (Foreign(name, ((value,),)),) if name in library.DERIVED else NOT_KNOWN

    def evaluate_own(self, operator: int, operands: list[Expression], where: Definition, at: int, space: int) -> Values:
        match operator:
            case terms.CRATE:
                return self.crate_named(operands[0], where) if operands else (Module(self.lineage(where)[-1]),)
            case terms.HERE:
                return (Module(self.lineage(where)[0]),)
            case terms.ABOVE:
                modules = [own.of for own in self.evaluate(operands[0], where, at, TYPE) if isinstance(own, Module)]
                return tuple(Module(above) for module in modules for above in self.lineage(module)[1:2])
            case terms.MODULE_FILE:
                return tuple(Module(file.module) for file in self.module_files(where, *operands))
            case terms.REEXPORT:
                return self.evaluate(operands[0], where, at, space)
            case terms.BOUNDS:
                return union(self.evaluate(bound, where, at, TYPE) for bound in operands) or NOT_KNOWN
            case terms.QUALIFIED:
                written = self.evaluate(operands[0], where, at, TYPE)
                traits = ours(self.evaluate(operands[1], where, at, TYPE))
                is_known_impl = ours(written) or self._has_own_impl(written, traits, where)
                return written if is_known_impl or not traits else traits
        found = self._own_value(operator, operands, where, at)
        return (INDIRECT, *found) if space == CALLEE else found

    def _has_own_impl(self, types: Values, traits: Values, where: Definition) -> bool:
        """Whether a type from outside, such as a tuple, has an impl of a trait that is in sight."""
        in_sight = [
            trait.of for trait in self.instances(traits) if is_trait(trait) and self.sees_trait(trait.of, where)
        ]
        foreign = [value for value in self.instances(types) if isinstance(value, Foreign)]
        return any(
            self.holds_for(impl, value)
            for value in foreign
            for impl in self.impls_for(value)
            if any(trait in in_sight for trait in self.own_traits(impl))
        )

    def _own_value(self, operator: int, operands: list[Expression], where: Definition, at: int) -> Values:
        if operator == terms.AT:
            return self.evaluate(operands[1], where, operands[0], VALUE)
        values = self.value(operands[0], where, at)
        if operator in (terms.DEREF, terms.SLICED):
            changes = library.is_raw_pointer if operator == terms.DEREF else library.is_array
            return union(library.pointee(value) if changes(value) else (value,) for value in values)
        if operator == terms.FIELD:
            return self.field(values, operands[1], where)
        if operator == terms.PAYLOAD:
            return self._payload(values, self.evaluate(operands[1], where, at, TYPE), operands[2], where)
        return union(library.tried(value) if isinstance(value, Foreign) else NOT_KNOWN for value in values)

    def _payload(self, matched: Values, patterns: Values, field: str, where: Definition) -> Values:
        for pattern in patterns:
            if isinstance(pattern, Foreign):
                return union(library.payload(value, pattern.name) for value in matched if isinstance(value, Foreign))
            if isinstance(pattern, Type) and not pattern.of.scope.flags & ALIAS:
                for made in self.made(pattern):
                    if isinstance(made, Instance):
                        layers = self.derefs(matched, where)
                        same = (v for layer in layers for v in layer if isinstance(v, Instance) and v.of is made.of)
                        found = self.bound(pattern.of, field, END - 1, VALUE) or NOT_KNOWN
                        return substitute(found, arguments_of(next(same, made)))
        return self.field(matched, field, where)

    def _taken_out(self, operator: int, values: Values, where: Definition) -> Values:
        """By a loop, an index or an `await`."""
        name = "Item" if operator == uses.ELEMENT else "Output"
        for value in (value for layer in self.derefs(values, where) for value in layer):
            if isinstance(value, Foreign) and not value.arguments and value.name in library.MARKERS:
                continue
            if isinstance(value, Foreign) and not library.is_pointer(value):
                return library.element(value) if operator == uses.ELEMENT else library.item(value)
            projection = library.of(PROJECTION + name, (value,))
            if isinstance(value, Instance | Generic) and is_known(found := self.settled(projection, where)):
                return found
        return NOT_KNOWN


def _is_abstract(value: Value) -> bool:
    return isinstance(value, Generic) or (isinstance(value, Instance) and value.is_self)


def _is_huge(values: Values) -> bool:
    """Each `let b = (a, a)` doubles a type."""
    parts = list(values)
    for part in parts:
        if len(parts) > _MAX_TYPE_SIZE:
            return True
        for argument in getattr(part, "arguments", ()):
            parts += argument
    return False
