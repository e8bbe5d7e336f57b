"""Finds which impl a call means, what it gives back, and what it hands to a closure."""

from functools import partial
from itertools import chain

from satori.extract.expressions import FUNCTION_TYPE, Apply, Expression, Member, last_name
from satori.extract.uses import CALLEE, VALUE
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import Argument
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
    mentions_generic,
    substitute,
    union,
)
from satori.languages.rust import library
from satori.languages.rust.impls import Impls, constructed, is_trait, unknown_generics
from satori.languages.rust.methods import Methods
from satori.languages.rust.terms import ASYNC, CLOSURE, METHOD, Receiver

_CONVERSIONS = ("from", "try_from")


class Calls:
    def __init__(self, engine: Engine, impls: Impls, methods: Methods) -> None:
        self.engine = engine
        self.impls = impls
        self.methods = methods

    # What is called

    def callees(self, site: Site) -> Values:
        found = calls.named(self.engine, site)
        if len(found) > 1:
            found = self._chosen(found, site)
        callee = found[0] if len(found) == 1 else None
        if not isinstance(callee, Function) or is_method_call(site):
            return found
        if last_name(site.expression) in _CONVERSIONS:
            return self._conversion(callee, site)
        return self._by_first_argument(callee, site) or found

    def _chosen(self, found: Values, site: Site) -> Values:
        """Choose among the impls of a generic trait, such as `From`. If the arguments fit none, keep them all."""
        functions = [value for value in found if isinstance(value, Function)]
        if len(functions) < 2 or site.arguments is None:
            return found
        fitting = self._fitting(functions, site) or functions
        return tuple(value for value in found if not isinstance(value, Function) or value in fitting)

    def _fitting(self, functions: list[Function], site: Site) -> list[Function]:
        arguments = [Argument(self._argument(site, position)) for position in range(len(site.arguments or ()))]
        if is_method_call(site):
            arguments.insert(0, Argument(()))  # The receiver is known to fit.
        return [each for each in functions if overloads.weigh(self.engine, each, arguments).fit != overloads.NEVER]

    def _conversion(self, callee: Function, site: Site) -> Values:
        """Doubt a type's only written impl of `From`. It has more: derived ones, and the standard library's."""
        if callee.of.parent is None or not callee.of.parent.scope.bases or callee.receiver is None:
            return (callee,)
        given = self._argument(site, 0)
        is_sure = is_known(given) and given != EXTERNAL
        if self._fitting([callee], site) and (is_sure or not isinstance(callee.receiver, Foreign)):
            return (callee,) if is_sure else (GUESSED, callee)
        made: Values = (callee.receiver,)
        if callee.of.scope.name != "from":
            made = library.of("Result", made)
        return library.of("from", made)

    def _by_first_argument(self, callee: Function, site: Site) -> Values:
        """Resolve `Trait::method(value)` to the method in the impl for the value's type."""
        if not callee.of.scope.flags & METHOD or callee.receiver is None or not is_trait(callee.receiver):
            return ()
        found = self.methods.method_of(self._argument(site, 0), callee.of.scope.name, site.where)
        methods = [each for each in found if isinstance(each, Function)]
        return tuple(method for method in methods if self.impls.implements_method(method.of, callee.of))

    def _argument(self, site: Site, position: int) -> Values:
        return self.methods.normalized(overloads.argument(self.engine, site, position), site.where)

    def _parameter(self, of: Definition, site: Site, position: int) -> Values:
        """Return the declared type of the parameter that takes an argument. In a method call, `self` comes first."""
        return overloads.parameter(self.engine, Function(of), position + 1 if is_method_call(site) else position)

    # What it gives back

    def call(self, callee: Value, site: Site) -> Values:
        match callee:
            case Function():
                return self._returned(callee, self._inferred(callee, site))
            case Type():
                known = self._inferred(Function(callee.of), site)
                return tuple(_with_type_arguments(made, known) for made in constructed(self.engine, callee))
            case Generic():
                return union(self.call(bound, site) for bound in self._signatures(callee, site.where)) or NOT_KNOWN
            case Foreign() if library.is_pointer(callee) and callee.arguments:
                return union(self.call(inner, site) for inner in callee.arguments[0])
        return calls.call(self.engine, callee, site)

    def _returned(self, function: Function, known: Known) -> Values:
        scope = function.of.scope
        if scope.flags & CLOSURE and scope.returns is None:
            start, body = scope.results[0]
            return self.engine.evaluate(body, function.of, start, VALUE)
        found = substitute(self.engine.once(self.engine.policy.results, function.of), known, function.receiver)
        return library.of("Future", found) if scope.flags & ASYNC else found

    def _returned_by_callback(self, function: Function) -> Values:
        """Return the result of a function whose arguments are not seen."""
        return self._returned(function, unknown_generics(function.of, function.of.parent) | dict(function.known))

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        if is_method_call(site) and callee.owner is not None:
            return library.method_result(callee, callee.owner, partial(self._last_argument, site))
        return library.function_result(callee, partial(self._argument, site, 0))

    def macro_result(self, site: Site) -> Values:
        return library.macro_result(last_name(site.expression), partial(self._argument, site, 0))

    def _last_argument(self, site: Site) -> Values:
        """Return a call's last argument, or its result if it is a function."""
        values = self._argument(site, max(0, len(site.arguments or ()) - 1))
        return union(self._returned_by_callback(each) if isinstance(each, Function) else (each,) for each in values)

    # Inference

    def _inferred(self, function: Function, site: Site, before: int | None = None) -> Known:
        """Infer the type parameters of a function and its impl from the arguments, or from those before a position."""
        if function.of.scope.flags & CLOSURE:
            return {}
        unknown = unknown_generics(function.of, function.of.parent)
        known = {generic: values for generic, values in function.known if is_known(values)}
        for position in range(len(site.arguments or ()) if before is None else before):
            missing = unknown.keys() - known.keys()
            if not missing:
                break
            wanted = self._parameter(function.of, site, position)
            if mentions_generic(wanted, missing):
                self._unify(wanted, self._argument(site, position), known)
        return unknown | known

    def _unify(self, wanted: Values, have: Values, known: Known) -> None:
        """Add to `known` what the type parameters in `wanted` must be, also through a bound such as `Fn() -> R`."""
        for want in wanted:
            if isinstance(want, Generic) and want not in known and is_known(have):
                known[want] = have
                bounds = tuple(bound for bound in self.impls.bounds(want) if isinstance(bound, Foreign))
                self._unify(bounds, have, known)
        for want in wanted:
            if isinstance(want, Instance | Foreign) and want.arguments:
                for value in have:
                    for inner, found in zip(want.arguments, self._arguments_as(value, want), strict=False):
                        self._unify(inner, found, known)

    def _arguments_as(self, value: Value, want: Instance | Foreign) -> tuple[Values, ...]:
        """Return a value's type arguments, if it may be of the same generic type as `want`."""
        if isinstance(want, Instance):
            return value.arguments if isinstance(value, Instance) and value.of is want.of else ()
        if isinstance(value, Function) and want.name == FUNCTION_TYPE:
            return (self._returned_by_callback(value),)
        return value.arguments if isinstance(value, Foreign) else ()

    def callback_parameter(self, site: Site, argument: int, position: int) -> Values:
        for callee in self.engine.evaluate(site.expression, site.where, site.at, CALLEE):
            if isinstance(callee, Foreign) and callee.owner and is_method_call(site):
                return library.callback_parameter(callee.name, callee.owner, position)
            if isinstance(callee, Function):
                for wanted in self._parameter(callee.of, site, argument):
                    if signatures := self._signatures(wanted, callee.of):
                        declared = calls.parameter_of_type(signatures[0], position)
                        return substitute(declared, self._inferred(callee, site, argument), callee.receiver)
        return NOT_KNOWN

    def _signatures(self, value: Value, where: Definition) -> list[Foreign]:
        """Return the `Fn` traits that a value has."""
        reached = chain.from_iterable(self.methods.autoderef((value,), where))
        found = [bound for each in reached for bound in (each, *self.impls.bounds(each, where))]
        return [bound for bound in found if isinstance(bound, Foreign) and bound.name == FUNCTION_TYPE]


def owner_of_callee(site: Site) -> Expression:
    """Return what stands before the callee's name: a `Receiver`, a `Macro`, a path, or None."""
    callee = site.expression
    if type(callee) is Apply:
        callee = callee.generic
    return callee.owner if type(callee) is Member else None


def is_method_call(site: Site) -> bool:
    return type(owner_of_callee(site)) is Receiver


def _with_type_arguments(made: Value, known: Known) -> Value:
    """Give a constructed value the type arguments that were inferred, unless it has written ones."""
    if not isinstance(made, Instance) or made.arguments:
        return made
    return Instance(made.of, tuple(known.get(Generic(made.of, name), NOT_KNOWN) for name in made.of.scope.generics))
