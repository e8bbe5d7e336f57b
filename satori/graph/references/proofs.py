"""Tells whether a receiver's type is certain, or only that of the values which were seen to be put there.

A container, a field or a module's variable can be given another value from anywhere, unless it declares its type.
"""

from msgspec.structs import astuple

from satori.extract.expressions import (
    Builtin,
    Defined,
    Either,
    Expression,
    First,
    InstanceOf,
    Member,
    Node,
    first_operand,
    last_name,
)
from satori.extract.uses import FUNCTION, VALUE
from satori.graph.files import Definition
from satori.graph.references.bindings import bindings_in_sight, is_import
from satori.graph.references.members import Members
from satori.graph.resolving.resolver import Resolver
from satori.graph.resolving.values import Foreign, Instance, Type, Values

_MAX_DEPTH = 4


class Proofs:
    def __init__(self, resolver: Resolver, members: Members) -> None:
        self._resolver = resolver
        self._members = members

    def is_certain(self, receiver: Expression, values: Values, where: Definition, at: int) -> bool:
        """Tell whether a receiver can have no other type than those of its values."""
        made = []
        may_be_library_value = False
        for value in values:
            if type(value) is Instance and value.exact:
                made.append(value.of.scope.name)
            elif type(value) is Type and not value.is_self and value.of.scope.name != last_name(receiver):
                return False  # It is a variable that holds a class.
            elif type(value) is Foreign:
                may_be_library_value = True
        return not (made or may_be_library_value) or self._is_fixed(receiver, made, where, at, _MAX_DEPTH)

    def _is_fixed(self, value: Expression, made: list[str], where: Definition, at: int, depth: int) -> bool:
        """Tell whether a value is written out, or comes from a local variable that is. `made` names its classes."""
        if type(value) is int:
            site = where.source.call_ending(value)
            if site is None or made:
                return site is not None and last_name(site.expression) in made
            return not self._is_method_of_undeclared_container(site.expression, where, at)
        if type(value) is Either:
            return all(self._is_fixed(option, made, where, at, depth) for option in value.options)
        if type(value) is str:
            scope, bindings, _ = bindings_in_sight(value, where, at)
            if scope is None or any(_states_type(each.value) for each in bindings):
                return True
            if scope.scope.kind != FUNCTION and scope is not where:
                return not made and all(is_import(each.value) for each in bindings)
            return depth > 0 and all(self._is_fixed(each.value, made, scope, each.at, depth - 1) for each in bindings)
        if type(value) is Builtin or is_import(value):
            return not made
        return self._is_declared(value, where, at, is_made=bool(made))

    def _is_method_of_undeclared_container(self, callee: Expression, where: Definition, at: int) -> bool:
        if type(callee) is not Member:
            return False
        owners = self._resolver.evaluate(callee.owner, where, at, VALUE)
        has_items = any(type(owner) is Foreign and owner.arguments for owner in owners)
        return has_items and not self._is_declared(callee.owner, where, at, is_made=False)

    def _is_declared(self, value: Expression, where: Definition, at: int, is_made: bool) -> bool:
        """Tell whether a type is stated for a value, or for the container that it is taken out of."""
        while isinstance(value, Node) and type(value) is not Member:
            if _states_type(value):
                return True
            value = first_operand(value)
        if type(value) is str:
            return any(_states_type(each.value) for each in bindings_in_sight(value, where, at)[1])
        if type(value) is not Member:
            return False
        owners = self._resolver.evaluate(value.owner, where, at, VALUE)
        holders = self._members.of_member(owners, value.name).scopes
        if not holders:  # It is a member of a module or of a library's object.
            return not is_made
        bindings = (binding for holder in holders for _, binding in self._members.bindings(holder, value.name))
        return any(_states_type(each.value) or type(each.value) is Defined for each in bindings)


def _states_type(value: Expression) -> bool:
    """Tell whether an expression is an annotation, or a language's own node that pairs a value with one."""
    if type(value) is InstanceOf:
        return True
    if type(value) is First:
        return _states_type(value.options[0])
    if type(value) is Either:
        return all(map(_states_type, value.options))
    if type(value) is Builtin:
        return any(map(_states_type, value.arguments))
    return isinstance(value, Node) and any(type(part) is InstanceOf for part in astuple(value)[1:])
