# mypy: ignore-errors
"""What a call calls, and what it gives back."""

from satori.graph.files import Definition, Site
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Mark,
    Type,
    Value,
    Values,
    given,
    is_known,
    substitute,
    union,
)
from satori.legacy import overloads
from satori.legacy.members import Members
from satori.legacy.uses import CALLEE, DEFINITION, FUNCTION_TYPE, TYPE, VALUE, VARIADIC, Use

_MAX_RESULTS = 8


class Calls(Members):
    overloads_by_type = False  # Else only the number of arguments counts, and only where they are recorded.

    def callees(self, site: Site) -> Values:
        return self.once(self._callees, site)

    def _callees(self, site: Site) -> Values:
        values = self.evaluate(site.expression, site.where, site.at, TYPE if site.kind == Use.NEW else CALLEE)
        functions = [value for value in values if isinstance(value, Function)]
        if len(functions) < 2 or site.arguments is None:
            return values
        chosen = self.choose(functions, site)
        return tuple(value for value in values if not isinstance(value, Function) or value in chosen)

    def choose(self, functions: list[Function], site: Site) -> list[Function]:
        """The overloads that a call may mean."""
        count = len(site.arguments or ())
        functions = [function for function in functions if overloads.takes(function, count)] or functions
        if len(functions) < 2 or not self.overloads_by_type:
            return functions
        return overloads.best(functions, [self.argument(site, at) for at in range(count)], self.parameter, self.fit)

    def fit(self, argument: Values, parameter: Values) -> int:
        """0 if it cannot be passed, 1 if that is not known, more for a closer match."""
        have, want = (next((v for v in values if not isinstance(v, Mark)), None) for values in (argument, parameter))
        if isinstance(have, Instance) and isinstance(want, Instance):
            return 4 if have.of is want.of else 3 * self.is_subtype(have.of, want.of)
        if isinstance(have, Foreign) and isinstance(want, Foreign):
            return 4 if have.name == want.name else 1
        return int(not (isinstance(have, Foreign) and have.name and not have.owner and isinstance(want, Instance)))

    def argument(self, site: Site, position: int) -> Values:
        if position >= len(site.arguments or ()):
            return NOT_KNOWN
        return self.evaluate((site.arguments or ())[position], site.where, site.at, VALUE)

    def parameter(self, function: Function, position: int) -> Values:
        """A value of its declared type."""
        scope = function.of.scope
        if position >= len(scope.parameters) and not (scope.flags & VARIADIC and scope.parameters):
            return NOT_KNOWN
        written = scope.parameters[min(position, len(scope.parameters) - 1)]
        return substitute(self.evaluate(written, function.of, scope.start, VALUE), dict(function.known))

    def result(self, site: Site) -> Values:
        return union(self.call(callee, site) for callee in self.callees(site) if callee is not INDIRECT)

    def call(self, callee: Value, site: Site) -> Values:
        match callee:
            case Function() if callee.of.scope.generics:
                return substitute(self.returned(callee), self.inferred(callee, site))
            case Function():
                return self.returned(callee)
            case Type():
                return (Instance(callee.of, callee.arguments, callee.is_self, not callee.is_self),)
            case Foreign() if callee.name == FUNCTION_TYPE:
                return callee.arguments[0] if callee.arguments else NOT_KNOWN
            case Foreign():
                return (callee,) if site.kind == Use.NEW else self.foreign_result(callee, site)
            case Mark():
                return (callee,)
            case Instance() | Generic():
                return self.call_instance(callee, site)
        return ()

    def call_instance(self, callee: Instance | Generic, site: Site) -> Values:
        return NOT_KNOWN

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        """What comes out of a container may be ours. A language says more of its own library."""
        return NOT_KNOWN if callee.owner and callee.owner.arguments else EXTERNAL

    def returned(self, function: Function) -> Values:
        return substitute(self.once(self.results, function.of), dict(function.known), function.receiver)

    def results(self, of: Definition) -> Values:
        scope = of.scope
        if scope.returns is not None:
            return self.evaluate(scope.returns, of, scope.start - 1, VALUE)
        if len(scope.results) > _MAX_RESULTS:
            return NOT_KNOWN
        found = union(self.evaluate(written, of, at - 1, VALUE) for at, written in scope.results)
        return union((found, (GUESSED,))) if is_known(found) else NOT_KNOWN

    def inferred(self, function: Function, site: Site, without: int = -1) -> Known:
        """What a call's arguments make of a function's type parameters; with `without`, only those before it."""
        known: Known = {}
        for position in range(len(site.arguments or ()) if without < 0 else without):
            if is_known(wanted := self.parameter(function, position)) and _is_open(wanted):
                self.unify(wanted, self.argument(site, position), known)
        return {generic: values for generic, values in known.items() if generic.of is function.of}

    def unify(self, wanted: Values, have: Values, known: Known) -> None:
        """Adds to `known` what the type parameters in `wanted` must be."""
        for want in wanted:
            if isinstance(want, Generic) and is_known(have):
                known.setdefault(want, have)
            elif isinstance(want, Instance | Foreign) and want.arguments:
                for value in have:
                    for inner, found in zip(want.arguments, self.arguments_as(value, want), strict=False):
                        self.unify(inner, found, known)

    def arguments_as(self, value: Value, want: Instance | Foreign) -> tuple[Values, ...]:
        """Its type arguments, when it is seen as the same generic type as `want`."""
        if isinstance(value, Function):
            return (self.returned(value),) if isinstance(want, Foreign) and want.name == FUNCTION_TYPE else ()
        if isinstance(value, Foreign):
            return value.arguments if isinstance(want, Foreign) else ()
        if not isinstance(value, Instance):
            return ()
        if isinstance(want, Instance) and value.of is want.of:
            return value.arguments
        for above in self.ancestors(value.of):
            if isinstance(above, Type | Foreign) and getattr(above, "of", None) is getattr(want, "of", None):
                return tuple(substitute(values, given(value.of, value.arguments)) for values in above.arguments)
        return ()

    def callback_parameter(self, site: Site, argument: int, position: int) -> Values:
        """A parameter of the function that is written as that argument of a call."""
        found = []
        for callee in self.evaluate(site.expression, site.where, site.at, CALLEE):
            if isinstance(callee, Foreign):
                found.append(self.foreign_callback_parameter(callee, site, argument, position))
            elif isinstance(callee, Function) and overloads.takes(callee, len(site.arguments or ())):
                known = self.inferred(callee, site, argument) if callee.of.scope.generics else {}
                for wanted in substitute(self.parameter(callee, argument), known):
                    found.append(self.parameter_of_type(wanted, position))
        return union(found) or NOT_KNOWN

    def parameter_of_type(self, function_type: Value, position: int) -> Values:
        if isinstance(function_type, Foreign) and function_type.name == FUNCTION_TYPE:
            return union(function_type.arguments[position + 1 : position + 2])
        return ()

    def foreign_callback_parameter(self, callee: Foreign, site: Site, argument: int, position: int) -> Values:
        return NOT_KNOWN


def is_function_literal(expression: object) -> bool:
    return isinstance(expression, list) and expression[0] == DEFINITION


def _is_open(values: Values) -> bool:
    return any(isinstance(v, Generic) or any(map(_is_open, getattr(v, "arguments", ()))) for v in values)
