# mypy: ignore-errors
"""What C++ values are: pointers, the library's containers, `this`, and how well an argument suits a parameter."""

from satori.graph.files import Definition, ParsedFile, Site
from satori.graph.resolving.values import (
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Package,
    Super,
    Type,
    Value,
    Values,
    union,
)
from satori.languages.c import tokens
from satori.languages.c.resolving.lookup import Lookup, owner_of, path_of
from satori.languages.c.top_level import CONST, CONSTRUCTOR, EXPLICIT
from satori.legacy import uses
from satori.legacy.overloads import takes
from satori.legacy.uses import CALLEE, CLASS, TYPE, VALUE, Expression

_POINTER = "*"
_NUMBERS = ("int", "char", "bool", "float")
_MAPS = ("map", "unordered_map", "multimap", "unordered_multimap", "flat_hash_map")
_GIVE_ELEMENT = frozenset(("front", "back", "top", "at", "value"))
_GIVE_POINTER = frozenset("get release data lock load begin end rbegin cbegin find lower_bound upper_bound".split())  # noqa: SIM905
_GIVE_NUMBER = frozenset(("size", "length", "count", "strlen"))
_SMART = frozenset(("unique_ptr", "shared_ptr", "weak_ptr", "make_unique", "make_shared", "static_pointer_cast"))


class Types(Lookup):
    overloads_by_type = True

    def evaluate(self, expression: Expression, where: Definition, at: int, space: int) -> Values:
        """A namespace's members depend on what the asking file includes."""
        if expression.__class__ is not list or expression[0] != uses.MEMBER:
            return super().evaluate(expression, where, at, space)
        _, written, name = expression
        return union(
            self._in_package(owner, name, space, where.source)
            if isinstance(owner, Package)
            else self.member(owner, name, space)
            for owner in self.evaluate(written, where, at, TYPE if space == TYPE else VALUE)
        )

    def _in_package(self, package: Package, name: str, space: int, source: ParsedFile) -> Values:
        return self.once(self.in_namespace, package.name, name, space, source) or (Foreign(name),)

    def evaluate_own(self, operator: int, operands: list[Expression], where: Definition, at: int, space: int) -> Values:
        if operator == tokens.GLOBAL:
            return (Package(""),)
        if operator == tokens.POINTER:
            return (Foreign(_POINTER, (self.instances(self.evaluate(operands[0], where, at, TYPE)),)),)
        values = self.evaluate(operands[0], where, at, VALUE)
        return union(map(self._pointed, values)) if operator == tokens.POINTED else (Foreign(_POINTER, (values,)),)

    def _pointed(self, value: Value) -> Values:
        if isinstance(value, Instance):
            return self._operator(value, "*") or union(map(self.element, self._operator(value, "->"))) or (value,)
        return self.element(value) if isinstance(value, Foreign) and value.arguments else (value,)

    def _operator(self, value: Instance, sign: str) -> Values:
        found = self.find_member(value, f"operator{sign}", CALLEE) or ()
        return union(self.returned(function) for function in found if isinstance(function, Function))

    def element(self, value: Value) -> Values:
        if isinstance(value, Foreign) and value.name in _MAPS:
            return (Foreign("pair", value.arguments),)
        return super().element(value)

    def item(self, value: Value) -> Values:
        if isinstance(value, Instance):
            return self._operator(value, "[]") or (value,)
        if isinstance(value, Foreign) and value.name in _MAPS:
            return union(value.arguments[1:2])
        return self.element(value)

    def nth(self, value: Value, position: int) -> Values:
        if isinstance(value, Foreign) and value.name in ("pair", "tuple") and position < len(value.arguments):
            return value.arguments[position]
        return NOT_KNOWN

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        """A template means its specialization for these arguments. It is unknown while one of several may apply."""
        if not isinstance(generic, Type) or generic.of.symbol < 0:
            return super().apply(generic, arguments)
        named = self.kept(self.by_owner, generic.of.scope.name).get(owner_of(generic.of.vertex), ())
        special = [
            own
            for v in named
            if (own := v.source.definition_of(v.symbol)) and own.scope.kind == CLASS and own.scope.extra
        ]
        given = [list(map(_identity, values)) for values in arguments]
        for own in special:
            wanted = (self.instances(self.evaluate(written, own, own.scope.start, TYPE)) for written in own.scope.extra)
            if [list(map(_identity, values)) for values in wanted] == given:
                return (Type(own),)
        is_open = any(isinstance(value, Generic) for values in arguments for value in values)
        if generic.of.scope.extra or any(own.scope.generics for own in special) or (special and is_open):
            return NOT_KNOWN
        return super().apply(generic, arguments)

    def self_type(self, where: Definition | None) -> Values:
        while where is not None and where.scope.kind != CLASS:
            if owners := [owner for owner in self.owner(where) if isinstance(owner, Type)]:
                return super().self_type(owners[0].of)
            where = where.parent
        return super().self_type(where)

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        bindings = enumerate(of.scope.names.get(name, ()))
        found = [self.once(self.binding_value, of, name, at, space) for at, one in bindings if one.spaces & space]
        values = tuple(value for values in found for value in values)
        if values and not (space == TYPE and isinstance(values[0], Function)):
            return tuple(Function(v.of, Instance(of, (), True)) if isinstance(v, Function) else v for v in values)
        # An enum, or a class that is defined outside its owner.
        named = self.kept(self.by_owner, name).get(path_of(of.vertex), ()) if of.symbol >= 0 else ()
        return self.meanings([vertex for vertex in named if vertex.kind in ("class", "type")], TYPE) or None

    def missing_member(self, owner: Instance | Type | Super, name: str, space: int) -> Values:
        if isinstance(owner, Type) and name == owner.of.scope.name:
            return (owner,)
        return super().missing_member(owner, name, space)

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        if owner.name == _POINTER:  # A header that was read as C++ gives these to C.
            return union(self.member(value, name, space) for value in owner.arguments[0])
        if owner.name == "pair" and name in ("first", "second"):
            return union(owner.arguments[name == "second" :][:1])
        if name.endswith("iterator") and owner.arguments:
            return (Foreign(_POINTER, (self.element(owner),)),)
        return (Foreign(name, (), owner),)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        name, owner = callee.name, callee.owner
        if name in ("move", "forward", "ref", "cref"):
            return self.argument(site, 0)
        if name in _SMART or name in ("string", "vector"):
            return (callee,)
        if name in _GIVE_NUMBER:
            return (Foreign("int"),)
        if name in ("c_str", "data") and owner and owner.name == "string":
            return (Foreign(_POINTER, ((Foreign("char"),),)),)
        if owner and owner.arguments and name in _GIVE_ELEMENT:
            return self.item(owner)
        if owner and owner.arguments and name in _GIVE_POINTER:
            return self.element(owner) if owner.name == "atomic" else (Foreign(_POINTER, (self.element(owner),)),)
        return NOT_KNOWN

    def choose(self, functions: list[Function], site: Site) -> list[Function]:
        """Of two that differ in `const` alone, a const method is taken to call the const one."""
        chosen = super().choose(functions, site)
        wanted = site.where.scope.flags & CONST
        return [function for function in chosen if function.of.scope.flags & CONST == wanted] or chosen

    def fit(self, argument: Values, parameter: Values, converts: bool = True) -> int:
        have, want = (next((v for v in values if not isinstance(v, Mark)), None) for values in (argument, parameter))
        if want == Foreign("va_list"):  # Else it would win over the `...` overload beside it.
            return 5 * (have == want)
        if have is None or want is None or isinstance(have, Generic):
            return 1
        if isinstance(want, Generic):
            return 3
        if isinstance(have, Instance) and isinstance(want, Instance) and self.is_subtype(have.of, want.of):
            return 5 if have.of is want.of else 4
        if isinstance(want, Instance):
            return self._conversion(have, want.of) if converts else 0
        if not isinstance(have, Foreign) or not isinstance(want, Foreign):
            return int(not isinstance(have, Instance))
        if have.name == want.name == _POINTER:
            return self.fit(have.arguments[0], want.arguments[0], False) or int(Foreign("void") in want.arguments[0])
        if have.name == want.name:
            return 5
        if have.name.endswith("stream") and want.name.endswith("stream"):
            return 4
        kinds = {have.name, want.name}
        if kinds <= {*_NUMBERS} or (have.name, want.name) == (_POINTER, "string"):
            return 2
        return int(not kinds <= {*_NUMBERS, _POINTER, "string"})

    def _conversion(self, have: Value, to: Definition) -> int:
        """How well a value suits a class that it would have to be turned into."""
        constructors = (
            value for value in self.own_member(to, CONSTRUCTOR, CALLEE) or () if isinstance(value, Function)
        )
        converting = (one for one in constructors if takes(one, 1) and not one.of.scope.flags & EXPLICIT)
        return min(2, max((self.fit((have,), self.parameter(one, 0), False) for one in converting), default=0))


def _identity(value: Value) -> object:
    """The same for one type, however it is qualified."""
    return (
        value.of
        if isinstance(value, Instance)
        else (value.name, value.arguments)
        if isinstance(value, Foreign)
        else value
    )
