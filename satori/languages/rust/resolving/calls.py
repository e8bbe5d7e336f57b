# mypy: ignore-errors
"""What a call gives back, and what it hands to a closure."""

from functools import partial

from satori.graph.files import Definition, Site
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Type,
    Value,
    Values,
    is_known,
    substitute,
    union,
)
from satori.languages.rust.resolving import library
from satori.languages.rust.resolving.expressions import Expressions
from satori.languages.rust.resolving.impls import is_trait, unknown_generics
from satori.languages.rust.resolving.methods import METHODS
from satori.languages.rust.terms import ASYNC, CLOSURE, MACRO, METHOD, RECEIVER, operator_of
from satori.legacy.uses import APPLY, CALLEE, EXTENSION, FUNCTION_TYPE, MEMBER, VALUE, last_name

_CONVERSIONS = ("from", "try_from")


class Calls(Expressions):
    def _callees(self, site: Site) -> Values:
        found = super()._callees(site)
        if _owner_operator(site) == RECEIVER:
            return found
        if last_name(site.expression) in _CONVERSIONS and len(found) == 1 and isinstance(found[0], Function):
            return self._conversion(found[0], site)
        return self._by_first_argument(found, site) or found

    def _conversion(self, callee: Function, site: Site) -> Values:
        """A type has more impls of `From` than are written: derived ones, and the standard library's."""
        if callee.of.parent is None or not callee.of.parent.scope.bases or callee.receiver is None:
            return (callee,)
        is_sure = is_known(given := self.argument(site, 0)) and given != EXTERNAL
        if self._accepts(callee, site) and (is_sure or not isinstance(callee.receiver, Foreign)):
            return (callee,) if is_sure else (GUESSED, callee)
        made = (callee.receiver,)
        return (Foreign("from", (made if callee.of.scope.name == "from" else library.of("Result", made),)),)

    def _by_first_argument(self, found: Values, site: Site) -> Values:
        """`Trait::method(value)` is the method of the value's own impl."""
        if len(found) != 1 or not isinstance(callee := found[0], Function) or not callee.of.scope.flags & METHOD:
            return ()
        if callee.receiver is None or not is_trait(callee.receiver):
            return ()
        name, receivers = callee.of.scope.name, self.argument(site, 0)
        own = union(self.associated(value, name, METHODS, site.where) for value in receivers)
        return tuple(f for f in own if isinstance(f, Function) and self.implements_method(f.of, callee.of))

    def implements_method(self, method: Definition, declared: Definition) -> bool:
        impl = method.parent
        return impl is not None and impl.scope.kind == EXTENSION and declared.parent in self.own_traits(impl)

    def choose(self, functions: list[Function], site: Site) -> list[Function]:
        """Among the impls of a generic trait, such as `From`."""
        return [function for function in functions if self._accepts(function, site)] or functions

    def _accepts(self, function: Function, site: Site) -> bool:
        skipped = _skipped(site)
        return all(
            any(self.matches(want, have, {}) for want in self.parameter(function, at + skipped) for have in given)
            for at in range(len(site.arguments or ()))
            if (given := self.argument(site, at))
        )

    def argument(self, site: Site, position: int) -> Values:
        return self.settled(super().argument(site, position), site.where)

    def result(self, site: Site) -> Values:
        if _owner_operator(site) == MACRO:
            return library.macro_result(site.expression[2], partial(self.argument, site, 0))
        return super().result(site)

    def call(self, callee: Value, site: Site) -> Values:
        match callee:
            case Function():
                return self._returned(callee, self.inferred(callee, site))
            case Type():
                known = self.inferred(Function(callee.of), site)
                return tuple(_filled(made, known) for made in self.made(callee))
            case Generic():
                return union(self.call(bound, site) for bound in self._signatures(callee, site.where)) or NOT_KNOWN
            case Foreign() if library.is_pointer(callee) and callee.arguments:
                return union(self.call(inner, site) for inner in callee.arguments[0])
        return super().call(callee, site)

    def _returned(self, function: Function, known: Known) -> Values:
        scope = function.of.scope
        if scope.flags & CLOSURE and scope.returns is None:
            return self.evaluate(scope.results[0][1], function.of, scope.results[0][0], VALUE)
        found = substitute(self.once(self.results, function.of), known, function.receiver)
        return library.of("Future", found) if scope.flags & ASYNC else found

    def returned(self, function: Function) -> Values:
        return self._returned(function, unknown_generics(function.of, function.of.parent) | dict(function.known))

    def inferred(self, function: Function, site: Site, without: int = -1) -> Known:
        """Every type parameter of the function and of its impl."""
        if function.of.scope.flags & CLOSURE:
            return {}
        unknown = unknown_generics(function.of, function.of.parent)
        known = {generic: values for generic, values in function.known if is_known(values)}
        for position in range(len(site.arguments or ()) if without < 0 else without):
            if unknown.keys() <= known.keys():
                break
            wanted = self.parameter(Function(function.of), position + _skipped(site))
            if _mentions(wanted, unknown.keys() - known.keys()):
                self.unify(wanted, self.argument(site, position), known)
        return unknown | known

    def unify(self, wanted: Values, have: Values, known: Known) -> None:
        """Also through a bound, as in `F: FnOnce() -> R`."""
        for want in wanted:
            if isinstance(want, Generic) and want not in known and is_known(have):
                known[want] = have
                self.unify(tuple(bound for bound in self.bounds(want) if isinstance(bound, Foreign)), have, known)
        super().unify(wanted, have, known)

    def arguments_as(self, value: Value, want: Instance | Foreign) -> tuple[Values, ...]:
        if isinstance(value, Instance):
            return value.arguments if isinstance(want, Instance) and want.of is value.of else ()
        return super().arguments_as(value, want)

    def _signatures(self, value: Value, where: Definition) -> list[Foreign]:
        """The `Fn` traits that it has."""
        layers = self.derefs((value,), where)
        found = [bound for layer in layers for each in layer for bound in (each, *self.bounds(each, where))]
        return [bound for bound in found if isinstance(bound, Foreign) and bound.name == FUNCTION_TYPE]

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        if _owner_operator(site) == RECEIVER and callee.owner is not None:
            return library.method_result(callee, callee.owner, partial(self._last_argument, site))
        return library.function_result(callee, partial(self.argument, site, 0))

    def _last_argument(self, site: Site) -> Values:
        values = self.argument(site, max(0, len(site.arguments or ()) - 1))
        return union(self.returned(value) if isinstance(value, Function) else (value,) for value in values)

    def callback_parameter(self, site: Site, argument: int, position: int) -> Values:
        for callee in self.evaluate(site.expression, site.where, site.at, CALLEE):
            if isinstance(callee, Foreign) and callee.owner and _owner_operator(site) == RECEIVER:
                return library.callback_parameter(callee.name, callee.owner, position)
            if isinstance(callee, Function):
                for wanted in self.parameter(Function(callee.of), argument + _skipped(site)):
                    for signature in self._signatures(wanted, callee.of):
                        known = self.inferred(callee, site, argument)
                        return substitute(self.parameter_of_type(signature, position), known, callee.receiver)
        return NOT_KNOWN


def _owner_operator(site: Site) -> int | None:
    callee = site.expression[1] if operator_of(site.expression) == APPLY else site.expression
    return operator_of(callee[1]) if operator_of(callee) == MEMBER else None


def _skipped(site: Site) -> int:
    """How many parameters come before the first argument."""
    return int(_owner_operator(site) == RECEIVER)


def _filled(made: Value, known: Known) -> Value:
    if not isinstance(made, Instance) or made.arguments:
        return made
    return Instance(made.of, tuple(known.get(Generic(made.of, name), NOT_KNOWN) for name in made.of.scope.generics))


def _mentions(values: Values, generics: set[Generic]) -> bool:
    inner = (argument for value in values for argument in getattr(value, "arguments", ()))
    return any(isinstance(value, Generic) and value in generics for value in values) or any(
        _mentions(argument, generics) for argument in inner
    )
