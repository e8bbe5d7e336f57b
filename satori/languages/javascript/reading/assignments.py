# mypy: ignore-errors
"""What assignments add to variables, objects, prototypes and `exports`. Their targets may be declared further down."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from satori.extract.facts import NO_SYMBOL, Layout
from satori.languages.javascript.expressions import FUNCTIONS, unwrapped
from satori.languages.javascript.reading.members import extra_of
from satori.languages.javascript.reading.modules import Modules, key_of
from satori.languages.javascript.reading.terms import (
    CONSTRUCTS,
    HOLDER,
    NOTHING,
    OBJECT,
    OWN,
    SEALED,
    STATIC,
    VALUE_OF,
    WHOLE,
)
from satori.languages.javascript.reading.types import MAX_NESTING, MAX_PARTS
from satori.legacy.uses import (
    CLASS,
    DEFINITION,
    FIRST,
    FUNCTION,
    MEMBER,
    MODULE,
    SELF,
    SELF_TYPE,
    Binding,
    Expression,
    Use,
    last_name,
)

_TARGETS = frozenset(("identifier", "member_expression", "subscript_expression"))
_MAX_SEARCHED = 32  # Of the scopes around a place, and of the bindings of one name in each.


class _Assignment(NamedTuple):
    target: Expression
    value: Expression
    name: Node
    scope: int


class Assignments(Modules):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self._assignments: list[_Assignment] = []
        self._inheritances: list[_Assignment] = []

    def on_assignment(self, node: Node) -> None:
        left, right = node.children[0], node.children[-1]
        if left.type != "identifier" and (function := unwrapped(right)).type in FUNCTIONS - {"arrow_function"}:
            owner = self.value(left.child_by_field_name("object"))
            self.receivers[function.id] = None if owner == "module" else owner
        if left.type not in _TARGETS or not last_name(target := self.value(left)):
            return
        name = left.child_by_field_name("property") or left.child_by_field_name("index") or left
        if self.typed:
            self.expect(right, target)
        value = self.declared_value(right, name, self.doc_of(node).type)
        if target == "exports":
            if left.child_count:
                self.scopes[0].flags |= SEALED
                self.add_member(0, WHOLE, name, value)
        elif last_name(target) == "prototype":
            self.derive(target, value, name)
        elif value != NOTHING and (
            target.__class__ is str or last_name(value) != target[2] or value[1:2] != target[1:2]
        ):
            self._assignments.append(_Assignment(target, value, name, self.number))

    def derive(self, heir: Expression, base: Expression, name: Node) -> None:
        """The object `heir` gets the members of the object `base`."""
        self._inheritances.append(_Assignment(heir, base, name, self.number))

    def finish(self) -> None:
        for assignment in self._assignments:
            self.number = assignment.scope
            (self._set_variable if assignment.target.__class__ is str else self._set_member)(assignment)
        for inheritance in self._inheritances:
            self._inherit(inheritance)

    def _set_variable(self, assignment: _Assignment) -> None:
        name, at = assignment.target, assignment.name.start_byte
        number, first = self._declaration(name, self.number, at)
        if first is None or id(first) in self.settled or len(self.scopes[number].names[name]) > MAX_PARTS:
            return
        symbol = self.layout.named.get(at, NO_SYMBOL)
        self.bind(name, Binding(assignment.value, at, first.start, first.end, False, symbol, first.spaces), number)

    def _set_member(self, assignment: _Assignment) -> None:
        _, owner, name = assignment.target
        value, at = assignment.value, assignment.name.start_byte
        function = self.scopes[value[1]] if _is_definition(value) and self.scopes[value[1]].kind == FUNCTION else None
        if function is not None and owner.__class__ is str:
            self._make_extensible(owner, assignment)
        number, prefix = self._holder(owner, self.number, at)
        if not prefix:
            return
        earlier = self.scopes[number].names.get(prefix + name, ())
        is_closed = self.typed and self.scopes[number].kind == CLASS and not earlier
        if is_closed or len(earlier) > MAX_PARTS or (earlier and id(earlier[0]) in self.settled):
            return
        self.add_member(number, prefix + name, assignment.name, value)
        self.scopes[0].flags |= SEALED if number == 0 else 0
        if function is not None and prefix == OWN:
            extra_of(function)[HOLDER] = number

    def _make_extensible(self, name: str, assignment: _Assignment) -> None:
        """A variable that holds the result of a call becomes an object that inherits from that."""
        number, binding = self._declaration(name, self.number, assignment.name.start_byte)
        if binding is not None and binding.value.__class__ is int and not self.typed:
            binding.value = self.new_object(assignment.name, [binding.value])
            self.scopes[binding.value[1]].parent = number

    def _inherit(self, inheritance: _Assignment) -> None:
        heir, base, name, self.number = inheritance
        number, prefix = self._holder(heir, self.number, name.start_byte)
        if prefix != OWN:
            return
        self.scopes[number].bases.append((VALUE_OF, base))
        if _is_definition(base) and len(sources := self.scopes[base[1]].bases) == 1:
            base = sources[0][1]  # `Object.create(Base.prototype)`
        if last_name(base) == "prototype" and self.scopes[number].kind != MODULE:
            self.rows.append((key_of(base[1]), Use.BASE, name.end_byte, (number, name.start_byte, base[1])))

    def _declaration(self, name: str, number: int, at: int) -> tuple[int, Binding | None]:
        """The scope and the binding that a name means at that place, of those that have been read."""
        for outer in self._around(number):
            bindings = self.scopes[outer].names.get(name, ())[-_MAX_SEARCHED:]
            if seen := [binding for binding in bindings if binding.start <= at < binding.end]:
                return outer, max(seen, key=lambda binding: binding.start)
        return 0, None

    def _around(self, number: int) -> Iterator[int]:
        """That scope, and the nearest of those that hold it."""
        for _ in range(_MAX_SEARCHED):
            yield number
            if (number := self.scopes[number].parent) < 0:
                return

    def class_around(self, number: int) -> int:
        """Or the function that serves as one. 0 if there is neither."""
        scopes = ((outer, self.scopes[outer]) for outer in self._around(number))
        return next((outer for outer, scope in scopes if scope.kind == CLASS or scope.flags & CONSTRUCTS), 0)

    def _holder(self, owner: Expression, number: int, at: int, depth: int = 0) -> tuple[int, str]:
        """The scope that keeps the members of `owner`, and their prefix, which is empty if the file has none."""
        if not owner or owner.__class__ is int or depth > MAX_NESTING:
            return 0, ""
        if owner.__class__ is str:
            number, binding = self._declaration(owner, number, at)
            if binding is not None:
                return self._holder(binding.value, number, binding.at, depth + 1)
            return self._exported(depth) if owner == "exports" else (0, "")
        if owner[0] == DEFINITION:
            scope = self.scopes[owner[1]]
            return owner[1], OWN if scope.flags & OBJECT else STATIC
        if owner[0] in (SELF, SELF_TYPE):
            number = self.class_around(number)
            return number, "" if not number else OWN if owner[0] == SELF else STATIC
        if owner[0] == FIRST:
            return self._holder(owner[-1], number, at, depth + 1) if not self.typed else (0, "")
        return self._held_by_member(owner, number, at, depth + 1) if owner[0] == MEMBER else (0, "")

    def _held_by_member(self, owner: Expression, number: int, at: int, depth: int) -> tuple[int, str]:
        outer, prefix = self._holder(owner[1], number, at, depth)
        if prefix == STATIC and owner[2] == "prototype":
            self.scopes[outer].flags |= CONSTRUCTS
            return outer, OWN
        if not prefix or not (held := self.scopes[outer].names.get(prefix + owner[2])):
            return 0, ""
        return self._holder(held[0].value, outer if held[0].scope < 0 else held[0].scope, held[0].at, depth)

    def _exported(self, depth: int) -> tuple[int, str]:
        whole = self.scopes[0].names.get(WHOLE)
        found = self._holder(whole[0].value, 0, whole[0].at, depth + 1) if whole else (0, "")
        return found if found[1] else (0, OWN)


def _is_definition(value: Expression) -> bool:
    return value.__class__ is tuple and value[0] == DEFINITION
