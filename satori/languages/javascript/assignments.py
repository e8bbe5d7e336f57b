"""Reads what assignments add to variables, objects, prototypes and `exports`.

A target may be declared further down, so assignments are collected first, and applied when the file has been read.
"""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node

from satori.extract.expressions import (
    NOTHING,
    Builtin,
    Defined,
    Expression,
    First,
    Guess,
    InstanceOf,
    Member,
    SelfType,
    SelfValue,
    last_name,
)
from satori.extract.facts import NO_SYMBOL
from satori.extract.reader import Reader
from satori.extract.uses import ANY, CALLEE, CLASS, FUNCTION, MODULE, Binding, Scope, Use
from satori.languages.javascript.jsdoc import Comments
from satori.languages.javascript.keys import key_of, keys_behind
from satori.languages.javascript.modules import Modules
from satori.languages.javascript.nodes import FUNCTIONS, unwrapped
from satori.languages.javascript.terms import (
    CONSTRUCTS,
    MAX_NESTING,
    MAX_PARTS,
    OBJECT,
    OWN,
    SEALED,
    STATIC,
    WHOLE,
    ValueOf,
    writable_facts,
)

_TARGETS = frozenset(("identifier", "member_expression", "subscript_expression"))
_HAS_OWN_THIS = FUNCTIONS - {"arrow_function"}
_DECLARES = frozenset(("exports", "prototype"))
_UNPACKED = Guess(None)  # What a pattern assigns to a variable. It only puts earlier values in doubt.
_MAX_SEARCHED = 32  # Bounds the scopes around a place, and the bindings of one name in each.


class _Assignment(NamedTuple):
    target: Expression
    value: Expression
    name: Node
    scope: int


class _Holder(NamedTuple):
    """Where the members of an object are bound."""

    scope: int
    prefix: str  # OWN or STATIC.


class Assignments:
    def __init__(self, reader: Reader, modules: Modules, comments: Comments, is_typed: bool) -> None:
        self.reader = reader
        self.scopes = reader.scopes
        self.modules = modules
        self.expressions = modules.expressions
        self.members = modules.expressions.members
        self.callbacks = modules.callbacks
        self.comments = comments
        self.is_typed = is_typed
        self._assignments: list[_Assignment] = []
        self._derivations: list[_Assignment] = []

    def on_assignment(self, node: Node) -> None:
        left, right = node.children[0], node.children[-1]
        written_owner = left.child_by_field_name("object")
        owner = self.expressions.value(written_owner)
        target = self.expressions.value(left)
        if left.type != "identifier" and (function := unwrapped(right)).type in _HAS_OWN_THIS:
            self.members.receivers[function.id] = None if owner == "module" else owner
        if left.type in _TARGETS and last_name(target):
            self._collect(node, target, left, right)
        elif left.type in ("array_pattern", "object_pattern"):
            self.on_reused(left)
        if last_name(target) in _DECLARES or last_name(owner) in _DECLARES:
            self.callbacks.exempt(right)
        elif written_owner is not None:
            self.callbacks.hand_on(right)

    def on_reused(self, pattern: Node) -> None:
        """Note that a pattern or a loop gives values that are not known to variables that are declared already."""
        for name, _ in self.modules.destructure(pattern, None):
            self._assignments.append(_Assignment(self.reader.text(name), _UNPACKED, name, self.reader.number))

    def _collect(self, node: Node, target: Expression, left: Node, right: Node) -> None:
        name = left.child_by_field_name("property") or left.child_by_field_name("index") or left
        if self.is_typed:
            self.expressions.expect(right, target)
        value = self.expressions.declared_value(right, name, self.comments.doc_of(node).type)
        if target == "exports":
            if left.child_count:  # Setting a bare `exports` exports nothing.
                self.scopes[0].flags |= SEALED
                self.members.add(0, WHOLE, name, value)
        elif last_name(target) == "prototype":
            self.derive(target, value, name)
        elif value != NOTHING and (
            type(target) is str or value != target
        ):  # `this.a = this.a.bind(this)` adds nothing.
            self._assignments.append(_Assignment(target, value, name, self.reader.number))

    def derive(self, heir: Expression, base: Expression, name: Node) -> None:
        """Note that one object gets the members of another."""
        self._derivations.append(_Assignment(heir, base, name, self.reader.number))

    def copy(self, heir: Expression, source: Expression) -> None:
        """Note that the members of an object literal replace those of another object."""
        literal = self.scopes[source.scope] if type(source) is Defined and heir else None
        for key, bindings in literal.names.items() if literal and literal.flags & OBJECT else ():
            self._note_write(Member(heir, key[1:]), bindings[0].value, bindings[0].at)

    def finish(self) -> None:
        for target, value, name, number in self._assignments:
            self.reader.number = number  # A value is read in the scope that is open when it is bound.
            if type(target) is str:
                self._set_variable(target, value, name.start_byte)
            elif type(target) is Member:
                self._set_member(target, value, name)
        for derivation in self._derivations:
            self._inherit(*derivation)

    def _set_variable(self, name: str, value: Expression, at: int) -> None:
        number, first = self._declaration(name, self.reader.number, at, CALLEE)
        if first is None or len(self.scopes[number].names[name]) > MAX_PARTS:
            return
        if value is _UNPACKED and all(each.value == NOTHING for each in self.scopes[number].names[name]):
            return
        is_function = self._is_function(first.value)
        spaces = first.spaces
        if self.members.is_settled(first):  # Its declared type says what members it has, but not what a call runs.
            if not is_function and not (type(first.value) is First and last_name(first.value.options[0])):
                return
            spaces = CALLEE
        symbol = self.reader.layout.named.get(at, NO_SYMBOL)
        if spaces == CALLEE and is_function and self.is_typed:  # The declaration stands for what replaces it.
            value, symbol = NOTHING, NO_SYMBOL
        binding = Binding(Guess(value) if is_function else value, at, first.start, first.end, False, symbol, spaces)
        self.reader.bind(name, binding, number)

    def _is_function(self, value: Expression) -> bool:
        return type(value) is Defined and self.scopes[value.scope].kind == FUNCTION

    def _note_write(self, target: Member, value: Expression, at: int) -> None:
        """Record an assignment to a member that is bound elsewhere, if it may be of a function."""
        if type(value) in (Builtin, InstanceOf, SelfValue) or (type(value) is Defined and not self._is_function(value)):
            return
        self.reader.rows.append((target.name, Use.WRITE, at + 1, (self.reader.number, at, target, (value,))))
        for known in dict.fromkeys(keys_behind(value)):
            if known != target.name:  # Other files see the member, so the row stands in the module.
                self.reader.rows.append((known, Use.ALIAS, at + 1, (0, at, target.name, (None,))))

    def _set_member(self, target: Member, value: Expression, name: Node) -> None:
        function = None
        if type(value) is Defined and self.scopes[value.scope].kind == FUNCTION:
            function = self.scopes[value.scope]
            if type(target.owner) is str and not self.is_typed:
                self._make_extensible(target.owner, name)
        holder = self._holder(target.owner, self.reader.number, name.start_byte)
        if holder is None:
            self._note_write(target, value, name.start_byte)
            return
        scope = self.scopes[holder.scope]
        key = holder.prefix + target.name
        if earlier := scope.names.get(key):
            replaces_function = self._is_function(earlier[0].value)
            if len(earlier) > MAX_PARTS or self.members.is_settled(earlier[0]):
                if replaces_function:
                    self._note_write(target, value, name.start_byte)
                return
            if replaces_function and function is None:
                value = Guess(value)
        elif self.is_typed and scope.kind == CLASS:
            self._note_write(target, value, name.start_byte)
            return
        self.members.add(holder.scope, key, name, value)
        if holder.scope == 0:
            scope.flags |= SEALED
        if function is not None and holder.prefix == OWN:
            writable_facts(function).holder = holder.scope

    def _make_extensible(self, variable: str, member: Node) -> None:
        """Turn a variable that holds the result of a call into an object that inherits from that result."""
        number, binding = self._declaration(variable, self.reader.number, member.start_byte)
        if binding is not None and type(binding.value) is int:
            made = self.members.new_object(member, [binding.value])
            self.scopes[made.scope].parent = number
            binding.value = made

    def _inherit(self, heir: Expression, base: Expression, name: Node, number: int) -> None:
        holder = self._holder(heir, number, name.start_byte)
        if holder is None or holder.prefix != OWN:
            return
        scope = self.scopes[holder.scope]
        scope.bases.append(ValueOf(base))
        if type(base) is Defined:
            sources = self.scopes[base.scope].bases
            if len(sources) == 1 and type(sources[0]) is ValueOf:
                base = sources[0].value  # It is `Object.create(Base.prototype)`.
        if type(base) is Member and base.name == "prototype" and scope.kind != MODULE:
            fields = holder.scope, name.start_byte, base.owner
            self.reader.rows.append((key_of(base.owner), Use.BASE, name.end_byte, fields))

    def _declaration(self, name: str, number: int, at: int, space: int = ANY) -> tuple[int, Binding | None]:
        """Find the scope and the binding that a name means at a place."""
        for outer in _outwards(self.scopes, number):
            bindings = self.scopes[outer].names.get(name, ())[-_MAX_SEARCHED:]
            if seen := [each for each in bindings if each.start <= at < each.end and each.spaces & space]:
                return outer, max(seen, key=attrgetter("start"))
        return 0, None

    def _holder(self, owner: Expression, number: int, at: int, depth: int = 0) -> _Holder | None:
        """Find where the members of a value are bound, or return None if that is not in this file."""
        if not owner or depth > MAX_NESTING:
            return None
        match owner:
            case str():
                number, binding = self._declaration(owner, number, at)
                if binding is not None:
                    return self._holder(binding.value, number, binding.at, depth + 1)
                return self._holder_of_exports(depth + 1) if owner == "exports" else None
            case Defined():
                return _Holder(owner.scope, OWN if self.scopes[owner.scope].flags & OBJECT else STATIC)
            case SelfValue() | SelfType():
                number = class_around(self.scopes, number)
                return _Holder(number, OWN if type(owner) is SelfValue else STATIC) if number else None
            case First() if not self.is_typed:
                return self._holder(owner.options[-1], number, at, depth + 1)
            case Member():
                return self._holder_of_member(owner, number, at, depth + 1)
        return None

    def _holder_of_member(self, member: Member, number: int, at: int, depth: int) -> _Holder | None:
        outer = self._holder(member.owner, number, at, depth)
        if outer is None:
            return None
        scope = self.scopes[outer.scope]
        if outer.prefix == STATIC and member.name == "prototype":
            scope.flags |= CONSTRUCTS
            return _Holder(outer.scope, OWN)
        bindings = scope.names.get(outer.prefix + member.name)
        if not bindings:
            return None
        first = bindings[0]
        return self._holder(first.value, outer.scope if first.scope < 0 else first.scope, first.at, depth)

    def _holder_of_exports(self, depth: int) -> _Holder:
        whole = self.scopes[0].names.get(WHOLE)
        found = self._holder(whole[0].value, 0, whole[0].at, depth) if whole else None
        return found or _Holder(0, OWN)


def class_around(scopes: list[Scope], number: int) -> int:
    """Return the nearest class around a scope, or the function that serves as one. Return 0 if there is neither."""
    for outer in _outwards(scopes, number):
        if scopes[outer].kind == CLASS or scopes[outer].flags & CONSTRUCTS:
            return outer
    return 0


def _outwards(scopes: list[Scope], number: int) -> Iterator[int]:
    """Yield the number of a scope, and of the nearest of those that hold it."""
    for _ in range(_MAX_SEARCHED):
        yield number
        number = scopes[number].parent
        if number < 0:
            return
